// SPDX-License-Identifier: Apache-2.0
#include "base/inject/chaos.hpp"

#include <algorithm>
#include <array>

#include "base/api/settings.hpp"
#include "base/util/hash.hpp"

namespace softdpu {

Chaos::Chaos(Purpose purpose) : on_(settings().chaos_seed.has_value()) {
  if (!on_) return;
  static std::array<std::atomic<uint64_t>, static_cast<size_t>(Purpose::drive_commands) + 1> made{};
  const auto index = static_cast<size_t>(purpose);
  state_ = scramble(scramble(*settings().chaos_seed, index), made[index]++);
}

Clock::duration Chaos::pause() {
  const uint64_t one_in = std::min<uint64_t>(2 + calls_++ / 8, 4096);
  return (state_ = scramble(state_, 1)) % one_in == 0 ? lateness() : Clock::duration{};
}

Clock::duration Chaos::lateness() {
  const uint64_t roll = state_ = scramble(state_, 0);
  const uint64_t kind = roll % 64, amount = roll / 64;
  if (kind < 8) return {};
  return std::chrono::microseconds(kind == 63 ? amount % 3000 : 30 + amount % 200);
}

}  // namespace softdpu
