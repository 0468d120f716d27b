// SPDX-License-Identifier: Apache-2.0
// Tasks that are wrong, and accesses that the peer refuses.

#include <sys/wait.h>

#include <csignal>

#include "doca/rdma/endpoint.hpp"

namespace softdpu::test {
namespace {

class RdmaFaults : public EndpointPair {
 protected:
  void expect_invalid(const char* rule) {
    EXPECT_EQ(a.finish(), DOCA_ERROR_INVALID_VALUE) << rule;
    expect_report(rule);
  }
  doca_task* new_send(doca_rdma_connection* connection) const {
    doca_rdma_task_send* task = nullptr;
    EXPECT_OK(doca_rdma_task_send_allocate_init(a.rdma, connection, nullptr, no_data, &task));
    return doca_rdma_task_send_as_task(task);
  }
};

TEST_F(RdmaFaults, ATaskWithBadBuffersFailsAloneAndMovesNothing) {
  connect();
  a.put(0, pattern(64, 1));
  a.write(a.data(0, 16), a.remote_room(0, 15));
  expect_invalid("rdma.no-room");
  a.read(a.remote_data(0, 16), a.room(0, 15));
  expect_invalid("rdma.no-room");
  a.write(a.data(0, 16), nullptr);
  expect_invalid("rdma.task-incomplete");
  a.write(a.data(0, 16), a.room(16, 16));
  expect_invalid("access.not-rdma-import");
  a.send(a.remote_data(0, 16));
  expect_invalid("access.rdma-import");
  a.fetch_add(a.remote_data(4, 8), a.room(0, 8), 1);
  expect_invalid("rdma.bad-word");
  a.fetch_add(a.remote_data(0, 8), a.data(0, 8), 1);
  expect_invalid("rdma.no-room");
  doca_buf* list = a.room(0, 8);
  chain(list, a.empty(8, 8));
  a.send(list);
  expect_invalid("rdma.list-too-long");
  a.receive(list);
  expect_invalid("rdma.list-too-long");
  EXPECT_EQ(a.bytes(0, 64), pattern(64, 1));
  EXPECT_EQ(b.bytes(0, 64), Bytes(64));

  a.write(a.data(0, 16), a.remote_room(0, 16));
  EXPECT_OK(a.finish());
}

TEST_F(RdmaFaults, TrySubmitRefusesABadTaskAtOnce) {
  connect();
  doca_rdma_task_write* task = nullptr;
  EXPECT_OK(doca_rdma_task_write_allocate_init(a.rdma, a.connection, a.data(0, 16),
                                               a.remote_room(0, 8), no_data, &task));
  EXPECT_EQ(doca_task_try_submit(doca_rdma_task_write_as_task(task)), DOCA_ERROR_INVALID_VALUE);
  expect_report("rdma.no-room");

  doca_rdma_task_write_set_dst_buf(task, a.remote_room(0, 16));
  EXPECT_OK(doca_task_try_submit(doca_rdma_task_write_as_task(task)));
  EXPECT_OK(a.finish());
}

TEST_F(RdmaFaults, ATaskNeedsAConnectedConnectionOfItsOwnContext) {
  a.start();
  b.start();
  a.export_connection();
  b.export_connection();
  const std::array tasks{new_send(a.connection), new_send(b.connection), new_send(nullptr)};
  EXPECT_REFUSED(doca_task_submit(tasks[0]), DOCA_ERROR_NOT_CONNECTED, "rdma.not-connected");
  EXPECT_REFUSED(doca_task_submit(tasks[1]), DOCA_ERROR_INVALID_VALUE, "rdma.foreign-connection");
  EXPECT_REFUSED(doca_task_submit(tasks[2]), DOCA_ERROR_INVALID_VALUE, "rdma.task-incomplete");
  EXPECT_OK(doca_rdma_connection_disconnect(a.connection));
  EXPECT_REFUSED(doca_task_submit(tasks[0]), DOCA_ERROR_NOT_CONNECTED, "rdma.not-connected");
  for (doca_task* task : tasks) doca_task_free(task);
}

TEST_F(RdmaFaults, AnEmptyPoolGivesNoMemory) {
  EXPECT_OK(
      doca_rdma_task_receive_set_conf(a.rdma, CallbackLog::succeeded, CallbackLog::failed, 1));
  a.start();
  a.receive(nullptr);
  doca_rdma_task_receive* second = nullptr;
  EXPECT_EQ(doca_rdma_task_receive_allocate_init(a.rdma, nullptr, no_data, &second),
            DOCA_ERROR_NO_MEMORY);
}

TEST_F(RdmaFaults, AMessageLongerThanItsReceiveFailsOnBothSides) {
  connect();
  doca_buf* room = b.room(0, 15);
  b.receive(room);
  a.send(a.data(0, 16));
  EXPECT_EQ(b.finish(), DOCA_ERROR_IO_FAILED);
  expect_report("rdma.receive-failed", "a receive of up to 15 bytes");
  EXPECT_EQ(a.finish(), DOCA_ERROR_IO_FAILED);
  expect_report("rdma.send-refused", "a send of 16 bytes");
  EXPECT_EQ(data_length(room), 0U);
}

TEST_F(RdmaFaults, ASendGivesUpWhenItsRetriesFindNoReceive) {
  EXPECT_OK(doca_rdma_set_rnr_retry_count(a.rdma, 1));
  connect();
  a.send(nullptr);
  EXPECT_EQ(a.finish(), DOCA_ERROR_IO_FAILED);
  expect_report("rdma.receiver-not-ready");
}

TEST_F(RdmaFaults, MemoryThatWasWithdrawnIsNotWrittenAndLaterTasksFailQuietly) {
  connect();
  EXPECT_OK(doca_mmap_stop(b.mmap.get()));
  a.put(0, pattern(8, 1));
  doca_buf* destination = a.remote_room(0, 8);
  a.write(a.data(0, 8), destination);
  a.send(nullptr);
  EXPECT_EQ(a.finish(), DOCA_ERROR_IO_FAILED);
  EXPECT_EQ(a.finish(), DOCA_ERROR_IO_FAILED);
  expect_report("rdma.remote-access", "withdrawn");
  EXPECT_EQ(data_length(destination), 0U);
  EXPECT_EQ(b.word(0), 0U);
  EXPECT_EQ(state_of(a.context()), DOCA_CTX_STATE_RUNNING);
}

// Linux 6.1's Soft-RoCE reports a bad local key as an operation error, which names no cause.
using SoftwareDeviceLocalKeys = RdmaFaults;

TEST_F(SoftwareDeviceLocalKeys, AnMmapThatStopsUnderAWaitingSendFailsIt) {
  EXPECT_OK(doca_rdma_set_send_queue_size(a.rdma, 1));
  connect();
  a.send(nullptr);
  a.send(a.full(0, 8).get());  // and gives the buffer back too soon
  ASSERT_OK(doca_mmap_stop(a.mmap.get()));
  b.receive(nullptr);
  EXPECT_OK(a.finish());
  EXPECT_EQ(a.finish(), DOCA_ERROR_IO_FAILED);
  expect_report("rdma.local-access");
  expect_report("buf.released-in-flight");
}

TEST_F(RdmaFaults, AReceiveThatIsFreedWhilePostedTakesItsMessageAndCallsNobody) {
  connect();
  doca_buf* room = b.room(0, 8);
  doca_task_free(doca_rdma_task_receive_as_task(b.receive(room)));
  expect_report("task.freed-in-flight");
  b.receive(nullptr, 2);
  a.send(a.data(0, 8));
  a.send(nullptr);
  EXPECT_OK(b.finish());
  EXPECT_EQ(b.endings[0].user_data, 2U);
  EXPECT_EQ(data_length(room), 0U);
}

/// Tries the access that needs `flag` against a target whose context and mmap grant these.
doca_error_t try_access(uint32_t flag, uint32_t context_access, uint32_t memory_access) {
  Endpoint target(1, memory_access), requester(1, local_access);
  EXPECT_OK(doca_rdma_set_permissions(target.rdma, context_access));
  EXPECT_OK(doca_rdma_set_permissions(requester.rdma, local_access));
  target.start();
  requester.start();
  requester.join(target);
  target.put_word(0, 1);
  requester.put_word(0, 2);
  if (flag == DOCA_ACCESS_FLAG_RDMA_READ) {
    requester.read(requester.remote_data(0, 8), requester.room(0, 8));
  } else if (flag == DOCA_ACCESS_FLAG_RDMA_WRITE) {
    requester.write(requester.data(0, 8), requester.remote_room(0, 8));
  } else {
    requester.fetch_add(requester.remote_data(0, 8), requester.room(0, 8), 5);
  }
  const doca_error_t status = requester.finish();
  const bool untouched = target.word(0) == 1 && requester.word(0) == 2;
  EXPECT_EQ(untouched, status != DOCA_SUCCESS);
  return status;
}

TEST(RdmaPermissions, EachAccessNeedsItsFlagOnTheTargetsContextAndMmapAndNoOther) {
  for (const auto& [flag, name] : {std::pair{DOCA_ACCESS_FLAG_RDMA_READ, "RDMA_READ"},
                                   {DOCA_ACCESS_FLAG_RDMA_WRITE, "RDMA_WRITE"},
                                   {DOCA_ACCESS_FLAG_RDMA_ATOMIC, "RDMA_ATOMIC"}}) {
    SCOPED_TRACE(name);
    EXPECT_OK(try_access(flag, flag, local_access | flag));
    EXPECT_EQ(try_access(flag, rdma_access & ~flag, rdma_access), DOCA_ERROR_IO_FAILED);
    expect_report("rdma.remote-access", std::string("RDMA context lacks the permission ") + name);
    EXPECT_EQ(try_access(flag, rdma_access, rdma_access & ~flag), DOCA_ERROR_IO_FAILED);
    expect_report("rdma.remote-access", std::string("mmap lacks the permission ") + name);
  }
}

SOFTDPU_PEER(receiver_that_hits_a_breakpoint) {
  Endpoint end;
  end.start();
  end.join(parent);
  doca_buf* room = end.room(0, 2048);
  for (bool last = false; !last; last = end.memory[0] != 0) {
    EXPECT_OK(doca_buf_reset_data_len(room));
    end.receive(room);
    const size_t before = end.endings.size();
    while (end.endings.size() == before) end.engine.progress();
  }
  raise(SIGSTOP);
}

TEST(SoftwareDeviceSends, CompleteThoughTheReceiverIsStoppedJustAfterItsCallback) {
  const Peer peer(receiver_that_hits_a_breakpoint);
  Endpoint end;
  end.start();
  end.join(peer);
  const doca_buf* message = end.data(0, 1);
  for (int sent = 1; sent <= 2000; ++sent) {  // enough for the receiver's pollers to take over
    end.memory[0] = sent == 2000;
    end.send(message);
    ASSERT_OK(end.finish());
  }
  ASSERT_EQ(waitpid(peer.pid(), nullptr, WUNTRACED), peer.pid());
  kill(peer.pid(), SIGCONT);
}

}  // namespace
}  // namespace softdpu::test
