// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <mutex>

// For clang's -Wthread-safety, which the `clang` preset turns into errors.
#ifdef __clang__
#define SOFTDPU_LOCKING(...) __attribute__((__VA_ARGS__))
#else
#define SOFTDPU_LOCKING(...)
#endif
#define SOFTDPU_GUARDED_BY(mutex) SOFTDPU_LOCKING(guarded_by(mutex))
#define SOFTDPU_REQUIRES(mutex) SOFTDPU_LOCKING(requires_capability(mutex))
/// For a function that takes or releases a lock on behalf of another.
#define SOFTDPU_UNCHECKED_LOCKING SOFTDPU_LOCKING(no_thread_safety_analysis)

namespace softdpu {

/// std::mutex, which libstdc++ does not annotate.
class SOFTDPU_LOCKING(capability("mutex")) Mutex : public std::mutex {
 public:
  using Lockable = std::mutex;  // as a condition variable needs

  /// For a lambda or fork handler, whose caller's lock the analysis cannot see. It checks nothing.
  void assume_held() const SOFTDPU_LOCKING(assert_capability()) {}
};

/// Holds a Mutex or a LightMutex.
template <class Held>
class SOFTDPU_LOCKING(scoped_lockable) [[nodiscard]] Lock
    : public std::unique_lock<typename Held::Lockable> {
  using Base = std::unique_lock<typename Held::Lockable>;

 public:
  explicit Lock(Held& mutex) SOFTDPU_LOCKING(acquire_capability(mutex)) : Base(mutex) {}
  /// The analysis takes this for a success, so test the result.
  Lock(Held& mutex, std::try_to_lock_t) SOFTDPU_LOCKING(acquire_capability(mutex))
      : Base(mutex, std::try_to_lock) {}
  Lock(Lock&&) noexcept = default;
  ~Lock() SOFTDPU_LOCKING(release_capability()) = default;

  void lock() SOFTDPU_LOCKING(acquire_capability()) { Base::lock(); }
  void unlock() SOFTDPU_LOCKING(release_capability()) { Base::unlock(); }
};

}  // namespace softdpu
