#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

#include "base/bytes.hpp"

namespace softdpu::fabric {

/// One cross-memory call costs several times what each small write adds to it. So a program that
/// has many completions still to collect has its next small writes gathered, and made at one go.
struct SmallWrite {
  static constexpr size_t longest = 256, most_at_once = 16;
  /// How many uncollected completions show that the program has more to do than wait for this one.
  static constexpr size_t least_backlog = 4;
  /// How long to do without gathering, once a program has left gathered writes unattended.
  static constexpr std::chrono::milliseconds pause_after_neglect{100};

  using Staging = std::array<std::byte, most_at_once * longest>;

  uint64_t address;
  ConstBytes bytes;  // not empty
};

/// Exists while some writes are gathered and not yet made. exit() gives the service thread time to
/// make them.
class UnmadeWrites {
 public:
  /// Each Node has one, so a forked child starts afresh. Lowering it releases.
  using Count = std::atomic<uint32_t>;

  UnmadeWrites();
  ~UnmadeWrites();
  UnmadeWrites(const UnmadeWrites&) = delete;
  UnmadeWrites& operator=(const UnmadeWrites&) = delete;

  /// For exit(). It takes no lock, and gives up, since a signal handler may be the caller.
  static void await_none(const Count& count);

 private:
  Count& count_;
};

}  // namespace softdpu::fabric
