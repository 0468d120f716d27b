// SPDX-License-Identifier: Apache-2.0
// A faulty program and its corrected twin, for each rule that a kernel can break.

#include <doca_dpa_dev.h>

#include <thread>

#include "faults.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

const Words ends_the_rpc{"dpa.rpc-ended-early"};

struct Faulty : testing::Test, FaultyBench {};
struct Checked : testing::Test, CheckedBench {};

/// A completion context of one entry, and a way to add entries.
struct Fed : DpaTest {
  void feed() const { rpc(dpa, post_wait_ne, dpa_handle(ops.get()), name(gate), uint64_t{1}); }

  DpaCompletion completion = started_completion(dpa, 1);
  DpaAsyncOps ops = started_async_ops(dpa, completion.get(), 1);
};

void await_report(const char* rule) {
  EXPECT_TRUE(eventually([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));  // leaves the core to the kernel
    return was_reported(rule);
  }));
}

// Faults.

RULE_CASE_F(Faulty, AWildStore, "dpa.kernel-crashed", .says = {kernel_line("put")}) {
  const DpaMemory memory(dpa, 8);
  const WokenThread thread(dpa, storing_thread, faulty ? nowhere : memory.address());
  settle();
}

RULE_CASE_F(Faulty, AnRpcThatCrashes, "dpa.rpc-ended-early", .also = {"dpa.kernel-crashed"}) {
  const DpaMemory memory(dpa, 8);
  failing_rpc(dpa, load_word, faulty ? nowhere : memory.address());
}

RULE_CASE_F(Faulty, AFailedAssertion, "dpa.kernel-aborted", .also = {"dpa.rpc-ended-early"},
            .says = {kernel_line("require_even")}) {
  failing_rpc(dpa, halve, uint64_t{faulty ? 7U : 8U});
}

RULE_CASE_F(Faulty, UsingAContextAfterAFault, "dpa.faulted",
            .environment = {"SOFTDPU_ALLOW=dpa.kernel-crashed,dpa.rpc-ended-early"}) {
  failing_rpc(dpa, run_trap);
  const Dpa fresh = started_dpa(dev.get(), dpa_faulty_app);
  failing_rpc(faulty ? dpa : fresh.get(), divide, uint64_t{1}, uint64_t{1});
}

RULE_CASE_F(DpaTest, ADeviceCallOnTheHost, "dpa.call-in-kernel") {
  if (faulty) {
    doca_dpa_dev_trace_flush();
  } else {
    rpc(dpa, flush_trace);
  }
}

RULE_CASE_F(DpaTest, ReschedulingAnRpc, "dpa.rpc-returns", .also = ends_the_rpc) {
  failing_rpc(dpa, faulty ? reschedule_in_rpc : next_count);
}

RULE_CASE_F(Fed, AnElementThatWasNeverRead, "dpa.element-was-read", .also = ends_the_rpc) {
  if (!faulty) feed();
  failing_rpc(dpa, counter_of, read(completion.get()).value_or(entry{}).element);
}

RULE_CASE_F(DpaTest, OneKeyTooMany, "dpa.hash-table-full", .also = ends_the_rpc) {
  const HashTable table = new_hash_table(dpa, faulty ? 1 : 2);
  const uint64_t handle = fetch_dpa_handle(doca_dpa_hash_table_get_dpa_handle, table.get());
  for (const uint32_t key : {1U, 2U}) failing_rpc(dpa, table_add, handle, key, uint64_t{0});
}

RULE_CASE_F(Fed, PostingBehindAWait, "dpa.queue-full", .also = ends_the_rpc) {
  if (!faulty) open_gate();
  for (int post = 0; post < 2; ++post) {
    failing_rpc(dpa, post_wait_gt, dpa_handle(ops.get()), name(gate), uint64_t{0});
  }
}

RULE_CASE_F(DpaTest, ABufferThatWasNeverSet, "dpa.buffer-handle", .also = ends_the_rpc) {
  AlignedVector<uint64_t> host(8);
  const Mmap mmap = started_mmap(dev.get(), host);
  const uint32_t handle = dpa_handle(mmap.get(), dev.get());
  if (faulty) {
    failing_rpc(dpa, swap_in_buffer, uint64_t{0}, uint64_t{1});
  } else {
    rpc(dpa, swap_external, handle, host.data(), uint64_t{1});
  }
}

RULE_CASE_F(DpaTest, AnExternalPointerToAnImport, "dpa.external-is-local", .also = ends_the_rpc) {
  AlignedVector<uint64_t> host(8);
  const Mmap own = started_mmap(dev.get(), host, rdma_access);
  const Mmap imported = import_mmap(dev.get(), export_rdma(own.get(), dev.get()));
  failing_rpc(dpa, swap_external, dpa_handle((faulty ? imported : own).get(), dev.get()),
              host.data(), uint64_t{1});
}

// With --check.

RULE_CASE_F(Checked, OneWordPastAnArray, "dpa.heap-overrun", .also = ends_the_rpc) {
  const DpaMemory memory(dpa, 64);
  failing_rpc(dpa, load_word, memory.address() + (faulty ? 64 : 56));
}

RULE_CASE_F(Checked, ReadingFreedMemory, "dpa.use-after-free", .also = ends_the_rpc) {
  std::optional<DpaMemory> memory(std::in_place, dpa, 64);
  const uint64_t address = memory->address();
  if (faulty) memory.reset();
  failing_rpc(dpa, load_word, address);
}

RULE_CASE_F(Checked, ARawHostPointer, "dpa.host-pointer", .also = ends_the_rpc) {
  AlignedVector<uint64_t> host(8);
  const Mmap mmap = started_mmap(dev.get(), host);
  const auto raw = reinterpret_cast<uintptr_t>(host.data());
  failing_rpc(dpa, load_word,
              faulty ? raw : rpc(dpa, external_pointer, dpa_handle(mmap.get(), dev.get()), raw));
}

RULE_CASE_F(Checked, AStoreThatIsNotWrittenBack, "dpa.no-writeback") {
  AlignedVector<uint64_t> host(8);
  const Mmap mmap = started_mmap(dev.get(), host);
  rpc(dpa, count_on_host, dpa_handle(mmap.get(), dev.get()), host.data(),
      faulty ? fence_none : fence_writeback, uint64_t{0});
}

// Warnings.

RULE_CASE_F(DpaTest, AnExtensionsObjectUnchosen, "dpa.device-set-first") {
  const Dev second = open_device(1);
  const Dpa extended = extended_dpa(dpa, second.get());
  const DpaCompletion completion = started_completion(extended.get(), 1);
  rpc(dpa, choose_and_arm, dpa_handle(faulty ? dpa : extended.get()), dpa_handle(completion.get()));
}

RULE_CASE_F(DpaTest, AThreadThatReturns, "dpa.thread-returned") {
  const DpaThread thread =
      started_dpa_thread(dpa, faulty ? returning_thread : thread_without_argument, 0);
  const DpaNotification notification = started_notification(dpa, thread.get());
  EXPECT_OK(doca_dpa_thread_run(thread.get()));
  rpc(dpa, notify_one, dpa_handle(notification.get()));
  settle();
}

RULE_CASE_F(DpaTest, LocalStorageInAnRpc, "dpa.call-suits-kernel") {
  rpc(dpa, faulty ? local_storage_in_rpc : counter_address);
}

RULE_CASE_F(Fed, AcknowledgingBeforeReading, "dpa.ack-after-read") {
  feed();
  if (!faulty) await_entry(completion.get());
  rpc(dpa, acknowledge, dpa_handle(completion.get()), uint64_t{1});
}

RULE_CASE_F(Fed, UsingAnAcknowledgedElement, "dpa.read-before-ack") {
  feed();
  feed();
  const entry first = await_entry(completion.get());
  rpc(dpa, acknowledge, dpa_handle(completion.get()), uint64_t{1});
  const entry second = await_entry(completion.get());
  rpc(dpa, counter_of, (faulty ? first : second).element);
}

RULE_CASE_F(DpaTest, NotifyingWithoutTheAttribute, "dpa.notify-attribute") {
  const Dpa other = started_dpa(dev.get(), faulty ? dpa_plain_app : dpa_test_app);
  const DpaThread thread =
      started_dpa_thread(other.get(), faulty ? plain_thread : scripted_thread, 0);
  const DpaNotification notification = started_notification(other.get(), thread.get());
  rpc(other.get(), faulty ? plain_notify : notify_one, dpa_handle(notification.get()));
}

RULE_CASE_F(Fed, WaitingForALargeValue, "dpa.wait-value-small") {
  rpc(dpa, post_wait_gt, dpa_handle(ops.get()), name(gate), uint64_t{faulty ? 255U : 254U});
}

RULE_CASE_F(DpaTest, AnExternalPointerThroughASubFunction, "dpa.external-on-base",
            .environment = {"SOFTDPU_SIDE=dpu"}) {
  const Dev device = open_device(faulty ? 2 : 0);
  AlignedVector<uint64_t> host(8);
  const Mmap mmap = started_mmap(device.get(), host);
  rpc(dpa, swap_external, dpa_handle(mmap.get(), device.get()), host.data(), uint64_t{1});
}

RULE_CASE_F(Faulty, PollingForTooLong, "dpa.run-time-exceeded",
            .environment = {profile_with("dpa_max_kernel_seconds: 1")},
            .says = {"the RPC spin_until() has run for more than 1 s", "\n  at spin_until ("}) {
  std::atomic<uint64_t> release{0};
  std::thread caller([&] { rpc(dpa, spin_until, &release, name(entered)); });
  await_value(entered.get(), 1);
  if (faulty) await_report("dpa.run-time-exceeded");
  release = 1;
  caller.join();
}

RULE_CASE_F(DpaTest, ReschedulingWithoutArming, "dpa.not-rearmed",
            .environment = {"SOFTDPU_STALL_AFTER=0.05"},
            .says = {"scripted_thread() on DPA thread #1",
                     "DPA completion context #1 was created at", "thread_kernels.c:"}) {
  const ScriptedThread thread(dpa, {});
  const DpaCompletion completion = started_completion(dpa, 2, thread.thread.get());
  const DpaAsyncOps ops = started_async_ops(dpa, completion.get());
  thread.memory.store(script{.completion = dpa_handle(completion.get()),
                             .acks = true,
                             .arms = !faulty,
                             .done = name(done)});
  thread.run();
  for (uint64_t message = 1; message <= 2; ++message) {
    rpc(dpa, post_wait_ne, dpa_handle(ops.get()), name(gate), uint64_t{1});
    if (faulty && message == 2) return await_report("dpa.not-rearmed");
    await_value(done.get(), message);
    settle();
  }
}

RULE_CASE_F(DpaTest, DestroyingAThreadThatWaits, "dpa.kernel-still-running") {
  const ScriptedThread thread(dpa, {.entered = name(entered), .gate = name(gate)});
  thread.run();
  thread.notify();
  await_value(entered.get(), 1);
  if (!faulty) open_gate();
}

RULE_CASE_F(DpaTest, DestroyingAThreadThatNeverEnds, "dpa.kernel-abandoned",
            .environment = {profile_with("dpa_max_kernel_seconds: 1")},
            .also = {"dpa.kernel-still-running", "dpa.run-time-exceeded"}) {
  const ScriptedThread thread(dpa, {.entered = name(entered), .finishes = !faulty}, endless_thread);
  thread.run();
  thread.notify();
  await_value(entered.get(), 1);
}

RULE_CASE_F(DpaTest, AnExternalPointerInsideACacheLine, "dpa.external-unaligned",
            .says = {"8 bytes past"}) {
  AlignedVector<uint64_t> host(16);
  const Mmap mmap = started_mmap(dev.get(), host);
  rpc(dpa, swap_external, dpa_handle(mmap.get(), dev.get()), &host[faulty ? 9 : 8], uint64_t{1});
}

RULE_CASE_F(Checked, PollingWithoutInvalidating, "dpa.no-invalidation",
            .environment = {"SOFTDPU_STALL_AFTER=0.001"}) {
  AlignedVector<uint64_t> host(8);
  const Mmap mmap = started_mmap(dev.get(), host);
  rpc(dpa, poll_host, dpa_handle(mmap.get(), dev.get()), host.data(), uint64_t{!faulty});
}

SOFTDPU_PEER(host_that_awaits_its_kernel) {
  const Bench bench;
  EXPECT_OK(doca_dpa_kernel_launch_update_set(bench.dpa, nullptr, 0, bench.done.get(), 1, 1,
                                              wait_masked, bench.name(bench.entered),
                                              bench.name(bench.gate), uint64_t{0}, UINT64_MAX));
  std::jthread opener;
  if (parent.receive<bool>()) {
    opener = std::jthread([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(200));  // past the stall delay
      bench.open_gate();
    });
  }
  await_value(bench.done.get(), 1);
}

RULE_CASE(AKernelAndTheHostWaitingForEachOther, "sync-event.mutual-wait",
          .environment = {"SOFTDPU_STALL_AFTER=0.05"}, .says = {"wait_masked()"}) {
  Peer host(host_that_awaits_its_kernel);
  host.send(!faulty);
  if (!faulty) return;
  await_report("sync-event.mutual-wait");
  // The text follows the report.
  EXPECT_TRUE(eventually(
      [] { return read_file("/proc/self/fd/2").find("wait_masked()") != std::string::npos; }));
  host.kill();
}

TEST_F(Checked, RereadingASettingThatTheHostLaterChangesIsNoPolling) {
  AlignedVector<uint64_t> host(8, 1000);
  const Mmap mmap = started_mmap(dev.get(), host);
  const std::jthread changer([&] {
    await_value(entered.get(), 1);
    host[0] = 7;
    open_gate();
  });
  EXPECT_EQ(rpc(dpa, count_to_setting, dpa_handle(mmap.get(), dev.get()), host.data(),
                name(entered), name(gate)),
            1000);
}

RULE_CASE(AnRpcWhileThreadsHoldEveryUnit, "dpa.no-free-unit",
          .environment = {"SOFTDPU_CARD=bf3", "SOFTDPU_STALL_AFTER=0.2"}) {
  setenv(
      "SOFTDPU_PROFILE",
      write_file(scratch() / "units.yaml", "version: 1\nlimits: {dpa_cores: 1, dpa_eus_per_core: " +
                                               std::to_string(faulty ? 1 : 2) + "}")
          .c_str(),
      1);
  const Bench bench;
  const ScriptedThread thread(bench.dpa, {.entered = bench.name(bench.entered)}, endless_thread);
  thread.notify();
  thread.run();
  await_value(bench.entered.get(), 1);
  EXPECT_EQ(failing_rpc(bench.dpa, next_count), faulty ? DOCA_ERROR_TIME_OUT : DOCA_SUCCESS);
  __atomic_store_n(&reinterpret_cast<script*>(thread.memory.address())->finishes, 1,
                   __ATOMIC_RELAXED);
}

}  // namespace
}  // namespace softdpu::test
