// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_error.h>

#include <chrono>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/api/node.hpp"

namespace softdpu {

/// In rising order of gravity.
enum class DriveEffect { none, media_error, full, hang, power_cut };

/// The blocks that a command of the software drive is for; a flush has none.
struct DriveCommand {
  uint32_t nsid;
  uint64_t first, count;
};

/// What an injected fault does to the call, task, send or command that it is injected into.
struct FaultEffect {
  doca_error_t code = DOCA_SUCCESS;
  std::chrono::nanoseconds delay{};
  bool fatal = false;       // the task's context stops as well
  bool disconnect = false;  // or, for a frame, lose it
  DriveEffect drive{};
  std::optional<size_t> corrupt_at{};  // the byte of a frame that is inverted
};

/// One `--fault`, such as "call=doca_mmap_start,nth=2,code=NO_MEMORY". docs/debugging/faults.md has
/// the rest.
struct FaultRule {
  enum class Subject { call, task, send, link, drive, frame, entry };

  /// Both ends count.
  struct Range {
    uint64_t first = 0, last = std::numeric_limits<uint64_t>::max();
  };

  std::string text;  // as the user wrote it
  Subject subject{};
  std::string pattern;        // for fnmatch()
  std::string program = "*";  // likewise
  std::optional<NodeNumber> node;
  Range nth{.first = 1}, nsids;
  std::optional<Range> blocks;
  FaultEffect effect;
};

bool can_be_made_to_fail(std::string_view function);

/// Reads rules that are separated by semicolons. Throws Failure with the rule and the cause.
std::vector<FaultRule> parse_fault_rules(std::string_view text);

}  // namespace softdpu
