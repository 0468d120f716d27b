// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstdint>

/// A process that the daemon starts gets a memory file, which the daemon reads once the process has
/// ended or crashed. The first byte says what follows.
namespace softdpu::urom::exit_report {

inline constexpr int descriptor = 3;

enum class Kind : char {
  version = 'v',  // a probed plugin's, in decimal
  failure = 'f',  // a sentence
  stack = 's',    // a byte for the signal, then StackFrames, innermost first
};

/// The signal's byte is 0 until the stack is whole. The worker then sets it and sends the daemon a
/// SIGCHLD, since a core dump may put off its end for minutes.
inline constexpr int signal_offset = 1;
inline constexpr int frames_offset = signal_offset + 1;

struct StackFrame {
  uint64_t offset;                // in the module; the address itself if there is none
  std::array<char, 1016> module;  // a path, terminated
};

}  // namespace softdpu::urom::exit_report
