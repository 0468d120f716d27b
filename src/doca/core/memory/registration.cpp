// SPDX-License-Identifier: Apache-2.0
#include "doca/core/memory/registration.hpp"

#include <cstring>

#include "base/os/guarded_copy.hpp"
#include "base/os/mutex.hpp"
#include "doca/core/device/device.hpp"
#include "doca/core/device/dpa_link.hpp"
#include "doca/core/engine/engine_rules.hpp"
#include "doca/core/memory/memory_rules.hpp"
#include "fabric/memory/page_protection.hpp"
#include "fabric/memory/region.hpp"
#include "fabric/memory/remote_memory.hpp"
#include "verbs/provider.hpp"

namespace softdpu::core {
namespace {

/// Turns the DPA's 32-bit mmap handles into object handles: a hash table with linear probing.
/// Slots and `longest_probe` change under the mutex, by release stores, before a handle is given
/// out; a reader acquires each slot, pins the object and compares the whole handle.
struct DpaMmapTable {
  static constexpr uint32_t capacity = 1 << 16, slot_bits = 17;

  std::atomic<Handle>& slot(doca_dpa_dev_mmap_t handle, uint32_t probe) {
    constexpr uint32_t golden_ratio = 0x9e3779b1;
    return slots[((handle * golden_ratio >> (32 - slot_bits)) + probe) % slots.size()];
  }
  /// How far from the handle's first slot `wanted` is.
  uint32_t probes_to(doca_dpa_dev_mmap_t handle, Handle wanted) SOFTDPU_REQUIRES(mutex) {
    uint32_t probe = 0;
    while (slot(handle, probe).load(std::memory_order_relaxed) != wanted) ++probe;
    return probe;
  }

  Mutex mutex;
  uint32_t size SOFTDPU_GUARDED_BY(mutex) = 0;
  // Tokens count up, so a stale one is not taken for a new one.
  uint32_t tokens_made SOFTDPU_GUARDED_BY(mutex) = 0;
  std::atomic<uint32_t> longest_probe{0};
  std::array<std::atomic<Handle>, 1 << slot_bits> slots{};
};
constinit DpaMmapTable dpa_mmaps;

unsigned verbs_access_for(Permissions permissions) {
  return (permissions.any_of(Permissions::writes) ? IBV_ACCESS_LOCAL_WRITE : 0) |
         permissions.remote_verbs_access();
}

Status noting_import(const Status& found, const Registration& registration) {
  const Memory& memory = registration.memory();
  if (!memory.imported()) return found;
  return found.noting(fmt::format("{} imports key {:#x}, for {} bytes at {:#x}, with {}",
                                  registration.owner(), memory.rkey, memory.range.length,
                                  memory.range.start, memory.permissions.text()));
}

[[gnu::cold, gnu::noinline]] Status explain_unmapped(const void* bytes, size_t length,
                                                     const std::string& whose) {
  return misuse(rules::memory_is_there,
                "the {} bytes at {} of {} were unmapped or protected while it was started", length,
                bytes, whose);
}

}  // namespace

Pin<Registration> Registration::find(doca_dpa_dev_mmap_t handle) {
  uint32_t probe = 0;
  do {
    Pin<Registration> found(dpa_mmaps.slot(handle, probe).load(std::memory_order_acquire));
    if (found && found->dpa_handle_.load(std::memory_order_relaxed) == handle) [[likely]]
      return found;
  } while (probe++ < dpa_mmaps.longest_probe.load(std::memory_order_acquire));
  return {};
}

Result<uint32_t> Registration::key_for(doca_dpa_dev_mmap_t handle) {
  const Pin<Registration> found = is_token(handle) ? find(handle) : Pin<Registration>();
  return found ? found->own_key() : handle;
}

Status Registration::explain(doca_dpa_dev_mmap_t handle) {
  return misuse(rules::dpa_mmap_handle_is_live, "{:#x} is not the DPA handle of a started mmap",
                handle);
}

Registration::Registration(const char* function, const Object& mmap, std::shared_ptr<Nic> nic,
                           Memory memory)
    : Object(kind, CodeAddress::none),
      owner_(mmap.name()),
      mmap_(mmap.handle()),
      nic_(std::move(nic)),
      memory_(std::move(memory)) {
  catch_missing_memory();
  // A dma-buf is not charged, and the verbs device counts what is in the program's own domain.
  if (memory_.place == Memory::Place::program && !memory_.keeper && !nic_->borrowed())
    locked_.emplace(function, memory_.range);
}

Registration::~Registration() {
  retire();
  if (const doca_dpa_dev_mmap_t handle = dpa_handle_.load(std::memory_order_relaxed)) {
    const Lock lock(dpa_mmaps.mutex);
    dpa_mmaps.slot(handle, dpa_mmaps.probes_to(handle, this->handle()))
        .store(Handle::null, std::memory_order_release);
    --dpa_mmaps.size;
  }
}

Result<doca_dpa_dev_mmap_t> Registration::dpa_handle() {
  // An RDMA import's key is a number of the peer's, which one of ours may equal at any time.
  const bool has_key = memory_.place != Memory::Place::rdma_import &&
                       (!memory_.remote || verbs::verbs().reg_foreign_mr);
  Result<uint32_t> fresh = has_key ? lkey() : 0U;
  SOFTDPU_TRY(fresh);
  const Lock lock(dpa_mmaps.mutex);
  if (const doca_dpa_dev_mmap_t known = dpa_handle_.load(std::memory_order_relaxed)) return known;
  if (dpa_mmaps.size == DpaMmapTable::capacity)
    return misuse(rules::dpa_mmap_handles_suffice, "all {} are in use", DpaMmapTable::capacity);
  // Two of the system's devices may give out the same key.
  while (*fresh == 0 || find(*fresh)) *fresh = ++dpa_mmaps.tokens_made | first_token;

  const uint32_t probe = dpa_mmaps.probes_to(*fresh, Handle::null);
  if (probe > dpa_mmaps.longest_probe.load(std::memory_order_relaxed))
    dpa_mmaps.longest_probe.store(probe, std::memory_order_release);
  dpa_handle_.store(*fresh, std::memory_order_relaxed);
  dpa_mmaps.slot(*fresh, probe).store(handle(), std::memory_order_release);
  ++dpa_mmaps.size;
  return fresh;
}

Status Registration::refuse(uint64_t address, uint64_t length) const {
  if (memory_.place == Memory::Place::rdma_import) {
    return misuse(rules::access_is_not_rdma, "{} was imported over RDMA", owner_);
  }
  if (!range().contains(address, length)) {
    return noting_import(misuse(rules::access_is_in_range,
                                "the {} bytes at {:#x} are not in {}, which is {} bytes at {:#x}",
                                length, address, owner_, range().length, range().start),
                         *this);
  }
  return noting_import(misuse(rules::access_is_permitted,
                              "the {} bytes at {:#x} of {} cannot be written: it permits {}",
                              length, address, owner_, memory_.permissions.text()),
                       *this);
}

Status Registration::explain_failure(fabric::AccessError error, Use use, AddressRange bytes) const {
  using enum fabric::AccessError;
  if (error == pending) return DOCA_ERROR_AGAIN;
  const char* why =
      error == unknown_key ? "the exporter has stopped its mmap" : fabric::describe(error);
  return noting_import(
      misuse(error == local_unmapped ? rules::memory_is_there : rules::access_reaches_exporter,
             "{} {} bytes at {:#x} of {} failed because {}",
             use == Use::read ? "reading" : "writing", bytes.length, bytes.start, owner_, why),
      *this);
}

Status Registration::copy_locally(void* to, const void* from, size_t length, Use use) const {
  const Missing missing = guarded_copy(to, from, length);
  if (missing == Missing::nothing) [[likely]]
    return {};
  const bool at_source = missing == Missing::source;
  return explain_unmapped(at_source ? from : to, length,
                          at_source == (use == Use::read) ? owner_ : "the other mmap");
}

Status Registration::load(uint64_t address, Bytes to, fabric::MemoryClient* client) const {
  if (memory_.local) return copy_locally(to.data(), local(address), to.size(), Use::read);
  return outcome_of(memory_.remote->read(address, to, client), Use::read, {address, to.size()});
}

Status Registration::store(uint64_t address, ConstBytes from, fabric::MemoryClient* client) const {
  if (memory_.local) return copy_locally(local(address), from.data(), from.size(), Use::write);
  return outcome_of(memory_.remote->write(address, from, client), Use::write,
                    {address, from.size()});
}

Status Registration::read(uint64_t address, Bytes to) const {
  SOFTDPU_TRY(check(address, to.size(), Use::read));
  if (to.empty()) return {};
  if (memory_.local) return load(address, to, nullptr);
  return outcome_of(memory_.remote->read(address, to), Use::read, {address, to.size()});
}

Status Registration::write(uint64_t address, ConstBytes from) const {
  SOFTDPU_TRY(check(address, from.size(), Use::write));
  if (from.empty()) return {};
  if (memory_.local) return store(address, from, nullptr);
  return outcome_of(memory_.remote->write(address, from), Use::write, {address, from.size()});
}

namespace {

/// Each of `to` and `from` is null for an import. `read` and `write` take an offset and bytes.
template <class Read, class Write>
Status copy_between(std::byte* to, const std::byte* from, uint64_t length, Read read, Write write) {
  if (from) return write(0, ConstBytes{from, length});
  if (to) return read(0, Bytes{to, length});
  std::vector<std::byte> staging(std::min<uint64_t>(length, fabric::max_payload));
  for (uint64_t done = 0; done < length; done += staging.size()) {
    const Bytes part(staging.data(), std::min<uint64_t>(staging.size(), length - done));
    SOFTDPU_TRY(read(done, part));
    SOFTDPU_TRY(write(done, part));
  }
  return {};
}

}  // namespace

Status Registration::try_copy_from(uint64_t address, const Registration& source,
                                   uint64_t source_address, uint64_t length) const {
  return copy_between(
      local(address), source.local(source_address), length,
      [&](uint64_t offset, Bytes to) { return source.load(source_address + offset, to, nullptr); },
      [&](uint64_t offset, ConstBytes from) { return store(address + offset, from, nullptr); });
}

Status Registration::copy_from(uint64_t address, const Registration& source,
                               uint64_t source_address, uint64_t length) const {
  SOFTDPU_TRY(source.check(source_address, length, Use::read));
  SOFTDPU_TRY(check(address, length, Use::write));
  return copy_between(
      local(address), source.local(source_address), length,
      [&](uint64_t offset, Bytes to) { return source.read(source_address + offset, to); },
      [&](uint64_t offset, ConstBytes from) { return write(address + offset, from); });
}

Status Registration::register_with_verbs() const {
  SOFTDPU_TRY(check(range().start, 0, Use::read));
  const Lock lock(registering_);
  if (owned_region_) return {};

  const verbs::Verbs& provider = verbs::verbs();
  if (memory_.remote && !provider.reg_foreign_mr) {
    return misuse(rules::rdma_takes_pci_import,
                  "{} is another process's memory, which {} cannot register", owner_,
                  nic_->info().name);
  }
  const unsigned access = verbs_access_for(memory_.permissions);
  const auto [start, length] = memory_.range;
  ibv_mr* region = memory_.remote
                       ? provider.reg_foreign_mr(nic_->pd(), memory_.remote, start, length, access)
                       : provider.reg_mr_iova2(nic_->pd(), memory_.local, length, start, access);
  if (!region) {
    return misuse(rules::verbs_takes_memory, "{} refused the {} bytes of {}: {}", nic_->info().name,
                  length, owner_, std::strerror(errno));
  }
  owned_region_.reset(region, verbs::Release{});
  registered_.store(true, std::memory_order_release);
  return {};
}

Result<uint32_t> Registration::lkey() const {
  if (!registered_.load(std::memory_order_acquire)) SOFTDPU_TRY(register_with_verbs());
  return owned_region_->lkey;
}

Result<uint32_t> Registration::rkey() const {
  if (memory_.place == Memory::Place::rdma_import) return memory_.rkey;
  SOFTDPU_TRY(lkey());
  return owned_region_->rkey;
}

}  // namespace softdpu::core
