// SPDX-License-Identifier: Apache-2.0
#include "child.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include <poll.h>
#include <sys/resource.h>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "../interruptions.hpp"
#include "../programs.hpp"
#include "base/os/signals.hpp"
#include "base/util/parse.hpp"

namespace softdpu::command::up {
namespace {

/// The end that the child writes to is plain, since a fork closes each Fd.
struct Stream {
  Fd ours;
  int theirs;
};

Stream open_pipe() {
  std::array<int, 2> ends{};
  Fd ours =
      Fd::open("make a pipe", [&] { return pipe2(ends.data(), O_CLOEXEC) == 0 ? ends[0] : -1; });
  fcntl(ours.get(), F_SETFL, O_NONBLOCK);
  return {std::move(ours), above_standard_streams(ends[1])};
}

/// To a pipe, the C library would hold a program's lines back, and lose them when it is stopped.
Stream open_terminal() {
  Fd ours = Fd::open("open a terminal",
                     [] { return posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK); });
  const int theirs =
      unlockpt(ours.get()) == 0 ? open(ptsname(ours.get()), O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
  termios mode{};
  if (theirs < 0 || tcgetattr(theirs, &mode) != 0) throw_errno("open a terminal");
  cfmakeraw(&mode);
  tcsetattr(theirs, TCSANOW, &mode);
  return {std::move(ours), above_standard_streams(theirs)};
}

/// Returns the limit as it was.
rlimit allow_many_descriptors() {
  rlimit before{};
  getrlimit(RLIMIT_NOFILE, &before);
  const rlimit raised{before.rlim_max, before.rlim_max};
  setrlimit(RLIMIT_NOFILE, &raised);
  return before;
}

std::vector<pid_t> children_of(pid_t process) {
  std::vector<pid_t> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const std::optional<uint64_t> pid = parse_number(entry.path().filename().native());
    if (!pid) continue;
    std::string facts, state;
    std::getline(std::ifstream(entry.path() / "stat"), facts, '\0');
    pid_t parent = 0;
    std::istringstream(facts.substr(facts.rfind(')') + 1)) >> state >> parent;
    if (parent == process) children.push_back(static_cast<pid_t>(*pid));
  }
  return children;
}

}  // namespace

void Output::write_line(std::string_view line) const {
  const std::string whole = prefix_ + std::string(line) + '\n';
  static std::array<bool, 3> is_given_up{};
  for (std::string_view left = whole; !left.empty() && !is_given_up[to_];) {
    const ssize_t count = write(to_, left.data(), left.size());
    pollfd room{to_, POLLOUT, 0};
    if (count >= 0 || (errno == EAGAIN && poll(&room, 1, -1) > 0)) {
      left.remove_prefix(std::max<ssize_t>(count, 0));
    } else {
      // A reader that has stalled must not keep us from stopping.
      is_given_up[to_] = errno != EINTR || interruption() != 0;
    }
  }
}

bool Output::forward(const std::function<void(std::string_view)>& see) {
  constexpr size_t longest_line = 1 << 20;
  std::array<char, 65536> bytes;
  const ssize_t count = from_ ? read(from_.get(), bytes.data(), bytes.size()) : 0;
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return false;
  if (count <= 0) {
    from_ = {};
    finish();
    return false;
  }
  begun_.append(bytes.data(), count);
  std::string_view left = begun_;
  for (size_t end = 0; (end = left.find('\n')) != std::string_view::npos;
       left.remove_prefix(end + 1)) {
    write_line(left.substr(0, end));
    see(left.substr(0, end));
  }
  begun_ = std::string(left);
  see(begun_);
  if (begun_.size() > longest_line) finish();
  return true;
}

void Output::finish() {
  if (!begun_.empty()) write_line(std::exchange(begun_, {}));
}

Child Child::start(const Words& arguments, const ProcessPlan& process, const std::string& prefix) {
  Stream out = open_terminal(), errors = open_pipe();
  Words words{std::filesystem::read_symlink("/proc/self/exe")};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const std::vector<char*> command = as_argv(words);

  // Each running child costs us two descriptors. It gets the usual limit back.
  static const rlimit usual = allow_many_descriptors();
  const AsyncSignalsBlocked until_restored;  // or our handlers could run in the child
  const pid_t parent = getpid(), pid = fork();
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(failed);
    restore_signals();
    setsid();
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(out.theirs, STDOUT_FILENO);
    dup2(errors.theirs, STDERR_FILENO);
    setenv("TERM", "dumb", 1);  // so that nothing draws, or starts a pager
    for (const auto& [name, value] : process.environment) setenv(name.c_str(), value.c_str(), 1);
    setrlimit(RLIMIT_NOFILE, &usual);
    execv(command[0], command.data());
    std::perror("softdpu: cannot start the process");
    _exit(cannot_execute);
  }
  const int error = errno;
  close(out.theirs);
  close(errors.theirs);
  if (pid < 0)
    throw std::system_error(error, std::generic_category(), "cannot start " + process.name);
  return {pid,
          {{{std::move(out.ours), STDOUT_FILENO, prefix},
            {std::move(errors.ours), STDERR_FILENO, prefix}}}};
}

void Child::signal(int number) const {
  // If it has no group, it has yet to make one, or has ended and been reaped.
  if (siginfo_t own{};
      kill(-pid, number) != 0 && waitid(P_PID, pid, &own, WEXITED | WNOHANG | WNOWAIT) == 0)
    kill(pid, number);
}

bool Child::has_children() const { return !children_of(pid).empty(); }

bool Child::is_paused() const {
  siginfo_t paused{};
  return waitid(P_PID, pid, &paused, WSTOPPED | WNOHANG | WNOWAIT) == 0 && paused.si_pid != 0;
}

bool Child::has_living_group() const { return kill(-pid, 0) == 0; }

void kill_descendants() {
  // Each one that dies leaves its own children to us.
  for (std::vector<pid_t> children; !(children = children_of(getpid())).empty();) {
    std::erase_if(children, [](pid_t child) { return kill(child, SIGKILL) != 0; });
    if (children.empty()) return;  // those that are left have become another user's
    for (const pid_t child : children) waitpid(child, nullptr, 0);
  }
}

}  // namespace softdpu::command::up
