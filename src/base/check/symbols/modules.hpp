// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/api/call.hpp"

namespace softdpu {

/// An executable or library, as this process has loaded it.
struct Module {
  std::string path;      // for people
  std::string readable;  // for open()
  uintptr_t bias;        // what the loader added to the file's addresses
  uint64_t unloads;  // of any library so far: while it stands still, an address keeps its meaning
};

std::optional<Module> module_at(CodeAddress address);

/// Whether `address` is softdpu's, or in a library that stands between it and the program.
bool in_runtime_module(CodeAddress address) noexcept;

/// Whether the executable, or a library that is not softdpu's, is linked against a function whose
/// name starts with `prefix`.
bool program_imports(std::string_view prefix) noexcept;

inline std::string_view file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace softdpu
