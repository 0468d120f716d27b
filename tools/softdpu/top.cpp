// SPDX-License-Identifier: Apache-2.0
#include "top.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "base/api/settings.hpp"
#include "base/util/text.hpp"
#include "output.hpp"
#include "survey.hpp"
#include "table.hpp"

namespace softdpu::command {
namespace {

using fabric::StatsEntry;
using Processes = std::vector<ProcessStats>;

/// An entry, and how fast its counts have grown since the survey before, in a second.
struct Activity {
  const StatsEntry& now;
  int peer_pid = 0;
  double sent = 0, received = 0, sent_bytes = 0, received_bytes = 0;
};

const ProcessStats* at_address(const Processes& all, fabric::Address address) {
  const auto found = std::ranges::find(all, address, &ProcessStats::address);
  return found == all.end() ? nullptr : &*found;
}

class TopView {
 public:
  TopView(const Processes& before, const Processes& now) : before_(before), now_(now) {}

  std::string as_json() const {
    std::string processes;
    for (const ProcessStats& process : now_) {
      append_item(processes,
                  fmt::format(R"({{"pid":{},"program":{},"side":{},"answering":{},"node":{},)"
                              R"("connections":[{}],"contexts":[{}],"dpa":[{}]}})",
                              process.pid, json_string(process.program), json_string(process.side),
                              process.answered, process.node, connections_as_json(process),
                              contexts_as_json(process), dpa_as_json(process)));
    }
    return fmt::format("{{\"fabric\":{},\"processes\":[{}]}}\n", json_string(settings().fabric),
                       processes);
  }

  std::string as_tables() const {
    std::vector<TableRow> processes{{"PID", "PROGRAM", "SIDE", "CONNECTIONS", "STATE"}};
    std::vector<TableRow> connections{{"PID", "CONNECTION", "PEER", "QUEUED", "POSTED", "SENT/S",
                                       "RECEIVED/S", "BYTES OUT/S", "BYTES IN/S"}};
    std::vector<TableRow> contexts{{"PID", "CONTEXT", "STATE", "IN FLIGHT", "COMPLETED/S"}};
    std::vector<TableRow> dpa{{"PID", "DPA", "STATE", "KERNELS", "ENDED/S", "WAITS FOR"}};
    for (const ProcessStats& process : now_) {
      const std::string pid = pid_text(process.pid);
      const std::vector<Activity> links = activities(process, StatsEntry::Kind::connection);
      processes.push_back({pid, process.program, process.answered ? process.side : "?",
                           process.answered ? std::to_string(links.size()) : "?",
                           process.answered ? "running" : "not answering"});
      for (const Activity& link : links) {
        connections.push_back({pid, std::string(link.now.name.view()), pid_text(link.peer_pid),
                               std::to_string(link.now.queued), std::to_string(link.now.posted),
                               short_number(link.sent), short_number(link.received),
                               short_number(link.sent_bytes), short_number(link.received_bytes)});
      }
      for (const Activity& context : activities(process, StatsEntry::Kind::context)) {
        contexts.push_back({pid, std::string(context.now.name.view()),
                            std::string(context.now.state.view()),
                            std::to_string(context.now.queued), short_number(context.sent)});
      }
      for (const Activity& kernels : activities(process, StatsEntry::Kind::dpa)) {
        const StatsEntry& now = kernels.now;
        dpa.push_back({pid, std::string(now.name.view()), std::string(now.state.view()),
                       std::to_string(now.queued), short_number(kernels.sent),
                       std::string(now.waits_for.view())});
      }
    }
    if (std::ranges::any_of(now_,
                            [](const ProcessStats& each) { return each.node != NodeNumber{0}; }))
      add_node_column(processes);
    std::string text =
        fmt::format("{} process(es) on the fabric {}\n", now_.size(), printable(settings().fabric));
    for (const auto* rows : {&processes, &contexts, &dpa, &connections}) {
      if (rows->size() > 1) text += '\n' + aligned_table(*rows);
    }
    return text;
  }

 private:
  static void append_item(std::string& list, const std::string& item) {
    list += list.empty() ? item : ',' + item;
  }

  void add_node_column(std::vector<TableRow>& processes) const {
    constexpr size_t before_side = 2;
    processes[0].insert(processes[0].begin() + before_side, "NODE");
    for (size_t index = 0; index < now_.size(); ++index) {
      TableRow& row = processes[index + 1];
      row.insert(row.begin() + before_side,
                 now_[index].answered ? fmt::format("{}", now_[index].node) : "?");
    }
  }

  static std::string pid_text(int pid) { return pid == 0 ? "?" : std::to_string(pid); }

  static std::string short_number(double number) {
    if (number >= 1e9) return fmt::format("{:.1f}G", number / 1e9);
    if (number >= 1e6) return fmt::format("{:.1f}M", number / 1e6);
    return number >= 1e4 ? fmt::format("{:.0f}k", number / 1e3) : fmt::format("{:.0f}", number);
  }

  std::string connections_as_json(const ProcessStats& process) const {
    std::string list;
    for (const Activity& link : activities(process, StatsEntry::Kind::connection)) {
      const StatsEntry& now = link.now;
      append_item(
          list, fmt::format(
                    R"({{"name":{},"peer_pid":{},"queued":{},"posted":{},"sent":{},"received":{},)"
                    R"("sent_bytes":{},"received_bytes":{},"sent_per_second":{:.1f},)"
                    R"("received_per_second":{:.1f},"sent_bytes_per_second":{:.1f},)"
                    R"("received_bytes_per_second":{:.1f}}})",
                    json_string(now.name.view()), link.peer_pid, now.queued, now.posted, now.sent,
                    now.received, now.sent_bytes, now.received_bytes, link.sent, link.received,
                    link.sent_bytes, link.received_bytes));
    }
    return list;
  }

  std::string contexts_as_json(const ProcessStats& process) const {
    std::string list;
    for (const Activity& context : activities(process, StatsEntry::Kind::context)) {
      const StatsEntry& now = context.now;
      append_item(list, fmt::format(R"({{"name":{},"state":{},"in_flight":{},"completed":{},)"
                                    R"("completed_per_second":{:.1f}}})",
                                    json_string(now.name.view()), json_string(now.state.view()),
                                    now.queued, now.sent, context.sent));
    }
    return list;
  }

  std::string dpa_as_json(const ProcessStats& process) const {
    std::string list;
    for (const Activity& kernels : activities(process, StatsEntry::Kind::dpa)) {
      const StatsEntry& now = kernels.now;
      append_item(
          list, fmt::format(R"({{"name":{},"state":{},"kernels":{},"ended":{},)"
                            R"("ended_per_second":{:.1f},"waits_for":{}}})",
                            json_string(now.name.view()), json_string(now.state.view()), now.queued,
                            now.sent, kernels.sent, json_string(now.waits_for.view())));
    }
    return list;
  }

  /// The busiest first.
  std::vector<Activity> activities(const ProcessStats& process, StatsEntry::Kind kind) const {
    const ProcessStats* earlier = at_address(before_, process.address);
    std::map<uint64_t, const StatsEntry*> known;
    if (earlier) {
      for (const StatsEntry& entry : earlier->entries) known[entry.id] = &entry;
    }
    std::multimap<std::pair<double, std::string_view>, Activity> ordered;
    for (const StatsEntry& entry : process.entries) {
      if (entry.kind != kind) continue;
      const ProcessStats* peer = at_address(now_, entry.peer);
      Activity activity{entry, peer ? peer->pid : 0};
      if (const StatsEntry* old = known[entry.id]) {
        const std::chrono::duration<double> elapsed = process.taken - earlier->taken;
        const auto rate = [&](uint64_t StatsEntry::*count) {
          return static_cast<double>(entry.*count - std::min(entry.*count, old->*count)) /
                 elapsed.count();
        };
        activity.sent = rate(&StatsEntry::sent);
        activity.received = rate(&StatsEntry::received);
        activity.sent_bytes = rate(&StatsEntry::sent_bytes);
        activity.received_bytes = rate(&StatsEntry::received_bytes);
      }
      ordered.emplace(std::pair(-activity.sent - activity.received, entry.name.view()), activity);
    }
    std::vector<Activity> all;
    all.reserve(ordered.size());
    for (const auto& [key, activity] : ordered) all.push_back(activity);
    return all;
  }

  const Processes& before_;
  const Processes& now_;
};

/// Redraws the terminal with as many lines as it has room for.
std::string as_screen(const std::string& text) {
  winsize size{};
  const size_t rows =
      ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 2 ? size.ws_row : 24;
  const auto lines = static_cast<size_t>(std::ranges::count(text, '\n'));
  std::string screen = "\x1b[H\x1b[J";
  if (lines < rows) return screen + text;
  size_t end = 0;
  for (size_t line = 0; line < rows - 2; ++line) end = text.find('\n', end) + 1;
  return fmt::format("{}{}({} more lines; --once prints them all)\n", screen, text.substr(0, end),
                     lines - (rows - 2));
}

}  // namespace

void show_top(const TopOptions& options) {
  const bool redraws = !options.once && !options.json && isatty(STDOUT_FILENO);
  Survey survey;
  Processes before = survey.take();
  do {
    std::this_thread::sleep_for(std::chrono::duration<double>(options.interval_seconds));
    Processes now = survey.take();
    const TopView view(before, now);
    std::string text = options.json ? view.as_json() : view.as_tables();
    if (!options.once && !options.json) text = redraws ? as_screen(text) : text + '\n';
    print(text);
    before = std::move(now);
  } while (!options.once);
}

}  // namespace softdpu::command
