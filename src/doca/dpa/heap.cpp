// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/heap.hpp"

#include <algorithm>
#include <cstdlib>

#include "doca/dpa/rules.hpp"

namespace softdpu::dpa {

Result<uint64_t> Heap::allocate(uint64_t size, CodeAddress caller) {
  constexpr uint64_t alignment = 64, least_margin = 1024, most_margin = 65536;
  if (size == 0) return misuse(rules::dpa_value_in_range, "the size is 0; it must be at least 1");
  const Lock lock(mutex_);
  if (size > capacity_ - used_) {
    return misuse(rules::dpa_heap_suffices, "{} bytes were asked for; {} of {} are free", size,
                  capacity_ - used_, capacity_);
  }
  const uint64_t margin =
      checked_ ? std::clamp(size / alignment * alignment, least_margin, most_margin) : 0;
  const uint64_t whole = size + 2 * margin;
  void* memory = nullptr;
  if (whole < size || posix_memalign(&memory, alignment, whole) != 0) throw std::bad_alloc();
  const AddressRange with_margins{address_of(memory), whole};
  const uint64_t address = with_margins.start + margin;
  blocks_.emplace(with_margins.end(),
                  Block{{{address, size}, caller}, {memory, std::free}, with_margins});
  used_ += size;
  return address;
}

Status Heap::free(uint64_t address, CodeAddress caller) {
  const Lock lock(mutex_);
  const auto found = blocks_.upper_bound(address);
  if (found == blocks_.end() || found->second.range.start != address) {
    return misuse(rules::dpa_free_allocation, "no allocation starts at {:#x}", address);
  }
  Block& block = found->second;
  if (block.is_freed) {
    return misuse(rules::dpa_free_allocation, "{:#x} is not allocated any more", address)
        .noting("it was freed", block.freed_at);
  }
  freed_.push_back(found->first);
  block.is_freed = true;
  block.freed_at = caller;
  used_ -= block.range.length;
  freed_bytes_ += block.with_margins.length;
  frees_.fetch_add(1, std::memory_order_relaxed);
  if (!keeps_freed_) release_freed_blocks();
  return {};
}

/// A checked heap holds back the latest, whatever its size, and as many more as fit a limit.
void Heap::release_freed_blocks() {
  constexpr uint64_t most_held_back = uint64_t{256} << 20;
  while (checked_ ? freed_.size() > 1 && freed_bytes_ > most_held_back : !freed_.empty()) {
    freed_bytes_ -= blocks_.extract(freed_.front()).mapped().with_margins.length;
    freed_.pop_front();
  }
}

const Heap::Block* Heap::find(uint64_t address) const {
  const auto found = blocks_.upper_bound(address);
  const bool hit = found != blocks_.end() && found->second.with_margins.contains(address, 1);
  return hit ? &found->second : nullptr;
}

Result<std::shared_ptr<void>> Heap::hold(uint64_t address, uint64_t length) const {
  const Lock lock(mutex_);
  const Block* block = find(address);
  if (!block && length == 0) block = find(address - 1);  // nothing, at the very end, is inside
  if (!block || block->is_freed || address < block->range.start) {
    return misuse(rules::dpa_range_in_heap, "{:#x} is not in this context's DPA memory", address);
  }
  if (block->range.contains(address, length)) return block->memory;
  return misuse(rules::dpa_range_in_heap,
                "{} bytes at offset {} overrun the allocation of {} bytes at {:#x}", length,
                address - block->range.start, block->range.length, block->range.start)
      .noting("it was allocated", block->allocated_at);
}

std::optional<Heap::Allocation> Heap::block_around(uint64_t address) const {
  const Lock lock(mutex_);
  const Block* block = find(address);
  return block ? std::optional<Allocation>(*block) : std::nullopt;
}

void Heap::keep_freed_blocks() {
  const Lock lock(mutex_);
  keeps_freed_ = true;
}

}  // namespace softdpu::dpa
