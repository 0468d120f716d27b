// SPDX-License-Identifier: Apache-2.0
#include "argp_fixture.hpp"

namespace softdpu::test {
namespace {

const std::string flags_file = R"(/* A header,
   over two lines */ {
  "doca_general_flags": {"log-level": 60,},  // a "comment", with a }
  "doca_program_flags": {
    "text": "a//b /* \" ,}",
    "size": 4096.0,
    "quick": false,
    "ratio": 0.5,
    "tag": ["x", 7, /* "y" */],
  },
}
)";

doca_error_t start_with_file(const std::string& text, Words words = {}) {
  words.insert(words.end(), {"--json", write_file(scratch() / "flags.json", text)});
  return start(words);
}

std::string with_line_ends(const std::string& text, const std::string& end) {
  std::string changed;
  for (const char c : text) changed += c == '\n' ? end : std::string(1, c);
  return changed;
}

std::string as_utf16(const std::string& ascii) {
  std::string wide = "\xff\xfe";
  for (const char c : ascii) wide += {c, '\0'};
  return wide;
}

TEST_F(ArgpTest, AJsonFileGivesTheSameFlagsHoweverItWasSaved) {
  for (const std::string& text : {flags_file, "\xef\xbb\xbf" + with_line_ends(flags_file, "\r\n"),
                                  with_line_ends(flags_file, "\r"), as_utf16(flags_file)}) {
    calls.clear();
    EXPECT_OK(start_with_file(text));
    EXPECT_THAT(calls, ElementsAre("a//b /* \" ,}", "4096", "false", "0.5", "x", "7"));
  }
  EXPECT_EQ(doca_log_level_get_global_lower_limit(), 60U);
}

TEST_F(ArgpTest, TheCommandLineOverridesTheFile) {
  EXPECT_OK(start_with_file(R"({"doca_program_flags": {"size": 1, "tag": ["a"], "text": "kept"}})",
                            {"-s", "2", "-t", "b"}));
  EXPECT_THAT(calls, ElementsAre("2", "b", "kept"));
}

TEST_F(ArgpTest, ABadJsonFileGetsItsLineAndCause) {
  ASSERT_OK(doca_argp_register_param(
      make_flag(nullptr, "typed", DOCA_ARGP_TYPE_STRING, doca_argp_param_set_cli_only)));
  const struct {
    std::string third_line;
    doca_error_t code;
    const char *rule, *cause;
  } cases[] = {
      {R"("sise": 1)", DOCA_ERROR_NOT_SUPPORTED, "argp.unknown-flag", "'sise'"},
      {R"("typed": "x")", DOCA_ERROR_NOT_SUPPORTED, "argp.unknown-flag", "command line only"},
      {R"(}, "doca_flags": {)", DOCA_ERROR_NOT_SUPPORTED, "argp.unknown-flag", "'doca_flags'"},
      {R"("size": 1.5)", DOCA_ERROR_INVALID_VALUE, "argp.bad-value", "whole number"},
      {R"("size": [1])", DOCA_ERROR_INVALID_VALUE, "argp.bad-value", "one string or number"},
      {R"("quick": "no")", DOCA_ERROR_INVALID_VALUE, "argp.bad-value", "true or false"},
      {R"("size": 1, "size": 2)", DOCA_ERROR_INVALID_VALUE, "argp.repeated-flag", "twice"},
      {R"("size" 1)", DOCA_ERROR_IO_FAILED, "argp.bad-json", "expected ':'"},
      {R"("text": "open)", DOCA_ERROR_IO_FAILED, "argp.bad-json", "invalid string"},
      {R"("tag": )" + std::string(100000, '['), DOCA_ERROR_IO_FAILED, "argp.bad-json",
       "too deeply"},
  };
  for (const auto& [third_line, code, rule, cause] : cases) {
    EXPECT_REFUSED(
        start_with_file("{ // one\r\n\"doca_program_flags\": {\r\n" + third_line + "\r\n}}"), code,
        rule);
    EXPECT_THAT(last_report(), testing::AllOf(HasSubstr("flags.json:3: "), HasSubstr(cause)));
  }
  EXPECT_THAT(calls, IsEmpty());
}

TEST_F(ArgpTest, AJsonFileThatCannotBeReadIsNamed) {
  EXPECT_REFUSED(start({"-j", scratch() / "absent.json"}), DOCA_ERROR_IO_FAILED, "argp.bad-json");
  EXPECT_THAT(last_report(), HasSubstr("absent.json: No such file"));
  EXPECT_REFUSED(start({"-j", scratch()}), DOCA_ERROR_IO_FAILED, "argp.bad-json");
  EXPECT_REFUSED(start_with_file(""), DOCA_ERROR_IO_FAILED, "argp.bad-json");
}

}  // namespace
}  // namespace softdpu::test
