// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>

#include "base/util/address_range.hpp"

/// Touches memory that the program has registered, and may since have unmapped or protected. A card
/// would have pinned the pages; we catch the fault. None of this makes a system call, once a thread
/// has begun.
namespace softdpu {

/// Where an access found memory missing. Some of the bytes may have moved.
enum class Missing { nothing, source, destination };

/// Puts our handler for SIGSEGV and SIGBUS in front of the program's. Call it as memory is
/// registered, since the program may have installed another by then. False if that cannot be done.
bool catch_missing_memory();

/// Runs `access(closure)`, which is left by a jump if it faults in either range: it must own
/// nothing, and hold no lock.
Missing run_guarded(AddressRange source, AddressRange destination, void (*access)(void*),
                    void* closure);

template <class Access>
Missing run_guarded(AddressRange source, AddressRange destination, Access access) {
  return run_guarded(
      source, destination, [](void* closure) { (*static_cast<Access*>(closure))(); }, &access);
}

/// As memmove.
[[nodiscard]] Missing guarded_copy(void* to, const void* from, size_t count);

}  // namespace softdpu
