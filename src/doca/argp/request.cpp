// SPDX-License-Identifier: Apache-2.0
#include "doca/argp/request.hpp"

#include <algorithm>
#include <charconv>
#include <climits>
#include <cmath>

#include "doca/argp/rules.hpp"
#include "doca/log/logger.hpp"

namespace softdpu::argp {
namespace {

Status bad_value(const Step& step, const char* wanted) {
  return misuse(rules::argp_value_is_valid, "{} is '{}', but must be {}", step.origin, step.value,
                wanted);
}

Status check_value(const Step& step) {
  if (step.flag->type == DOCA_ARGP_TYPE_DOUBLE) return double_value(step).status();
  if (step.flag->type != DOCA_ARGP_TYPE_INT) return {};
  const Result<int> number = int_value(step);
  if (step.flag->builtin == Builtin::no) return number.status();
  if (number.ok() && log::check_level(*number).ok()) return {};
  return bad_value(step, "10, 20, 30, 40, 50, 60 or 70");
}

Status check_alone(const Step& singular, const std::vector<const Flag*>& given) {
  for (const Flag* flag : given) {
    if (flag == singular.flag || flag->builtin != Builtin::no) continue;
    return misuse(rules::argp_flag_alone, "{} cannot go with {}", singular.origin,
                  flag->spelling());
  }
  return {};
}

Status check_mandatory(const Scope& scope, const std::vector<const Flag*>& given) {
  for (const Flag* flag : scope.flags()) {
    if (flag->mandatory && std::ranges::count(given, flag) == 0) {
      return misuse(rules::argp_flag_is_given, "{} is missing", flag->spelling());
    }
  }
  return {};
}

}  // namespace

Result<int> int_value(const Step& step) {
  std::string_view digits = step.value;
  const bool negative = digits.starts_with('-');
  if (negative || digits.starts_with('+')) digits.remove_prefix(1);
  const bool hex = digits.starts_with("0x") || digits.starts_with("0X");
  if (hex) digits.remove_prefix(2);
  uint32_t size = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), size, hex ? 16 : 10);
  const int64_t value = negative ? -int64_t{size} : int64_t{size};
  if (error != std::errc{} || end != digits.end() || value < INT_MIN || value > INT_MAX) {
    return bad_value(step, "a whole number from -2147483648 to 2147483647");
  }
  return static_cast<int>(value);
}

Result<double> double_value(const Step& step) {
  std::string_view digits = step.value;
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc{} || end != digits.end() || !std::isfinite(value))
    return bad_value(step, "a number");
  return value;
}

Status Request::read_words(Scope& scope, std::span<const std::string> words) {
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word == "--") continue;
    if (!word.starts_with('-')) {
      const Command* command = scope.enter(word);
      if (!command) return misuse(rules::argp_flag_is_known, "'{}' is no flag or command", word);
      steps.push_back({nullptr, command, "", "the command " + word});
      continue;
    }
    const size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    Step step{scope.find(name), nullptr, "true", name};
    if (!step.flag) return misuse(rules::argp_flag_is_known, "there is no flag {}", name);
    if (step.flag->type == DOCA_ARGP_TYPE_BOOLEAN) {
      if (equals != std::string::npos)
        return misuse(rules::argp_value_is_valid, "{} takes no value", name);
    } else if (equals != std::string::npos) {
      step.value = word.substr(equals + 1);
    } else if (++i < words.size()) {
      step.value = words[i];
    } else {
      return misuse(rules::argp_value_is_valid, "{} needs a value", name);
    }
    if (steps.emplace_back(std::move(step)).flag->builtin == Builtin::help) break;
  }
  return {};
}

Status Request::check(const Scope& scope) const {
  std::vector<const Flag*> seen;
  const Step* singular = nullptr;
  for (const Step& step : steps) {
    if (!step.flag) continue;
    SOFTDPU_TRY(check_value(step));
    if (std::ranges::count(seen, step.flag) == 0) {
      seen.push_back(step.flag);
    } else if (!step.flag->repeatable) {
      return misuse(rules::argp_flag_once, "{} is given twice", step.origin);
    }
    if (step.flag->singular) singular = &step;
  }
  return singular ? check_alone(*singular, seen) : check_mandatory(scope, seen);
}

const Step* Request::find(Builtin builtin) const {
  const auto found = std::ranges::find_if(
      steps, [&](const Step& step) { return step.flag && step.flag->builtin == builtin; });
  return found == steps.end() ? nullptr : &*found;
}

}  // namespace softdpu::argp
