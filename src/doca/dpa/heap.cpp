#include "doca/dpa/heap.hpp"

#include <cstdlib>

#include "doca/dpa/rules.hpp"

namespace softdpu::dpa {

Result<uint64_t> Heap::allocate(uint64_t size) {
  constexpr size_t alignment = 64;
  if (size == 0) return misuse(rules::dpa_value_in_range, "the size is 0; it must be at least 1");
  const std::lock_guard lock(mutex_);
  if (size > capacity_ - used_) {
    return misuse(rules::dpa_heap_suffices, "{} bytes were asked for; {} of {} are free", size,
                  capacity_ - used_, capacity_);
  }
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, size) != 0) throw std::bad_alloc();
  const uint64_t address = address_of(memory);
  blocks_.emplace(address, Block{{memory, std::free}, size});
  used_ += size;
  return address;
}

Status Heap::free(uint64_t address) {
  const std::lock_guard lock(mutex_);
  auto block = blocks_.extract(address);
  if (!block) {
    return misuse(rules::dpa_free_allocation, "no allocation starts at {:#x}", address);
  }
  used_ -= block.mapped().size;
  if (keeping_) kept_.insert(std::move(block));
  return {};
}

Result<std::shared_ptr<void>> Heap::hold(uint64_t address, uint64_t length) const {
  const std::lock_guard lock(mutex_);
  if (auto after = blocks_.upper_bound(address); after != blocks_.begin()) {
    const auto& [start, block] = *--after;
    const AddressRange range{start, block.size};
    if (range.contains(address, length)) return block.memory;
    if (address < range.end()) {
      return misuse(rules::dpa_range_in_heap,
                    "{} bytes at offset {} overrun the allocation of {} bytes at {:#x}", length,
                    address - start, block.size, start);
    }
  }
  return misuse(rules::dpa_range_in_heap, "{:#x} is not in this context's DPA memory", address);
}

void Heap::keep_freed_blocks() {
  const std::lock_guard lock(mutex_);
  keeping_ = true;
}

}  // namespace softdpu::dpa
