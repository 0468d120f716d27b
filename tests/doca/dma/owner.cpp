// SPDX-License-Identifier: Apache-2.0
#include "doca/dma/owner.hpp"

#include <atomic>

namespace softdpu::test {
namespace {

/// A host program that exports a pattern, with no progress engine, and then blocks for orders.
SOFTDPU_PEER(memory_owner) {
  const Dev dev = open_device();
  Bytes memory = pattern(shared_size, parent.receive<uint64_t>());
  const Mmap mmap = started_mmap(dev.get(), memory, parent.receive<uint32_t>());
  const std::string blob = export_pci(mmap.get(), dev.get());
  parent.send_bytes(blob.data(), blob.size());
  for (Order order{}; (order = parent.receive<Order>()) != Order::leave;) {
    if (order == Order::spin_until_last_byte_changes) {
      const std::atomic_ref last(memory.back());
      const uint8_t before = last;
      parent.signal();
      while (last == before) {
      }
    } else if (order == Order::stop_mmap) {
      EXPECT_OK(doca_mmap_stop(mmap.get()));
    }
    parent.send_bytes(memory.data(), memory.size());
  }
}

}  // namespace

const Role& memory_owner_role = memory_owner;

}  // namespace softdpu::test
