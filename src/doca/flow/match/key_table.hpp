// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include "base/util/address_range.hpp"
#include "doca/flow/match/huge_pages.hpp"
#include "doca/flow/match/layout.hpp"

namespace softdpu::flow {

/// Finds items by their `hash`, of which several may be equal. It owns none, and the caller
/// compares their keys. It is a hash table with linear probing; a slot has an item's address, under
/// the top 16 bits of its hash.
template <class Item>
class KeyTable {
 public:
  bool empty() const { return count_ == 0; }

  /// Lets the table grow to `count` items in fewer steps, as each step reads all the items.
  void expect(size_t count) { expected_ = count; }

  void prefetch(uint32_t hash) const { __builtin_prefetch(&slots_[hash & mask_]); }

  /// Calls `visit` for each item that may have that hash, until it gives true. It reads no item.
  template <class Visit>
  void find(uint32_t hash, Visit visit) const {
    for (size_t at = hash & mask_; slots_[at] != 0; at = (at + 1) & mask_) {
      if (slots_[at] >> 48 == hash >> 16 && visit(item_in(slots_[at]))) return;
    }
  }

  void insert(Item& item) {
    if (2 * (count_ + 1) > slots_.size()) grow();
    place(item);
    ++count_;
  }

  void erase(const Item& item) {
    size_t hole = item.hash & mask_;
    while (&item_in(slots_[hole]) != &item) hole = (hole + 1) & mask_;
    // What follows moves up, unless that would put it before its home.
    for (size_t at = (hole + 1) & mask_; slots_[at] != 0; at = (at + 1) & mask_) {
      if (((at - item_in(slots_[at]).hash) & mask_) >= ((at - hole) & mask_))
        slots_[std::exchange(hole, at)] = slots_[at];
    }
    slots_[hole] = 0;
    --count_;
  }

 private:
  using Slots = std::vector<uint64_t, HugePageAllocator<uint64_t>>;

  static Item& item_in(uint64_t slot) { return *pointer_to<Item>(slot << 16 >> 16); }

  void place(Item& item) {
    size_t at = item.hash & mask_;
    while (slots_[at] != 0) at = (at + 1) & mask_;
    slots_[at] = uint64_t{item.hash >> 16} << 48 | address_of(&item);
  }

  [[gnu::noinline]] void grow() {
    constexpr size_t ahead = 16;
    // Programs expect millions and add a few, so a guess may waste no more than a huge page.
    const size_t guess = std::min(
        {8 * slots_.size(), std::bit_ceil(2 * expected_), huge_page_size / sizeof(uint64_t)});
    Slots old = std::exchange(slots_, Slots(std::max(2 * slots_.size(), guess)));
    mask_ = slots_.size() - 1;
    std::erase(old, 0);
    for (size_t index = 0; index < old.size(); ++index) {
      __builtin_prefetch(&item_in(old[std::min(index + ahead, old.size() - 1)]).hash);
      place(item_in(old[index]));
    }
  }

  Slots slots_ = Slots(8);
  size_t mask_ = slots_.size() - 1, count_ = 0, expected_ = 0;
};

}  // namespace softdpu::flow
