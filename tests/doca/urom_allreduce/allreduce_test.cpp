// SPDX-License-Identifier: Apache-2.0
// examples/urom_allreduce, under the system's Open MPI and UCX.

#include <gmock/gmock.h>
#include <unistd.h>

#include "support/command.hpp"

namespace softdpu::test {
namespace {

using testing::HasSubstr;

std::string extended(const std::string& name, const std::string& more) {
  const char* present = std::getenv(name.c_str());
  return name + "=" + more + (present ? std::string(":") + present : "");
}

Outcome run_job(Words command, const std::string& machines, const std::string& count) {
  command.insert(command.end(),
                 {std::string(SCRIPTS) + "/job.sh", machines, scratch(), ALLREDUCE, count});
  // MPI and UCX are not instrumented. A sanitizer would blame us for their leaks and their locking,
  // and UCX's hooks on mmap collide with its own. tests/doca/urom has no such exemptions.
  const std::string theirs =
      write_file(scratch() / "suppressions",
                 "race:libuc*.so\nrace:libpmix.so\nrace:libopen-*.so\nrace:libevent*.so\n");
  return run(command, {extended("PATH", SOFTDPU_SDK_DIR "/bin:/usr/sbin"),
                       std::string("UROM_PLUGIN_PATH=") + ALLREDUCE_PLUGINS, "UCX_MEM_EVENTS=no",
                       "OMPI_MCA_memory=^patcher", extended("ASAN_OPTIONS", "detect_leaks=0"),
                       extended("TSAN_OPTIONS", "detect_deadlocks=0:suppressions=" + theirs)});
}

/// Expects that the machine's daemon ran `workers`, and that neither it nor they complained.
void expect_quiet_daemon(const std::string& machine, int workers) {
  const std::string log = read_file(scratch() / (machine + ".log"));
  std::istringstream lines(log);
  int ended = 0;
  for (std::string line; std::getline(lines, line);) {
    EXPECT_THAT(line, HasSubstr("[DOCA][INF]"));
    ended += line.ends_with(" has ended");
  }
  EXPECT_EQ(ended, workers) << log;
}

void expect_verified(const Outcome& job, const std::string& count) {
  EXPECT_EQ(job.status, 0);
  // Open MPI's launcher and its child both call setpgid, and the launcher warns if it comes second.
  EXPECT_THAT(job.err, testing::MatchesRegex("([^\n]* plm:rsh: Warning: setpgid[^\n]*\n)?"));
  EXPECT_THAT(job.out, HasSubstr("4 ranks verified all " + count + " sums"));
  EXPECT_THAT(job.out, testing::Not(HasSubstr("UCX")));
}

TEST(Allreduce, FourRanksOnOneFabric) {
  const Outcome job = run_job({}, "one", "100003");
  expect_verified(job, "100003");
  EXPECT_THAT(job.out,
              HasSubstr("rank 3: its worker summed 25001 elements from 75002; 0 sums are wrong"));
  expect_quiet_daemon("first", 4);
}

TEST(Allreduce, FewerElementsThanRanks) {
  expect_verified(run_job({}, "one", "3"), "3");
  expect_quiet_daemon("first", 4);
}

TEST(Allreduce, PassesUnderChaos) {
  for (const char* seed : {"SOFTDPU_CHAOS=1", "SOFTDPU_CHAOS=2"}) {
    expect_verified(run_job({"env", seed}, "one", "1001"), "1001");
  }
}

TEST(Allreduce, RanksOnTwoFabricsInTwoNetworkNamespaces) {
  Words isolate{"unshare", "--net", "--uts", "--pid", "--kill-child", "--mount-proc"};
  if (geteuid() != 0) isolate.emplace_back("--map-root-user");
  Words trial = isolate;
  trial.emplace_back("true");
  if (const Outcome tried = run(trial); tried.status != 0) GTEST_SKIP() << tried.err;

  const Outcome job = run_job(isolate, "two", "100000");
  expect_verified(job, "100000");
  expect_quiet_daemon("first", 2);
  expect_quiet_daemon("second", 2);
  // In each of 2 rounds, 4 workers read and write a quarter of the 2 far ranks' 800 kB.
  const size_t crossed = job.out.find("crossed ");
  ASSERT_NE(crossed, std::string::npos);
  EXPECT_GT(std::stoull(job.out.substr(crossed + 8)), 2 * 4 * 2 * 2 * 200'000U);
}

}  // namespace
}  // namespace softdpu::test
