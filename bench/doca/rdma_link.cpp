// SPDX-License-Identifier: Apache-2.0
#include "doca/rdma_link.hpp"

namespace softdpu::bench {

doca_rdma_connection* connect_rdma(Run& run, doca_rdma* rdma) {
  const void* ours = nullptr;
  size_t size = 0;
  doca_rdma_connection* connection = nullptr;
  MUST(doca_rdma_export(rdma, &ours, &size, &connection));
  run.send({static_cast<const char*>(ours), size});
  const std::string theirs = run.receive();
  MUST(doca_rdma_connect(rdma, theirs.data(), theirs.size(), connection));
  return connection;
}

RdmaLink::RdmaLink(Run& run, const Device& device, Traffic traffic) : Link(run, device, traffic) {
  MUST(doca_rdma_create(device.get(), Into(rdma_)));
  doca_rdma* rdma = rdma_.get();
  MUST(doca_rdma_set_max_num_connections(rdma, 1 + run.settings.idle_connections));
  MUST(doca_rdma_task_send_set_conf(rdma, Sender::on_success, Sender::on_error,
                                    run.settings.window));
  MUST(doca_rdma_task_receive_set_conf(rdma, Receiver::on_success, Receiver::on_error,
                                       receiver.depth()));
  device.start(doca_rdma_as_ctx(rdma));
  doca_rdma_connection* busy = connect_rdma(run, rdma);
  for (size_t i = 0; i < run.settings.idle_connections; ++i) connect_rdma(run, rdma);

  if (receives_) {
    receiver.post_tasks([&](doca_buf* destination) {
      doca_rdma_task_receive* task = nullptr;
      MUST(doca_rdma_task_receive_allocate_init(rdma, destination, {}, &task));
      return doca_rdma_task_receive_as_task(task);
    });
  }
  if (sends_) {
    sender.allocate_tasks([&](doca_buf* source, size_t) {
      doca_rdma_task_send* task = nullptr;
      MUST(doca_rdma_task_send_allocate_init(rdma, busy, source, {}, &task));
      return doca_rdma_task_send_as_task(task);
    });
  }
  meet();
}

RdmaLink::~RdmaLink() {
  finish();
  device_.stop(doca_rdma_as_ctx(rdma_.get()));
}

}  // namespace softdpu::bench
