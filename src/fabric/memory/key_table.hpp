// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <memory>
#include <vector>

#include "base/os/mutex.hpp"
#include "fabric/memory/process_page.hpp"
#include "fabric/memory/region.hpp"

namespace softdpu::fabric {

/// This process's keys. Our own checks use this private table, never the copy that peers can see.
class KeyTable {
 public:
  /// `key` is release-stored after the rest. An access counts itself into `users`, then reads
  /// `key`; revocation clears `key`, then reads `users` (all seq_cst).
  struct alignas(cache_line) Entry {
    std::atomic<Key> key{};
    std::atomic<uint32_t> users{0};
    Grant grant{};                // this and `memory` repeat `spec`, to be in this cache line
    std::byte* memory = nullptr;  // null if it is foreign
    const Region::Spec* spec = nullptr;
    uint32_t generation = 0;
    std::atomic<Key> key_for_lock_holders{};  // as `key`, if Guard::lock may use it
  };

  explicit KeyTable(ProcessPage& page) : page_(page) {}

  Key add(const Region::Spec& spec);

  /// Stops new accesses, here and by peers, and waits for this process's own.
  void revoke(Key key);
  /// A revoked key is either granted again or recycled.
  void grant(Key key, const Region::Spec& spec);
  void recycle(Key key);

  /// Where `key` would be; null if no key has ever been there.
  Entry* entry(Key key) const {
    const uint32_t index = key_index(key);
    Entry* chunk = chunks_[index / chunk_size].load(std::memory_order_acquire);
    return chunk ? chunk + index % chunk_size : nullptr;
  }

 private:
  static constexpr uint32_t chunk_size = 512;
  using Chunk = std::array<Entry, chunk_size>;

  uint32_t take_index() SOFTDPU_REQUIRES(mutex_);

  ProcessPage& page_;
  std::array<std::atomic<Entry*>, max_keys / chunk_size> chunks_{};
  Mutex mutex_;
  std::vector<std::unique_ptr<Chunk>> storage_ SOFTDPU_GUARDED_BY(mutex_);
  std::deque<uint32_t> vacant_ SOFTDPU_GUARDED_BY(mutex_);
  // index 0 stays free, so that no small number is a key
  uint32_t used_ SOFTDPU_GUARDED_BY(mutex_) = 1;
};

}  // namespace softdpu::fabric
