// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <functional>

#include "nvme/host/latencies.hpp"
#include "nvme/host/transfer.hpp"

namespace softdpu::nvmf::host {

struct Workload {
  bool writes() const { return read_percent < 100; }

  bool random;
  uint32_t read_percent;
  uint32_t block_size;  ///< the bytes in each command
  uint16_t depth;       ///< of each queue
  uint32_t queues;
  Clock::duration duration;
  bool verify;
  Extent extent;
};

/// Throws, with the reason, if the target cannot take this workload.
void check_workload(const Workload& workload, const Controller& controller, const Namespace& space);

struct Tally {
  uint64_t commands() const { return reads + writes; }

  Clock::duration elapsed{};
  uint64_t reads = 0, writes = 0;
};

struct Measurement {
  Tally tally;
  Latencies latencies;
  uint64_t verified_bytes = 0;
  uint64_t unchecked_bytes = 0;  ///< read while verifying, but never written by a verifying run
};

/// Hears of the run ten times a second, and returns false to end it early.
using Observer = std::function<bool(const Tally&)>;

/// Runs a checked workload on this thread. A verifying run then reads back all that it wrote, which
/// is not timed. A failed command and a wrong byte are exceptions.
Measurement bench(Controller& controller, const Namespace& space, const Workload& workload,
                  const Observer& observer);

}  // namespace softdpu::nvmf::host
