// SPDX-License-Identifier: Apache-2.0
#include "base/check/finding.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/api/node.hpp"
#include "base/os/environment.hpp"
#include "base/util/text.hpp"

namespace softdpu {
namespace {

constexpr int report_version = 1;
constexpr size_t printed_frames = 6;

std::atomic<bool> has_company{false};

/// Not from settings(), which may be what has failed.
std::string_view side_of_process() {
  const std::string_view side = environment_variable("SOFTDPU_SIDE");
  return side.empty() ? "host" : side;
}

NodeNumber node_of_process() try { return node_from_environment(); } catch (const Failure&) {
  return {};
}

std::string process_line() {
  const NodeNumber node = node_of_process();
  const std::string_view launched = environment_variable("SOFTDPU_RUN_PID");
  if (!has_company && node == NodeNumber{0} &&
      (launched.empty() || launched == std::to_string(getpid())))
    return "";
  return fmt::format("  in {}, {}side {}, pid {}\n", printable(program_invocation_short_name),
                     node == NodeNumber{0} ? "" : fmt::format("node {}, ", node),
                     printable(side_of_process()), getpid());
}

std::string string_or_null(const std::string& text) {
  return text.empty() ? "null" : json_string(text);
}

std::string frame_json(const Frame& frame) {
  return fmt::format(R"({{"function":{},"file":{},"line":{},"module":{},"offset":"{:#x}"}})",
                     string_or_null(frame.function), string_or_null(frame.file),
                     frame.file.empty() ? "null" : std::to_string(frame.line),
                     string_or_null(frame.module), frame.offset);
}

std::string place_json(const std::vector<Frame>& frames) {
  return frames.empty() ? "null" : frame_json(frames.front());
}

std::string related_json(const Finding::Related& related) {
  return fmt::format(R"({{"what":{},"place":{}}})", json_string(related.what),
                     place_json(related.frames));
}

template <class Item>
std::string array_json(const std::vector<Item>& items, std::string (*item_json)(const Item&)) {
  std::string out = "[";
  for (const Item& item : items) out += (out.size() > 1 ? "," : "") + item_json(item);
  return out + "]";
}

std::string common_json(const char* type, const Finding& finding) {
  const bool warning = finding.rule.code == DOCA_SUCCESS;
  return fmt::format(
      R"("version":{},"type":"{}","rule":{},"severity":"{}","call":{},"place":{},"pid":{},"program":{},"side":{},"node":{})",
      report_version, type, json_string(finding.rule.id), warning ? "warning" : "error",
      json_string(finding.call), place_json(finding.frames), getpid(),
      json_string(program_invocation_short_name), json_string(side_of_process()),
      node_of_process());
}

std::string at_place(const std::vector<Frame>& frames) {
  return frames.empty() ? "" : " at " + printable(frames.front().text());
}

}  // namespace

std::string Finding::text() const {
  std::string out =
      fmt::format("softdpu: {}: {}: {}\n", printable(call), outcome, printable(message));
  for (size_t depth = 0; depth < std::min(frames.size(), printed_frames); ++depth) {
    out += fmt::format("  {} {}\n", depth == 0 ? "at" : "  from", printable(frames[depth].text()));
  }
  for (const Related& other : related) {
    out += fmt::format("  - {}{}\n", printable(other.what), at_place(other.frames));
  }
  return out + fmt::format("  rule {}: {}\n", rule.id, rule.advice) + process_line();
}

void name_process_in_findings() { has_company = true; }

std::string Finding::json() const {
  return fmt::format(R"({{{},"code":{},"message":{},"advice":{},"stack":{},"related":{}}})"
                     "\n",
                     common_json("finding", *this),
                     outcome == "warning" ? "null" : json_string(outcome), json_string(message),
                     json_string(rule.advice), array_json(frames, frame_json),
                     array_json(related, related_json));
}

std::string Finding::repeats_text(uint64_t count) const {
  return fmt::format("  {} times: {} in {}{}\n", count, rule.id, printable(call), at_place(frames));
}

std::string Finding::repeats_json(uint64_t count) const {
  return fmt::format("{{{},\"count\":{}}}\n", common_json("repeats", *this), count);
}

}  // namespace softdpu
