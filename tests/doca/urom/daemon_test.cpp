// SPDX-License-Identifier: Apache-2.0
#include <sys/resource.h>

#include "rig.hpp"

namespace softdpu::test {
namespace {

std::map<std::string, uint64_t> ids_by_name(const Host& host) {
  std::map<std::string, uint64_t> ids;
  for (const auto& info : host.plugins()) ids[info.plugin_name] = info.id;
  return ids;
}

using testing::Pair;

TEST(TheDaemon, RefusesTheFabricOfAnotherUser) {
  if (geteuid() != 0) GTEST_SKIP() << "giving a folder away needs root";
  const std::string fabric = scratch() / "fabric";
  std::filesystem::create_directory(fabric);
  ASSERT_EQ(chown(fabric.c_str(), 1234, 1234), 0);
  const Outcome ran = run({daemon_program}, {"SOFTDPU_SIDE=dpu"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.err, HasSubstr(fabric + " belongs to user 1234, and you are user 0"));
  EXPECT_TRUE(std::filesystem::is_empty(fabric));
}

#ifndef __SANITIZE_ADDRESS__  // UBSan, which comes with it, needs descriptors to check a call
TEST(TheDaemon, TellsAHostWhenItHasNoDescriptorLeft) {
  const Daemon daemon;
  rlimit usual{};
  ASSERT_EQ(prlimit(daemon.pid(), RLIMIT_NOFILE, nullptr, &usual), 0);
  const rlimit none_free{3, usual.rlim_max};
  ASSERT_EQ(prlimit(daemon.pid(), RLIMIT_NOFILE, &none_free, nullptr), 0);
  Host host;
  EXPECT_EQ(host.start(), DOCA_ERROR_CONNECTION_ABORTED);
  EXPECT_REPORT("fabric.peer-exhausted", "meeting a process");
  EXPECT_REPORT("fabric.peer-exhausted", "doca_ctx_start");
  ASSERT_EQ(prlimit(daemon.pid(), RLIMIT_NOFILE, &usual, nullptr), 0);
  EXPECT_OK(host.start());
}
#endif

TEST(Plugins, AreNumberedInTheOrderOfTheFoldersAndKeepTheirIds) {
  const std::string first = scratch() / "first: with a space";
  install_plugin("libzed", "puppet", first);
  install_plugin("libzed");
  install_plugin("alpha");
  write_file(plugin_folder() + "/notes.txt", "");
  const Daemon daemon({}, {"UROM_PLUGIN_PATH=" + first + ";;/no:where;" + plugin_folder()});
  const StartedHost host;
  EXPECT_THAT(ids_by_name(host),
              ElementsAre(Pair("alpha", 2), Pair("libzed", 1), Pair("puppet", 4)));
  EXPECT_THAT(daemon.log(), HasSubstr(first + "/libzed.so has the same name"));
  EXPECT_THAT(daemon.log(), HasSubstr("separate folders with semicolons"));
  EXPECT_THAT(daemon.log(), Not(HasSubstr("notes.txt")));
  const Worker worker(host);
  ASSERT_OK(doca_urom_worker_set_plugins(worker.handle, 1));
  EXPECT_TRUE(worker.start());

  std::filesystem::remove(plugin_folder() + "/alpha.so");
  install_plugin("added");
  EXPECT_THAT(ids_by_name(StartedHost()),
              ElementsAre(Pair("added", 8), Pair("libzed", 1), Pair("puppet", 4)));
  worker.stop();
  ASSERT_OK(doca_urom_worker_set_plugins(worker.handle, 2));
  EXPECT_FALSE(worker.start());
  EXPECT_REPORT("urom.worker-start", "no longer has the plugins 0x2");
}

TEST(Plugins, ThatDoNotLoadAreSkippedWithTheReason) {
  install_plugin("unresolved", "unresolved");
  install_plugin("host_half", "no_exports");
  for (const char* name : {"aborts_on_load", "no_iface", "no_progress"}) install_plugin(name);
  install_plugin(std::string(47, 'n'));
  install_plugin(std::string(48, 'n'));
  write_file(plugin_folder() + "/text\x1b.so", std::string(100, 'x'));
  const Daemon daemon;
  const StartedHost host;
  EXPECT_THAT(ids_by_name(host), ElementsAre(Pair(std::string(47, 'n'), 1), Pair("puppet", 2)));
  for (const char* reason :
       {"unresolved.so: undefined symbol: defined_nowhere",
        "host_half.so: it does not export urom_plugin_get_iface",
        "aborts_on_load.so: its process was killed by SIGABRT",
        "no_iface.so: its urom_plugin_get_iface gave DOCA_ERROR_NOT_SUPPORTED",
        "no_progress.so: its progress hook is NULL", "nnn.so: its name has more than 47 bytes",
        "text\\x1b.so: invalid ELF header"}) {
    EXPECT_THAT(daemon.log(), HasSubstr(reason));
  }

  std::filesystem::remove(plugin_folder() + "/unresolved.so");
  install_plugin("unresolved");
  EXPECT_NE(StartedHost().plugin("unresolved"), 0U) << "a rebuilt file is tried again";
}

TEST(Plugins, BeyondTheSixtyFourthAreSkipped) {
  for (int number = 100; number < 164; ++number) install_plugin("a" + std::to_string(number));
  const Daemon daemon;
  const StartedHost host;
  EXPECT_EQ(host.plugins().size(), 64U);
  EXPECT_EQ(host.plugin("a163"), uint64_t{1} << 63);
  EXPECT_THAT(daemon.log(), HasSubstr("puppet.so: all 64 plugin ids are taken"));
}

TEST(Plugins, NoneIsNotFound) {
  const Daemon daemon({}, {"UROM_PLUGIN_PATH="});
  const StartedHost host;
  const doca_urom_service_plugin_info* plugins = nullptr;
  size_t count = 9;
  EXPECT_REFUSED(doca_urom_service_get_plugins_list(host.service, &plugins, &count),
                 DOCA_ERROR_NOT_FOUND, "urom.no-plugins");
  EXPECT_EQ(count, 0U);
  EXPECT_THAT(daemon.log(), HasSubstr("UROM_PLUGIN_PATH is not set"));
}

TEST(DaemonFlags, TheLogLevelReachesPlugins) {
  for (const std::string level : {"50", "60"}) {
    const Daemon daemon({"-l", level, "--sdk-log-level", "30"});
    const StartedHost host;
    StartedWorker(host).ask({PUPPET_LOG});
    EXPECT_THAT(daemon.log(), HasSubstr("a plugin's news"));
    EXPECT_EQ(daemon.log().find("a plugin's detail") != std::string::npos, level == "60");
  }
}

TEST(DaemonFlags, TheMessageSizeBindsBothWays) {
  Daemon daemon({"--max-msg-size", "256"});
  daemon.expects_errors = true;
  const StartedHost host;
  StartedWorker worker(host);
  const std::string fits = noise(256 - 24 - sizeof(puppet_order));
  EXPECT_EQ(worker.ask({PUPPET_ECHO}, fits), success(fits));
  doca_urom_worker_cmd_task* task = worker.prepare({PUPPET_ECHO}, fits + "x");
  EXPECT_EQ(Worker::submit(task), DOCA_ERROR_TOO_BIG);
  EXPECT_REPORT("urom.message-size", "257 bytes with its header, and the daemon takes at most 256");
  EXPECT_OK(doca_urom_worker_cmd_task_release(task));
  EXPECT_EQ(worker.ask({PUPPET_FILL, 256 - 31}), Answer{DOCA_ERROR_TOO_BIG});
  EXPECT_EQ(take_broken_rule(), "urom.message-size");
}

TEST(DaemonFlags, MistakesAreNamed) {
  const Outcome small = run({daemon_program, "-m", "8"}), unknown = run({daemon_program, "--fast"});
  EXPECT_EQ(small.status, 2);
  EXPECT_THAT(small.err, HasSubstr("--max-msg-size is 8"));
  EXPECT_EQ(unknown.status, 2);
  EXPECT_THAT(unknown.err, HasSubstr("--fast"));
  EXPECT_THAT(run({daemon_program, "--help"}).out, HasSubstr("--max-msg-size"));
  EXPECT_THAT(run({SOFTDPU_SDK_DIR "/tools/doca_urom_worker"}).err,
              HasSubstr("for doca_urom_daemon to run"));
}

TEST_F(WithWorker, ASecondDaemonIsTurnedAway) {
  const Outcome second = run({daemon_program});
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("another doca_urom_daemon serves the fabric " +
                                    (scratch() / "fabric").string()));
  EXPECT_EQ(StartedHost().plugin(), 1U);
}

/// Has a worker under `wrapper` carry out `verb`, and returns the daemon's log.
std::string log_under(const std::string& wrapper, puppet_verb verb) {
  Daemon daemon({}, {"SOFTDPU_UROM_WRAPPER=" + wrapper, "DEBUGINFOD_URLS="});
  daemon.expects_errors = true;
  const StartedHost host;
  StartedWorker worker(host);
  EXPECT_EQ(worker.ask({PUPPET_ECHO}, "wrapped"), success("wrapped"));
  EXPECT_EQ(worker.ask({verb}), Answer{DOCA_ERROR_CONNECTION_RESET});
  EXPECT_EQ(take_broken_rule(), "urom.worker-ended");
  EXPECT_TRUE(daemon.says("][announce_end] worker "));
  return daemon.log();
}

TEST(Wrapper, RunsWorkersUnderGdb) {
  const std::string log = log_under(
      "gdb -nx -batch -iex 'set debug-file-directory /nowhere' -ex run -ex 'backtrace 3' --args",
      PUPPET_FAULT);
  EXPECT_THAT(log, testing::ContainsRegex("#0 .* touch_forbidden_page \\(\\) at .*puppet.c"));
}

// A sanitized program cannot run under valgrind.
#if !defined(UROM_TEST_SANITIZED)
TEST(Wrapper, RunsWorkersUnderValgrind) {
  const std::string log =
      log_under("valgrind --tool=none --vgdb=no --read-inline-info=no", PUPPET_FAULT);
  EXPECT_THAT(log, testing::ContainsRegex("==[0-9]+== +at .* touch_forbidden_page"));
}
#endif

TEST(Wrapper, ThatCannotRunFailsTheStart) {
  Daemon daemon({}, {"SOFTDPU_UROM_WRAPPER=no-such-debugger"});
  daemon.expects_errors = true;
  const StartedHost host;
  EXPECT_FALSE(Worker(host).start());
  EXPECT_REPORT("urom.worker-start", "exited with status 127");
  EXPECT_THAT(daemon.log(), HasSubstr("no-such-debugger: not found"));
}

}  // namespace
}  // namespace softdpu::test
