// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_mmap.h>

#include <atomic>
#include <memory>
#include <span>

#include "base/api/object.hpp"
#include "base/check/locked_memory.hpp"
#include "base/os/mutex.hpp"
#include "base/util/address_range.hpp"
#include "base/util/bytes.hpp"
#include "doca/core/memory/memory.hpp"
#include "fabric/memory/memory_key.hpp"

struct ibv_mr;

namespace softdpu::fabric {
class MemoryClient;
}

namespace softdpu::core {

class Nic;

/// What a device does to memory on its own side of an operation.
enum class Use { read, write };

/// A started mmap as one of its devices sees it. It never changes, so any thread may use it.
/// Stopping the mmap waits for its pins, so hold one only for the length of a call.
class Registration final : public Object {
 public:
  static constexpr Kind kind{"memory registration"};

  /// A DPA's mmap handle is the memory's key. Where it cannot be, as for an RDMA import, it is a
  /// token that only this process knows.
  static bool is_token(doca_dpa_dev_mmap_t handle) { return handle >= first_token; }
  /// What to put in a work request where a kernel has given this handle or key.
  static Result<uint32_t> key_for(doca_dpa_dev_mmap_t handle);
  /// What a DPA's mmap handle names; lock-free. Empty if the handle is unknown or has ended.
  static Pin<Registration> find(doca_dpa_dev_mmap_t handle);
  /// The broken rule behind a failed find().
  [[gnu::cold, gnu::noinline]] static Status explain(doca_dpa_dev_mmap_t handle);

  /// `function` is the program's call, for the warning about RLIMIT_MEMLOCK.
  Registration(const char* function, const Object& mmap, std::shared_ptr<Nic> nic, Memory memory);
  ~Registration() override;

  /// "mmap #3", for messages.
  const std::string& owner() const { return owner_; }
  Handle mmap() const { return mmap_; }
  const Nic& nic() const { return *nic_; }
  const Memory& memory() const { return memory_; }
  AddressRange range() const { return memory_.range; }

  /// Whether the device may use these bytes as the local side of an operation: they are in range,
  /// not an RDMA import, and writable if need be. Fails with INVALID_VALUE.
  Status check(uint64_t address, uint64_t length, Use use) const {
    if (allows(use) && memory_.range.contains(address, length)) [[likely]]
      return {};
    return refuse(address, length);
  }
  bool allows(Use use) const { return use == Use::read ? readable_ : writable_; }

  /// Where an address in the range is in this process; null for an import.
  std::byte* local(uint64_t address) const {
    return memory_.local ? memory_.local + (address - memory_.range.start) : nullptr;
  }

  /// These move bytes that have been checked. Memory that is gone gives IO_FAILED. They never wait:
  /// an import that needs its owner gives a bare AGAIN, and goes on as in RemoteMemory::read().
  Status load(uint64_t address, Bytes to, fabric::MemoryClient* client) const;
  Status store(uint64_t address, ConstBytes from, fabric::MemoryClient* client) const;
  /// For bytes that are known to be local. `use` says which side is in this registration.
  Status copy_locally(void* to, const void* from, size_t length, Use use) const;
  /// After AGAIN, some of the bytes may have moved.
  Status try_copy_from(uint64_t address, const Registration& source, uint64_t source_address,
                       uint64_t length) const;

  /// For a kernel's thread. These check() first, and wait for the owner.
  Status read(uint64_t address, Bytes to) const;
  Status write(uint64_t address, ConstBytes from) const;
  Status copy_from(uint64_t address, const Registration& source, uint64_t source_address,
                   uint64_t length) const;

  /// How an access to this import went, in the program's terms.
  Status outcome_of(fabric::AccessError error, Use use, AddressRange bytes) const {
    return error == fabric::AccessError::none ? Status{} : explain_failure(error, use, bytes);
  }

  /// The key for the local side of a work request, in nic().pd(); a PCI import has one too.
  /// The first call registers the memory with verbs.
  Result<uint32_t> lkey() const;

  /// The key for the remote side: an RDMA import's, or for other memory the one that peers use.
  Result<uint32_t> rkey() const;

  /// Whichever of the two this process would put in a work request.
  Result<uint32_t> own_key() const {
    return memory_.place == Memory::Place::rdma_import ? rkey() : lkey();
  }

  /// Gives it a handle for find(), if it has none yet.
  Result<doca_dpa_dev_mmap_t> dpa_handle();

 private:
  static constexpr uint32_t first_token = 0xff000000;

  [[gnu::cold, gnu::noinline]] Status refuse(uint64_t address, uint64_t length) const;
  [[gnu::cold, gnu::noinline]] Status explain_failure(fabric::AccessError error, Use use,
                                                      AddressRange bytes) const;
  [[gnu::cold, gnu::noinline]] Status register_with_verbs() const;

  std::string owner_;
  const Handle mmap_;
  std::shared_ptr<Nic> nic_;
  Memory memory_;
  const bool readable_ = memory_.place != Memory::Place::rdma_import;
  const bool writable_ = readable_ && memory_.permissions.any_of(Permissions::writes);
  std::optional<LockedMemory> locked_;
  std::atomic<doca_dpa_dev_mmap_t> dpa_handle_{0};

  // The first user registers under the mutex and release-stores `registered_`; the rest acquire it.
  mutable Mutex registering_;
  mutable std::shared_ptr<ibv_mr> owned_region_;
  mutable std::atomic<bool> registered_{false};
};

}  // namespace softdpu::core
