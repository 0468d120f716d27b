// SPDX-License-Identifier: Apache-2.0
#include "doca/rdma/endpoint.hpp"

namespace softdpu::test {
namespace {

class RdmaSettings : public testing::Test {
 protected:
  template <class Value, class Rdma>
  Value get(doca_error_t (*getter)(Rdma*, Value*)) {
    Value value{};
    EXPECT_OK(getter(end.rdma, &value));
    return value;
  }
  uint32_t limit(doca_error_t (*query)(const doca_devinfo*, uint32_t*)) {
    uint32_t value = 0;
    EXPECT_OK(query(info, &value));
    return value;
  }

  Endpoint end;
  doca_rdma* rdma = end.rdma;
  const doca_devinfo* info = doca_dev_as_devinfo(end.dev.get());
};

TEST_F(RdmaSettings, EveryTaskIsSupportedOverRcAndDcIsNot) {
  for (const auto query :
       {doca_rdma_cap_task_receive_is_supported, doca_rdma_cap_task_send_is_supported,
        doca_rdma_cap_task_send_imm_is_supported, doca_rdma_cap_task_read_is_supported,
        doca_rdma_cap_task_write_is_supported, doca_rdma_cap_task_write_imm_is_supported,
        doca_rdma_cap_task_atomic_cmp_swp_is_supported,
        doca_rdma_cap_task_atomic_fetch_add_is_supported,
        doca_rdma_cap_task_remote_net_sync_event_get_is_supported,
        doca_rdma_cap_task_remote_net_sync_event_notify_set_is_supported,
        doca_rdma_cap_task_remote_net_sync_event_notify_add_is_supported}) {
    EXPECT_OK(query(info));
    EXPECT_REFUSED(query(nullptr), DOCA_ERROR_INVALID_VALUE, "handle.null");
  }
  EXPECT_OK(doca_rdma_cap_transport_type_is_supported(info, DOCA_RDMA_TRANSPORT_TYPE_RC));
  EXPECT_EQ(doca_rdma_cap_transport_type_is_supported(info, DOCA_RDMA_TRANSPORT_TYPE_DC),
            DOCA_ERROR_NOT_SUPPORTED);
  EXPECT_REFUSED(doca_rdma_set_transport_type(rdma, DOCA_RDMA_TRANSPORT_TYPE_DC),
                 DOCA_ERROR_NOT_SUPPORTED, "rdma.unsupported-setting");
  EXPECT_OK(doca_rdma_set_transport_type(rdma, DOCA_RDMA_TRANSPORT_TYPE_RC));
  EXPECT_EQ(get(doca_rdma_get_transport_type), DOCA_RDMA_TRANSPORT_TYPE_RC);
}

TEST_F(RdmaSettings, EachReadsBackAndIsFixedOnceStarted) {
  const auto set_all = [&] {
    return std::vector{
        doca_rdma_set_send_queue_size(rdma, 33),
        doca_rdma_set_max_send_buf_list_len(rdma, 3),
        doca_rdma_task_receive_set_dst_buf_list_len(rdma, 2),
        doca_rdma_set_transport_type(rdma, DOCA_RDMA_TRANSPORT_TYPE_RC),
        doca_rdma_set_mtu(rdma, DOCA_MTU_SIZE_512_BYTES),
        doca_rdma_set_permissions(rdma, DOCA_ACCESS_FLAG_RDMA_READ),
        doca_rdma_set_grh_enabled(rdma, 1),
        doca_rdma_set_gid_index(rdma, 1),
        doca_rdma_set_sl(rdma, 5),
        doca_rdma_set_connection_request_timeout(rdma, 1234),
        doca_rdma_set_max_num_connections(rdma, 9),
        doca_rdma_set_rnr_retry_count(rdma, 4),
        doca_rdma_task_send_set_conf(rdma, CallbackLog::succeeded, CallbackLog::failed, 1)};
  };
  EXPECT_THAT(set_all(), testing::Each(DOCA_SUCCESS));
  end.start();

  for (const doca_error_t code : set_all()) EXPECT_REFUSED(code, DOCA_ERROR_BAD_STATE, "ctx.idle");
  EXPECT_EQ(get(doca_rdma_get_send_queue_size), 64U);
  EXPECT_EQ(get(doca_rdma_get_max_send_buf_list_len), 3U);
  EXPECT_EQ(get(doca_rdma_task_receive_get_dst_buf_list_len), 2U);
  EXPECT_EQ(get(doca_rdma_get_mtu), DOCA_MTU_SIZE_512_BYTES);
  EXPECT_EQ(get(doca_rdma_get_permissions), DOCA_ACCESS_FLAG_RDMA_READ);
  EXPECT_EQ(get(doca_rdma_get_grh_enabled), 1);
  EXPECT_EQ(get(doca_rdma_get_gid_index), 1U);
  EXPECT_EQ(get(doca_rdma_get_sl), 5U);
  EXPECT_EQ(get(doca_rdma_get_connection_request_timeout), 1234);
  EXPECT_EQ(get(doca_rdma_get_max_num_connections), 9);
  EXPECT_EQ(get(doca_rdma_get_rnr_retry_count), 4);
  EXPECT_REFUSED(doca_rdma_destroy(rdma), DOCA_ERROR_BAD_STATE, "ctx.destroy-when-idle");
}

TEST_F(RdmaSettings, TheCapabilitiesAreTheLimitsAndTheyWork) {
  const uint32_t queue = limit(doca_rdma_cap_get_max_send_queue_size);
  const uint32_t send_list = limit(doca_rdma_cap_get_max_send_buf_list_len);
  uint32_t receive_list = 0;
  EXPECT_OK(doca_rdma_cap_task_receive_get_max_dst_buf_list_len(info, DOCA_RDMA_TRANSPORT_TYPE_RC,
                                                                &receive_list));
  EXPECT_GE(limit(doca_rdma_cap_get_max_message_size), 1U << 20);

  EXPECT_REFUSED(doca_rdma_set_send_queue_size(rdma, queue + 1), DOCA_ERROR_NOT_SUPPORTED,
                 "rdma.unsupported-setting");
  EXPECT_REFUSED(doca_rdma_set_max_send_buf_list_len(rdma, send_list + 1), DOCA_ERROR_INVALID_VALUE,
                 "rdma.bad-setting");
  EXPECT_REFUSED(doca_rdma_task_receive_set_dst_buf_list_len(rdma, receive_list + 1),
                 DOCA_ERROR_INVALID_VALUE, "rdma.bad-setting");

  EXPECT_OK(doca_rdma_set_send_queue_size(rdma, queue));
  EXPECT_OK(doca_rdma_set_max_send_buf_list_len(rdma, send_list));
  EXPECT_OK(doca_rdma_task_receive_set_dst_buf_list_len(rdma, receive_list));
  end.start();
  EXPECT_FALSE(end.export_connection().empty());
}

TEST_F(RdmaSettings, ValuesOutOfRangeAreRefused) {
  const auto unsupported = [](doca_error_t code) {
    EXPECT_REFUSED(code, DOCA_ERROR_NOT_SUPPORTED, "rdma.unsupported-setting");
  };
  const auto invalid = [](doca_error_t code, const char* rule = "rdma.bad-setting") {
    EXPECT_REFUSED(code, DOCA_ERROR_INVALID_VALUE, rule);
  };
  unsupported(doca_rdma_set_send_queue_size(rdma, 0));
  unsupported(doca_rdma_set_mtu(rdma, DOCA_MTU_SIZE_RAW_ETHERNET));
  unsupported(doca_rdma_set_grh_enabled(rdma, 0));
  unsupported(doca_rdma_set_max_num_connections(rdma, 0));
  unsupported(doca_rdma_set_rnr_retry_count(rdma, 8));
  invalid(doca_rdma_set_permissions(rdma, DOCA_ACCESS_FLAG_PCI_READ_WRITE));
  invalid(doca_rdma_set_sl(rdma, 16));
  invalid(doca_rdma_set_connection_request_timeout(rdma, 0));
  const uint32_t gids = limit(doca_rdma_cap_get_gid_table_size);
  invalid(doca_rdma_set_gid_index(rdma, gids), "rdma.no-such-gid");
  doca_rdma_gid gid{};
  invalid(doca_rdma_cap_get_gid(info, gids, 1, &gid), "rdma.no-such-gid");
  invalid(doca_rdma_cap_get_gid(info, 0, 1, nullptr), "argument.null");
  invalid(doca_rdma_create(nullptr, &rdma), "handle.null");
  invalid(doca_rdma_create(end.dev.get(), nullptr), "argument.null");
  invalid(doca_rdma_destroy(nullptr), "handle.null");
}

TEST_F(RdmaSettings, TheCpuDataPathHasNoReceiveQueueSizeAndNoDpaHandle) {
  uint32_t size = 0;
  EXPECT_REFUSED(doca_rdma_set_recv_queue_size(rdma, 8), DOCA_ERROR_NOT_SUPPORTED,
                 "rdma.receive-queue-size-on-cpu");
  EXPECT_REFUSED(doca_rdma_get_recv_queue_size(rdma, &size), DOCA_ERROR_NOT_SUPPORTED,
                 "rdma.receive-queue-size-on-cpu");
  end.start();
  doca_dpa_dev_rdma_t on_dpa = 0;
  EXPECT_REFUSED(doca_rdma_get_dpa_handle(rdma, &on_dpa), DOCA_ERROR_BAD_STATE,
                 "rdma.wrong-data-path");
}

TEST_F(RdmaSettings, ThereIsNoGpuHandle) {
  doca_gpu_dev_rdma* on_gpu = nullptr;
  EXPECT_REFUSED(doca_rdma_get_gpu_handle(rdma, &on_gpu), DOCA_ERROR_NOT_SUPPORTED,
                 "hardware.not-modelled");
}

}  // namespace
}  // namespace softdpu::test
