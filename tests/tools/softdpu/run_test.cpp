// SPDX-License-Identifier: Apache-2.0
#include <csignal>

#include "launcher.hpp"
#include "support/eventually.hpp"

namespace softdpu::test {
namespace {

TEST(Run, ExitsWithTheProgramsStatus) {
  EXPECT_EQ(launch({"run", "--", "sh", "-c", "exit 42"}).status, 42);
  const Outcome absent = launch({"run", "--", "./no-such-program"});
  EXPECT_EQ(absent.status, 127);
  EXPECT_THAT(absent.err, HasSubstr("cannot run ./no-such-program"));
  EXPECT_EQ(launch({"run", "--", write_file(scratch() / "plain", "text")}).status, 126);
}

TEST(Run, SignalsReachTheProgram) {
  Command program({launcher, "run", "--", "sh", "-c", "echo ready; exec sleep 600"});
  ASSERT_TRUE(eventually([&] { return program.output() == "ready\n"; }));
  kill(program.pid(), SIGTERM);
  EXPECT_EQ(program.wait().status, 128 + SIGTERM);
}

TEST(Run, LeavesTheCommandsWordsAloneWithOrWithoutTheDashes) {
  EXPECT_EQ(launch({"run", "--", "printf", "%s|", "--side", "[a,b]", "", "--"}).out,
            "--side|[a,b]||--|");
  EXPECT_EQ(launch({"run", "--side", "dpu", "printf", "%s|", "--", "--help"}).out, "--|--help|");
}

TEST(Run, AnOptionOverridesItsVariableWhichOverridesTheDefault) {
  EXPECT_EQ(launch({"run", "printenv", "SOFTDPU_SIDE"}).out, "host\n");
  EXPECT_EQ(launch({"run", "printenv", "SOFTDPU_SIDE"}, {"SOFTDPU_SIDE=dpu"}).out, "dpu\n");
  EXPECT_EQ(launch({"run", "--side=both", "printenv", "SOFTDPU_SIDE"}, {"SOFTDPU_SIDE=x"}).out,
            "both\n");
  EXPECT_EQ(launch({"run", "--system-rdma", "printenv", "SOFTDPU_RDMA"}).out, "system\n");
}

TEST(Run, EveryProgramReadsAProfileThatCameFromAPipe) {
  const Outcome outcome = shell(R"(printf 'version: 1\nlimits: {dma_max_buffer_size: 4321}\n' |
      "$0" run --profile /dev/stdin sh -c 'doca_caps; doca_caps')");
  EXPECT_EQ(occurrences(outcome.out, "4321"), 4) << "twice for each device; " << outcome.err;
}

TEST(Run, OffersAnEmptyModuleOnlyWhenAsked) {
  EXPECT_NE(launch({"run", "pkg-config", "--exists", "doca-unheard-of"}).status, 0);
  const Outcome offered =
      launch({"run", "--with-module", "doca-unheard-of", "--with-module=other", "softdpu", "run",
              "pkg-config", "--cflags", "--libs", "doca-unheard-of", "other"});
  EXPECT_EQ(offered.status, 0) << offered.err;
  EXPECT_EQ(offered.out, "\n");
  EXPECT_THAT(launch({"run", "--with-module", "../up", "true"}).err,
              HasSubstr("no pkg-config module's name"));
}

TEST(Run, RefusesAListOfCpusThatIsNone) {
  EXPECT_EQ(launch({"run", "--cpus", "0-3,8", "printenv", "SOFTDPU_CPUS"}).out, "0-3,8\n");
  for (const char* list : {"3-1", "0,", "all", "99999"})
    EXPECT_THAT(launch({"run", "--cpus", list, "true"}).err, HasSubstr(list));
}

TEST(Run, MakesRelativePathsAbsolute) {
  write_file(scratch() / "lab.yaml", "version: 1");
  const std::string here = std::filesystem::canonical(scratch());
  EXPECT_EQ(
      shell(R"("$0" run --fabric f --profile lab.yaml printenv SOFTDPU_FABRIC SOFTDPU_PROFILE)")
          .out,
      here + "/f\n" + here + "/lab.yaml\n");
}

TEST(Run, TheInnermostSideDecidesWhatABuildGets) {
  const auto flags = [](const char* outer, const char* inner) {
    return launch({"run", "--side", outer, "softdpu", "run", "--side", inner, "pkg-config",
                   "--cflags", "doca-common"})
        .out;
  };
  EXPECT_THAT(flags("host", "dpu"), HasSubstr("-DSOFTDPU_BUILD_FOR_DPU"));
  EXPECT_THAT(flags("dpu", "both"),
              AllOf(HasSubstr("-I" + sdk), Not(HasSubstr("-DSOFTDPU_BUILD_FOR_DPU"))));
}

TEST(Run, RefusesBadUsageWithoutRunningAnything) {
  for (const Words& words : std::vector<Words>{{},
                                               {"walk"},
                                               {"run"},
                                               {"run", "--"},
                                               {"run", "--side", "arm", "echo"},
                                               {"run", "--sid", "dpu", "echo"},
                                               {"run", "--fabric", "--", "echo"},
                                               {"run", "--verbs", "--system-rdma", "echo"}}) {
    const Outcome outcome = launch(words);
    EXPECT_EQ(outcome.status, 2) << testing::PrintToString(words);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr("--help"));
  }
  const Outcome bad_variable = launch({"run", "echo"}, {"SOFTDPU_SIDE=arm"});
  EXPECT_EQ(bad_variable.status, 1);
  EXPECT_THAT(bad_variable.err, HasSubstr("SOFTDPU_SIDE is 'arm'"));
}

TEST(Run, VerbsShowsOurDevicesToPlainAndSanitizedPrograms) {
  write_file(scratch() / "list.c", R"(#include <infiniband/verbs.h>
#include <stdio.h>
int main(void) {
  int count = 0;
  struct ibv_device** list = ibv_get_device_list(&count);
  printf("%d %s\n", count, ibv_get_device_name(list[count - 1]));
  ibv_free_device_list(list);
})");
  // Two different sanitizers cannot share a process.
  const std::string sanitizer = std::string(SOFTDPU_SANITIZE) == "thread" ? "thread" : "address";
  for (const std::string& flags : {std::string(), "-fsanitize=" + sanitizer}) {
    const Outcome outcome =
        shell("gcc " + flags + R"( list.c -libverbs; "$0" run --side dpu --verbs ./a.out)");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out, "6 mlx5_5\n");
  }
}

TEST(Env, SurvivesEvalWhateverThePathsHold) {
  const std::string fabric = "/it's \"$(touch oops)\" `touch oops`\n\\ *";
  const Outcome outcome =
      shell(R"sh(eval "$("$0" env --fabric "$WANTED")"; printenv SOFTDPU_FABRIC)sh",
            {"WANTED=" + fabric});
  EXPECT_EQ(outcome.out, fabric + "\n");
  EXPECT_FALSE(std::filesystem::exists(scratch() / "oops"));
}

TEST(Env, KeepsTheUsersPathsAndAddsNothingTheSecondTime) {
  const Words own{"PKG_CONFIG_PATH=/mine"};
  const std::string once = launch({"env"}, own).out;
  EXPECT_THAT(once, HasSubstr("export PKG_CONFIG_PATH='" + sdk + "/lib/pkgconfig:/mine'"));
  EXPECT_EQ(launch({"run", "softdpu", "env"}, own).out, once);
}

TEST(Demo, RunsTheExampleWithNoCompilerAndTakesTheOptionsOfRun) {
  const Outcome outcome = launch({"demo", "--strict"}, {"PATH=/nowhere"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("6 of 6 messages arrived intact"));
  EXPECT_EQ(launch({"demo", "--fault", "call=doca_dpa_start"}).status, 1);
}

}  // namespace
}  // namespace softdpu::test
