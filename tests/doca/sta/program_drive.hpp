// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_sta_be.h>
#include <doca_sta_mem.h>
#include <softdpu/nvme.h>

#include <atomic>

#include "doca/sta/nvme_bytes.hpp"
#include "support/doca_memory.hpp"
#include "support/eventually.hpp"

namespace softdpu::test {

/// An allocator whose bus addresses are no pointers, and whose pages are not in order on the bus.
struct ScatteredBus {
  static constexpr uint64_t scramble = uint64_t{1} << 60 | 0x3000;
  static inline int allocations = 0;

  static void* allocate(size_t size, size_t alignment, uint64_t* address) {
    void* memory = softdpu_nvme_zmalloc(size, alignment, nullptr);
    *address = translate(memory, 1);
    ++allocations;
    return memory;
  }
  static void free(void* memory) {
    softdpu_nvme_free(memory);
    --allocations;
  }
  static uint64_t translate(const void* memory, uint32_t size) {
    const auto address = reinterpret_cast<uintptr_t>(memory);
    return address % 4096 + size > 4096 ? DOCA_STA_VTOPHYS_ERROR : address ^ scramble;
  }
  static uint8_t* memory_at(uint64_t address) {
    return reinterpret_cast<uint8_t*>(address ^ scramble);
  }
};

/// A program's own NVMe controller on that bus. The test works it by hand, one step at a time.
class ProgramDrive {
 public:
  ProgramDrive(doca_dev* dev, uint32_t depth)
      : depth_(depth),
        sq_(depth * 64),
        cq_(depth * 16),
        doorbells_(16),
        sq(started_mmap(dev, sq_)),
        cq(started_mmap(dev, cq_)),
        doorbells(started_mmap(dev, doorbells_)) {}

  doca_error_t add_to(doca_sta_be_handle* back_end) {
    return doca_sta_be_add_queue(back_end, sq.get(), doorbells.get(), 8, cq.get(), doorbells.get(),
                                 12, &handle);
  }

  /// How many submissions it has not taken.
  uint32_t unread() { return (doorbell(2) - sq_head_) % depth_; }

  Request take() {
    if (!eventually([&] { return unread() != 0; })) throw std::runtime_error("no submission");
    Request request(0);
    std::memcpy(request.bytes.data(), &sq_[sq_head_++ % depth_ * 64], 64);
    return request;
  }

  void complete(uint16_t id, uint16_t status = 0, uint32_t result = 0) {
    EXPECT_TRUE(eventually([&] { return (cq_tail_ + 1) % depth_ != doorbell(3); }));
    uint8_t* entry = &cq_[cq_tail_ % depth_ * 16];
    std::memcpy(entry, Reply(id).set(0, 4, result).set(8, 2, sq_head_ % depth_).bytes.data(), 14);
    const uint16_t phase = cq_tail_++ / depth_ % 2 == 0 ? 1 : 0;
    std::atomic_ref(*reinterpret_cast<uint16_t*>(entry + 14))
        .store(status << 1 | phase, std::memory_order_release);
  }

  static void fill(const Request& request, const Bytes& data) {
    for (size_t at = 0; at < data.size(); at += 4096)
      std::memcpy(page(request, data.size(), at), &data[at],
                  std::min<size_t>(4096, data.size() - at));
  }

  static Bytes contents(const Request& request, size_t length) {
    Bytes data(length);
    for (size_t at = 0; at < length; at += 4096)
      std::memcpy(&data[at], page(request, length, at), std::min<size_t>(4096, length - at));
    return data;
  }

 private:
  uint32_t doorbell(size_t index) {
    return std::atomic_ref(doorbells_[index]).load(std::memory_order_acquire);
  }

  static uint8_t* page(const Request& request, size_t length, size_t at) {
    uint64_t address = request.get(at == 0 ? 24 : 32, 8);
    if (at != 0 && length > 8192) {
      const size_t into_list = (at / 4096 - 1) * 8;
      EXPECT_LT(address % 4096 + into_list, 4096) << "the list runs off its page";
      std::memcpy(&address, ScatteredBus::memory_at(address) + into_list, 8);
    }
    EXPECT_EQ(address % 4096, 0);
    return ScatteredBus::memory_at(address);
  }

  uint32_t depth_, sq_head_ = 0, cq_tail_ = 0;
  Bytes sq_, cq_;
  std::vector<uint32_t> doorbells_;

 public:
  Mmap sq, cq, doorbells;
  doca_sta_be_q_handle* handle = nullptr;
};

}  // namespace softdpu::test
