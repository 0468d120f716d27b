#pragma once

// ThreadSanitizer's own, in a program that is built with it. The library need not be.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void* __tsan_get_current_fiber();
[[gnu::weak, gnu::visibility("default")]] void* __tsan_create_fiber(unsigned flags);
[[gnu::weak, gnu::visibility("default")]] void __tsan_destroy_fiber(void* fiber);
[[gnu::weak, gnu::visibility("default")]] void __tsan_switch_to_fiber(void* fiber, unsigned flags);
}

/// What we tell ThreadSanitizer. Without it in the process, each call does nothing.
namespace softdpu::tsan {

/// Has ThreadSanitizer take `work` for ordinary code, although it runs in a signal handler. That is
/// right for a fault that a known instruction raises, as one never comes from within malloc().
template <class Work>
auto outside_handler(Work work) {
  if (!__tsan_create_fiber) return work();
  void* const interrupted = __tsan_get_current_fiber();
  void* const fiber = __tsan_create_fiber(0);
  __tsan_switch_to_fiber(fiber, 0);
  const auto result = work();
  __tsan_switch_to_fiber(interrupted, 0);
  __tsan_destroy_fiber(fiber);
  return result;
}

}  // namespace softdpu::tsan
