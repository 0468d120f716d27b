// SPDX-License-Identifier: Apache-2.0
#include "dpacc/card_limits.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <set>

#include "base/check/finding.hpp"
#include "base/check/finding_output.hpp"
#include "dpacc/rules.hpp"

namespace softdpu::dpacc {
namespace {

constexpr size_t card_stack_size = 8192;

/// The most stack that each function uses, together with those that it calls by name.
class StackDepths {
 public:
  using Function = Assembly::Function;

  struct Depth {
    size_t bytes = 0;
    const Function* deepest_callee = nullptr;
  };

  explicit StackDepths(const std::vector<Assembly>& sources) {
    for (const Assembly& source : sources) {
      for (const Function& function : source.functions) {
        source_of_[&function] = &source;
        by_name_.emplace(function.name, &function);
      }
    }
  }

  /// A recursion is followed once round.
  Depth of(const Function& function) {
    if (const auto [known, is_new] = depths_.try_emplace(&function); !is_new) return known->second;
    Depth depth;
    for (const std::string& name : function.callees) {
      const Function* callee = find(name, function);
      const size_t bytes = callee ? of(*callee).bytes : 0;
      if (bytes > depth.bytes) depth = {bytes, callee};
    }
    depth.bytes += function.frame_size;
    return depths_[&function] = depth;
  }

 private:
  /// Static functions may share a name, so the caller's own source comes first.
  const Function* find(const std::string& name, const Function& caller) const {
    const auto [first, end] = by_name_.equal_range(name);
    for (auto named = first; named != end; ++named) {
      if (source_of_.at(named->second) == source_of_.at(&caller)) return named->second;
    }
    return first == end ? nullptr : first->second;
  }

  std::multimap<std::string, const Function*> by_name_;
  std::map<const Function*, const Assembly*> source_of_;
  std::map<const Function*, Depth> depths_;
};

class Warnings {
 public:
  explicit Warnings(const Words& allowed) : allowed_(allowed) {}

  /// Once for each line, though a header's may be compiled many times.
  void print(const Rule& rule, const std::string& position, const std::string& found) {
    if (std::find(allowed_.begin(), allowed_.end(), rule.id) != allowed_.end()) return;
    if (!printed_.emplace(&rule, position).second) return;
    fmt::print(stderr, "{}: warning: {}\n  rule {}: {}\n", position, found, rule.id, rule.advice);
    const size_t colon = position.rfind(':');
    const Frame place{.file = position.substr(0, colon),
                      .line = std::atoi(position.c_str() + colon + 1)};
    append_to_reports(Finding{rule, "dpacc", "warning", found, {place}}.json());
  }

 private:
  const Words& allowed_;
  std::set<std::pair<const Rule*, std::string>> printed_;
};

/// Names the function in which the stack runs out, and none of its callers.
void check_stack(const Assembly::Function& function, StackDepths& depths, Warnings& warnings) {
  const auto [bytes, callee] = depths.of(function);
  std::string use;
  if (function.frame_size > card_stack_size) {
    use = fmt::format("has a frame of {} bytes", function.frame_size);
  } else if (bytes > card_stack_size && bytes - function.frame_size <= card_stack_size) {
    use = fmt::format("needs {} bytes of stack when it calls {}()", bytes, callee->name);
  } else {
    return;
  }
  warnings.print(
      rules::dpacc_stack_suffices, function.position,
      fmt::format("{}() {}; a kernel's whole stack is {}", function.name, use, card_stack_size));
}

}  // namespace

void warn_of_card_limits(const std::vector<Assembly>& sources, const Words& allowed) {
  Warnings warnings(allowed);
  StackDepths depths(sources);
  for (const Assembly& source : sources) {
    for (const std::string& position : source.floating_point_positions) {
      warnings.print(rules::dpacc_integers_only, position, "floating point in device code");
    }
    for (const Assembly::Function& function : source.functions) {
      check_stack(function, depths, warnings);
    }
  }
}

}  // namespace softdpu::dpacc
