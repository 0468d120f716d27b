// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_dma.h>
#include <gmock/gmock.h>

#include "support/doca_engine.hpp"
#include "support/doca_memory.hpp"
#include "support/pattern.hpp"

namespace softdpu::test {

using Bytes = std::vector<uint8_t>;

inline Bytes slice(const Bytes& bytes, size_t offset, size_t length) {
  return {bytes.data() + offset, bytes.data() + offset + length};
}

/// A running DMA context, with all that it needs.
struct Copier {
  static constexpr uint32_t task_count = 8;

  explicit Copier(uint32_t tasks = task_count) {
    EXPECT_OK(doca_dma_create(dev.get(), &dma));
    context = doca_dma_as_ctx(dma);
    engine.connect(context);
    log.listen_to(context);
    EXPECT_OK(
        doca_dma_task_memcpy_set_conf(dma, CallbackLog::succeeded, CallbackLog::failed, tasks));
    EXPECT_OK(doca_ctx_start(context));
  }
  ~Copier() {
    engine.stop(context);
    EXPECT_OK(doca_dma_destroy(dma));
  }

  Buf source(const Mmap& mmap, size_t offset, size_t length) const {
    return full_buf(inventory.get(), mmap.get(), offset, length);
  }
  Buf room(const Mmap& mmap, size_t offset, size_t length) const {
    return empty_buf(inventory.get(), mmap.get(), offset, length);
  }

  doca_task* new_task(const Buf& from, const Buf& to, uint64_t tag = 0) const {
    doca_dma_task_memcpy* task = nullptr;
    EXPECT_OK(doca_dma_task_memcpy_alloc_init(dma, from.get(), to.get(), {.u64 = tag}, &task));
    return doca_dma_task_memcpy_as_task(task);
  }

  /// Runs one task and gives its status. After a failure it starts the context again.
  doca_error_t copy(const Buf& from, const Buf& to) {
    log.endings.clear();
    EXPECT_OK(doca_task_submit(new_task(from, to)));
    if (!engine.run_until([&] { return !log.endings.empty(); })) return DOCA_ERROR_TIME_OUT;
    if (log.endings[0].status != DOCA_SUCCESS) {
      EXPECT_TRUE(engine.run_until([&] { return state_of(context) == DOCA_CTX_STATE_IDLE; }));
      EXPECT_OK(doca_ctx_start(context));
    }
    return log.endings[0].status;
  }

  Dev dev = open_device();
  Inventory inventory = started_inventory(128);
  Engine engine;
  CallbackLog log;
  doca_dma* dma = nullptr;
  doca_ctx* context = nullptr;
};

}  // namespace softdpu::test
