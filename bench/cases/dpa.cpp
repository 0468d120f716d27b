// SPDX-License-Identifier: Apache-2.0
#include "cases.hpp"
#include "doca/dpa_link.hpp"

namespace softdpu::bench {

void dpa_ping(Run& run) {
  const Device device(run);
  DpaLink link(run, device);
  if (run.leads()) run.measure([&](uint64_t count) { link.ping(count); });
}

void dpa_launch_burst(Run& run) {
  const Device device(run);
  const Dpa dpa = start_dpa(device);
  const SyncEvent done = start_kernels_event(device, dpa);
  doca_dpa_dev_uintptr_t counter = 0;
  uint64_t number = 0, batch = 0, launched = 0;
  const auto bytes = std::as_writable_bytes(std::span(&number, 1));
  MUST(doca_dpa_mem_alloc(dpa.get(), sizeof number, &counter));
  run.measure([&](uint64_t count) {
    run.fill(bytes, ++batch);
    MUST(doca_dpa_h2d_memcpy(dpa.get(), counter, &number, sizeof number));
    for (uint64_t i = 0; i < count; ++i) {
      MUST(doca_dpa_kernel_launch_update_add(dpa.get(), nullptr, 0, done.get(), 1, launch_ranks,
                                             add_one_for_each_rank, counter));
    }
    launched += count;
    MUST(doca_sync_event_wait_gt(done.get(), launched - 1, UINT64_MAX));
    MUST(doca_dpa_d2h_memcpy(dpa.get(), &number, counter, sizeof number));
    number -= count * launch_ranks;
    if (run.settings.verify) run.check(bytes, batch);
  });
  MUST(doca_dpa_mem_free(dpa.get(), counter));
}

void dpa_rpc(Run& run) {
  const Device device(run);
  const Dpa dpa = start_dpa(device);
  uint64_t number = 0, batch = 0;
  const auto bytes = std::as_writable_bytes(std::span(&number, 1));
  run.measure([&](uint64_t count) {
    run.fill(bytes, ++batch);
    for (uint64_t i = 0; i < count; ++i) MUST(doca_dpa_rpc(dpa.get(), add_one, &number, number));
    number -= count;
    if (run.settings.verify) run.check(bytes, batch);
  });
}

}  // namespace softdpu::bench
