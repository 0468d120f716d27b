// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/object.hpp"

/// Another spelling of a handle, for the types whose pointers programs read through: the address of
/// its slot, whose first 8 bytes differ from every other live object's. It has no generation, so a
/// stale one is recognised only until its slot is used again, some hundreds of objects later.
namespace softdpu::handles {

inline void* readable(Handle handle) { return handle == Handle::null ? nullptr : slot_of(handle); }

/// Any address may be given. One that is no slot's comes back as it is, for explain().
Handle of_readable(const void* address);

}  // namespace softdpu::handles
