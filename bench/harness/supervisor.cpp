// SPDX-License-Identifier: Apache-2.0
#include "harness/supervisor.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <vector>

namespace softdpu::bench {
namespace {

/// softdpu's threads too, as under taskset.
void pin(const Settings& settings, size_t process) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(settings.cores[process], &cores);
  if (settings.share_cores) CPU_SET(settings.cores[1 - process], &cores);
  std::string list = std::to_string(settings.cores[process]);
  if (settings.share_cores) list += "," + std::to_string(settings.cores[1 - process]);
  setenv("SOFTDPU_CPUS", list.c_str(), 1);
  if (sched_setaffinity(0, sizeof cores, &cores) != 0) {
    fail_with_errno("run on core " + std::to_string(settings.cores[process]));
  }
}

/// Returns the status of the first to fail, or 0.
int reap(std::vector<pid_t> children, const sigset_t& signals) {
  int outcome = 0;
  while (!children.empty()) {
    const int signal = sigwaitinfo(&signals, nullptr);
    if (signal > 0 && signal != SIGCHLD && outcome == 0) outcome = 128 + signal;
    int status = 0;
    for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      std::erase(children, ended);
      if (outcome == 0) outcome = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    if (outcome == 0) continue;
    for (const pid_t child : children) kill(child, SIGKILL);
  }
  return outcome;
}

void print_figures(const Case& chosen, const Settings& settings, const SharedArea& area) {
  const Figures &leader = area.processes[0].figures, &follower = area.processes[1].figures;
  std::printf(R"({"case": "%s", "size": %zu, "operations": %)" PRIu64, chosen.name, settings.size,
              leader.operations);
  if (settings.verify) {
    std::printf(R"(, "verified_bytes": %)" PRIu64, leader.verified_bytes + follower.verified_bytes);
  } else if (leader.resident_bytes + follower.resident_bytes != 0) {
    std::printf(R"(, "cpu_share": %.9f, "resident_bytes": %)" PRIu64,
                std::max(leader.cpu_share, follower.cpu_share),
                std::max(leader.resident_bytes, follower.resident_bytes));
  } else if (leader.operations != 0) {
    std::printf(R"(, "seconds": %.9f, "ns_per_operation": %.3f)", leader.seconds,
                leader.seconds * 1e9 / static_cast<double>(leader.operations));
  }
  if (leader.frames != 0) std::printf(R"(, "frames": %)" PRIu64, leader.frames);
  if (follower.bytes_per_entry != 0)
    std::printf(R"(, "bytes_per_entry": %.1f)", follower.bytes_per_entry);
  std::puts("}");
}

}  // namespace

int supervise(const Case& chosen, const Settings& settings) {
  void* mapping =
      mmap(nullptr, sizeof(SharedArea), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) fail_with_errno("map shared memory");
  auto& area = *static_cast<SharedArea*>(mapping);
  // Every process keeps both ends open, so that only the first failure is reported.
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    fail_with_errno("make a socket pair");
  }

  sigset_t signals, original;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, &original);

  std::string fabric = "/dev/shm/softdpu-bench-XXXXXX";
  if (!mkdtemp(fabric.data())) fail_with_errno("make a folder in /dev/shm");
  setenv("SOFTDPU_FABRIC", fabric.c_str(), 1);

  std::vector<pid_t> children;
  for (size_t process = 0; process < chosen.processes; ++process) {
    const pid_t child = fork();
    if (child < 0) fail_with_errno("fork");
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      sigprocmask(SIG_SETMASK, &original, nullptr);
      pin(settings, process);
      if (settings.on_two_nodes) setenv("SOFTDPU_NODE", std::to_string(process + 1).c_str(), 1);
      if (!settings.fabrics.empty())
        setenv("SOFTDPU_FABRIC", (settings.fabrics + "/" + std::to_string(process)).c_str(), 1);
      Run run(settings, process == 0 ? Role::leader : Role::follower, sockets[process], area);
      chosen.body(run);
      std::exit(0);
    }
    children.push_back(child);
  }

  const int outcome = reap(children, signals);
  std::error_code ignored;
  std::filesystem::remove_all(fabric, ignored);
  if (outcome == 0) print_figures(chosen, settings, area);
  return outcome;
}

}  // namespace softdpu::bench
