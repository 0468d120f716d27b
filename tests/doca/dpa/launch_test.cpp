// SPDX-License-Identifier: Apache-2.0
#include "fixture.hpp"

#include <set>

namespace softdpu::test {
namespace {

using DpaLaunch = DpaTest;

TEST_F(DpaLaunch, EveryRankRunsAndTheEventIsUpdatedOnceAfterTheLast) {
  constexpr unsigned ranks = 8;
  const DpaMemory memory(dpa, ranks * sizeof(identity));
  EXPECT_OK(doca_sync_event_update_set(done.get(), 100));

  EXPECT_OK(doca_dpa_kernel_launch_update_add(dpa, nullptr, 0, done.get(), 5, ranks,
                                              record_identity, memory.address(), 3U,
                                              ten_words{{0, 0, 0, 0, 0, 0, 0, 0, 0, 40}}));

  await_value(done.get(), 101);
  for (unsigned rank = 0; rank < ranks; ++rank) {
    const auto seen = memory.load<identity>(rank * sizeof(identity));
    EXPECT_THAT((std::array{seen.rank, seen.thread_count, seen.value}),
                ElementsAre(rank, ranks, 43));
  }
  EXPECT_EQ(settled_count(), 105);
}

TEST_F(DpaLaunch, ItReturnsAtOnceAndStartsWhenTheEventReachesTheThreshold) {
  const DpaMemory memory(dpa, sizeof(identity));
  ten_words wide{};
  wide.words[9] = 40;
  EXPECT_OK(doca_sync_event_update_set(done.get(), 1));

  EXPECT_OK(doca_dpa_kernel_launch_update_set(dpa, gate.get(), 4, done.get(), 10, 1,
                                              record_identity, memory.address(), 2U, wide));
  rpc(dpa, weigh, 1, ten_words{}, 1U, ten_words{}, ten_words{}, ten_words{});  // reuses the stack

  EXPECT_OK(doca_sync_event_update_set(gate.get(), 3));
  EXPECT_EQ(settled_count(), 1);
  std::thread([&] { EXPECT_OK(doca_sync_event_update_set(gate.get(), 4)); }).join();
  await_value(done.get(), 2);
  EXPECT_EQ(value_of(done.get()), 10);
  EXPECT_EQ(memory.load<identity>().value, 42);
}

TEST_F(DpaLaunch, AnEventAlreadyPastTheThresholdStartsItAtOnce) {
  EXPECT_OK(doca_sync_event_update_set(gate.get(), 5));
  EXPECT_OK(doca_dpa_kernel_launch_update_set(dpa, gate.get(), 4, done.get(), 1, 1, empty_kernel));
  await_value(done.get(), 1);
}

TEST_F(DpaLaunch, EventsOrderAChainAndDestroyingTheContextSeesItOut) {
  Dpa other = started_dpa(dev.get(), dpa_test_app);
  uint64_t number = 0;
  for (uint64_t digit = 9; digit > 0; --digit) {
    EXPECT_OK(doca_dpa_kernel_launch_update_add(other.get(), done.get(), digit - 1, done.get(), 1,
                                                1, append_digit, &number, digit));
  }
  other.reset();
  EXPECT_EQ(number, 123456789);
  EXPECT_EQ(value_of(done.get()), 9);
}

TEST_F(DpaLaunch, OneStartsWhileEveryThreadRunsAKernelThatWaits) {
  for (unsigned launch = 1; launch <= 4; ++launch) {
    EXPECT_OK(doca_dpa_kernel_launch_update_add(dpa, nullptr, 0, done.get(), 1, 1, wait_masked,
                                                name(entered), name(gate), uint64_t{0},
                                                UINT64_MAX));
    await_value(entered.get(), launch);
  }
  open_gate();
  await_value(done.get(), 4);
}

TEST_F(DpaLaunch, ABurstOfWideLaunchesWaitsItsTurnOnABoundedPool) {
  constexpr unsigned launches = 6, ranks = 256, pool = 512;
  for (unsigned launch = 0; launch < launches; ++launch) {
    EXPECT_OK(doca_dpa_kernel_launch_update_add(dpa, nullptr, 0, done.get(), 1, ranks, wait_masked,
                                                name(entered), name(gate), uint64_t{0},
                                                UINT64_MAX));
  }
  await_value(entered.get(), pool);
  settle();
  EXPECT_EQ(value_of(entered.get()), pool);
  EXPECT_LT(std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task")),
            pool + 16);
  open_gate();
  await_value(done.get(), launches);
  EXPECT_EQ(value_of(entered.get()), launches * ranks);
}

TEST_F(DpaLaunch, ValuesOutOfRangeAreRefused) {
  const auto launch = [&](uint64_t threshold, unsigned threads) {
    return doca_dpa_kernel_launch_update_add(dpa, gate.get(), threshold, done.get(), 1, threads,
                                             empty_kernel);
  };
  EXPECT_REFUSED(launch(0, 0), DOCA_ERROR_INVALID_VALUE, "dpa.value-in-range");
  EXPECT_REFUSED(launch(0, 257), DOCA_ERROR_INVALID_VALUE, "dpa.value-in-range");
  EXPECT_REFUSED(launch(255, 1), DOCA_ERROR_INVALID_VALUE, "dpa.value-in-range");
  EXPECT_EQ(settled_count(), 0);
}

TEST_F(DpaLaunch, OneThatCanNoLongerStartIsDroppedWithAWarning) {
  Dpa other = started_dpa(dev.get(), dpa_test_app);
  EXPECT_OK(doca_dpa_kernel_launch_update_add(other.get(), gate.get(), 1, done.get(), 1, 1,
                                              empty_kernel));
  EXPECT_OK(doca_dpa_kernel_launch_update_add(other.get(), entered.get(), 1, done.get(), 1, 1,
                                              empty_kernel));

  entered.reset();
  EXPECT_EQ(take_broken_rule(), "dpa.launch-never-started");
  other.reset();
  EXPECT_EQ(take_broken_rule(), "dpa.launch-never-started");
  open_gate();
  EXPECT_EQ(settled_count(), 0);
}

TEST_F(DpaLaunch, AKernelThatFaultsNeverCompletes) {
  EXPECT_OK(doca_dpa_kernel_launch_update_add(dpa, nullptr, 0, done.get(), 1, 1, count_down,
                                              uint64_t{0}));
  EXPECT_EQ(settled_count(), 0);
  EXPECT_EQ(take_broken_rule(), "handle.null");
  EXPECT_EQ(doca_dpa_peek_at_last_error(dpa), DOCA_ERROR_BAD_STATE);
}

TEST_F(DpaLaunch, FinishEndsALaunchedKernelWithAWarning) {
  const DpaMemory memory(dpa, 8);
  EXPECT_OK(doca_dpa_kernel_launch_update_add(dpa, nullptr, 0, done.get(), 1, 1, finish_in_launch,
                                              memory.address()));
  await_value(done.get(), 1);
  EXPECT_EQ(memory.load<uint64_t>(), 0);
  EXPECT_EQ(take_broken_rule(), "dpa.call-suits-kernel");
}

TEST_F(DpaLaunch, KernelsUpdateAndReadEvents) {
  EXPECT_EQ(rpc(dpa, set_add_and_get, name(done), uint64_t{1} << 40, uint64_t{2}), 0x10000000002);
  EXPECT_EQ(value_of(done.get()), 0x10000000002);
}

TEST_F(DpaLaunch, ABlockingWaitMasksTheValueAndSleeps) {
  EXPECT_OK(doca_dpa_kernel_launch_update_add(dpa, nullptr, 0, done.get(), 1, 3, wait_masked,
                                              name(entered), name(gate), uint64_t{5},
                                              uint64_t{0xf}));
  await_value(entered.get(), 3);
  EXPECT_OK(doca_sync_event_update_set(gate.get(), 0xf5));
  EXPECT_EQ(settled_count(), 0);
  EXPECT_OK(doca_sync_event_update_set(gate.get(), 6));
  await_value(done.get(), 1);
}

SOFTDPU_PEER(two_interleaving_ranks) {
  const Bench bench;
  const DpaMemory order(bench.dpa, sizeof(uint64_t));
  EXPECT_OK(doca_dpa_kernel_launch_update_set(bench.dpa, nullptr, 0, bench.done.get(), 1, 2,
                                              interleave, order.address()));
  await_value(bench.done.get(), 1);
  parent.send(order.load<uint64_t>());
}

TEST(Chaos, KernelsInterleaveDifferentlyFromSeedToSeed) {
  std::set<uint64_t> orders;
  for (int seed = 1; seed <= 12; ++seed) {
    const Peer program(two_interleaving_ranks, {"SOFTDPU_CHAOS=" + std::to_string(seed)});
    orders.insert(program.receive<uint64_t>());
  }
  EXPECT_GT(orders.size(), 4);
}

}  // namespace
}  // namespace softdpu::test
