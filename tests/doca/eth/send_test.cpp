// SPDX-License-Identifier: Apache-2.0
#include "fixture.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

class Sending : public EthTest {
 protected:
  using Statuses = std::vector<doca_error_t>;
  struct Batch {
    doca_task_batch* handle = nullptr;
    doca_buf** packets = nullptr;
    doca_gather_list** headers = nullptr;
    doca_data* task_data = nullptr;
  };
  static constexpr uint8_t fin = 0x01, push = 0x08, ack = 0x10, window_reduced = 0x80;

  Sending() {
    log.listen_to(context);
    EXPECT_OK(doca_eth_txq_task_send_set_conf(txq, CallbackLog::succeeded, CallbackLog::failed, 4));
    EXPECT_OK(
        doca_eth_txq_task_lso_send_set_conf(txq, CallbackLog::succeeded, CallbackLog::failed, 64));
    EXPECT_OK(doca_eth_txq_task_batch_send_set_conf(txq, DOCA_TASK_BATCH_MAX_TASKS_NUMBER_16, 1,
                                                    end_batch<true>, end_batch<false>));
    EXPECT_OK(doca_eth_txq_task_batch_lso_send_set_conf(txq, DOCA_TASK_BATCH_MAX_TASKS_NUMBER_16, 1,
                                                        end_lso_batch<true>, end_lso_batch<false>));
  }

  void start() const { ASSERT_OK(doca_ctx_start(context)); }
  doca_eth_txq_task_send* allocate(doca_buf* buf, uint64_t tag = 0) const {
    doca_eth_txq_task_send* task = nullptr;
    EXPECT_OK(doca_eth_txq_task_send_allocate_init(txq, buf, {.u64 = tag}, &task));
    return task;
  }
  static void submit(doca_eth_txq_task_send* task, uint32_t flags = DOCA_TASK_SUBMIT_FLAG_FLUSH) {
    EXPECT_OK(doca_task_submit_ex(doca_eth_txq_task_send_as_doca_task(task), flags));
  }
  doca_error_t send_large(doca_gather_list headers, doca_buf* payload, uint16_t mss) const {
    doca_eth_txq_task_lso_send* typed = nullptr;
    EXPECT_OK(doca_eth_txq_task_lso_send_allocate_init(txq, payload, &headers, {}, &typed));
    doca_eth_txq_task_lso_send_set_mss(typed, mss);
    doca_task* const task = doca_eth_txq_task_lso_send_as_doca_task(typed);
    const doca_error_t submitted = doca_task_submit(task);
    if (submitted != DOCA_SUCCESS) doca_task_free(task);
    return submitted;
  }
  /// Gives the queue that then gets what the port sends to its own address.
  Held<softdpu_port_queue, softdpu_port_queue_destroy> loop_back() const {
    softdpu_port_queue* queue = nullptr;
    EXPECT_OK(softdpu_port_queue_create(near.get(), 0, 8, 1600, &queue));
    EXPECT_OK(softdpu_port_set_rss(near.get(), 1, nullptr, false));
    EXPECT_OK(softdpu_port_set_loopback(near.get(), true));
    return Held<softdpu_port_queue, softdpu_port_queue_destroy>(queue);
  }
  doca_error_t allocate_batch(uint16_t size, Batch& batch) {
    return doca_eth_txq_task_batch_send_allocate(txq, size, {.ptr = &batch_statuses},
                                                 &batch.packets, &batch.task_data, &batch.handle);
  }

  doca_eth_txq* const txq = new_txq();
  doca_ctx* const context = doca_eth_txq_as_doca_ctx(txq);
  Statuses batch_statuses;

 private:
  template <bool has_succeeded>
  static void end_batch(doca_task_batch* batch, uint16_t count, doca_data, doca_data statuses,
                        doca_data*, doca_buf**, doca_error_t* status_array) {
    EXPECT_EQ(doca_task_batch_get_status(batch) == DOCA_SUCCESS, has_succeeded);
    static_cast<Statuses*>(statuses.ptr)->assign(status_array, status_array + count);
    doca_task_batch_free(batch);
  }
  template <bool has_succeeded>
  static void end_lso_batch(doca_task_batch* batch, uint16_t count, doca_data, doca_data statuses,
                            doca_data*, doca_buf**, doca_gather_list**,
                            doca_error_t* status_array) {
    end_batch<has_succeeded>(batch, count, {}, statuses, nullptr, nullptr, status_array);
  }
};

TEST_F(Sending, FramesLeaveAndCompleteInOrder) {
  start();
  const Frames frames{udp_frame(60), ethernet({}), udp_frame(SOFTDPU_LONGEST_FRAME)};
  for (size_t index = 0; index < frames.size(); ++index)
    submit(allocate(buffer_with(frames[index]), index), DOCA_TASK_SUBMIT_FLAG_NONE);

  ASSERT_TRUE(engine.sleep_until([&] { return log.endings.size() == 3; }));

  EXPECT_EQ(receive_at_far(3), frames);
  for (size_t index = 0; index < 3; ++index) EXPECT_EQ(log.endings[index].user_data, index);
}

TEST_F(Sending, AListMakesOneFrame) {
  ASSERT_OK(doca_eth_txq_set_max_send_buf_list_len(txq, 2));
  start();
  const Bytes frame = udp_frame(100);
  Buf tail = new_data(part_of(frame, 7, 93));
  doca_buf* const head = buffer_with(part_of(frame, 0, 7));
  chain(head, std::move(tail));

  submit(allocate(head));

  EXPECT_EQ(receive_at_far(1), Frames{frame});
}

TEST_F(Sending, ChecksumsAreFilledAsTheQueueOrTheTaskSays) {
  ASSERT_OK(doca_eth_txq_set_l3_chksum_offload(txq, 1));
  ASSERT_OK(doca_eth_txq_set_l4_chksum_offload(txq, 1));
  start();
  const auto corrupted = [](Bytes frame, size_t at) {
    overwrite(frame, at, be16(0xdead));
    return frame;
  };
  const Bytes right = udp_frame(101), bad_l3 = corrupted(right, ip_checksum_at),
              bad_l4 = corrupted(right, udp_checksum_at), bad = corrupted(bad_l3, udp_checksum_at);
  doca_buf* const buf = buffer_with(bad);

  submit(allocate(buf));
  for (const int flags : {+DOCA_ETH_TXQ_OL_FLAGS_L3_CSUM, +DOCA_ETH_TXQ_OL_FLAGS_L4_CSUM, 0}) {
    doca_eth_txq_task_send* const task = allocate(buf);
    doca_eth_txq_task_send_set_ol_flags(task, flags);
    submit(task);
  }

  EXPECT_EQ(receive_at_far(4), (Frames{right, bad_l4, bad_l3, bad}));
  EXPECT_EQ(data_of(buf), bad);
}

TEST_F(Sending, ALargeTcpSendBecomesRightSegments) {
  start();
  const Bytes payload = pattern(2501, 1);
  const auto segment = [&](uint16_t number, uint8_t flags, size_t length) {
    const uint32_t offset = number * 1000U;  // both the id and the sequence number wrap
    return ethernet(ipv4(tcp_protocol,
                         tcp(0xffffff00 + offset, flags, part_of(payload, offset, length)),
                         0xffff + number));
  };
  Bytes headers = segment(0, ack | push | fin | window_reduced, 0);
  overwrite(headers, ip_length_at, be16(0));
  doca_gather_list rest{&headers[20], headers.size() - 20, nullptr};

  ASSERT_OK(send_large({headers.data(), 20, &rest}, buffer_with(payload), 1000));

  EXPECT_EQ(receive_at_far(3), (Frames{segment(0, ack | window_reduced, 1000),
                                       segment(1, ack, 1000), segment(2, ack | push | fin, 501)}));
}

TEST_F(Sending, ALargeSendOverIpv6MayBeFilledInAfterItsAllocation) {
  ASSERT_OK(doca_eth_txq_set_mss(txq, 1000));
  start();
  const Bytes payload = pattern(1500, 1), addresses = pattern(32, 2);
  const auto segment = [&](uint32_t offset, size_t length) {
    Bytes l4 = tcp(offset, ack, part_of(payload, offset, length));
    overwrite(l4, 16, checksum_of(addresses + be16(tcp_protocol) + be16(l4.size()) + l4));
    return part_of(ethernet({}), 0, 12) + be16(0x86dd) + be32(6 << 28) + be16(l4.size()) +
           Bytes{tcp_protocol, 64} + addresses + l4;
  };
  Bytes headers = segment(0, 0);
  doca_gather_list list{headers.data(), headers.size(), nullptr}, *found_list = nullptr;
  doca_buf *const buf = buffer_with(payload), *found_buf = nullptr;
  doca_eth_txq_task_lso_send* task = nullptr;
  ASSERT_OK(doca_eth_txq_task_lso_send_allocate_init(txq, buffer_with({1}), nullptr, {}, &task));

  doca_eth_txq_task_lso_send_set_headers(task, &list);
  doca_eth_txq_task_lso_send_set_pkt_payload(task, buf);
  EXPECT_OK(doca_eth_txq_task_lso_send_get_headers(task, &found_list));
  EXPECT_OK(doca_eth_txq_task_lso_send_get_pkt_payload(task, &found_buf));
  ASSERT_OK(doca_task_submit(doca_eth_txq_task_lso_send_as_doca_task(task)));

  EXPECT_EQ(std::pair(found_list, found_buf), std::pair(&list, buf));
  EXPECT_EQ(receive_at_far(2), (Frames{segment(0, 1000), segment(1000, 500)}));
}

TEST_F(Sending, ALargeSendInATunnelMendsBothLayers) {
  ASSERT_OK(doca_eth_txq_set_max_lso_header_size(txq, 128));
  start();
  const Bytes payload = pattern(1500, 1), vxlan = be32(0x08000000) + be32(7 << 8);
  const auto segment = [&](uint16_t number, size_t length) {
    const uint32_t offset = number * 1000U;
    const Bytes inner = ethernet(
        ipv4(tcp_protocol, tcp(5 + offset, ack, part_of(payload, offset, length)), 70 + number));
    return ethernet(ipv4(udp_protocol, udp(vxlan + inner, 4789), 30 + number));
  };
  Bytes headers = segment(0, 0);
  ASSERT_OK(send_large({headers.data(), headers.size(), nullptr}, buffer_with(payload), 1000));
  Frames expected{segment(0, 1000), segment(1, 500)};
  EXPECT_EQ(receive_at_far(2), expected);

  // A tunnel that has no UDP checksum gets none.
  overwrite(headers, udp_checksum_at, be16(0));
  ASSERT_OK(send_large({headers.data(), headers.size(), nullptr}, buffer_with(payload), 1000));
  for (Bytes& frame : expected) overwrite(frame, udp_checksum_at, be16(0));
  EXPECT_EQ(receive_at_far(2), expected);
}

TEST_F(Sending, ALargeSendLeavesAPayloadThatLooksLikeHeadersAlone) {
  start();
  Bytes headers = ethernet({});
  const Bytes payload = ipv4(tcp_protocol, tcp(1, ack | push, pattern(110, 1)));

  ASSERT_OK(send_large({headers.data(), headers.size(), nullptr}, buffer_with(payload), 100));

  EXPECT_EQ(receive_at_far(2),
            (Frames{headers + part_of(payload, 0, 100), headers + part_of(payload, 100, 50)}));
}

TEST_F(Sending, BadHeadersAreRefused) {
  start();
  Bytes headers(75);
  doca_buf* const payload = buffer_with(pattern(100, 1));
  EXPECT_REFUSED(send_large({headers.data(), 75, nullptr}, payload, 50), DOCA_ERROR_INVALID_VALUE,
                 "eth.frame-size");
  EXPECT_REFUSED(send_large({nullptr, 14, nullptr}, payload, 50), DOCA_ERROR_INVALID_VALUE,
                 "eth.frame-size");
  EXPECT_EQ(facts().sent, 0U);
}

TEST_F(Sending, MoreThanTheWireHoldsArrivesWholeWhileTheProgramSleeps) {
  start();
  constexpr size_t sends = 40, parts = 16, mss = 16000;
  Bytes headers = ethernet({});
  const Bytes payload = pattern(parts * mss, 1);
  doca_buf* const buf = buffer_with(payload);
  for (size_t count = 0; count < sends; ++count)
    ASSERT_OK(send_large({headers.data(), headers.size(), nullptr}, buf, mss));

  ASSERT_TRUE(engine.sleep_until([&] { return log.endings.size() == sends; }));

  const Frames frames = receive_at_far(sends * parts);
  for (size_t index = 0; index < frames.size(); ++index)
    ASSERT_TRUE(frames[index] == headers + part_of(payload, index % parts * mss, mss)) << index;
}

TEST_F(Sending, ALargeSendWithATinyMssLosesNoFrame) {
  constexpr size_t count = 20000;  // over 5 MB, with their headers
  softdpu_port_queue* deep = nullptr;
  far_queue.reset();
  ASSERT_OK(softdpu_port_queue_create(far.get(), 0, count, SOFTDPU_LONGEST_FRAME, &deep));
  far_queue.reset(deep);
  Bytes headers = ethernet(Bytes(242));
  ASSERT_OK(doca_eth_txq_set_max_lso_header_size(txq, headers.size()));
  start();
  const Bytes payload = pattern(count, 1);

  ASSERT_OK(send_large({headers.data(), headers.size(), nullptr}, buffer_with(payload), 1));

  ASSERT_TRUE(engine.sleep_until([&] { return log.endings.size() == 1; }));
  const Frames frames = receive_at_far(count);
  for (size_t index = 0; index < frames.size(); ++index)
    ASSERT_TRUE(frames[index] == headers + Bytes{payload[index]}) << index;
}

TEST_F(Sending, ABatchSendsEachOfItsFrames) {
  start();
  const Frames frames = udp_frames(16);
  Batch batch;
  ASSERT_OK(allocate_batch(16, batch));
  for (size_t index = 0; index < 16; ++index) batch.packets[index] = buffer_with(frames[index]);

  ASSERT_OK(doca_task_batch_submit(batch.handle));
  ASSERT_TRUE(engine.sleep_until([&] { return !batch_statuses.empty(); }));

  EXPECT_EQ(batch_statuses, Statuses(16, DOCA_SUCCESS));
  EXPECT_EQ(receive_at_far(16), frames);
}

TEST_F(Sending, EachFrameOfABatchHasItsOwnOffloadsAndMetadata) {
  ASSERT_OK(doca_eth_txq_set_metadata_num(txq, 1));
  ASSERT_OK(doca_eth_txq_set_l3_chksum_offload(txq, 1));
  start();
  const auto queue = loop_back();
  Bytes damaged = udp_frame(60);
  damaged[ip_checksum_at] ^= 1;
  Batch batch;
  uint32_t* metadata = nullptr;
  uint16_t* offloads = nullptr;
  ASSERT_OK(allocate_batch(2, batch));
  ASSERT_OK(doca_eth_txq_task_batch_send_get_metadata_array(batch.handle, &metadata));
  ASSERT_OK(doca_eth_txq_task_batch_send_get_ol_flags_array(batch.handle, &offloads));
  for (const size_t index : {0, 1}) {
    batch.packets[index] = buffer_with(damaged);
    metadata[index] = 7 + index;
    offloads[index] = index == 0 ? 0 : DOCA_ETH_TXQ_OL_FLAGS_L3_CSUM;
  }

  ASSERT_OK(doca_task_batch_submit(batch.handle));
  ASSERT_TRUE(engine.run_until([&] { return !batch_statuses.empty(); }));

  std::array<softdpu_frame, 2> frames{};
  ASSERT_EQ(softdpu_port_queue_receive(queue.get(), frames.data(), 2), 2U);
  EXPECT_EQ(std::pair(frames[0].metadata, frames[0].l3_checksum), std::pair(7U, false));
  EXPECT_EQ(std::pair(frames[1].metadata, frames[1].l3_checksum), std::pair(8U, true));
}

TEST_F(Sending, AnIdIsFreeAgainOnceItsQueueHasStopped) {
  doca_eth_txq* const other = new_txq();
  ASSERT_OK(doca_eth_txq_task_send_set_conf(other, CallbackLog::succeeded, CallbackLog::failed, 1));
  ASSERT_OK(doca_ctx_start(doca_eth_txq_as_doca_ctx(other)));
  start();
  uint16_t id = UINT16_MAX;
  ASSERT_OK(doca_eth_txq_get_flow_queue_id(txq, &id));
  EXPECT_REFUSED(doca_eth_txq_apply_queue_id(other, id), DOCA_ERROR_IN_USE, "port.queue-id");

  engine.stop(context);

  EXPECT_OK(doca_eth_txq_apply_queue_id(other, id));
}

TEST_F(Sending, ABadFrameFailsTheRestOfItsBatch) {
  start();
  Batch batch;
  ASSERT_OK(allocate_batch(3, batch));
  batch.packets[0] = batch.packets[2] = buffer_with(udp_frame(60));
  batch.packets[1] = buffer_with(Bytes(13));

  ASSERT_OK(doca_task_batch_submit(batch.handle));
  ASSERT_TRUE(engine.run_until([&] { return !batch_statuses.empty(); }));

  expect_report("eth.frame-size", "13 bytes");
  EXPECT_EQ(batch_statuses,
            (Statuses{DOCA_SUCCESS, DOCA_ERROR_INVALID_VALUE, DOCA_ERROR_INVALID_VALUE}));
  EXPECT_EQ(facts().sent, 1U);
}

TEST_F(Sending, EachLargeSendOfABatchHasItsOwnMss) {
  ASSERT_OK(doca_eth_txq_set_mss(txq, 60));
  start();
  const Bytes payload = pattern(100, 1);
  const auto datagram = [&](uint16_t id, size_t offset, size_t length) {
    return ethernet(ipv4(udp_protocol, udp(part_of(payload, offset, length)), id));
  };
  Bytes headers = datagram(0, 0, 0);
  doca_gather_list list{headers.data(), headers.size(), nullptr};
  Batch batch;
  uint16_t* mss = nullptr;
  ASSERT_OK(doca_eth_txq_task_batch_lso_send_allocate(txq, 2, {.ptr = &batch_statuses},
                                                      &batch.packets, &batch.headers,
                                                      &batch.task_data, &batch.handle));
  ASSERT_OK(doca_eth_txq_task_batch_lso_send_get_mss_array(batch.handle, &mss));
  batch.packets[0] = batch.packets[1] = buffer_with(payload);
  batch.headers[0] = batch.headers[1] = &list;
  mss[1] = 100;

  ASSERT_OK(doca_task_batch_submit(batch.handle));
  ASSERT_TRUE(engine.run_until([&] { return !batch_statuses.empty(); }));

  EXPECT_EQ(receive_at_far(3),
            (Frames{datagram(0, 0, 60), datagram(1, 60, 40), datagram(0, 0, 100)}));
}

TEST_F(Sending, AStopSendsWhatWasSubmittedAndIsOverWithTheLastCallback) {
  const Bytes frame = udp_frame(60);
  doca_buf* const buf = buffer_with(frame);
  const auto expect_stop_ends_with_a_callback = [&] {
    EXPECT_EQ(doca_ctx_stop(context), DOCA_ERROR_IN_PROGRESS);
    EXPECT_TRUE(engine.progress());
    EXPECT_EQ(state_of(context), DOCA_CTX_STATE_IDLE);
    EXPECT_EQ(receive_at_far(1), Frames{frame});
  };

  start();
  submit(allocate(buf), DOCA_TASK_SUBMIT_FLAG_NONE);
  expect_stop_ends_with_a_callback();

  start();
  ASSERT_OK(send_large({}, buf, 100));
  expect_stop_ends_with_a_callback();

  start();
  Batch batch;
  ASSERT_OK(allocate_batch(1, batch));
  batch.packets[0] = buf;
  ASSERT_OK(doca_task_batch_submit(batch.handle));
  expect_stop_ends_with_a_callback();
}

TEST_F(Sending, MetadataGoesWithTheFrameThroughTheCard) {
  ASSERT_OK(doca_eth_txq_set_metadata_num(txq, 1));
  start();
  const auto queue = loop_back();
  doca_eth_txq_task_send* const task = allocate(buffer_with(udp_frame(60)));
  uint32_t* metadata = nullptr;
  ASSERT_OK(doca_eth_txq_task_send_get_metadata_array(task, &metadata));
  *metadata = 0x01020304;

  submit(task);

  softdpu_frame frame{};
  ASSERT_EQ(softdpu_port_queue_receive(queue.get(), &frame, 1), 1U);
  EXPECT_EQ(frame.metadata, 0x01020304U);
}

TEST_F(Sending, PoolsGrowWhileTheQueueRuns) {
  start();
  doca_buf* const buf = buffer_with(udp_frame(60));
  for (int count = 0; count < 4; ++count) submit(allocate(buf));
  doca_eth_txq_task_send* task = nullptr;
  EXPECT_EQ(doca_eth_txq_task_send_allocate_init(txq, buf, {}, &task), DOCA_ERROR_NO_MEMORY);
  ASSERT_OK(doca_eth_txq_task_send_num_expand(txq, 1));
  submit(allocate(buf));
  EXPECT_EQ(receive_at_far(5), Frames(5, udp_frame(60)));

  Batch first, second;
  ASSERT_OK(allocate_batch(1, first));
  EXPECT_EQ(allocate_batch(1, second), DOCA_ERROR_NO_MEMORY);
  ASSERT_OK(doca_eth_txq_task_batch_send_num_expand(txq, 1));
  ASSERT_OK(allocate_batch(16, second));
  doca_task_batch_free(first.handle);
  doca_task_batch_free(second.handle);
}

RULE_CASE_F(Sending, SendingLessThanAHeader, "eth.frame-size") {
  start();
  doca_task* const task =
      doca_eth_txq_task_send_as_doca_task(allocate(buffer_with(Bytes(faulty ? 13 : 14))));
  EXPECT_EQ(doca_task_submit(task), faulty ? DOCA_ERROR_INVALID_VALUE : DOCA_SUCCESS);
  if (faulty) doca_task_free(task);
}

RULE_CASE_F(Sending, TwoSendQueuesWithOneId, "port.queue-id") {
  start();
  doca_eth_txq* const other = new_txq();
  ASSERT_OK(doca_ctx_start(doca_eth_txq_as_doca_ctx(other)));
  ASSERT_OK(doca_eth_txq_apply_queue_id(txq, 5));
  if (!faulty) engine.stop(context);
  EXPECT_EQ(doca_eth_txq_apply_queue_id(other, 5), faulty ? DOCA_ERROR_IN_USE : DOCA_SUCCESS);
}

}  // namespace
}  // namespace softdpu::test
