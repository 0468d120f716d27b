// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>

#include "doca/sta/allocator.hpp"
#include "doca/sta/limits.hpp"
#include "doca/sta/nvme_format.hpp"

namespace softdpu::sta {

/// A power of two of staging pages, aligned to its size. Empty by default.
struct Block {
  uint16_t first_page = 0;
  uint16_t pages = 0;

  static uint32_t size_for(uint32_t length) {
    return std::bit_ceil(std::max(length, nvme::page_size));
  }
  uint32_t size() const { return pages * nvme::page_size; }
};

/// How a drive reads the addresses in a command.
enum class Addressing { bus, pointers };

/// The memory that data passes through between hosts and drives.
///
/// A table of every page's address is made once. As blocks are aligned to their size, a block's
/// part of the table never crosses a page, and is its PRP list as it stands.
class Staging {
 public:
  /// Throws Failure if the allocator lets it down.
  explicit Staging(const Allocator& allocator);

  std::span<std::byte> memory() const { return {data_.get(), limits::staging}; }
  std::byte* data(Block block) const { return data_.get() + block.first_page * nvme::page_size; }
  uint32_t bytes_taken() const { return bytes_taken_; }

  /// The lowest block that fits, so that few pages are ever touched and large gaps stay whole.
  std::optional<Block> take(uint32_t length);
  void give_back(Block block);

  /// Points `command` at the first `length` bytes of `block`.
  void describe(Block block, uint32_t length, Addressing addressing,
                nvme::Submission& command) const;

 private:
  static constexpr uint32_t page_count = limits::staging / nvme::page_size;
  static constexpr uint32_t word_bits = 64;
  static constexpr uint32_t entries_per_page = nvme::page_size / sizeof(uint64_t);
  static_assert(limits::io_size / nvme::page_size <= entries_per_page);

  using Memory = std::unique_ptr<std::byte, doca_sta_free_cb_t>;

  struct PageTable {
    PageTable(Memory memory, const std::byte* data, doca_sta_vtophys_cb_t translate);
    uint64_t entry(uint32_t page) const;

    Memory entries;
    std::array<uint64_t, page_count / entries_per_page> own_pages{};
  };

  static Memory allocate(const Allocator& allocator, size_t size);
  std::optional<uint32_t> find_within_word(uint32_t pages) const;
  std::optional<uint32_t> find_whole_words(uint32_t pages) const;
  void flip(Block block);

  Memory data_;
  PageTable bus_, pointers_;
  std::array<uint64_t, page_count / word_bits> taken_{};  // a bit for each page
  uint32_t bytes_taken_ = 0;
};

}  // namespace softdpu::sta
