// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_dma.h>

#include "doca/sender.hpp"

namespace softdpu::bench {

/// A DMA context whose messages go to `destinations`, which may be local or imported.
class Copier {
 public:
  Copier(Run& run, const Device& device, const Buffers& destinations)
      : device_(device), sender_(run, device) {
    MUST(doca_dma_create(device.get(), Into(dma_)));
    MUST(doca_dma_task_memcpy_set_conf(dma_.get(), Sender::on_success, Sender::on_error,
                                       run.settings.window));
    device.start(doca_dma_as_ctx(dma_.get()));
    const auto allocate = [&](doca_buf* source, size_t slot) {
      doca_dma_task_memcpy* task = nullptr;
      MUST(doca_dma_task_memcpy_alloc_init(dma_.get(), source, destinations.as_destination(slot),
                                           {}, &task));
      return doca_dma_task_memcpy_as_task(task);
    };
    sender_.allocate_tasks(allocate, &destinations);
  }
  ~Copier() {
    sender_.free_tasks();
    device_.stop(doca_dma_as_ctx(dma_.get()));
  }

  void copy(uint64_t count) { sender_.send_all(count); }

 private:
  const Device& device_;
  Sender sender_;
  Owned<doca_dma, doca_dma_destroy> dma_;
};

}  // namespace softdpu::bench
