// SPDX-License-Identifier: Apache-2.0
#include "nvme/controller/queue_memory.hpp"

#include <doca_mmap.h>

#include "base/api/status.hpp"
#include "base/os/wait.hpp"

namespace softdpu::nvme {
namespace {

constexpr uint16_t cq_doorbell_offset = sizeof(uint32_t);

Rings lay_out_rings(void* memory, uint32_t depth) {
  if (!memory) throw std::bad_alloc();
  auto* sq = static_cast<std::byte*>(memory);
  auto* doorbells = reinterpret_cast<uint32_t*>(sq + depth * sizeof(Submission));
  return {sq, reinterpret_cast<std::byte*>(doorbells) + cache_line, doorbells, doorbells + 1,
          depth};
}

}  // namespace

QueueMemory::QueueMemory(doca_dev* device, uint32_t depth)
    : memory_(softdpu_nvme_zmalloc(depth * (sizeof(Submission) + sizeof(Completion)) + cache_line,
                                   page_size, nullptr),
              softdpu_nvme_free),
      rings_(lay_out_rings(memory_.get(), depth)),
      sq_(map(device, rings_.sq, depth * sizeof(Submission))),
      cq_(map(device, rings_.cq, depth * sizeof(Completion))),
      doorbells_(map(device, rings_.sq_doorbell, cache_line)) {}

QueueMemory::Mmap QueueMemory::map(doca_dev* device, void* memory, size_t size) {
  doca_mmap* made = nullptr;
  doca_error_t error = doca_mmap_create(&made);
  Mmap mmap(made, doca_mmap_destroy);
  if (!error) error = doca_mmap_add_dev(made, device);
  if (!error) error = doca_mmap_set_memrange(made, memory, size);
  if (!error) error = doca_mmap_start(made);
  if (error) throw Failure(error);  // the call has said why
  return mmap;
}

softdpu_nvme_queue_layout QueueMemory::layout() const {
  return {sq_.get(), cq_.get(), doorbells_.get(), 0, cq_doorbell_offset};
}

}  // namespace softdpu::nvme
