// SPDX-License-Identifier: Apache-2.0
#include <map>

#include "doca/core/device/device.hpp"
#include "doca/core/device/device_facts.hpp"
#include "doca/core/memory/blob.hpp"
#include "doca/core/memory/memory_rules.hpp"
#include "doca/core/memory/mmap.hpp"
#include "fabric/memory/region.hpp"
#include "fabric/memory/remote_memory.hpp"
#include "fabric/process/listener.hpp"
#include "fabric/process/refusal.hpp"

namespace softdpu::core {

struct MmapDescriptor {
  static constexpr BlobFormat format{BlobKind::mmap, 2};
  enum class Route : uint64_t { pci, rdma };

  Route route;
  AddressRange range;
  uint32_t permissions;
  uint32_t key;           // the fabric's, or the rkey
  fabric::Address owner;  // over PCI
  uint32_t device = 0;    // its id, likewise
  uint32_t node = 0;      // likewise
};

/// Exists from the first export until the mmap stops.
struct Mmap::Exports {
  std::unique_ptr<fabric::Region> pci_region;
  std::map<std::pair<MmapDescriptor::Route, const Nic*>, Blob<MmapDescriptor>> blobs;

  void hand_out(const MmapDescriptor& descriptor, const Nic& nic, const void*& blob, size_t& size) {
    blob = blobs.try_emplace({descriptor.route, &nic}, descriptor).first->second.data();
    size = Blob<MmapDescriptor>::size();
  }
};

namespace {

Status require_export_permission(const Mmap& mmap, uint32_t flags) {
  const Permissions permissions = mmap.memory().permissions;
  if (permissions.any_of(flags)) return {};
  return misuse(rules::mmap_export_is_permitted, "{}{} permits only {}",
                mmap.imported() ? "the exporter of " : "", mmap.name(), permissions.text());
}

Status require_listed_device(const Device& device) {
  if (!device.nic()->bridged()) return {};
  return misuse(rules::device_is_not_bridged, "{} was made from a protection domain",
                device.name());
}

/// A checksum shows only that the bytes are as they were sealed.
bool could_be_exported(const MmapDescriptor& descriptor) {
  const auto [start, length] = descriptor.range;
  return descriptor.route <= MmapDescriptor::Route::rdma &&
         Memory::of_program(pointer_to(start), length).ok() &&
         Permissions::checked(descriptor.permissions).ok();
}

Status warn_if_unrelated(const MmapDescriptor& descriptor, const DeviceInfo& importer) {
  const DeviceInfo* exporter = profile().find(descriptor.device);
  if (descriptor.route != MmapDescriptor::Route::pci || !exporter ||
      share_pci_link(*exporter, importer))
    return {};
  return misuse(rules::mmap_importer_is_paired,
                "the export is from {}, and {} has no PCI link to that", exporter->pci.text(),
                importer.pci.text());
}

Result<Memory> imported_memory(const MmapDescriptor& descriptor) {
  if (!could_be_exported(descriptor)) {
    return misuse(rules::descriptor_is_intact,
                  "no mmap has the descriptor's range, permissions or kind of export");
  }
  Memory memory{.range = descriptor.range, .permissions = {descriptor.permissions}};
  memory.rkey = descriptor.key;
  if (descriptor.route == MmapDescriptor::Route::rdma) {
    memory.place = Memory::Place::rdma_import;
    return memory;
  }
  SOFTDPU_TRY(fabric::require_own_node(static_cast<NodeNumber>(descriptor.node)));
  memory.place = Memory::Place::pci_import;
  if (!memory.permissions.any_of(DOCA_ACCESS_FLAG_PCI_READ_WRITE)) {
    memory.permissions.mask &= ~Permissions::writes;
  }
  memory.remote = fabric::RemoteMemory::open(descriptor.owner, fabric::Key{descriptor.key});
  if (!memory.remote) {
    SOFTDPU_TRY(fabric::refusal_by(descriptor.owner));
    return misuse(rules::mmap_exporter_is_alive,
                  "the exporter has ended, or is not on the fabric {}, or that folder was removed "
                  "after it joined",
                  settings().fabric);
  }
  return memory;
}

}  // namespace

bool Mmap::exported() const {
  const Lock lock(sharing_);
  return exports_ && !exports_->blobs.empty();
}

Status Mmap::export_pci(const Device& device, const void*& blob, size_t& size) {
  SOFTDPU_TRY(require_not_imported());
  SOFTDPU_TRY(require_registration(*device.nic()));
  SOFTDPU_TRY(require_export_permission(*this, Permissions::pci));

  const Lock lock(sharing_);
  if (!exports_) exports_ = std::make_shared<Exports>();
  if (!exports_->pci_region) {
    using enum fabric::Access;
    const bool writable = memory_.permissions.any_of(DOCA_ACCESS_FLAG_PCI_READ_WRITE);
    exports_->pci_region = std::make_unique<fabric::Region>(fabric::Region::Spec{
        .range = range(),
        .domain = fabric::Domain::pci,
        .access = writable ? remote_read | local_write | remote_write | remote_atomic : remote_read,
        .memory = memory_.local});
  }
  const auto key = static_cast<uint32_t>(exports_->pci_region->key());
  exports_->hand_out({MmapDescriptor::Route::pci, range(), memory_.permissions.mask, key,
                      fabric::self(), device.info().id, format_as(settings().node)},
                     *device.nic(), blob, size);
  return {};
}

Status Mmap::export_rdma(const Device& device, const void*& blob, size_t& size) {
  if (memory_.place == Memory::Place::rdma_import) {
    return misuse(rules::mmap_import_is_fixed, "{} was imported over RDMA", name());
  }
  SOFTDPU_TRY(require_listed_device(device));
  const auto registration = require_registration(*device.nic());
  SOFTDPU_TRY(registration);
  SOFTDPU_TRY(require_export_permission(*this, Permissions::rdma));
  const auto rkey = (*registration)->rkey();
  SOFTDPU_TRY(rkey);

  const Lock lock(sharing_);
  if (!exports_) exports_ = std::make_shared<Exports>();
  exports_->hand_out({MmapDescriptor::Route::rdma, range(), memory_.permissions.mask, *rkey, {}},
                     *device.nic(), blob, size);
  return {};
}

Result<std::unique_ptr<Mmap>> Mmap::import(const doca_data* user_data, const void* blob,
                                           size_t size, const Device& device) {
  SOFTDPU_TRY(require_listed_device(device));
  const auto descriptor = unseal<MmapDescriptor>(blob, size);
  SOFTDPU_TRY(descriptor);
  auto memory = imported_memory(*descriptor);
  SOFTDPU_TRY(memory);

  report("doca_mmap_create_from_export", warn_if_unrelated(*descriptor, device.info()));
  auto mmap = std::make_unique<Mmap>();
  mmap->memory_ = std::move(*memory);
  mmap->nics_.push_back(device.nic());
  if (user_data) mmap->user_data_ = *user_data;
  mmap->register_devices();
  return mmap;
}

}  // namespace softdpu::core
