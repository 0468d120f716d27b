// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdlib>

#include "doca/dma/copier.hpp"
#include "support/peer.hpp"

namespace softdpu::test {

inline constexpr size_t shared_size = 300'001;

enum class Order { send_memory, spin_until_last_byte_changes, stop_mmap, leave };

extern const Role& memory_owner_role;

/// The owner's process, and its memory as an import.
struct Owner {
  Owner(doca_dev* dev, uint32_t access = pci_access, uint64_t seed = 1) {
    process.send(seed);
    process.send(access);
    mmap = import_mmap(dev, process.receive_bytes());
  }
  ~Owner() {
    if (!killed) process.send(Order::leave);
  }

  Bytes memory_sent() const {
    const std::string bytes = process.receive_bytes();
    return {bytes.begin(), bytes.end()};
  }
  Bytes memory_after(Order order = Order::send_memory) const {
    process.send(order);
    return memory_sent();
  }

  Peer process{memory_owner_role, {"SOFTDPU_SIDE=host"}};
  Mmap mmap;
  bool killed = false;
};

struct OnTheDpu {
  OnTheDpu() { setenv("SOFTDPU_SIDE", "dpu", 1); }
};

}  // namespace softdpu::test
