// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "base/os/wait.hpp"
#include "base/util/address_range.hpp"
#include "fabric/memory/memory_key.hpp"

namespace softdpu::fabric {

inline constexpr uint32_t key_index_bits = 18;
inline constexpr uint32_t max_keys = 1U << key_index_bits;

/// The generation is in the low bits, so the neighbour of a valid key is not another's.
inline uint32_t key_index(Key key) { return static_cast<uint32_t>(key) >> (32 - key_index_bits); }

/// What a key allows.
struct Grant {
  AddressRange range;
  Domain domain;
  Access access;

  AccessError check(Domain user, uint64_t address, uint64_t length, Access wanted) const {
    if (user != domain) return AccessError::wrong_domain;
    if (!range.contains(address, length)) return AccessError::out_of_range;
    return allows(access, wanted) ? AccessError::none : AccessError::not_permitted;
  }
};

/// The memory that a process shares with all its peers, so that they can reach its registered
/// memory without its help. It is sparse: only the keys in use take up room.
struct ProcessPage {
  /// A key that peers may use directly. The owner fills in the rest, then release-stores `key`, and
  /// clears `key` first when it revokes. A reader acquires `key`, copies, and reads `key` again.
  struct alignas(cache_line) PublishedKey {
    std::atomic<Key> key;
    std::atomic<Domain> domain;
    std::atomic<Access> access;
    std::atomic<uint64_t> start, length, memory;
    std::atomic<uint64_t> revocations;  // counted, as a key can come back with other memory
  };

  /// A cross-memory call that a thread of this process is about to make, or is making.
  /// The kernel reads `remote` on entry, so the memory's owner can cancel the call by poisoning the
  /// addresses. The caller stores `key` last, fences, and then checks the owner's PublishedKey; the
  /// owner clears that, fences, and then reads `key` here.
  struct alignas(cache_line) Call {
    static constexpr uint32_t in_use = 1, one_hold = 2;
    struct Iovec {
      std::atomic<uint64_t> address, length;  // laid out as an iovec
    };
    /// `in_use` by the caller, plus the owner's holds, with the owner's number in the top bits. The
    /// caller reuses it once there are no holds, or the owner has died with some.
    std::atomic<uint32_t> state;
    std::atomic<int32_t> thread;
    std::atomic<uint64_t> key;      // the owner's number in the high half; 0 between calls
    std::atomic<uint64_t> channel;  // closing it cancels the call too; stored before `key`
    std::array<Iovec, 32> remote;
  };

  /// A robust futex of the service thread: the kernel marks it when the process dies or execs.
  std::atomic<uint32_t> life;
  std::array<Call, 64> calls;
  std::array<PublishedKey, max_keys> keys;
};

}  // namespace softdpu::fabric
