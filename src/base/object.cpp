#include "base/object.hpp"

#include <pthread.h>

#include <deque>
#include <mutex>
#include <new>
#include <unordered_map>
#include <vector>

#include "base/immortal.hpp"
#include "base/rules.hpp"
#include "base/wait.hpp"

namespace softdpu {
namespace handles {

std::array<std::atomic<Slot*>, 1U << (index_bits - chunk_bits)> chunks{};

namespace {

// The tag makes a handle an address that no process can map, so it is never taken for a pointer.
constexpr unsigned tag_shift = 52, generation_shift = index_shift + index_bits;
constexpr uint64_t tag = 0x5d9;
constexpr uint32_t generation_mask = (1U << (tag_shift - generation_shift)) - 1;
using Chunk = std::array<Slot, 1U << chunk_bits>;

struct Table {
  Table();
  std::mutex mutex;
  std::vector<std::unique_ptr<Chunk>> storage;
  std::deque<uint32_t> vacant;  // oldest first, so a generation takes long to come round
  uint32_t used = 0;
  std::unordered_map<const Kind*, uint32_t> made;
};

Table& table() {
  static Immortal<Table> instance;
  return *instance;
}

Table::Table() {
  const auto unlock = [] { table().mutex.unlock(); };
  pthread_atfork([] { table().mutex.lock(); }, unlock, unlock);
}

uint32_t take_index(Table& table) {
  if (!table.vacant.empty()) {
    const uint32_t index = table.vacant.front();
    table.vacant.pop_front();
    return index;
  }
  if (table.used == 1U << index_bits) throw std::bad_alloc();
  if (table.used >> chunk_bits == table.storage.size()) {
    Slot* chunk = table.storage.emplace_back(std::make_unique<Chunk>())->data();
    chunks[table.used >> chunk_bits].store(chunk, std::memory_order_release);
  }
  return table.used++;
}

}  // namespace

Status explain(Handle handle, const Kind& expected) {
  const auto value = static_cast<uint64_t>(handle);
  if (value == 0) return misuse(rules::handle_not_null, "the {} handle is NULL", expected.name);
  const Slot* slot = slot_of(handle);
  if (value >> tag_shift != tag || !slot) {
    return misuse(rules::handle_is_known, "{:#x} was given as the {}, but is no handle", value,
                  expected.name);
  }
  const std::lock_guard lock(table().mutex);
  if (slot->handle.load() != handle) {
    return misuse(rules::handle_is_live, "the {} {:#x} no longer exists", expected.name, value);
  }
  return misuse(rules::handle_has_type, "{} was given as the {}", slot->object.load()->name(),
                expected.name);
}

Object& adopt(std::unique_ptr<Object> object) {
  Slot* slot = slot_of(object->handle());
  slot->owned = std::move(object);
  return *slot->owned;
}

void destroy(Object& object) {
  const std::unique_ptr<Object> last = std::move(slot_of(object.handle())->owned);
  object.retire();
}

}  // namespace handles

Object::Object(const Kind& kind) : kind_(kind) {
  using namespace handles;
  Table& all = table();
  const std::lock_guard lock(all.mutex);
  number_ = ++all.made[&kind];
  const Handle position{tag << tag_shift | uint64_t{take_index(all)} << index_shift};
  Slot& slot = *slot_of(position);
  slot.generation = (slot.generation + 1) & generation_mask;
  handle_ = Handle{static_cast<uint64_t>(position) | uint64_t{slot.generation} << generation_shift};
  slot.object.store(this, std::memory_order_relaxed);
  slot.kind.store(&kind, std::memory_order_relaxed);
  slot.handle.store(handle_, std::memory_order_release);
}

Object::~Object() {
  retire();
  handles::Table& all = handles::table();
  const std::lock_guard lock(all.mutex);
  all.vacant.push_back(handles::index_of(handle_));
}

std::string Object::name() const { return fmt::format("{} #{}", kind_.name, number_); }

void Object::retire() {
  handles::Slot& slot = *handles::slot_of(handle_);
  {
    const std::lock_guard lock(handles::table().mutex);
    if (slot.handle.exchange(Handle::null) == Handle::null) return;
  }
  wake_pinned_callers();
  for (Backoff backoff; slot.pins.load() != 0;) backoff.pause();
}

}  // namespace softdpu
