// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/api/status.hpp"
#include "base/check/symbols/stack.hpp"

namespace softdpu {

/// From now on each finding's text names this process, as others may print to the same terminal.
void name_process_in_findings();

/// A broken rule with its addresses turned into source lines, ready to be written out.
/// docs/debugging/checker.md defines both forms.
struct Finding {
  struct Related {
    std::string what;
    std::vector<Frame> frames;
  };

  Rule rule;
  std::string call;
  std::string outcome;  // the name of the error code, or "warning"
  std::string message;
  std::vector<Frame> frames;  // the first is its place
  std::vector<Related> related;

  std::string text() const;
  std::string json() const;

  /// For the summary at exit: it was made `count` times in all.
  std::string repeats_text(uint64_t count) const;
  std::string repeats_json(uint64_t count) const;
};

}  // namespace softdpu
