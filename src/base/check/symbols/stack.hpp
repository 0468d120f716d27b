// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <ucontext.h>

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "base/api/call.hpp"

namespace softdpu {

/// A thread's calls as addresses, innermost first. Taking one neither allocates nor locks, so a
/// signal handler may; describing it is for later, and for any thread.
class Stack {
 public:
  static constexpr size_t capacity = 48;

  Stack() = default;
  explicit Stack(CodeAddress only) { push(only); }

  static Stack current() noexcept;

  /// What a signal interrupted. Call it in the handler, with the handler's third argument.
  static Stack interrupted(const ucontext_t& context) noexcept;

  /// As current(), but only the first `depth` addresses that are the program's. Not for handlers.
  static Stack of_program(size_t depth) noexcept;

  std::span<const CodeAddress> addresses() const { return {addresses_.data(), size_}; }
  bool empty() const { return size_ == 0; }

  /// Ignores CodeAddress::none, and whatever does not fit.
  void push(CodeAddress address) {
    if (address != CodeAddress::none && size_ < capacity) addresses_[size_++] = address;
  }

 private:
  std::array<CodeAddress, capacity> addresses_{};
  size_t size_ = 0;
};

/// False for softdpu's own code, and for the C, C++, sanitizer and rdma-core libraries.
bool is_programs(CodeAddress address) noexcept;

/// Where the program called softdpu on this thread; none on a thread of ours. Takes microseconds.
CodeAddress program_caller() noexcept;

/// Whether a signal handler is among this thread's callers. It takes no lock and no memory.
bool in_signal_handler() noexcept;

/// One function's part in a stack. Whatever could not be found out is empty or 0.
struct Frame {
  std::string function;
  std::string file;
  int line = 0;
  std::string module;    // the path of the executable or library
  uintptr_t offset = 0;  // as addr2line takes it; the address itself if there is no module

  /// "send_all (app.c:12)", or without debug information "send_all (app+0x1a2b)".
  std::string text() const;
};

/// The function at `address` and those that it was inlined into, innermost first; at least one.
/// Reads local files only. The code must still be loaded.
std::vector<Frame> describe(CodeAddress address);

/// The frames that are the program's own, up to main(): not ours, nor those of the inline functions
/// in our headers and rdma-core's.
std::vector<Frame> program_frames(const Stack& stack);

}  // namespace softdpu
