// SPDX-License-Identifier: Apache-2.0
#include <doca_log.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <syslog.h>
#include <unistd.h>

#include <array>
#include <cstdarg>
#include <thread>

#include "support/broken_rules.hpp"
#include "support/command.hpp"

DOCA_LOG_REGISTER(LOG::TEST);

namespace softdpu::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;
using testing::Pair;

std::string syslog_name;
std::vector<std::pair<int, std::string>> syslog_lines;

void record_syslog(int priority, const char* format, va_list arguments) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  syslog_lines.emplace_back(priority, text.data());
}

}  // namespace

// These stand in for the C library's, so nothing reaches the machine's own log.
#pragma GCC visibility push(default)
void fake_openlog(const char* name, int, int) __asm__("openlog");
void fake_syslog(int priority, const char* format, ...) __asm__("syslog");
void fake_fortified_syslog(int priority, int, const char* format, ...) __asm__("__syslog_chk");
#pragma GCC visibility pop

void fake_openlog(const char* name, int, int) { syslog_name = name; }
void fake_syslog(int priority, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  record_syslog(priority, format, arguments);
  va_end(arguments);
}
void fake_fortified_syslog(int priority, int, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  record_syslog(priority, format, arguments);
  va_end(arguments);
}

namespace {

/// A file to log to. It stays open, as a backend lasts until the process ends.
struct LogFile {
  int fd = memfd_create("log", MFD_CLOEXEC);
  doca_log_backend* backend = nullptr;

  std::string text() const { return read_file("/proc/self/fd/" + std::to_string(fd)); }

  /// The lines without their headings.
  Words messages() const {
    Words all;
    std::istringstream lines(text());
    for (std::string line; std::getline(lines, line);)
      all.push_back(line.substr(line.find("] ") + 2));
    return all;
  }
};

LogFile program_log() {
  LogFile file;
  EXPECT_OK(doca_log_backend_create_with_fd(file.fd, &file.backend));
  return file;
}

void log_at_each_level() {
  DOCA_LOG_CRIT("crit");
  DOCA_LOG_ERR("err");
  DOCA_LOG_WARN("warn");
  DOCA_LOG_INFO("info");
  DOCA_LOG_DBG("dbg");
  DOCA_LOG(DOCA_LOG_LEVEL_TRACE, "trc");
}

void break_a_rule() {
  EXPECT_REFUSED(doca_log_level_set_global_lower_limit(55), DOCA_ERROR_INVALID_VALUE,
                 "log.unknown-level");
}

class LogTest : public testing::Test {
  void TearDown() override {
    doca_log_level_set_global_lower_limit(DOCA_LOG_LEVEL_INFO);
    doca_log_level_set_global_upper_limit(DOCA_LOG_LEVEL_CRIT);
    doca_log_level_set_global_sdk_limit(DOCA_LOG_LEVEL_INFO);
  }
};

TEST_F(LogTest, ALineHasTheTimeThreadLevelPlaceAndText) {
  const LogFile file = program_log();
  EXPECT_OK(doca_log(DOCA_LOG_LEVEL_WARNING, log_source, "a/b/file.c", 12, "run", "%d%s", 5, "%s"));
  EXPECT_THAT(file.text(), MatchesRegex(R"(\[[0-9]{2}:[0-9]{2}:[0-9]{2}:[0-9]{6}\]\[)" +
                                        std::to_string(gettid()) +
                                        R"(\]\[DOCA\]\[WRN\]\[file\.c:12\]\[run\] 5%s)"
                                        "\n"));
}

TEST_F(LogTest, LongMessagesArriveWhole) {
  const LogFile file = program_log();
  Words sent;
  for (size_t size = 900; size < 1100; ++size)
    DOCA_LOG_INFO("%s", sent.emplace_back(size, 'x').c_str());
  EXPECT_EQ(file.messages(), sent);
}

TEST_F(LogTest, GlobalLimitsChangeEveryBackendAndSeedNewOnes) {
  const LogFile older = program_log();
  EXPECT_EQ(doca_log_level_get_global_lower_limit(), DOCA_LOG_LEVEL_INFO);
  EXPECT_EQ(doca_log_level_get_global_upper_limit(), DOCA_LOG_LEVEL_CRIT);
  EXPECT_OK(doca_log_level_set_global_lower_limit(DOCA_LOG_LEVEL_TRACE));
  EXPECT_OK(doca_log_level_set_global_upper_limit(DOCA_LOG_LEVEL_INFO));
  const LogFile newer = program_log();
  log_at_each_level();
  EXPECT_THAT(older.messages(), ElementsAre("info", "dbg", "trc"));
  EXPECT_THAT(newer.messages(), ElementsAre("info", "dbg", "trc"));
}

TEST_F(LogTest, DisableSilencesABackend) {
  const LogFile file = program_log();
  EXPECT_OK(doca_log_backend_set_level_lower_limit(file.backend, DOCA_LOG_LEVEL_DISABLE));
  log_at_each_level();
  EXPECT_THAT(file.messages(), IsEmpty());
}

TEST_F(LogTest, StrictLimitsCanBeNarrowedButNotWidened) {
  const LogFile file = program_log();
  EXPECT_OK(doca_log_backend_set_level_lower_limit(file.backend, DOCA_LOG_LEVEL_WARNING));
  EXPECT_OK(doca_log_backend_set_level_upper_limit(file.backend, DOCA_LOG_LEVEL_ERROR));
  EXPECT_OK(doca_log_backend_set_level_lower_limit_strict(file.backend));
  EXPECT_OK(doca_log_backend_set_level_upper_limit_strict(file.backend));
  EXPECT_OK(doca_log_level_set_global_lower_limit(DOCA_LOG_LEVEL_TRACE));
  EXPECT_OK(doca_log_backend_set_level_upper_limit(file.backend, DOCA_LOG_LEVEL_CRIT));
  log_at_each_level();
  EXPECT_OK(doca_log_level_set_global_lower_limit(DOCA_LOG_LEVEL_ERROR));
  log_at_each_level();
  EXPECT_THAT(file.messages(), ElementsAre("err", "warn", "err"));
}

TEST_F(LogTest, TheStandardBackendSplitsByLevelAndFlushes) {
  const LogFile out, err;
  std::fflush(stdout);
  const int real_out = dup(STDOUT_FILENO), real_err = dup(STDERR_FILENO);
  dup2(out.fd, STDOUT_FILENO);
  dup2(err.fd, STDERR_FILENO);
  const std::array results{doca_log_backend_create_standard(), doca_log_backend_create_standard(),
                           doca_log_level_set_global_lower_limit(DOCA_LOG_LEVEL_DEBUG)};
  log_at_each_level();
  dup2(real_out, STDOUT_FILENO);
  dup2(real_err, STDERR_FILENO);
  EXPECT_THAT(results, testing::Each(DOCA_SUCCESS));
  EXPECT_THAT(out.messages(), ElementsAre("info", "dbg"));
  EXPECT_THAT(err.messages(), ElementsAre("crit", "err", "warn"));
}

TEST_F(LogTest, ThreadsNeverInterleaveTheirLines) {
  LogFile file;
  ASSERT_OK(doca_log_backend_create_with_file(fdopen(file.fd, "w"), &file.backend));
  const auto write = [](char c) {
    for (int i = 0; i < 20; ++i) DOCA_LOG_INFO("%s", std::string(5000, c).c_str());
  };
  std::thread other(write, 'a');
  write('b');
  other.join();
  EXPECT_THAT(file.messages(), testing::Contains(std::string(5000, 'a')).Times(20));
  EXPECT_THAT(file.messages(), testing::Contains(std::string(5000, 'b')).Times(20));
}

TEST_F(LogTest, ABufferGetsEachLineCutToFitEvenIfItsHandlerLogs) {
  static std::array<char, 100> buffer;
  static Words seen;
  const auto handler = [](char* line) {
    DOCA_LOG_INFO("from the handler");
    seen.emplace_back(line);
  };
  doca_log_backend* backend = nullptr;
  ASSERT_OK(doca_log_backend_create_with_buf(buffer.data(), buffer.size(), handler, &backend));
  DOCA_LOG_INFO("%s", std::string(200, 'x').c_str());
  DOCA_LOG_INFO("short");
  EXPECT_OK(doca_log_backend_set_level_lower_limit(backend, DOCA_LOG_LEVEL_DISABLE));
  EXPECT_OK(doca_log_backend_set_level_lower_limit_strict(backend));
  EXPECT_THAT(seen, ElementsAre(testing::SizeIs(99), EndsWith("] short\n")));
}

TEST_F(LogTest, SyslogGetsTheNameAndAPriorityForEachLevel) {
  doca_log_backend *program = nullptr, *sdk = nullptr;
  ASSERT_OK(doca_log_backend_create_with_syslog("app", &program));
  ASSERT_OK(doca_log_backend_create_with_syslog_sdk("app", &sdk));
  log_at_each_level();
  break_a_rule();
  EXPECT_EQ(syslog_name, "app");
  EXPECT_THAT(syslog_lines,
              ElementsAre(Pair(LOG_CRIT, EndsWith("crit")), Pair(LOG_ERR, EndsWith("err")),
                          Pair(LOG_WARNING, EndsWith("warn")), Pair(LOG_INFO, EndsWith("info")),
                          Pair(LOG_ERR, HasSubstr("log.unknown-level"))));
}

TEST_F(LogTest, SdkBackendsCarryBrokenRulesAndNothingOfTheProgram) {
  static std::array<char, 400> buffer;
  LogFile by_fd, by_stream, muted;
  const LogFile program = program_log();
  doca_log_backend* by_buffer = nullptr;
  ASSERT_OK(doca_log_backend_create_with_fd_sdk(by_fd.fd, &by_fd.backend));
  ASSERT_OK(doca_log_backend_create_with_file_sdk(fdopen(by_stream.fd, "w"), &by_stream.backend));
  ASSERT_OK(doca_log_backend_create_with_buf_sdk(
      buffer.data(), buffer.size(), [](char*) {}, &by_buffer));
  ASSERT_OK(doca_log_backend_create_with_fd_sdk(muted.fd, &muted.backend));
  EXPECT_OK(doca_log_backend_set_sdk_level(muted.backend, DOCA_LOG_LEVEL_CRIT));

  break_a_rule();
  DOCA_LOG_ERR("mine");
  EXPECT_OK(doca_log_level_set_global_sdk_limit(DOCA_LOG_LEVEL_DISABLE));
  break_a_rule();

  const auto the_report = HasSubstr("55 is not a log level (rule log.unknown-level");
  EXPECT_THAT(by_fd.messages(), ElementsAre(the_report));
  EXPECT_THAT(by_stream.messages(), ElementsAre(the_report));
  EXPECT_THAT(buffer.data(), the_report);
  EXPECT_THAT(muted.messages(), IsEmpty());
  EXPECT_THAT(program.messages(), ElementsAre("mine"));
  EXPECT_EQ(doca_log_level_get_global_sdk_limit(), DOCA_LOG_LEVEL_DISABLE);
}

TEST_F(LogTest, AClosedPipeRaisesNoSignalAndErrnoSurvives) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
  close(ends[0]);
  doca_log_backend* backend = nullptr;
  ASSERT_OK(doca_log_backend_create_with_fd(ends[1], &backend));
  errno = EDOM;
  DOCA_LOG_INFO("to nobody");
  EXPECT_EQ(errno, EDOM);
}

TEST_F(LogTest, MisuseIsRefused) {
  LogFile file = program_log();
  char byte = 0;
  int source = 0;
  constexpr doca_error_t invalid = DOCA_ERROR_INVALID_VALUE;
  EXPECT_REFUSED(doca_log_backend_set_sdk_level(file.backend, 50), invalid, "log.wrong-backend");
  EXPECT_REFUSED(doca_log_backend_create_with_fd(-1, &file.backend), invalid,
                 "log.unusable-target");
  EXPECT_REFUSED(doca_log_backend_create_with_buf(
                     &byte, 0, [](char*) {}, &file.backend),
                 invalid, "log.unusable-target");
  EXPECT_REFUSED(doca_log_backend_create_with_file(nullptr, &file.backend), invalid,
                 "argument.null");
  EXPECT_REFUSED(DOCA_LOG(99, "x"), invalid, "log.unknown-level");
  EXPECT_OK(doca_log_register_source("other", &source));
  EXPECT_NE(source, log_source);
  EXPECT_OK(doca_log_unregister_source(source));
  EXPECT_REFUSED(doca_log_unregister_source(source), invalid, "log.unknown-source");
}

}  // namespace
}  // namespace softdpu::test
