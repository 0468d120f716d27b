// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "nvme/host/controller.hpp"
#include "support/command.hpp"
#include "support/eventually.hpp"
#include "support/pattern.hpp"

namespace softdpu::nvmf {

// GoogleTest looks for this name.
inline void PrintTo(Status status, std::ostream* out) { *out << describe(status); }

}  // namespace softdpu::nvmf

namespace softdpu::test {

using namespace std::chrono_literals;
using nvmf::Status;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

inline const std::string launcher = SOFTDPU_SDK_DIR "/bin/softdpu";
inline const std::string disk_nqn = "nqn.2025-01.com.example:disk";
constexpr size_t mebibyte = 1 << 20;

/// A leak, or any finding of the checker's, fails the program.
inline const Words careful{"ASAN_OPTIONS=detect_leaks=1", "SOFTDPU_STRICT=1"};

inline Words nvmf_command(const Words& words) { return Words{launcher, "nvmf"} + words; }
inline Outcome run_nvmf(const Words& words) { return run(nvmf_command(words), careful); }

/// Runs a shell script in the scratch folder, where `nvmf` is `softdpu nvmf`.
inline Outcome script(const std::string& text) {
  return run(
      {"sh", "-ec", R"(cd "$SOFTDPU_TEST_SCRATCH"; nvmf() { "$0" nvmf "$@"; }; )" + text, launcher},
      careful);
}

inline nlohmann::json json_from(const Words& words) {
  const Outcome outcome = run_nvmf(words + Words{"--json"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return nlohmann::json::parse(outcome.out);
}

MATCHER_P2(FailsWith, status, text, "") {
  *result_listener << "status " << arg.status << ": " << arg.err;
  return arg.status == status && arg.err.find(text) != std::string::npos;
}

inline std::string make_disk(const std::string& name, size_t size = mebibyte) {
  return write_file(scratch() / name, noise(size, 1));
}

inline std::string make_sparse_disk(const std::string& name, size_t size) {
  std::string path = write_file(scratch() / name, "");
  std::filesystem::resize_file(path, size);
  return path;
}

/// `softdpu nvmf serve`, once it listens. It must stop cleanly, unless the test has killed it.
class Served {
 public:
  explicit Served(const std::string& file, const Words& options = {}, const Words& prefix = {})
      : command_(
            prefix + nvmf_command(Words{"serve", "--nqn", disk_nqn, "--namespace", file} + options),
            careful) {
    if (!patiently([&] { return has_said("listening") || has_said("softdpu nvmf:"); }) ||
        !has_said("listening")) {
      throw std::runtime_error("the target did not start: " + output());
    }
  }
  ~Served() {
    if (pid() != 0) stop();
  }

  pid_t pid() const { return command_.pid(); }
  std::string output() const { return command_.output(); }
  bool has_said(const std::string& text) const { return output().find(text) != std::string::npos; }

  std::string statistics() const {
    const size_t earlier = reports().size();
    kill(pid(), SIGUSR1);
    EXPECT_TRUE(eventually([&] { return reports().size() > earlier; }));
    return reports().back();
  }
  /// Waits until the statistics hold `text`.
  [[nodiscard]] bool comes_to(const std::string& text) const {
    return eventually([&] { return statistics().find(text) != std::string::npos; });
  }

  Outcome stop(int signal = SIGINT,
               const testing::Matcher<std::string>& findings = Not(HasSubstr("rule "))) {
    kill(pid(), signal);
    Outcome outcome = command_.wait();
    EXPECT_EQ(outcome.status, signal == SIGKILL ? 128 + SIGKILL : 0) << outcome.err;
    EXPECT_THAT(outcome.err, findings);
    return outcome;
  }

 private:
  Words reports() const {
    const std::string text = output();
    Words found;
    for (size_t at = 0; (at = text.find("statistics:", at)) != std::string::npos; ++at) {
      found.push_back(text.substr(at));
    }
    return found;
  }

  Command command_;
};

inline nvmf::host::Destination destination(const std::string& nqn = disk_nqn) {
  return {nvmf::Address::parse("127.0.0.1"), nqn, "nqn.2025-01.com.example:host", 60s};
}

/// A host in the test's own process, with one I/O queue.
struct Client {
  explicit Client(uint32_t depth = 4, uint32_t buffer_size = 8192)
      : queue(std::move(controller.open_queues(1, depth, buffer_size).front())) {}

  void put(const std::string& data, nvmf::host::Slot slot = 0) const {
    std::memcpy(queue->buffer(slot).data(), data.data(), data.size());
  }
  Status write(uint64_t block, const std::string& data) const {
    put(data);
    const auto command = nvmf::block_command(nvme_cmd_write, 1, block, data.size() / 512);
    return queue->execute(command, data.size()).status();
  }
  std::string read(uint64_t block, uint32_t size) const {
    const auto command = nvmf::block_command(nvme_cmd_read, 1, block, size / 512);
    EXPECT_EQ(queue->execute(command, size).status(), Status::success);
    return {reinterpret_cast<const char*>(queue->buffer(0).data()), size};
  }

  nvmf::host::Controller controller{destination()};
  std::unique_ptr<nvmf::host::Queue> queue;
};

}  // namespace softdpu::test
