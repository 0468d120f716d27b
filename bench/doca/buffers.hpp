// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_buf.h>
#include <doca_buf_inventory.h>
#include <doca_mmap.h>

#include <vector>

#include "doca/device.hpp"
#include "harness/memory.hpp"

namespace softdpu::bench {

/// An mmap, and a doca_buf for each of its slots.
class Buffers {
 public:
  /// Registers `memory`, which must outlive this.
  Buffers(const Device& device, const Memory& memory, uint32_t peer_access = 0);
  /// Imports the other process's.
  Buffers(const Device& device, const Layout& layout, const std::string& description);

  doca_mmap* mmap() const { return mmap_.get(); }
  /// `exporter` is doca_mmap_export_pci or doca_mmap_export_rdma.
  std::string describe(decltype(&doca_mmap_export_pci) exporter, const Device& device) const;

  doca_buf* as_destination(size_t slot) const { return buffers_[slot].get(); }
  doca_buf* as_source(size_t slot) const;

 private:
  static doca_error_t release(doca_buf* buffer) { return doca_buf_dec_refcount(buffer, nullptr); }
  void take_buffers(const Layout& layout);

  Owned<doca_mmap, doca_mmap_destroy> mmap_;
  Owned<doca_buf_inventory, doca_buf_inventory_destroy> inventory_;
  std::vector<Owned<doca_buf, release>> buffers_;
};

}  // namespace softdpu::bench
