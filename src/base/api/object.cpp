// SPDX-License-Identifier: Apache-2.0
#include "base/api/object.hpp"

#include <pthread.h>

#include <deque>
#include <map>
#include <new>
#include <unordered_map>
#include <vector>

#include "base/api/readable_handle.hpp"
#include "base/api/rules.hpp"
#include "base/check/symbols/stack.hpp"
#include "base/os/mutex.hpp"
#include "base/os/wait.hpp"
#include "base/util/immortal.hpp"

namespace softdpu {
namespace handles {

constinit Chunk first_chunk{};

namespace {

// The tag makes a handle an address that no process can map, so it is never taken for a pointer.
constexpr unsigned tag_shift = 52, generation_shift = index_shift + index_bits;
constexpr uint64_t tag = 0x5d9;
constexpr uint32_t generation_mask = (1U << (tag_shift - generation_shift)) - 1;

/// Release-stored under the table's mutex; lookups acquire them. The first stays null.
std::array<std::atomic<Chunk*>, 1U << (index_bits - chunk_bits)> later_chunks{};

Slot* slot_at(uint32_t index) {
  const uint32_t number = index >> chunk_bits;
  Chunk* chunk = number == 0 ? &first_chunk : later_chunks[number].load(std::memory_order_acquire);
  return chunk ? &(*chunk)[index % chunk->size()] : nullptr;
}

/// An object that the program owns.
struct Adoption {
  std::unique_ptr<Object> object;
  uint64_t order;
};

/// What is remembered of an object that the program has destroyed.
struct Grave {
  Handle handle = Handle::null;
  std::string name;
  CodeAddress origin{}, end{};
};

struct Table {
  Table();
  Mutex mutex;
  std::vector<std::unique_ptr<Chunk>> storage SOFTDPU_GUARDED_BY(mutex);
  // oldest first, so a generation takes long to come round
  std::deque<uint32_t> vacant SOFTDPU_GUARDED_BY(mutex);
  uint32_t used SOFTDPU_GUARDED_BY(mutex) = 1;
  std::unordered_map<const Kind*, uint32_t> made SOFTDPU_GUARDED_BY(mutex);
  std::unordered_map<const Object*, Adoption> adopted SOFTDPU_GUARDED_BY(mutex);
  uint64_t adoptions SOFTDPU_GUARDED_BY(mutex) = 0;
  uint64_t inherited_adoptions SOFTDPU_GUARDED_BY(mutex) = 0;  // those from before a fork
  std::array<Grave, 256> graves SOFTDPU_GUARDED_BY(mutex);     // the latest
  uint64_t burials SOFTDPU_GUARDED_BY(mutex) = 0;
};

Table& table() {
  static Immortal<Table> instance;
  return *instance;
}

/// What a forked child's slot holds in place of an inherited handle, so that no look-up finds it.
Handle disinherited(Handle handle) { return Handle{static_cast<uint64_t>(handle) | 1}; }

void disinherit_objects() {
  Table& all = table();
  all.mutex.assume_held();
  all.inherited_adoptions = all.adoptions;
  for (uint32_t index = 1; index < all.used; ++index) {
    Slot& slot = *slot_at(index);
    const Handle handle = slot.handle.load();
    if (handle != Handle::null && !slot.root.load()->survives_fork)
      slot.handle = disinherited(handle);
  }
  all.mutex.unlock();
}

Table::Table() {
  pthread_atfork([] { table().mutex.lock(); }, [] { table().mutex.unlock(); }, disinherit_objects);
}

Handle handle_of(uint32_t index, uint32_t generation) {
  return Handle{tag << tag_shift | uint64_t{generation} << generation_shift |
                uint64_t{index} << index_shift};
}

Status explain_destroyed(const Table& table, Handle handle, const Kind& expected)
    SOFTDPU_REQUIRES(table.mutex) {
  for (const Grave& grave : table.graves) {
    if (grave.handle != handle) continue;
    Status gone = misuse(rules::handle_is_live, "{} no longer exists", grave.name);
    if (grave.origin != CodeAddress::none) gone = gone.noting("it was made", grave.origin);
    return grave.end == CodeAddress::none ? gone : gone.noting("it was destroyed", grave.end);
  }
  return misuse(rules::handle_is_live, "the {} {:#x} no longer exists", expected.name,
                static_cast<uint64_t>(handle));
}

uint32_t take_index(Table& table) SOFTDPU_REQUIRES(table.mutex) {
  // Letting some lie fallow makes a stale handle take half a billion objects to come back.
  constexpr size_t fallow = 256;
  if (table.vacant.size() > fallow || (table.used == 1U << index_bits && !table.vacant.empty())) {
    const uint32_t index = table.vacant.front();
    table.vacant.pop_front();
    return index;
  }
  if (table.used == 1U << index_bits) throw std::bad_alloc();
  if (!slot_at(table.used)) {
    Chunk* chunk = table.storage.emplace_back(std::make_unique<Chunk>()).get();
    later_chunks[table.used >> chunk_bits].store(chunk, std::memory_order_release);
  }
  return table.used++;
}

/// `made` is the table's count of the object's kind.
Reservation reserve(Table& table, uint32_t& made) SOFTDPU_REQUIRES(table.mutex) {
  const uint32_t index = take_index(table);
  Slot& slot = *slot_at(index);
  slot.generation = (slot.generation + 1) & generation_mask;
  return {&slot, handle_of(index, slot.generation), ++made};
}

Reservation reserve_one(const Kind& kind) {
  Table& all = table();
  const Lock lock(all.mutex);
  return reserve(all, all.made[&kind]);
}

}  // namespace

[[gnu::flatten]] void Pool::refill() {
  constexpr size_t batch = 64;
  reserved_.clear();
  next_ = 0;
  reserved_.reserve(batch);
  Table& all = table();
  const Lock lock(all.mutex);
  for (uint32_t& made = all.made[&kind_]; reserved_.size() < batch;)
    reserved_.push_back(reserve(all, made));
  // The next batch's slots were last used long ago.
  const auto next = all.vacant.begin();
  std::for_each(next, next + static_cast<ptrdiff_t>(std::min(batch, all.vacant.size())),
                [](uint32_t index) { prefetch_for_writing(slot_at(index)); });
}

Pool::~Pool() {
  Table& all = table();
  const Lock lock(all.mutex);
  for (; next_ < reserved_.size(); ++next_) all.vacant.push_back(index_of(reserved_[next_].handle));
}

Slot* slot_of(Handle handle) noexcept { return slot_at(index_of(handle)); }

Handle of_readable(const void* address) {
  for (uint32_t first = 0; first < 1U << index_bits; first += 1U << chunk_bits) {
    const Slot* const chunk = slot_at(first);
    if (!chunk) break;
    const uint64_t offset = address_of(address) - address_of(chunk);
    if (offset >= sizeof(Chunk) || offset % sizeof(Slot) != 0) continue;
    const Slot& slot = chunk[offset / sizeof(Slot)];
    if (const Handle handle = slot.handle.load();
        handle != disinherited(handle) && handle != Handle::null) [[likely]]
      return handle;
    const Lock lock(table().mutex);
    return handle_of(first + offset / sizeof(Slot), slot.generation);
  }
  return to_handle(address);
}

Status explain(Handle handle, const Kind& expected) {
  const auto value = static_cast<uint64_t>(handle);
  if (value == 0) return misuse(rules::handle_not_null, "the {} handle is NULL", expected.name);
  const Slot* slot = slot_of(handle);
  if (value >> tag_shift != tag || !slot) {
    return misuse(rules::handle_is_known, "{:#x} was given as the {}, but is no handle", value,
                  expected.name);
  }
  const Lock lock(table().mutex);
  if (slot->handle.load() == disinherited(handle)) {
    const Object& object = *slot->object.load();
    const Status found =
        misuse(rules::object_is_own, "{} was made before this process was forked", object.name());
    return object.origin() == CodeAddress::none ? found
                                                : found.noting("it was made", object.origin());
  }
  if (slot->handle.load() != handle) return explain_destroyed(table(), handle, expected);
  return misuse(rules::handle_has_type, "{} was given as the {}", slot->object.load()->name(),
                expected.name);
}

Object& adopt(std::unique_ptr<Object> object) {
  Table& all = table();
  const Lock lock(all.mutex);
  Adoption& adoption = all.adopted[object.get()];
  adoption = {std::move(object), ++all.adoptions};
  return *adoption.object;
}

void destroy(Object& object) {
  Grave grave{object.handle(), object.name(), object.origin(), program_caller()};
  std::unique_ptr<Object> last;
  {
    Table& all = table();
    const Lock lock(all.mutex);
    if (auto adoption = all.adopted.extract(&object)) last = std::move(adoption.mapped().object);
    all.graves[all.burials++ % all.graves.size()] = std::move(grave);
  }
  object.retire();
}

void visit_owned(const std::function<void(const Object&)>& visit) {
  Table& all = table();
  const Lock lock(all.mutex);
  std::map<uint64_t, const Object*> in_order;
  for (const auto& [object, adoption] : all.adopted) {
    if (adoption.order > all.inherited_adoptions) in_order.emplace(adoption.order, object);
  }
  for (const auto& [position, object] : in_order) visit(*object);
}

void visit_all(const Kind& kind, const std::function<void(const Object&)>& visit) {
  Table& all = table();
  const Lock lock(all.mutex);
  for (uint32_t index = 0; index < all.used; ++index) {
    const Slot& slot = *slot_at(index);
    const Handle handle = slot.handle.load();
    if (handle != Handle::null && handle != disinherited(handle) &&
        slot.object.load()->is_a(kind)) {
      visit(*slot.object.load());
    }
  }
}

}  // namespace handles

Object::Object(const Kind& kind) : Object(kind, program_caller()) {}

Object::Object(const Kind& kind, CodeAddress origin)
    : Object(kind, origin, handles::reserve_one(kind)) {}

Object::Object(const Kind& kind, CodeAddress origin, handles::Reservation reserved)
    : kind_(kind), number_(reserved.number), handle_(reserved.handle), origin_(origin) {
  handles::Slot& slot = *reserved.slot;
  slot.object.store(this, std::memory_order_relaxed);
  slot.root.store(kind.root, std::memory_order_relaxed);
  slot.handle.store(handle_, std::memory_order_release);
}

Object::~Object() {
  retire();
  handles::Table& all = handles::table();
  const Lock lock(all.mutex);
  all.vacant.push_back(handles::index_of(handle_));
}

std::string Object::name() const { return fmt::format("{} #{}", kind_.name, number_); }

void Object::retire() {
  handles::Slot& slot = *handles::slot_of(handle_);
  {
    const Lock lock(handles::table().mutex);
    if (slot.handle.exchange(Handle::null) == Handle::null) return;
  }
  wake_pinned_callers();
  for (Backoff backoff; slot.pins.load() != 0;) backoff.pause();
}

}  // namespace softdpu
