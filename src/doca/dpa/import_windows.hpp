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

  void invalidate() const {
    if (any_.load(std::memory_order_relaxed)) [[unlikely]]
      invalidate_all();
  }
  Status write_back() const {
    return any_.load(std::memory_order_relaxed) ? write_back_all() : Status{};
  }

 private:
  [[gnu::noinline]] void invalidate_all() const;
  [[gnu::noinline]] Status write_back_all() const;
  std::shared_ptr<WindowCache> after(Handle& import) const;

  mutable Mutex mutex_;  // never held around a call to one
  std::map<Handle, std::shared_ptr<WindowCache>> caches_ SOFTDPU_GUARDED_BY(mutex_);
  std::atomic<bool> any_{false};  // whoever has a pointer is ordered after its store
};

}  // namespace softdpu::dpa
