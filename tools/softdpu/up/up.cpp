// SPDX-License-Identifier: Apache-2.0
#include "up.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "../programs.hpp"
#include "base/api/settings.hpp"
#include "base/os/signals.hpp"
#include "child.hpp"
#include "supervisor.hpp"

namespace softdpu::command::up {
namespace {

/// What this process and the supervisor each clear up, so that either may be killed.
class Leftovers {
 public:
  Leftovers() : folder_(shared_memory_folder() + "/softdpu-up-XXXXXX") {
    if (!mkdtemp(folder_.data())) throw_errno("make " + folder_);
  }
  ~Leftovers() {
    try {
      kill_descendants();
      std::filesystem::remove_all(folder_);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "softdpu: %s\n", error.what());
    }
  }
  Leftovers(const Leftovers&) = delete;
  Leftovers& operator=(const Leftovers&) = delete;

  const std::string& folder() const { return folder_; }

 private:
  std::string folder_;
};

}  // namespace

int run_plan(const Plan& plan, bool has_fabric) {
  // No signal may end either process between here and its handler.
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const Leftovers leftovers;
  const std::string scratch = leftovers.folder() + "/scratch";
  std::filesystem::create_directory(scratch);
  setenv("SOFTDPU_SCRATCH", scratch.c_str(), 1);
  if (!has_fabric) setenv("SOFTDPU_FABRIC", (leftovers.folder() + "/fabric").c_str(), 1);
  if (chdir(plan.folder.c_str()) != 0) throw_errno("enter " + plan.folder);

  const pid_t front = getpid(), supervisor = fork();
  if (supervisor < 0) throw_errno("start the supervisor");
  if (supervisor == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    setsid();  // so that it outlives a kill of our whole process group
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return getppid() == front ? supervise(plan) : failed;
  }

  sigset_t awaited;
  sigemptyset(&awaited);
  for (const int number : {SIGINT, SIGTERM, SIGQUIT, SIGCHLD}) sigaddset(&awaited, number);
  if (!is_ignored(SIGHUP)) sigaddset(&awaited, SIGHUP);  // as under nohup
  int status = 0;
  while (waitpid(supervisor, &status, WNOHANG) != supervisor) {
    const int number = sigwaitinfo(&awaited, nullptr);
    if (number > 0 && number != SIGCHLD) kill(supervisor, number == SIGQUIT ? SIGKILL : number);
  }
  return shell_status(status);
}

}  // namespace softdpu::command::up
