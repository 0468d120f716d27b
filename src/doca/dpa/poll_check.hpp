// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <optional>

#include "base/api/object.hpp"
#include "base/os/wait.hpp"

namespace softdpu::core {
class Registration;
}

namespace softdpu::dpa {

struct Access;

/// Finds a loop that polls through an external pointer and never invalidates the window: one
/// instruction loads the same bytes again and again, and then they change, or the stall delay
/// passes. For one activation of a kernel that is built with --check.
class PollCheck {
 public:
  struct Poll {
    CodeAddress code;
    uint64_t address;
  };

  void record(const Access& access, CodeAddress code, Ref<core::Registration> window);
  /// The kernel invalidates the window or ends; or it may signal the host, whose next store is then
  /// no sign of polling.
  void end_loops();
  bool has_found() const { return found_.has_value(); }
  std::optional<Poll> take_found() { return std::exchange(found_, std::nullopt); }

 private:
  struct Load {
    Poll poll{};
    uint64_t length = 0, repeats = 0;
    Ref<core::Registration> window;
    std::optional<uint64_t> value;  // once it counts as a loop
    Clock::time_point stalls_at;
  };

  static std::optional<uint64_t> value_now(const Load& load);
  void end_loop(Load& load);

  std::array<Load, 16> loads_{};  // by instruction
  bool has_loads_ = false;
  std::optional<Poll> found_;
};

}  // namespace softdpu::dpa
