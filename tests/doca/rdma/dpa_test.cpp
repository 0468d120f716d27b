// SPDX-License-Identifier: Apache-2.0
// The DPA data path: the 18 device functions, and what kernels silently assume of them.

#include <doca_dpa_dev.h>

#include "doca/rdma/endpoint.hpp"
#include "doca/rdma/kernels.h"
#include "support/doca_dpa.hpp"

extern "C" {
extern doca_dpa_app* rdma_test_app;
doca_dpa_func_t carry_out, post_with_buffer, post_numbers, post_from_every_thread, take_entry,
    answer;
}

namespace softdpu::test {
namespace {

constexpr uint32_t flushed = DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH;
constexpr uint32_t deferred = flushed | DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS;
constexpr size_t uncaptured = 40'000;

/// A context on a DPA, whose kernels do what the test says. start() attaches `completion`.
class DpaEndpoint : public RdmaSide {
 public:
  DpaEndpoint() : RdmaSide(rdma_access) {
    EXPECT_OK(doca_ctx_set_datapath_on_dpa(context(), dpa.get()));
  }
  ~DpaEndpoint() {
    EXPECT_OK(doca_ctx_stop(context()));
    EXPECT_OK(doca_rdma_destroy(rdma));
    remote.reset();
    mmap.reset();
  }

  void start() {
    if (completion) {
      EXPECT_OK(doca_rdma_dpa_completion_attach(rdma, completion.get()));
    }
    RdmaSide::start();
    EXPECT_OK(doca_rdma_get_dpa_handle(rdma, &handle));
  }

  order make(verb what, size_t local, size_t remote_offset, size_t length, uint64_t value = 0) {
    return {
        .verb = what,
        .by_buffer = by_buffer && what <= RECEIVE,
        .rdma = handle,
        .flags = flags,
        .local_mmap = dpa_handle(mmap.get(), dev.get()),
        .remote_mmap = remote ? dpa_handle(remote.get(), dev.get()) : 0,
        .local = reinterpret_cast<uintptr_t>(memory.data()) + local,
        .remote = remote ? reinterpret_cast<uintptr_t>(start_of(remote.get())) + remote_offset : 0,
        .length = length,
        .value = value};
  }
  void post(const order& what) const { rpc(dpa.get(), carry_out, what); }
  void post(verb what, size_t local, size_t remote_offset, size_t length, uint64_t value = 0) {
    post(make(what, local, remote_offset, length, value));
  }

  bool has_entry() const {
    return rpc(dpa.get(), take_entry, dpa_handle(completion.get()), taken.address()) != 0;
  }
  entry next(doca_dpa_dev_completion_type_t type) const {
    EXPECT_TRUE(eventually([&] { return has_entry(); }));
    const auto found = taken.load<entry>();
    EXPECT_EQ(found.type, type);
    return found;
  }

  /// Returns once all that was posted has landed, having checked that none of it was reported.
  void expect_quiet() {
    order probe = make(READ, memory_size - 8, 0, 8);
    probe.flags = flushed;
    post(probe);
    next(DOCA_DPA_DEV_COMP_SEND);
    EXPECT_FALSE(has_entry());
  }

  Dpa dpa = started_dpa(dev.get(), rdma_test_app);
  DpaMemory taken{dpa.get(), sizeof(entry)};
  DpaCompletion completion = started_completion(dpa.get(), 2);
  doca_dpa_dev_rdma_t handle = 0;
  uint32_t flags = flushed;
  bool by_buffer = false;
};

/// Each case runs with the functions that take addresses, then with those that take buffers.
class DpaRdmaBetweenProcesses : public testing::TestWithParam<bool> {
 protected:
  void meet(const Peer& peer) {
    end.by_buffer = GetParam();
    end.start();
    end.join(peer);
  }
  DpaEndpoint end;
};
INSTANTIATE_TEST_SUITE_P(Forms, DpaRdmaBetweenProcesses, testing::Bool(),
                         [](const auto& form) { return form.param ? "Buffers" : "Addresses"; });

SOFTDPU_PEER(dpa_rdma_target) {
  DpaEndpoint end;
  end.put(0, pattern(uncaptured, 1));
  end.put_word(60'000, 40);
  end.start();
  end.join(parent);
  serve_memory(end, parent);
}

TEST_P(DpaRdmaBetweenProcesses, ReadsWritesAndAtomicsMoveTheirBytes) {
  const Peer peer(dpa_rdma_target);
  meet(peer);
  end.put(100'000, pattern(uncaptured, 2));

  end.post(READ, 1, 0, uncaptured);
  EXPECT_EQ(end.next(DOCA_DPA_DEV_COMP_SEND).wr_index, 0U);
  end.post(WRITE, 100'000, 3, uncaptured);
  end.post(WRITE, 100'000, 50'000, 5);
  end.post(FETCH_ADD, 0, 60'000, 8, 2);
  for (uint32_t index = 1; index <= 3; ++index) {
    EXPECT_EQ(end.next(DOCA_DPA_DEV_COMP_SEND).wr_index, index);
  }

  EXPECT_EQ(end.bytes(1, uncaptured), pattern(uncaptured, 1));
  end.put(0, memory_of(peer, 0, 61'000));
  EXPECT_EQ(end.bytes(3, uncaptured), pattern(uncaptured, 2));
  EXPECT_EQ(end.bytes(50'000, 5), pattern(5, 2));
  EXPECT_EQ(end.word(50'005), 0U);
  EXPECT_EQ(end.word(60'000), 42U);
}

SOFTDPU_PEER(dpa_rdma_key_giver) {
  DpaEndpoint end;
  end.start();
  end.join(parent);
  parent.send(dpa_handle(end.mmap.get(), end.dev.get()));
  serve_memory(end, parent);
}

TEST_P(DpaRdmaBetweenProcesses, ThePeersOwnMmapHandleNamesItsMemory) {
  const Peer peer(dpa_rdma_key_giver);
  meet(peer);
  end.put(0, pattern(500, 4));
  order write = end.make(WRITE, 0, 7, 500);
  write.remote_mmap = peer.receive<uint32_t>();

  end.post(write);

  end.next(DOCA_DPA_DEV_COMP_SEND);
  EXPECT_EQ(memory_of(peer, 7, 500), pattern(500, 4));
}

TEST(SoftwareDeviceUnderChaos, AKernelsPostIsHeldUntilAFlushedOneFollows) {
  setenv("SOFTDPU_CHAOS", "1", 1);
  DpaEndpoint held, owner;
  held.start();
  owner.start();
  held.join(owner);
  held.put_word(0, 42);
  held.flags = DOCA_DPA_DEV_SUBMIT_FLAG_NONE;
  held.post(WRITE, 0, 0, 8);

  // Longer than any one delay, as each of these calls is delayed too.
  for (int look = 0; look < 50; ++look) ASSERT_FALSE(held.has_entry());
  EXPECT_EQ(owner.word(0), 0U);

  held.flags = flushed;
  held.post(WRITE, 0, 8, 8);
  for (int write = 0; write < 2; ++write) held.next(DOCA_DPA_DEV_COMP_SEND);
  EXPECT_EQ(owner.word(0) + owner.word(8), 84U);
}

SOFTDPU_PEER(dpa_rdma_messenger) {
  DpaEndpoint end;
  end.start();
  end.join(parent);
  end.by_buffer = parent.receive<bool>();
  end.put(0, pattern(uncaptured, 3));
  end.post(SEND, 0, 0, uncaptured);
  end.post(SEND_IMM, 0, 0, 9, 0x11223344);
  end.post(WRITE_IMM, 0, 100'000, 300, 0xABCD);
  for (int i = 0; i < 3; ++i) end.next(DOCA_DPA_DEV_COMP_SEND);
}

TEST_P(DpaRdmaBetweenProcesses, MessagesWaitForReceivesAndArriveInOrder) {
  Peer peer(dpa_rdma_messenger);
  meet(peer);
  peer.send(GetParam());

  end.post(RECEIVE, 0, 0, 50'000);
  const entry plain = end.next(DOCA_DPA_DEV_COMP_RECV_SEND);
  EXPECT_EQ(plain.received_bytes, uncaptured);
  EXPECT_EQ(end.bytes(0, uncaptured), pattern(uncaptured, 3));
  end.post(ACK, 0, 0, 0, 1);

  end.post(RECEIVE, 60'000, 0, 9);
  const entry immediate = end.next(DOCA_DPA_DEV_COMP_RECV_SEND_IMM);
  EXPECT_EQ(immediate.immediate, 0x11223344U);
  EXPECT_EQ(immediate.wr_index, 1U);
  EXPECT_EQ(end.bytes(60'000, 9), pattern(9, 3));

  order roomless = end.make(RECEIVE, 0, 0, 0);
  roomless.local = roomless.local_mmap = 0;
  end.post(roomless);
  EXPECT_EQ(end.next(DOCA_DPA_DEV_COMP_RECV_RDMA_WRITE_IMM).immediate, 0xABCDU);
  EXPECT_EQ(end.bytes(100'000, 300), pattern(300, 3));
  end.post(ACK, 0, 0, 0, 2);
  EXPECT_EQ(peer.join(), 0);
}

SOFTDPU_PEER(dpa_rdma_signalled) {
  Endpoint end;
  const OwnedSyncEvent event = started_sync_event(end.dev.get());
  end.start();
  end.join(parent);
  send_event(parent, event.get());
  for (const uint64_t count : {7, 12}) {
    await_value(event.get(), count);
    EXPECT_EQ(value_of(event.get()), count);
    EXPECT_EQ(end.bytes(0, uncaptured), pattern(uncaptured, count));
    parent.signal();
  }
  parent.await();
}

TEST(DpaSignalsBetweenProcesses, TheyLandAfterEarlierWritesAndRaiseNoCompletion) {
  const Peer peer(dpa_rdma_signalled);
  DpaEndpoint end;
  end.start();
  end.join(peer);
  const OwnedRemoteSyncEvent event = import_event(end.dev.get(), peer.receive_bytes());
  end.flags = deferred;
  size_t source = 0;  // a new one for each write, as no completion frees the last
  for (const auto& [what, operand, count] : {std::tuple{SIGNAL_SET, 7, 7}, {SIGNAL_ADD, 5, 12}}) {
    source += uncaptured;
    end.put(source, pattern(uncaptured, count));
    end.post(WRITE, source, 0, uncaptured);
    order signal = end.make(what, 0, 0, 0, operand);
    signal.remote =
        fetch_dpa_handle(doca_sync_event_remote_net_get_dpa_handle, event.get(), end.dpa.get());
    end.post(signal);
    peer.await();
  }
  end.expect_quiet();
  peer.signal();
}

SOFTDPU_PEER(dpa_rdma_echo) {
  DpaEndpoint end;
  const DpaMemory heap(end.dpa.get(), sizeof(echo) + 16);
  end.mmap = heap.started_mmap();
  DpaThread thread = started_dpa_thread(end.dpa.get(), answer, heap.address());
  end.completion = started_completion(end.dpa.get(), 2, thread.get());
  EXPECT_OK(doca_rdma_set_recv_queue_size(end.rdma, 1));
  end.flags = deferred;
  end.start();
  echo plan{end.make(RECEIVE, 0, 0, 8), end.make(SEND, 0, 0, 8), dpa_handle(end.completion.get())};
  plan.receive.local = heap.address() + sizeof plan;
  plan.reply.local = plan.receive.local + 8;
  heap.store(plan);
  end.post(plan.receive);
  EXPECT_OK(doca_dpa_thread_run(thread.get()));
  end.join(parent);
  parent.await();
  thread.reset();
  EXPECT_OK(doca_ctx_stop(end.context()));
  end.mmap.reset();
}

TEST(DpaThreadsBetweenProcesses, EachMessageActivatesTheThreadOnceThroughAReceiveQueueOfOne) {
  const Peer peer(dpa_rdma_echo);
  Endpoint end;
  end.start();
  end.join(peer);
  for (uint64_t round = 1; round <= 101; ++round) {
    end.put_word(0, 10 * round);
    const Buf question = end.full(0, 8), reply = end.empty(8, 8);
    end.receive(reply.get());
    end.send(question.get());
    ASSERT_OK(end.finish());
    ASSERT_OK(end.finish());
    ASSERT_EQ(end.word(8), 10 * round + 1);
  }
  peer.signal();
}

/// A DPA and a CPU endpoint of one process.
class DpaRdma : public testing::Test {
 protected:
  void connect() {
    cpu.start();
    end.start();
    end.join(cpu);
  }

  static constexpr size_t burst = 300;
  Endpoint cpu{burst};
  DpaEndpoint end;
};

TEST_F(DpaRdma, ABurstOfDeferredSendsIsCapturedAndGoesOutWithNoFurtherCall) {
  EXPECT_OK(doca_rdma_set_send_queue_size(end.rdma, 8));
  end.flags = deferred;
  connect();
  rpc(end.dpa.get(), post_numbers, end.make(SEND, 0, 0, 8), uint64_t{burst});

  for (size_t i = 0; i < burst; ++i) cpu.receive(cpu.room(8 * i, 8));
  for (size_t i = 0; i < burst; ++i) {
    ASSERT_OK(cpu.finish());
    ASSERT_EQ(cpu.word(8 * i), i + 1);
  }
  end.expect_quiet();
}

using SoftwareDeviceDpa = DpaRdma;

TEST_F(SoftwareDeviceDpa, AKernelThatSendsWithoutEndToAPeerThatNeverReceivesFaults) {
  end.flags = deferred;
  connect();
  uint64_t result = 0;

  EXPECT_NE(doca_dpa_rpc(end.dpa.get(), post_numbers, &result, end.make(SEND, 0, 0, 8),
                         uint64_t{(1 << 18) + 1}),
            DOCA_SUCCESS);

  EXPECT_EQ(take_broken_rule(), "dpa.queue-full");
  while (!take_broken_rule().empty()) EXPECT_THAT(last_report(), HasSubstr("rule dpa."));
  EXPECT_EQ(doca_dpa_peek_at_last_error(end.dpa.get()), DOCA_ERROR_BAD_STATE);
}

TEST_F(SoftwareDeviceDpa, APayloadOf256BytesIsCapturedAtPost) {
  connect();
  end.put(0, pattern(256, 4));
  end.post(SEND, 0, 0, 256);
  end.put(0, pattern(256, 5));
  cpu.receive(cpu.room(0, 256));
  EXPECT_OK(cpu.finish());
  EXPECT_EQ(cpu.bytes(0, 256), pattern(256, 4));
}

TEST_F(SoftwareDeviceDpa, AConnectionWaitsWhileOthersHoldEveryCreditAndThenGoesOn) {
  constexpr uint64_t half_the_credits = 32768;
  const DpaCompletion unattached = std::move(end.completion);
  EXPECT_OK(doca_rdma_set_send_queue_size(end.rdma, half_the_credits));
  for (doca_rdma* rdma : {cpu.rdma, end.rdma})
    EXPECT_OK(doca_rdma_set_max_num_connections(rdma, 3));
  connect();
  doca_rdma_connection* first = end.connection;
  end.join(cpu);
  end.join(cpu);
  order work = end.make(SEND, 0, 0, 0);  // which no receive takes
  for (; work.connection < 2; ++work.connection) {
    rpc(end.dpa.get(), post_numbers, work, half_the_credits);
  }
  work = end.make(FETCH_ADD, 0, 0, 8, 9);
  work.connection = 2;
  end.post(work);
  const std::atomic_ref added(*reinterpret_cast<uint64_t*>(cpu.memory.data()));
  EXPECT_EQ(cpu.engine.drain(), 0U);
  EXPECT_EQ(added.load(), 0U);

  EXPECT_OK(doca_rdma_connection_disconnect(first));
  EXPECT_TRUE(eventually([&] { return added.load() == 9; }));
}

TEST(DpaRdmaManager, AContextWithAnEngineMayConnectThroughTheManager) {
  const Engine engine;
  DpaEndpoint server, client;
  int established = 0;
  const auto unexpected = [](doca_rdma_connection*, doca_data, doca_data) { ADD_FAILURE(); };
  for (DpaEndpoint* end : {&server, &client}) {
    engine.connect(end->context());
    EXPECT_OK(doca_ctx_set_user_data(end->context(), {.ptr = &established}));
    EXPECT_OK(doca_rdma_set_connection_state_callbacks(
        end->rdma,
        [](doca_rdma_connection* asked, doca_data) {
          EXPECT_OK(doca_rdma_connection_accept(asked, nullptr, 0));
        },
        [](doca_rdma_connection*, doca_data, doca_data count) { ++*static_cast<int*>(count.ptr); },
        unexpected, unexpected));
    end->start();
  }
  const Addr address = new_addr(ipv4_text(server.dev.get()), own_port());
  EXPECT_OK(doca_rdma_start_listen_to_port(server.rdma, own_port()));
  EXPECT_OK(doca_rdma_connect_to_addr(client.rdma, address.get(), no_data));
  ASSERT_TRUE(engine.sleep_until([&] { return established == 2; }));

  client.put(0, pattern(100, 7));
  server.post(RECEIVE, 0, 0, 100);
  client.post(SEND, 0, 0, 100);
  server.next(DOCA_DPA_DEV_COMP_RECV_SEND);
  EXPECT_EQ(server.bytes(0, 100), pattern(100, 7));
  EXPECT_OK(doca_ctx_stop(client.context()));
}

TEST_F(DpaRdma, OneCompletionCoversTheDeferredOnesBeforeItAndNamesItsConnection) {
  EXPECT_OK(doca_rdma_set_max_num_connections(cpu.rdma, 2));
  EXPECT_OK(doca_rdma_set_max_num_connections(end.rdma, 2));
  connect();
  end.join(cpu);
  order write = end.make(WRITE, 0, 0, 8);
  write.connection = 1;
  write.flags = deferred;
  rpc(end.dpa.get(), post_numbers, write, uint64_t{70});
  write.flags = flushed;
  end.post(write);

  const entry sent = end.next(DOCA_DPA_DEV_COMP_SEND);
  EXPECT_EQ(sent.wr_index, 70U);
  EXPECT_EQ(sent.user_data, 1U);
  end.post(RECEIVE, 0, 0, 8);
  cpu.send(nullptr);
  EXPECT_EQ(end.next(DOCA_DPA_DEV_COMP_RECV_SEND).user_data, 1U);
}

TEST_F(DpaRdma, ManyThreadsMayPostOnOneHandleWithNoCompletionContext) {
  constexpr unsigned threads = 8, each = 50;
  const DpaCompletion unattached = std::move(end.completion);
  EXPECT_OK(doca_rdma_set_send_queue_size(end.rdma, 4));
  connect();
  const OwnedSyncEvent done = dpa_sync_event(end.dev.get(), end.dpa.get());
  EXPECT_OK(doca_dpa_kernel_launch_update_set(end.dpa.get(), nullptr, 0, done.get(), 1, threads,
                                              post_from_every_thread,
                                              end.make(FETCH_ADD, 0, 0, 8, 3), uint64_t{each}));
  await_value(done.get(), 1);
  end.post(SEND, 0, 0, 0);
  cpu.receive(nullptr);
  EXPECT_OK(cpu.finish());
  EXPECT_EQ(cpu.word(0), 3 * threads * each);
}

TEST_F(DpaRdma, StartAndStopSucceedAtOnceWithWorkPosted) {
  uint32_t size = 0;
  EXPECT_OK(doca_rdma_cap_get_max_recv_queue_size(doca_dev_as_devinfo(end.dev.get()), &size));
  EXPECT_REFUSED(doca_rdma_set_recv_queue_size(end.rdma, size + 1), DOCA_ERROR_NOT_SUPPORTED,
                 "rdma.unsupported-setting");
  EXPECT_OK(doca_rdma_set_recv_queue_size(end.rdma, 3));
  EXPECT_OK(doca_rdma_get_recv_queue_size(end.rdma, &size));
  EXPECT_EQ(size, 4U);
  EXPECT_REFUSED(doca_rdma_get_dpa_handle(end.rdma, &end.handle), DOCA_ERROR_BAD_STATE,
                 "ctx.running");
  connect();
  EXPECT_REFUSED(doca_rdma_dpa_completion_attach(end.rdma, end.completion.get()),
                 DOCA_ERROR_BAD_STATE, "ctx.idle");
  EXPECT_REFUSED(doca_rdma_start_listen_to_port(end.rdma, 13579), DOCA_ERROR_NOT_SUPPORTED,
                 "rdma.manager-needs-engine");
  end.post(RECEIVE, 0, 0, 8);
  end.post(SEND, 0, 0, 8);

  EXPECT_OK(doca_ctx_stop(end.context()));
  EXPECT_FALSE(end.has_entry());
  EXPECT_OK(doca_ctx_stop(cpu.context()));
  connect();
  end.expect_quiet();
}

TEST_F(DpaRdma, StoppingUnderAKernelThatPostsEndsTheKernel) {
  connect();
  end.flags = deferred;
  EXPECT_OK(doca_dpa_kernel_launch_update_set(end.dpa.get(), nullptr, 0, nullptr, 0, 1,
                                              post_from_every_thread,
                                              end.make(FETCH_ADD, 0, 0, 8, 1), UINT64_MAX));
  const std::atomic_ref added(*reinterpret_cast<uint64_t*>(cpu.memory.data()));
  ASSERT_TRUE(eventually([&] { return added.load() > 0; }));

  EXPECT_OK(doca_ctx_stop(end.context()));

  std::string rule;
  ASSERT_TRUE(eventually([&] { return !(rule = take_broken_rule()).empty(); }));
  EXPECT_EQ(rule, "handle.destroyed");
  ASSERT_TRUE(
      eventually([&] { return doca_dpa_peek_at_last_error(end.dpa.get()) != DOCA_SUCCESS; }));
  while (!take_broken_rule().empty()) EXPECT_THAT(last_report(), HasSubstr("rule dpa."));
}

TEST_F(DpaRdma, ARefusedAccessGivesErrorsForItAndWhatFollowsAndOneReport) {
  connect();
  end.flags = deferred;
  end.post(WRITE, 0, RdmaSide::memory_size - 4, 8);
  EXPECT_EQ(end.next(DOCA_DPA_DEV_COMP_SEND_ERR).syndrome, 0x13U);
  end.post(WRITE, 0, 0, 8);
  EXPECT_EQ(end.next(DOCA_DPA_DEV_COMP_SEND_ERR).syndrome, 0x05U);
  expect_report("rdma.remote-access", "outside its mmap");
}

TEST_F(DpaRdma, AFailureIsReportedThoughNoKernelPolls) {
  EXPECT_OK(doca_rdma_set_permissions(cpu.rdma, 0));
  connect();
  end.flags = deferred;
  end.post(WRITE, 0, 0, 8);
  std::string rule;
  ASSERT_TRUE(eventually([&] { return !(rule = take_broken_rule()).empty(); }));
  EXPECT_EQ(rule, "rdma.remote-access");
}

TEST_F(DpaRdma, BadLocalMemoryOrAnUnknownConnectionGivesAnErrorCompletion) {
  connect();
  order stray = end.make(SEND, 0, 0, 8);
  stray.connection = 5;
  end.post(stray);
  EXPECT_EQ(end.next(DOCA_DPA_DEV_COMP_SEND_ERR).user_data, 5U);
  expect_report("rdma.not-connected", "doca_dpa_dev_rdma_post_send");

  order unknown = end.make(RECEIVE, 0, 0, 8);
  unknown.local_mmap = 0;
  end.post(unknown);
  end.next(DOCA_DPA_DEV_COMP_RECV_ERR);
  expect_report("mmap.unknown-dpa-handle");

  end.expect_quiet();
  cpu.receive(cpu.room(0, 8));
  end.post(SEND, RdmaSide::memory_size - 4, 0, 8);
  EXPECT_EQ(end.next(DOCA_DPA_DEV_COMP_SEND_ERR).syndrome, 0x04U);
  expect_report("access.out-of-range");
  EXPECT_EQ(cpu.engine.drain(), 0U);
}

TEST(DpaRdmaBuffers, AHandleThatIsNoBufferFaultsTheContextAndNotTheHost) {
  for (const verb what : {SEND, RECEIVE}) {
    DpaEndpoint end;
    end.start();
    const uint64_t no_buffer = what == SEND ? end.handle : 3;
    uint64_t result = 0;
    EXPECT_NE(
        doca_dpa_rpc(end.dpa.get(), post_with_buffer, &result, end.make(what, 0, 0, 8), no_buffer),
        DOCA_SUCCESS);
    EXPECT_EQ(take_broken_rule(), "dpa.buffer-handle");
    while (!take_broken_rule().empty()) EXPECT_THAT(last_report(), HasSubstr("rule dpa."));
    EXPECT_EQ(doca_dpa_peek_at_last_error(end.dpa.get()), DOCA_ERROR_BAD_STATE);
  }
}

TEST(DpaRdmaBuffers, APostThatIsLongerThanItsDestinationTouchesNothing) {
  for (const verb what : {READ, WRITE, WRITE_IMM, FETCH_ADD}) {
    DpaEndpoint end, owner;
    end.by_buffer = true;
    end.start();
    owner.start();
    end.join(owner);
    end.put(0, pattern(8, 1));
    order too_long = end.make(what, 0, 0, 8, 1);
    too_long.missing_room = 1;
    end.post(too_long);
    end.next(DOCA_DPA_DEV_COMP_SEND_ERR);
    expect_report("dpa.range-in-buffer", "do not fit a buffer of 7");
    EXPECT_EQ(end.bytes(0, 8), pattern(8, 1));
    EXPECT_EQ(owner.word(0), 0U);
  }
}

TEST_F(DpaRdma, WhatACardWouldMishandleSilentlyIsWarnedOf) {
  EXPECT_OK(doca_rdma_set_recv_queue_size(end.rdma, 1));
  connect();
  end.post(RECEIVE, 0, 0, 8);
  end.post(RECEIVE, 8, 0, 8);
  expect_report("rdma.receive-queue-overrun");
  end.post(ACK, 0, 0, 0, 1);
  expect_report("rdma.too-many-acks");

  cpu.put(0, pattern(16, 6));
  for (const size_t at : {0, 8}) {
    cpu.send(cpu.data(at, 8));
    end.next(DOCA_DPA_DEV_COMP_RECV_SEND);
  }
  EXPECT_EQ(end.bytes(0, 16), pattern(16, 6));
}

}  // namespace
}  // namespace softdpu::test
