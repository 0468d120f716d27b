// SPDX-License-Identifier: Apache-2.0
#include "fabric/memory/key_table.hpp"

#include "fabric/rules.hpp"

namespace softdpu::fabric {

uint32_t KeyTable::take_index() {
  // Letting some lie fallow makes a revoked key take millions of registrations to come back.
  constexpr size_t fallow = 256;
  if (vacant_.size() > fallow || (used_ == max_keys && !vacant_.empty())) {
    const uint32_t index = vacant_.front();
    vacant_.pop_front();
    return index;
  }
  if (used_ == max_keys) {
    throw Failure(misuse(rules::fabric_has_keys, "{} ranges are registered", max_keys - 1));
  }
  if (used_ / chunk_size == storage_.size()) {
    Entry* chunk = storage_.emplace_back(std::make_unique<Chunk>())->data();
    chunks_[used_ / chunk_size].store(chunk, std::memory_order_release);
  }
  return used_++;
}

Key KeyTable::add(const Region::Spec& spec) {
  constexpr uint32_t generation_bits = 32 - key_index_bits;
  const Lock lock(mutex_);
  const uint32_t index = take_index();
  Entry& own = *entry(Key{index << generation_bits});
  own.generation = (own.generation + 1) % (1U << generation_bits);
  const Key key{index << generation_bits | own.generation};
  grant(key, spec);
  return key;
}

void KeyTable::grant(Key key, const Region::Spec& spec) {
  Entry& own = *entry(key);
  own.grant = {spec.range, spec.domain, spec.access};
  own.memory = spec.foreign ? nullptr : static_cast<std::byte*>(spec.memory);
  own.spec = &spec;
  own.key.store(key);
  if (spec.pass_locks) own.key_for_lock_holders.store(key);

  // Foreign and watched memory needs code to run here, so peers must ask for it.
  if (!spec.foreign && !spec.on_remote_store) {
    ProcessPage::PublishedKey& published = page_.keys[key_index(key)];
    published.domain.store(spec.domain, std::memory_order_release);
    published.access.store(spec.access, std::memory_order_release);
    published.start.store(spec.range.start, std::memory_order_release);
    published.length.store(spec.range.length, std::memory_order_release);
    published.memory.store(address_of(spec.memory), std::memory_order_release);
    published.key.store(key, std::memory_order_release);
  }
}

void KeyTable::revoke(Key key) {
  Entry& own = *entry(key);
  page_.keys[key_index(key)].key.store(Key{});
  page_.keys[key_index(key)].revocations.fetch_add(1);
  own.key.store(Key{});
  own.key_for_lock_holders.store(Key{});
  for (Backoff backoff; own.users.load() != 0;) backoff.pause();
}

void KeyTable::recycle(Key key) {
  const Lock lock(mutex_);
  vacant_.push_back(key_index(key));
}

}  // namespace softdpu::fabric
