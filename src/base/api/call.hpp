// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>

namespace softdpu {

/// An address inside an instruction. stack.hpp turns it into a source line.
enum class CodeAddress : uintptr_t { none = 0 };

/// An entry point and the instruction that called it, at the cost of one load. `__func__` converts
/// to one, and must do so in the entry point itself: a helper takes a Call, not a `const char*`.
/// Where it converts later, or from other words, a report finds the caller by unwinding.
struct Call {
  Call(const char* name, const void* returns_to = __builtin_return_address(0))
      : function(name), caller(CodeAddress{reinterpret_cast<uintptr_t>(returns_to) - 1}) {}

  const char* function;
  CodeAddress caller;
};

}  // namespace softdpu
