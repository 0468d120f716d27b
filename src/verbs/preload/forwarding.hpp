// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <cerrno>

#include "verbs/preload/interpose.hpp"
#include "verbs/tables/tables.hpp"

/// libsoftdpu_verbs.so stands in front of libibverbs, librdmacm and libmlx5. It holds no objects: a
/// process has one device, in libsoftdpu.so.
///
/// Every export of theirs that takes an object is defined here, if only to refuse, since the real
/// one would read private data around our object. Those that take none are left to them.
namespace softdpu::verbs::preload {

inline constexpr unsigned loopback_interface = 1;  // in every network namespace

inline std::atomic<bool> has_listed_devices{
    false};  // set by the program's own call; orders nothing

inline const Verbs& software() { return softdpu_verbs_tables()->verbs; }
inline const Cm& manager() { return softdpu_verbs_tables()->cm; }

/// Sets errno, and returns the calling function's way of saying that it failed.
template <class Result>
Result fail(int error, Result result) {
  errno = error;
  return result;
}

}  // namespace softdpu::verbs::preload
