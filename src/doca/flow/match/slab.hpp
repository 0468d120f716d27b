// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "base/os/wait.hpp"
#include "doca/flow/match/huge_pages.hpp"

namespace softdpu::flow {

/// Owns many items at stable addresses, with no allocation or header for each. It keeps their
/// memory for later items. It writes each item's `index`, which is its place in items().
template <class Item>
class Slab {
 public:
  Slab() = default;
  ~Slab() {
    for (Item* item : items_) std::destroy_at(item);
    for (const std::span<Item> chunk : chunks_) Allocator::deallocate(chunk.data(), chunk.size());
  }
  Slab(const Slab&) = delete;
  Slab& operator=(const Slab&) = delete;

  template <class... Args>
  Item& emplace(Args&&... args) {
    if (vacant_.empty()) grow();
    items_.push_back(vacant_.back());
    try {
      std::construct_at(items_.back(), std::forward<Args>(args)...)->index = items_.size() - 1;
    } catch (...) {
      items_.pop_back();
      throw;
    }
    vacant_.pop_back();
    // The next item's stores would otherwise hold up each locked instruction after them.
    for (size_t line = 0; vacant_.size() > 1 && line < sizeof(Item); line += cache_line)
      prefetch_for_writing(reinterpret_cast<std::byte*>(vacant_.end()[-2]) + line);
    return *items_.back();
  }

  void erase(Item& item) {
    vacant_.push_back(&item);
    items_.back()->index = item.index;
    items_[item.index] = items_.back();
    items_.pop_back();
    std::destroy_at(&item);
  }

  std::span<Item* const> items() const { return items_; }

 private:
  using Allocator = HugePageAllocator<Item>;

  [[gnu::noinline]] void grow() {
    // Eightfold, up to two huge pages. Memory that no item has used yet costs nothing.
    const size_t count = std::min(7 * items_.size() + 1, (2 * huge_page_size - 1) / sizeof(Item));
    chunks_.reserve(chunks_.size() + 1);
    vacant_.reserve(count);
    const std::span<Item> chunk = chunks_.emplace_back(Allocator::allocate(count), count);
    for (size_t place = count; place-- > 0;) vacant_.push_back(&chunk[place]);
  }

  std::vector<std::span<Item>> chunks_;
  std::vector<Item*> items_, vacant_;
};

}  // namespace softdpu::flow
