// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>

#include "fabric/memory/direct_access.hpp"
#include "fabric/memory/memory_client.hpp"

namespace softdpu::fabric {

/// A region of Domain::pci in some process, possibly this one, which need never call us.
///
/// Accesses go straight to the owner's memory where the kernel allows it. Elsewhere, and for
/// atomics, the owner's service thread does the work, which it cannot while the owner is stopped in
/// a debugger. They fail if the owner dies. Thread-safe.
class RemoteMemory {
 public:
  /// Null if the owner has gone or refuses us. The key is checked on each access. The first call
  /// for an owner waits for an answer from its service thread, so hold no lock.
  static std::shared_ptr<RemoteMemory> open(Address owner, Key key);
  /// `to_owner` is null when this process is the owner.
  RemoteMemory(std::unique_ptr<Channel> to_owner, Key key);
  ~RemoteMemory();

  /// These never wait. One that needs the owner gives AccessError::pending, and goes on through
  /// `client`; with no client, it is not begun.
  AccessError read(uint64_t address, Bytes to, MemoryClient* client) const;
  AccessError write(uint64_t address, ConstBytes from, MemoryClient* client) const;
  /// As MemoryClient::apply(). Needs Access::remote_write.
  AccessError apply(uint64_t address, std::span<const AtomicOp> ops, uint64_t& before,
                    MemoryClient* client) const;
  /// MemoryClient::post_write(), for a write that has been found to need the owner.
  AccessError post_write(uint64_t address, ConstBytes from, MemoryClient& client) const;

  /// These wait for the owner if they must, so they are for a kernel's thread and for tools.
  AccessError read(uint64_t address, Bytes to) const;
  AccessError write(uint64_t address, ConstBytes from) const;
  AccessError apply(uint64_t address, std::span<const AtomicOp> ops, uint64_t& before) const;
  /// Makes them in order, with few system calls.
  AccessError write(std::span<const SmallWrite> writes) const;

 private:
  struct Owner;

  OwnedSpot spot(uint64_t address) const;
  std::optional<AccessError> try_directly(Direction direction, uint64_t address, iovec local,
                                          const MemoryClient* client) const;
  template <class Attempt>
  AccessError see_through(Attempt attempt) const;

  const std::unique_ptr<Owner> owner_;  // null when this process is the owner
  const Key key_;
};

}  // namespace softdpu::fabric
