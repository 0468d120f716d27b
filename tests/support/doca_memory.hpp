// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_buf.h>
#include <doca_buf_inventory.h>
#include <doca_dev.h>
#include <doca_mmap.h>

#include <memory>
#include <new>
#include <string>
#include <vector>

#include "support/broken_rules.hpp"

/// Devices, mmaps and buffers that clean up after themselves. Declare them in that order.
namespace softdpu::test {

template <auto release>
struct ReleaseWith {
  template <class Object>
  void operator()(Object* object) const {
    EXPECT_OK(release(object));
  }
};

/// Owns a DOCA object, and fails the test if `release` refuses it.
template <class Object, auto release>
using Held = std::unique_ptr<Object, ReleaseWith<release>>;

inline doca_error_t release_buf(doca_buf* buf) { return doca_buf_dec_refcount(buf, nullptr); }

using Dev = Held<doca_dev, doca_dev_close>;
using DevRep = Held<doca_dev_rep, doca_dev_rep_close>;
using Mmap = Held<doca_mmap, doca_mmap_destroy>;
using Inventory = Held<doca_buf_inventory, doca_buf_inventory_destroy>;
using Buf = Held<doca_buf, release_buf>;

inline constexpr uint32_t local_access = DOCA_ACCESS_FLAG_LOCAL_READ_WRITE;
inline constexpr uint32_t pci_access = local_access | DOCA_ACCESS_FLAG_PCI_READ_WRITE;
inline constexpr uint32_t rdma_access = local_access | DOCA_ACCESS_FLAG_RDMA_READ |
                                        DOCA_ACCESS_FLAG_RDMA_WRITE | DOCA_ACCESS_FLAG_RDMA_ATOMIC;

/// The device at `index` in this side's list.
inline Dev open_device(uint32_t index = 0) {
  doca_devinfo** list = nullptr;
  uint32_t count = 0;
  doca_dev* dev = nullptr;
  EXPECT_OK(doca_devinfo_create_list(&list, &count));
  EXPECT_OK(doca_dev_open(index < count ? list[index] : nullptr, &dev));
  EXPECT_OK(doca_devinfo_destroy_list(list));
  return Dev(dev);
}

/// The first representor of a DPU device.
inline DevRep open_representor(doca_dev* dev) {
  doca_devinfo_rep** list = nullptr;
  uint32_t count = 0;
  doca_dev_rep* rep = nullptr;
  EXPECT_OK(doca_devinfo_rep_create_list(dev, DOCA_DEVINFO_REP_FILTER_NET, &list, &count));
  EXPECT_OK(doca_dev_rep_open(count > 0 ? list[0] : nullptr, &rep));
  EXPECT_OK(doca_devinfo_rep_destroy_list(list));
  return DevRep(rep);
}

inline Mmap new_mmap() {
  doca_mmap* mmap = nullptr;
  EXPECT_OK(doca_mmap_create(&mmap));
  return Mmap(mmap);
}

inline Mmap started_mmap(doca_dev* dev, void* address, size_t length,
                         uint32_t access = local_access) {
  Mmap mmap = new_mmap();
  EXPECT_OK(doca_mmap_add_dev(mmap.get(), dev));
  EXPECT_OK(doca_mmap_set_memrange(mmap.get(), address, length));
  EXPECT_OK(doca_mmap_set_permissions(mmap.get(), access));
  EXPECT_OK(doca_mmap_start(mmap.get()));
  return mmap;
}

/// Memory that a kernel takes an external pointer to starts on a cache line.
template <class Element>
struct LineAllocator {
  using value_type = Element;
  static constexpr std::align_val_t line{64};
  Element* allocate(size_t count) {
    return static_cast<Element*>(operator new(count * sizeof(Element), line));
  }
  void deallocate(Element* start, size_t) { operator delete(start, line); }
  bool operator==(const LineAllocator&) const = default;
};
template <class Element>
using AlignedVector = std::vector<Element, LineAllocator<Element>>;

template <class Element, class Allocator>
Mmap started_mmap(doca_dev* dev, std::vector<Element, Allocator>& memory,
                  uint32_t access = local_access) {
  return started_mmap(dev, memory.data(), memory.size() * sizeof(Element), access);
}

/// `exporter` is doca_mmap_export_pci or doca_mmap_export_rdma.
inline std::string export_mmap(decltype(&doca_mmap_export_pci) exporter, doca_mmap* mmap,
                               doca_dev* dev) {
  const void* blob = "";
  size_t size = 0;
  EXPECT_OK(exporter(mmap, dev, &blob, &size));
  return {static_cast<const char*>(blob), size};
}

inline std::string export_pci(doca_mmap* mmap, doca_dev* dev) {
  return export_mmap(doca_mmap_export_pci, mmap, dev);
}
inline std::string export_rdma(doca_mmap* mmap, doca_dev* dev) {
  return export_mmap(doca_mmap_export_rdma, mmap, dev);
}

inline Mmap import_mmap(doca_dev* dev, const std::string& blob) {
  doca_mmap* mmap = nullptr;
  EXPECT_OK(doca_mmap_create_from_export(nullptr, blob.data(), blob.size(), dev, &mmap));
  return Mmap(mmap);
}

/// The first address of the range; for an import, in the exporter.
inline uint8_t* start_of(const doca_mmap* mmap) {
  void* address = nullptr;
  size_t length = 0;
  EXPECT_OK(doca_mmap_get_memrange(mmap, &address, &length));
  return static_cast<uint8_t*>(address);
}

inline Inventory started_inventory(size_t count = 64) {
  doca_buf_inventory* inventory = nullptr;
  EXPECT_OK(doca_buf_inventory_create(count, &inventory));
  EXPECT_OK(doca_buf_inventory_start(inventory));
  return Inventory(inventory);
}

/// A destination: `length` bytes of room, `offset` bytes into the mmap.
inline Buf empty_buf(doca_buf_inventory* inventory, doca_mmap* mmap, size_t offset, size_t length) {
  doca_buf* buf = nullptr;
  EXPECT_OK(
      doca_buf_inventory_buf_get_by_addr(inventory, mmap, start_of(mmap) + offset, length, &buf));
  return Buf(buf);
}

/// A source: `length` bytes of data, `offset` bytes into the mmap.
inline Buf full_buf(doca_buf_inventory* inventory, doca_mmap* mmap, size_t offset, size_t length) {
  doca_buf* buf = nullptr;
  EXPECT_OK(
      doca_buf_inventory_buf_get_by_data(inventory, mmap, start_of(mmap) + offset, length, &buf));
  return Buf(buf);
}

/// Puts `rest` at the end of the list of `head`, which then owns it.
inline doca_buf* chain(doca_buf* head, Buf rest) {
  EXPECT_OK(doca_buf_chain_list(head, rest.get()));
  return rest.release();
}

inline size_t data_length(const doca_buf* buf) {
  size_t length = 0;
  EXPECT_OK(doca_buf_get_data_len(buf, &length));
  return length;
}

}  // namespace softdpu::test
