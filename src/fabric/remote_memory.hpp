#pragma once

#include <memory>

#include "fabric/address.hpp"
#include "fabric/direct_access.hpp"
#include "fabric/memory_key.hpp"
#include "fabric/ring.hpp"

namespace softdpu::fabric {

class MemoryClient;

/// A region of Domain::pci in some process, possibly this one, which need never call us.
///
/// Calls are thread-safe and return when the bytes have moved. They go straight to the owner's
/// memory where the kernel allows it. Elsewhere, and for atomics, the owner's service thread does
/// the work, so they wait while the owner is stopped in a debugger; they fail if it dies.
class RemoteMemory {
 public:
  /// Null if the owner has gone or refuses us. The key is checked on each access. The first call
  /// for an owner waits for an answer from its service thread, so hold no lock.
  static std::shared_ptr<RemoteMemory> open(Address owner, Key key);

  AccessError read(uint64_t address, Bytes to) const;
  AccessError write(uint64_t address, ConstBytes from) const;
  /// Needs Access::remote_write.
  AccessError apply(uint64_t address, const AtomicOp& op, uint64_t& before) const;

  /// See direct_access.hpp. These never wait for the owner.
  bool needs_owners_help() const;
  bool can_write_directly(uint64_t address, uint64_t length) const;
  size_t write_directly(std::span<const SmallWrite> writes) const;

  RemoteMemory(std::shared_ptr<MemoryClient> client, Key key)
      : client_(std::move(client)), key_(key) {}

 private:
  std::shared_ptr<MemoryClient> client_;  // null when this process is the owner
  Key key_;
};

}  // namespace softdpu::fabric
