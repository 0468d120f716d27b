// SPDX-License-Identifier: Apache-2.0
// A faulty program and its corrected twin, for each rule that the host's calls can break.

#include <softdpu/dpa_image.h>

#include "fixture.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

RULE_CASE(BaseContextOnASubFunction, "dpa.base-on-pf", .environment = {"SOFTDPU_SIDE=dpu"}) {
  const Dev dev = open_device(faulty ? 2 : 0);
  doca_dpa* dpa = nullptr;
  doca_dpa_create(dev.get(), &dpa);
  const Dpa owned(dpa);
}

RULE_CASE(TheAppVariablesAddress, "dpa.app-from-dpacc") {
  const Dev dev = open_device();
  const Dpa dpa = new_dpa(dev.get(), dpa_test_app);
  alignas(doca_dpa_app) std::array<doca_dpa_app*, 16> variable{dpa_test_app};
  doca_dpa_set_app(dpa.get(), faulty ? reinterpret_cast<doca_dpa_app*>(&variable) : variable[0]);
}

RULE_CASE(StartingWithoutAnApp, "dpa.app-before-start") {
  const Dev dev = open_device();
  doca_dpa* dpa = nullptr;
  EXPECT_OK(doca_dpa_create(dev.get(), &dpa));
  const Dpa owned(dpa);
  if (!faulty) doca_dpa_set_app(dpa, dpa_test_app);
  doca_dpa_start(dpa);
}

RULE_CASE(ATruncatedApp, "dpa.app-loads") {
  doca_dpa_app app = *dpa_test_app;
  if (faulty) app.image_size = 16;
  const Dev dev = open_device();
  doca_dpa_start(new_dpa(dev.get(), &app).get());
}

RULE_CASE_F(DpaTest, ASettingAfterStart, "dpa.must-be-stopped") {
  const Dpa other = new_dpa(dev.get(), dpa_test_app);
  if (faulty) doca_dpa_start(other.get());
  doca_dpa_set_log_level(other.get(), DOCA_DPA_DEV_LOG_LEVEL_DEBUG);
}

RULE_CASE_F(DpaTest, AnRpcBeforeStart, "dpa.must-be-started") {
  const Dpa other = new_dpa(dev.get(), dpa_test_app);
  if (!faulty) doca_dpa_start(other.get());
  failing_rpc(other.get(), next_count);
}

RULE_CASE_F(DpaTest, DestroyingTheContextFirst, "dpa.context-outlives-objects",
            .also = {"object.leaked"}) {
  Dpa other = started_dpa(dev.get(), dpa_test_app);
  doca_dpa_completion* completion = started_completion(other.get(), 1).release();
  if (faulty) other.reset();
  doca_dpa_completion_destroy(completion);
}

RULE_CASE_F(DpaTest, StoppingAContextThatHasAThread, "dpa.context-in-use") {
  const Dpa other = started_dpa(dev.get(), dpa_test_app);
  DpaThread thread = new_dpa_thread(other.get(), scripted_thread, 0);
  if (!faulty) thread.reset();
  doca_dpa_stop(other.get());
}

RULE_CASE_F(DpaTest, ExtendingAnExtension, "dpa.extend-base") {
  const Dev second = open_device(1);
  const Dpa extended = extended_dpa(dpa, second.get());
  doca_dpa* further = nullptr;
  doca_dpa_device_extend(faulty ? extended.get() : dpa, second.get(), &further);
  const Dpa held(further);
}

RULE_CASE(ALogLevelForAnExtension, "dpa.set-on-base") {
  const Dev first = open_device(), second = open_device(1);
  const Dpa base = new_dpa(first.get(), dpa_test_app);
  if (!faulty) doca_dpa_set_log_level(base.get(), DOCA_DPA_DEV_LOG_LEVEL_DEBUG);
  EXPECT_OK(doca_dpa_start(base.get()));
  const Dpa extended = extended_dpa(base.get(), second.get());
  if (faulty) doca_dpa_set_log_level(extended.get(), DOCA_DPA_DEV_LOG_LEVEL_DEBUG);
}

RULE_CASE_F(DpaTest, AThreadOfAnotherContext, "dpa.same-base-context") {
  const Dpa other = started_dpa(dev.get(), dpa_test_app);
  const DpaThread thread = new_dpa_thread(faulty ? other.get() : dpa, scripted_thread, 0);
  doca_dpa_notification_completion* notification = nullptr;
  doca_dpa_notification_completion_create(dpa, thread.get(), &notification);
  const DpaNotification held(notification);
}

RULE_CASE_F(DpaTest, ALaunchOfNoThreads, "dpa.value-in-range") {
  doca_dpa_kernel_launch_update_set(dpa, nullptr, 0, nullptr, 0, faulty ? 0 : 1, empty_kernel);
}

RULE_CASE(NoRoomForTheAppsName, "dpa.text-fits") {
  std::array<char, 32> name{};
  uint32_t length = faulty ? 0 : name.size();
  doca_dpa_app_get_name(dpa_test_app, name.data(), &length);
}

RULE_CASE_F(DpaTest, AllocatingMoreThanTheHeap, "dpa.heap-full") {
  uint64_t address = 0;
  doca_dpa_mem_alloc(dpa, size_t{2} << (faulty ? 30 : 10), &address);
  EXPECT_OK(doca_dpa_mem_free(dpa, address));
}

RULE_CASE_F(DpaTest, FreeingTwice, "dpa.free-allocation") {
  uint64_t address = 0;
  EXPECT_OK(doca_dpa_mem_alloc(dpa, 8, &address));
  EXPECT_OK(doca_dpa_mem_free(dpa, address));
  if (faulty) doca_dpa_mem_free(dpa, address);
}

RULE_CASE_F(DpaTest, FillingPastAnAllocation, "dpa.range-in-heap") {
  const DpaMemory memory(dpa, 8);
  doca_dpa_memset(dpa, memory.address(), 0, faulty ? 9 : 8);
}

RULE_CASE_F(DpaTest, CopyingMoreThanABufferHolds, "dpa.range-in-buffer") {
  std::vector<uint8_t> host(64);
  const DpaMemory memory(dpa, 64);
  const Mmap mmap = started_mmap(dev.get(), host);
  const Inventory inventory = started_inventory();
  const Buf source = full_buf(inventory.get(), mmap.get(), 0, 32);
  doca_dpa_h2d_buf_memcpy(dpa, memory.address(), source.get(), faulty ? 64 : 32);
}

RULE_CASE_F(DpaTest, AFunctionOfAnotherApp, "dpa.function-in-app") {
  const Dpa other = started_dpa(dev.get(), faulty ? dpa_plain_app : dpa_test_app);
  failing_rpc(other.get(), next_count);
}

RULE_CASE_F(DpaTest, AKernelAsAnRpc, "dpa.function-kind") {
  failing_rpc(dpa, faulty ? empty_kernel : next_count);
}

RULE_CASE_F(DpaTest, AThreadWithoutAFunction, "dpa.function-before-start") {
  doca_dpa_thread* thread = nullptr;
  EXPECT_OK(doca_dpa_thread_create(dpa, &thread));
  const DpaThread held(thread);
  if (!faulty) doca_dpa_thread_set_func_arg(thread, scripted_thread, 0);
  doca_dpa_thread_start(thread);
}

RULE_CASE(MoreThreadsThanTheDeviceHas, "dpa.too-many-threads",
          .environment = {profile_with("dpa_max_threads: 1")}) {
  const Bench bench;
  const DpaThread first = started_dpa_thread(bench.dpa, scripted_thread, 0);
  if (!faulty) doca_dpa_thread_stop(first.get());
  doca_dpa_thread_start(new_dpa_thread(bench.dpa, scripted_thread, 0).get());
}

RULE_CASE_F(DpaTest, ReadingAnEmptyAffinity, "dpa.eu-is-set") {
  const Affinity affinity = new_affinity(dpa);
  if (!faulty) doca_dpa_eu_affinity_set(affinity.get(), 3);
  unsigned unit = 0;
  doca_dpa_eu_affinity_get(affinity.get(), &unit);
}

RULE_CASE_F(DpaTest, AnExecutionUnitThatIsNotOffered, "dpa.eu-available") {
  const Affinity affinity = new_affinity(dpa);
  const DpaThread thread = new_dpa_thread(dpa, scripted_thread, 0);
  EXPECT_OK(doca_dpa_eu_affinity_set(affinity.get(), faulty ? 255 : 3));
  EXPECT_OK(doca_dpa_thread_set_affinity(thread.get(), affinity.get()));
  doca_dpa_thread_start(thread.get());
}

RULE_CASE_F(DpaTest, TwoThreadsAtOneRank, "dpa.one-group") {
  const Group group = new_group(dpa, 2);
  const DpaThread first = new_dpa_thread(dpa, scripted_thread, 0);
  const DpaThread second = new_dpa_thread(dpa, scripted_thread, 0);
  EXPECT_OK(doca_dpa_thread_group_set_thread(group.get(), first.get(), 0));
  doca_dpa_thread_group_set_thread(group.get(), second.get(), faulty ? 0 : 1);
}

RULE_CASE_F(DpaTest, StartingAGroupBeforeItsThread, "dpa.group-complete") {
  const Group group = new_group(dpa, 1);
  const DpaThread thread = new_dpa_thread(dpa, scripted_thread, 0);
  EXPECT_OK(doca_dpa_thread_group_set_thread(group.get(), thread.get(), 0));
  if (!faulty) doca_dpa_thread_start(thread.get());
  doca_dpa_thread_group_start(group.get());
}

RULE_CASE_F(DpaTest, NotificationsForADestroyedThread, "dpa.thread-exists") {
  DpaThread thread = started_dpa_thread(dpa, scripted_thread, 0);
  doca_dpa_notification_completion* notification = nullptr;
  EXPECT_OK(doca_dpa_notification_completion_create(dpa, thread.get(), &notification));
  const DpaNotification held(notification);
  if (faulty) thread.reset();
  doca_dpa_notification_completion_start(notification);
}

RULE_CASE_F(DpaTest, AsyncOpsWithoutACompletionContext, "dpa.attach-before-start") {
  const DpaCompletion completion = started_completion(dpa, 1);
  doca_dpa_async_ops* ops = nullptr;
  EXPECT_OK(doca_dpa_async_ops_create(dpa, 1, 0, &ops));
  const DpaAsyncOps held(ops);
  if (!faulty) doca_dpa_async_ops_attach(ops, completion.get());
  doca_dpa_async_ops_start(ops);
}

RULE_CASE_F(DpaTest, ALaunchWhoseEventNeverComes, "dpa.launch-never-started") {
  EXPECT_OK(doca_dpa_kernel_launch_update_set(dpa, gate.get(), 1, done.get(), 1, 1, empty_kernel));
  if (faulty) return;
  open_gate();
  await_value(done.get(), 1);
}

RULE_CASE_F(DpaTest, StoppingAThreadBeforeItsCompletionContext, "dpa.stop-attached-thread") {
  const DpaThread thread = started_dpa_thread(dpa, scripted_thread, 0);
  DpaCompletion completion = started_completion(dpa, 4, thread.get());
  if (!faulty) completion.reset();
  EXPECT_OK(doca_dpa_thread_stop(thread.get()));
}

RULE_CASE(AskingABlueField2ForItsDpa, "card.lacks-feature", .says = {"a BlueField-3 has"}) {
  setenv("SOFTDPU_CARD", faulty ? "bf2" : "bf3", 1);
  const Dev dev = open_device();
  const doca_error_t expected = faulty ? DOCA_ERROR_NOT_SUPPORTED : DOCA_SUCCESS;
  EXPECT_EQ(doca_dpa_cap_is_supported(doca_dev_as_devinfo(dev.get())), expected);
  doca_dpa* made = nullptr;
  EXPECT_EQ(doca_dpa_create(dev.get(), &made), expected);
  const Dpa owned(made);
}

TEST(Card, ABlueField3LaunchesAtMost128Threads) {
  setenv("SOFTDPU_CARD", "bf3", 1);
  const Bench bench;
  const auto launch = [&](unsigned threads) {
    return doca_dpa_kernel_launch_update_add(bench.dpa, nullptr, 0, bench.done.get(), 1, threads,
                                             empty_kernel);
  };
  EXPECT_REFUSED(launch(129), DOCA_ERROR_INVALID_VALUE, "dpa.value-in-range");
  EXPECT_OK(launch(128));
  await_value(bench.done.get(), 1);
}

}  // namespace
}  // namespace softdpu::test
