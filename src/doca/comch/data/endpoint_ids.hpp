// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>

#include "doca/comch/data/link.hpp"
#include "doca/comch/profile_limits.hpp"
#include "doca/comch/rules.hpp"
#include "profile/profile.hpp"

namespace softdpu::comch {

inline const char* plural_of(Link::Role role) {
  return role == Link::Role::producer ? "producers" : "consumers";
}

inline uint32_t device_limit_of(Link::Role role) {
  return role == Link::Role::producer ? limits::max_producers.value()
                                      : limits::max_consumers.value();
}

/// Numbers a Link's producers and consumers. No id comes twice. Its owner locks it.
class EndpointIds {
 public:
  /// `owner` is for the refusal.
  Result<uint32_t> take(Link::Role role, uint32_t most, std::string_view owner) {
    Ids& ids = ids_[static_cast<size_t>(role)];
    if (ids.in_use == most || ids.last == UINT32_MAX) {
      return misuse(rules::comch_endpoints_suffice, "{} has {} {}; the limit is {}", owner,
                    ids.in_use, plural_of(role), most);
    }
    ++ids.in_use;
    if (++ids.last == 0xffff) ++ids.last;  // programs use it, like 0, to mean "none"
    return ids.last;
  }

  void release(Link::Role role) { --ids_[static_cast<size_t>(role)].in_use; }
  uint32_t in_use(Link::Role role) const { return ids_[static_cast<size_t>(role)].in_use; }

 private:
  struct Ids {
    uint32_t last = 0, in_use = 0;
  };

  std::array<Ids, 2> ids_;
};

}  // namespace softdpu::comch
