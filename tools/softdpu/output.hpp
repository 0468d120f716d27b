#pragma once

#include <cstdio>
#include <string>

#include "base/status.hpp"

namespace softdpu::command {

/// Writes to the standard output at once. Throws if that fails, as on a full disk.
inline void print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw_errno("write the output");
  }
}

}  // namespace softdpu::command
