#pragma once

#include <array>
#include <cstdint>

/// A process that the daemon starts gets a memory file, which the daemon reads once the process has
/// ended. The first byte says what follows.
namespace softdpu::urom::testament {

inline constexpr int descriptor = 3;

enum class Kind : char {
  version = 'v',  // a probed plugin's, in decimal
  failure = 'f',  // a sentence
  stack = 's',    // StackFrames, innermost first
};

struct StackFrame {
  uint64_t offset;                // in the module; the address itself if there is none
  std::array<char, 1016> module;  // a path, terminated
};

}  // namespace softdpu::urom::testament
