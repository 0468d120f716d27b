// SPDX-License-Identifier: Apache-2.0
// The main() of every test program. It gives each run a scratch folder and a fabric of its own, or
// plays a peer's role (--role=NAME). --confine=NAME is described in confinement.hpp.

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "support/broken_rules.hpp"
#include "support/confinement.hpp"
#include "support/peer.hpp"
#include "support/rule_case.hpp"
#include "support/tunnels.hpp"

namespace softdpu::test {
namespace {

std::string_view option(int argc, char** argv, std::string_view prefix) {
  for (int i = 1; i < argc; ++i) {
    const std::string_view word = argv[i];
    if (word.starts_with(prefix)) return word.substr(prefix.size());
  }
  return {};
}

void expect_no_broken_rule() {
  while (!take_broken_rule().empty()) ADD_FAILURE() << "unexpected report:\n" << last_report();
}

class Referee : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& test) override {
    if (test.result()->Skipped() && std::getenv("CI")) {
      // ctest would take GoogleTest's own line for a skip, whatever the exit status.
      std::puts("a test that skips fails in CI");
      std::fflush(stdout);
      _exit(EXIT_FAILURE);
    }
    expect_no_broken_rule();
  }
};

class ScratchFolder {
 public:
  ScratchFolder() : path_(std::filesystem::temp_directory_path() / "softdpu-test-XXXXXX") {
    if (!mkdtemp(path_.data())) throw std::runtime_error("cannot make " + path_);
    setenv("SOFTDPU_TEST_SCRATCH", path_.c_str(), 1);
    setenv("SOFTDPU_FABRIC", (path_ + "/fabric").c_str(), 1);
    for (const char* name : {"SOFTDPU_SIDE", "SOFTDPU_PROFILE", "SOFTDPU_STRICT", "SOFTDPU_CARD",
                             "SOFTDPU_DOCA_VERSION", "SOFTDPU_REPORT", "SOFTDPU_REPORT_COPY_1"}) {
      unsetenv(name);
    }
    if (!is_tunnelled()) unsetenv("SOFTDPU_NODE");
    setenv("SOFTDPU_ALLOW", "memory.lock-limit", 1);  // whoever runs the tests
    setenv("SOFTDPU_REPEATS", "print", 1);            // tests take each report, in loops too
    setenv("SOFTDPU_STALL_AFTER", "0", 1);            // a loaded machine is no stall
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

 private:
  std::string path_;
};

int run_as_peer(std::string_view role) {
  play_role(role);
  if (!in_rule_case()) expect_no_broken_rule();
  const testing::TestResult& result = testing::UnitTest::GetInstance()->ad_hoc_test_result();
  if (result.Failed()) return 1;
  return result.Skipped() ? skipped_status : 0;
}

int run_tests(std::string_view confinement) {
  const std::string obstacle = confinement.empty() ? "" : confine(confinement);
  if (!obstacle.empty()) {
    const bool in_ci = std::getenv("CI") != nullptr;
    std::printf("%s %s\n", in_ci ? "cannot run:" : "[  SKIPPED ]", obstacle.c_str());
    return in_ci ? 1 : 0;
  }
  const ScratchFolder folder;
  const auto far = is_tunnelled() ? Tunnel::listening("far") : nullptr;
  const auto near = far ? far->called_from("fabric") : nullptr;
  testing::UnitTest::GetInstance()->listeners().Append(new Referee);
  return RUN_ALL_TESTS();
}

}  // namespace
}  // namespace softdpu::test

int main(int argc, char** argv) try {
  using namespace softdpu::test;
  testing::InitGoogleTest(&argc, argv);
  watch_stderr();
  const std::string_view role = option(argc, argv, "--role=");
  return role.empty() ? run_tests(option(argc, argv, "--confine=")) : run_as_peer(role);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

#ifdef __SANITIZE_ADDRESS__
/// gcc 12's LeakSanitizer guesses the size of a dlopened library's thread-local block, and crashes
/// when that block happens to start 16 bytes into a page.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "intercept_tls_get_addr=0";
}
#endif
