// SPDX-License-Identifier: Apache-2.0
#include <thread>

#include "rig.hpp"

namespace softdpu::test {
namespace {

using Pacing = WithService;
using namespace std::chrono_literals;

std::chrono::duration<double> cpu_time_of(pid_t pid) {
  clockid_t clock{};
  timespec used{};
  EXPECT_EQ(clock_getcpuclockid(pid, &clock), 0);
  EXPECT_EQ(clock_gettime(clock, &used), 0);
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

/// What the process uses of one core, once it has had time to settle.
double share_of_a_core(pid_t pid) {
  std::this_thread::sleep_for(300ms);
  const auto used = cpu_time_of(pid);
  const auto began = std::chrono::steady_clock::now();
  std::this_thread::sleep_for(500ms);
  return (cpu_time_of(pid) - used) / (std::chrono::steady_clock::now() - began);
}

uint64_t naps_of(pid_t pid) {
  const std::string status = read_file("/proc/" + std::to_string(pid) + "/status");
  constexpr std::string_view label = "\nvoluntary_ctxt_switches:";
  return std::stoull(status.substr(status.find(label) + label.size()));
}

TEST_F(Pacing, AnIdleWorkerStillPollsButUsesUnderFivePercent) {
  StartedWorker worker(host);
  const puppet_identity before = worker.identity();
  const auto pid = static_cast<pid_t>(before.pid);
  EXPECT_LT(share_of_a_core(pid), 0.05);
  const uint64_t naps = naps_of(pid);
  EXPECT_TRUE(eventually([&] { return naps_of(pid) > naps + 10; }));
  EXPECT_GT(worker.identity().polls, before.polls + 10);
}

TEST_F(Pacing, SoDoesOneWithACostlyPluginAndACommandThatWaits) {
  Worker worker(host);
  ASSERT_OK(worker.set_env({"PUPPET_POLL_MICROSECONDS=500"}));
  ASSERT_TRUE(worker.start());
  worker.tell({PUPPET_HOLD});
  const pid_t pid = worker.pid();
  const uint64_t naps = naps_of(pid);
  ASSERT_TRUE(eventually([&] { return naps_of(pid) > naps + 5; }));
  EXPECT_LT(share_of_a_core(pid), 0.05);
}

TEST_F(Pacing, APluginThatSaysItIsWorkingIsPolledWithoutNaps) {
  Worker worker(host);
  ASSERT_OK(worker.set_env({"PUPPET_POLL_MICROSECONDS=100"}));
  ASSERT_TRUE(worker.start());
  const pid_t pid = worker.pid();
  worker.tell({PUPPET_WORK, 2000});
  const uint64_t naps = naps_of(pid);
  EXPECT_EQ(worker.next(), success());
  EXPECT_LT(naps_of(pid) - naps, 500U) << "most of the 2000 polls would have followed one";
}

TEST_F(Pacing, ASettingTurnsNapsOff) {
  Worker worker(host);
  ASSERT_OK(worker.set_env({"SOFTDPU_UROM_POLL=busy"}));
  ASSERT_TRUE(worker.start());
  const pid_t pid = worker.pid();
  const uint64_t naps = naps_of(pid);
  const auto used = cpu_time_of(pid);
  ASSERT_TRUE(patiently([&] { return cpu_time_of(pid) - used > 100ms; }));
  EXPECT_LT(naps_of(pid) - naps, 20U);

  daemon.expects_errors = true;
  worker.stop();
  ASSERT_OK(worker.set_env({"SOFTDPU_UROM_POLL=fast"}));
  EXPECT_FALSE(worker.start());
  EXPECT_REPORT("urom.worker-start", "must be adaptive or busy");
}

}  // namespace
}  // namespace softdpu::test
