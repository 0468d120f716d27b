// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/object.hpp"

/// Another spelling of a handle, for the types whose pointers programs read through: the address of
/// its slot, whose first 8 bytes differ from every other live object's. It has no generation, so a
/// stale one is recognised only until its slot is used again, some hundreds of objects later.
namespace softdpu::handles {

inline void* readable(Handle handle) { return handle == Handle::null ? nullptr : slot_of(handle); }

/// A Ref that remembers its slot, for when most objects are beyond the table's first chunk.
template <class T>
class SlotRef {
 public:
  SlotRef() = default;
  SlotRef(T& object) : handle_(object.handle()), slot_(slot_of(handle_)) {}

  T* get() const {
    return slot_->handle.load() == handle_
               ? static_cast<T*>(slot_->object.load(std::memory_order_relaxed))
               : nullptr;
  }
  template <class Opaque>
  Opaque* readable() const {
    return reinterpret_cast<Opaque*>(slot_);
  }

 private:
  Handle handle_ = Handle::null;
  Slot* slot_ = first_chunk.data();  // that of the null handle
};

/// Any address may be given. One that is no slot's comes back as it is, for explain().
Handle of_readable(const void* address);

}  // namespace softdpu::handles
