// SPDX-License-Identifier: Apache-2.0
#include <atomic>
#include <thread>
#include <vector>

#include "cases.hpp"

namespace softdpu::bench {

void bare_threads(Run& run) {
  uint64_t number = 0, batch = 0;
  const auto bytes = std::as_writable_bytes(std::span(&number, 1));
  run.measure([&](uint64_t count) {
    run.fill(bytes, ++batch);
    for (uint64_t i = 0; i < count; ++i) {
      std::vector<std::jthread> ranks(launch_ranks);
      for (std::jthread& rank : ranks) rank = std::jthread([&] { ++std::atomic_ref(number); });
    }
    number -= count * launch_ranks;
    if (run.settings.verify) run.check(bytes, batch);
  });
}

}  // namespace softdpu::bench
