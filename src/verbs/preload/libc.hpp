// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <dlfcn.h>

#include <atomic>

#include "verbs/preload/interpose.hpp"

namespace softdpu::verbs::preload {

/// The C library's function of a name that we also define. It is looked up when we are loaded,
/// since dlsym() takes the loader's lock and clears dlerror(); or at a first use before that.
template <class Function>
class Next {
 public:
  explicit constexpr Next(const char* name) : name_(name) {}

  [[gnu::always_inline]] Function* get() {
    void* found = found_.load(std::memory_order_relaxed);
    if (!found) found_.store(found = dlsym(RTLD_NEXT, name_), std::memory_order_relaxed);
    return reinterpret_cast<Function*>(found);
  }

 private:
  const char* name_;
  std::atomic<void*> found_{nullptr};  // every writer stores the same
};

}  // namespace softdpu::verbs::preload

/// Defines the C library's `name` as an expression, in which `next` is the library's own.
#define SOFTDPU_INTERPOSE_LIBC(Result, name, parameters, ...)  \
  static constinit Next<Result parameters> next_##name(#name); \
  [[gnu::constructor]] static void find_##name() {             \
    if (!next_##name.get()) dlerror();                         \
  }                                                            \
  SOFTDPU_INTERPOSE_RENAMED(Result, name, parameters) {        \
    auto& next = next_##name;                                  \
    return __VA_ARGS__;                                        \
  }
