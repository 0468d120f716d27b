// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <map>

#include "base/api/object.hpp"
#include "doca/flow/actions/program.hpp"
#include "doca/flow/rules.hpp"

namespace softdpu::flow {

enum class ResourceType : uint8_t { meter, counter, rss, psp, encap, decap, ipsec_sa, mirror };
inline constexpr std::array resource_names{"meter", "counter", "RSS",   "PSP",
                                           "encap", "decap",   "IPsec", "mirror"};

/// The shared resources of one type, of the library or of a port. Under the hub's lock.
class ResourcePool {
 public:
  struct Item {
    std::shared_ptr<Resource> resource = std::make_shared<Resource>();
    Handle bound_to = Handle::null;
  };

  /// Of the library's, where the program chooses the ids. Null if the id is out of range.
  Item* claim(uint32_t id) { return id < capacity ? &items[id] : nullptr; }
  Item* find(uint32_t id) {
    const auto found = items.find(id);
    return found == items.end() ? nullptr : &found->second;
  }

  /// Of a port's. A bare EMPTY if there is none.
  Result<uint32_t> take() {
    if (items.size() + unshared >= capacity) return DOCA_ERROR_EMPTY;
    while (items.contains(next_)) next_ = (next_ + 1) % capacity;
    items[next_];
    return next_;
  }

  uint32_t capacity = 0;
  int64_t unshared = 0;  // those that entries have of their own
  std::map<uint32_t, Item> items;

 private:
  uint32_t next_ = 0;
};

struct ResourcePools {
  ResourcePool& operator[](ResourceType type) { return all[static_cast<size_t>(type)]; }

  std::array<ResourcePool, resource_names.size()> all;
};

}  // namespace softdpu::flow
