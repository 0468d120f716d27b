// SPDX-License-Identifier: Apache-2.0
#include "doca/sta/staging.hpp"

#include <algorithm>
#include <cstring>

#include "doca/sta/rules.hpp"

namespace softdpu::sta {
namespace {

uint64_t page_address(const std::byte* page, doca_sta_vtophys_cb_t translate) {
  const uint64_t address = translate(page, nvme::page_size);
  if (address % nvme::page_size == 0) return address;
  throw Failure(misuse(rules::sta_allocator_works, "vtophys gave {:#x} for the page at {}", address,
                       static_cast<const void*>(page)));
}

}  // namespace

Staging::PageTable::PageTable(Memory memory, const std::byte* data, doca_sta_vtophys_cb_t translate)
    : entries(std::move(memory)) {
  for (size_t page = 0; page < page_count; ++page) {
    const uint64_t address = page_address(data + page * nvme::page_size, translate);
    std::memcpy(entries.get() + page * sizeof address, &address, sizeof address);
  }
  for (size_t page = 0; page < own_pages.size(); ++page) {
    own_pages[page] = page_address(entries.get() + page * nvme::page_size, translate);
  }
}

uint64_t Staging::PageTable::entry(uint32_t page) const {
  uint64_t address = 0;
  std::memcpy(&address, entries.get() + page * sizeof address, sizeof address);
  return address;
}

Staging::Staging(const Allocator& allocator)
    : data_(allocate(allocator, limits::staging)),
      bus_(allocate(allocator, page_count * sizeof(uint64_t)), data_.get(), allocator.translate),
      pointers_(allocate({}, page_count * sizeof(uint64_t)), data_.get(), translate_plainly) {}

Staging::Memory Staging::allocate(const Allocator& allocator, size_t size) {
  uint64_t address = 0;  // of no use, but allocators write through the pointer
  Memory memory(static_cast<std::byte*>(allocator.allocate(size, nvme::page_size, &address)),
                allocator.free);
  if (memory && reinterpret_cast<uintptr_t>(memory.get()) % nvme::page_size == 0) return memory;
  throw Failure(misuse(rules::sta_allocator_works, "asked for {} bytes aligned to {}, it gave {}",
                       size, nvme::page_size, static_cast<void*>(memory.get())));
}

std::optional<uint32_t> Staging::find_within_word(uint32_t pages) const {
  const uint64_t aligned_starts = UINT64_MAX / ((uint64_t{1} << pages) - 1);
  for (uint32_t word = 0; word < taken_.size(); ++word) {
    uint64_t starts = ~taken_[word];
    for (uint32_t run = 1; run < pages; run *= 2) starts &= starts >> run;
    starts &= aligned_starts;
    if (starts != 0) return word * word_bits + std::countr_zero(starts);
  }
  return std::nullopt;
}

std::optional<uint32_t> Staging::find_whole_words(uint32_t pages) const {
  const uint32_t words = pages / word_bits;
  for (uint32_t word = 0; word < taken_.size(); word += words) {
    if (std::count(&taken_[word], &taken_[word] + words, 0) == words) return word * word_bits;
  }
  return std::nullopt;
}

void Staging::flip(Block block) {
  uint64_t* word = &taken_[block.first_page / word_bits];
  if (block.pages < word_bits) {
    *word ^= ((uint64_t{1} << block.pages) - 1) << block.first_page % word_bits;
  }
  for (uint32_t i = 0; i < block.pages / word_bits; ++i) word[i] = ~word[i];
}

std::optional<Block> Staging::take(uint32_t length) {
  const uint32_t pages = Block::size_for(length) / nvme::page_size;
  const auto first = pages < word_bits ? find_within_word(pages) : find_whole_words(pages);
  if (!first) return std::nullopt;
  const Block block{static_cast<uint16_t>(*first), static_cast<uint16_t>(pages)};
  flip(block);
  bytes_taken_ += block.size();
  return block;
}

void Staging::give_back(Block block) {
  flip(block);
  bytes_taken_ -= block.size();
}

void Staging::describe(Block block, uint32_t length, Addressing addressing,
                       nvme::Submission& command) const {
  const PageTable& table = addressing == Addressing::bus ? bus_ : pointers_;
  const uint32_t second = block.first_page + 1;
  command.prp1 = length == 0 ? 0 : table.entry(block.first_page);
  if (length <= nvme::page_size) {
    command.prp2 = 0;
  } else if (length <= 2 * nvme::page_size) {
    command.prp2 = table.entry(second);
  } else {
    command.prp2 =
        table.own_pages[second / entries_per_page] + second % entries_per_page * sizeof(uint64_t);
  }
}

}  // namespace softdpu::sta
