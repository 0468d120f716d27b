// SPDX-License-Identifier: Apache-2.0
// `softdpu run` and `softdpu env` with --strict, --report and --allow.

#include <csignal>

#include "programs.hpp"
#include "support/eventually.hpp"

namespace softdpu::test {
namespace {

/// Its first argument is what it does: nothing, `error`, `leak`, or an error and then `die`.
struct Strict : testing::Test {
  const std::string app = build_program("app", R"(int main(int argc, char** argv) {
  struct doca_pe* engine;
  const char what = argc > 1 ? argv[1][0] : 0;
  if (what == 'l') doca_pe_create(&engine);
  if (what == 'e' || what == 'd') doca_pe_progress(NULL);
  if (what == 'd') raise(SIGKILL);
  return argc > 2 ? atoi(argv[2]) : 0;
})");
  const std::string report = scratch() / "report";
};

TEST_F(Strict, FailsForAFindingInAnyProcessAndOtherwiseGivesTheCommandsStatus) {
  EXPECT_EQ(launch({"run", app, "error"}).status, 0);
  EXPECT_EQ(launch({"run", "--strict", app}).status, 0);
  EXPECT_EQ(launch({"run", "--strict", app, "nothing", "42"}).status, 42);
  EXPECT_EQ(launch({"run", "--strict", app, "error", "42"}).status, 42);
  EXPECT_EQ(launch({"run", "--strict", app, "leak"}).status, 3);
  EXPECT_EQ(launch({"run", app, "error"}, {"SOFTDPU_STRICT=1"}).status, 3);
  EXPECT_EQ(launch({"run", "--strict", "./no-such-program"}).status, 127);

  const Outcome hidden = shell(
      R"("$0" run --strict sh -ec './app error; ./app die || cd /; echo done' 2>&1; echo no)");
  EXPECT_EQ(hidden.status, 3);
  EXPECT_THAT(hidden.out, testing::EndsWith("done\nsoftdpu: --strict fails this run for its "
                                            "findings: 2 of handle.null\n"));
}

TEST_F(Strict, NestedRunsEachJudgeAndReportWhatIsUnderThem) {
  const Outcome outcome = shell(R"("$0" run --strict --report outer sh -c '
      ./app leak
      softdpu run --strict --report quiet ./app; echo $?
      softdpu run --strict --report inner ./app error; echo $?
      softdpu run --report outer ./app error; echo $?')");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(outcome.out, "0\n3\n0\n");
  EXPECT_EQ(query_report(scratch() / "outer", "f['rule']"),
            "object.leaked\nhandle.null\nhandle.null\n");
  EXPECT_EQ(query_report(scratch() / "inner", "f['rule']"), "handle.null\n");
  EXPECT_EQ(query_report(scratch() / "quiet", "f['rule']"), "");
}

TEST_F(Strict, TheReportStartsEmptyAndTakesWholeLinesFromProcessesAtOnce) {
  write_file(report, "old");
  const Outcome outcome = shell(
      R"("$0" run --report report sh -c 'cd /; for i in $(seq 12); do "$0" error & done; wait' "$APP")",
      {"APP=" + app});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(
      occurrences(query_report(report, "f['call'], f['place']['line']"), "doca_pe_progress 5\n"),
      12);

  const Outcome nowhere = launch({"run", "--report", "/no/such/folder/report", "echo", "ran"});
  EXPECT_EQ(nowhere.status, 1);
  EXPECT_EQ(nowhere.out, "");
  EXPECT_THAT(nowhere.err, HasSubstr("cannot write the report /no/such/folder/report"));
}

TEST_F(Strict, AllowSilencesOnlyItsRules) {
  const Outcome allowed = shell(R"("$0" run --strict --report report --allow handle.null \
      --allow object.leaked sh -c './app error; ./app leak')");
  EXPECT_EQ(allowed.status, 0);
  EXPECT_EQ(allowed.err + read_file(report), "");
  EXPECT_EQ(launch({"run", "--strict", "--allow", "handle.null", app, "leak"}).status, 3);
  EXPECT_EQ(launch({"run", "--strict", "--allow=handle.null", app, "leak"},
                   {"SOFTDPU_ALLOW=pe.in-use, object.leaked"})
                .status,
            0);
}

TEST_F(Strict, WithEnvEachProcessFailsByItself) {
  const Outcome outcome = shell(R"sh(eval "$("$0" env --strict --report report --allow handle.null)"
      for what in nothing error leak "leak 9"; do ./app $what && echo 0 || echo $?; done)sh");
  EXPECT_EQ(outcome.out, "0\n0\n3\n9\n");
  EXPECT_EQ(query_report(report, "f['related'][0]['what']"), "progress engine #1, made\n")
      << "a program that exits on an error has no leaks listed";
}

TEST(CheckerOptions, MistakesAreRefusedWithAHint) {
  const Outcome option = launch({"run", "--allow", "handle.nul", "true"});
  EXPECT_EQ(option.status, 2);
  EXPECT_THAT(option.err, HasSubstr("no rule 'handle.nul'; did you mean handle.null?"));
  const Outcome variable = launch({"env"}, {"SOFTDPU_ALLOW=leaked"});
  EXPECT_EQ(variable.status, 1);
  EXPECT_THAT(variable.err, HasSubstr("did you mean object.leaked?"));
  EXPECT_EQ(launch({"run", "--allow", "", "true"}).status, 2);
  EXPECT_EQ(launch({"run", "--stall-after", "soon", "true"}).status, 2);
  EXPECT_THAT(launch({"run", "true"}, {"SOFTDPU_STRICT=on"}).err,
              HasSubstr("SOFTDPU_STRICT is 'on'"));
  EXPECT_EQ(launch({"run", "--stall-after", "0.5", "printenv", "SOFTDPU_STALL_AFTER"}).out,
            "0.5\n");
}

TEST(StrictSignals, ReachTheCommandAndItsDeathIsTheLaunchers) {
  const std::string temporary = scratch() / "tmp";
  std::filesystem::create_directory(temporary);
  for (const auto& [script, status] :
       {std::pair{"echo ready; exec sleep 600", 128 + SIGTERM},
        std::pair{"trap 'kill $!; exit 7' TERM; sleep 600 & echo ready; wait", 7}}) {
    Command program({launcher, "run", "--strict", "sh", "-c", script}, {"TMPDIR=" + temporary});
    ASSERT_TRUE(eventually([&] { return program.output() == "ready\n"; }));
    kill(program.pid(), SIGTERM);
    EXPECT_EQ(program.wait().status, status);
    EXPECT_TRUE(std::filesystem::is_empty(temporary));
  }
}

Words strictly(const char* side, Words command) {
  command.insert(command.begin(), {launcher, "run", "--strict", "--side", side, "--"});
  return command;
}

void expect_silence(const Outcome& outcome) {
  EXPECT_EQ(outcome.status, 0) << outcome.out;
  EXPECT_THAT(outcome.err, Not(HasSubstr("softdpu:")));
}

TEST(SilentUnderStrict, ComchStream) {
  const std::string program = EXAMPLES_DIR "/comch_stream/comch_stream";
  const std::string file = write_file(scratch() / "file", std::string(3'000'000, 'x'));
  Command receiver(strictly("dpu", {program, "receive"}));
  ASSERT_TRUE(eventually([&] { return receiver.output().find("Waiting") != std::string::npos; }));
  expect_silence(run(strictly("host", {program, "send", file})));
  expect_silence(receiver.wait());
}

TEST(SilentUnderStrict, ComchDpaEcho) {
  expect_silence(run(strictly("host", {EXAMPLES_DIR "/comch_dpa_echo/comch_dpa_echo"})));
}

TEST(SilentUnderStrict, DpaInitiatorTarget) {
  expect_silence(
      run(strictly("host", {EXAMPLES_DIR "/dpa_initiator_target/dpa_initiator_target"})));
}

TEST(SilentUnderStrict, EveryCapabilityQuery) {
  for (const char* side : {"host", "dpu"}) expect_silence(run(strictly(side, {"doca_caps"})));
}

TEST_F(Strict, AFindingNamesItsProcessOnlyWhenThereAreSeveral) {
  EXPECT_THAT(launch({"run", app, "error"}).err, testing::Not(HasSubstr(", pid ")));
  EXPECT_THAT(shell(R"("$0" run --side dpu sh -c './app error; true')").err,
              testing::ContainsRegex("\n  in app, side dpu, pid [0-9]+\n"));
}

TEST_F(Strict, FailsForAProcessThatAFaultKilledAlthoughTheScriptGoesOn) {
  build_program("crasher", R"(int main(void) {
  struct doca_devinfo** list;
  uint32_t count;
  struct doca_dev* dev;
  doca_devinfo_create_list(&list, &count);
  doca_dev_open(list[0], &dev);
  abort();
})");
  const Outcome outcome = shell(R"("$0" run --strict sh -c './crasher; true')");

  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("1 of process.crashed"));
}

}  // namespace
}  // namespace softdpu::test
