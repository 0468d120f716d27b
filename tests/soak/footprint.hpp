// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <set>

#include "soak/process.hpp"

namespace softdpu::test::soak {

/// What a process holds.
struct Footprint {
  /// What the heap may gain over a whole run, for bounded caches and for buffers that keep the size
  /// of their largest use. Nothing else may gain at all.
  static constexpr int64_t heap_allowance = 24 << 10;

  static Footprint of(const Process& process);
  /// The variables that a process needs for that.
  static Words environment();

  /// Says what is larger than in `baseline`, or nothing.
  std::string growth_since(const Footprint& baseline) const;
  bool operator==(const Footprint&) const = default;

  int64_t descriptors, mapped_bytes, heap_bytes, threads, children;
};

bool is_asleep(const Process& process);

/// All that is under the scratch folder, which holds the fabric and is every process's TMPDIR.
std::set<std::string> scratch_files();

}  // namespace softdpu::test::soak
