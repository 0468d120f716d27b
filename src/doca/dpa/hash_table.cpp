// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/hash_table.hpp"

#include "doca/dpa/context.hpp"
#include "doca/dpa/rules.hpp"

namespace softdpu::dpa {

Result<std::unique_ptr<HashTable>> HashTable::create(Context& context, uint32_t entries) {
  const auto capacity = rounded_size("the number of entries", entries);
  SOFTDPU_TRY(capacity);
  SOFTDPU_TRY(context.running());
  return std::make_unique<HashTable>(context, *capacity);
}

HashTable::HashTable(Context& context, uint32_t capacity)
    : Resource(kind, context), capacity_(capacity) {
  set_started(true);
}

Status HashTable::prepare_destroy() const {
  const auto owner = context().pin();
  return owner ? owner->running_or_faulted().status() : require_context();
}

Status HashTable::add(uint32_t key, uint64_t value) {
  SOFTDPU_TRY(Activation::current().may_reach(*this, home()));
  const Lock lock(mutex_);
  if (entries_.size() == capacity_ && !entries_.contains(key)) {
    return misuse(rules::dpa_table_has_room, "{} has no room for key {}: all {} entries are taken",
                  name(), key, capacity_);
  }
  entries_[key] = value;
  return {};
}

Status HashTable::remove(uint32_t key) {
  SOFTDPU_TRY(Activation::current().may_reach(*this, home()));
  const Lock lock(mutex_);
  entries_.erase(key);
  return {};
}

Result<int> HashTable::find(uint32_t key, uint64_t& value) {
  SOFTDPU_TRY(Activation::current().may_reach(*this, home()));
  const Lock lock(mutex_);
  const auto found = entries_.find(key);
  if (found == entries_.end()) return 0;
  value = found->second;
  return 1;
}

}  // namespace softdpu::dpa
