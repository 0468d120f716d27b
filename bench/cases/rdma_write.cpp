// SPDX-License-Identifier: Apache-2.0
#include "cases.hpp"
#include "doca/rdma_link.hpp"
#include "harness/one_sided.hpp"

namespace softdpu::bench {
namespace {

enum class Owner { polls, sleeps };

void write_by_rdma(Run& run, const Device& device, doca_rdma* rdma,
                   doca_rdma_connection* connection) {
  const Buffers remote(device, Layout(run.settings), run.receive());
  Sender sender(run, device);
  const auto allocate = [&](doca_buf* source, size_t slot) {
    doca_rdma_task_write* task = nullptr;
    MUST(doca_rdma_task_write_allocate_init(rdma, connection, source, remote.as_destination(slot),
                                            {}, &task));
    return doca_rdma_task_write_as_task(task);
  };
  sender.allocate_tasks(allocate, &remote);
  measure_writes(run, [&](uint64_t count) { sender.send_all(count); });
  sender.free_tasks();
}

void own_rdma_memory(Run& run, const Device& device, Owner owner) {
  const Memory memory{Layout(run.settings)};
  const Buffers buffers(device, memory, DOCA_ACCESS_FLAG_RDMA_WRITE);
  run.send(buffers.describe(doca_mmap_export_rdma, device));
  owner == Owner::polls ? undergo_writes(run, memory, device.poller())
                        : undergo_writes(run, memory);
}

void rdma_write(Run& run, Owner owner) {
  const Device device(run);
  Rdma rdma;
  MUST(doca_rdma_create(device.get(), Into(rdma)));
  MUST(doca_rdma_set_permissions(rdma.get(), DOCA_ACCESS_FLAG_RDMA_WRITE));
  MUST(doca_rdma_task_write_set_conf(rdma.get(), Sender::on_success, Sender::on_error,
                                     run.settings.window));
  device.start(doca_rdma_as_ctx(rdma.get()));
  doca_rdma_connection* connection = connect_rdma(run, rdma.get());
  run.leads() ? write_by_rdma(run, device, rdma.get(), connection)
              : own_rdma_memory(run, device, owner);
  device.stop(doca_rdma_as_ctx(rdma.get()));
}

}  // namespace

void rdma_write_polling(Run& run) { rdma_write(run, Owner::polls); }
void rdma_write_sleeping(Run& run) { rdma_write(run, Owner::sleeps); }

}  // namespace softdpu::bench
