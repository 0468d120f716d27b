// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <utility>

namespace softdpu {

/// A static that is never destroyed, since our threads and the program's exit handlers may still
/// use it while the process exits. It has no destructor at all, not even an empty one: past 32
/// exit handlers glibc's exit() calls free(), which may deadlock in a signal handler.
template <class Value>
class Immortal {
 public:
  template <class... Args>
  explicit Immortal(Args&&... args) {
    new (storage_.data()) Value(std::forward<Args>(args)...);
  }
  Immortal(const Immortal&) = delete;
  Immortal& operator=(const Immortal&) = delete;

  Value& operator*() { return *std::launder(reinterpret_cast<Value*>(storage_.data())); }
  Value* operator->() { return &**this; }

 private:
  alignas(Value) std::array<std::byte, sizeof(Value)> storage_;
};

}  // namespace softdpu
