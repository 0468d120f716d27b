#pragma once

#include "base/util/address_range.hpp"
#include "doca/flow/match/layout.hpp"

namespace softdpu::flow {

inline uint64_t hash_of(const uint64_t* key, size_t size) {
  uint64_t hash = 0x9e3779b97f4a7c15;
  const auto mix = [&hash](uint64_t word) {
    const Bits product = Bits{hash ^ word} * 0xbf58476d1ce4e5b9;
    hash = static_cast<uint64_t>(product ^ product >> 64);
  };
  std::for_each_n(key, size, mix);
  mix(0);
  return hash;
}

/// Finds items by their `key`, of which several may be equal. It owns none. It is a hash table with
/// linear probing; a slot has an item's address, under 16 bits of its hash.
template <class Item>
class KeyTable {
 public:
  explicit KeyTable(size_t key_size) : key_size_(key_size) {}

  bool empty() const { return count_ == 0; }

  /// Calls `visit` for each item with that key, until it gives true.
  template <class Visit>
  void find(const uint64_t* key, Visit visit) const {
    const uint64_t hash = hash_of(key, key_size_);
    for (size_t at = hash & mask(); slots_[at] != 0; at = (at + 1) & mask()) {
      if ((slots_[at] ^ hash) & ~address_bits) continue;
      Item& item = item_in(slots_[at]);
      uint64_t difference = 0;
      for (size_t word = 0; word < key_size_; ++word)
        difference |= key[word] ^ item.key.data()[word];
      if (difference == 0 && visit(item)) return;
    }
  }

  void insert(Item& item) {
    if (2 * (count_ + 1) > slots_.size()) {
      for (const uint64_t slot : std::exchange(slots_, std::vector<uint64_t>(2 * slots_.size()))) {
        if (slot != 0) place(item_in(slot));
      }
    }
    place(item);
    ++count_;
  }

  void erase(const Item& item) {
    size_t hole = home_of(item);
    while (&item_in(slots_[hole]) != &item) hole = (hole + 1) & mask();
    // What follows moves up, unless that would put it before its home.
    for (size_t at = (hole + 1) & mask(); slots_[at] != 0; at = (at + 1) & mask()) {
      if (((at - home_of(item_in(slots_[at]))) & mask()) >= ((at - hole) & mask()))
        slots_[std::exchange(hole, at)] = slots_[at];
    }
    slots_[hole] = 0;
    --count_;
  }

 private:
  static constexpr uint64_t address_bits = (uint64_t{1} << 48) - 1;

  static Item& item_in(uint64_t slot) { return *pointer_to<Item>(slot & address_bits); }
  size_t mask() const { return slots_.size() - 1; }
  size_t home_of(const Item& item) const { return hash_of(item.key.data(), key_size_) & mask(); }

  void place(Item& item) {
    const uint64_t hash = hash_of(item.key.data(), key_size_);
    size_t at = hash & mask();
    while (slots_[at] != 0) at = (at + 1) & mask();
    slots_[at] = (hash & ~address_bits) | address_of(&item);
  }

  const size_t key_size_;
  std::vector<uint64_t> slots_ = std::vector<uint64_t>(8);
  size_t count_ = 0;
};

}  // namespace softdpu::flow
