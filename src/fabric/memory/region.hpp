// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "base/util/address_range.hpp"
#include "fabric/channel/ring.hpp"
#include "fabric/memory/memory_key.hpp"

namespace softdpu::fabric {

class LocalProcess;
class MemoryClient;
class RemoteMemory;

/// Memory that is registered under a key. It stays where it is and is not touched.
/// Once the destructor returns, nothing in this process or another reaches it through the key.
class Region {
 public:
  struct Spec {
    AddressRange range;  // the addresses that users of the key speak
    Domain domain = Domain::pci;
    Access access = Access::local_read;
    void* memory = nullptr;                 // where range.start is in this process, or
    std::shared_ptr<RemoteMemory> foreign;  // the process that holds it, at the same addresses

    /// Runs after each remote write or atomic, on whichever thread served it; it must not block.
    std::function<void()> on_remote_store;

    /// Allows Guard::lock. Runs once the key is revoked, and waits for each lock that such an
    /// access may be made under.
    void (*pass_locks)() = nullptr;
  };

  /// Throws Failure when the process has no key left.
  explicit Region(Spec spec);
  ~Region();
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;

  /// Puts other memory or rights under the same key. Accesses in the meantime fail.
  void change(Spec spec);

  Key key() const { return key_; }
  const Spec& spec() const { return spec_; }

 private:
  void revoke();

  LocalProcess& process_;
  Spec spec_;
  Key key_;
};

/// What makes deregistration wait for an access.
enum class Guard {
  count,  // the key's count of users, at the cost of two locked instructions
  lock,   // the caller holds a lock that the region's `pass_locks` waits for
};

/// One checked access to part of a region of this process. Deregistration waits while it exists.
class RegionAccess {
 public:
  /// `client` is for foreign memory, as in RemoteMemory::read().
  RegionAccess(Key key, Domain domain, uint64_t address, uint64_t length, Access wanted,
               MemoryClient* client = nullptr, Guard guard = Guard::count);
  ~RegionAccess() {
    if (users_) users_->fetch_sub(1, std::memory_order_release);
  }
  RegionAccess(const RegionAccess&) = delete;
  RegionAccess& operator=(const RegionAccess&) = delete;

  AccessError error() const { return error_; }
  bool ok() const { return error_ == AccessError::none; }

  /// These return error() if there is one; otherwise they fail for foreign or unmapped memory.
  /// Offsets count from the address that was checked.
  AccessError read(uint64_t offset, Bytes to) const;
  AccessError write(uint64_t offset, ConstBytes from) const;

  /// Writes the last 8 bytes last, as programs watch them, and calls `before_last` just ahead.
  template <class BeforeLast>
  AccessError write_in_order(uint64_t offset, ConstBytes from, BeforeLast before_last) const {
    if (!memory_) return write(offset, from);
    const size_t body = from.size() > 8 ? from.size() - 8 : 0;
    if (const AccessError error = write(offset, from.first(body)); error != AccessError::none)
      return error;
    before_last();
    return write_tail(offset + body, from.subspan(body));
  }

  /// `announce` is told the old value just before the program can see the new one.
  AccessError apply(uint64_t offset, const AtomicOp& op, uint64_t& before,
                    const std::function<void(uint64_t)>& announce = {}) const;

  /// The checked bytes; null if they are foreign or the check failed.
  std::byte* memory() const { return memory_; }

 private:
  AccessError write_tail(uint64_t offset, ConstBytes tail) const;
  template <class Store>
  AccessError store_guarded(AddressRange from, AddressRange to, Store store) const;

  std::atomic<uint32_t>* users_ = nullptr;
  const Region::Spec* spec_ = nullptr;
  MemoryClient* client_;
  std::byte* memory_ = nullptr;
  uint64_t address_;
  bool remote_;
  AccessError error_ = AccessError::unknown_key;
};

}  // namespace softdpu::fabric
