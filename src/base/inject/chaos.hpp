// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>

#include "base/os/wait.hpp"

namespace softdpu {

/// One object's share of `--chaos`. Its choices follow from the seed, its purpose, and how many
/// were made for that purpose before it, so other objects and threads do not disturb them.
class Chaos {
 public:
  enum class Purpose { completions, rdma_sends, comch_sends, wake_ups, copies, drive_commands };

  /// How much longer a copy or job waits while the program does not poll for it.
  static constexpr std::chrono::milliseconds if_unexpected{20};

  explicit Chaos(Purpose purpose);

  /// False without `--chaos`.
  explicit operator bool() const { return on_; }

  /// How long the next thing is put off: sometimes not at all, usually for longer than the
  /// program's next steps take, now and then for milliseconds.
  Clock::duration lateness();
  /// How long a kernel pauses at a device call, so that others get ahead. Pauses grow rare.
  Clock::duration pause();

 private:
  bool on_ = false;
  uint64_t state_ = 0;
  uint64_t calls_ = 0;
};

}  // namespace softdpu
