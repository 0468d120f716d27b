// SPDX-License-Identifier: Apache-2.0
// The rules of the connection manager, and of handing its ids to DOCA.

#include <doca_dev.h>
#include <doca_rdma.h>

#include "rules/network/twins.hpp"
#include "rules/network/verbs/late_acknowledgement.hpp"
#include "support/doca_engine.hpp"
#include "verbs/cm/cm_fixtures.hpp"

namespace softdpu::test {
namespace {

// 203.0.113.0/24 is set aside for documentation, and binding opens no socket.
RULE_CASE(BindingToAnotherMachinesAddress, "cm.address-not-local", .says = {"203.0.113.9"}) {
  const Side side;
  Where where{faulty ? "203.0.113.9" : "127.0.0.1"};
  EXPECT_EQ(rdma_bind_addr(side.new_id().get(), where.raw()), if_faulty(-1));
}

RULE_CASE(DestroyingAnIdWhoseEventIsHeld, "cm.event-not-acknowledged",
          .environment = {"SOFTDPU_STALL_AFTER=0.1"}) {
  const Side side;
  std::jthread rescuer;
  const Own<rdma_cm_id> id = side.new_id();
  MUST(rdma_resolve_addr(id.get(), nullptr, Where{"127.0.0.1"}.raw(), 10'000));
  rdma_cm_event* event = nullptr;
  MUST(rdma_get_cm_event(side.channel(), &event));

  const auto acknowledge = [event] { EXPECT_EQ(rdma_ack_cm_event(event), 0); };
  if (faulty) {
    rescuer = acknowledge_once_reported("cm.event-not-acknowledged", acknowledge);
  } else {
    acknowledge();
  }
}

/// A running DOCA RDMA context, beside the program's own ids.
struct Bridge : testing::Test {
  Bridge() {
    doca_devinfo** list = nullptr;
    uint32_t count = 0;
    EXPECT_OK(doca_devinfo_create_list(&list, &count));
    EXPECT_OK(doca_dev_open(list[0], &dev));
    EXPECT_OK(doca_devinfo_destroy_list(list));
    EXPECT_OK(doca_rdma_create(dev, &rdma));
    engine.connect(doca_rdma_as_ctx(rdma));
    EXPECT_OK(doca_ctx_start(doca_rdma_as_ctx(rdma)));
  }
  ~Bridge() override {
    engine.stop(doca_rdma_as_ctx(rdma));
    EXPECT_OK(doca_rdma_destroy(rdma));
    EXPECT_OK(doca_dev_close(dev));
  }

  Side server, client;
  Engine engine;
  doca_dev* dev = nullptr;
  doca_rdma* rdma = nullptr;
};

RULE_CASE_F(Bridge, HandingOverTheListenerForItsRequest, "rdma.foreign-cm-id") {
  const Own<rdma_cm_id> listener = server.listening({"0.0.0.0"});
  const Own<rdma_cm_id> caller = client.calling({"127.0.0.1", port_of(listener)});
  Own<rdma_cm_id> request = server.requested();
  doca_rdma_connection* connection = nullptr;
  EXPECT_EQ(doca_rdma_bridge_prepare_connection(rdma, faulty ? listener.get() : request.release(),
                                                &connection),
            if_faulty(DOCA_ERROR_NOT_SUPPORTED));
}

}  // namespace
}  // namespace softdpu::test
