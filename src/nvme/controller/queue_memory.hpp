// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <softdpu/nvme.h>

#include <memory>

#include "doca/sta/nvme_format.hpp"

namespace softdpu::nvme {

/// The memory of a queue pair, and the mmaps that STA takes it by.
class QueueMemory {
 public:
  /// Throws Failure if an mmap cannot be made.
  QueueMemory(doca_dev* device, uint32_t depth);

  const Rings& rings() const { return rings_; }
  softdpu_nvme_queue_layout layout() const;

 private:
  using Mmap = std::unique_ptr<doca_mmap, doca_error_t (*)(doca_mmap*)>;

  static Mmap map(doca_dev* device, void* memory, size_t size);

  std::unique_ptr<void, void (*)(void*)> memory_;
  Rings rings_;
  Mmap sq_, cq_, doorbells_;
};

}  // namespace softdpu::nvme
