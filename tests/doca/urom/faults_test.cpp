// SPDX-License-Identifier: Apache-2.0
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "rig.hpp"

namespace softdpu::test {
namespace {

using Faults = WithWorker;

const Answer lost{DOCA_ERROR_CONNECTION_RESET};

/// The cause comes from the daemon, which a busy machine may hold up for longer than the host
/// waits.
void expect_loss(const Worker& worker, const std::string& cause) {
  EXPECT_EQ(take_broken_rule(), "urom.worker-ended");
  EXPECT_THAT(last_report(), testing::AnyOf(HasSubstr(cause), HasSubstr("its process has ended")));
  worker.await_idle();
}

TEST_F(Faults, ACrashFailsItsOwnTasksAndLogsTheStackBetweenProcesses) {
  daemon.expects_errors = true;
  StartedWorker bystander(host, 6);
  bystander.tell({PUPPET_HOLD}, "kept");
  worker.tell({PUPPET_HOLD});
  EXPECT_EQ(worker.ask({PUPPET_ECHO}), success());

  worker.tell({PUPPET_FAULT});
  EXPECT_EQ(worker.next(), lost);
  EXPECT_EQ(worker.next(), lost);
  expect_loss(worker, "SIGSEGV");

  EXPECT_TRUE(daemon.says("worker 5 has failed: its process was killed by SIGSEGV"));
  EXPECT_TRUE(daemon.says(" puppet_cmd ("));
  EXPECT_THAT(daemon.log(), testing::ContainsRegex("touch_forbidden_page \\(.*puppet.c:[0-9]+\\)"));
  EXPECT_EQ(bystander.ask({PUPPET_RELEASE}), success("kept"));
  ASSERT_TRUE(worker.start());
  EXPECT_EQ(worker.ask({PUPPET_ECHO}), success());
}

// A tracer holds the worker where a long core dump would: at the signal that ends it.
TEST_F(Faults, ACrashIsReportedBeforeItsProcessHasEnded) {
  daemon.expects_errors = true;
  const pid_t pid = worker.pid();
  ASSERT_EQ(ptrace(PTRACE_SEIZE, pid, nullptr, nullptr), 0) << std::strerror(errno);
  const auto next_signal = [pid] {
    int status = 0;
    return waitpid(pid, &status, __WALL) == pid && WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
  };
  worker.tell({PUPPET_FAULT});
  EXPECT_EQ(next_signal(), SIGSEGV);
  EXPECT_EQ(ptrace(PTRACE_CONT, pid, nullptr, long{SIGSEGV}), 0);
  EXPECT_EQ(next_signal(), SIGSEGV);

  EXPECT_EQ(worker.next(), lost);
  EXPECT_REPORT("urom.worker-ended", "killed by SIGSEGV");
  worker.await_idle();
  EXPECT_TRUE(daemon.says(" puppet_cmd ("));
  EXPECT_TRUE(worker.start());
  EXPECT_NE(worker.pid(), pid);
  EXPECT_FALSE(has_ended(pid));

  EXPECT_EQ(ptrace(PTRACE_DETACH, pid, nullptr, long{SIGSEGV}), 0);
  EXPECT_TRUE(eventually([&] { return kill(pid, 0) != 0; })) << "the daemon leaves no zombie";
}

TEST_F(Faults, TheCrashOfAPluginsChildIsNotTheWorkers) {
  EXPECT_EQ(worker.ask({PUPPET_FORK}), success());
  worker.stop();
  EXPECT_THAT(daemon.log(), HasSubstr("worker 5 has ended"));
}

TEST_F(Faults, OtherEndsAreNamedToo) {
  daemon.expects_errors = true;
  struct End {
    puppet_verb verb;
    std::string cause, frame;
  };
  for (const End& end : {End{PUPPET_ABORT, "killed by SIGABRT", " end_badly ("},
                         End{PUPPET_OVERFLOW, "killed by SIGSEGV", " recurse ("},
                         End{PUPPET_EXIT, "exited with status 7", ""}}) {
    EXPECT_EQ(worker.ask({end.verb}), lost);
    expect_loss(worker, end.cause);
    EXPECT_TRUE(daemon.says(end.cause));
    EXPECT_TRUE(daemon.says(end.frame)) << daemon.log();
    ASSERT_TRUE(worker.start());
  }
}

TEST_F(Faults, AKilledWorkersHostsAllHearEvenWhileTheDaemonIsStopped) {
  daemon.expects_errors = true;
  StartedWorker sharer(host, 5);
  const pid_t pid = worker.pid();
  sharer.tell({PUPPET_HOLD});
  kill(daemon.pid(), SIGSTOP);
  kill(pid, SIGKILL);
  EXPECT_EQ(sharer.next(), lost);
  worker.await_idle();
  expect_loss(worker, "SIGKILL");
  expect_loss(sharer, "SIGKILL");
  kill(daemon.pid(), SIGCONT);
}

TEST_F(WithService, AFailedOpenTakesTheContextStraightToIdleAndIsNotClosed) {
  daemon.expects_errors = true;
  install_plugin("cannot_open");
  install_plugin("aborts_in_open");
  const StartedHost later;
  const Worker worker(later);
  CallbackLog log;
  log.listen_to(worker.context());
  ASSERT_OK(doca_urom_worker_set_plugins(worker.handle, later.plugin("cannot_open")));
  ASSERT_EQ(doca_ctx_start(worker.context()), DOCA_ERROR_IN_PROGRESS);
  ASSERT_TRUE(eventually([&] { return later.engine.progress(); }));
  EXPECT_EQ(worker.state(), DOCA_CTX_STATE_IDLE);
  EXPECT_THAT(log.states, ElementsAre(DOCA_CTX_STATE_STARTING, DOCA_CTX_STATE_IDLE));
  EXPECT_REPORT("urom.worker-start", "the open hook of cannot_open gave DOCA_ERROR_NOT_FOUND");
  EXPECT_THAT(daemon.log(), Not(HasSubstr("closed cannot_open")));

  ASSERT_OK(doca_urom_worker_set_plugins(worker.handle, later.plugin("aborts_in_open")));
  EXPECT_FALSE(worker.start());
  EXPECT_REPORT("urom.worker-start", "killed by SIGABRT");
  EXPECT_TRUE(daemon.says(" puppet_open ("));
}

TEST_F(WithService, ANewWorkerNeedsPlugins) {
  doca_urom_worker* worker = nullptr;
  ASSERT_OK(doca_urom_worker_create(&worker));
  host.engine.connect(doca_urom_worker_as_ctx(worker));
  ASSERT_OK(doca_urom_worker_set_service(worker, host.service));
  ASSERT_EQ(doca_ctx_start(doca_urom_worker_as_ctx(worker)), DOCA_ERROR_IN_PROGRESS);
  ASSERT_TRUE(eventually([&] { return host.engine.progress(); }));
  EXPECT_REPORT("urom.worker-start", "call doca_urom_worker_set_plugins()");
  EXPECT_OK(doca_urom_worker_destroy(worker));
}

SOFTDPU_PEER(doomed_host) {
  const StartedHost host;
  StartedWorker own(host, 1), shared(host, 5);
  shared.tell({PUPPET_HOLD});
  parent.send(own.pid());
  parent.await();
}

TEST_F(Faults, AKilledHostsWorkersAreCleanedUpBetweenProcesses) {
  Peer peer(doomed_host);
  const auto pid = peer.receive<pid_t>();
  peer.kill();
  EXPECT_TRUE(daemon.says("worker 1 has ended"));
  EXPECT_TRUE(has_ended(pid));
  EXPECT_THAT(daemon.log(), HasSubstr("the host of worker 1 went away"));
  EXPECT_THAT(daemon.log(), HasSubstr("closed puppet.so"));
  EXPECT_EQ(worker.ask({PUPPET_RELEASE}), success()) << "a worker that has another host stays";
}

TEST_F(Faults, AWorkerThatHangsIsKilledWhenItsHostStops) {
  daemon.expects_errors = true;
  const pid_t pid = worker.pid();
  worker.tell({PUPPET_HANG});
  ASSERT_TRUE(daemon.says("hanging"));
  worker.stop();
  EXPECT_EQ(worker.next(), Answer{DOCA_ERROR_IO_FAILED});
  EXPECT_TRUE(has_ended(pid));
  EXPECT_THAT(daemon.log(), HasSubstr("killing worker 5"));
}

std::multiset<std::string> rules_so_far() {
  std::multiset<std::string> rules;
  for (std::string rule; !(rule = take_broken_rule()).empty();) rules.insert(rule);
  return rules;
}

TEST_F(Faults, AKilledDaemonTakesItsWorkersAndFailsEveryTaskBetweenProcesses) {
  const pid_t pid = worker.pid();
  worker.tell({PUPPET_HANG});
  ASSERT_TRUE(daemon.says("hanging"));
  kill(daemon.pid(), SIGSTOP);
  waitpid(daemon.pid(), nullptr, WUNTRACED);
  doca_urom_service_get_workers_by_gid_task* query = nullptr;
  ASSERT_OK(doca_urom_service_get_workers_by_gid_task_allocate_init(host.service, 0, Host::ignore,
                                                                    &query));
  doca_task* task = doca_urom_service_get_workers_by_gid_task_as_task(query);
  ASSERT_OK(doca_task_submit(task));
  const Worker starting(host);
  ASSERT_EQ(doca_ctx_start(starting.context()), DOCA_ERROR_IN_PROGRESS);

  daemon.end(SIGKILL);
  EXPECT_EQ(worker.next(), lost);
  EXPECT_TRUE(host.engine.sleep_until([&] { return tasks_in_flight(host.context()) == 0; }));
  EXPECT_EQ(doca_task_get_status(task), DOCA_ERROR_CONNECTION_RESET);
  EXPECT_OK(doca_urom_service_get_workers_by_gid_task_release(query));
  worker.await_idle();
  starting.await_idle();
  EXPECT_TRUE(
      host.engine.sleep_until([&] { return state_of(host.context()) == DOCA_CTX_STATE_IDLE; }));
  EXPECT_THAT(rules_so_far(),
              ElementsAre("urom.no-daemon", "urom.worker-ended", "urom.worker-start"));
  EXPECT_TRUE(eventually([&] { return has_ended(pid); }));

  const Daemon successor;
  ASSERT_OK(host.start());
  ASSERT_TRUE(worker.start());
  EXPECT_EQ(worker.ask({PUPPET_ECHO}), success());
  worker.stop();
  EXPECT_OK(doca_ctx_stop(host.context()));
}

TEST_F(Faults, AStoppedDaemonClosesPluginsAndLeavesNothingOnTheFabric) {
  const pid_t pid = worker.pid();
  worker.tell({PUPPET_HOLD});
  const Outcome outcome = daemon.end(SIGINT);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("closed puppet.so"));
  EXPECT_EQ(outcome.err, "");
  EXPECT_TRUE(has_ended(pid));
  const std::filesystem::directory_iterator entries(scratch() / "fabric");
  EXPECT_EQ(std::distance(entries, {}), 2) << "only the lock file and this process's socket";

  EXPECT_EQ(worker.next(), lost);
  EXPECT_TRUE(
      host.engine.sleep_until([&] { return state_of(host.context()) == DOCA_CTX_STATE_IDLE; }));
  EXPECT_THAT(rules_so_far(), ElementsAre("urom.no-daemon", "urom.worker-ended"));
}

#ifndef UROM_TEST_SANITIZED
TEST(SanitizedPlugin, LoadsWithNoPreloadingByHand) {
  install_plugin("puppet", "asan_puppet");
  const Daemon daemon;
  const StartedHost host;
  StartedWorker worker(host);

  EXPECT_EQ(worker.ask({PUPPET_ECHO}, "checked"), success("checked"));
  EXPECT_THAT(worker.proc_file("maps"), HasSubstr("libasan"));
}
#endif

}  // namespace
}  // namespace softdpu::test
