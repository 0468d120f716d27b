// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/pipes/show.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include "base/util/parse.hpp"
#include "base/util/text.hpp"

namespace softdpu::flow {
namespace {

using Lines = std::vector<std::string>;

std::string forward_text(const Port& port, const Forward& forward) {
  const Pipe* const pipe = forward.pipe.get();
  switch (forward.to) {
    case Forward::To::nowhere: return "default";
    case Forward::To::drop: return "drop";
    case Forward::To::kernel: return "kernel";
    case Forward::To::port: return fmt::format("port {}", forward.number);
    case Forward::To::rss:
      return fmt::format("queues {} of port {}",
                         fmt::join(port.pipeline.rss_resources[forward.number]->rss.queues, ","),
                         port.id);
    case Forward::To::pipe: break;
  }
  if (!pipe) return "a destroyed pipe";
  return pipe->shape.type == Pipe::Type::ordered_list
             ? fmt::format("{}, slot {}", pipe->title(), forward.number)
             : pipe->title();
}

auto first_entries(const Pipe& pipe, size_t most) {
  return pipe.entries().first(std::min(most, pipe.entries().size()));
}

Lines actions_of(const Behaviour& behaviour) {
  return behaviour.program->describe(behaviour.values.data());
}

const char* state_of(const QueuedEntry& entry) {
  return entry.is_installed                    ? "active"
         : entry.is_leaving                    ? "removed"
         : entry.status == Entry::State::error ? "failed"
                                               : "waiting";
}

/// An entry, or one direction of a connection.
struct Row {
  std::string match;
  Lines actions;
  std::string forward;
  const QueuedEntry& entry;
  Tally tally;
};

std::vector<Row> first_rows(const Pipe& pipe, size_t most_entries) {
  std::vector<Row> rows;
  for (const Entry* entry : first_entries(pipe, most_entries))
    rows.push_back({match_text(*entry), actions_of(entry->behaviour),
                    forward_text(pipe.port, entry->behaviour.forward), *entry, entry->tally});
  if (!pipe.connections) return rows;
  const ConnectionTable& table = *pipe.connections;
  for (Connection* connection : table.connections().first(std::min(most_entries, pipe.size()))) {
    for (const Direction* each : connection->directions()) {
      if (!each->exists) continue;
      rows.push_back(
          {match_text(table, *each),
           each->action == Direction::no_action ? Lines{}
                                                : actions_of(table.actions[each->action].behaviour),
           forward_text(pipe.port, table.forwards[each->forward]), *connection, each->tally});
    }
  }
  return rows;
}

template <class Range, class Text>
std::string json_list(const Range& items, Text text) {
  std::string list;
  for (const auto& item : items) list += (list.empty() ? "" : ",") + text(item);
  return '[' + list + ']';
}

std::string pipe_json(const Pipe& pipe, size_t most_entries) {
  const auto entry_json = [](const Row& row) {
    return fmt::format(
        R"({{"match":{},"actions":{},"forward":{},"state":"{}","frames":{},"bytes":{}}})",
        json_string(row.match), json_list(row.actions, json_string), json_string(row.forward),
        state_of(row.entry), row.tally.frames, row.tally.bytes);
  };
  const Pipe::Shape& shape = pipe.shape;
  return fmt::format(
      R"({{"name":{},"label":{},"type":"{}","egress":{},"root":{},"size":{},"capacity":{},"frames":{},"misses":{},"miss":{},"entries":{}}})",
      json_string(shape.name), json_string(shape.label), pipe.type_name(), shape.is_egress,
      shape.is_root, pipe.size(), shape.capacity, pipe.seen.frames, pipe.missed.frames,
      json_string(forward_text(pipe.port, pipe.miss)),
      json_list(first_rows(pipe, most_entries), entry_json));
}

std::string as_json(const Pipeline& pipeline, size_t most_entries) {
  const auto port_json = [most_entries](const Port* port) {
    return fmt::format(
        R"({{"id":{},"end":{},"pipes":{}}})", port->id, json_string(port->wire->name()),
        json_list(port->pipes(),
                  [most_entries](const auto& pipe) { return pipe_json(*pipe, most_entries); }));
  };
  return fmt::format(R"({{"program":{},"pid":{},"mode":"{}","ports":{}}})",
                     json_string(program_invocation_short_name), getpid(),
                     pipeline.is_switch ? "switch" : "vnf", json_list(pipeline.ports, port_json)) +
         '\n';
}

std::string as_table(const Pipeline& pipeline, size_t most_entries) {
  std::string text =
      fmt::format("{} (pid {}), in {} mode\n", printable(program_invocation_short_name), getpid(),
                  pipeline.is_switch ? "switch" : "vnf");
  for (const Port* port : pipeline.ports) {
    const wire::Counters& counters = port->wire->counters();
    const std::string drops = counters.drops_as_text();
    text += fmt::format("port {} ({}): {} in, {} out, {} to the program{}\n", port->id,
                        port->wire->name(), counters.received, counters.sent, counters.queued,
                        drops.empty() ? "" : "; dropped: " + drops);
    for (const auto& pipe : port->pipes()) text += pipe_table(*pipe, most_entries);
  }
  return text;
}

/// Graphviz quotes as JSON does, for text that has no control characters.
std::string as_graph(const Pipeline& pipeline) {
  std::string text = "digraph flow {\n  rankdir=LR;\n";
  const auto node_of = [](const Pipe& pipe) { return json_string(pipe.name()); };
  const auto target_of = [&](const Port& port, const Forward& forward) {
    return forward.pipe.get() ? node_of(*forward.pipe.get())
                              : json_string("to " + forward_text(port, forward));
  };
  for (const Port* port : pipeline.ports) {
    if (const Pipe* root = port->manager.root(false))
      text +=
          fmt::format("  {} -> {};\n",
                      json_string(fmt::format("from port {} ({})", port->id, port->wire->name())),
                      node_of(*root));
    if (const Pipe* root = port->root(true))
      text += fmt::format("  \"to port {}\" -> {};\n", port->id, node_of(*root));
    for (const auto& pipe : port->pipes()) {
      text += fmt::format("  {} [shape=box, label={}];\n", node_of(*pipe),
                          json_string(fmt::format("{}: {}, {} entries", pipe->title(),
                                                  pipe->type_name(), pipe->size())));
      std::map<std::string, uint64_t> frames;
      for (const auto& entry : pipe->entries())
        frames[target_of(*port, entry->behaviour.forward)] += entry->tally.frames;
      if (pipe->connections)
        frames[target_of(*port, pipe->connections->forwards[0])] =
            pipe->seen.frames - pipe->missed.frames;
      for (const auto& [target, count] : frames)
        text += fmt::format("  {} -> {} [label={}];\n", node_of(*pipe), target, count);
      text += fmt::format("  {} -> {} [style=dashed, label=\"miss {}\"];\n", node_of(*pipe),
                          target_of(*port, pipe->miss), pipe->missed.frames);
    }
  }
  return text + "}\n";
}

/// The ways in which the frame is not the entry's.
Lines differences(const Entry& entry, const Packet& packet) {
  const Layout& layout = entry.group.layout;
  Lines found;
  for (size_t index = 0; index < layout.fields().size(); ++index) {
    const auto& [field, mask] = layout.fields()[index];
    const Bits wanted = layout.get(entry.key.data(), index), value = field.get(packet);
    if ((value & mask) != wanted)
      found.push_back(fmt::format("{} is {}, not {}", field.name,
                                  packet.has(field.header) ? field.text(value) : "absent",
                                  layout.text(index, wanted)));
  }
  for (const Condition& condition : entry.behaviour.program->conditions) {
    if (!condition.holds(packet))
      found.push_back(fmt::format("{} does not hold for {}", condition.text(),
                                  condition.left.text(condition.left.get(packet))));
  }
  if (!entry.is_installed) found.push_back(fmt::format("that entry is {}", state_of(entry)));
  return found;
}

}  // namespace

std::string match_text(const Entry& entry) {
  std::string text = entry.group.layout.text(entry.key.data());
  for (const Condition& condition : entry.behaviour.program->conditions)
    text += (text.empty() ? "" : " ") + condition.text();
  if (text.empty()) text = "any";
  return entry.group.pipe.has_priorities() ? fmt::format("{} (priority {})", text, entry.priority)
                                           : text;
}

std::string match_text(const ConnectionTable& table, const Direction& direction) {
  return (direction.is_reply ? "reply, " : "origin, ") + table.tuple_of(direction).text();
}

std::string explain_miss(const Pipe& pipe, const Packet& packet) {
  if (pipe.connections) return "no connection has " + pipe.connections->tuple_of(packet, 0).text();
  constexpr size_t most_compared = 1000;
  std::optional<Lines> nearest;
  for (const auto& entry : first_entries(pipe, most_compared)) {
    if (Lines found = differences(*entry, packet); !nearest || found.size() < nearest->size())
      nearest = std::move(found);
  }
  if (!nearest) return "it has no entry";
  const size_t compared = std::min(most_compared, pipe.entries().size());
  return fmt::format("{}{}", fmt::join(*nearest, " and "),
                     compared == 1 ? "" : fmt::format(", for the nearest of {} entries", compared));
}

std::string pipe_table(const Pipe& pipe, size_t most_entries) {
  const Pipe::Shape& shape = pipe.shape;
  std::string text =
      fmt::format("  {}{}: {}{}{}, {} of {} entries\n    {:>10} {:>12}  {}\n", pipe.title(),
                  shape.label.empty() ? "" : " (" + printable(shape.label) + ')', pipe.type_name(),
                  shape.is_egress ? ", egress" : "", shape.is_root ? ", root" : "", pipe.size(),
                  shape.capacity, "FRAMES", "BYTES", "MATCH -> ACTIONS, FORWARD");
  for (Row& row : first_rows(pipe, most_entries)) {
    row.actions.push_back(row.forward);
    text += fmt::format("    {:10} {:12}  {} -> {}{}\n", row.tally.frames, row.tally.bytes,
                        row.match, fmt::join(row.actions, ", "),
                        row.entry.is_installed ? "" : fmt::format(" [{}]", state_of(row.entry)));
  }
  if (const size_t all = std::max(pipe.entries().size(), pipe.size()); all > most_entries)
    text += fmt::format("    {:23}  and {} more\n", "", all - most_entries);
  return text + fmt::format("    {:10} {:12}  miss -> {}\n", pipe.missed.frames, pipe.missed.bytes,
                            forward_text(pipe.port, pipe.miss));
}

std::string show(const Pipeline& pipeline, std::string_view question) {
  const size_t most_entries = parse_number(question.substr(question.find(' ') + 1)).value_or(0);
  if (question.starts_with("dot")) return as_graph(pipeline);
  return question.starts_with("json") ? as_json(pipeline, most_entries)
                                      : as_table(pipeline, most_entries);
}

}  // namespace softdpu::flow
