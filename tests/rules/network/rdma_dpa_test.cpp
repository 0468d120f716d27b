// SPDX-License-Identifier: Apache-2.0
// The rules for an RDMA context on the DPA, and for its kernels.

#include <doca_dpa_dev.h>

#include "doca/rdma/endpoint.hpp"
#include "doca/rdma/kernels.h"
#include "rules/network/twins.hpp"
#include "support/doca_dpa.hpp"

extern "C" {
extern doca_dpa_app* rdma_test_app;
doca_dpa_func_t carry_out, take_entry;
}

namespace softdpu::test {
namespace {

/// An idle context that has yet to choose its data path, and a peer on the CPU.
struct KernelRdma : testing::Test, RdmaSide {
  KernelRdma() : RdmaSide(rdma_access) {}
  ~KernelRdma() override {
    if (state_of(context()) != DOCA_CTX_STATE_IDLE) engine.stop(context());
    EXPECT_OK(doca_rdma_destroy(rdma));
  }

  void move_to_dpa() const { EXPECT_OK(doca_ctx_set_datapath_on_dpa(context(), dpa.get())); }

  void connect_kernel() {
    EXPECT_OK(doca_rdma_dpa_completion_attach(rdma, completion.get()));
    start();
    EXPECT_OK(doca_rdma_get_dpa_handle(rdma, &work.rdma));
    peer.start();
    join(peer);
  }

  /// Has a kernel post `work`.
  void post(verb what) {
    work.verb = what;
    rpc(dpa.get(), carry_out, work);
  }
  uint32_t next_completion() const {
    const uint64_t queue = dpa_handle(completion.get());
    EXPECT_TRUE(eventually([&] { return rpc(dpa.get(), take_entry, queue, taken.address()); }));
    return taken.load<entry>().type;
  }

  Endpoint peer;
  Engine engine;
  Dpa dpa = started_dpa(dev.get(), rdma_test_app);
  DpaMemory taken{dpa.get(), sizeof(entry)};
  DpaCompletion completion = started_completion(dpa.get(), 8);
  order work{.flags = DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH,
             .local_mmap = dpa_handle(mmap.get(), dev.get()),
             .local = reinterpret_cast<uintptr_t>(memory.data()),
             .length = 8};
};

RULE_CASE_F(KernelRdma, SizingTheReceiveQueueBeforeChoosingTheDpa,
            "rdma.receive-queue-size-on-cpu") {
  if (!faulty) move_to_dpa();
  EXPECT_EQ(doca_rdma_set_recv_queue_size(rdma, 8), if_faulty(DOCA_ERROR_NOT_SUPPORTED));
}

RULE_CASE_F(KernelRdma, AskingACpuContextForItsDpaHandle, "rdma.wrong-data-path") {
  engine.connect(context());
  if (!faulty) move_to_dpa();
  start();
  EXPECT_EQ(doca_rdma_get_dpa_handle(rdma, &work.rdma), if_faulty(DOCA_ERROR_BAD_STATE));
}

RULE_CASE_F(KernelRdma, ListeningWithNoEngine, "rdma.manager-needs-engine") {
  move_to_dpa();
  if (!faulty) engine.connect(context());
  const auto ignore = [](auto...) {};
  ASSERT_OK(doca_rdma_set_connection_state_callbacks(rdma, ignore, ignore, ignore, ignore));
  start();
  EXPECT_EQ(doca_rdma_start_listen_to_port(rdma, 4420), if_faulty(DOCA_ERROR_NOT_SUPPORTED));
}

struct KernelPosts : KernelRdma {
  KernelPosts() { move_to_dpa(); }
};

RULE_CASE_F(KernelPosts, PostingWithAnotherDevicesMmapHandle, "rdma.mmap-of-other-device",
            .says = {"is for mlx5_1"}) {
  const Dev other = open_device(1);
  doca_dev* device = faulty ? other.get() : dev.get();
  const Mmap source = started_mmap(device, memory);
  work.local_mmap = dpa_handle(source.get(), device);
  connect_kernel();
  peer.receive(peer.room(0, 8));
  post(SEND);
  EXPECT_EQ(next_completion(), faulty ? DOCA_DPA_DEV_COMP_SEND_ERR : DOCA_DPA_DEV_COMP_SEND);
}

RULE_CASE_F(KernelPosts, PostingWithAVerbsFlag, "rdma.unknown-flags", .says = {"are 0x9"}) {
  connect_kernel();
  peer.receive(peer.room(0, 8));
  if (faulty) work.flags |= IBV_SEND_INLINE;
  post(SEND);
  EXPECT_EQ(next_completion(), DOCA_DPA_DEV_COMP_SEND);
}

RULE_CASE_F(KernelPosts, PostingMoreReceivesThanTheQueueHolds, "rdma.receive-queue-overrun") {
  ASSERT_OK(doca_rdma_set_recv_queue_size(rdma, faulty ? 1 : 2));
  connect_kernel();
  post(RECEIVE);
  post(RECEIVE);
}

RULE_CASE_F(KernelPosts, AcknowledgingPostedRatherThanCompletedReceives, "rdma.too-many-acks") {
  connect_kernel();
  post(RECEIVE);
  post(RECEIVE);
  peer.send(peer.data(0, 8));
  ASSERT_EQ(next_completion(), DOCA_DPA_DEV_COMP_RECV_SEND);
  work.value = faulty ? 2 : 1;
  post(ACK);
}

RULE_CASE_F(KernelPosts, StoppingAnMmapUnderAQueuedSend, "rdma.local-access") {
  ASSERT_OK(doca_rdma_set_send_queue_size(rdma, 1));
  connect_kernel();
  work.length = 0;
  post(SEND);  // which fills the queue until the peer receives
  work.length = 4096;
  post(SEND);
  if (faulty) {
    ASSERT_OK(doca_mmap_stop(mmap.get()));
  }
  peer.receive(nullptr);
  peer.receive(peer.room(0, 4096));
  EXPECT_EQ(next_completion(), DOCA_DPA_DEV_COMP_SEND);
  EXPECT_EQ(next_completion(), faulty ? DOCA_DPA_DEV_COMP_SEND_ERR : DOCA_DPA_DEV_COMP_SEND);
}

}  // namespace
}  // namespace softdpu::test
