// SPDX-License-Identifier: Apache-2.0
// What `softdpu top` and a trace show of kernels.

#include "fixture.hpp"

namespace softdpu::test {
namespace {

using testing::ContainsRegex;

SOFTDPU_PEER(host_of_a_waiting_kernel) {
  const Bench bench;
  const ScriptedThread idle(bench.dpa, {});
  idle.run();
  EXPECT_OK(doca_dpa_kernel_launch_update_set(bench.dpa, nullptr, 0, bench.done.get(), 1, 2,
                                              wait_masked, bench.name(bench.entered),
                                              bench.name(bench.gate), uint64_t{6}, UINT64_MAX));
  await_value(bench.entered.get(), 2);
  parent.signal();
  parent.await();
}

TEST(Observing, TopShowsContextsThreadsLaunchesAndWhatTheyWaitFor) {
  Peer host(host_of_a_waiting_kernel);
  host.await();

  const std::string command = SOFTDPU_SDK_DIR "/bin/softdpu";
  std::string table;
  EXPECT_TRUE(eventually([&] {
    table = run({command, "top", "--once", "--interval", "0.05"}).out;
    return table.find("sync event #2") != std::string::npos;
  }));

  EXPECT_THAT(table, HasSubstr("DPA context #1"));
  EXPECT_THAT(table, ContainsRegex("DPA thread #1, scripted_thread.. +idle"));
  EXPECT_THAT(table, ContainsRegex("launch of wait_masked.. +waiting +2 [^\n]*sync event #2"));
  host.kill();
}

TEST(Observing, AKernelThatNeverEndsIsInTheTrace) {
  const std::string trace = scratch() / "trace.json";
  Peer host(host_of_a_waiting_kernel, {"SOFTDPU_TRACE=" + trace});
  host.await();

  EXPECT_TRUE(
      eventually([&] { return occurrences(read_file(trace), "\"name\":\"wait_masked\"") == 2; }));

  host.kill();
}

}  // namespace
}  // namespace softdpu::test
