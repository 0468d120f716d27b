// SPDX-License-Identifier: Apache-2.0
#include "fixture.hpp"

namespace softdpu::test {
namespace {

constexpr const char* error_line = "[DOCA][DPA DEVICE][ERR] error -1\n";
const std::string default_lines = std::string(error_line) +
                                  "[DOCA][DPA DEVICE][WRN] warning {two}\n"
                                  "[DOCA][DPA DEVICE][INF] info 3ffffffff\n";

std::string log_at(doca_dpa_dev_log_level_t level) {
  const Dev dev = open_device();
  const Dpa dpa = new_dpa(dev.get(), dpa_test_app);
  const std::string path = write_file(scratch() / "log", "from an earlier run\n");
  doca_dpa_dev_log_level_t kept{};
  EXPECT_OK(doca_dpa_set_log_level(dpa.get(), level));
  EXPECT_OK(doca_dpa_get_log_level(dpa.get(), &kept));
  EXPECT_EQ(kept, level);
  EXPECT_OK(doca_dpa_log_file_set_path(dpa.get(), path.c_str()));
  EXPECT_OK(doca_dpa_start(dpa.get()));
  rpc(dpa.get(), log_each_level);
  return read_file(path);
}

TEST(DpaOutput, TheLogHoldsMessagesUpToItsLevel) {
  EXPECT_EQ(log_at(DOCA_DPA_DEV_LOG_LEVEL_DISABLE), "");
  EXPECT_EQ(log_at(DOCA_DPA_DEV_LOG_LEVEL_ERROR), error_line);
  EXPECT_EQ(log_at(DOCA_DPA_DEV_LOG_LEVEL_DEBUG),
            default_lines + "[DOCA][DPA DEVICE][DBG] debug 100%\n");
}

TEST(DpaOutput, AKernelMayChooseTheLevelAsItRunsAndALongMessageArrivesWhole) {
  const std::string path = scratch() / "log";
  const Bench bench(path);

  rpc(bench.dpa, log_padded, DOCA_DPA_DEV_LOG_LEVEL_DISABLE, 1);
  rpc(bench.dpa, log_padded, DOCA_DPA_DEV_LOG_LEVEL_WARNING, 5000);
  rpc(bench.dpa, log_padded, DOCA_DPA_DEV_LOG_LEVEL_DEBUG, 1);

  EXPECT_EQ(read_file(path), "[DOCA][DPA DEVICE][WRN] " + std::string(4998, ' ') + "40\n");
}

TEST(DpaOutput, ByDefaultInfoAndTracesGoToStdout) {
  const Bench bench;
  testing::internal::CaptureStdout();
  rpc(bench.dpa, log_each_level);
  rpc(bench.dpa, trace_times, uint64_t{1});
  rpc(bench.dpa, flush_trace);
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            default_lines + "[DOCA][DPA DEVICE][TRC] 0x0 0x2 0x3 0x4 0xffffffffffffffff\n");
}

TEST(DpaOutput, TracesWaitUntilAFlushAFullBufferOrTheEnd) {
  const std::string path = scratch() / "trace";
  const auto lines = [&] {
    const std::string text = read_file(path);
    return std::count(text.begin(), text.end(), '\n');
  };
  {
    const Bench bench(path);
    rpc(bench.dpa, trace_times, uint64_t{3});
    EXPECT_EQ(lines(), 0);
    rpc(bench.dpa, flush_trace);
    EXPECT_EQ(lines(), 3);
    rpc(bench.dpa, trace_times, uint64_t{600});
    EXPECT_EQ(lines(), 3 + 512);
  }
  EXPECT_EQ(lines(), 3 + 600);
  EXPECT_THAT(read_file(path), testing::EndsWith("] 0x257 0x2 0x3 0x4 0xffffffffffffffff\n"));
}

TEST(DpaOutput, PathsAreKeptAndBadSettingsAreRefused) {
  const Dev dev = open_device();
  const Dpa owned = new_dpa(dev.get(), dpa_test_app);
  doca_dpa* dpa = owned.get();
  const std::string log = scratch() / "a log", trace = scratch() / "a trace";
  const auto path_from = [&](decltype(&doca_dpa_log_file_get_path) getter) {
    std::string path(4096, '?');
    uint32_t length = path.size();
    EXPECT_OK(getter(dpa, path.data(), &length));
    return path.substr(0, length);
  };

  EXPECT_EQ(path_from(doca_dpa_log_file_get_path), "");
  EXPECT_OK(doca_dpa_log_file_set_path(dpa, log.c_str()));
  EXPECT_OK(doca_dpa_trace_file_set_path(dpa, trace.c_str()));
  EXPECT_REFUSED(doca_dpa_log_file_set_path(dpa, (log + "/below").c_str()),
                 DOCA_ERROR_OPERATING_SYSTEM, "system.call-failed");
  EXPECT_THAT(last_report(), HasSubstr("a log/below"));
  EXPECT_REFUSED(doca_dpa_trace_file_set_path(dpa, nullptr), DOCA_ERROR_INVALID_VALUE,
                 "argument.null");
  EXPECT_REFUSED(doca_dpa_set_log_level(dpa, doca_dpa_dev_log_level_t{}), DOCA_ERROR_INVALID_VALUE,
                 "dpa.value-in-range");
  EXPECT_EQ(path_from(doca_dpa_log_file_get_path), log);
  EXPECT_EQ(path_from(doca_dpa_trace_file_get_path), trace);
}

}  // namespace
}  // namespace softdpu::test
