// SPDX-License-Identifier: Apache-2.0
#include "base/os/tsan.hpp"

#include <utility>

// ThreadSanitizer's own, in a process that has it.
#define SOFTDPU_IF_LOADED [[gnu::weak, gnu::visibility("default")]]
extern "C" {
SOFTDPU_IF_LOADED void __tsan_acquire(void* token);
SOFTDPU_IF_LOADED void __tsan_release(void* token);
SOFTDPU_IF_LOADED void* __tsan_get_current_fiber();
SOFTDPU_IF_LOADED void* __tsan_create_fiber(unsigned flags);
SOFTDPU_IF_LOADED void __tsan_destroy_fiber(void* fiber);
SOFTDPU_IF_LOADED void __tsan_switch_to_fiber(void* fiber, unsigned flags);
SOFTDPU_IF_LOADED void AnnotateIgnoreWritesBegin(const char* file, int line);  // and reads
SOFTDPU_IF_LOADED void AnnotateIgnoreWritesEnd(const char* file, int line);
SOFTDPU_IF_LOADED void AnnotateIgnoreSyncBegin(const char* file, int line);
SOFTDPU_IF_LOADED void AnnotateIgnoreSyncEnd(const char* file, int line);
SOFTDPU_IF_LOADED void AnnotateBenignRaceSized(const char* file, int line, const void* start,
                                               unsigned long size, const char* reason);
}

namespace softdpu::tsan {
namespace {

thread_local bool is_in_library = false;

}  // namespace

#ifdef __SANITIZE_THREAD__
const bool watches_program = false;
#else
const bool watches_program = __tsan_acquire != nullptr;
#endif

bool is_loaded() { return __tsan_acquire != nullptr; }

bool detail::set_in_library(bool in_library) {
  if (!watches_program) return in_library;
  if (in_library && !is_in_library) {
    AnnotateIgnoreWritesBegin("", 0);
    AnnotateIgnoreSyncBegin("", 0);
  } else if (!in_library && is_in_library) {
    AnnotateIgnoreSyncEnd("", 0);
    AnnotateIgnoreWritesEnd("", 0);
  }
  return std::exchange(is_in_library, in_library);
}

void detail::release(const void* token) {
  const InProgram heeded;
  __tsan_release(const_cast<void*>(token));
}

void detail::acquire(const void* token) {
  const InProgram heeded;
  __tsan_acquire(const_cast<void*>(token));
}

void allow_races(const void* start, unsigned long size) {
  if (watches_program) AnnotateBenignRaceSized("", 0, start, size, "a DPA window");
}

detail::Interrupted detail::enter_fiber() {
  if (!__tsan_create_fiber) return {};
  // What is ignored is kept for each fiber, and a new one ignores nothing.
  const Interrupted interrupted{__tsan_get_current_fiber(), std::exchange(is_in_library, false)};
  __tsan_switch_to_fiber(__tsan_create_fiber(0), 0);
  return interrupted;
}

void detail::leave_fiber(Interrupted interrupted) {
  if (!interrupted.fiber) return;
  void* const fiber = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(interrupted.fiber, 0);
  __tsan_destroy_fiber(fiber);
  is_in_library = interrupted.was_in_library;
}

}  // namespace softdpu::tsan
