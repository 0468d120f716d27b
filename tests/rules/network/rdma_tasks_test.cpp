// SPDX-License-Identifier: Apache-2.0
// The rules for RDMA tasks: those that are wrong, and those that fail on their way.

#include "doca/rdma/endpoint.hpp"
#include "rules/network/twins.hpp"

namespace softdpu::test {
namespace {

constexpr uint32_t only_reads = DOCA_ACCESS_FLAG_RDMA_READ;

RULE_CASE(SendingBeforeConnecting, "rdma.not-connected") {
  Endpoint end;
  end.start();
  const std::string itself = end.export_connection();
  if (!faulty) end.connect(itself);
  end.receive(nullptr);
  doca_rdma_task_send* send = nullptr;
  ASSERT_OK(doca_rdma_task_send_allocate_init(end.rdma, end.connection, nullptr, no_data, &send));
  doca_task* task = doca_rdma_task_send_as_task(send);
  const doca_error_t submitted = doca_task_submit(task);
  EXPECT_EQ(submitted, if_faulty(DOCA_ERROR_NOT_CONNECTED));
  if (submitted != DOCA_SUCCESS) doca_task_free(task);
}

RULE_CASE_F(EndpointPair, WritingWithNoDestination, "rdma.task-incomplete") {
  connect();
  a.write(a.data(0, 16), faulty ? nullptr : a.remote_room(0, 16));
  EXPECT_EQ(a.finish(), if_faulty(DOCA_ERROR_INVALID_VALUE));
}

RULE_CASE_F(EndpointPair, WritingAListWithoutAllowingLists, "rdma.list-too-long",
            .says = {"a list of 2 buffers"}) {
  if (!faulty) {
    ASSERT_OK(doca_rdma_set_max_send_buf_list_len(a.rdma, 2));
  }
  connect();
  doca_buf* list = a.data(0, 8);
  chain(list, a.full(8, 8));
  a.write(list, a.remote_room(0, 16));
  EXPECT_EQ(a.finish(), if_faulty(DOCA_ERROR_INVALID_VALUE));
}

RULE_CASE(WritingMoreThanAMessageHolds, "rdma.message-too-long", .says = {"the limit is 4096"}) {
  limit_card("rdma_max_message_size: 4096");
  Endpoint target, end;
  target.start();
  end.start();
  end.join(target);
  end.write(end.data(0, faulty ? 8192 : 4096), end.remote_room(0, 8192));
  EXPECT_EQ(end.finish(), if_faulty(DOCA_ERROR_INVALID_VALUE));
}

RULE_CASE_F(EndpointPair, ReusingADestinationWithoutResettingIt, "rdma.no-room",
            .says = {"has room for 0"}) {
  connect();
  doca_buf* destination = a.room(0, 16);
  a.read(a.remote_data(0, 16), destination);
  ASSERT_OK(a.finish());
  if (!faulty) {
    ASSERT_OK(doca_buf_reset_data_len(destination));
  }
  a.read(a.remote_data(16, 16), destination);
  EXPECT_EQ(a.finish(), if_faulty(DOCA_ERROR_INVALID_VALUE));
}

RULE_CASE_F(EndpointPair, AddingToAnUnalignedWord, "rdma.bad-word") {
  connect();
  a.fetch_add(a.remote_data(faulty ? 4 : 8, 8), a.room(0, 8), 1);
  EXPECT_EQ(a.finish(), if_faulty(DOCA_ERROR_INVALID_VALUE));
}

RULE_CASE_F(EndpointPair, WritingToAPeerThatAllowsOnlyReads, "rdma.remote-access",
            .says = {"lacks the permission RDMA_WRITE"}) {
  ASSERT_OK(doca_rdma_set_permissions(b.rdma, faulty ? only_reads : rdma_access));
  connect();
  a.write(a.data(0, 16), a.remote_room(0, 16));
  EXPECT_EQ(a.finish(), if_faulty(DOCA_ERROR_IO_FAILED));
}

RULE_CASE_F(EndpointPair, SendingAfterRefusingAPeersWrite, "rdma.connection-failed",
            .also = {"rdma.remote-access"}) {
  ASSERT_OK(doca_rdma_set_permissions(b.rdma, faulty ? only_reads : rdma_access));
  connect();
  a.write(a.data(0, 16), a.remote_room(0, 16));
  EXPECT_EQ(a.finish(), if_faulty(DOCA_ERROR_IO_FAILED));
  a.receive(nullptr);
  b.send(nullptr);
  EXPECT_EQ(b.finish(), if_faulty(DOCA_ERROR_IO_FAILED));
}

// A message that does not fit its receive fails at both ends, and each has its rule.
RULE_CASE_F(EndpointPair, SendingMoreThanThePeerExpects, "rdma.send-refused",
            .also = {"rdma.receive-failed"}, .says = {"a send of 17 bytes"}) {
  connect();
  b.receive(b.room(0, 16));
  a.send(a.data(0, faulty ? 17 : 16));
  EXPECT_EQ(a.finish(), if_faulty(DOCA_ERROR_IO_FAILED));
}

RULE_CASE_F(EndpointPair, PostingTooShortAReceive, "rdma.receive-failed",
            .also = {"rdma.send-refused"}, .says = {"a receive of up to 15 bytes"}) {
  connect();
  b.receive(b.room(0, faulty ? 15 : 16));
  a.send(a.data(0, 16));
  EXPECT_EQ(b.finish(), if_faulty(DOCA_ERROR_IO_FAILED));
}

RULE_CASE_F(EndpointPair, SendingWithNoReceiveAndNoRetries, "rdma.receiver-not-ready") {
  ASSERT_OK(doca_rdma_set_rnr_retry_count(a.rdma, 0));
  connect();
  if (!faulty) b.receive(b.room(0, 16));
  a.send(a.data(0, 16));
  EXPECT_EQ(a.finish(), if_faulty(DOCA_ERROR_IO_FAILED));
}

RULE_CASE_F(EndpointPair, StoppingBeforeThePeerIsDone, "rdma.peer-gone") {
  connect();
  if (faulty) b.engine.stop(b.context());
  a.write(a.data(0, 16), a.remote_room(0, 16));
  EXPECT_EQ(a.finish(), if_faulty(DOCA_ERROR_IO_FAILED));
}

}  // namespace
}  // namespace softdpu::test
