// SPDX-License-Identifier: Apache-2.0
#include "cases.hpp"
#include "limits/spin.hpp"

namespace softdpu::bench {

void bare_cache_line(Run& run) {
  // The leader stores odd numbers and the follower even ones. Nothing else is published.
  auto& turn = run.shared<std::atomic<uint64_t>>();
  constexpr uint64_t stop = UINT64_MAX;
  constexpr auto relaxed = std::memory_order_relaxed;

  if (!run.leads()) {
    for (uint64_t seen = 0;;) {
      spin_until([&] { return (seen = turn.load(relaxed)) % 2 == 1; });
      if (seen == stop) return;
      turn.store(seen + 1, relaxed);
    }
  }
  uint64_t answer = 0;
  run.measure([&](uint64_t count) {
    for (uint64_t i = 0; i < count; ++i) {
      turn.store(answer + 1, relaxed);
      answer += 2;
      spin_until([&] { return turn.load(relaxed) == answer; });
    }
  });
  turn.store(stop, relaxed);
}

}  // namespace softdpu::bench
