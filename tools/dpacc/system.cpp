// SPDX-License-Identifier: Apache-2.0
#include "dpacc/system.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "base/os/environment.hpp"

namespace softdpu::dpacc {
namespace {

namespace fs = std::filesystem;

volatile std::sig_atomic_t interrupted_by = 0;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

bool try_write(const std::string& path, std::string_view bytes) {
  const File file(std::fopen(path.c_str(), "wbe"));
  return file && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
         std::fflush(file.get()) == 0;
}

}  // namespace

std::string read_file(const std::string& path) {
  const File file(std::fopen(path.c_str(), "rbe"));
  std::string bytes;
  std::array<char, 65536> piece;
  while (file && !std::feof(file.get()) && !std::ferror(file.get())) {
    bytes.append(piece.data(), std::fread(piece.data(), 1, piece.size(), file.get()));
  }
  if (!file || std::ferror(file.get())) fail("cannot read '{}': {}", path, std::strerror(errno));
  return bytes;
}

void write_file(const std::string& path, std::string_view bytes) {
  if (!try_write(path, bytes)) fail("cannot write '{}': {}", path, std::strerror(errno));
}

void replace_file(const std::string& path, std::string_view bytes) {
  std::error_code absent;
  if (fs::is_other(path, absent)) return write_file(path, bytes);  // such as /dev/null
  const std::string fresh = fmt::format("{}.{}", path, getpid());
  if (try_write(fresh, bytes) && std::rename(fresh.c_str(), path.c_str()) == 0) return;
  const int cause = errno;
  unlink(fresh.c_str());
  fail("cannot write '{}': {}", path, std::strerror(cause));
}

bool is_same_file(const std::string& one, const std::string& other) {
  std::error_code absent;
  return fs::equivalent(one, other, absent);
}

std::string folder_of(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  return folder.empty() ? "." : folder.string();
}

std::string stem_of(const std::string& path) { return fs::path(path).stem(); }

std::string sdk_folder() { return fs::canonical("/proc/self/exe").parent_path().parent_path(); }

WorkFolder::WorkFolder(const std::string& kept) : temporary_(kept.empty()) {
  if (temporary_) {
    const std::string_view parent = environment_variable("TMPDIR");
    const fs::path base = fs::absolute(parent.empty() ? "/tmp" : parent);
    path_ = base / "dpacc-XXXXXX";
    if (!mkdtemp(path_.data())) {
      fail("cannot make a folder in '{}': {}", base.string(), std::strerror(errno));
    }
  } else {
    path_ = fs::absolute(kept);
    std::error_code error;
    fs::create_directories(path_, error);
    if (error) fail("cannot make the folder '{}': {}", kept, error.message());
  }
}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  if (temporary_) fs::remove_all(path_, ignored);
}

void defer_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, [](int caught) { interrupted_by = caught; }) == SIG_IGN) {
      std::signal(number, SIG_IGN);
    }
  }
}

bool run(const Words& command, const std::string& log) {
  std::vector<char*> argv;
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!log.empty()) {
    write_file(log, "");  // so that a failure to spawn is the program's own
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  }
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error) fail("cannot run '{}': {}", command[0], std::strerror(error));

  int status = 0;
  if (waitpid(child, &status, 0) < 0) {
    fail("cannot wait for '{}': {}", command[0], std::strerror(errno));
  }
  if (interrupted_by) fail("stopped: {}", strsignal(interrupted_by));
  if (WIFSIGNALED(status)) fail("'{}' ended: {}", command[0], strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status) == 0;
}

}  // namespace softdpu::dpacc
