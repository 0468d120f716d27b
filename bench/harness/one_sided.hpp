// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "harness/memory.hpp"

/// The two parts of a case in which the leader writes to the follower's memory.
namespace softdpu::bench {

inline void measure_writes(Run& run, const std::function<void(uint64_t count)>& write) {
  run.measure([&](uint64_t count) {
    write(count);
    if (!run.settings.verify) return;
    run.meet();  // the owner may look
    run.meet();  // it has looked
  });
  run.meet();
}

/// The owner sleeps, unless it is given a function to poll.
template <class... Poll>
void undergo_writes(Run& run, const Memory& memory, Poll... poll) {
  for (size_t batch = 0; run.settings.verify && batch < run.settings.batches; ++batch) {
    run.meet(poll...);
    check_batch(run, memory, batch);
    run.meet();
  }
  run.meet(poll...);
}

}  // namespace softdpu::bench
