// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_mmap.h>

#include <memory>
#include <string>

#include "base/api/status.hpp"
#include "base/util/address_range.hpp"

namespace softdpu::fabric {
class RemoteMemory;
}

namespace softdpu::core {

class DpaLink;

/// A set of doca_access_flag bits.
struct Permissions {
  uint32_t mask = DOCA_ACCESS_FLAG_LOCAL_READ_WRITE;

  static constexpr uint32_t pci = DOCA_ACCESS_FLAG_PCI_READ_ONLY | DOCA_ACCESS_FLAG_PCI_READ_WRITE;
  static constexpr uint32_t rdma =
      DOCA_ACCESS_FLAG_RDMA_READ | DOCA_ACCESS_FLAG_RDMA_WRITE | DOCA_ACCESS_FLAG_RDMA_ATOMIC;
  static constexpr uint32_t writes = DOCA_ACCESS_FLAG_LOCAL_READ_WRITE |
                                     DOCA_ACCESS_FLAG_RDMA_WRITE | DOCA_ACCESS_FLAG_RDMA_ATOMIC |
                                     DOCA_ACCESS_FLAG_PCI_READ_WRITE;

  static Result<Permissions> checked(uint32_t mask);

  bool any_of(uint32_t flags) const { return (mask & flags) != 0; }
  /// "LOCAL_READ_WRITE | RDMA_READ", for messages.
  std::string text() const;
  /// The IBV_ACCESS_REMOTE_* flags that the RDMA ones stand for.
  unsigned remote_verbs_access() const;
};

/// A range of memory and the way to it.
struct Memory {
  enum class Place {
    program,      // this process's own, or a dma-buf mapped into it
    dpa_heap,     // in this process too
    pci_import,   // another process's, reached through the fabric
    rdma_import,  // reached only by RDMA operations, with `rkey`
  };

  Place place = Place::program;
  AddressRange range;                            // the addresses that buffers and peers speak
  Permissions permissions;                       // for an import, what the exporter lets us do
  std::byte* local = nullptr;                    // where range.start is, unless this is an import
  std::shared_ptr<void> keeper;                  // holds a dma-buf's mapping, or the DPA heap
  std::shared_ptr<fabric::RemoteMemory> remote;  // for pci_import
  uint32_t rkey = 0;                             // an import's; only RDMA operations take it

  /// The program's own memory, and a part of a DPA's heap.
  static Result<Memory> of_program(void* address, size_t length);
  static Result<Memory> of_dpa(DpaLink& dpa, uint64_t address, size_t length);

  /// That it is mapped, and its pages allow the permissions. Touches none of it.
  Status require_accessible() const;

  bool imported() const { return place == Place::pci_import || place == Place::rdma_import; }
};

}  // namespace softdpu::core
