// SPDX-License-Identifier: Apache-2.0
#pragma once

/// What ThreadSanitizer is told when the program is built with it, and the library is not.
///
/// It cannot see our atomics, so it would take our own copies and frees for races, and our mutexes
/// would hide the program's real ones. So it is told to ignore the library, and is given only the
/// orderings that the API promises. Without ThreadSanitizer, each of these tests one flag.
namespace softdpu::tsan {

/// False too in a build of the library with ThreadSanitizer, which then checks all of it.
extern const bool watches_program;
/// In either case.
bool is_loaded();

namespace detail {
[[gnu::cold]] void release(const void* token);
[[gnu::cold]] void acquire(const void* token);
/// Gives whether the thread was in the library before.
[[gnu::cold]] bool set_in_library(bool in_library);
struct Interrupted {
  void* fiber;
  bool was_in_library;
};
Interrupted enter_fiber();
void leave_fiber(Interrupted interrupted);
}  // namespace detail

/// What a thread did before release() comes before what follows a later acquire() of that token.
inline void release(const void* token) {
  if (watches_program) [[unlikely]]
    detail::release(token);
}
inline void acquire(const void* token) {
  if (watches_program) [[unlikely]]
    detail::acquire(token);
}

/// The token of all posts and completions. One post may lead to any completion, by way of a peer.
inline constexpr char device_work = 0;

/// Races on these bytes are not reported.
void allow_races(const void* start, unsigned long size);

/// Says whose code this thread runs, for as long as it exists.
template <bool in_library>
class Scope {
 public:
  explicit Scope(bool watched = watches_program) {
    if (watched) [[unlikely]]
      changed_ = detail::set_in_library(in_library) != in_library;
  }
  ~Scope() {
    if (changed_) [[unlikely]]
      detail::set_in_library(!in_library);
  }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

 private:
  bool changed_ = false;
};
using InLibrary = Scope<true>;
using InProgram = Scope<false>;

/// Has ThreadSanitizer take `work` for ordinary code, although it runs in a signal handler. That is
/// right for a fault that a known instruction raises, as one never comes from within malloc().
template <class Work>
auto outside_handler(Work work) {
  const detail::Interrupted interrupted = detail::enter_fiber();
  const auto result = [&] {
    const InLibrary ours;
    return work();
  }();
  detail::leave_fiber(interrupted);
  return result;
}

}  // namespace softdpu::tsan
