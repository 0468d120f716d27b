#pragma once

#include <atomic>
#include <cstdint>

namespace softdpu {

/// A mutex for the data path. Unlocking is a plain store, so it does not wait, as a locked
/// instruction would, for earlier stores to lines that another core is watching. The price is that
/// it can miss a thread that is just going to sleep, which then looks again a millisecond later.
class LightMutex {
 public:
  void lock() {
    if (held_.exchange(1, std::memory_order_acquire) != 0) [[unlikely]]
      wait_and_lock();
  }

  /// Gives way to sleepers, or a poller would starve them.
  bool try_lock() {
    return sleepers_.load(std::memory_order_relaxed) == 0 &&
           held_.exchange(1, std::memory_order_acquire) == 0;
  }

  void unlock() {
    // Read first: once it is free, its next holder may destroy it.
    const bool wanted = sleepers_.load(std::memory_order_relaxed) != 0;
    held_.store(0, std::memory_order_release);
    if (wanted) [[unlikely]]
      wake_one(&held_);
  }

 private:
  [[gnu::cold, gnu::noinline]] void wait_and_lock();
  [[gnu::cold, gnu::noinline]] static void wake_one(const void* word);

  std::atomic<uint32_t> held_{0};
  std::atomic<uint32_t> sleepers_{0};
};

}  // namespace softdpu
