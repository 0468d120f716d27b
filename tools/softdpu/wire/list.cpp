// SPDX-License-Identifier: Apache-2.0
// softdpu wire list

#include <fmt/ranges.h>

#include <cstring>

#include "../output.hpp"
#include "../table.hpp"
#include "client.hpp"
#include "commands.hpp"
#include "ends.hpp"
#include "wire/counters.hpp"

namespace softdpu::command {
namespace {

struct Holder {
  std::string role;
  std::optional<wire::Counters> counters;  // empty if the program does not answer
};

std::vector<Holder> holders_of(HubWatch& watch, const wire::End& end) {
  std::vector<Holder> holders;
  for (const std::string& program : wire::Plug::programs_at(end)) {
    WireClient client(watch, end);
    client.speak_to(program);
    const auto answer = client.ask(wire::Kind::counters_question, {}, std::chrono::seconds(2));
    if (std::ranges::count(wire::Plug::programs_at(end), program) == 0) continue;
    Holder holder{std::string(wire::role_names[static_cast<size_t>(wire::Plug::role_of(program))])};
    if (wire::Counters counters; answer && answer->size() == sizeof counters) {
      std::memcpy(static_cast<void*>(&counters), answer->data(), sizeof counters);
      counters.program.back() = '\0';
      holder.counters = counters;
    }
    holders.push_back(holder);
  }
  return holders;
}

const char* state_of(const wire::Counters& counters) {
  return wire::state_names.at(static_cast<size_t>(counters.state));
}

TableRow holder_as_row(const wire::End& end, const Holder& holder) {
  if (!holder.counters) return {end.name, holder.role, "(no answer)", "-", "-", "-", "-", "-"};
  const wire::Counters& counters = *holder.counters;
  const std::string drops = counters.drops_as_text();
  const bool is_usual =
      counters.state == wire::ProgramState::active || counters.state == wire::ProgramState::opened;
  return {end.name,
          is_usual ? holder.role : holder.role + ", " + state_of(counters),
          counters.program.data(),
          std::to_string(counters.pid),
          std::to_string(counters.received),
          std::to_string(counters.sent),
          std::to_string(counters.queued),
          drops.empty() ? "-" : drops};
}

std::string holder_as_json(const Holder& holder) {
  if (!holder.counters) return fmt::format(R"({{"role":"{}","answered":false}})", holder.role);
  const wire::Counters& counters = *holder.counters;
  std::vector<std::string> drops;
  for (size_t reason = 0; reason < counters.drops.size(); ++reason) {
    if (counters.drops[reason] != 0)
      drops.push_back(fmt::format(R"("{}":{})", wire::drop_names[reason], counters.drops[reason]));
  }
  return fmt::format(
      R"({{"role":"{}","answered":true,"program":{},"pid":{},"received":{},"received_bytes":{},)"
      R"("sent":{},"sent_bytes":{},"queued":{},"drops":{{{}}},"state":"{}"}})",
      holder.role, json_string(counters.program.data()), counters.pid, counters.received,
      counters.received_bytes, counters.sent, counters.sent_bytes, counters.queued,
      fmt::join(drops, ","), state_of(counters));
}

std::string ends_as_table(HubWatch& watch) {
  std::vector<TableRow> rows{
      {"END", "HELD AS", "PROGRAM", "PID", "RECEIVED", "SENT", "QUEUED", "DROPPED"}};
  for (const wire::End& end : all_ends()) {
    const std::vector<Holder> holders = holders_of(watch, end);
    if (holders.empty()) rows.push_back({end.name, "-", "-", "-", "-", "-", "-", "-"});
    for (const Holder& holder : holders) rows.push_back(holder_as_row(end, holder));
  }
  return aligned_table(rows);
}

std::string ends_as_json(HubWatch& watch) {
  std::vector<std::string> ends;
  for (const wire::End& end : all_ends()) {
    std::vector<std::string> holders;
    for (const Holder& holder : holders_of(watch, end)) holders.push_back(holder_as_json(holder));
    ends.push_back(fmt::format(R"({{"name":{},"holders":[{}]}})", json_string(end.name),
                               fmt::join(holders, ",")));
  }
  return fmt::format("{{\"node\":{},\"ends\":[{}]}}\n", settings().node, fmt::join(ends, ","));
}

}  // namespace

void list_ends(const WireOptions& options) {
  HubWatch watch;
  print(options.json ? ends_as_json(watch) : ends_as_table(watch));
}

}  // namespace softdpu::command
