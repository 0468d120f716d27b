// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>

namespace softdpu::fabric {

/// Names a registered range within its owning process. Never 0.
enum class Key : uint32_t {};

/// A key works only for users of its domain. Each verbs protection domain is one.
enum class Domain : uint32_t { pci = 0 };
Domain new_domain();

/// What a key allows besides local reads. The bits are those of verbs.
enum class Access : uint32_t {
  local_read = 0,
  local_write = 1,
  remote_write = 2,
  remote_read = 4,
  remote_atomic = 8,
};

constexpr Access operator|(Access a, Access b) {
  return Access{static_cast<uint32_t>(a) | static_cast<uint32_t>(b)};
}
constexpr bool allows(Access granted, Access wanted) { return (granted | wanted) == granted; }

enum class AccessError : uint32_t {
  none,
  unknown_key,
  wrong_domain,
  out_of_range,
  not_permitted,
  misaligned,
  unmapped,
  owner_gone,
  // These never come from a peer.
  local_unmapped,  // of the bytes that the caller gave
  pending,         // the owner has yet to do it; see MemoryClient
};

/// Completes "the access failed because ...".
const char* describe(AccessError error);

/// An operation on one aligned 64-bit word.
struct AtomicOp {
  enum class Kind : uint64_t { fetch_add, compare_swap, masked_store } kind;
  uint64_t operand;
  uint64_t expected = 0;  // for compare_swap; for masked_store, the bits to store

  uint64_t applied_to(uint64_t value) const {
    if (kind == Kind::fetch_add) return value + operand;
    if (kind == Kind::masked_store) return (value & ~expected) | (operand & expected);
    return value == expected ? operand : value;
  }
};

}  // namespace softdpu::fabric
