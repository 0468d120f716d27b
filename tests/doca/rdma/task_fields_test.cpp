// SPDX-License-Identifier: Apache-2.0
// Each task holds what it was allocated with, until a setter changes that one field.

#include "doca/rdma/endpoint.hpp"

namespace softdpu::test {
namespace {

class RdmaTaskFields : public EndpointPair {
 protected:
  RdmaTaskFields() {
    connect();
    const uint8_t* blob = nullptr;
    size_t size = 0;
    EXPECT_OK(doca_sync_event_export_to_remote_net(owned_event.get(), &blob, &size));
    imported = import_event(a.dev.get(), {reinterpret_cast<const char*>(blob), size});
    event = imported.get();
  }
  ~RdmaTaskFields() override { doca_task_free(allocated); }

  /// The field holds `value`, and then whatever it is set to.
  template <class Task, class Got, class Set>
  static void expect_field(Task* task, Got (*get)(const Task*), void (*set)(Task*, Set),
                           std::type_identity_t<Set> value) {
    EXPECT_EQ(get(task), value);
    set(task, Set{});
    EXPECT_EQ(get(task), Set{});
  }

  OwnedSyncEvent owned_event = started_sync_event(b.dev.get());
  OwnedRemoteSyncEvent imported;
  doca_sync_event_remote_net* event = nullptr;
  doca_buf* first = a.data(0, 8);
  doca_buf* second = a.data(8, 8);
  doca_task* allocated = nullptr;
};

TEST_F(RdmaTaskFields, Receive) {
  doca_rdma_task_receive* task = nullptr;
  ASSERT_OK(doca_rdma_task_receive_allocate_init(a.rdma, first, no_data, &task));
  allocated = doca_rdma_task_receive_as_task(task);
  expect_field(task, doca_rdma_task_receive_get_dst_buf, doca_rdma_task_receive_set_dst_buf, first);
}

TEST_F(RdmaTaskFields, Send) {
  doca_rdma_task_send* task = nullptr;
  ASSERT_OK(doca_rdma_task_send_allocate_init(a.rdma, a.connection, first, no_data, &task));
  allocated = doca_rdma_task_send_as_task(task);
  expect_field(task, doca_rdma_task_send_get_rdma_connection,
               doca_rdma_task_send_set_rdma_connection, a.connection);
  expect_field(task, doca_rdma_task_send_get_src_buf, doca_rdma_task_send_set_src_buf, first);
}

TEST_F(RdmaTaskFields, SendImmediate) {
  doca_rdma_task_send_imm* task = nullptr;
  ASSERT_OK(doca_rdma_task_send_imm_allocate_init(a.rdma, a.connection, first, 11, no_data, &task));
  allocated = doca_rdma_task_send_imm_as_task(task);
  expect_field(task, doca_rdma_task_send_imm_get_rdma_connection,
               doca_rdma_task_send_imm_set_rdma_connection, a.connection);
  expect_field(task, doca_rdma_task_send_imm_get_src_buf, doca_rdma_task_send_imm_set_src_buf,
               first);
  expect_field(task, doca_rdma_task_send_imm_get_immediate_data,
               doca_rdma_task_send_imm_set_immediate_data, 11);
}

TEST_F(RdmaTaskFields, Read) {
  doca_rdma_task_read* task = nullptr;
  ASSERT_OK(doca_rdma_task_read_allocate_init(a.rdma, a.connection, first, second, no_data, &task));
  allocated = doca_rdma_task_read_as_task(task);
  expect_field(task, doca_rdma_task_read_get_rdma_connection,
               doca_rdma_task_read_set_rdma_connection, a.connection);
  expect_field(task, doca_rdma_task_read_get_src_buf, doca_rdma_task_read_set_src_buf, first);
  expect_field(task, doca_rdma_task_read_get_dst_buf, doca_rdma_task_read_set_dst_buf, second);
}

TEST_F(RdmaTaskFields, Write) {
  doca_rdma_task_write* task = nullptr;
  ASSERT_OK(
      doca_rdma_task_write_allocate_init(a.rdma, a.connection, first, second, no_data, &task));
  allocated = doca_rdma_task_write_as_task(task);
  expect_field(task, doca_rdma_task_write_get_rdma_connection,
               doca_rdma_task_write_set_rdma_connection, a.connection);
  expect_field(task, doca_rdma_task_write_get_src_buf, doca_rdma_task_write_set_src_buf, first);
  expect_field(task, doca_rdma_task_write_get_dst_buf, doca_rdma_task_write_set_dst_buf, second);
}

TEST_F(RdmaTaskFields, WriteImmediate) {
  doca_rdma_task_write_imm* task = nullptr;
  ASSERT_OK(doca_rdma_task_write_imm_allocate_init(a.rdma, a.connection, first, second, 11, no_data,
                                                   &task));
  allocated = doca_rdma_task_write_imm_as_task(task);
  expect_field(task, doca_rdma_task_write_imm_get_rdma_connection,
               doca_rdma_task_write_imm_set_rdma_connection, a.connection);
  expect_field(task, doca_rdma_task_write_imm_get_src_buf, doca_rdma_task_write_imm_set_src_buf,
               first);
  expect_field(task, doca_rdma_task_write_imm_get_dst_buf, doca_rdma_task_write_imm_set_dst_buf,
               second);
  expect_field(task, doca_rdma_task_write_imm_get_immediate_data,
               doca_rdma_task_write_imm_set_immediate_data, 11);
}

TEST_F(RdmaTaskFields, CompareSwap) {
  doca_rdma_task_atomic_cmp_swp* task = nullptr;
  ASSERT_OK(doca_rdma_task_atomic_cmp_swp_allocate_init(a.rdma, a.connection, first, second, 11, 22,
                                                        no_data, &task));
  allocated = doca_rdma_task_atomic_cmp_swp_as_task(task);
  expect_field(task, doca_rdma_task_atomic_cmp_swp_get_rdma_connection,
               doca_rdma_task_atomic_cmp_swp_set_rdma_connection, a.connection);
  expect_field(task, doca_rdma_task_atomic_cmp_swp_get_dst_buf,
               doca_rdma_task_atomic_cmp_swp_set_dst_buf, first);
  expect_field(task, doca_rdma_task_atomic_cmp_swp_get_result_buf,
               doca_rdma_task_atomic_cmp_swp_set_result_buf, second);
  expect_field(task, doca_rdma_task_atomic_cmp_swp_get_cmp_data,
               doca_rdma_task_atomic_cmp_swp_set_cmp_data, 11);
  expect_field(task, doca_rdma_task_atomic_cmp_swp_get_swap_data,
               doca_rdma_task_atomic_cmp_swp_set_swap_data, 22);
}

TEST_F(RdmaTaskFields, FetchAdd) {
  doca_rdma_task_atomic_fetch_add* task = nullptr;
  ASSERT_OK(doca_rdma_task_atomic_fetch_add_allocate_init(a.rdma, a.connection, first, second, 11,
                                                          no_data, &task));
  allocated = doca_rdma_task_atomic_fetch_add_as_task(task);
  expect_field(task, doca_rdma_task_atomic_fetch_add_get_rdma_connection,
               doca_rdma_task_atomic_fetch_add_set_rdma_connection, a.connection);
  expect_field(task, doca_rdma_task_atomic_fetch_add_get_dst_buf,
               doca_rdma_task_atomic_fetch_add_set_dst_buf, first);
  expect_field(task, doca_rdma_task_atomic_fetch_add_get_result_buf,
               doca_rdma_task_atomic_fetch_add_set_result_buf, second);
  expect_field(task, doca_rdma_task_atomic_fetch_add_get_add_data,
               doca_rdma_task_atomic_fetch_add_set_add_data, 11);
}

TEST_F(RdmaTaskFields, EventGet) {
  doca_rdma_task_remote_net_sync_event_get* task = nullptr;
  ASSERT_OK(doca_rdma_task_remote_net_sync_event_get_allocate_init(a.rdma, a.connection, event,
                                                                   first, no_data, &task));
  allocated = doca_rdma_task_remote_net_sync_event_get_as_task(task);
  expect_field(task, doca_rdma_task_remote_net_sync_event_get_get_rdma_connection,
               doca_rdma_task_remote_net_sync_event_get_set_rdma_connection, a.connection);
  expect_field(task, doca_rdma_task_remote_net_sync_event_get_get_sync_event,
               doca_rdma_task_remote_net_sync_event_get_set_sync_event, event);
  expect_field(task, doca_rdma_task_remote_net_sync_event_get_get_dst_buf,
               doca_rdma_task_remote_net_sync_event_get_set_dst_buf, first);
}

TEST_F(RdmaTaskFields, EventSet) {
  doca_rdma_task_remote_net_sync_event_notify_set* task = nullptr;
  ASSERT_OK(doca_rdma_task_remote_net_sync_event_notify_set_allocate_init(
      a.rdma, a.connection, event, first, no_data, &task));
  allocated = doca_rdma_task_remote_net_sync_event_notify_set_as_task(task);
  expect_field(task, doca_rdma_task_remote_net_sync_event_notify_set_get_rdma_connection,
               doca_rdma_task_remote_net_sync_event_notify_set_set_rdma_connection, a.connection);
  expect_field(task, doca_rdma_task_remote_net_sync_event_notify_set_get_sync_event,
               doca_rdma_task_remote_net_sync_event_notify_set_set_sync_event, event);
  expect_field(task, doca_rdma_task_remote_net_sync_event_notify_set_get_src_buf,
               doca_rdma_task_remote_net_sync_event_notify_set_set_src_buf, first);
}

TEST_F(RdmaTaskFields, EventAdd) {
  doca_rdma_task_remote_net_sync_event_notify_add* task = nullptr;
  ASSERT_OK(doca_rdma_task_remote_net_sync_event_notify_add_allocate_init(
      a.rdma, a.connection, event, first, 11, no_data, &task));
  allocated = doca_rdma_task_remote_net_sync_event_notify_add_as_task(task);
  expect_field(task, doca_rdma_task_remote_net_sync_event_notify_add_get_rdma_connection,
               doca_rdma_task_remote_net_sync_event_notify_add_set_rdma_connection, a.connection);
  expect_field(task, doca_rdma_task_remote_net_sync_event_notify_add_get_sync_event,
               doca_rdma_task_remote_net_sync_event_notify_add_set_sync_event, event);
  expect_field(task, doca_rdma_task_remote_net_sync_event_notify_add_get_result_buf,
               doca_rdma_task_remote_net_sync_event_notify_add_set_result_buf, first);
  expect_field(task, doca_rdma_task_remote_net_sync_event_notify_add_get_add_data,
               doca_rdma_task_remote_net_sync_event_notify_add_set_add_data, 11);
}

}  // namespace
}  // namespace softdpu::test
