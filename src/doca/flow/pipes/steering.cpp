// SPDX-License-Identifier: Apache-2.0
// A frame's way through the pipes.

#include <arpa/inet.h>

#include "base/check/report.hpp"
#include "doca/flow/pipes/connections.hpp"
#include "doca/flow/pipes/port.hpp"
#include "doca/flow/pipes/search.hpp"
#include "doca/flow/pipes/show.hpp"

namespace softdpu::flow {
namespace {

using wire::Drop;
using wire::Journey;

/// Of one frame and all its copies. A trace of a loop need not be as long.
constexpr unsigned most_steps = 4096, most_traced_steps = 300, deepest_nesting = 16;

/// False if the actions have dropped the frame.
bool perform(Journey& journey, const Behaviour& behaviour, Clock::time_point now) {
  const Fate fate = behaviour.program->run(journey, behaviour.values.data(), now);
  if (fate) journey.drop(*fate);
  return !fate;
}

/// As Port::apply().
const Forward* track(Journey& journey, const Pipe& pipe, Direction& direction,
                     Clock::time_point now) {
  const ConnectionTable& table = *pipe.connections;
  if (journey.story) [[unlikely]] {
    journey.tell("{}: {} matches", pipe.title(), match_text(table, direction));
  } else {
    direction.last_frame = tenths_of(now);
  }
  direction.tally.count(journey);
  const bool goes_on = direction.action == Direction::no_action ||
                       perform(journey, table.actions[direction.action].behaviour, now);
  return goes_on ? &table.forwards[direction.forward] : nullptr;
}

}  // namespace

inline const Forward* Port::apply(Journey& journey, Entry& entry, Clock::time_point now,
                                  unsigned depth) {
  const Behaviour& behaviour = entry.behaviour;
  if (journey.story) [[unlikely]] {
    journey.tell("{}: entry {} matches", entry.group.pipe.title(), match_text(entry));
  } else if (behaviour.program->aging_seconds != 0) {
    entry.last_hit = tenths_of(now);
  }
  entry.tally.count(journey);
  if (!perform(journey, behaviour, now)) return nullptr;
  if (!behaviour.program->mirror) [[likely]]
    return &behaviour.forward;
  const Mirror& mirror = *behaviour.program->mirror->mirror;
  send_copies(journey, entry.group.pipe, mirror, depth);
  return behaviour.forward.to == Forward::To::nowhere ? &mirror.original : &behaviour.forward;
}

/// Where a frame is, between its first pipe and its last.
struct Port::Walker {
  enum class End : uint8_t { forwarded, dropped, missed, flooded };

  /// These two give true if a search has begun, and false if the frame has no more pipes to pass.
  bool follow(const Forward& forward, unsigned depth);
  bool go_on(Clock::time_point now, unsigned depth);

  void fetch_candidate() {
    is_tracking ? connection_search.fetch_candidate() : search.fetch_candidate();
  }

  bool stop(End how) {
    end = how;
    return false;
  }
  bool drop(Drop reason) {
    journey->drop(reason);
    return stop(End::dropped);
  }
  const Forward& count_miss() const;

  Journey* journey;
  Pipe* pipe;  // that it is in, or whose forward it follows
  Search search;
  ConnectionSearch connection_search;
  bool is_tracking;  // which of the two it uses
  End end;
  Forward::To to;  // the forward out of the pipes
  uint32_t number;
};

inline bool Port::Walker::follow(const Forward& forward, unsigned depth) {
  for (const Forward* next = &forward;;) {
    if (next->to != Forward::To::pipe) {
      if (next == &pipe->miss && next->to == Forward::To::nowhere) return stop(End::missed);
      if (next == &pipe->miss && next->to == Forward::To::drop) return drop(Drop::miss);
      to = next->to;
      number = next->number;
      return stop(End::forwarded);
    }
    pipe = next->pipe.get();
    if (!pipe) return drop(Drop::pipe_gone);
    if (++journey->steps > (journey->story ? most_traced_steps : most_steps) ||
        depth > deepest_nesting) [[unlikely]] {
      if (!journey->story && !std::exchange(pipe->port.has_looped_, true))
        report_at(pipe->origin(), "the Flow pipeline",
                  misuse(rules::flow_pipes_end, "a frame keeps coming back to {}, and is dropped",
                         pipe->title()));
      return drop(Drop::loop);
    }
    Packet& packet = *journey->packet;
    pipe->prepare(packet);
    pipe->seen.count(*journey);
    is_tracking = pipe->shape.type == Pipe::Type::ct;
    if (is_tracking) {
      connection_search.begin(*pipe->connections, packet);
      return true;
    }
    uint32_t slot = next->number;
    if (pipe->shape.type == Pipe::Type::hash) {
      if (next->spread == Spread::flooding && pipe->size() != 0) return stop(End::flooded);
      slot = pipe->pick_slot(*journey, next->spread);
    }
    packet.facts().slot = htonl(slot);
    if (search.begin(*pipe, packet)) return true;
    next = &count_miss();
  }
}

const Forward& Port::Walker::count_miss() const {
  if (journey->story) [[unlikely]]
    journey->tell("{}: miss, as {}", pipe->title(), explain_miss(*pipe, *journey->packet));
  pipe->missed.count(*journey);
  return pipe->miss;
}

inline bool Port::Walker::go_on(Clock::time_point now, unsigned depth) {
  const Forward* next = nullptr;
  if (is_tracking) {
    if (connection_search.go_on(*journey->packet)) return true;
    Direction* const direction = connection_search.found();
    next = direction ? track(*journey, *pipe, *direction, now) : &count_miss();
  } else {
    if (search.go_on(*journey->packet)) return true;
    next = search.found() ? apply(*journey, *search.found(), now, depth) : &count_miss();
  }
  return next ? follow(*next, depth) : stop(End::dropped);
}

/// The frames take turns in the pipes, and then leave in their order.
void Port::walk(std::span<Journey> journeys, Pipe& from, const Forward& next, unsigned depth) {
  const Clock::time_point now = wire::Hub::get().now();
  std::array<Walker, wire::burst_size> walkers;
  std::array<Walker*, wire::burst_size> searching;
  size_t count = 0;
  for (size_t index = 0; index < journeys.size(); ++index) {
    Walker& walker = walkers[index];
    walker.journey = &journeys[index];
    walker.pipe = &from;
    if (walker.follow(next, depth)) searching[count++] = &walker;
  }
  while (count != 0) {
    const std::span round = std::span(searching).first(std::exchange(count, 0));
    for (Walker* walker : round) walker->fetch_candidate();
    for (Walker* walker : round) {
      if (walker->go_on(now, depth)) searching[count++] = walker;
    }
  }
  for (const Walker& walker : std::span(walkers).first(journeys.size())) send_on(walker, depth);
}

void Port::send_on(const Walker& walker, unsigned depth) {
  if (walker.end == Walker::End::dropped) return;
  Journey& journey = *walker.journey;
  Port& port = walker.pipe->port;
  const bool is_egress = walker.pipe->shape.is_egress;
  if (walker.end == Walker::End::flooded) return flood(journey, *walker.pipe, depth);
  if (walker.end == Walker::End::missed)
    return port.miss_by_default(journey, is_egress, Drop::miss);
  switch (walker.to) {
    case Forward::To::port: return port.leave_by(journey, walker.number, is_egress, depth);
    case Forward::To::rss:
      return port.wire->spread(journey, port.pipeline.rss_resources[walker.number]->rss);
    case Forward::To::kernel: return port.give_to_kernel(journey, Drop::kernel);
    case Forward::To::drop: return journey.drop(Drop::forward);
    default: return is_egress ? port.wire->emit(journey) : journey.drop(Drop::no_forward);
  }
}

void Port::flood(Journey& journey, Pipe& pipe, unsigned depth) {
  Packet& original = *journey.packet;
  const auto copy = std::make_unique<Packet>();
  journey.packet = copy.get();
  for (uint32_t slot = 0; slot < pipe.shape.capacity && journey.steps <= most_steps; ++slot) {
    original.facts().slot = htonl(slot);
    Entry* const entry = Search::run(pipe, original);
    if (!entry) continue;
    copy->copy(original);
    if (const Forward* next = apply(journey, *entry, wire::Hub::get().now(), depth))
      walk({&journey, 1}, pipe, *next, depth + 1);
  }
  journey.packet = &original;
}

void Port::send_copies(Journey& journey, Pipe& from, const Mirror& mirror, unsigned depth) {
  Packet& original = *journey.packet;
  const auto copy = std::make_unique<Packet>();
  journey.packet = copy.get();
  for (const auto& [headers, forward] : mirror.targets) {
    copy->copy(original);
    copy->parse();
    const Fate fate = headers ? encapsulate(*copy, *headers) : std::nullopt;
    fate ? journey.drop(*fate) : walk({&journey, 1}, from, forward, depth + 1);
  }
  journey.packet = &original;
}

/// In a switch, that is the kernel of the port that the frame came from.
void Port::give_to_kernel(Journey& journey, Drop otherwise) const {
  (pipeline.is_switch ? *journey.origin : *wire).give_to_kernel(journey, otherwise);
}

void Port::stamp(Journey& journey) {
  wire::Facts& facts = journey.packet->facts();
  facts.port_id = htons(id);
  facts.random = static_cast<uint16_t>(random());
  if (!manager.custom_headers.empty()) journey.packet->look_for(manager.custom_headers);
}

void Port::ingress(std::span<Journey> journeys) {
  const bool is_open = is_connected && manager.is_connected;
  for (Journey& journey : journeys) is_open ? stamp(journey) : journey.drop(Drop::unconnected);
  if (!is_open) return;
  if (Pipe* const first = manager.root(false)) return walk(journeys, *first, first->entrance(), 0);
  for (Journey& journey : journeys) {
    journey.tell("port {} has no root pipe", manager.id);
    manager.miss_by_default(journey, false, Drop::no_root);
  }
}

void Port::egress(Journey& journey, std::optional<uint32_t> destination) {
  stamp(journey);
  if (pipeline.is_switch && !pipeline.is_expert && destination)
    return leave_by(journey, *destination, true, 0);
  send_out(journey, 0);
}

void Port::send_out(Journey& journey, unsigned depth) {
  Pipe* const first = root(true);
  first ? walk({&journey, 1}, *first, first->entrance(), depth + 1) : wire->emit(journey);
}

void Port::leave_by(Journey& journey, uint32_t port_id, bool is_egress, unsigned depth) {
  Port* const target = pipeline.port(port_id);
  if (!target) return journey.drop(Drop::no_port);
  if (pipeline.is_switch || (is_egress && target == this)) return target->wire->emit(journey);
  target->send_out(journey, depth);
}

void Port::miss_by_default(Journey& journey, bool is_egress, Drop otherwise) {
  if (is_egress) return wire->emit(journey);
  const std::optional<wire::Rss>& queues = default_rss ? default_rss : wire->plain_rss;
  if (default_miss == DefaultMiss::kernel) return give_to_kernel(journey, otherwise);
  if (default_miss == DefaultMiss::rss && queues) return wire->spread(journey, *queues);
  journey.drop(otherwise);
}

}  // namespace softdpu::flow
