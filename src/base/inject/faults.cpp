// SPDX-License-Identifier: Apache-2.0
#include "base/inject/faults.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cerrno>
#include <deque>

#include "base/api/settings.hpp"
#include "base/check/report.hpp"
#include "base/check/symbols/stack.hpp"
#include "base/inject/call_faults.hpp"
#include "base/os/fork.hpp"
#include "base/os/tsan.hpp"
#include "base/util/immortal.hpp"

namespace softdpu::faults {
namespace {

struct ArmedRule {
  explicit ArmedRule(FaultRule rule) : rule(std::move(rule)) {}
  const FaultRule rule;
  std::atomic<uint64_t> matched{0};
};

/// Puts this node first in a link's pattern. False if the link is between others.
bool see_from_own_node(std::string& link) {
  const size_t dash = link.find('-');
  const std::string own = fmt::format("{}", settings().node), one = link.substr(0, dash),
                    other = link.substr(dash + 1);
  if (one != own) link = own + '-' + one;
  return one == own || other == own || other == "*";
}

/// The rules that are for this program.
struct ArmedRules {
  ArmedRules() {
    for (FaultRule rule : settings().faults) {
      if (fnmatch(rule.program.c_str(), program_invocation_short_name, 0) == 0 &&
          rule.node.value_or(settings().node) == settings().node &&
          (rule.subject != FaultRule::Subject::link || see_from_own_node(rule.pattern))) {
        all.emplace_back(std::move(rule));
      }
    }
    made.store(this, std::memory_order_release);
  }

  static inline std::atomic<const ArmedRules*> made{nullptr};
  const forks::Birth birth;
  std::deque<ArmedRule> all;
};

std::deque<ArmedRule>& armed_rules() {
  static Immortal<ArmedRules> instance;
  return instance->all;
}

bool concerns(const FaultRule& rule, const DriveCommand& command) {
  return rule.nsids.first <= command.nsid && command.nsid <= rule.nsids.last &&
         (!rule.blocks || (command.count != 0 && command.first <= rule.blocks->last &&
                           rule.blocks->first < command.first + command.count));
}

FaultEffect count_and_sum(FaultRule::Subject subject, const char* name,
                          const DriveCommand* command) {
  FaultEffect sum;
  for (auto& [rule, matched] : armed_rules()) {
    if (rule.subject != subject || fnmatch(rule.pattern.c_str(), name, 0) != 0 ||
        (command && !concerns(rule, *command)))
      continue;
    const uint64_t nth = ++matched;
    if (nth < rule.nth.first || nth > rule.nth.last) continue;
    if (nth == rule.nth.first)
      print_note(fmt::format("the fault '{}' strikes {}", rule.text, name));
    if (sum.code == DOCA_SUCCESS) sum.code = rule.effect.code;
    sum.delay = std::max(sum.delay, rule.effect.delay);
    sum.fatal |= rule.effect.fatal;
    sum.disconnect |= rule.effect.disconnect;
    if (!sum.corrupt_at) sum.corrupt_at = rule.effect.corrupt_at;
    sum.drive = std::max(sum.drive, rule.effect.drive);
  }
  return sum;
}

// A test whose fault never came would pass for the wrong reason.
[[gnu::destructor]] void report_unused_rules() {
  const ArmedRules* rules = ArmedRules::made.load(std::memory_order_acquire);
  if (!rules || rules->birth.inherited() || in_signal_handler()) return;
  for (const auto& [rule, matched] : rules->all) {
    if (matched >= rule.nth.first) continue;
    print_note(fmt::format("the fault '{}' never struck in {}: it matched {} time(s)", rule.text,
                           program_invocation_short_name, matched.load()));
  }
}

}  // namespace

std::atomic<bool> calls_are_watched{true};

bool has_rule_for(FaultRule::Subject subject) {
  return std::ranges::any_of(armed_rules(),
                             [&](const ArmedRule& armed) { return armed.rule.subject == subject; });
}

[[gnu::noinline]] FaultEffect inject(FaultRule::Subject subject, const char* name) {
  return count_and_sum(subject, name, nullptr);
}

FaultEffect inject_into_drive(const char* kind, const DriveCommand& command) {
  return count_and_sum(FaultRule::Subject::drive, kind, &command);
}

FaultEffect inject_into_link(NodeNumber other) {
  if (other == settings().node || !has_rule_for(FaultRule::Subject::link)) return {};
  return inject(FaultRule::Subject::link, fmt::format("{}-{}", settings().node, other).c_str());
}

doca_error_t inject_into_call(const char* function) {
  if (!can_be_made_to_fail(function)) return DOCA_SUCCESS;
  if (has_rule_for(FaultRule::Subject::call))
    return inject(FaultRule::Subject::call, function).code;
  calls_are_watched.store(tsan::watches_program, std::memory_order_relaxed);
  return DOCA_SUCCESS;
}

}  // namespace softdpu::faults
