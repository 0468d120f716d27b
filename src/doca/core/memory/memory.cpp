// SPDX-License-Identifier: Apache-2.0
#include "doca/core/memory/memory.hpp"

#include <infiniband/verbs.h>

#include "doca/core/device/dpa_link.hpp"
#include "doca/core/memory/memory_rules.hpp"
#include "fabric/memory/page_protection.hpp"

namespace softdpu::core {

Result<Permissions> Permissions::checked(uint32_t mask) {
  constexpr uint32_t known = pci | rdma | writes | DOCA_ACCESS_FLAG_PCI_RELAXED_ORDERING;
  if ((mask & ~known) != 0 || (mask & pci) == pci) {
    return misuse(rules::permissions_are_valid, "the access mask {:#x} has {}", mask,
                  (mask & ~known) != 0 ? "unknown bits" : "both PCI_READ_ONLY and PCI_READ_WRITE");
  }
  return Permissions{mask};
}

std::string Permissions::text() const {
  std::string text;
  uint32_t flag = 1;
  for (const char* name : {"LOCAL_READ_WRITE", "RDMA_READ", "RDMA_WRITE", "RDMA_ATOMIC",
                           "PCI_READ_ONLY", "PCI_READ_WRITE", "PCI_RELAXED_ORDERING"}) {
    if (any_of(flag)) text.append(text.empty() ? "" : " | ").append(name);
    flag <<= 1;
  }
  return text.empty() ? "LOCAL_READ_ONLY" : text;
}

unsigned Permissions::remote_verbs_access() const {
  return (any_of(DOCA_ACCESS_FLAG_RDMA_READ) ? IBV_ACCESS_REMOTE_READ : 0) |
         (any_of(DOCA_ACCESS_FLAG_RDMA_WRITE) ? IBV_ACCESS_REMOTE_WRITE : 0) |
         (any_of(DOCA_ACCESS_FLAG_RDMA_ATOMIC) ? IBV_ACCESS_REMOTE_ATOMIC : 0);
}

Result<Memory> Memory::of_program(void* address, size_t length) {
  const auto range = AddressRange::checked(address_of(address), length);
  if (!address || length == 0 || !range) {
    return misuse(rules::range_is_valid, "the range is {} bytes at {:#x}", length,
                  address_of(address));
  }
  return Memory{.range = *range, .local = static_cast<std::byte*>(address)};
}

Result<Memory> Memory::of_dpa(DpaLink& dpa, uint64_t address, size_t length) {
  Result<Memory> memory = of_program(pointer_to(address), length);
  SOFTDPU_TRY(memory);
  memory->place = Place::dpa_heap;
  memory->keeper = dpa.hold_heap(memory->range);
  if (!memory->keeper) {
    return misuse(rules::range_is_dpa_heap, "the {} bytes at {:#x} are not allocated in {}", length,
                  address, dpa.name());
  }
  return memory;
}

Status Memory::require_accessible() const {
  if (place != Place::program || keeper) return {};  // we mapped the rest ourselves
  if (!fabric::is_mapped(range)) {
    return misuse(rules::range_is_mapped, "part of the {} bytes at {:#x} is not mapped",
                  range.length, range.start);
  }
  const bool writing = permissions.any_of(Permissions::writes);
  if (const auto address = fabric::first_protected_address(range, writing)) {
    return misuse(rules::range_allows_permissions,
                  "the permissions are {}, but this process cannot {} {:#x}", permissions.text(),
                  writing ? "write" : "read", *address);
  }
  return {};
}

}  // namespace softdpu::core
