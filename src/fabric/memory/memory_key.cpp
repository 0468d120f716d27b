// SPDX-License-Identifier: Apache-2.0
#include "fabric/memory/memory_key.hpp"

#include <atomic>

namespace softdpu::fabric {

Domain new_domain() {
  static std::atomic<uint32_t> last{0};
  return Domain{last.fetch_add(1, std::memory_order_relaxed) + 1};
}

const char* describe(AccessError error) {
  switch (error) {
    case AccessError::none: return "of nothing";
    case AccessError::unknown_key: return "the memory is not registered, or no longer";
    case AccessError::wrong_domain: return "the key belongs to another protection domain";
    case AccessError::out_of_range: return "it lies outside the registered range";
    case AccessError::not_permitted: return "the memory's permissions do not allow it";
    case AccessError::misaligned: return "the address is not a multiple of 8";
    case AccessError::unmapped: return "the owner has unmapped or protected the memory";
    case AccessError::owner_gone:
      return "the process that owns the memory has ended, or takes no more connections";
    case AccessError::local_unmapped: return "this process has unmapped or protected its own side";
    case AccessError::pending: return "the owner has yet to answer";
  }
  return "the owner gave an unknown reason";
}

}  // namespace softdpu::fabric
