// SPDX-License-Identifier: Apache-2.0
// The commands that are passed up, and the tasks that answer them.

#include "doca/sta/target.hpp"

namespace softdpu::test {
namespace {

using StaNonOffload = StaWithFile;

TEST_F(StaNonOffload, ConnectBindsTheQueueAndOneHeadServesBothPaths) {
  Link& host = connect(nullptr);
  host.send(host.transfer(read_opcode, 0, 512));
  EXPECT_OK(perform(Step::send, next_passed(), 0x0c));
  EXPECT_EQ(host.receive().sq_head(), 1);

  const Request request =
      Request(fabrics_opcode, 1).id(77).set(42, 2, 5).set(44, 2, 3).carrying(pattern(1024, 1));
  host.send(request);
  const Passed passed = next_passed();
  EXPECT_EQ(passed.qp, host.qp);
  EXPECT_EQ(Bytes(passed.command, passed.command + 64),
            Bytes(request.bytes.begin(), request.bytes.begin() + 64));
  EXPECT_TRUE(passed.valid);
  EXPECT_EQ(passed.data(), pattern(1024, 1));
  ASSERT_OK(doca_sta_io_qp_add_subsystem(io, subsystem, host.qp));
  ASSERT_OK(doca_sta_io_qp_connect_set_sq_size(io, host.qp, 3));
  EXPECT_OK(perform(Step::send, passed));
  EXPECT_EQ(host.receive().bytes, Reply(77).set(8, 2, 2).bytes);

  for (const uint16_t head : {3, 0, 1}) {
    host.send(host.transfer(read_opcode, 0, 512));
    const Reply reply = host.receive();
    EXPECT_EQ(reply.sq_head(), head);
    EXPECT_EQ(reply.queue_id(), 5);
  }
  EXPECT_EQ(counted("non_offloaded_reads"), 1);
  EXPECT_EQ(counted("offloaded_reads"), 3);
}

TEST_F(StaNonOffload, AllButPlainReadsWritesAndFlushesOfMappedNamespacesComeUp) {
  Host& host = connect();
  const Request write = Request(write_opcode).blocks(0, 1).carrying(Bytes(512, 1));
  for (const Request& request :
       {Request(dataset_opcode).carrying(Bytes(16)), Request(write_zeroes_opcode).keyed(0, 0, 0),
        Request(0x7e), Request(write).set(1, 1, 0x42), Request(write).set(4, 4, 2),
        Request(flush_opcode, 0xffffffff), Request(flush_opcode, 0)}) {
    host.send(request);
    const Passed passed = next_passed();
    EXPECT_EQ(passed.command[0], request.bytes[0]);
    EXPECT_EQ(passed.length, request.bytes.size() - 64);
    EXPECT_EQ(passed.payload == nullptr, passed.length == 0);
    EXPECT_OK(perform(Step::write_send, passed, status::invalid_namespace));
    EXPECT_EQ(host.receive().status(), status::invalid_namespace);
  }
  EXPECT_EQ(counted("non_offloaded_writes"), 2);
  EXPECT_EQ(counted("non_offloaded_others"), 5);
  EXPECT_EQ(counted("submitted") + counted("rdma_writes"), 0);
}

TEST_F(StaNonOffload, AReadTaskFetchesTheHostsDataAndAWriteSendReturnsThePrograms) {
  Host& host = connect();
  expect_service(host);  // leaves data in the staging memory
  host.put(pattern(70001, 2));
  host.send(Request(0x83).keyed(host.address(), 70001, host.key()));
  const Passed passed = next_passed();
  EXPECT_FALSE(passed.valid);
  EXPECT_TRUE(passed.data() == Bytes(70001));

  EXPECT_OK(perform(Step::read, passed));
  EXPECT_TRUE(passed.data() == pattern(70001, 2));

  std::memcpy(passed.payload, pattern(70001, 3).data(), 70001);
  EXPECT_OK(perform(Step::write_send, passed));
  EXPECT_EQ(host.receive().status(), status::success);
  EXPECT_TRUE(host.data(70001) == pattern(70001, 3));
}

TEST_F(StaNonOffload, ASendTaskMovesNoData) {
  Host& host = connect();
  host.put(pattern(512, 1));
  host.send(Request(0x82).keyed(host.address(), 512, host.key()));

  EXPECT_OK(perform(Step::send, next_passed(), status::invalid_opcode));

  EXPECT_EQ(host.receive().status(), status::invalid_opcode);
  EXPECT_EQ(host.data(512), pattern(512, 1));
}

TEST_F(StaNonOffload, ACommandStaysIntactUntilItsResponsesCallbackReturns) {
  Host& host = connect();
  host.send(Request(dataset_opcode).id(9).carrying(pattern(4096, 1)));
  const Passed passed = next_passed();
  EXPECT_OK(perform(Step::read, passed));
  Ending ending{.then = [&] {
    for (int i = 0; i < 200; ++i)
      EXPECT_EQ(host.ask(Request(write_opcode).blocks(0, 1).carrying(Bytes(512))), status::success);
    EXPECT_EQ(passed.id(), 9);
    EXPECT_EQ(passed.data(), pattern(4096, 1));
  }};

  ASSERT_OK(submit(new_task(Step::send, passed, ending)));

  EXPECT_EQ(host.receive().id(), 9);
  EXPECT_OK(await(io_engine, ending));
}

TEST_F(StaNonOffload, TasksAreNeverRefusedForLackOfProgress) {
  Host& host = connect();
  for (int lap = 0; lap < 3; ++lap) {
    for (uint16_t id = 0; id < Host::depth; ++id) host.send(Request(write_zeroes_opcode).id(id));
    ASSERT_TRUE(io_engine.sleep_until([&] { return journal.passed.size() == Host::depth; }));
    std::vector<Ending> endings(Host::depth);

    for (Ending& ending : endings) ASSERT_OK(submit(new_task(Step::send, next_passed(), ending)));

    for (uint16_t id = 0; id < Host::depth; ++id) EXPECT_EQ(host.receive().id(), id);
    for (const Ending& ending : endings) EXPECT_OK(await(io_engine, ending));
  }
}

TEST_F(StaNonOffload, ATaskFreedInFlightStillGivesItsCommandBack) {
  Host& host = connect();
  for (int i = 0; i < 200; ++i) {  // more than the queue has places for
    host.send(Request(write_zeroes_opcode));
    Ending never;
    doca_sta_producer_task_send* task = new_task(Step::send, next_passed(), never);
    ASSERT_OK(submit(task));
    doca_task_free(doca_sta_producer_send_task_as_task(task));
    host.receive();
  }
  EXPECT_EQ(take_broken_rule(), "task.freed-in-flight");
}

TEST_F(StaNonOffload, AFailedReadIsFollowedByAFailedSendAndACleanClose) {
  Link& host = connect();
  host.send(Request(dataset_opcode).keyed(host.address(), 16, host.key() ^ 0x55));
  const Passed passed = next_passed();

  EXPECT_EQ(perform(Step::read, passed), DOCA_ERROR_IO_FAILED);
  EXPECT_EQ(perform(Step::send, passed, status::internal), DOCA_ERROR_IO_FAILED);

  close(host.qp);
  EXPECT_EQ(journal.transport_errors.size(), 1);
  expect_refused_access();
}

TEST_F(StaNonOffload, TheProgramNeverHoldsMoreThanTheLimitYetHearsEveryConnection) {
  uint32_t limit = 0;
  ASSERT_OK(doca_sta_get_max_io_num_per_dev(sta, &limit));
  const uint32_t queues = limit / Host::depth + 1;
  for (uint32_t i = 0; i < queues; ++i) {
    Host& host = connect();
    for (uint32_t id = 0; id < Host::depth; ++id) host.send(Request(write_zeroes_opcode));
  }
  ASSERT_TRUE(eventually([&] { return counted("capsules") == queues * Host::depth; }));
  io_engine.drain();

  EXPECT_LE(journal.passed.size(), limit);
  for (const Link& host : hosts) {
    EXPECT_TRUE(std::any_of(journal.passed.begin(), journal.passed.end(),
                            [&](const Passed& passed) { return passed.qp == host.qp; }));
  }
  std::vector<Ending> endings(queues * Host::depth);
  for (Ending& ending : endings) ASSERT_OK(submit(new_task(Step::send, next_passed(), ending)));
  for (const Ending& ending : endings) EXPECT_OK(await(io_engine, ending));
}

}  // namespace
}  // namespace softdpu::test
