// SPDX-License-Identifier: Apache-2.0
// Kernels that run for longer than a card allows.

#include <thread>

#include "faults.hpp"

namespace softdpu::test {
namespace {

/// A word that kernels spin on. It is the host's, so that a plain atomic store ends them.
struct Release {
  std::atomic<uint64_t> word{0};
  uint64_t address() const { return reinterpret_cast<uintptr_t>(&word); }
};

std::string await_overrun() {
  std::string rule;
  EXPECT_TRUE(patiently([&] { return !(rule = take_broken_rule()).empty(); }));
  EXPECT_EQ(rule, "dpa.run-time-exceeded");
  return last_report();
}

SOFTDPU_PEER(overrun_without_calls) {
  const FaultyBench bench;
  Release release;
  const WokenThread thread(bench.dpa, spinning_thread, release.address());

  const std::string report = await_overrun();
  release.word = 1;

  EXPECT_THAT(report, HasSubstr("spinning_thread() on DPA thread #1 has run for more than 1 s"));
  EXPECT_THAT(report, HasSubstr(kernel_line("spin")));
  EXPECT_OK(doca_dpa_peek_at_last_error(bench.dpa));
}

TEST(DpaRunTime, AThreadThatMakesNoCallIsNamedOnceWithItsStackAndRunsOn) {
  EXPECT_EQ(Peer(overrun_without_calls, {profile_with("dpa_max_kernel_seconds: 1")}).join(), 0);
}

std::chrono::seconds cpu_time_of_this_thread() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return std::chrono::seconds(used.tv_sec);
}

SOFTDPU_PEER(long_but_innocent) {
  const FaultyBench bench;
  const DpaMemory memory(bench.dpa, 8);
  EXPECT_OK(doca_dpa_kernel_launch_update_add(bench.dpa, nullptr, 0, bench.done.get(), 1, 1,
                                              reading_twice, memory.address(),
                                              bench.name(bench.entered), bench.name(bench.gate)));
  while (cpu_time_of_this_thread().count() < 2) rpc(bench.dpa, recurse, uint64_t{6}, uint64_t{0});
  bench.open_gate();
  await_value(bench.done.get(), 1);
}

TEST(DpaRunTime, NeitherTimeAsleepNorManyShortActivationsCount) {
  EXPECT_EQ(Peer(long_but_innocent, {profile_with("dpa_max_kernel_seconds: 1")}).join(), 0);
}

SOFTDPU_PEER(stopped_while_spinning) {
  const FaultyBench bench;
  Release release;
  std::thread caller(
      [&] { rpc(bench.dpa, spin_until, release.address(), bench.name(bench.entered)); });
  await_value(bench.entered.get(), 1);
  parent.meet();
  release.word = 1;
  caller.join();
}

TEST(DpaRunTime, TimeStoppedDoesNotCount) {
  const Peer peer(stopped_while_spinning, {profile_with("dpa_max_kernel_seconds: 2")});
  peer.await();
  peer.stop();
  std::this_thread::sleep_for(std::chrono::seconds(3));  // the time that must not count
  peer.resume();
  peer.signal();
}

}  // namespace
}  // namespace softdpu::test
