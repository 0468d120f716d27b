// SPDX-License-Identifier: Apache-2.0
// The life of a QP, and hosts that leave, stall or die.

#include <doca_rdma_bridge.h>

#include "doca/sta/target.hpp"
#include "support/confinement.hpp"
#include "support/peer.hpp"

namespace softdpu::test {
namespace {

using StaConnection = StaWithFile;
using SoftwareDeviceSta = StaWithFile;
using SoftwareDeviceStaBetweenProcesses = StaWithFile;

TEST_F(StaConnection, AnAllocatedQpAcceptsWithItsReplyAndLeavesTheIdsEventsToTheProgram) {
  Host host(where());
  rdma_cm_id* id = next_request();
  id->context = &host;
  doca_sta_qp_handle* qp = nullptr;
  const Bytes reply = pattern(32, 1);
  ASSERT_OK(doca_sta_io_qp_alloc(io, dev.get(), &qp));

  ASSERT_OK(doca_sta_io_qp_accept(io, qp, dev.get(), id, reply.data(), reply.size(), subsystem));

  const Seen established = host.expect(RDMA_CM_EVENT_ESTABLISHED);
  EXPECT_EQ(padded(established.data, 32), reply);
  EXPECT_GT(established.param.conn.responder_resources, 0);
  EXPECT_EQ(established.param.conn.rnr_retry_count, 7);
  EXPECT_EQ(next_event(RDMA_CM_EVENT_ESTABLISHED).id, id);
  EXPECT_OK(doca_sta_io_qp_connect_established(io, qp));
  uint32_t number = 0;
  EXPECT_OK(doca_sta_io_qp_get_id(qp, &number));
  EXPECT_EQ(number, host.peer_qp_number());
  expect_service(host);

  host.disconnect();
  EXPECT_EQ(next_event(RDMA_CM_EVENT_DISCONNECTED).id->context, &host);
  close(qp);
  host.expect(RDMA_CM_EVENT_DISCONNECTED);
}

TEST_F(StaConnection, AHostThatGivesUpBeforeItIsAcceptedBreaksNoRule) {
  std::optional<Host> host(where());
  rdma_cm_id* id = next_request();
  host.reset();
  ASSERT_TRUE(eventually([&] {
    ibv_qp_attr attributes{.qp_state = IBV_QPS_RTR};
    int mask = 0;
    return rdma_init_qp_attr(id, &attributes, &mask) != 0;  // the CM has heard of it
  }));
  doca_sta_qp_handle* qp = nullptr;

  EXPECT_EQ(doca_sta_io_qp_connect(io, dev.get(), id, nullptr, 0, subsystem, &qp),
            DOCA_ERROR_CONNECTION_ABORTED);

  EXPECT_EQ(take_broken_rule(), "");
  expect_service(connect());
}

TEST_F(StaConnection, QpsHaveUserDataAndASlotInTheirCompletionUnit) {
  doca_sta_qp_handle *first = connect().qp, *second = connect().qp;
  ASSERT_OK(doca_sta_io_qp_alloc(io, dev.get(), &qps.emplace_back()));
  doca_sta_eu_handle* unit = units()[1];
  doca_data data{};
  uint16_t port = 9, group = 9, index = 9, unit_id = 0, count = 0;

  EXPECT_OK(doca_sta_io_qp_set_user_data(io, second, {.u64 = 42}));
  EXPECT_OK(doca_sta_io_qp_get_user_data(second, &data));
  EXPECT_OK(doca_sta_io_qp_get_port_id(second, &port));
  EXPECT_OK(doca_sta_io_qp_get_group_id(second, &group));
  EXPECT_OK(doca_sta_io_qp_get_index_in_group(second, &index));
  EXPECT_OK(doca_sta_get_eu_id(unit, &unit_id));
  EXPECT_EQ(std::tuple(data.u64, port, group, index), std::tuple(42, 0, unit_id, 1));

  EXPECT_OK(doca_sta_get_eu_connect_qp_stats(unit, nullptr, &count));
  std::vector<doca_sta_qp_handle*> listed(count);
  EXPECT_OK(doca_sta_get_eu_connect_qp_stats(unit, listed.data(), &count));
  EXPECT_THAT(listed, testing::ElementsAre(first, second));
  close(first);
  EXPECT_OK(doca_sta_get_eu_connect_qp_stats(unit, nullptr, &count));
  EXPECT_EQ(count, 1);
}

TEST_F(StaConnection, AFailedConnectDestroysTheIdSoTheHostIsRejected) {
  doca_sta_subs_handle* deviceless = nullptr;
  ASSERT_OK(doca_sta_subsystem_create(sta, "nqn.other", &deviceless));
  doca_sta_qp_handle* qp = nullptr;
  const Bytes too_long(197);
  const auto expect_rejection = [&](const char* rule, auto call) {
    const Host host(where());
    EXPECT_REFUSED(call(next_request()), DOCA_ERROR_INVALID_VALUE, rule);
    host.expect(RDMA_CM_EVENT_REJECTED);
  };

  expect_rejection("sta.mismatch", [&](rdma_cm_id* id) {
    return doca_sta_io_qp_connect(io, dev.get(), id, nullptr, 0, deviceless, &qp);
  });
  expect_rejection("sta.value", [&](rdma_cm_id* id) {
    return doca_sta_io_qp_connect(io, dev.get(), id, too_long.data(), 197, nullptr, &qp);
  });
  expect_rejection("handle.null", [&](rdma_cm_id* id) {
    return doca_sta_io_qp_accept(io, nullptr, dev.get(), id, nullptr, 0, nullptr);
  });
}

TEST_F(StaConnection, DisconnectEndsTheOtherTasksFirstAndNothingComesAfterIt) {
  Link& host = connect(subsystem, false);
  for (int i = 0; i < 3; ++i) host.send(Request(dataset_opcode).carrying(pattern(16, i)));
  const Passed answered = next_passed(), dropped = next_passed();
  ASSERT_TRUE(eventually([&] { return counted("capsules") == 3; }));
  Ending response;
  Ending disconnect{.then = [&] { EXPECT_EQ(response.status, DOCA_ERROR_IO_FAILED); }};
  ASSERT_OK(submit(new_task(Step::send, answered, response)));

  begin_disconnect(host.qp, disconnect);

  EXPECT_OK(await(io_engine, disconnect));
  io_engine.drain();
  EXPECT_TRUE(journal.passed.empty());
  EXPECT_TRUE(journal.transport_errors.empty());
  EXPECT_EQ(dropped.data(), pattern(16, 1));
  host.expect(RDMA_CM_EVENT_DISCONNECTED);
  close(host.qp);
}

TEST_F(SoftwareDeviceSta, AHostLearnsOfADisconnectThatCameBeforeItsLastWord) {
  const Host host(where());
  Ending disconnect;

  begin_disconnect(accept(subsystem), disconnect);

  EXPECT_OK(await(io_engine, disconnect));
  host.await_end();
}

TEST_F(StaConnection, ConnectionsClosedUnderLoadGiveBackAllTheirMemory) {
  for (int i = 0; i < 24; ++i) {  // together they would take the staging memory three times over
    Link& host = connect(subsystem, false);
    host.send(Request(0x82).keyed(host.address(), mebibyte, host.key()));
    for (int j = 0; j < 5; ++j)
      host.send(host.transfer(j % 2 ? write_opcode : read_opcode, 0, mebibyte / 2 + 512));
    next_passed();
    close(host.qp);
    hosts.clear();
  }
  expect_service(connect());
  EXPECT_EQ(counted("transport_errors"), 0);
}

TEST_F(StaConnection, EverythingIsRemovedUnderLoadWithTheQpLeftOpen) {
  Link& host = connect();
  for (uint16_t id = 0; id < Host::depth; ++id)
    host.send(host.transfer(id % 2 ? write_opcode : read_opcode, id * 8, 4096, id * 4096).id(id));

  remove(space);
  remove(queue);
  drive.reset();
  EXPECT_OK(doca_sta_be_destroy(back_end));
  EXPECT_OK(doca_sta_subsystem_destroy(subsystem));
  dev.reset();
  expect_report("device.closed-in-use");

  for (uint32_t answered = 0; answered < Host::depth; ++answered) {
    std::optional<Reply> reply;
    ASSERT_TRUE(io_engine.run_until(
        [&] { return reply || (reply = host.try_receive()) || !journal.passed.empty(); }));
    if (!reply) {
      EXPECT_OK(perform(Step::send, next_passed(), status::invalid_namespace));
    }
    EXPECT_THAT((reply ? *reply : host.receive()).status(),
                testing::AnyOf(status::success, status::invalid_namespace));
  }
  host.send(host.transfer(read_opcode, 0, 512));
  EXPECT_EQ(next_passed().qp, host.qp);
}

TEST_F(StaConnection, ARestartKeepsTheSubsystemsAndBackEnds) {
  Link& before = connect();
  expect_service(before);
  before.send(Request(0x82).keyed(before.address(), 512, before.key()));
  next_passed();
  io_engine.stop(doca_sta_io_as_ctx(io));
  main_engine.stop(doca_sta_as_ctx(sta));

  start();

  expect_service(connect(), 2);
}

TEST_F(StaConnection, IoContextsServeTheirOwnQpsFromTheirOwnThreads) {
  Link& first = connect();
  const Engine engine;
  doca_sta_io* second_io = new_io(engine);
  Journal second_journal;
  ASSERT_OK(doca_sta_io_non_offload_register_cb(second_io, Journal::on_command,
                                                {.ptr = &second_journal}));
  Host second(where());
  std::thread thread([&, id = next_request()] {
    doca_sta_qp_handle* qp = nullptr;
    EXPECT_OK(doca_ctx_start(doca_sta_io_as_ctx(second_io)));
    EXPECT_OK(doca_sta_io_qp_connect(second_io, dev.get(), id, nullptr, 0, subsystem, &qp));
    EXPECT_TRUE(engine.sleep_until([&] { return !second_journal.passed.empty(); }));
    engine.stop(doca_sta_io_as_ctx(second_io));
    EXPECT_OK(doca_sta_io_qp_destroy(second_io, qp));
  });
  second.expect(RDMA_CM_EVENT_ESTABLISHED);

  expect_service(second);
  second.send(Request(write_zeroes_opcode));
  expect_service(first, 2);

  thread.join();
  EXPECT_EQ(io_engine.drain(), 0);
  EXPECT_REFUSED(doca_sta_io_qp_destroy(second_io, first.qp), DOCA_ERROR_INVALID_VALUE,
                 "sta.mismatch");
  EXPECT_OK(doca_sta_io_destroy(second_io));
}

TEST_F(SoftwareDeviceSta, StalledHostsLeaveRoomForOthersAndAreServedWhenTheyWake) {
  constexpr int queues = 6, each = 6;  // more than there is staging memory for
  for (int i = 0; i < queues; ++i) {
    Host& host = connect(subsystem, false);
    for (int j = 0; j < each; ++j) host.send(host.transfer(read_opcode, 0, mebibyte));
  }
  ASSERT_TRUE(eventually([&] { return counted("capsules") == queues * each; }));
  EXPECT_GT(counted("staging_waits"), 0);

  Host& lively = connect();
  EXPECT_EQ(lively.ask(lively.transfer(read_opcode, 0, mebibyte)), status::success);

  hosts.pop_back();
  for (Host& host : hosts) {
    host.listen();
    for (int j = 0; j < each; ++j) EXPECT_EQ(host.receive().status(), status::success);
  }
}

TEST_F(SoftwareDeviceSta, StalledHostsThatHoldAllTheMemoryAreClosedToMakeRoom) {
  constexpr int queues = 32;
  for (int i = 0; i < queues; ++i) {
    Host& host = connect(subsystem, false);
    host.send(host.transfer(read_opcode, 0, mebibyte));
  }
  ASSERT_TRUE(eventually([&] { return counted("completed") == queues; }));

  expect_service(connect());

  io_engine.drain();
  ASSERT_EQ(journal.transport_errors.size(), 1);
  EXPECT_EQ(journal.transport_errors[0].syndrome, IBV_WC_RESP_TIMEOUT_ERR);
}

/// Keeps a queue full of reads and writes until it is killed.
SOFTDPU_PEER(busy_host) {
  Host host({other_end(device_host()), parent.receive<uint16_t>()});
  host.expect(RDMA_CM_EVENT_ESTABLISHED);
  host.put(pattern(65536, 7));
  for (uint32_t sent = 0;; ++sent) {
    host.send(host.transfer(sent % 2 ? read_opcode : write_opcode, 4096, 65536, sent % 2 * 65536));
    if (sent >= 32) {
      ASSERT_EQ(host.receive().status(), status::success);
    }
    if (sent == 100) parent.signal();
  }
}

TEST_F(SoftwareDeviceStaBetweenProcesses, AHostThatDiesUnderLoadIsCleanedUp) {
  Peer peer(busy_host);
  peer.send(where().port);
  doca_sta_qp_handle* qp = accept(subsystem);
  peer.await();

  peer.kill();

  next_event(RDMA_CM_EVENT_DISCONNECTED);
  close(qp);
  expect_service(connect());
  EXPECT_TRUE(in_file(4096, 65536) == pattern(65536, 7));
}

TEST_F(SoftwareDeviceSta, AHostInADebuggerHoldsUpNeitherOthersNorARemoval) {
  Peer peer(busy_host);
  peer.send(where().port);
  doca_sta_qp_handle* qp = accept(subsystem);
  peer.await();

  peer.stop();

  expect_service(connect());
  remove(space);
  close(qp);
  peer.kill();
}

/// The device's polling can be made to fail.
class SoftwareDeviceStaFailure : public StaWithFile {
 protected:
  static inline std::atomic<bool> broken;
  static inline int (*real_poll)(ibv_cq*, int, ibv_wc*);

  void before_start() override {
    ibv_pd* pd = nullptr;
    ASSERT_OK(doca_rdma_bridge_get_dev_pd(dev.get(), &pd));
    broken = false;
    real_poll = std::exchange(pd->context->ops.poll_cq, [](ibv_cq* cq, int count, ibv_wc* out) {
      return broken ? -1 : real_poll(cq, count, out);
    });
  }
};

TEST_F(SoftwareDeviceStaFailure, AFatalErrorClosesTheConnectionsAndStillAllowsTeardown) {
  Link& host = connect();

  broken = true;
  EXPECT_OK(doca_sta_io_qp_alloc(io, dev.get(), &qps.emplace_back()));  // wakes the engine

  ASSERT_TRUE(main_engine.sleep_until([&] { return !journal.unit_errors.empty(); }));
  EXPECT_TRUE(journal.unit_errors[0].fatal);
  EXPECT_EQ(take_broken_rule(), "system.call-failed");
  dpa_sta_eu_state state{};
  EXPECT_OK(doca_sta_get_eu_state(units()[1], &state));
  EXPECT_EQ(state, DOCA_STA_EU_STATE_SUSPENDED);
  host.expect(RDMA_CM_EVENT_DISCONNECTED);
  close(host.qp);
  remove(space);
  remove(queue);
}

}  // namespace
}  // namespace softdpu::test
