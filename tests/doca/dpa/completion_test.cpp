// SPDX-License-Identifier: Apache-2.0
// Completion contexts, fed by asynchronous operations.

#include <doca_dpa_dev.h>

#include "fixture.hpp"

namespace softdpu::test {
namespace {

constexpr uint32_t reported = DOCA_DPA_DEV_SUBMIT_FLAG_FLUSH;
constexpr uint32_t unreported = DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS;

struct DpaCompletions : DpaTest {
  /// Copies from the host's bytes to the same offset on the heap.
  void copy(const DpaAsyncOps& ops, size_t offset = 0, size_t length = 1,
            uint32_t flags = reported) {
    rpc(dpa, post_copy, dpa_handle(ops.get()), dpa_handle(heap_mmap.get(), dev.get()),
        heap.address() + offset, dpa_handle(host_mmap.get(), dev.get()), host.data() + offset,
        length, flags);
  }

  void ack(const DpaCompletion& completion, uint64_t count) {
    rpc(dpa, acknowledge, dpa_handle(completion.get()), count);
  }

  /// Feeds a thread that reads one entry in each activation.
  DpaCompletion feed(const ScriptedThread& thread, unsigned size, bool acks, bool arms) {
    DpaCompletion completion = started_completion(dpa, size, thread.thread.get());
    thread.memory.store(script{.completion = dpa_handle(completion.get()),
                               .acks = acks,
                               .arms = arms,
                               .done = name(done)});
    return completion;
  }

  std::vector<uint8_t> host = pattern(256, 3);
  DpaMemory heap{dpa, host.size()};
  Mmap host_mmap = started_mmap(dev.get(), host), heap_mmap = heap.started_mmap();
};

TEST_F(DpaCompletions, SizesAreRoundedUpAndUserDataHas24Bits) {
  const DpaCompletion completion = started_completion(dpa, 5);
  const DpaAsyncOps ops = started_async_ops(dpa, completion.get(), 9, 0xffffff);
  EXPECT_EQ(fetch_dpa_handle<unsigned>(doca_dpa_completion_get_queue_size, completion.get()), 8);
  EXPECT_EQ(fetch_dpa_handle<unsigned>(doca_dpa_async_ops_get_queue_size, ops.get()), 16);
  EXPECT_EQ(fetch_dpa_handle(doca_dpa_async_ops_get_user_data, ops.get()), 0xffffff);

  doca_dpa_completion* no_completion = nullptr;
  doca_dpa_async_ops* no_ops = nullptr;
  for (const doca_error_t code : {doca_dpa_completion_create(dpa, 0, &no_completion),
                                  doca_dpa_completion_create(dpa, UINT32_MAX, &no_completion),
                                  doca_dpa_async_ops_create(dpa, 0, 0, &no_ops),
                                  doca_dpa_async_ops_create(dpa, 1, 1 << 24, &no_ops)}) {
    EXPECT_REFUSED(code, DOCA_ERROR_INVALID_VALUE, "dpa.value-in-range");
  }
}

TEST_F(DpaCompletions, AsyncOpsStartOnlyWithAStartedCompletionContext) {
  const DpaCompletion completion = started_completion(dpa, 4);
  const DpaThread thread = started_dpa_thread(dpa, scripted_thread, 0);
  doca_dpa_async_ops* ops = nullptr;
  ASSERT_OK(doca_dpa_async_ops_create(dpa, 4, 0, &ops));
  const DpaAsyncOps owned(ops);
  uint64_t handle = 0;

  EXPECT_REFUSED(doca_dpa_completion_set_thread(completion.get(), thread.get()),
                 DOCA_ERROR_BAD_STATE, "dpa.must-be-stopped");
  EXPECT_REFUSED(doca_dpa_async_ops_start(ops), DOCA_ERROR_BAD_STATE, "dpa.attach-before-start");
  EXPECT_OK(doca_dpa_async_ops_attach(ops, completion.get()));
  EXPECT_OK(doca_dpa_completion_stop(completion.get()));
  EXPECT_REFUSED(doca_dpa_async_ops_start(ops), DOCA_ERROR_BAD_STATE, "dpa.must-be-started");
  EXPECT_REFUSED(doca_dpa_async_ops_get_dpa_handle(ops, &handle), DOCA_ERROR_BAD_STATE,
                 "dpa.must-be-started");
  EXPECT_OK(doca_dpa_completion_start(completion.get()));
  EXPECT_OK(doca_dpa_async_ops_start(ops));
  EXPECT_REFUSED(doca_dpa_async_ops_attach(ops, completion.get()), DOCA_ERROR_BAD_STATE,
                 "dpa.must-be-stopped");
}

TEST_F(DpaCompletions, OneCompletionCoversTheUnreportedCopiesBeforeIt) {
  const DpaCompletion completion = started_completion(dpa, 4);
  const DpaAsyncOps ops = started_async_ops(dpa, completion.get(), 2, 0xabcdef);
  for (size_t piece = 0; piece < 7; ++piece) copy(ops, piece * 32, 32, unreported);
  EXPECT_FALSE(read(completion.get()));

  const uint64_t before =
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  copy(ops, 224, 32);

  const entry last = await_entry(completion.get());
  EXPECT_EQ(last.type, DOCA_DPA_DEV_COMP_SEND);
  EXPECT_EQ(last.user_data, 0xabcdef);
  EXPECT_EQ(last.wqe_counter, 7);
  EXPECT_GE(last.timestamp, before);
  EXPECT_FALSE(read(completion.get()));
  EXPECT_EQ(heap.bytes(), host);
}

TEST_F(DpaCompletions, EntriesThatDoNotFitWaitForAnAcknowledgement) {
  const DpaCompletion completion = started_completion(dpa, 2);
  const DpaAsyncOps ops = started_async_ops(dpa, completion.get());
  for (int i = 0; i < 5; ++i) copy(ops);

  const entry first = await_entry(completion.get());
  EXPECT_EQ(await_entry(completion.get()).wqe_counter, 1);
  EXPECT_FALSE(read(completion.get()));
  EXPECT_EQ(rpc(dpa, counter_of, first.element), 0);

  ack(completion, 1);
  EXPECT_EQ(await_entry(completion.get()).wqe_counter, 2);
  EXPECT_FALSE(read(completion.get()));
  EXPECT_EQ(rpc(dpa, counter_of, first.element), 2);
  EXPECT_EQ(take_broken_rule(), "dpa.read-before-ack");

  ack(completion, 3);
  EXPECT_EQ(take_broken_rule(), "dpa.ack-after-read");
  EXPECT_EQ(await_entry(completion.get()).wqe_counter, 3);
  EXPECT_EQ(await_entry(completion.get()).wqe_counter, 4);
}

TEST_F(DpaCompletions, SourcesTakeTurns) {
  const DpaCompletion completion = started_completion(dpa, 1);
  const DpaAsyncOps busy = started_async_ops(dpa, completion.get(), 4, 1);
  const DpaAsyncOps quiet = started_async_ops(dpa, completion.get(), 4, 2);
  for (int i = 0; i < 4; ++i) copy(busy);
  copy(quiet);
  const uint32_t first = await_entry(completion.get()).user_data;
  ack(completion, 1);
  EXPECT_EQ(first + await_entry(completion.get()).user_data, 3);
}

TEST_F(DpaCompletions, AContextStartsArmedAndFiringDisarmsIt) {
  const ScriptedThread thread(dpa, {});
  const DpaCompletion completion = feed(thread, 8, true, false);
  const DpaAsyncOps ops = started_async_ops(dpa, completion.get());
  thread.run();
  EXPECT_EQ(settled_count(), 0);

  copy(ops);
  EXPECT_EQ(settled_count(), 1);
  copy(ops);
  EXPECT_EQ(settled_count(), 1);

  rpc(dpa, arm, dpa_handle(completion.get()));  // with an unread entry
  EXPECT_EQ(settled_count(), 2);
  rpc(dpa, arm, dpa_handle(completion.get()));  // with none
  EXPECT_EQ(settled_count(), 2);
  copy(ops);
  EXPECT_EQ(settled_count(), 3);
  EXPECT_EQ(thread.notes().entries_read, 3);
}

TEST_F(DpaCompletions, ARestartedThreadFindsItsContextArmed) {
  const ScriptedThread thread(dpa, {});
  const DpaCompletion completion = feed(thread, 8, true, false);
  const DpaAsyncOps ops = started_async_ops(dpa, completion.get());
  const auto restart = [&] {
    EXPECT_OK(doca_dpa_thread_stop(thread.thread.get()));
    expect_report("dpa.stop-attached-thread");
    EXPECT_OK(doca_dpa_thread_start(thread.thread.get()));
    thread.run();
  };
  thread.run();
  copy(ops);
  EXPECT_EQ(settled_count(), 1);

  restart();  // with nothing unread
  EXPECT_EQ(settled_count(), 1);
  copy(ops);
  EXPECT_EQ(settled_count(), 2);

  copy(ops);
  restart();  // with an unread entry
  EXPECT_EQ(settled_count(), 3);
}

SOFTDPU_PEER(disarmed_with_nothing_to_read) {
  const Bench bench;
  const ScriptedThread thread(bench.dpa, {});
  const DpaCompletion completion = started_completion(bench.dpa, 2, thread.thread.get());
  const DpaAsyncOps ops = started_async_ops(bench.dpa, completion.get());
  thread.memory.store(
      script{.completion = dpa_handle(completion.get()), .done = bench.name(bench.done)});
  thread.run();
  rpc(bench.dpa, post_wait_ne, dpa_handle(ops.get()), bench.name(bench.gate), uint64_t{1});
  EXPECT_EQ(bench.settled_count(), 1);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));  // the time that is observed
}

TEST(DpaStalls, AContextThatIsLeftDisarmedAndEmptyIsNone) {
  EXPECT_EQ(Peer(disarmed_with_nothing_to_read, {"SOFTDPU_STALL_AFTER=0.01"}).join(), 0);
}

TEST_F(DpaCompletions, AThreadThatReadsOneEntryAndArmsIsActivatedOnceForEach) {
  const ScriptedThread thread(dpa, {});
  const DpaCompletion completion = feed(thread, 4, true, true);
  const DpaAsyncOps ops = started_async_ops(dpa, completion.get());
  for (int i = 0; i < 10; ++i) copy(ops);
  EXPECT_EQ(settled_count(), 0);

  thread.run();
  for (int i = 10; i < 1000; ++i) copy(ops);

  EXPECT_EQ(settled_count(), 1000);
  EXPECT_EQ(thread.notes().entries_read, 1000);
}

TEST_F(DpaCompletions, AnAcknowledgementFromElsewhereLetsAWaitingEntryFire) {
  const ScriptedThread thread(dpa, {});
  const DpaCompletion completion = feed(thread, 1, false, true);
  const DpaAsyncOps ops = started_async_ops(dpa, completion.get());
  thread.run();
  copy(ops);
  copy(ops);
  EXPECT_EQ(settled_count(), 1);
  ack(completion, 1);
  EXPECT_EQ(settled_count(), 2);
}

TEST_F(DpaCompletions, SeveralContextsThatFireTogetherActivateTheirThreadOnce) {
  const ScriptedThread thread(dpa, {.done = name(done)});
  const DpaCompletion a = started_completion(dpa, 4, thread.thread.get());
  const DpaCompletion b = started_completion(dpa, 4, thread.thread.get());
  const DpaAsyncOps to_a = started_async_ops(dpa, a.get()), to_b = started_async_ops(dpa, b.get());
  copy(to_a);
  copy(to_b);
  thread.notify();
  thread.run();
  EXPECT_EQ(settled_count(), 1);

  rpc(dpa, arm, dpa_handle(b.get()));
  EXPECT_EQ(settled_count(), 2);
}

TEST_F(DpaCompletions, APostedWaitActivatesTheThreadAndHoldsBackWhatFollows) {
  const ScriptedThread thread(dpa, {});
  const DpaCompletion completion = feed(thread, 4, true, true);
  const DpaAsyncOps ops = started_async_ops(dpa, completion.get());
  thread.run();
  rpc(dpa, post_wait_gt, dpa_handle(ops.get()), name(gate), uint64_t{3});
  copy(ops, 0, host.size());
  rpc(dpa, post_wait_ne, dpa_handle(ops.get()), name(gate), uint64_t{4});

  EXPECT_OK(doca_sync_event_update_set(gate.get(), 3));
  EXPECT_EQ(settled_count(), 0);
  EXPECT_EQ(heap.bytes(), std::vector<uint8_t>(host.size()));

  EXPECT_OK(doca_sync_event_update_set(gate.get(), 4));
  EXPECT_EQ(settled_count(), 2);
  EXPECT_EQ(heap.bytes(), host);

  EXPECT_OK(doca_sync_event_update_set(gate.get(), 0));
  EXPECT_EQ(settled_count(), 3);
}

TEST_F(DpaCompletions, AWaitThatHoldsAlreadyCompletesAndALargeOneWarns) {
  const DpaCompletion completion = started_completion(dpa, 4);
  const DpaAsyncOps ops = started_async_ops(dpa, completion.get(), 1, 9);
  EXPECT_OK(doca_sync_event_update_set(gate.get(), 300));
  rpc(dpa, post_wait_gt, dpa_handle(ops.get()), name(gate), uint64_t{299});
  EXPECT_EQ(take_broken_rule(), "dpa.wait-value-small");
  EXPECT_EQ(await_entry(completion.get()).user_data, 9);
}

TEST_F(DpaCompletions, StoppingDropsWhatIsPosted) {
  const DpaCompletion completion = started_completion(dpa, 4);
  const DpaAsyncOps ops = started_async_ops(dpa, completion.get());
  rpc(dpa, post_wait_gt, dpa_handle(ops.get()), name(gate), uint64_t{0});
  copy(ops, 0, host.size());

  EXPECT_OK(doca_dpa_async_ops_stop(ops.get()));
  EXPECT_OK(doca_dpa_async_ops_start(ops.get()));
  open_gate();

  settle();
  EXPECT_FALSE(read(completion.get()));
  EXPECT_EQ(heap.bytes(), std::vector<uint8_t>(host.size()));
}

TEST_F(DpaCompletions, AWaitWhoseEventIsDestroyedCompletesWithAnError) {
  const DpaCompletion completion = started_completion(dpa, 4);
  const DpaAsyncOps ops = started_async_ops(dpa, completion.get());
  rpc(dpa, post_wait_gt, dpa_handle(ops.get()), name(gate), uint64_t{0});
  gate.reset();
  EXPECT_EQ(await_entry(completion.get()).type, DOCA_DPA_DEV_COMP_SEND_ERR);
}

TEST_F(DpaCompletions, PostingPastTheQueuesSizeFaults) {
  const DpaCompletion completion = started_completion(dpa, 4);
  const DpaAsyncOps ops = started_async_ops(dpa, completion.get(), 2);
  for (int i = 0; i < 2; ++i)
    rpc(dpa, post_wait_ne, dpa_handle(ops.get()), name(gate), uint64_t{0});
  EXPECT_FAULT("dpa.queue-full", dpa, post_wait_ne, dpa_handle(ops.get()), name(gate), uint64_t{0});
}

TEST_F(DpaCompletions, ACopyOutOfRangeMovesNothingAndFlushesTheRest) {
  const DpaCompletion completion = started_completion(dpa, 4);
  const DpaAsyncOps ops = started_async_ops(dpa, completion.get());
  copy(ops, 1, host.size(), unreported);
  EXPECT_EQ(take_broken_rule(), "access.out-of-range");
  copy(ops, 0, 8, unreported);

  const entry failed = await_entry(completion.get()), flushed = await_entry(completion.get());
  EXPECT_EQ(failed.type, DOCA_DPA_DEV_COMP_SEND_ERR);
  EXPECT_EQ(failed.syndrome, 0x04);
  EXPECT_EQ(flushed.type, DOCA_DPA_DEV_COMP_SEND_ERR);
  EXPECT_EQ(flushed.syndrome, 0x05);
  EXPECT_EQ(heap.bytes(), std::vector<uint8_t>(host.size()));
  EXPECT_OK(doca_dpa_peek_at_last_error(dpa));
}

TEST_F(DpaCompletions, KernelsAimAndCopyTheBuffersOfAnArray) {
  const DpaCompletion completion = started_completion(dpa, 4);
  const DpaAsyncOps ops = started_async_ops(dpa, completion.get());
  AlignedVector<uint8_t> memory(host.begin(), host.end());
  const Mmap mmap = started_mmap(dev.get(), memory);
  const BufferArray array = started_buffer_array(dpa, mmap.get(), 4, 64);
  const auto buffer = [&](uint64_t index) {
    return rpc(dpa, buffer_at, fetch_dpa_handle(doca_buf_arr_get_dpa_handle, array.get()), index);
  };
  AlignedVector<uint8_t> expected = memory;

  rpc(dpa, aim_at_end, buffer(3), buffer(0), uint64_t{10});
  rpc(dpa, post_buffer_copy, dpa_handle(ops.get()), buffer(1), buffer(3));
  rpc(dpa, swap_in_buffer, buffer(2), UINT64_MAX);
  rpc(dpa, post_buffer_copy, dpa_handle(ops.get()), buffer(3), buffer(2));

  EXPECT_EQ(take_broken_rule(), "dpa.range-in-buffer");
  EXPECT_EQ(await_entry(completion.get()).type, DOCA_DPA_DEV_COMP_SEND);
  EXPECT_EQ(await_entry(completion.get()).syndrome, 0x01);
  std::copy_n(expected.begin() + 54, 10, expected.begin() + 64);
  std::fill_n(expected.begin() + 128, 8, 0xff);
  EXPECT_EQ(memory, expected);
}

SOFTDPU_PEER(idle_exporter) {
  const Dev dev = open_device();
  std::vector<uint8_t> memory = pattern(256, 4);
  const Mmap mmap = started_mmap(dev.get(), memory, pci_access);
  const std::string blob = export_pci(mmap.get(), dev.get());
  parent.send_bytes(blob.data(), blob.size());
  parent.await();
}

TEST_F(DpaCompletions, ACopyReachesAnotherProcessThroughAPciImport) {
  const Peer exporter(idle_exporter, {"SOFTDPU_SIDE=dpu"});
  const Mmap imported = import_mmap(dev.get(), exporter.receive_bytes());
  const DpaCompletion completion = started_completion(dpa, 4);
  const DpaAsyncOps ops = started_async_ops(dpa, completion.get());

  rpc(dpa, post_copy, dpa_handle(ops.get()), dpa_handle(heap_mmap.get(), dev.get()), heap.address(),
      dpa_handle(imported.get(), dev.get()), start_of(imported.get()), heap.size(), reported);

  EXPECT_EQ(await_entry(completion.get()).type, DOCA_DPA_DEV_COMP_SEND);
  EXPECT_EQ(heap.bytes(), pattern(256, 4));
  exporter.signal();
}

}  // namespace
}  // namespace softdpu::test
