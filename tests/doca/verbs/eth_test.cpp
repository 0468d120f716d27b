// SPDX-License-Identifier: Apache-2.0
// Ethernet queues that kernels drive, on a sub-function with an extended DPA context.

#include <chrono>

#include "doca/eth/fixture.hpp"
#include "doca/verbs/fixture.hpp"

namespace softdpu::test::doca_verbs {
namespace {

struct SoftwareDeviceVerbsEth : EthTest {
  static constexpr uint16_t queue_id = 5;
  static constexpr uint32_t too_long = 0x01, unreachable = 0x04, flushed = 0x05;

  doca_error_t create_rq(EthRq& queue) const {
    using Attr = Held<doca_verbs_eth_rq_init_attr, doca_verbs_eth_rq_init_attr_destroy>;
    const auto attr = make<Attr>(doca_verbs_eth_rq_init_attr_create);
    EXPECT_OK(doca_verbs_eth_rq_init_attr_set_pd(attr.get(), adapter.pd.get()));
    EXPECT_OK(doca_verbs_eth_rq_init_attr_set_wr_num(attr.get(), 4));
    EXPECT_OK(doca_verbs_eth_rq_init_attr_set_max_sges(attr.get(), 2));
    EXPECT_OK(doca_verbs_eth_rq_init_attr_set_queue_id(attr.get(), queue_id));
    EXPECT_OK(doca_verbs_eth_rq_init_attr_set_dpa(attr.get(), kernels.dpa.get()));
    EXPECT_OK(doca_verbs_eth_rq_init_attr_set_dpa_completion(attr.get(), kernels.completion.get()));
    EXPECT_OK(
        doca_verbs_eth_rq_init_attr_set_ts_source_type(attr.get(), DOCA_VERBS_TS_SOURCE_REAL_TIME));
    EXPECT_OK(doca_verbs_eth_rq_init_attr_set_external_datapath_en(attr.get(), 1));
    doca_verbs_eth_rq* made = nullptr;
    const doca_error_t result = doca_verbs_eth_rq_create(adapter.context.get(), attr.get(), &made);
    queue.reset(made);
    return result;
  }
  void offer(const EthRq& queue, const Sges& room, bool commits_lightweight = false) const {
    verbs_order receive = kernels.order(
        ETH_RECEIVES,
        fetch_dpa_handle(doca_verbs_eth_rq_get_dpa_handle, queue.get(), kernels.dpa.get()), room);
    receive.commits_lightweight = commits_lightweight;
    kernels.post(receive);
  }
  verbs_entry expect_entry(uint32_t type, uint64_t counter) const {
    return kernels.expect_next(kernels.completion, type, counter);
  }
  static uint64_t real_time() {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  }

  const Adapter adapter{2};
  const Dpa base = started_dpa(uplink.get(), doca_verbs_test_app);
  const Kernels kernels{extended_dpa(base.get(), adapter.dev.get())};
  Region region{adapter, Bytes(4096)};
};

TEST_F(SoftwareDeviceVerbsEth, FramesAreGatheredAndReachTheFarEndInOrder) {
  const EthSq queue = kernels.new_eth_sq(adapter);
  const Frames frames = udp_frames(10);  // more than the queue holds
  for (uint64_t place = 0; place < frames.size(); ++place) {
    overwrite(region.bytes, 0, frames[place]);
    kernels.post(kernels.order(ETH_SENDS, kernels.handle(queue),
                               {region.sge(0, 14), region.sge(14, frames[place].size() - 14)}));
    expect_entry(DOCA_DPA_DEV_COMP_SEND, place);
  }
  EXPECT_EQ(receive_at_far(frames.size()), frames);
}

TEST_F(SoftwareDeviceVerbsEth, ASendQueueHasTheIdAndTheClockThatItAsksFor) {
  const auto limits = make<Limits>(doca_verbs_query_device, adapter.context.get());
  EXPECT_OK(doca_verbs_device_attr_get_is_eth_sq_ts_source_type_supported(
      limits.get(), DOCA_VERBS_TS_SOURCE_REAL_TIME));
  EXPECT_EQ(doca_verbs_device_attr_get_is_eth_sq_ts_source_type_supported(limits.get(), 9),
            DOCA_ERROR_NOT_SUPPORTED);
  const EthSqAttr attr = kernels.eth_sq_attr(adapter);
  ASSERT_OK(doca_verbs_eth_sq_init_attr_set_queue_id(attr.get(), queue_id));
  ASSERT_OK(
      doca_verbs_eth_sq_init_attr_set_ts_source_type(attr.get(), DOCA_VERBS_TS_SOURCE_REAL_TIME));
  ASSERT_OK(doca_verbs_eth_sq_init_attr_set_external_datapath_en(attr.get(), 1));
  const auto queue = make<EthSq>(doca_verbs_eth_sq_create, adapter.context.get(), attr.get());
  doca_verbs_eth_sq* twin = nullptr;
  EXPECT_REFUSED(doca_verbs_eth_sq_create(adapter.context.get(), attr.get(), &twin),
                 DOCA_ERROR_IN_USE, "port.queue-id");

  const Bytes frame = udp_frame(60);
  overwrite(region.bytes, 0, frame);
  verbs_order send = kernels.order(ETH_SENDS, kernels.handle(queue), {region.sge(0, frame.size())});
  send.commits_lightweight = 1;
  const uint64_t before = real_time();
  kernels.post(send);

  const verbs_entry entry = expect_entry(DOCA_DPA_DEV_COMP_SEND, 0);
  EXPECT_GE(entry.timestamp, before);
  EXPECT_LE(entry.timestamp, real_time());
  EXPECT_EQ(receive_at_far(1), Frames{frame});
}

TEST_F(SoftwareDeviceVerbsEth, AFrameOutsideItsMemoryFailsTheQueue) {
  const EthSq queue = kernels.new_eth_sq(adapter);
  kernels.post(kernels.order(ETH_SENDS, kernels.handle(queue), {region.sge(4090, 60)}));
  expect_report("doca-verbs.frame-failed");
  kernels.post(kernels.order(ETH_SENDS, kernels.handle(queue), {region.sge(0, 60)}));

  EXPECT_EQ(expect_entry(DOCA_DPA_DEV_COMP_SEND_ERR, 0).syndrome, unreachable);
  EXPECT_EQ(expect_entry(DOCA_DPA_DEV_COMP_SEND_ERR, 1).syndrome, flushed);
}

TEST_F(SoftwareDeviceVerbsEth, FlowSteersFramesIntoAKernelsReceives) {
  EthRq queue, twin;
  ASSERT_OK(create_rq(queue));
  EXPECT_REFUSED(create_rq(twin), DOCA_ERROR_IN_USE, "port.queue-id");
  steer_all_to(queue_id);

  uint64_t place = 0;
  for (const Bytes& frame : udp_frames(10)) {
    offer(queue, {region.sge(0, 20), region.sge(100, 1000)}, place % 2 == 1);
    const uint64_t before = real_time();
    send_from_far({frame});

    const verbs_entry entry = expect_entry(DOCA_DPA_DEV_COMP_RECV_SEND, place++);
    ASSERT_EQ(entry.bytes, frame.size());
    EXPECT_EQ(region.part(0, 20) + region.part(100, frame.size() - 20), frame);
    EXPECT_GE(entry.timestamp, before);
    EXPECT_LE(entry.timestamp, real_time());
  }
}

TEST_F(SoftwareDeviceVerbsEth, AFrameWithNoReceiveIsDroppedAndOneThatIsTooLongFailsTheQueue) {
  EthRq queue;
  ASSERT_OK(create_rq(queue));
  steer_all_to(queue_id);
  arrive_now({udp_frame(60)});
  offer(queue, {region.sge(0, 100)});
  offer(queue, {region.sge(0, 100)});
  EXPECT_FALSE(kernels.took_entry(kernels.completion));

  arrive_now({udp_frame(101)});

  EXPECT_EQ(expect_entry(DOCA_DPA_DEV_COMP_RECV_ERR, 0).syndrome, too_long);
  EXPECT_EQ(expect_entry(DOCA_DPA_DEV_COMP_RECV_ERR, 1).syndrome, flushed);
  expect_report("doca-verbs.frame-failed", "101 bytes");
  EXPECT_EQ(region.bytes, Bytes(4096));
}

}  // namespace
}  // namespace softdpu::test::doca_verbs
