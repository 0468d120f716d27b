// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa_link.hpp"

#include "doca/dpa_state.h"

namespace softdpu::bench {

Dpa start_dpa(const Device& device) {
  Dpa dpa;
  MUST(doca_dpa_create(device.get(), Into(dpa)));
  MUST(doca_dpa_set_app(dpa.get(), bench_app));
  MUST(doca_dpa_start(dpa.get()));
  return dpa;
}

SyncEvent start_kernels_event(const Device& device, const Dpa& dpa) {
  SyncEvent event;
  MUST(doca_sync_event_create(Into(event)));
  MUST(doca_sync_event_add_publisher_location_dpa(event.get(), dpa.get()));
  MUST(doca_sync_event_add_subscriber_location_cpu(event.get(), device.get()));
  MUST(doca_sync_event_start(event.get()));
  return event;
}

DpaLink::DpaLink(Run& run, const Device& device) : run_(run), dpa_(start_dpa(device)) {
  relay state{};
  MUST(doca_dpa_mem_alloc(dpa_.get(), sizeof state, &state_));
  MUST(doca_mmap_create(Into(mmap_)));
  MUST(doca_mmap_set_dpa_memrange(mmap_.get(), dpa_.get(), state_, sizeof state));
  MUST(doca_mmap_set_permissions(mmap_.get(), DOCA_ACCESS_FLAG_LOCAL_READ_WRITE));
  MUST(doca_mmap_start(mmap_.get()));

  done_ = start_kernels_event(device, dpa_);

  start_thread();
  start_rdma(device);
  MUST(doca_rdma_connection_get_id(connect_rdma(run, rdma_.get()), &state.connection));
  MUST(doca_rdma_get_dpa_handle(rdma_.get(), &state.rdma));
  MUST(doca_dpa_completion_get_dpa_handle(completion_.get(), &state.completion));
  MUST(doca_sync_event_get_dpa_handle(done_.get(), dpa_.get(), &state.done_event));
  MUST(doca_mmap_dev_get_dpa_handle(mmap_.get(), device.get(), &state.mmap));
  MUST(doca_dpa_h2d_memcpy(dpa_.get(), state_, &state, sizeof state));

  uint64_t unused = 0;
  MUST(doca_dpa_rpc(dpa_.get(), open_relay, &unused, state_));
  MUST(doca_dpa_thread_run(thread_.get()));
  run.meet();
}

DpaLink::~DpaLink() {
  run_.meet();
  thread_.reset();
  run_.meet();
  MUST(doca_ctx_stop(doca_rdma_as_ctx(rdma_.get())));
  mmap_.reset();
  MUST(doca_dpa_mem_free(dpa_.get(), state_));
}

void DpaLink::ping(uint64_t count) {
  uint64_t number = 0, unused = 0;
  const auto bytes = std::as_writable_bytes(std::span(&number, 1));
  run_.fill(bytes, batches_);
  MUST(doca_dpa_rpc(dpa_.get(), start_relay, &unused, state_, number, count));
  MUST(doca_sync_event_wait_gt(done_.get(), batches_, UINT64_MAX));
  if (run_.settings.verify) {
    // Each message is the one before plus 1, so the last is right only if all were.
    MUST(doca_dpa_d2h_memcpy(dpa_.get(), &number, state_ + offsetof(relay, inbox), sizeof number));
    number -= 2 * count - 1;
    run_.check(bytes, batches_);
  }
  ++batches_;
}

void DpaLink::start_thread() {
  constexpr unsigned entries = 16;
  MUST(doca_dpa_thread_create(dpa_.get(), Into(thread_)));
  MUST(doca_dpa_thread_set_func_arg(thread_.get(), relay_thread, state_));
  MUST(doca_dpa_thread_start(thread_.get()));
  MUST(doca_dpa_completion_create(dpa_.get(), entries, Into(completion_)));
  MUST(doca_dpa_completion_set_thread(completion_.get(), thread_.get()));
  MUST(doca_dpa_completion_start(completion_.get()));
}

void DpaLink::start_rdma(const Device& device) {
  MUST(doca_rdma_create(device.get(), Into(rdma_)));
  MUST(doca_ctx_set_datapath_on_dpa(doca_rdma_as_ctx(rdma_.get()), dpa_.get()));
  MUST(doca_rdma_dpa_completion_attach(rdma_.get(), completion_.get()));
  MUST(doca_ctx_start(doca_rdma_as_ctx(rdma_.get())));
}

}  // namespace softdpu::bench
