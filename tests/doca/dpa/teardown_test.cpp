// SPDX-License-Identifier: Apache-2.0
// Destroying things, and exiting, while kernels run.

#include <thread>

#include "fixture.hpp"

namespace softdpu::test {
namespace {

using DpaTeardown = DpaTest;

constexpr const char* last_words =
    "[DOCA][DPA DEVICE][INF] last words\n[DOCA][DPA DEVICE][TRC] 0x1 0x2 0x3 0x4 0x5\n";

/// Runs `destroy`, and opens the gate only once that is waiting.
template <class Destroy>
void open_gate_during(const Bench& bench, Destroy destroy) {
  std::atomic<bool> destroyed{false};
  std::thread destroyer([&] {
    destroy();
    destroyed = true;
  });
  settle();
  EXPECT_FALSE(destroyed);
  bench.open_gate();
  destroyer.join();
}

TEST(DpaTeardownLog, DestroyingAThreadWaitsForItsActivationAndFlushesItsOutput) {
  const std::string path = scratch() / "output";
  const Bench bench(path);
  ScriptedThread thread(bench.dpa, {.gate = bench.name(bench.gate), .done = bench.name(bench.done)},
                        lingering_thread);
  thread.run();
  thread.notify();
  await_value(bench.done.get(), 1);

  open_gate_during(bench, [&] { thread.thread.reset(); });

  EXPECT_EQ(read_file(path), last_words);
}

TEST(DpaTeardownLog, TheHostMayFreeTheEventAndTheHeapAsSoonAsItWakes) {
  const std::string path = scratch() / "output";
  const Bench bench(path);
  std::string expected;
  for (int round = 0; round < 100; ++round, expected += last_words) {
    OwnedSyncEvent event = dpa_sync_event(bench.dev.get(), bench.dpa);
    std::optional<DpaMemory> memory(std::in_place, bench.dpa, sizeof(script));
    Mmap mmap = memory->started_mmap();
    memory->store(script{.done = bench.name(event)});
    const DpaThread thread = started_dpa_thread(bench.dpa, lingering_thread, memory->address());
    const DpaNotification notification = started_notification(bench.dpa, thread.get());
    EXPECT_OK(doca_dpa_thread_run(thread.get()));
    rpc(bench.dpa, notify_one, dpa_handle(notification.get()));

    await_value(event.get(), 1);
    event.reset();
    mmap.reset();
    memory.reset();
  }
  EXPECT_EQ(read_file(path), expected);
  EXPECT_OK(doca_dpa_peek_at_last_error(bench.dpa));
}

TEST_F(DpaTeardown, DestroyingAContextWaitsForAnRpc) {
  Dpa other = started_dpa(dev.get(), dpa_test_app);
  std::thread caller([&, context = other.get()] {
    EXPECT_EQ(rpc(context, wait_in_rpc, name(entered), name(gate)), 7);
  });
  await_value(entered.get(), 1);
  open_gate_during(*this, [&] { other.reset(); });
  caller.join();
}

TEST_F(DpaTeardown, DestroyingWhatAKernelPollsEndsTheKernelWithAReport) {
  const ScriptedThread thread(dpa, {}, polling_thread);
  DpaCompletion completion = started_completion(dpa, 2, thread.thread.get());
  DpaAsyncOps ops = started_async_ops(dpa, completion.get());
  thread.memory.store(script{
      .entered = name(entered), .completion = dpa_handle(completion.get()), .done = name(done)});
  thread.run();
  thread.notify();
  await_value(entered.get(), 1);

  ops.reset();
  EXPECT_OK(doca_dpa_peek_at_last_error(dpa));
  completion.reset();

  EXPECT_EQ(settled_count(), 0);
  EXPECT_THAT(take_broken_rule(), testing::AnyOf("handle.destroyed", "dpa.must-be-started"));
  EXPECT_EQ(doca_dpa_peek_at_last_error(dpa), DOCA_ERROR_BAD_STATE);
}

TEST_F(DpaTeardown, DestroyingWhatAKernelWaitsOnEndsTheKernelWithAReport) {
  const ScriptedThread thread(dpa, {.gate = name(gate), .done = name(done)});
  thread.run();
  thread.notify();
  settle();
  gate.reset();
  EXPECT_EQ(settled_count(), 0);
  EXPECT_NE(take_broken_rule(), "");
  EXPECT_THAT(last_report(), HasSubstr("doca_dpa_dev_sync_event_wait_gt"));
  EXPECT_EQ(doca_dpa_peek_at_last_error(dpa), DOCA_ERROR_BAD_STATE);
}

/// One kernel of each kind that never ends by itself, all running.
struct StuckKernels : Bench {
  StuckKernels() {
    for (const ScriptedThread* thread : {&blocked, &polling}) {
      thread->run();
      thread->notify();
    }
    EXPECT_OK(doca_dpa_kernel_launch_update_add(dpa, nullptr, 0, done.get(), 1, 2, wait_masked,
                                                name(entered), name(gate), uint64_t{0},
                                                UINT64_MAX));
    await_value(entered.get(), 4);
  }

  DpaCompletion completion = started_completion(dpa, 1);
  ScriptedThread blocked{dpa, {.entered = name(entered), .gate = name(gate), .done = name(done)}};
  ScriptedThread polling{
      dpa,
      {.entered = name(entered), .completion = dpa_handle(completion.get()), .done = name(done)},
      polling_thread};
};

SOFTDPU_PEER(ending_stuck_kernels) {
  StuckKernels stuck;
  stuck.blocked.thread.reset();
  EXPECT_EQ(take_broken_rule(), "dpa.kernel-still-running");
  EXPECT_THAT(last_report(), HasSubstr("scripted_thread() on DPA thread #1"));
  stuck.polling.thread.reset();
  EXPECT_OK(doca_dpa_peek_at_last_error(stuck.dpa));

  stuck.blocked.notification.reset();
  stuck.polling.notification.reset();
  stuck.completion.reset();
  EXPECT_OK(doca_dpa_stop(stuck.dpa));
  stuck.open_gate();
  EXPECT_EQ(stuck.settled_count(), 0);
  std::exit(testing::Test::HasFailure() || !take_broken_rule().empty());  // the heap is gone
}

TEST(DpaTeardownStuck, BlockedAndPollingKernelsAreEndedAfterOneWarning) {
  EXPECT_EQ(Peer(ending_stuck_kernels).join(), 0);
}

SOFTDPU_PEER(leaving_an_endless_kernel) {
  const Bench bench;
  ScriptedThread thread(bench.dpa, {.entered = bench.name(bench.entered)}, endless_thread);
  thread.run();
  thread.notify();
  await_value(bench.entered.get(), 1);

  thread.thread.reset();

  EXPECT_EQ(take_broken_rule(), "dpa.kernel-still-running");
  EXPECT_EQ(take_broken_rule(), "dpa.kernel-abandoned");
  EXPECT_EQ(doca_dpa_peek_at_last_error(bench.dpa), DOCA_ERROR_BAD_STATE);
  // The rest is now freed under the kernel, which must keep its code and its memory.
}

TEST(DpaTeardownStuck, AKernelThatMakesNoCallIsLeftRunningWithAWarning) {
  EXPECT_EQ(Peer(leaving_an_endless_kernel,
                 {profile_with("dpa_max_kernel_seconds: 1"), "SOFTDPU_ALLOW=dpa.run-time-exceeded"})
                .join(),
            0);
}

SOFTDPU_PEER(exiting_with_everything_alive) {
  const StuckKernels stuck;
  const ScriptedThread endless(stuck.dpa, {.entered = stuck.name(stuck.entered)}, endless_thread);
  const ScriptedThread idle(stuck.dpa, {});
  idle.run();
  endless.run();
  endless.notify();
  await_value(stuck.entered.get(), 5);
  EXPECT_OK(doca_dpa_kernel_launch_update_add(stuck.dpa, stuck.gate.get(), 1, nullptr, 0, 1,
                                              empty_kernel));
  std::exit(testing::Test::HasFailure() ? 1 : 42);
}

TEST(DpaTeardownStuck, ExitingWithEverythingAliveIsSafe) {
  EXPECT_EQ(Peer(exiting_with_everything_alive).join(), 42);
}

}  // namespace
}  // namespace softdpu::test
