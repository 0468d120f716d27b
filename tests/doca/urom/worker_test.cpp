// SPDX-License-Identifier: Apache-2.0
#include <sched.h>

#include <thread>

#include "rig.hpp"

namespace softdpu::test {
namespace {

using Workers = WithService;

uint64_t id_of(const Worker& worker) {
  uint64_t id = 0;
  EXPECT_OK(doca_urom_worker_get_id(worker.handle, &id));
  return id;
}

uint32_t gid_of(const Worker& worker) {
  uint32_t gid = 0;
  EXPECT_OK(doca_urom_worker_get_gid(worker.handle, &gid));
  return gid;
}

doca_cpu_set_t only_cpu(int cpu) {
  doca_cpu_set_t set;
  DOCA_CPU_ZERO(&set);
  DOCA_CPU_SET(cpu, &set);
  return set;
}

TEST_F(Workers, StartAndStopEachInOneProgressCallThatSaysSo) {
  Worker worker(host, 0);
  ASSERT_EQ(doca_ctx_start(worker.context()), DOCA_ERROR_IN_PROGRESS);
  EXPECT_EQ(worker.state(), DOCA_CTX_STATE_STARTING);
  ASSERT_TRUE(eventually([&] { return host.engine.progress(); }));
  EXPECT_EQ(worker.state(), DOCA_CTX_STATE_RUNNING);
  EXPECT_EQ(id_of(worker), 0U);
  const pid_t pid = worker.pid();
  EXPECT_THAT(worker.proc_file("status"), HasSubstr("PPid:\t" + std::to_string(daemon.pid())));
  EXPECT_THAT(worker.proc_file("cmdline"), HasSubstr(plugin_folder() + "/puppet.so:1"));

  ASSERT_EQ(doca_ctx_stop(worker.context()), DOCA_ERROR_IN_PROGRESS);
  EXPECT_EQ(worker.state(), DOCA_CTX_STATE_STOPPING);
  ASSERT_TRUE(eventually([&] { return host.engine.progress(); }));
  EXPECT_EQ(worker.state(), DOCA_CTX_STATE_IDLE);
  EXPECT_TRUE(has_ended(pid));
  EXPECT_THAT(daemon.log(), HasSubstr("closed puppet.so"));

  ASSERT_TRUE(worker.start());
  EXPECT_NE(worker.pid(), pid);
}

TEST_F(Workers, AStopWhileStartingLeavesNoProcess) {
  const Worker worker(host, 6);
  ASSERT_EQ(doca_ctx_start(worker.context()), DOCA_ERROR_IN_PROGRESS);
  EXPECT_EQ(doca_ctx_stop(worker.context()), DOCA_ERROR_IN_PROGRESS);
  worker.await_idle();
  EXPECT_THAT(daemon.log(), HasSubstr("worker 6 has ended"));
}

TEST_F(Workers, AnyIdGetsAFreshOneThatOthersCanJoin) {
  StartedWorker first(host), second(host);
  EXPECT_NE(id_of(first), DOCA_UROM_WORKER_ID_ANY);
  EXPECT_NE(id_of(first), id_of(second));
  EXPECT_NE(first.pid(), second.pid());
  EXPECT_EQ(gid_of(first), UINT32_MAX);
  EXPECT_EQ(StartedWorker(host, id_of(first)).pid(), first.pid());
}

TEST_F(Workers, AKnownIdJoinsTheProcessWhichLivesUntilTheLastStop) {
  const StartedHost other;
  Worker first(host, 8), second(other, 8);
  ASSERT_OK(doca_urom_worker_set_gid(first.handle, 3));
  EXPECT_EQ(gid_of(first), 3U);
  ASSERT_TRUE(first.start() && second.start());
  EXPECT_EQ(gid_of(second), 3U);
  const puppet_identity one = first.identity(), two = second.identity();
  EXPECT_EQ(one.pid, two.pid);
  EXPECT_NE(one.dest_id, two.dest_id);
  EXPECT_EQ(first.identity().dest_id, one.dest_id);

  first.tell({PUPPET_HOLD}, "for the first");
  EXPECT_EQ(first.ask({PUPPET_ECHO}), success());
  EXPECT_EQ(second.ask({PUPPET_RELEASE}, "for the second"), success("for the second"));
  EXPECT_EQ(first.next(), success("for the first"));

  first.tell({PUPPET_HOLD});
  first.stop();
  EXPECT_EQ(second.ask({PUPPET_RELEASE}), success()) << "an answer for a host that left is dropped";
  second.stop();
  EXPECT_TRUE(has_ended(static_cast<pid_t>(one.pid)));
}

TEST_F(Workers, ExactlyTheMaximumFitInEachServiceContext) {
  Host small;
  ASSERT_OK(doca_urom_service_set_max_workers(small.service, 2));
  ASSERT_OK(small.start());
  const StartedWorker elsewhere(host), first(small, 1), second(small), shared(small, 1);
  const Worker third(small, 3);
  EXPECT_REFUSED(doca_ctx_start(third.context()), DOCA_ERROR_FULL, "urom.too-many-workers");
  second.stop();
  EXPECT_TRUE(third.start());
}

TEST_F(Workers, GetTheirEnvironmentAtExecAndOnlyWhenNew) {
  Worker worker(host, 1), late(host, 1);
  ASSERT_OK(worker.set_env({"LD_LIBRARY_PATH=/nowhere", "EMPTY=", "A=b=c"}));
  ASSERT_TRUE(worker.start());
  for (const std::string entry :
       {"LD_LIBRARY_PATH=/nowhere", "EMPTY=", "A=b=c", "SOFTDPU_SIDE=dpu"}) {
    EXPECT_THAT(worker.proc_file("environ"), HasSubstr(entry + '\0'));
  }
  ASSERT_OK(late.set_env({"A=d"}));
  EXPECT_FALSE(late.start());
  EXPECT_REPORT("urom.worker-start", "worker 1 is running already");
  EXPECT_EQ(worker.ask({PUPPET_ECHO}), success());
}

TEST_F(Workers, EachOfTheDpusCpusIsOneOfTheMachines) {
  cpu_set_t ours, theirs;
  ASSERT_EQ(sched_getaffinity(0, sizeof ours, &ours), 0);
  Worker worker(host);
  ASSERT_OK(doca_urom_worker_set_cpuset(worker.handle, only_cpu(7)));
  ASSERT_TRUE(worker.start());
  ASSERT_EQ(sched_getaffinity(worker.pid(), sizeof theirs, &theirs), 0);
  CPU_AND(&ours, &ours, &theirs);
  EXPECT_EQ(CPU_COUNT(&theirs), 1);
  EXPECT_EQ(CPU_COUNT(&ours), 1);
}

TEST_F(Workers, RefuseBadSettings) {
  const Worker worker(host);
  constexpr doca_error_t invalid = DOCA_ERROR_INVALID_VALUE;
  EXPECT_REFUSED(doca_urom_worker_create(nullptr), invalid, "argument.null");
  EXPECT_REFUSED(doca_urom_worker_set_service(worker.handle, nullptr), invalid, "handle.null");
  EXPECT_REFUSED(doca_urom_worker_get_id(worker.handle, nullptr), invalid, "argument.null");
  EXPECT_REFUSED(doca_urom_worker_get_gid(worker.handle, nullptr), invalid, "argument.null");
  EXPECT_REFUSED(doca_urom_worker_set_plugins(worker.handle, 0), invalid, "urom.unknown-plugin");
  EXPECT_EQ(doca_urom_worker_set_plugins(worker.handle, 5), invalid);
  EXPECT_REPORT("urom.unknown-plugin", "no plugin has an id in 0x4; the daemon has 0x1 (puppet)");
  EXPECT_REFUSED(doca_urom_worker_set_cpuset(worker.handle, {}), invalid, "urom.setting");
  EXPECT_REFUSED(doca_urom_worker_set_cpuset(worker.handle, only_cpu(1023)), invalid,
                 "urom.setting");
  EXPECT_REFUSED(doca_urom_worker_set_max_inflight_tasks(worker.handle, 0), invalid,
                 "urom.setting");
  EXPECT_REFUSED(doca_urom_worker_set_max_inflight_tasks(worker.handle, 6), invalid,
                 "urom.setting");
  std::array<char*, 1> null_entry{};
  EXPECT_REFUSED(doca_urom_worker_set_env(worker.handle, nullptr, 1), invalid, "argument.null");
  EXPECT_REFUSED(doca_urom_worker_set_env(worker.handle, null_entry.data(), 1), invalid,
                 "argument.null");
  EXPECT_REFUSED(doca_urom_worker_set_env(worker.handle, null_entry.data(), 0), invalid,
                 "urom.setting");
  for (const char* entry : {"A", "=b", "A=b c"})
    EXPECT_REFUSED(worker.set_env({entry}), invalid, "urom.setting");
}

TEST_F(Workers, SettingsMadeBeforeTheServiceRunsAreCheckedAtStart) {
  const Worker worker(host);
  ASSERT_OK(doca_ctx_stop(host.context()));
  ASSERT_OK(doca_urom_worker_set_plugins(worker.handle, 2));
  ASSERT_OK(doca_urom_worker_set_cpuset(worker.handle, only_cpu(1023)));
  EXPECT_REFUSED(doca_ctx_start(worker.context()), DOCA_ERROR_BAD_STATE, "urom.not-configured");
  ASSERT_OK(host.start());
  EXPECT_REFUSED(doca_ctx_start(worker.context()), DOCA_ERROR_INVALID_VALUE, "urom.unknown-plugin");
  ASSERT_OK(doca_urom_worker_set_plugins(worker.handle, 1));
  EXPECT_REFUSED(doca_ctx_start(worker.context()), DOCA_ERROR_INVALID_VALUE, "urom.setting");
}

TEST_F(Workers, RefuseSettersAndDestructionWhileTheyRun) {
  const StartedWorker worker(host);
  doca_urom_worker* handle = worker.handle;
  constexpr doca_error_t busy = DOCA_ERROR_BAD_STATE;
  EXPECT_REFUSED(doca_urom_worker_set_service(handle, host.service), busy, "ctx.idle");
  EXPECT_REFUSED(doca_urom_worker_set_id(handle, 1), busy, "ctx.idle");
  EXPECT_REFUSED(doca_urom_worker_set_gid(handle, 1), busy, "ctx.idle");
  EXPECT_REFUSED(doca_urom_worker_set_plugins(handle, 1), busy, "ctx.idle");
  EXPECT_REFUSED(doca_urom_worker_set_cpuset(handle, only_cpu(0)), busy, "ctx.idle");
  EXPECT_REFUSED(doca_urom_worker_set_max_inflight_tasks(handle, 2), busy, "ctx.idle");
  EXPECT_REFUSED(worker.set_env({"A=b"}), busy, "ctx.idle");
  EXPECT_REFUSED(doca_urom_worker_destroy(handle), DOCA_ERROR_IN_USE, "urom.destroy-busy");
}

TEST_F(Workers, OutliveTheirService) {
  StartedWorker worker(host);
  ASSERT_OK(doca_ctx_stop(host.context()));
  ASSERT_OK(doca_urom_service_destroy(std::exchange(host.service, nullptr)));
  EXPECT_EQ(worker.ask({PUPPET_ECHO}, "still here"), success("still here"));
}

TEST_F(Workers, OfFourThreadsShareOneService) {
  std::atomic<int> finished{0};
  std::vector<std::thread> threads;
  for (const uint64_t id : {0, 1, 2, 3}) {
    threads.emplace_back([&, id] {
      const Engine engine;
      Worker worker(host, id / 2, &engine);
      EXPECT_TRUE(worker.start());
      for (int round = 0; round < 50; ++round) {
        const std::string text = noise(100, id * 100 + round);
        EXPECT_EQ(worker.ask({PUPPET_ECHO}, text), success(text));
      }
      ++finished;
    });
  }
  EXPECT_TRUE(host.engine.run_until([&] { return finished == 4; }));
  for (std::thread& thread : threads) thread.join();
}

TEST_F(Workers, RunSeveralPluginsWhoseNamesDoNotCollide) {
  install_plugin("second");
  install_plugin("third");
  const StartedHost later;
  const uint64_t first = later.plugin(), second = later.plugin("second");
  Worker worker(later, 1);
  ASSERT_OK(doca_urom_worker_set_plugins(worker.handle, first | second));
  ASSERT_TRUE(worker.start());
  worker.tell({PUPPET_HOLD}, "held by the first");
  worker.plugin = second;
  EXPECT_EQ(worker.ask({PUPPET_RELEASE}), success());
  EXPECT_EQ(worker.identity().type, second);
  EXPECT_TRUE(worker.identity().opened_as_given);
  worker.plugin = first;
  EXPECT_EQ(worker.ask({PUPPET_RELEASE}), success("held by the first"));

  const Worker wants_more(later, 1);
  ASSERT_OK(doca_urom_worker_set_plugins(wants_more.handle, later.plugin("third")));
  EXPECT_FALSE(wants_more.start());
  EXPECT_REPORT("urom.worker-start", "without the plugins 0x4");
}

}  // namespace
}  // namespace softdpu::test
