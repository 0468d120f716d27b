// SPDX-License-Identifier: Apache-2.0
#include "doca/sta/nvme_format.hpp"

#include <atomic>
#include <cstring>

namespace softdpu::nvme {
namespace {

constexpr size_t status_offset = offsetof(Completion, status_and_phase);

std::atomic_ref<uint16_t> status_word(std::byte* entry) {
  return std::atomic_ref(*reinterpret_cast<uint16_t*>(entry + status_offset));
}

/// 1 on the first lap, so that a zeroed queue reads as empty.
uint16_t phase_at(uint32_t position, uint32_t depth) { return (position & depth) == 0 ? 1 : 0; }

}  // namespace

void Rings::put(uint32_t position, const Submission& entry) const {
  std::memcpy(sq + index(position) * sizeof entry, &entry, sizeof entry);
}

Submission Rings::submission(uint32_t position) const {
  Submission entry;
  std::memcpy(&entry, sq + index(position) * sizeof entry, sizeof entry);
  return entry;
}

void Rings::put(uint32_t position, const Completion& entry) const {
  std::byte* place = cq + index(position) * sizeof entry;
  std::memcpy(place, &entry, status_offset);
  status_word(place).store(entry.status_and_phase | phase_at(position, depth),
                           std::memory_order_release);
}

bool Rings::take(uint32_t position, Completion& entry) const {
  std::byte* place = cq + index(position) * sizeof entry;
  const uint16_t status = status_word(place).load(std::memory_order_acquire);
  if ((status & 1) != phase_at(position, depth)) return false;
  std::memcpy(&entry, place, status_offset);
  entry.status_and_phase = status;
  return true;
}

void Rings::ring(uint32_t& doorbell, uint32_t position) const {
  std::atomic_ref(doorbell).store(index(position), std::memory_order_release);
}

uint32_t Rings::read(uint32_t& doorbell) const {
  return index(std::atomic_ref(doorbell).load(std::memory_order_acquire));
}

}  // namespace softdpu::nvme
