// SPDX-License-Identifier: Apache-2.0
// What only a real NIC does to a DOCA RDMA context. mock_nic.c plays the NIC.

#include "support/doca_engine.hpp"
#include "twins.hpp"
#include "verbs_library.hpp"

namespace softdpu::test {
namespace {

const Words with_mock_nic{"SOFTDPU_RDMA=system", "LD_LIBRARY_PATH=" MOCK_NIC_DIR};

/// A context that is connected to itself, with sends that the NIC never carries out.
struct StuckSends : CallbackLog {
  static constexpr uint32_t count = 300;  // more than the NIC's deepest queue takes

  StuckSends() {
    EXPECT_OK(doca_rdma_create(dev.get(), &rdma));
    context = doca_rdma_as_ctx(rdma);
    engine.connect(context);
    listen_to(context);
    EXPECT_OK(doca_rdma_set_gid_index(rdma, 1));
    uint32_t deepest = 0;
    EXPECT_OK(doca_rdma_cap_get_max_send_queue_size(doca_dev_as_devinfo(dev.get()), &deepest));
    EXPECT_OK(doca_rdma_set_send_queue_size(rdma, deepest));
    EXPECT_OK(doca_rdma_task_send_set_conf(rdma, succeeded, failed, count));
    EXPECT_OK(doca_ctx_start(context));
    Export own;
    EXPECT_OK(doca_rdma_export(rdma, &own.bytes, &own.size, &connection));
    EXPECT_OK(doca_rdma_connect(rdma, own.bytes, own.size, connection));
    for (uint32_t sent = 0; sent < count; ++sent) {
      doca_rdma_task_send* task = nullptr;
      EXPECT_OK(doca_rdma_task_send_allocate_init(rdma, connection, nullptr, {}, &task));
      EXPECT_OK(doca_task_submit_ex(
          doca_rdma_task_send_as_task(task),
          DOCA_TASK_SUBMIT_FLAG_FLUSH | DOCA_TASK_SUBMIT_FLAG_OPTIMIZE_REPORTS));
    }
  }
  ~StuckSends() {
    EXPECT_TRUE(engine.sleep_until([&] { return state_of(context) == DOCA_CTX_STATE_IDLE; }));
    EXPECT_EQ(endings.size(), count);
    for (const Ending& ending : endings) EXPECT_NE(ending.status, DOCA_SUCCESS);
    EXPECT_OK(doca_rdma_destroy(rdma));
  }

  void end(bool by_failure, int event) const {
    if (!by_failure) return void(doca_ctx_stop(context));
    void* nic = dlopen(mock_nic_verbs, RTLD_NOW | RTLD_NOLOAD);
    reinterpret_cast<void (*)(int)>(dlsym(nic, "mock_nic_fail"))(event);
  }

  Dev dev = open_device();
  Engine engine;
  doca_rdma* rdma = nullptr;
  doca_ctx* context = nullptr;
  doca_rdma_connection* connection = nullptr;
};

// Each corrected twin stops the context, and the NIC aborts if its queue pair goes too soon.
RULE_CASE(APollFails, "rdma.device-refused", .environment = with_mock_nic,
          .says = {"cannot be polled"}) {
  StuckSends().end(faulty, -1);
}

RULE_CASE(ACompletionQueueOverruns, "rdma.device-refused", .environment = with_mock_nic,
          .says = {"its completion queue has failed"}) {
  StuckSends().end(faulty, IBV_EVENT_CQ_ERR);
}

RULE_CASE(TheDeviceFails, "rdma.device-refused", .environment = with_mock_nic,
          .says = {"it has failed"}) {
  StuckSends().end(faulty, IBV_EVENT_DEVICE_FATAL);
}

}  // namespace
}  // namespace softdpu::test
