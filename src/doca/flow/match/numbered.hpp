// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

namespace softdpu::flow {

/// Items under small numbers, which take half the room of a pointer and are used again.
template <class Item>
class Numbered {
 public:
  uint32_t add(Item item) {
    if (vacant_.empty()) {
      items_.emplace_back();
      vacant_.push_back(static_cast<uint32_t>(items_.size() - 1));
    }
    const uint32_t number = vacant_.back();
    items_[number].emplace(std::move(item));
    vacant_.pop_back();
    return number;
  }
  void erase(uint32_t number) {
    items_[number].reset();
    vacant_.push_back(number);
  }

  bool has(uint32_t number) const { return number < items_.size() && items_[number]; }
  Item& operator[](uint32_t number) { return *items_[number]; }
  const Item& operator[](uint32_t number) const { return *items_[number]; }
  size_t size() const { return items_.size() - vacant_.size(); }

 private:
  std::deque<std::optional<Item>> items_;
  std::vector<uint32_t> vacant_;
};

}  // namespace softdpu::flow
