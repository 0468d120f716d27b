// SPDX-License-Identifier: Apache-2.0
#include <doca_dpa_dev.h>
#include <doca_rdma.h>

#include <array>
#include <cmath>

#include "fixture.hpp"

namespace softdpu::test {
namespace {

using DpaContext = DpaTest;

TEST(DpaSetUp, StartingNeedsAnAppFromDpacc) {
  const Dev dev = open_device();
  EXPECT_OK(doca_dpa_cap_is_supported(doca_dev_as_devinfo(dev.get())));
  doca_dpa* dpa = nullptr;
  ASSERT_OK(doca_dpa_create(dev.get(), &dpa));
  const Dpa owned(dpa);
  std::array<uint64_t, 16> junk{};

  EXPECT_REFUSED(doca_dpa_start(dpa), DOCA_ERROR_BAD_STATE, "dpa.app-before-start");
  for (void* not_an_app :
       {static_cast<void*>(junk.data()), static_cast<void*>(dpa), static_cast<void*>(nullptr)}) {
    EXPECT_REFUSED(doca_dpa_set_app(dpa, static_cast<doca_dpa_app*>(not_an_app)),
                   DOCA_ERROR_INVALID_VALUE, "dpa.app-from-dpacc");
  }

  doca_dpa_app* app = nullptr;
  EXPECT_OK(doca_dpa_set_app(dpa, dpa_test_app));
  EXPECT_OK(doca_dpa_get_app(dpa, &app));
  EXPECT_EQ(app, dpa_test_app);
  EXPECT_OK(doca_dpa_start(dpa));
  EXPECT_EQ(rpc(dpa, next_count), 1);
}

TEST(DpaSetUp, AnAppKnowsItsName) {
  std::array<char, 13> name{};
  uint32_t length = name.size() - 1;
  EXPECT_REFUSED(doca_dpa_app_get_name(dpa_test_app, name.data(), &length),
                 DOCA_ERROR_INVALID_VALUE, "dpa.text-fits");
  length = name.size();
  EXPECT_OK(doca_dpa_app_get_name(dpa_test_app, name.data(), &length));
  EXPECT_STREQ(name.data(), "dpa_test_app");
  EXPECT_EQ(length, 12);
}

TEST(DpaSetUp, WorkIsRefusedBeforeStart) {
  const Dev dev = open_device();
  const Dpa owned = new_dpa(dev.get(), dpa_test_app);
  doca_dpa* dpa = owned.get();
  uint64_t word = 1, address = 1;
  uint32_t uar = 0;
  doca_dpa* extended = nullptr;
  doca_dpa_hash_table* table = nullptr;
  const DpaThread thread = new_dpa_thread(dpa, scripted_thread, 0);
  const auto refused = [](doca_error_t code) {
    EXPECT_REFUSED(code, DOCA_ERROR_BAD_STATE, "dpa.must-be-started");
  };

  refused(doca_dpa_mem_alloc(dpa, 8, &address));
  EXPECT_EQ(address, 0);
  refused(doca_dpa_mem_free(dpa, 64));
  refused(doca_dpa_memset(dpa, 64, 0, 8));
  refused(doca_dpa_h2d_memcpy(dpa, 64, &word, 8));
  refused(doca_dpa_d2h_memcpy(dpa, &word, 64, 8));
  refused(doca_dpa_rpc(dpa, next_count, &word));
  refused(doca_dpa_kernel_launch_update_set(dpa, nullptr, 0, nullptr, 0, 1, empty_kernel));
  refused(doca_dpa_kernel_launch_update_add(dpa, nullptr, 0, nullptr, 0, 1, empty_kernel));
  refused(doca_dpa_get_dpa_handle(dpa, &word));
  refused(doca_dpa_get_uar_id(dpa, &uar));
  refused(doca_dpa_device_extend(dpa, dev.get(), &extended));
  refused(doca_dpa_hash_table_create(dpa, 4, &table));
  refused(doca_dpa_thread_start(thread.get()));
  refused(doca_dpa_thread_run(thread.get()));
  EXPECT_OK(doca_dpa_peek_at_last_error(dpa));
}

TEST_F(DpaContext, SettingsAreRefusedAfterStartAndTheLogFileIsKept) {
  const std::string path = write_file(scratch() / "precious", "text");
  const auto refused = [](doca_error_t code) {
    EXPECT_REFUSED(code, DOCA_ERROR_BAD_STATE, "dpa.must-be-stopped");
  };
  refused(doca_dpa_set_app(dpa, dpa_plain_app));
  refused(doca_dpa_set_log_level(dpa, DOCA_DPA_DEV_LOG_LEVEL_DEBUG));
  refused(doca_dpa_log_file_set_path(dpa, path.c_str()));
  refused(doca_dpa_trace_file_set_path(dpa, path.c_str()));
  EXPECT_EQ(read_file(path), "text");
}

TEST_F(DpaContext, ReportsTheLimitsOfTheProfile) {
  unsigned cores = 0, per_core = 0, units = 0, threads = 0;
  unsigned long long seconds = 0;
  EXPECT_OK(doca_dpa_get_core_num(dpa, &cores));
  EXPECT_OK(doca_dpa_get_num_eus_per_core(dpa, &per_core));
  EXPECT_OK(doca_dpa_get_total_num_eus_available(dpa, &units));
  EXPECT_OK(doca_dpa_get_max_threads_per_kernel(dpa, &threads));
  EXPECT_OK(doca_dpa_get_kernel_max_run_time(dpa, &seconds));
  EXPECT_THAT((std::array<uint64_t, 5>{cores, per_core, units, threads, seconds}),
              ElementsAre(12, 16, 192, 256, 12));
}

TEST_F(DpaContext, EachBaseContextAndEachStartHasFreshGlobals) {
  const Dpa other = started_dpa(dev.get(), dpa_test_app);
  EXPECT_EQ(rpc(dpa, next_count), 1);
  EXPECT_EQ(rpc(dpa, next_count), 2);
  EXPECT_EQ(rpc(other.get(), next_count), 1);

  EXPECT_OK(doca_dpa_stop(other.get()));
  EXPECT_OK(doca_dpa_start(other.get()));
  EXPECT_EQ(rpc(other.get(), next_count), 1);
  EXPECT_EQ(rpc(dpa, next_count), 3);
}

TEST_F(DpaContext, AnExtendedContextSharesGlobalsAndHeapAndIsAlreadyStarted) {
  const Dev second = open_device(1);
  const Dpa extended = extended_dpa(dpa, second.get());
  const DpaMemory memory(extended.get(), 8);
  uint32_t base_uar = 0, extended_uar = 0;

  EXPECT_EQ(rpc(dpa, next_count), 1);
  EXPECT_EQ(rpc(extended.get(), next_count), 2);
  EXPECT_OK(doca_dpa_memset(dpa, memory.address(), 0x11, 8));
  EXPECT_EQ(memory.load<uint64_t>(), 0x1111111111111111);
  EXPECT_NE(dpa_handle(extended.get()), dpa_handle(dpa));
  EXPECT_NE(dpa_handle(extended.get()), 0);
  EXPECT_OK(doca_dpa_get_uar_id(dpa, &base_uar));
  EXPECT_OK(doca_dpa_get_uar_id(extended.get(), &extended_uar));
  EXPECT_NE(base_uar, extended_uar);
}

TEST_F(DpaContext, AnExtendedContextFollowsItsBaseAndGoesFirst) {
  const Dev second = open_device(1);
  const Dpa extended = extended_dpa(dpa, second.get());
  doca_dpa* again = nullptr;
  EXPECT_REFUSED(doca_dpa_device_extend(extended.get(), dev.get(), &again), DOCA_ERROR_BAD_STATE,
                 "dpa.extend-base");
  EXPECT_REFUSED(doca_dpa_set_log_level(extended.get(), DOCA_DPA_DEV_LOG_LEVEL_DEBUG),
                 DOCA_ERROR_NOT_PERMITTED, "dpa.set-on-base");
  EXPECT_REFUSED(doca_dpa_stop(dpa), DOCA_ERROR_IN_USE, "dpa.context-in-use");
  EXPECT_REFUSED(doca_dpa_destroy(dpa), DOCA_ERROR_IN_USE, "dpa.context-in-use");
  EXPECT_EQ(rpc(dpa, next_count), 1);
}

TEST_F(DpaContext, UsingAnExtendedContextsObjectWithoutChoosingItWarnsOnce) {
  const Dev second = open_device(1);
  const Dpa extended = extended_dpa(dpa, second.get());
  const DpaCompletion completion = started_completion(extended.get(), 4);

  rpc(dpa, choose_and_arm, dpa_handle(extended.get()), dpa_handle(completion.get()));
  EXPECT_EQ(take_broken_rule(), "");
  rpc(dpa, arm, dpa_handle(completion.get()));
  rpc(dpa, arm, dpa_handle(completion.get()));
  EXPECT_EQ(take_broken_rule(), "dpa.device-set-first");
  EXPECT_OK(doca_dpa_peek_at_last_error(dpa));
}

SOFTDPU_PEER(base_on_a_sub_function) {
  const Dev sub_function = open_device(2);
  doca_dpa* dpa = nullptr;
  EXPECT_REFUSED(doca_dpa_create(sub_function.get(), &dpa), DOCA_ERROR_NOT_SUPPORTED,
                 "dpa.base-on-pf");

  const Bench bench;
  const Dpa extended = extended_dpa(bench.dpa, sub_function.get());
  AlignedVector<uint64_t> host(8, 5);
  const Mmap mmap = started_mmap(sub_function.get(), host);
  EXPECT_EQ(rpc(extended.get(), swap_external, dpa_handle(mmap.get(), sub_function.get()),
                host.data(), uint64_t{6}),
            5);
  EXPECT_EQ(take_broken_rule(), "dpa.external-on-base");
}

TEST(DpaSetUp, ASubFunctionHoldsOnlyAnExtendedContext) {
  EXPECT_EQ(Peer(base_on_a_sub_function, {"SOFTDPU_SIDE=dpu"}).join(), 0);
}

TEST_F(DpaContext, StoppingIsRefusedWhileAThreadOrCompletionExists) {
  const Dpa other = started_dpa(dev.get(), dpa_test_app);
  DpaThread thread = new_dpa_thread(other.get(), scripted_thread, 0);
  EXPECT_REFUSED(doca_dpa_stop(other.get()), DOCA_ERROR_IN_USE, "dpa.context-in-use");
  thread.reset();
  DpaCompletion completion = started_completion(other.get(), 1);
  EXPECT_REFUSED(doca_dpa_stop(other.get()), DOCA_ERROR_IN_USE, "dpa.context-in-use");
  EXPECT_THAT(last_report(), HasSubstr("DPA completion context #"));
  completion.reset();
  EXPECT_OK(doca_dpa_stop(other.get()));
}

TEST_F(DpaContext, DestroyingIsRefusedWhileAnRdmaContextUsesIt) {
  const Dpa other = started_dpa(dev.get(), dpa_test_app);
  doca_rdma* rdma = nullptr;
  ASSERT_OK(doca_rdma_create(dev.get(), &rdma));
  EXPECT_OK(doca_ctx_set_datapath_on_dpa(doca_rdma_as_ctx(rdma), other.get()));
  EXPECT_REFUSED(doca_dpa_destroy(other.get()), DOCA_ERROR_IN_USE, "dpa.context-in-use");
  EXPECT_OK(doca_rdma_destroy(rdma));
}

TEST_F(DpaContext, ObjectsThatOutliveTheirContextRefuseEverything) {
  Dpa other = started_dpa(dev.get(), dpa_test_app);
  doca_dpa_thread* thread = started_dpa_thread(other.get(), scripted_thread, 0).release();
  doca_dpa_completion* completion = started_completion(other.get(), 1, thread).release();
  doca_dpa_async_ops* ops = started_async_ops(other.get(), completion).release();
  auto* notification = started_notification(other.get(), thread).release();
  doca_dpa_tg* group = nullptr;
  doca_dpa_hash_table* table = nullptr;
  doca_dpa_eu_affinity* affinity = nullptr;
  EXPECT_OK(doca_dpa_thread_group_create(other.get(), 1, &group));
  EXPECT_OK(doca_dpa_hash_table_create(other.get(), 1, &table));
  EXPECT_OK(doca_dpa_eu_affinity_create(other.get(), &affinity));
  EXPECT_OK(doca_dpa_thread_run(thread));
  other.reset();

  for (const doca_error_t code :
       {doca_dpa_thread_start(thread), doca_dpa_thread_run(thread), doca_dpa_thread_stop(thread),
        doca_dpa_thread_destroy(thread), doca_dpa_completion_start(completion),
        doca_dpa_completion_stop(completion), doca_dpa_completion_destroy(completion),
        doca_dpa_async_ops_start(ops), doca_dpa_async_ops_stop(ops),
        doca_dpa_async_ops_destroy(ops), doca_dpa_notification_completion_start(notification),
        doca_dpa_notification_completion_stop(notification),
        doca_dpa_notification_completion_destroy(notification),
        doca_dpa_thread_group_set_thread(group, thread, 0), doca_dpa_thread_group_start(group),
        doca_dpa_thread_group_stop(group), doca_dpa_thread_group_destroy(group),
        doca_dpa_hash_table_destroy(table), doca_dpa_eu_affinity_destroy(affinity)}) {
    EXPECT_REFUSED(code, DOCA_ERROR_BAD_STATE, "dpa.context-outlives-objects");
  }
}

TEST_F(DpaContext, BadHandlesAndPointersAreRefusedOnTheHost) {
  uint64_t word = 0;
  auto thread = new_dpa_thread(dpa, scripted_thread, 0);
  doca_dpa_thread* gone = thread.get();
  thread.reset();
  const DpaCompletion completion = started_completion(dpa, 1);
  auto* mistaken = reinterpret_cast<doca_dpa_async_ops*>(completion.get());

  EXPECT_REFUSED(doca_dpa_start(nullptr), DOCA_ERROR_INVALID_VALUE, "handle.null");
  EXPECT_REFUSED(doca_dpa_thread_run(gone), DOCA_ERROR_INVALID_VALUE, "handle.destroyed");
  EXPECT_REFUSED(doca_dpa_async_ops_get_dpa_handle(mistaken, &word), DOCA_ERROR_INVALID_VALUE,
                 "handle.wrong-type");
  EXPECT_REFUSED(doca_dpa_rpc(dpa, nullptr, &word), DOCA_ERROR_INVALID_VALUE, "argument.null");
  EXPECT_REFUSED(doca_dpa_rpc(dpa, next_count, nullptr), DOCA_ERROR_INVALID_VALUE, "argument.null");
  EXPECT_REFUSED(doca_dpa_mem_alloc(dpa, 8, nullptr), DOCA_ERROR_INVALID_VALUE, "argument.null");
}

TEST_F(DpaContext, AnRpcTakesArgumentsByItsOwnPrototype) {
  ten_words a{}, b{}, c{}, d{};
  uint64_t expected = 200 + 1000 * uint64_t{0xfffffff0};
  for (uint64_t i = 0; i < 10; ++i) {
    a.words[i] = i << 40, b.words[i] = i + 7, c.words[i] = i, d.words[i] = 3;
    expected += (i + 1) * ((i << 40) + 2 * (i + 7) + 3 * i);
  }
  EXPECT_EQ(rpc(dpa, weigh, 200, a, 0xfffffff0, b, c, d), expected);
  EXPECT_EQ(rpc(dpa, rank_and_count), 1);
}

TEST_F(DpaContext, AFunctionMustBeOfThisAppAndOfTheRightKind) {
  EXPECT_REFUSED(failing_rpc(dpa, plain_notify), DOCA_ERROR_INVALID_VALUE, "dpa.function-in-app");
  EXPECT_REFUSED(failing_rpc(dpa, empty_kernel), DOCA_ERROR_INVALID_VALUE, "dpa.function-kind");
  EXPECT_REFUSED(doca_dpa_kernel_launch_update_set(dpa, nullptr, 0, nullptr, 0, 1, next_count),
                 DOCA_ERROR_INVALID_VALUE, "dpa.function-kind");
  for (doca_dpa_func_t* unfit : {next_count, append_digit}) {
    EXPECT_REFUSED(doca_dpa_thread_start(new_dpa_thread(dpa, unfit, 0).get()),
                   DOCA_ERROR_INVALID_VALUE, "dpa.function-kind");
  }
}

TEST_F(DpaContext, ABadHandleInAKernelIsFatalForItsContextAlone) {
  const Dpa other = started_dpa(dev.get(), dpa_test_app);
  const DpaMemory memory(dpa, 8);
  uint64_t address = 0;

  EXPECT_FAULT("handle.unknown", dpa, notify_one, uint64_t{0x1234});

  EXPECT_REFUSED(failing_rpc(dpa, next_count), DOCA_ERROR_BAD_STATE, "dpa.faulted");
  EXPECT_THAT(
      last_report(),
      HasSubstr("notify_one() got DOCA_ERROR_INVALID_VALUE from doca_dpa_dev_thread_notify()"));
  EXPECT_REFUSED(doca_dpa_mem_alloc(dpa, 8, &address), DOCA_ERROR_BAD_STATE, "dpa.faulted");
  EXPECT_EQ(doca_dpa_peek_at_last_error(dpa), DOCA_ERROR_BAD_STATE);
  EXPECT_EQ(rpc(other.get(), next_count), 1);
}

TEST_F(DpaContext, EachKindOfBadHandleInAKernelNamesItsRule) {
  const DpaCompletion foreign = started_completion(dpa, 1);
  const uint64_t destroyed = dpa_handle(started_completion(dpa, 1).get());
  const auto faults = [&](const char* rule, doca_dpa_func_t* function, auto... arguments) {
    const Dpa victim = started_dpa(dev.get(), dpa_test_app);
    EXPECT_FAULT(rule, victim.get(), function, arguments...);
  };

  faults("handle.null", arm, uint64_t{0});
  faults("handle.destroyed", arm, destroyed);
  faults("handle.wrong-type", arm, name(done));
  faults("dpa.same-base-context", arm, dpa_handle(foreign.get()));
  faults("dpa.same-base-context", choose_and_arm, dpa_handle(dpa), uint64_t{0});
  faults("dpa.element-was-read", counter_of, uint64_t{0});
  faults("dpa.element-was-read", counter_of, UINT64_MAX);
  faults("dpa.buffer-handle", swap_in_buffer, name(done), uint64_t{0});
  faults("mmap.unknown-dpa-handle", swap_external, 77U, uint64_t{64}, uint64_t{0});
  faults("dpa.rpc-returns", reschedule_in_rpc);
  EXPECT_OK(doca_dpa_peek_at_last_error(dpa));
}

TEST_F(DpaContext, AFaultEndsTheKernelsThatWaitAndStartsNoMore) {
  const ScriptedThread waiting(dpa,
                               {.entered = name(entered), .gate = name(gate), .done = name(done)});
  waiting.run();
  waiting.notify();
  await_value(entered.get(), 1);
  waiting.notify();

  EXPECT_FAULT("handle.null", dpa, arm, uint64_t{0});

  EXPECT_EQ(settled_count(), 0);
  open_gate();
  EXPECT_EQ(settled_count(), 0);
  EXPECT_EQ(value_of(entered.get()), 1);
}

TEST_F(DpaContext, AThreadsCallInAnRpcWarns) {
  EXPECT_EQ(rpc(dpa, local_storage_in_rpc), 0);
  EXPECT_EQ(take_broken_rule(), "dpa.call-suits-kernel");
}

TEST(DpaSetUp, DeviceCallsFromTheHostDoNothingButSaySo) {
  EXPECT_EQ(doca_dpa_dev_num_threads(), 0);
  EXPECT_EQ(take_broken_rule(), "dpa.call-in-kernel");
  doca_dpa_dev_thread_finish();
  EXPECT_EQ(take_broken_rule(), "dpa.call-in-kernel");
}

TEST_F(DpaContext, TheCountersAreMicrosecondsAndCyclesOfOneClock) {
  const DpaMemory memory(dpa, 64);
  const auto now = [] {
    return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  };
  const uint64_t before = now();
  rpc(dpa, read_clocks, memory.address());
  const auto [first, cycles, instructions, last] = memory.load<std::array<uint64_t, 4>>();
  const std::vector<uint64_t> times{
      before, first, cycles / 1800, instructions / 1800, last, static_cast<uint64_t>(now())};
  EXPECT_TRUE(std::is_sorted(times.begin(), times.end())) << testing::PrintToString(times);
}

TEST_F(DpaContext, FixedPointFunctionsAreRightToTheLastPlace) {
  constexpr double one = 65536;
  const auto on_dpa = [&](doca_dpa_func_t* function, int x) {
    return static_cast<int>(rpc(dpa, function, x));
  };
  for (const int x : {3, 1000, 65535, 65536, 98304, 500000, 983039}) {
    EXPECT_NEAR(on_dpa(fixed_reciprocal, x), one * one / x, 1) << x;
    EXPECT_NEAR(on_dpa(fixed_reciprocal, -x), one * one / -x, 1) << x;
    EXPECT_NEAR(on_dpa(fixed_logarithm, x), one * std::log2(x / one), 1) << x;
    EXPECT_NEAR(on_dpa(fixed_power, -x), one * std::exp2(-x / one), 1) << x;
    EXPECT_NEAR(on_dpa(fixed_power, x), one * std::exp2(x / one), 1 + std::exp2(x / one - 12)) << x;
  }
  EXPECT_EQ(on_dpa(fixed_reciprocal, 0), INT32_MAX);
  EXPECT_EQ(on_dpa(fixed_power, 15 << 16), INT32_MAX);
  EXPECT_EQ(on_dpa(fixed_power, INT32_MIN), 0);
  EXPECT_EQ(on_dpa(fixed_logarithm, 0), INT32_MIN);
}

}  // namespace
}  // namespace softdpu::test
