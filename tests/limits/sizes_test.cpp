// SPDX-License-Identifier: Apache-2.0
// A huge count is refused, or only noted, before anything is allocated for it.

#include <doca_buf_array.h>
#include <doca_buf_pool.h>
#include <doca_comch_msgq.h>
#include <sys/resource.h>

#include "doca/dma/copier.hpp"
#include "doca/rdma/endpoint.hpp"
#include "kernels.h"
#include "processes.hpp"
#include "support/doca_comch.hpp"
#include "support/doca_dpa.hpp"

namespace softdpu::test {
namespace {

/// Refuses one more than `most`, with a report that gives the limit, and the largest values too.
#define EXPECT_LIMIT(most, ...) \
  expect_limit(#__VA_ARGS__, most, [&](uint64_t count) { return __VA_ARGS__; })

struct Sizes : testing::Test {
  static long peak_kibibytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  }

  // The first report reads this program's debug information.
  Sizes() { EXPECT_REFUSED(doca_mmap_start(nullptr), DOCA_ERROR_INVALID_VALUE, "handle.null"); }

  static void expect_limit(const char* text, uint64_t most,
                           const std::function<doca_error_t(uint64_t)>& call) {
    SCOPED_TRACE(text);
    const long before = peak_kibibytes();
    for (const uint64_t count : {most + 1, uint64_t{INT32_MAX}, UINT64_MAX}) {
      EXPECT_NE(call(count), DOCA_SUCCESS) << count;
      EXPECT_THAT(take_reports(), HasSubstr(std::to_string(most))) << count;
    }
    EXPECT_LT(peak_kibibytes() - before, 64 << 10);
  }

  Dev dev = open_device_of_both_sides(0);
};

TEST_F(Sizes, OfBuffers) {
  const Mmap mmap = new_mmap();
  doca_buf_inventory* inventory = nullptr;
  doca_buf_pool* pool = nullptr;
  doca_buf_arr* array = nullptr;
  EXPECT_LIMIT(1 << 24, doca_buf_inventory_create(count, &inventory));
  EXPECT_LIMIT((1 << 24) - 64, doca_buf_inventory_expand(started_inventory(64).get(), count));
  EXPECT_LIMIT(1 << 24, doca_buf_pool_create(count, 1, mmap.get(), &pool));
  EXPECT_LIMIT(1 << 24, doca_buf_arr_create(count, &array));
}

TEST_F(Sizes, OfDmaAndRdma) {
  doca_dma* dma = nullptr;
  ASSERT_OK(doca_dma_create(dev.get(), &dma));
  EXPECT_LIMIT(65536, doca_dma_task_memcpy_set_conf(dma, CallbackLog::succeeded,
                                                    CallbackLog::failed, count));
  EXPECT_OK(doca_dma_destroy(dma));
  const Endpoint end;
  EXPECT_LIMIT(32768, doca_rdma_set_send_queue_size(end.rdma, count));
  EXPECT_LIMIT(30, doca_rdma_set_max_send_buf_list_len(end.rdma, count));
  EXPECT_LIMIT(30, doca_rdma_task_receive_set_dst_buf_list_len(end.rdma, count));
}

TEST_F(Sizes, ThatOnlyCapWhatIsMadeLaterCostNothing) {
  const long before = peak_kibibytes();
  Endpoint end;
  EXPECT_OK(
      doca_rdma_task_send_set_conf(end.rdma, Endpoint::succeeded, Endpoint::failed, UINT32_MAX));
  EXPECT_OK(
      doca_rdma_task_receive_set_conf(end.rdma, Endpoint::succeeded, Endpoint::failed, UINT32_MAX));
  EXPECT_OK(doca_rdma_set_max_num_connections(end.rdma, UINT16_MAX));
  end.start();
  end.connect(end.export_connection());
  end.receive(end.room(8, 8));
  end.send(end.data(0, 8));
  EXPECT_OK(end.finish());
  EXPECT_OK(end.finish());
  EXPECT_OK(doca_mmap_set_max_num_devices(new_mmap().get(), UINT32_MAX));
  EXPECT_LT(peak_kibibytes() - before, 64 << 10);
}

TEST_F(Sizes, OfComch) {
  const ComchServer server;
  EXPECT_LIMIT(4080, doca_comch_server_set_max_msg_size(server.server, count));
  EXPECT_LIMIT(8192, doca_comch_server_set_recv_queue_size(server.server, count));
  EXPECT_LIMIT(8192, doca_comch_server_task_send_set_conf(server.server, CallbackLog::succeeded,
                                                          CallbackLog::failed, count));
  doca_comch_msgq* queue = nullptr;
  ASSERT_OK(doca_comch_msgq_create(dev.get(), &queue));
  EXPECT_LIMIT(1024, doca_comch_msgq_set_max_num_consumers(queue, count));
  EXPECT_LIMIT(1024, doca_comch_msgq_set_max_num_producers(queue, count));
  EXPECT_OK(doca_comch_msgq_destroy(queue));
  doca_comch_consumer_completion* completion = nullptr;
  ASSERT_OK(doca_comch_consumer_completion_create(&completion));
  EXPECT_LIMIT(1 << 22, doca_comch_consumer_completion_set_max_num_recv(completion, count));
  EXPECT_OK(doca_comch_consumer_completion_destroy(completion));
}

TEST_F(Sizes, OfTheDpa) {
  const Dpa held = started_dpa(dev.get(), limits_app);
  doca_dpa* dpa = held.get();
  doca_dpa_dev_uintptr_t memory = 0;
  doca_dpa_completion* completion = nullptr;
  doca_dpa_async_ops* operations = nullptr;
  doca_dpa_hash_table* table = nullptr;
  doca_dpa_tg* group = nullptr;
  EXPECT_LIMIT(1 << 30, doca_dpa_mem_alloc(dpa, count, &memory));
  EXPECT_LIMIT(1 << 22, doca_dpa_completion_create(dpa, count, &completion));
  EXPECT_LIMIT(1 << 22, doca_dpa_async_ops_create(dpa, count, 0, &operations));
  EXPECT_LIMIT(1 << 22, doca_dpa_hash_table_create(dpa, count, &table));
  EXPECT_LIMIT(16384, doca_dpa_thread_group_create(dpa, count, &group));
  EXPECT_LIMIT(256, doca_dpa_kernel_launch_update_set(dpa, nullptr, 0, nullptr, 0, count, add_one,
                                                      uint64_t{0}));
}

}  // namespace
}  // namespace softdpu::test
