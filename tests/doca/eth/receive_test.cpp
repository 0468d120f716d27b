// SPDX-License-Identifier: Apache-2.0
#include "fixture.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

using testing::ElementsAre;

class RegularReceive : public EthTest {
 protected:
  RegularReceive() {
    log.listen_to(context);
    EXPECT_OK(doca_eth_rxq_task_recv_set_conf(rxq, CallbackLog::succeeded, CallbackLog::failed, 8));
  }

  doca_eth_rxq_task_recv* allocate(doca_buf* buf) const {
    doca_eth_rxq_task_recv* task = nullptr;
    EXPECT_OK(doca_eth_rxq_task_recv_allocate_init(rxq, buf, {}, &task));
    return task;
  }
  doca_buf* post(doca_buf* buf, uint32_t flags = DOCA_TASK_SUBMIT_FLAG_FLUSH) const {
    EXPECT_OK(doca_task_submit_ex(doca_eth_rxq_task_recv_as_doca_task(allocate(buf)), flags));
    return buf;
  }
  void await(size_t count) const {
    ASSERT_TRUE(engine.run_until([&] { return log.endings.size() == count; }));
  }

  doca_eth_rxq* const rxq = new_rxq(4);
  doca_ctx* const context = doca_eth_rxq_as_doca_ctx(rxq);
};

TEST_F(RegularReceive, FramesFillTheTasksInOrder) {
  start_receiving(rxq);
  const doca_buf* const first = post(room_for(100), DOCA_TASK_SUBMIT_FLAG_NONE);
  const doca_buf* const second = post(room_for(100), DOCA_TASK_SUBMIT_FLAG_NONE);
  const doca_buf* const third = post(room_for(SOFTDPU_LONGEST_FRAME));
  const Frames frames{udp_frame(100), ethernet({}), udp_frame(SOFTDPU_LONGEST_FRAME)};

  send_from_far(frames);
  await(3);

  EXPECT_EQ((Frames{data_of(first), data_of(second), data_of(third)}), frames);
}

TEST_F(RegularReceive, AFrameIsAppendedAcrossAList) {
  ASSERT_OK(doca_eth_rxq_set_max_recv_buf_list_len(rxq, 2));
  start_receiving(rxq);
  doca_buf* const head = room_for(30);
  const doca_buf* const tail = chain(head, new_room(100));
  ASSERT_OK(doca_buf_set_data_len(head, 10));
  post(head);
  const Bytes frame = udp_frame(90);

  send_from_far({frame});
  await(1);

  EXPECT_EQ(data_of(head), Bytes(10) + part_of(frame, 0, 20));
  EXPECT_EQ(data_of(tail), part_of(frame, 20, 70));
}

TEST_F(RegularReceive, AFrameThatFindsNoTaskIsLost) {
  start_receiving(rxq);
  arrive_now({udp_frame(60)});
  const doca_buf* const buf = post(room_for(100));
  EXPECT_FALSE(engine.progress());

  arrive_now({udp_frame(70)});
  await(1);

  EXPECT_EQ(data_of(buf), udp_frame(70));
}

TEST_F(RegularReceive, AFrameThatDoesNotFitFailsOnlyItsTask) {
  start_receiving(rxq);
  const doca_buf* const small = post(room_for(99));
  const doca_buf* const large = post(room_for(100));

  send_from_far({udp_frame(100, 1), udp_frame(100, 2)});
  await(2);

  expect_report("eth.frame-size", "100 bytes");
  EXPECT_EQ(log.endings[0].status, DOCA_ERROR_INVALID_VALUE);
  EXPECT_EQ(data_length(small), 0U);
  EXPECT_EQ(data_of(large), udp_frame(100, 2));
}

TEST_F(RegularReceive, NoMoreTasksThanTheBurstAreTaken) {
  start_receiving(rxq);
  for (int count = 0; count < 4; ++count) post(room_for(100));
  doca_task* const extra = doca_eth_rxq_task_recv_as_doca_task(allocate(room_for(100)));
  EXPECT_EQ(doca_task_submit(extra), DOCA_ERROR_AGAIN);

  send_from_far({udp_frame(60)});
  await(1);

  EXPECT_OK(doca_task_submit(extra));
}

TEST_F(RegularReceive, AStopFlushesTasksAndIsOverWithTheLastCallback) {
  start_receiving(rxq);
  post(room_for(100));
  post(room_for(100), DOCA_TASK_SUBMIT_FLAG_NONE);

  EXPECT_EQ(doca_ctx_stop(context), DOCA_ERROR_IN_PROGRESS);
  await(2);

  EXPECT_EQ(state_of(context), DOCA_CTX_STATE_IDLE);
  for (const auto& ending : log.endings) EXPECT_EQ(ending.status, DOCA_ERROR_IO_FAILED);
}

TEST_F(RegularReceive, ARestartedQueueHasNoOldFrames) {
  start_receiving(rxq);
  post(room_for(100));
  arrive_now({udp_frame(60)});
  engine.stop(context);
  ASSERT_OK(doca_ctx_start(context));
  ASSERT_OK(doca_eth_rxq_apply_queue_id(rxq, 3));
  const doca_buf* const buf = post(room_for(100));

  send_from_far({udp_frame(70)});
  await(2);

  EXPECT_EQ(data_of(buf), udp_frame(70));
}

TEST_F(RegularReceive, ATaskTellsOfChecksumsAndMetadata) {
  ASSERT_OK(doca_eth_rxq_set_metadata_num(rxq, 1));
  start_receiving(rxq);
  log.frees_tasks = false;
  Frames frames(3, udp_frame(80));
  frames[1][ip_checksum_at] ^= 1;
  frames[2].back() ^= 1;

  std::vector<std::pair<int, int>> verdicts;
  for (const Bytes& frame : frames) {
    doca_eth_rxq_task_recv* const task = allocate(room_for(100));
    ASSERT_OK(doca_task_submit(doca_eth_rxq_task_recv_as_doca_task(task)));
    send_from_far({frame});
    await(verdicts.size() + 1);
    uint8_t l3_ok = 2, l4_ok = 2;
    const uint32_t* metadata = nullptr;
    EXPECT_OK(doca_eth_rxq_task_recv_get_l3_ok(task, &l3_ok));
    EXPECT_OK(doca_eth_rxq_task_recv_get_l4_ok(task, &l4_ok));
    ASSERT_OK(doca_eth_rxq_task_recv_get_metadata_array(task, &metadata));
    EXPECT_EQ(*metadata, pipe_metadata);
    verdicts.emplace_back(l3_ok, l4_ok);
    doca_task_free(doca_eth_rxq_task_recv_as_doca_task(task));
  }
  EXPECT_THAT(verdicts, ElementsAre(std::pair(1, 1), std::pair(0, 1), std::pair(1, 0)));
}

TEST_F(RegularReceive, EachFrameWakesASleepingProgram) {
  start_receiving(rxq);
  for (size_t round = 1; round <= 200; ++round) {
    const Buf buf = new_room(100);
    post(buf.get());
    send_from_far({udp_frame(100, round)});
    ASSERT_TRUE(engine.sleep_until([&] { return log.endings.size() == round; }));
    ASSERT_EQ(data_of(buf.get()), udp_frame(100, round));
  }
}

TEST_F(RegularReceive, IdsArePerDirectionAndSharedWithDpdk) {
  softdpu_port_queue* dpdk_queue = nullptr;
  ASSERT_OK(softdpu_port_queue_create(near.get(), 0, 8, 1600, &dpdk_queue));
  doca_eth_txq* const txq = new_txq();
  uint16_t id = 99;
  EXPECT_REFUSED(doca_eth_rxq_apply_queue_id(rxq, 0), DOCA_ERROR_BAD_STATE, "ctx.running");
  ASSERT_OK(doca_ctx_start(context));
  ASSERT_OK(doca_ctx_start(doca_eth_txq_as_doca_ctx(txq)));

  EXPECT_REFUSED(doca_eth_rxq_apply_queue_id(rxq, 0), DOCA_ERROR_IN_USE, "port.queue-id");
  EXPECT_OK(doca_eth_rxq_get_flow_queue_id(rxq, &id));
  EXPECT_EQ(id, 1);
  EXPECT_OK(doca_eth_txq_apply_queue_id(txq, 1));
  EXPECT_OK(softdpu_port_queue_destroy(dpdk_queue));
}

RULE_CASE_F(RegularReceive, ReadingAHashThatIsOff, "eth.not-enabled") {
  ASSERT_OK(doca_eth_rxq_set_rx_hash(rxq, !faulty));
  ASSERT_OK(doca_ctx_start(context));
  doca_eth_rxq_task_recv* const task = allocate(room_for(100));
  uint32_t hash = 0;
  EXPECT_EQ(doca_eth_rxq_task_recv_get_rx_hash(task, &hash),
            faulty ? DOCA_ERROR_BAD_STATE : DOCA_SUCCESS);
  doca_task_free(doca_eth_rxq_task_recv_as_doca_task(task));
}

RULE_CASE_F(RegularReceive, ABurstOfNoFrames, "eth.setting") {
  EXPECT_EQ(doca_eth_rxq_set_max_burst_size(rxq, faulty ? 0 : 1),
            faulty ? DOCA_ERROR_INVALID_VALUE : DOCA_SUCCESS);
}

RULE_CASE_F(RegularReceive, StartingAQueueWithNoTasks, "eth.configuration") {
  EXPECT_EQ(doca_ctx_start(faulty ? doca_eth_rxq_as_doca_ctx(new_rxq()) : context),
            faulty ? DOCA_ERROR_BAD_STATE : DOCA_SUCCESS);
}

RULE_CASE_F(RegularReceive, GivingAQueueASecondId, "eth.queue-id-given") {
  ASSERT_OK(doca_ctx_start(context));
  ASSERT_OK(doca_eth_rxq_apply_queue_id(rxq, 1));
  if (!faulty) return;
  EXPECT_EQ(doca_eth_rxq_apply_queue_id(rxq, 2), DOCA_ERROR_ALREADY_EXIST);
}

/// Keeps the buffers that it is given, until release().
class ManagedReceive : public EthTest {
 protected:
  struct Arrival {
    uint32_t metadata, tag, hash;
    uint64_t timestamp;
  };

  ManagedReceive() {
    EXPECT_OK(doca_eth_rxq_set_type(rxq, DOCA_ETH_RXQ_TYPE_MANAGED_MEMPOOL));
    EXPECT_OK(doca_eth_rxq_set_pkt_buf(rxq, mmap.get(), 0, memory.size()));
    EXPECT_OK(doca_eth_rxq_set_metadata_num(rxq, 1));
    EXPECT_OK(doca_eth_rxq_set_flow_tag(rxq, 1));
    EXPECT_OK(doca_eth_rxq_set_rx_hash(rxq, 1));
    EXPECT_OK(doca_eth_rxq_set_timestamp(rxq, 1));
  }
  ~ManagedReceive() override { release(); }

  void start_with_frames() {
    ASSERT_OK(doca_eth_rxq_event_managed_recv_register(rxq, {.ptr = this}, take_frame, take_error));
    start_receiving(rxq);
  }
  void start_with_batches_of_4_to_8() {
    ASSERT_OK(doca_eth_rxq_event_batch_managed_recv_register(
        rxq, DOCA_EVENT_BATCH_EVENTS_NUMBER_8, DOCA_EVENT_BATCH_EVENTS_NUMBER_4, {.ptr = this},
        take_batch, [](auto, uint16_t, doca_data, doca_error_t status, doca_buf**) {
          ADD_FAILURE() << status;
        }));
    start_receiving(rxq);
  }

  /// What the buffers hold now.
  Frames held_frames() const {
    Frames frames;
    for (const Buf& buf : singles) frames.push_back(data_of(buf.get()));
    for (const std::span<doca_buf*> batch : batches) {
      for (const doca_buf* buf : batch) frames.push_back(data_of(buf));
    }
    return frames;
  }
  void release() {
    singles.clear();
    for (const std::span<doca_buf*> batch : std::exchange(batches, {}))
      doca_eth_rxq_event_batch_managed_recv_pkt_array_free(batch.data());
  }

  static uint64_t now() {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  }
  void expect_facts_of_udp_frames() const {
    for (const Arrival& arrival : arrivals) {
      EXPECT_EQ(arrival.metadata, pipe_metadata);
      EXPECT_EQ(arrival.tag, pipe_mark);
      EXPECT_EQ(arrival.hash, udp_hash);
      EXPECT_THAT(arrival.timestamp, testing::AllOf(testing::Ge(began), testing::Le(now())));
    }
  }

  static constexpr uint32_t packet_size = 256;
  const uint64_t began = now();
  doca_eth_rxq* const rxq = new_rxq(16, packet_size);
  std::vector<Buf> singles;
  std::vector<std::span<doca_buf*>> batches;
  std::vector<Arrival> arrivals;
  std::vector<doca_error_t> errors;

 private:
  static void take_frame(doca_eth_rxq_event_managed_recv* event, doca_buf* buf, doca_data data) {
    auto& test = *static_cast<ManagedReceive*>(data.ptr);
    test.singles.emplace_back(buf);
    Arrival& arrival = test.arrivals.emplace_back();
    const uint32_t* metadata = nullptr;
    ASSERT_OK(doca_eth_rxq_event_managed_recv_get_metadata_array(event, &metadata));
    arrival.metadata = *metadata;
    EXPECT_OK(doca_eth_rxq_event_managed_recv_get_flow_tag(event, &arrival.tag));
    EXPECT_OK(doca_eth_rxq_event_managed_recv_get_rx_hash(event, &arrival.hash));
    EXPECT_OK(doca_eth_rxq_event_managed_recv_get_timestamp(event, &arrival.timestamp));
    EXPECT_EQ(doca_eth_rxq_event_managed_recv_get_ctx(event), doca_eth_rxq_as_doca_ctx(test.rxq));
  }

  static void take_error(doca_eth_rxq_event_managed_recv* event, doca_buf* buf, doca_data data) {
    EXPECT_EQ(buf, nullptr);
    static_cast<ManagedReceive*>(data.ptr)->errors.push_back(
        doca_eth_rxq_event_managed_recv_get_status(event));
  }

  static void take_batch(doca_eth_rxq_event_batch_managed_recv* event, uint16_t count,
                         doca_data data, doca_error_t status, doca_buf** bufs) {
    auto& test = *static_cast<ManagedReceive*>(data.ptr);
    EXPECT_OK(status);
    test.batches.emplace_back(bufs, count);
    const uint32_t *metadata = nullptr, *tags = nullptr, *hashes = nullptr;
    const uint64_t* timestamps = nullptr;
    ASSERT_OK(doca_eth_rxq_event_batch_managed_recv_get_metadata_array(event, &metadata));
    ASSERT_OK(doca_eth_rxq_event_batch_managed_recv_get_flow_tag_array(event, &tags));
    ASSERT_OK(doca_eth_rxq_event_batch_managed_recv_get_rx_hash_array(event, &hashes));
    ASSERT_OK(doca_eth_rxq_event_batch_managed_recv_get_timestamp_array(event, &timestamps));
    for (size_t index = 0; index < count; ++index)
      test.arrivals.push_back({metadata[index], tags[index], hashes[index], timestamps[index]});
  }
};

TEST_F(ManagedReceive, EachFrameHasAnEventAndRoomAroundIt) {
  ASSERT_OK(doca_eth_rxq_set_packet_headroom(rxq, 40));
  ASSERT_OK(doca_eth_rxq_set_packet_tailroom(rxq, 50));
  start_with_frames();
  const Frames frames{udp_frame(packet_size, 1), udp_frame(packet_size, 2), udp_frame(60)};

  send_from_far(frames);
  ASSERT_TRUE(engine.sleep_until([&] { return singles.size() == 3; }));

  for (const Buf& buf : singles) {
    void *head = nullptr, *data = nullptr;
    size_t length = 0;
    ASSERT_OK(doca_buf_get_head(buf.get(), &head));
    ASSERT_OK(doca_buf_get_data(buf.get(), &data));
    ASSERT_OK(doca_buf_get_len(buf.get(), &length));
    ASSERT_EQ(static_cast<uint8_t*>(head) + 40, data);
    ASSERT_EQ(length, 40 + data_length(buf.get()) + 50);
    std::fill_n(static_cast<uint8_t*>(head), 40, 0xee);
    std::fill_n(static_cast<uint8_t*>(head) + length - 50, 50, 0xee);
  }
  EXPECT_EQ(held_frames(), frames);
  expect_facts_of_udp_frames();
}

TEST_F(ManagedReceive, TheEstimatedMemoryHoldsAllThatComesAtItsRateInItsTime) {
  constexpr uint32_t megabytes_per_second = 1000, microseconds = 100,
                     count = megabytes_per_second * microseconds / packet_size;
  uint32_t size = 0;
  ASSERT_OK(doca_eth_rxq_estimate_packet_buf_size(DOCA_ETH_RXQ_TYPE_MANAGED_MEMPOOL,
                                                  megabytes_per_second, microseconds, packet_size,
                                                  16, 0, 0, 0, &size));
  ASSERT_OK(doca_eth_rxq_set_pkt_buf(rxq, mmap.get(), 0, size));
  start_with_frames();

  for (size_t sent = 1; sent <= count; ++sent) {
    arrive_now({udp_frame(packet_size)});
    ASSERT_TRUE(engine.run_until([&] { return singles.size() == sent; }));
  }

  EXPECT_TRUE(held_frames() == Frames(count, udp_frame(packet_size)));
}

TEST_F(ManagedReceive, AFrameLongerThanThePacketSizeIsDropped) {
  start_with_frames();
  arrive_now({udp_frame(packet_size + 1), udp_frame(60)});
  engine.drain();
  EXPECT_EQ(held_frames(), Frames{udp_frame(60)});
}

TEST_F(ManagedReceive, BatchesKeepToTheirBoundsAndOutliveTheCallback) {
  start_with_batches_of_4_to_8();
  const Frames frames = udp_frames(12);

  arrive_now({frames.begin(), frames.end() - 1});
  engine.drain();
  EXPECT_THAT(batches, ElementsAre(testing::SizeIs(8)));
  send_from_far({frames.back()});
  ASSERT_TRUE(engine.sleep_until([&] { return batches.size() == 2; }));

  EXPECT_EQ(held_frames(), frames);
  expect_facts_of_udp_frames();
}

TEST_F(ManagedReceive, FreeingABatchLetsItsMemoryBeUsedAgain) {
  ASSERT_OK(doca_eth_rxq_set_pkt_buf(rxq, mmap.get(), 1000, 8 * packet_size));
  start_with_batches_of_4_to_8();
  const Frames frames = udp_frames(16);
  arrive_now(frames);

  engine.drain();
  EXPECT_EQ(held_frames(), Frames(frames.begin(), frames.begin() + 8));
  release();
  engine.drain();

  EXPECT_EQ(held_frames(), Frames(frames.begin() + 8, frames.end()));
  EXPECT_EQ(part_of(memory, 0, 1000), Bytes(1000));
  EXPECT_EQ(part_of(memory, 1000 + 8 * packet_size, 1000), Bytes(1000));
}

TEST_F(ManagedReceive, FreeingABufferAfterArmingWakesTheProgramIfAFrameWaits) {
  ASSERT_OK(doca_eth_rxq_set_pkt_buf(rxq, mmap.get(), 0, packet_size));
  start_with_frames();
  const Frames frames = udp_frames(2);
  arrive_now(frames);
  engine.drain();
  ASSERT_OK(doca_pe_request_notification(engine.get()));
  ASSERT_FALSE(engine.readable());

  singles.clear();

  EXPECT_TRUE(engine.readable());
  ASSERT_OK(doca_pe_clear_notification(engine.get(), 0));
  engine.drain();
  EXPECT_EQ(held_frames(), Frames{frames[1]});
  ASSERT_OK(doca_pe_request_notification(engine.get()));
  singles.clear();
  EXPECT_FALSE(engine.readable());
}

TEST_F(ManagedReceive, AStopIsOverAtOnceButDestroyingNeedsTheBuffers) {
  start_with_frames();
  arrive_now(udp_frames(2));
  ASSERT_TRUE(engine.progress());

  EXPECT_OK(doca_ctx_stop(doca_eth_rxq_as_doca_ctx(rxq)));

  EXPECT_REFUSED(doca_eth_rxq_destroy(rxq), DOCA_ERROR_IN_USE, "buffers.still-taken");
  EXPECT_EQ(held_frames(), udp_frames(1));
}

TEST_F(ManagedReceive, LosingThePacketMemoryIsAnErrorEventAndStopsTheQueue) {
  Bytes own(4096);
  Mmap lost = started_mmap(dev.get(), own);
  ASSERT_OK(doca_eth_rxq_set_pkt_buf(rxq, lost.get(), 0, own.size()));
  start_with_frames();
  lost.reset();

  arrive_now(udp_frames(2));
  engine.drain();

  EXPECT_THAT(errors, ElementsAre(testing::Ne(DOCA_SUCCESS)));
  EXPECT_NE(take_broken_rule(), "");
  EXPECT_EQ(state_of(doca_eth_rxq_as_doca_ctx(rxq)), DOCA_CTX_STATE_IDLE);
}

}  // namespace
}  // namespace softdpu::test
