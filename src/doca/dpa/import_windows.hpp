// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <map>

#include "base/os/mutex.hpp"
#include "doca/dpa/window_cache.hpp"

namespace softdpu::dpa {

/// The caches of the imports that a base context's kernels have taken external pointers into.
/// Thread-safe.
class ImportWindows {
 public:
  std::shared_ptr<WindowCache> open(const core::Registration& import);
  /// Null if the pointer is in none.
  std::shared_ptr<WindowCache> find(uint64_t pointer) const;

  /// A quick test, which is true for each pointer that find() knows and for few others.
  bool may_hold(uint64_t pointer) const {
    return pointer < end_.load(std::memory_order_relaxed) &&
           pointer >= start_.load(std::memory_order_relaxed);
  }

  void invalidate() const {
    if (any()) [[unlikely]]
      invalidate_all();
  }
  Status write_back() const { return any() ? write_back_all() : Status{}; }

 private:
  bool any() const { return end_.load(std::memory_order_relaxed) != 0; }
  [[gnu::noinline]] void invalidate_all() const;
  [[gnu::noinline]] Status write_back_all() const;
  std::shared_ptr<WindowCache> after(Handle& import) const;

  mutable Mutex mutex_;  // never held around a call to one
  std::map<Handle, std::shared_ptr<WindowCache>> caches_ SOFTDPU_GUARDED_BY(mutex_);
  // Around all the views. open() writes them; whoever has a pointer is ordered after that.
  std::atomic<uint64_t> start_{UINT64_MAX}, end_{0};
};

}  // namespace softdpu::dpa
