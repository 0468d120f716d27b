// SPDX-License-Identifier: Apache-2.0
#include "strict_run.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "base/check/check_settings.hpp"
#include "base/check/finding_output.hpp"
#include "base/os/fd.hpp"
#include "base/util/text.hpp"

namespace softdpu::command {
namespace {

/// A file that the processes under us add their findings to, at once, so that none is lost with a
/// killed process. Those that become another user can write it too; only our variable names it.
class FindingsFile {
 public:
  FindingsFile()
      : folder_(std::filesystem::absolute(std::filesystem::temp_directory_path()) /
                "softdpu-strict-XXXXXX") {
    if (!mkdtemp(folder_.data())) throw_errno("make " + folder_);
    path_ = folder_ + "/XXXXXX";
    const Fd file = Fd::open("make " + path_, [&] { return mkstemp(path_.data()); });
    fchmod(file.get(), 0622);
    chmod(folder_.c_str(), 0711);
  }
  ~FindingsFile() {
    unlink(path_.c_str());
    rmdir(folder_.c_str());
  }
  FindingsFile(const FindingsFile&) = delete;
  FindingsFile& operator=(const FindingsFile&) = delete;

  const std::string& path() const { return path_; }

  /// How many findings each rule has; repeats do not count.
  std::map<std::string, size_t> count() const {
    constexpr std::string_view before_id = R"("type":"finding","rule":")";
    std::ifstream lines(path_);
    if (!lines) throw_errno("read the findings in " + path_);
    std::map<std::string, size_t> counts;
    for (std::string line; std::getline(lines, line);) {
      const size_t at = line.find(before_id), id = at + before_id.size();
      if (at != std::string::npos) ++counts[line.substr(id, line.find('"', id) - id)];
    }
    return counts;
  }

 private:
  std::string folder_, path_;
};

/// Job control stops and resumes us together with the command.
sigset_t forwarded_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int ours : {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT}) sigdelset(&signals, ours);
  return signals;
}

/// A terminal signals the whole process group, except that a hang-up goes to the session's leader.
bool has_reached_command(const siginfo_t& signal) {
  const bool leader_hung_up = signal.si_signo == SIGHUP && getsid(0) == getpid();
  const bool from_terminal = signal.si_signo == SIGINT || signal.si_signo == SIGQUIT ||
                             signal.si_signo == SIGHUP || signal.si_signo == SIGWINCH;
  return signal.si_code == SI_KERNEL && from_terminal && !leader_hung_up;
}

/// Returns the child's wait status.
int run_child(const std::function<int()>& become) {
  const sigset_t signals = forwarded_signals();
  sigset_t inherited_mask;
  sigprocmask(SIG_BLOCK, &signals, &inherited_mask);
  const auto inherited_action = signal(SIGCHLD, SIG_DFL);
  const pid_t launcher = getpid(), child = fork();
  if (child < 0) throw_errno("start the command");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // the one signal that we cannot pass on
    if (getppid() != launcher) _exit(EXIT_FAILURE);
    signal(SIGCHLD, inherited_action);
    sigprocmask(SIG_SETMASK, &inherited_mask, nullptr);
    _exit(become());
  }
  int status = 0;
  while (waitpid(child, &status, WNOHANG) != child) {
    siginfo_t received{};
    if (sigwaitinfo(&signals, &received) < 0 || received.si_signo == SIGCHLD) continue;
    if (!has_reached_command(received)) kill(child, received.si_signo);
  }
  return status;
}

/// A shell tells an interrupted command from one that exited with the same number.
int die_of(int fatal) {
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  prctl(PR_SET_DUMPABLE, 0);
  signal(fatal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, fatal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  raise(fatal);
  return 128 + fatal;
}

void print_verdict(const std::map<std::string, size_t>& counts) {
  std::string list;
  for (const auto& [id, count] : counts) {
    list += fmt::format("{}{} of {}", list.empty() ? "" : ", ", count, printable(id));
  }
  write_to_stderr("softdpu: --strict fails this run for its findings: " + list + "\n");
}

}  // namespace

int run_as_child(const std::function<int()>& become) {
  const int status = run_child(become);
  return WIFSIGNALED(status) ? die_of(WTERMSIG(status)) : WEXITSTATUS(status);
}

int run_strictly(const std::function<int()>& become) {
  int status = 0;
  std::map<std::string, size_t> counts;
  {
    const FindingsFile findings;
    const size_t copies = CheckSettings::from_environment().report_copies.size();
    setenv(CheckSettings::copy_variable(copies).c_str(), findings.path().c_str(), 1);
    setenv("SOFTDPU_STRICT", "checks", 1);  // the verdict is ours
    status = run_child(become);
    counts = findings.count();
  }
  if (!counts.empty()) print_verdict(counts);
  if (WIFSIGNALED(status)) return die_of(WTERMSIG(status));
  return WEXITSTATUS(status) == 0 && !counts.empty() ? CheckSettings::strict_status
                                                     : WEXITSTATUS(status);
}

}  // namespace softdpu::command
