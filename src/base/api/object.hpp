// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <atomic>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/api/status.hpp"

namespace softdpu {

/// The run-time type of an Object. Each class declares `static constexpr Kind kind`.
struct Kind {
  constexpr explicit Kind(const char* shown_as) : name(shown_as) {}
  /// For what stands for nothing on a card, so that a forked child may go on with its copy.
  struct SurvivesFork {};
  constexpr Kind(const char* shown_as, SurvivesFork) : name(shown_as), survives_fork(true) {}
  constexpr Kind(const char* shown_as, const Kind* derived_from)
      : name(shown_as), base(derived_from), root(base->root), derived(true) {}

  bool is_a(const Kind& other) const {
    const Kind* kind = this;
    while (kind && kind != &other) kind = kind->base;
    return kind != nullptr;
  }

  const char* name;            // as messages show it: "mmap", "RDMA context"
  const Kind* base = nullptr;  // a handle is also accepted where its base's is expected
  const Kind* root = this;
  bool derived = false;
  bool survives_fork = false;
};

/// What a program holds in place of a pointer: a tag, a generation and an index into the handle
/// table. It is never dereferenced, so any value can be checked safely.
enum class Handle : uint64_t { null = 0 };

template <class Opaque>
Handle to_handle(Opaque* pointer) {
  return Handle{reinterpret_cast<uintptr_t>(pointer)};
}
inline Handle to_handle(uint64_t device_handle) { return Handle{device_handle}; }

/// A handle as the API spells it: a pointer to an opaque struct, or a DPA's uint64_t.
template <class Spelling>
Spelling spell(Handle handle) {
  static_assert(sizeof(Spelling) == sizeof(Handle));  // NOLINT(bugprone-sizeof-expression)
  if constexpr (std::is_pointer_v<Spelling>) {
    return reinterpret_cast<Spelling>(static_cast<uintptr_t>(handle));
  } else {
    return static_cast<Spelling>(handle);
  }
}

namespace handles {

struct Slot;

/// A slot of the handle table, and a number for messages, set aside for one object.
struct Reservation {
  Slot* slot;
  Handle handle;
  uint32_t number;
};

/// For a kind of object that is made by the million: takes the table's lock once for many of them.
/// One thread at a time may use it.
class Pool {
 public:
  explicit Pool(const Kind& kind) : kind_(kind) {}
  ~Pool();
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  const Kind& kind() const { return kind_; }
  Reservation take() {
    if (next_ == reserved_.size()) refill();
    return reserved_[next_++];
  }

 private:
  [[gnu::noinline]] void refill();

  const Kind& kind_;
  std::vector<Reservation> reserved_;
  size_t next_ = 0;
};

}  // namespace handles

/// Anything that a program names by handle. The handle is valid from construction to retirement.
class Object {
 public:
  /// A class sets this when its object may be destroyed while another thread is inside a call on
  /// it. The boundary then pins it for each call; such calls must not run the program's callbacks.
  static constexpr bool pinned_in_calls = false;

  virtual ~Object();
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  Handle handle() const { return handle_; }

  template <class Spelling>
  Spelling handle_as() const {
    return spell<Spelling>(handle_);
  }

  /// "mmap #3", for messages.
  [[gnu::cold, gnu::noinline]] std::string name() const;
  const char* kind_name() const { return kind_.name; }
  bool is_a(const Kind& kind) const { return kind_.is_a(kind); }

  /// Where the program made it, or last took it from its pool; none if a thread of ours made it.
  CodeAddress origin() const { return origin_.load(std::memory_order_relaxed); }
  void set_origin(CodeAddress place) { origin_.store(place, std::memory_order_relaxed); }

  /// Whether it is a leak if the program still owns it at exit.
  virtual bool must_be_destroyed() const { return true; }

  /// Ends the handle, then waits until nothing pins the object. The owner of an object that can be
  /// pinned calls this before destroying it; handles::destroy() does so for the program's.
  void retire();

 protected:
  /// Finds its origin by unwinding, in some microseconds.
  explicit Object(const Kind& kind);
  /// For what is made in bulk, and is given its origin when the program takes it.
  Object(const Kind& kind, CodeAddress origin);
  explicit Object(handles::Pool& pool) : Object(pool.kind(), CodeAddress::none, pool.take()) {}

  /// Called once the handle has ended: release the pinned callers that are blocked in this object.
  virtual void wake_pinned_callers() {}

 private:
  Object(const Kind& kind, CodeAddress origin, handles::Reservation reserved);

  const Kind& kind_;
  uint32_t number_;
  Handle handle_;
  std::atomic<CodeAddress> origin_;  // its user writes it; a finding on any thread reads it
};

template <class T>
concept ObjectClass = std::derived_from<std::remove_cv_t<T>, Object>;

namespace handles {

/// The holder of the slot's Reservation fills it in; other writers hold the table's mutex. `handle`
/// is release-stored after `object` and `root`; lookups acquire it. Retirement clears `handle`,
/// then reads `pins`; pinning does the reverse (seq_cst).
struct Slot {
  std::atomic<Handle> handle{Handle::null};
  std::atomic<Object*> object{nullptr};
  std::atomic<const Kind*> root{nullptr};  // of the object's kind
  std::atomic<uint32_t> pins{0};
  uint32_t generation = 0;
};

inline constexpr unsigned index_shift = 5, index_bits = 26, chunk_bits = 16;
static_assert(sizeof(Slot) == 1U << index_shift, "a handle holds its slot's offset in a chunk");

/// The table grows by chunks. Few programs outgrow the first, which is found without a load. Its
/// slot 0 is never used, so that the null handle leads to no object.
using Chunk = std::array<Slot, 1U << chunk_bits>;
extern Chunk first_chunk;

inline uint32_t index_of(Handle handle) {
  return (static_cast<uint64_t>(handle) >> index_shift) & ((1U << index_bits) - 1);
}

/// Where the handle's index leads, whatever is there now; null if beyond the table.
[[gnu::noinline]] Slot* slot_of(Handle handle) noexcept;

/// Null unless the handle is live, or is the null handle.
[[gnu::always_inline]] inline Slot* slot_holding(Handle handle) {
  const uint64_t offset = static_cast<uint64_t>(handle) & (sizeof(Chunk) - sizeof(Slot));
  Slot* slot = pointer_to<Slot>(address_of(&first_chunk) + offset);
  if (!slot) __builtin_unreachable();
  if (slot->handle.load() == handle) [[likely]]
    return slot;
  slot = slot_of(handle);
  return slot && slot->handle.load() == handle ? slot : nullptr;
}

template <ObjectClass T>
[[gnu::always_inline]] inline T* occupant(const Slot& slot) {
  if (slot.root.load(std::memory_order_relaxed) != T::kind.root) [[unlikely]]
    return nullptr;
  Object* object = slot.object.load(std::memory_order_relaxed);
  if (!object) __builtin_unreachable();
  return T::kind.derived && !object->is_a(T::kind) ? nullptr : static_cast<T*>(object);
}

/// Null if the handle is unknown, destroyed, of another type or a forked child's parent's.
template <ObjectClass T>
[[gnu::always_inline]] inline T* find(Handle handle) {
  const Slot* slot = slot_holding(handle);
  return slot ? occupant<T>(*slot) : nullptr;
}

/// The broken rule behind a failed find().
[[gnu::cold, gnu::noinline]] Status explain(Handle handle, const Kind& expected);

/// Keeps `object` on the program's behalf until destroy().
Object& adopt(std::unique_ptr<Object> object);

/// Retires an adopted object and deletes it.
void destroy(Object& object);

/// These are for findings. They hold the table's lock, so `visit` must not make or end an object.
/// Visits the objects that this process has adopted, oldest first; not those from before a fork.
void visit_owned(const std::function<void(const Object&)>& visit);
/// Visits every object of a kind, even one that another thread is using, making or destroying.
void visit_all(const Kind& kind, const std::function<void(const Object&)>& visit);

}  // namespace handles

/// Finds an object and keeps it alive: its retirement waits until the pin is gone.
template <class T>
class Pin {
 public:
  Pin() = default;
  explicit Pin(Handle handle) : slot_(handles::slot_holding(handle)) {
    if (!slot_) return;
    slot_->pins.fetch_add(1);
    if (slot_->handle.load() == handle) object_ = handles::occupant<T>(*slot_);
    if (!object_) [[unlikely]]
      release();
  }
  Pin(Pin&& other) noexcept
      : slot_(std::exchange(other.slot_, nullptr)),
        object_(std::exchange(other.object_, nullptr)) {}
  Pin& operator=(Pin&& other) noexcept {
    std::swap(slot_, other.slot_);
    std::swap(object_, other.object_);
    return *this;
  }
  ~Pin() { release(); }

  explicit operator bool() const { return object_ != nullptr; }
  T* get() const { return object_; }
  T& operator*() const { return *object_; }
  T* operator->() const { return object_; }

 private:
  void release() {
    if (slot_) std::exchange(slot_, nullptr)->pins.fetch_sub(1, std::memory_order_release);
  }

  handles::Slot* slot_ = nullptr;
  T* object_ = nullptr;
};

/// Refers to an object that the program may destroy first. It then reads as null.
template <class T>
class Ref {
 public:
  Ref() = default;
  Ref(T& object) : handle_(object.handle()) {}
  Ref(T* object) : handle_(object ? object->handle() : Handle::null) {}
  template <class Other>
  requires std::is_same_v<const Other, T> Ref(Ref<Other> other) : handle_(other.handle()) {}

  Handle handle() const { return handle_; }
  bool was_set() const { return handle_ != Handle::null; }
  T* get() const {
    const handles::Slot* slot = handles::slot_holding(handle_);
    return slot ? static_cast<T*>(slot->object.load(std::memory_order_relaxed)) : nullptr;
  }
  Pin<T> pin() const { return Pin<T>(handle_); }
  bool operator==(const Ref&) const = default;

 private:
  Handle handle_ = Handle::null;
};

}  // namespace softdpu
