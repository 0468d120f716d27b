// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_dpa.h>
#include <doca_sync_event.h>

#include "doca/rdma_link.hpp"

// dpacc defines these, from dpa_kernels.c.
extern "C" {
extern doca_dpa_app* bench_app;
extern doca_dpa_func_t open_relay, start_relay, relay_thread, add_one, add_one_for_each_rank;
}

namespace softdpu::bench {

using Dpa = Owned<doca_dpa, doca_dpa_destroy>;

Dpa start_dpa(const Device& device);

using SyncEvent = Owned<doca_sync_event, doca_sync_event_destroy>;

/// One that kernels update and the CPU waits on.
SyncEvent start_kernels_event(const Device& device, const Dpa& dpa);

/// A DPA thread, with an RDMA connection to the other process's. The follower's answers by itself.
class DpaLink {
 public:
  DpaLink(Run& run, const Device& device);
  ~DpaLink();

  /// The leader's part. The host sleeps through all `count` round trips.
  void ping(uint64_t count);

 private:
  void start_thread();
  void start_rdma(const Device& device);

  Run& run_;
  Dpa dpa_;
  doca_dpa_dev_uintptr_t state_ = 0;
  Owned<doca_mmap, doca_mmap_destroy> mmap_;
  SyncEvent done_;
  Owned<doca_dpa_thread, doca_dpa_thread_destroy> thread_;
  Owned<doca_dpa_completion, doca_dpa_completion_destroy> completion_;
  Rdma rdma_;
  uint64_t batches_ = 0;
};

}  // namespace softdpu::bench
