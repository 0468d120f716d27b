// SPDX-License-Identifier: Apache-2.0
#include "base/inject/fault_rule.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "base/api/rules.hpp"
#include "base/util/parse.hpp"

namespace softdpu {
namespace {

using Subject = FaultRule::Subject;

// Sorted.
constexpr const char* fallible_functions[] = {
#include "fallible_functions.inc"
};

std::string_view without_blanks(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// Removes and returns what comes before the first `separator`.
std::string_view take_until(std::string_view& text, char separator) {
  const size_t end = std::min(text.find(separator), text.size());
  const std::string_view front = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return without_blanks(front);
}

class FaultParser {
 public:
  explicit FaultParser(std::string_view text) { rule_.text = text; }

  FaultRule parse() && {
    std::set<std::string_view> seen;
    for (std::string_view rest = rule_.text; !rest.empty();) {
      std::string_view field = take_until(rest, ',');
      const std::string_view key = take_until(field, '=');
      if (!seen.insert(key).second) refuse(fmt::format("'{}' is given twice", key));
      seen.size() == 1 ? read_subject(key, without_blanks(field))
                       : read_option(key, without_blanks(field));
    }
    add_default_effect();
    return std::move(rule_);
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw Failure(
        misuse(rules::setting_is_valid, "the fault '{}' is not valid: {}", rule_.text, cause));
  }

  void read_subject(std::string_view key, std::string_view value) {
    constexpr std::array<std::string_view, 7> names{"call",  "task",  "send", "link",
                                                    "drive", "frame", "entry"};
    const auto* found = std::ranges::find(names, key);
    if (found == names.end() || value.empty()) {
      refuse(
          "it must begin with call=FUNCTION, task=TYPE, send=rdma, send=comch, link=NODE-NODE, "
          "drive=COMMAND, frame=END or entry=PIPE");
    }
    rule_.subject = static_cast<Subject>(found - names.begin());
    rule_.pattern = value;
    const auto matches = [&](const char* name) {
      return fnmatch(rule_.pattern.c_str(), name, 0) == 0;
    };
    if (rule_.subject == Subject::call && std::ranges::none_of(fallible_functions, matches)) {
      refuse(
          fmt::format("softdpu has no function {} that can fail; one that is inline, logs or "
                      "returns no error code cannot",
                      value));
    }
    if (rule_.subject == Subject::send && value != "rdma" && value != "comch") {
      refuse(fmt::format("send is '{}', but must be rdma or comch", value));
    }
    if (rule_.subject == Subject::link) read_link(value);
    if (rule_.subject == Subject::drive) read_drive_command(value);
  }

  void read_drive_command(std::string_view value) {
    constexpr std::array<std::string_view, 5> commands{"read", "write", "flush", "discard", "*"};
    if (value == "any") rule_.pattern = "*";
    if (std::ranges::count(commands, rule_.pattern) == 0)
      refuse(fmt::format("drive is '{}', but must be read, write, flush, discard or any", value));
  }

  void read_drive_option(std::string_view key, std::string_view value) {
    constexpr std::array<std::string_view, 5> effects{"", "error", "full", "hang", "power-cut"};
    if (key == "lba") {
      if (rule_.pattern == "flush") refuse("a flush has no blocks");
      rule_.blocks = read_range(key, value, 0);
    } else if (key == "nsid") {
      rule_.nsids = read_range(key, value, 1);
    } else if (key == "delay") {
      read_delay(value);
    } else if (const auto* found = std::ranges::find(effects, key);
               found != effects.end() && !key.empty()) {
      if (!value.empty()) refuse(fmt::format("{} takes no value", key));
      if (rule_.effect.drive != DriveEffect::none)
        refuse("it has more than one of error, full, hang and power-cut");
      rule_.effect.drive = static_cast<DriveEffect>(found - effects.begin());
      if (key == "full" && rule_.pattern == "*")
        rule_.pattern = "write";  // the others need no room
    } else {
      refuse(fmt::format(
          "'{}' is none of nth, program, node, lba, nsid, delay, error, full, hang, power-cut",
          key));
    }
  }

  void read_frame_option(std::string_view key, const std::string_view value) {
    if (key == "delay") {
      read_delay(value);
    } else if (key == "corrupt") {
      rule_.effect.corrupt_at = parse_number(value);
      if (!rule_.effect.corrupt_at)
        refuse(
            fmt::format("corrupt is '{}', but must be a byte's offset, as in corrupt=30", value));
    } else if (key == "lose" && value.empty()) {
      rule_.effect.disconnect = true;
    } else {
      refuse(fmt::format("'{}' is none of nth, program, node, lose, delay, corrupt", key));
    }
  }

  void read_link(const std::string_view value) {
    std::string_view second = value;
    const std::optional<NodeNumber> one = parse_node(take_until(second, '-')),
                                    other = parse_node(second);
    if (!one || (!other && second != "*") || one == other) {
      refuse(fmt::format(
          "link is '{}', but must name two nodes, as in 1-2, or 1-* for all of one's links",
          value));
    }
    rule_.pattern = other ? fmt::format("{}-{}", *one, *other) : fmt::format("{}-*", *one);
  }

  void read_option(std::string_view key, std::string_view value) {
    const bool task = rule_.subject == Subject::task, link = rule_.subject == Subject::link;
    const bool send = link || rule_.subject == Subject::send;
    const bool can_wait = task || link || (send && rule_.pattern == "rdma");
    if (key == "nth") {
      rule_.nth = read_range(key, value, 1);
    } else if (key == "program") {
      if (value.empty()) refuse("program needs a name");
      rule_.program = value;
    } else if (key == "node") {
      rule_.node = parse_node(value);
      if (!rule_.node) refuse(fmt::format("node is '{}', but must be from 0 to 255", value));
    } else if (rule_.subject == Subject::drive) {
      read_drive_option(key, value);
    } else if (rule_.subject == Subject::frame) {
      read_frame_option(key, value);
    } else if (rule_.subject == Subject::entry) {
      refuse(fmt::format("'{}' is none of nth, program, node", key));
    } else if (key == "code" && !send) {
      read_code(value);
    } else if (key == "delay" && can_wait) {
      read_delay(value);
    } else if ((key == "fatal" && task) || (key == "disconnect" && send)) {
      if (!value.empty()) refuse(fmt::format("{} takes no value", key));
      (task ? rule_.effect.fatal : rule_.effect.disconnect) = true;
    } else {
      refuse(fmt::format("'{}' is none of nth, program, node, {}{}{}", key,
                         send ? "disconnect" : "code", can_wait ? ", delay" : "",
                         task ? ", fatal" : ""));
    }
  }

  FaultRule::Range read_range(std::string_view key, const std::string_view value,
                              uint64_t least) const {
    std::string_view rest = value;
    const std::optional<uint64_t> first = take_number(rest);
    std::optional<uint64_t> last = first;
    if (rest.starts_with('-')) {
      rest.remove_prefix(1);
      last = rest.empty() ? FaultRule::Range{}.last : take_number(rest);
    }
    if (!first || !last || !rest.empty() || *first < least || *last < *first) {
      refuse(fmt::format("{} is '{}', but must be like 3, 3-5 or 3-, counting from {}", key, value,
                         least));
    }
    return {*first, *last};
  }

  void read_code(std::string_view value) {
    std::string name(value);
    for (char& letter : name)
      letter = static_cast<char>(std::toupper(static_cast<uint8_t>(letter)));
    if (!name.starts_with("DOCA_ERROR_")) name.insert(0, "DOCA_ERROR_");
    for (int code = DOCA_ERROR_UNKNOWN; code <= DOCA_ERROR_SKIPPED; ++code) {
      if (name != error_name(static_cast<doca_error_t>(code))) continue;
      rule_.effect.code = static_cast<doca_error_t>(code);
      return;
    }
    refuse(fmt::format("'{}' is no error of doca_error.h, as NO_MEMORY is", value));
  }

  void read_delay(const std::string_view value) {
    std::string_view unit = value;
    const uint64_t count = take_number(unit).value_or(0);
    const uint64_t us_each = unit == "us" ? 1 : unit == "ms" ? 1000 : unit == "s" ? 1'000'000 : 0;
    constexpr uint64_t us_in_an_hour = 3'600'000'000;
    if (count == 0 || us_each == 0 || count > us_in_an_hour / us_each) {
      refuse(
          fmt::format("delay is '{}', but must be like 500us, 20ms or 2s, up to an hour", value));
    }
    rule_.effect.delay = std::chrono::microseconds(count * us_each);
  }

  void add_default_effect() {
    FaultEffect& effect = rule_.effect;
    const bool only_delays = effect.delay.count() != 0 && !effect.fatal;
    if (effect.code != DOCA_SUCCESS || effect.drive != DriveEffect::none || effect.corrupt_at ||
        only_delays)
      return;
    switch (rule_.subject) {
      case Subject::entry:
      case Subject::call: effect.code = DOCA_ERROR_DRIVER; break;
      case Subject::task: effect.code = DOCA_ERROR_IO_FAILED; break;
      case Subject::send:
      case Subject::frame:
      case Subject::link: effect.disconnect = true; break;
      case Subject::drive: effect.drive = DriveEffect::media_error; break;
    }
  }

  FaultRule rule_;
};

}  // namespace

bool can_be_made_to_fail(std::string_view function) {
  return std::ranges::binary_search(fallible_functions, function, std::less<std::string_view>());
}

std::vector<FaultRule> parse_fault_rules(std::string_view text) {
  std::vector<FaultRule> parsed;
  while (!text.empty()) {
    const std::string_view one = take_until(text, ';');
    if (!one.empty()) parsed.push_back(FaultParser(one).parse());
  }
  return parsed;
}

}  // namespace softdpu
