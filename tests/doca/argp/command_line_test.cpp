// SPDX-License-Identifier: Apache-2.0
#include <unistd.h>

#include <array>

#include "argp_fixture.hpp"

namespace softdpu::test {
namespace {

constexpr doca_error_t invalid = DOCA_ERROR_INVALID_VALUE;

doca_argp_cmd* make_command(const char* name) {
  doca_argp_cmd* command = nullptr;
  EXPECT_OK(doca_argp_cmd_create(&command));
  doca_argp_cmd_set_name(command, name);
  doca_argp_cmd_set_description(command, "What it does");
  doca_argp_cmd_set_callback(command, [](void* calls) { return note(calls, "command"); });
  return command;
}

std::string usage() {
  testing::internal::CaptureStdout();
  doca_argp_usage();
  return testing::internal::GetCapturedStdout();
}

/// For death tests, which look at stderr only.
void start_with_stdout_on_stderr(const Words& words) {
  dup2(STDERR_FILENO, STDOUT_FILENO);
  start(words);
}

TEST_F(ArgpTest, CallbacksGetTypedValuesInOrderAndValidationComesLast) {
  ASSERT_OK(doca_argp_register_validation_callback([](void* all) { return note(all, "valid"); }));
  EXPECT_OK(start({"-sat", "-a b", "--size=-0x1F", "-q", "--ratio", "2.5", "-t", "", "--tag=x=y"}));
  EXPECT_THAT(calls, ElementsAre("-a b", "-31", "true", "2.5", "", "x=y", "valid"));
}

TEST_F(ArgpTest, AMistakeIsNamedBeforeAnyCallbackRuns) {
  EXPECT_REFUSED(start({"-q", "--sise", "1"}), DOCA_ERROR_NOT_SUPPORTED, "argp.unknown-flag");
  EXPECT_THAT(last_report(), HasSubstr("--sise"));
  for (const char* stray : {"stray", "-", ""}) {
    EXPECT_REFUSED(start({"-q", stray}), DOCA_ERROR_NOT_SUPPORTED, "argp.unknown-flag");
  }
  for (const char* number : {"", "12k", "1.5", "--1", "2147483648", "99999999999999999999"}) {
    EXPECT_REFUSED(start({"-q", "-s", number}), invalid, "argp.bad-value");
  }
  for (const char* number : {"1,5", "+-1", "-+1"}) {
    EXPECT_REFUSED(start({"-q", "--ratio", number}), invalid, "argp.bad-value");
  }
  EXPECT_REFUSED(start({"-q", "-s"}), invalid, "argp.bad-value");
  EXPECT_REFUSED(start({"--quick=no"}), invalid, "argp.bad-value");
  EXPECT_REFUSED(start({"-q", "-l", "55"}), invalid, "argp.bad-value");
  EXPECT_REFUSED(start({"-s", "1", "--size", "2"}), invalid, "argp.repeated-flag");
  EXPECT_THAT(calls, IsEmpty());
}

TEST_F(ArgpTest, AMandatoryFlagIsNeededUnlessASingularOneStandsAlone) {
  ASSERT_OK(doca_argp_register_param(
      make_flag("m", nullptr, DOCA_ARGP_TYPE_INT, doca_argp_param_set_mandatory)));
  ASSERT_OK(doca_argp_register_param(
      make_flag(nullptr, "list", DOCA_ARGP_TYPE_BOOLEAN, doca_argp_param_set_singular)));
  EXPECT_REFUSED(start({"-q"}), invalid, "argp.missing-flag");
  EXPECT_REFUSED(start({"--list", "-m", "1"}), invalid, "argp.singular-flag");
  EXPECT_OK(start({"-m", "010"}));
  EXPECT_OK(start({"--list"}));
  EXPECT_THAT(calls, ElementsAre("10", "true"));
}

TEST_F(ArgpTest, ACallbacksErrorStopsParsingAndIsReturned) {
  doca_argp_param* param = make_flag("x", nullptr);
  doca_argp_param_set_callback(param, [](void*, void*) { return DOCA_ERROR_TOO_BIG; });
  ASSERT_OK(doca_argp_register_param(param));
  EXPECT_REFUSED(start({"-s", "1", "-x", "huge", "-q"}), DOCA_ERROR_TOO_BIG, "argp.refused");
  EXPECT_THAT(last_report(), HasSubstr("-x 'huge'"));
  EXPECT_THAT(calls, ElementsAre("1"));
}

TEST_F(ArgpTest, LogLevelFlagsSetTheGlobalLimits) {
  int level = 0, sdk_level = 0;
  EXPECT_OK(doca_argp_get_log_level(&level));
  EXPECT_EQ(level, DOCA_LOG_LEVEL_INFO);
  EXPECT_OK(start({"-l", "60", "--sdk-log-level", "20"}));
  EXPECT_OK(doca_argp_get_log_level(&level));
  EXPECT_OK(doca_argp_get_sdk_log_level(&sdk_level));
  EXPECT_THAT((std::array{level, sdk_level}), ElementsAre(60, 20));
  EXPECT_EQ(doca_log_level_get_global_lower_limit(), 60U);
  EXPECT_EQ(doca_log_level_get_global_sdk_limit(), 20U);
}

TEST_F(ArgpTest, ACommandTakesItsOwnFlagsAndInheritedOnes) {
  doca_argp_cmd *outer = make_command("port"), *inner = make_command("set");
  ASSERT_OK(doca_argp_cmd_register_param(
      inner, make_flag("r", "rate", DOCA_ARGP_TYPE_INT, doca_argp_param_set_mandatory)));
  ASSERT_OK(doca_argp_cmd_register_param(
      outer, make_flag("i", "index", DOCA_ARGP_TYPE_INT, doca_argp_param_set_inherited)));
  ASSERT_OK(doca_argp_cmd_register_cmd(outer, inner));
  ASSERT_OK(doca_argp_register_cmd(outer));

  EXPECT_REFUSED(start({"-r", "1"}), DOCA_ERROR_NOT_SUPPORTED, "argp.unknown-flag");
  EXPECT_REFUSED(start({"port", "-q"}), DOCA_ERROR_NOT_SUPPORTED, "argp.unknown-flag");
  EXPECT_REFUSED(start({"port", "set"}), invalid, "argp.missing-flag");
  EXPECT_OK(start({"-q", "port", "set", "-i", "3", "-r", "100"}));
  EXPECT_THAT(calls, ElementsAre("true", "command", "command", "3", "100"));
  EXPECT_THAT(usage(), testing::AllOf(HasSubstr("Usage: program port set"), HasSubstr("--index"),
                                      Not(HasSubstr("--quick"))));
}

TEST_F(ArgpTest, UsageShowsWhatIsNotHidden) {
  doca_argp_param* shown = make_flag("v", "vf");
  doca_argp_param_set_arguments(shown, "<address>");
  doca_argp_cmd* secret = make_command("secret-command");
  doca_argp_cmd_set_hidden(secret);
  ASSERT_OK(doca_argp_register_param(shown));
  ASSERT_OK(doca_argp_register_param(
      make_flag(nullptr, "secret", DOCA_ARGP_TYPE_INT, doca_argp_param_set_hidden)));
  ASSERT_OK(doca_argp_register_cmd(secret));
  ASSERT_OK(doca_argp_register_cmd(make_command("get")));

  EXPECT_OK(start({"-v", "the program's own", "--secret", "1"}));

  EXPECT_THAT(calls, ElementsAre("the program's own", "1"));
  EXPECT_THAT(usage(), testing::ContainsRegex("DOCA Flags:.*  --version .*Program Flags:.*-v, --vf "
                                              "<address> +What it is for.*Commands:\n  get "));
  EXPECT_THAT(usage(), Not(HasSubstr("secret")));
}

TEST_F(ArgpTest, HelpAndVersionEndTheProcessEvenWithFlagsMissing) {
  ASSERT_OK(doca_argp_register_param(
      make_flag("m", nullptr, DOCA_ARGP_TYPE_INT, doca_argp_param_set_mandatory)));
  EXPECT_EXIT(start_with_stdout_on_stderr({"-h"}), testing::ExitedWithCode(0), "Usage: program");
  EXPECT_EXIT(start_with_stdout_on_stderr({"-v"}), testing::ExitedWithCode(0), DOCA_VERSION_STRING);
  ASSERT_OK(doca_argp_register_version_callback(
      [](void*, void*) -> doca_error_t { exit(doca_argp_destroy() == DOCA_SUCCESS ? 7 : 1); }));
  EXPECT_EXIT(start({"--version"}), testing::ExitedWithCode(7), "");
}

TEST_F(ArgpTest, ParsingStopsIfACallbackDestroysTheParser) {
  doca_argp_param* param = make_flag("x", nullptr);
  doca_argp_param_set_callback(param, [](void*, void*) { return doca_argp_destroy(); });
  ASSERT_OK(doca_argp_register_param(param));
  EXPECT_REFUSED(start({"-x", "1", "-q"}), DOCA_ERROR_BAD_STATE, "argp.not-initialised");
  EXPECT_THAT(calls, IsEmpty());
  EXPECT_REFUSED(doca_argp_param_create(&param), DOCA_ERROR_BAD_STATE, "argp.not-initialised");
  EXPECT_REFUSED(doca_argp_destroy(), DOCA_ERROR_BAD_STATE, "argp.not-initialised");
  EXPECT_OK(doca_argp_init("again", nullptr));
  EXPECT_REFUSED(doca_argp_init("twice", nullptr), DOCA_ERROR_BAD_STATE, "argp.init-once");
}

TEST_F(ArgpTest, RegisteringTakesOwnershipEvenWhenItRefuses) {
  doca_argp_param* untyped = make_flag("u", nullptr, DOCA_ARGP_TYPE_UNKNOWN);
  EXPECT_REFUSED(doca_argp_register_param(untyped), DOCA_ERROR_INITIALIZATION, "argp.incomplete");
  EXPECT_REFUSED(doca_argp_param_destroy(untyped), invalid, "handle.destroyed");
  EXPECT_REFUSED(doca_argp_register_param(make_flag(nullptr, nullptr)), DOCA_ERROR_INITIALIZATION,
                 "argp.incomplete");
  EXPECT_REFUSED(doca_argp_register_cmd(make_command("")), DOCA_ERROR_INITIALIZATION,
                 "argp.incomplete");
  EXPECT_REFUSED(doca_argp_register_param(make_flag("o", nullptr, DOCA_ARGP_TYPE_JSON_OBJ)),
                 DOCA_ERROR_NOT_SUPPORTED, "argp.unsupported-type");

  doca_argp_param* param = make_flag("p", nullptr);
  doca_argp_cmd* command = make_command("get");
  EXPECT_OK(doca_argp_cmd_register_param(command, param));
  EXPECT_REFUSED(doca_argp_register_param(param), DOCA_ERROR_BAD_STATE, "argp.already-registered");
  EXPECT_REFUSED(doca_argp_param_destroy(param), DOCA_ERROR_BAD_STATE, "argp.already-registered");
  EXPECT_REFUSED(doca_argp_cmd_register_cmd(command, command), DOCA_ERROR_BAD_STATE,
                 "argp.already-registered");
  EXPECT_OK(doca_argp_cmd_destroy(command));
  EXPECT_REFUSED(doca_argp_param_destroy(param), invalid, "handle.destroyed");
  EXPECT_OK(doca_argp_param_destroy(make_flag("n", nullptr)));
}

TEST_F(ArgpTest, ALoggerCallbackGetsComplaintsInsteadOfStderr) {
  static std::array<char, 200> complaint;
  const auto logger = [](doca_log_level, const char* format, va_list arguments) {
    std::vsnprintf(complaint.data(), complaint.size(), format, arguments);
    return DOCA_SUCCESS;
  };
  ASSERT_OK(doca_argp_register_logger_callback(logger));
  EXPECT_REFUSED(doca_argp_register_logger_callback(logger), DOCA_ERROR_ALREADY_EXIST,
                 "argp.logger-exists");
  EXPECT_REFUSED(start({"--%s"}), DOCA_ERROR_NOT_SUPPORTED, "");
  EXPECT_STREQ(complaint.data(), "there is no flag --%s");
  EXPECT_OK(doca_argp_disable_logger_callback());
  EXPECT_REFUSED(start({"--%s"}), DOCA_ERROR_NOT_SUPPORTED, "argp.unknown-flag");
  EXPECT_REFUSED(doca_argp_disable_logger_callback(), DOCA_ERROR_BAD_STATE, "argp.no-logger");
}

TEST_F(ArgpTest, ADpdkProgramGetsTheWordsBeforeTheDashesOrFromItsFile) {
  static Words given;
  doca_argp_set_dpdk_program([](int argc, char** argv) {
    given.assign(argv, argv + argc);
    return argv[argc] ? DOCA_ERROR_UNEXPECTED : DOCA_SUCCESS;
  });
  EXPECT_OK(start({"-l", "0-1", "--", "-q"}));
  EXPECT_THAT(given, ElementsAre("bin/program", "-l", "0-1"));
  EXPECT_THAT(calls, ElementsAre("true"));

  EXPECT_OK(start({"-j", write_file(scratch() / "dpdk.json", R"({"doca_dpdk_flags": {
    "devices": [{"device": "pf", "id": "03:00.0", "hws": true}, {"device": "sf", "id": "4"}],
    "core-list": "0-2", "flags": " --no-huge  -m 64"}})")}));
  EXPECT_THAT(given, ElementsAre("bin/program", "-a", "03:00.0,dv_flow_en=2", "-a",
                                 "auxiliary:mlx5_core.sf.4", "-l", "0-2", "--no-huge", "-m", "64"));
}

}  // namespace
}  // namespace softdpu::test
