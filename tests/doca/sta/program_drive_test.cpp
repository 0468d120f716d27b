// SPDX-License-Identifier: Apache-2.0
// The engine as the host of a controller that the program serves.

#include "doca/sta/target.hpp"

namespace softdpu::test {
namespace {

using StaProgramDrive = StaWithProgramDrive;

TEST_F(StaProgramDrive, CommandsAreRewrittenWithBusAddressesForLapAfterLap) {
  Host& host = connect();
  for (const size_t length : {512UL, 4096UL, 4608UL, 8192UL, 8704UL, 65536UL, mebibyte}) {
    SCOPED_TRACE(length);
    host.put(pattern(length, 1));
    host.send(host.transfer(write_opcode, 0x123456789a, length)
                  .force_unit_access()
                  .set(16, 8, 0xbad)
                  .id(0xfedc));
    const Request write = drive.take();
    Request expected = Request(write_opcode, 7)
                           .blocks(0x123456789a, length / 512)
                           .force_unit_access()
                           .id(write.id());
    EXPECT_EQ(write.bytes,
              expected.set(24, 8, write.get(24, 8)).set(32, 8, write.get(32, 8)).bytes);
    EXPECT_TRUE(ProgramDrive::contents(write, length) == pattern(length, 1));
    drive.complete(write.id(), 0, 0x5a5a);
    const Reply reply = host.receive();
    EXPECT_EQ(std::tuple(reply.id(), reply.get(14, 2), reply.get(0, 8)),
              std::tuple(0xfedc, 0, 0x5a5a));

    host.send(host.transfer(read_opcode, 0, length));
    const Request read = drive.take();
    ProgramDrive::fill(read, pattern(length, 2));
    drive.complete(read.id());
    EXPECT_EQ(host.receive().status(), status::success);
    EXPECT_TRUE(host.data(length) == pattern(length, 2));
  }
  EXPECT_EQ(counts_from(doca_sta_get_be_queue_mapping_info, drive.handle)["direct"], 0);
}

TEST_F(StaProgramDrive, AQueueHoldsOneFewerThanItsDepthAndCompletesInAnyOrder) {
  Host& host = connect();
  for (uint16_t id = 100; id < 105; ++id) host.send(Request(flush_opcode).id(id));
  ASSERT_TRUE(eventually([&] { return counted("capsules") == 5; }));
  EXPECT_EQ(drive.unread(), 3);
  const std::array first{drive.take(), drive.take(), drive.take()};

  drive.complete(first[2].id(), status::write_fault);
  const Reply reply = host.receive();
  EXPECT_EQ(std::pair(reply.id(), reply.status()),
            (std::pair<uint16_t, uint16_t>(102, status::write_fault)));
  drive.complete(drive.take().id());
  drive.complete(drive.take().id());
  drive.complete(first[0].id());
  drive.complete(first[1].id());

  for (const uint16_t id : {103, 104, 100, 101}) EXPECT_EQ(host.receive().id(), id);
}

TEST_F(StaProgramDrive, ABusyQueueLeavesWorkToTheOthersOfItsBackEnd) {
  ProgramDrive second(dev.get(), 2);
  ASSERT_OK(second.add_to(back_end));
  Host& host = connect();
  host.send(Request(flush_opcode).id(1));
  const Request held = drive.take();

  for (uint16_t id = 2; id < 6; ++id) {
    host.send(Request(flush_opcode).id(id));
    second.complete(second.take().id());
    EXPECT_EQ(host.receive().id(), id);
  }

  drive.complete(held.id());
  EXPECT_EQ(host.receive().id(), 1);
  remove(second.handle);
}

TEST_F(StaProgramDrive, ACompletionForNoCommandIsAnErrorOfTheBackEndUnit) {
  Host& host = connect();
  host.send(Request(flush_opcode));
  const Request request = drive.take();

  drive.complete(999);
  drive.complete(request.id());

  EXPECT_EQ(host.receive().status(), status::success);
  ASSERT_TRUE(main_engine.sleep_until([&] { return !journal.unit_errors.empty(); }));
  EXPECT_FALSE(journal.unit_errors[0].fatal);
  EXPECT_EQ(journal.unit_errors[0].unit, units()[0]);
  EXPECT_EQ(take_broken_rule(), "sta.drive");
}

TEST_F(StaProgramDrive, AClosedConnectionsBufferStaysTheDrivesUntilItCompletes) {
  Link& first = connect();
  for (int i = 0; i < 5; ++i) first.send(first.transfer(read_opcode, 0, 4096));
  const std::array orphans{drive.take(), drive.take(), drive.take()};
  close(first.qp);
  drive.complete(orphans[1].id());
  drive.complete(orphans[2].id());

  Host& second = connect();
  second.send(Request(write_opcode).blocks(0, 8).carrying(pattern(4096, 1)));
  const Request write = drive.take();
  ProgramDrive::fill(orphans[0], pattern(4096, 2));
  drive.complete(orphans[0].id());

  EXPECT_EQ(ProgramDrive::contents(write, 4096), pattern(4096, 1));
  drive.complete(write.id());
  EXPECT_EQ(second.receive().status(), status::success);
  EXPECT_EQ(counted("responses"), 1);
}

TEST_F(StaProgramDrive, AWriteWaitsForAClosedConnectionsWriteToItsBlocks) {
  Link& first = connect();
  first.send(Request(write_opcode).blocks(8, 8).carrying(pattern(4096, 1)));
  const Request orphan = drive.take();
  close(first.qp);

  Host& second = connect();
  second.send(Request(write_opcode).id(1).blocks(15, 1).carrying(pattern(512, 2)));
  second.send(Request(write_opcode).id(2).blocks(16, 1).carrying(pattern(512, 3)));
  const Request beside = drive.take();
  EXPECT_EQ(beside.get(40, 8), 16);
  drive.complete(beside.id());
  EXPECT_EQ(second.receive().id(), 2);
  EXPECT_EQ(drive.unread(), 0);

  drive.complete(orphan.id());
  const Request later = drive.take();
  EXPECT_EQ(ProgramDrive::contents(later, 512), pattern(512, 2));
  drive.complete(later.id());
  EXPECT_EQ(second.receive().id(), 1);
}

TEST_F(StaProgramDrive, RemovingANamespaceWaitsOnlyForWhatTheDriveHas) {
  Host& host = connect();
  for (uint16_t id = 0; id < 4; ++id) host.send(Request(flush_opcode).id(id));
  ASSERT_TRUE(eventually([&] { return counted("capsules") == 4; }));
  Ending removed;

  begin_removal(space, removed);

  const Reply withdrawn = host.receive();
  EXPECT_EQ(withdrawn.id(), 3);
  EXPECT_EQ(withdrawn.status(), status::invalid_namespace);
  for (int i = 0; i < 3; ++i) {
    main_engine.drain();
    EXPECT_FALSE(removed.status);
    drive.complete(drive.take().id());
    EXPECT_EQ(host.receive().status(), status::success);
  }
  EXPECT_OK(await(main_engine, removed));
  EXPECT_REFUSED(doca_sta_subsystem_rm_ns(subsystem, space), DOCA_ERROR_INVALID_VALUE,
                 "handle.destroyed");
}

TEST_F(StaProgramDrive, DestroyingAQueueWaitsForItsCommandsAndLeavesTheNamespaceNotReady) {
  Host& host = connect();
  host.send(Request(flush_opcode));
  const Request held = drive.take();
  Ending destroyed;

  begin_removal(drive.handle, destroyed);

  EXPECT_EQ(host.ask(Request(flush_opcode)), status::not_ready);
  main_engine.drain();
  EXPECT_FALSE(destroyed.status);
  drive.complete(held.id());
  EXPECT_EQ(host.receive().status(), status::success);
  EXPECT_OK(await(main_engine, destroyed));
}

TEST_F(StaProgramDrive, StoppingWaitsForTheDriveAndForTheIoContexts) {
  Host& host = connect();
  host.send(Request(flush_opcode));
  const Request held = drive.take();
  doca_ctx* context = doca_sta_as_ctx(sta);

  EXPECT_EQ(doca_ctx_stop(context), DOCA_ERROR_IN_PROGRESS);
  EXPECT_OK(doca_ctx_stop(doca_sta_io_as_ctx(io)));
  host.expect(RDMA_CM_EVENT_DISCONNECTED);
  main_engine.drain();
  dpa_sta_eu_state state{};
  EXPECT_OK(doca_sta_get_eu_state(units()[0], &state));
  EXPECT_EQ(state, DOCA_STA_EU_STATE_STOPPING);

  EXPECT_OK(doca_pe_request_notification(main_engine.get()));
  drive.complete(held.id());
  EXPECT_TRUE(main_engine.readable(60'000));
  EXPECT_TRUE(main_engine.sleep_until([&] { return state_of(context) == DOCA_CTX_STATE_IDLE; }));
}

using StaDeepQueue = StaTarget;

TEST_F(StaDeepQueue, WhatAKilledHostLeavesAtTheDriveHoldsUpNoOther) {
  ProgramDrive drive(dev.get(), 16);
  ASSERT_OK(drive.add_to(back_end));
  ASSERT_OK(doca_sta_subsystem_add_ns(subsystem, 1, 512, 1, back_end, &space));
  std::vector<Request> orphans;
  for (int queue = 0; queue < 2; ++queue) {
    Link& killed = connect();
    for (int i = 0; i < 4; ++i) {
      killed.send(killed.transfer(read_opcode, 0, mebibyte));
      orphans.push_back(drive.take());
    }
    close(killed.qp);
  }

  Host& other = connect();
  other.send(other.transfer(read_opcode, 0, 4096));
  drive.complete(drive.take().id());

  EXPECT_EQ(other.receive().status(), status::success);
  for (const Request& orphan : orphans) drive.complete(orphan.id());
  remove(drive.handle);
}

class StaDriveTimeout : public StaWithProgramDrive {
 protected:
  void SetUp() override {
    setenv("SOFTDPU_STA_TIMEOUT_MS", "50", 1);
    StaWithProgramDrive::SetUp();
    unsetenv("SOFTDPU_STA_TIMEOUT_MS");
  }
  void TearDown() override {
    StaWithProgramDrive::TearDown();
    EXPECT_EQ(take_broken_rule(), "sta.drive");
    for (std::string rule; !(rule = take_broken_rule()).empty();) EXPECT_EQ(rule, "sta.drive");
  }
};

TEST_F(StaDriveTimeout, TheHostAndTheProgramAreToldAndALateAnswerGoesNowhere) {
  Host& host = connect();

  EXPECT_EQ(host.ask(host.transfer(read_opcode, 0, 4096)), status::internal);

  ASSERT_TRUE(main_engine.sleep_until([&] { return !journal.timeouts.empty(); }));
  EXPECT_EQ(journal.timeouts[0].back_end, back_end);
  EXPECT_EQ(journal.timeouts[0].queue, drive.handle);
  EXPECT_EQ(counted("timeouts"), 1);
  const Request late = drive.take();
  EXPECT_EQ(host.ask(host.transfer(read_opcode, 0, 4096)), status::internal);
  EXPECT_NE(drive.take().get(24, 8), late.get(24, 8));

  drive.complete(late.id());
  EXPECT_TRUE(eventually([&] { return counted("completed") == 1; }));
  EXPECT_EQ(counted("responses"), 2);
}

TEST_F(StaDriveTimeout, ADeadDriveHoldsUpNeitherItsBacklogNorItsRemoval) {
  Host& host = connect();
  for (int i = 0; i < 6; ++i) host.send(Request(flush_opcode));
  for (int i = 0; i < 6; ++i) EXPECT_EQ(host.receive().status(), status::internal);

  EXPECT_OK(doca_sta_subsystem_rm_ns(subsystem, space));
  remove(drive.handle);

  EXPECT_OK(doca_sta_be_destroy(back_end));
}

}  // namespace
}  // namespace softdpu::test
