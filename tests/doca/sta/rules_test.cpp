// SPDX-License-Identifier: Apache-2.0
#include "doca/sta/target.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

RULE_CASE_F(StaContexts, StartingAnIoContextFirst, "sta.set-up") {
  if (!faulty) doca_ctx_start(doca_sta_as_ctx(sta));
  doca_ctx_start(doca_sta_io_as_ctx(io));
}

RULE_CASE_F(StaContexts, StartingWithNoNonOffloadTasks, "sta.set-up") {
  start();
  doca_sta_io* bare = nullptr;
  doca_sta_io_create(sta, &bare);
  io_engine.connect(doca_sta_io_as_ctx(bare));
  doca_sta_io_non_offload_register_cb(bare, Journal::on_command, {.ptr = &journal});
  doca_sta_io_task_non_offload_set_rdma_write_send_conf(bare, succeeded, failed);
  if (!faulty) doca_sta_io_task_non_offload_set_rdma_read_conf(bare, succeeded, failed);
  doca_ctx_start(doca_sta_io_as_ctx(bare));
  doca_ctx_stop(doca_sta_io_as_ctx(bare));
  doca_sta_io_destroy(bare);
}

RULE_CASE_F(StaContexts, MakingTooManyIoContexts, "sta.limit") {
  doca_sta_set_max_sta_io(sta, faulty ? 1 : 2);
  doca_sta_io* second = nullptr;
  if (doca_sta_io_create(sta, &second) == DOCA_SUCCESS) doca_sta_io_destroy(second);
}

RULE_CASE_F(StaTarget, CountingTheSqSizeFromOne, "sta.value") {
  doca_sta_io_qp_connect_set_sq_size(io, connect().qp, faulty ? 128 : 127);
}

RULE_CASE_F(StaContexts, AddingADeviceTwice, "sta.duplicate") {
  second = open_device(faulty ? 0 : 1);
  doca_sta_add_dev(sta, second.get());
}

RULE_CASE_F(StaTarget, JoiningASubsystemThatLacksTheDevice, "sta.mismatch") {
  doca_sta_subs_handle* other = nullptr;
  doca_sta_subsystem_create(sta, "nqn.other", &other);
  if (!faulty) doca_sta_subsystem_add_dev(other, dev.get());
  doca_sta_io_qp_add_subsystem(io, other, connect(nullptr).qp);
}

RULE_CASE_F(StaWithProgramDrive, DestroyingABackEndWithAQueue, "sta.in-use") {
  remove(space);
  if (!faulty) remove(drive.handle);
  doca_sta_be_destroy(back_end);
}

RULE_CASE_F(StaTarget, AddingADeviceAfterANamespace, "sta.device-after-namespace") {
  doca_sta_subs_handle* other = nullptr;
  doca_sta_subsystem_create(sta, "nqn.other", &other);
  if (faulty) doca_sta_subsystem_add_ns(other, 1, 512, 1, back_end, &space);
  doca_sta_subsystem_add_dev(other, dev.get());
}

RULE_CASE_F(StaTarget, AddingAQueueOfOddDepth, "sta.queue-layout") {
  ProgramDrive drive(dev.get(), faulty ? 100 : 128);
  if (drive.add_to(back_end) == DOCA_SUCCESS) remove(drive.handle);
}

RULE_CASE_F(StaContexts, AnAllocatorWithNoMemory, "sta.allocator") {
  const doca_sta_zmalloc_cb_t empty = [](size_t, size_t, uint64_t*) -> void* { return nullptr; };
  doca_sta_mem_allocator_register(sta, faulty ? empty : softdpu_nvme_zmalloc, softdpu_nvme_free,
                                  softdpu_nvme_vtophys);
  doca_ctx_start(doca_sta_as_ctx(sta));
}

RULE_CASE_F(StaTarget, DestroyingAConnectedQp, "sta.qp-phase") {
  doca_sta_qp_handle* qp = connect().qp;
  if (faulty) doca_sta_io_qp_destroy(io, qp);
  close(qp);
}

RULE_CASE_F(StaTarget, AcceptingAnIdThatIsNoRequest, "sta.cm-id") {
  if (!faulty) hosts.emplace_back(where());
  rdma_cm_id* id = faulty ? side.routed(where()).release() : next_request();
  doca_sta_qp_handle* qp = nullptr;
  if (doca_sta_io_qp_connect(io, dev.get(), id, nullptr, 0, nullptr, &qp) == DOCA_SUCCESS)
    close(qp);
}

RULE_CASE_F(StaTarget, AnsweringACommandTwice, "sta.command") {
  connect().send(Request(write_zeroes_opcode));
  const Passed passed = next_passed();
  Ending first, second;
  doca_sta_producer_task_send* again = new_task(Step::send, passed, second);
  submit(new_task(Step::send, passed, first));
  if (faulty) submit(again);
  doca_task_free(doca_sta_producer_send_task_as_task(again));
  await(io_engine, first);
}

RULE_CASE_F(StaWithProgramDrive, ADriveThatInventsACompletion, "sta.drive") {
  Host& host = connect();
  host.send(Request(flush_opcode));
  const uint16_t id = drive.take().id();
  if (faulty) drive.complete(id + 1);
  drive.complete(id);
  host.receive();
}

RULE_CASE_F(StaWithFile, DestroyingAControllerThatStaUses, "nvme.queue-in-use") {
  if (faulty) softdpu_nvme_destroy(drive.get());
}

}  // namespace
}  // namespace softdpu::test
