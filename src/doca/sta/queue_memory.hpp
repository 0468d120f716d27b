// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <memory>

#include "base/api/status.hpp"
#include "doca/sta/nvme_format.hpp"

namespace softdpu::core {
class Mmap;
}

namespace softdpu::sta {

/// What doca_sta_be_add_queue() is given, once it has been checked.
struct QueueMemory {
  struct Doorbell {
    const core::Mmap& mmap;
    uint16_t offset;
  };
  static Result<QueueMemory> checked(const core::Mmap& sq, Doorbell sq_doorbell,
                                     const core::Mmap& cq, Doorbell cq_doorbell);

  nvme::Rings rings;
  std::array<std::shared_ptr<void>, 4> keepers;  // a dma-buf stays mapped while we use it
};

}  // namespace softdpu::sta
