// SPDX-License-Identifier: Apache-2.0
// Tasks that are submitted without FLUSH, or with OPTIMIZE_REPORTS.

#include "doca/rdma/endpoint.hpp"

namespace softdpu::test {
namespace {

struct RdmaFlush : EndpointPair {
  RdmaFlush() { connect(); }

  /// Writes `index + 1` to word `index` of the peer.
  void write(size_t index, uint32_t flags) {
    a.put_word(8 * index, index + 1);
    doca_rdma_task_write* task = nullptr;
    EXPECT_OK(doca_rdma_task_write_allocate_init(a.rdma, a.connection, a.data(8 * index, 8),
                                                 a.remote_room(8 * index, 8), {.u64 = index},
                                                 &task));
    EXPECT_OK(doca_task_submit_ex(doca_rdma_task_write_as_task(task), flags));
  }
  void expect_done(size_t count) {
    ASSERT_TRUE(a.engine.sleep_until([&] { return a.endings.size() == count; }));
    for (size_t index = 0; index < count; ++index) {
      EXPECT_OK(a.endings[index].status);
      EXPECT_EQ(a.endings[index].user_data, index);
      EXPECT_EQ(b.word(8 * index), index + 1);
    }
  }
};
using SoftwareDeviceRdmaFlush = RdmaFlush;

TEST_F(SoftwareDeviceRdmaFlush, WritesWaitForEitherKindOfFlush) {
  write(0, DOCA_TASK_SUBMIT_FLAG_NONE);
  write(1, DOCA_TASK_SUBMIT_FLAG_NONE);
  EXPECT_EQ(b.word(0), 0);
  write(2, DOCA_TASK_SUBMIT_FLAG_FLUSH);
  EXPECT_TRUE(eventually([&] { return b.word(16) == 3; }));

  write(3, DOCA_TASK_SUBMIT_FLAG_NONE);
  EXPECT_EQ(b.word(24), 0);
  doca_ctx_flush_tasks(a.context());
  EXPECT_TRUE(eventually([&] { return b.word(24) == 4; }));
  expect_done(4);
}

TEST_F(RdmaFlush, AProgramThatNeverFlushesIsServedWhenItSleeps) {
  write(0, DOCA_TASK_SUBMIT_FLAG_NONE);
  EXPECT_OK(doca_pe_request_notification(a.engine.get()));
  EXPECT_TRUE(a.engine.readable(60'000));
  expect_done(1);
}

TEST_F(RdmaFlush, EveryTaskWithOptimisedReportsGetsItsCallbackInOrder) {
  for (size_t index = 0; index < 12; ++index)
    write(index,
          DOCA_TASK_SUBMIT_FLAG_OPTIMIZE_REPORTS | (index == 4 ? DOCA_TASK_SUBMIT_FLAG_FLUSH : 0));
  expect_done(12);
}

TEST_F(RdmaFlush, AFlushOfASendAlsoPostsTheReceivesBeforeIt) {
  doca_rdma_task_receive* task = nullptr;
  EXPECT_OK(doca_rdma_task_receive_allocate_init(a.rdma, a.room(64, 8), no_data, &task));
  EXPECT_OK(doca_task_submit_ex(doca_rdma_task_receive_as_task(task), DOCA_TASK_SUBMIT_FLAG_NONE));
  write(0, DOCA_TASK_SUBMIT_FLAG_FLUSH);
  b.put_word(128, 77);
  b.send(b.data(128, 8));
  EXPECT_OK(b.finish());
  EXPECT_TRUE(a.engine.run_until([&] { return a.endings.size() == 2; }));
  EXPECT_EQ(a.word(64), 77);
}

}  // namespace
}  // namespace softdpu::test
