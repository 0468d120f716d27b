#pragma once

#include <cerrno>

#include "verbs/tables.hpp"

/// libsoftdpu_verbs.so stands in front of libibverbs and librdmacm. It holds no state: a process
/// has one device, in libsoftdpu.so.
///
/// Every export of theirs that takes an object is defined here, if only to refuse, since the real
/// one would read private data around our object. Those that take none are left to them.
#define SOFTDPU_INTERPOSE extern "C" [[gnu::visibility("default")]]

namespace softdpu::verbs::preload {

inline const Verbs& software() { return softdpu_verbs_tables()->verbs; }
inline const Cm& manager() { return softdpu_verbs_tables()->cm; }

/// Sets errno, and returns the calling function's way of saying that it failed.
template <class Result>
Result fail(int error, Result result) {
  errno = error;
  return result;
}

}  // namespace softdpu::verbs::preload
