// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <cstdint>

#include "base/os/mutex.hpp"
#include "base/util/assert.hpp"

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#define SOFTDPU_TELL_TSAN(event, ...) __tsan_mutex_##event(__VA_ARGS__)
#else
#define SOFTDPU_TELL_TSAN(...)
#endif

namespace softdpu {

/// A mutex for the data path. Unlocking is a plain store, so it does not wait, as a locked
/// instruction would, for earlier stores to lines that another core is watching. The price is that
/// it can miss a thread that is just going to sleep, which then looks again a millisecond later.
class SOFTDPU_LOCKING(capability("mutex")) LightMutex {
 public:
  using Lockable = LightMutex;

  LightMutex() { SOFTDPU_TELL_TSAN(create, this, 0); }
  ~LightMutex() { SOFTDPU_TELL_TSAN(destroy, this, 0); }

  void lock() SOFTDPU_LOCKING(acquire_capability()) {
    SOFTDPU_ASSERT(!is_held_here());
    SOFTDPU_TELL_TSAN(pre_lock, this, 0);
    if (held_.exchange(1, std::memory_order_acquire) != 0) [[unlikely]]
      wait_and_lock();
    SOFTDPU_TELL_TSAN(post_lock, this, 0, 0);
    record_holder(true);
  }

  /// Gives way to sleepers, or a polling thread would starve them.
  bool try_lock() SOFTDPU_LOCKING(try_acquire_capability(true)) {
    SOFTDPU_TELL_TSAN(pre_lock, this, __tsan_mutex_try_lock);
    const bool taken = !has_sleepers() && held_.exchange(1, std::memory_order_acquire) == 0;
    SOFTDPU_TELL_TSAN(post_lock, this,
                      __tsan_mutex_try_lock | (taken ? 0 : __tsan_mutex_try_lock_failed), 0);
    if (taken) record_holder(true);
    return taken;
  }

  void unlock() SOFTDPU_LOCKING(release_capability()) {
    SOFTDPU_ASSERT(is_held_here());
    record_holder(false);
    SOFTDPU_TELL_TSAN(pre_unlock, this, 0);
    // Read first: once it is free, its next holder may destroy it.
    const bool wanted = has_sleepers();
    held_.store(0, std::memory_order_release);
    if (wanted) [[unlikely]]
      wake_one(&held_);
    SOFTDPU_TELL_TSAN(post_unlock, this, 0);
  }

  /// A hint.
  bool has_sleepers() const { return sleepers_.load(std::memory_order_relaxed) != 0; }

  /// Also informs clang's analysis, where that cannot see the lock being taken.
  void assert_held() const SOFTDPU_LOCKING(assert_capability()) { SOFTDPU_ASSERT(is_held_here()); }
  /// For code that calls the program, or waits for another thread.
  static void assert_none_held() { SOFTDPU_ASSERT(held_by_this_thread_ == 0); }

 private:
  bool is_held_here() const {
    return holder_.load(std::memory_order_relaxed) == __builtin_thread_pointer();
  }
  void record_holder(bool holds) {
    if (!assertions_are_on) return;
    holder_.store(holds ? __builtin_thread_pointer() : nullptr, std::memory_order_relaxed);
    held_by_this_thread_ += holds ? 1 : -1;
  }
  [[gnu::cold, gnu::noinline]] void wait_and_lock();
  [[gnu::cold, gnu::noinline]] static void wake_one(const void* word);

  std::atomic<uint32_t> held_{0};
  std::atomic<uint32_t> sleepers_{0};
  // For assertions. Only the holder writes them.
  std::atomic<const void*> holder_{nullptr};
  static inline thread_local int held_by_this_thread_ = 0;
};

}  // namespace softdpu
