// SPDX-License-Identifier: Apache-2.0
#include "supervisor.hpp"

#include <fmt/ranges.h>
#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <set>

#include "../interruptions.hpp"
#include "../programs.hpp"
#include "base/check/report.hpp"
#include "base/os/wait.hpp"
#include "base/util/text.hpp"
#include "child.hpp"

namespace softdpu::command::up {
namespace {

constexpr int timeout_status = 124;  // as timeout(1) has
constexpr std::chrono::seconds time_to_stop(5);

std::string how_it_ended(int wait_status) {
  if (WIFEXITED(wait_status)) return fmt::format("exited with status {}", WEXITSTATUS(wait_status));
  return fmt::format("was killed by signal {} ({})", WTERMSIG(wait_status),
                     strsignal(WTERMSIG(wait_status)));
}

size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });  // UTF-8
}

class Supervisor {
 public:
  explicit Supervisor(const Plan& plan) : plan_(plan), signals_(catch_signals(plan.timeout)) {
    for (const ProcessPlan& process : plan.processes) {
      name_width_ = std::max(name_width_, width_of(printable(process.name)));
      for (const Condition& condition : process.awaited) conditions_.push_back(&condition);
      if (process.kill_at) conditions_.push_back(&*process.kill_at);
    }
  }

  int run() {
    try {
      start_all();
      // With servers alone, it is for the user or the timeout to end them.
      const bool has_clients = !std::ranges::all_of(plan_.processes, &ProcessPlan::is_server);
      work_until([&] { return failure_ || running(has_clients).empty(); });
    } catch (const std::exception& error) {
      fail(failed, error.what());
    }
    awaited_.clear();
    stop_all();
    for (const Process& process : processes_) {
      const auto& kill_at = process.plan.kill_at;
      if (kill_at && !process.was_killed)
        fail(failed, fmt::format("{} was to be killed at {}, but was not running then",
                                 process.plan.name, kill_at->text));
    }
    if (!failure_) return succeeded;
    print_note(failure_->cause);
    return failure_->status;
  }

 private:
  struct Process {
    const ProcessPlan& plan;
    Child child;
    bool is_running = true, was_killed = false, is_stopping = false;
  };
  struct FirstFailure {
    int status;
    std::string cause;
  };

  Child start_child(Words arguments, const ProcessPlan& process, const Words& rest) const {
    arguments.insert(arguments.end(), rest.begin(), rest.end());
    return Child::start(arguments, process,
                        fmt::format("{:{}} | ", printable(process.name), name_width_));
  }

  void start_all() {
    for (const ProcessPlan& process : plan_.processes) {
      for (const Condition& condition : process.awaited) await(process, condition);
      if (failure_) return;
      Words rest = process.options;
      rest.emplace_back("--");
      rest.insert(rest.end(), process.command.begin(), process.command.end());
      processes_.push_back({process, start_child({"run"}, process, rest)});
    }
  }

  void await(const ProcessPlan& process, const Condition& condition) {
    if (failure_) return;
    awaited_ = fmt::format("{} was waiting for {}", process.name, condition.text);
    const bool is_service = condition.kind == Condition::Kind::service;
    if (is_service)
      waiter_ = start_child({"wait", "--timeout", "0", condition.text}, process, process.place);
    const auto holds = [&] { return is_service ? !waiter_ : met_.contains(&condition); };
    const auto can_come = [&] {
      return is_service ? !running(false).empty() || processes_.empty()
                        : processes_[condition.process].is_running;
    };
    work_until([&] { return failure_ || holds() || !can_come(); });
    if (!holds()) {
      fail(failed, fmt::format("{}, but {} ended", awaited_,
                               is_service ? "all the others have"
                                          : processes_[condition.process].plan.name + " has"));
    }
    if (waiter_) waiter_->signal(SIGKILL);
    waiter_.reset();
    awaited_.clear();
  }

  void stop_all() {
    for (size_t index = processes_.size(); index-- > 0;) {
      Process& process = processes_[index];
      if (!process.is_running) continue;
      process.is_stopping = true;
      // Once time is up, or the user has had enough, the processes share one period of grace.
      const auto deadline =
          interruption() != 0 ? interrupted_at_ + time_to_stop : Clock::now() + time_to_stop;
      if (process.child.has_children()) {
        // A shell that waits could otherwise collect its command's status just before it dies.
        kill(process.child.pid, SIGSTOP);
        work_until([&] { return !process.is_running || process.child.is_paused(); },
                   std::min(deadline, Clock::now() + std::chrono::seconds(1)));
      }
      process.child.signal(SIGTERM);
      process.child.signal(SIGCONT);
      // A shell ends at once, and leaves its command to us.
      const auto has_stopped = [&] {
        return !process.is_running && !process.child.has_living_group();
      };
      work_until(has_stopped, deadline);
      if (has_stopped()) continue;
      print_note(fmt::format("{} did not stop on SIGTERM, and is killed", process.plan.name));
      process.was_killed = true;
      process.child.signal(SIGKILL);
      work_until([&] { return !process.is_running; });
    }
    for (size_t index = 0; index < processes_.size(); ++index) drain(index);
  }

  std::vector<std::string> running(bool clients_only) const {
    std::vector<std::string> names;
    for (const Process& process : processes_) {
      if (process.is_running && !(clients_only && process.plan.is_server))
        names.push_back(process.plan.name);
    }
    return names;
  }

  template <class Done>
  void work_until(Done done, Clock::time_point deadline = Clock::time_point::max()) {
    while (!done() && Clock::now() < deadline) {
      std::vector<pollfd> watched{{signals_, POLLIN, 0}};
      std::vector<size_t> owners;
      for (size_t index = 0; index < processes_.size(); ++index) {
        for (const Output& output : processes_[index].child.outputs) {
          if (output.fd() < 0) continue;
          watched.push_back({output.fd(), POLLIN, 0});
          owners.push_back(index);
        }
      }
      poll(watched.data(), watched.size(), deadline == Clock::time_point::max() ? -1 : 100);
      clear_signals();
      for (size_t index = 0; index < owners.size(); ++index) {
        if (watched[1 + index].revents != 0) forward(owners[index]);
      }
      notice_interruption();
      while (reap()) continue;
      kill_those_due();
    }
  }

  bool forward(size_t index) {
    const auto see = [&](std::string_view line) {
      for (const Condition* condition : conditions_) {
        if (condition->kind == Condition::Kind::output && condition->process == index &&
            line.find(condition->part) != std::string_view::npos)
          met_.insert(condition);
      }
    };
    bool has_come = false;
    for (Output& output : processes_[index].child.outputs) has_come |= output.forward(see);
    return has_come;
  }

  /// Bounded, as a process that it has left behind may go on writing.
  void drain(size_t index) {
    for (int reads = 0; reads < 64 && forward(index); ++reads) continue;
    for (Output& output : processes_[index].child.outputs) output.finish();
  }

  bool reap() {
    siginfo_t ended{};
    if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0)
      return false;
    const pid_t group = getpgid(ended.si_pid);
    int status = 0;
    waitpid(ended.si_pid, &status, 0);
    record_end(ended.si_pid, status);
    // Helpers, such as LeakSanitizer's, ask for SIGKILL at their parent's death.
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) return true;
    for (const Process& process : processes_) {
      if (process.is_stopping && process.child.pid == group) judge(process, status);
    }
    return true;
  }

  void record_end(pid_t pid, int status) {
    if (waiter_ && waiter_->pid == pid) {
      for (Output& output : waiter_->outputs) output.forward([](std::string_view) {});
      if (status != 0) fail(failed, awaited_ + ", which cannot come");
      return waiter_.reset();
    }
    const auto process = std::ranges::find_if(
        processes_, [&](const Process& each) { return each.is_running && each.child.pid == pid; });
    if (process == processes_.end()) return;
    const size_t index = process - processes_.begin();
    process->is_running = false;
    drain(index);
    for (const Condition* condition : conditions_) {
      if (condition->kind == Condition::Kind::exit && condition->process == index)
        met_.insert(condition);
    }
    judge(*process, status);
  }

  void judge(const Process& process, int status) {
    const int code = shell_status(status);
    if (code == 0 || (process.is_stopping && code == 128 + SIGTERM) ||
        (process.was_killed && code == 128 + SIGKILL))
      return;
    fail(code, process.plan.name + ' ' + how_it_ended(status));
  }

  void kill_those_due() {
    for (Process& process : processes_) {
      const auto& when = process.plan.kill_at;
      if (!when || !met_.contains(&*when) || !process.is_running ||
          std::exchange(process.was_killed, true))
        continue;
      process.child.signal(SIGKILL);
      print_note(fmt::format("{} is killed, at {}", process.plan.name, when->text));
    }
  }

  void notice_interruption() {
    const int number = interruption();
    if (number == 0 || interrupted_at_ != Clock::time_point{}) return;
    interrupted_at_ = Clock::now();
    if (number != SIGALRM)
      return fail(128 + number,
                  fmt::format("stopped by signal {} ({})", number, strsignal(number)));
    const std::vector<std::string> clients = running(true),
                                   names = clients.empty() ? running(false) : clients;
    fail(timeout_status,
         fmt::format("the timeout of {:g} s has passed; {}",
                     std::chrono::duration<double>(plan_.timeout).count(),
                     awaited_.empty() ? fmt::format("still running: {}", fmt::join(names, ", "))
                                      : awaited_));
  }

  void fail(int status, std::string cause) {
    if (!failure_) failure_ = {status, std::move(cause)};
  }

  const Plan& plan_;
  const int signals_;
  size_t name_width_ = 0;
  std::vector<const Condition*> conditions_;
  std::set<const Condition*> met_;
  std::vector<Process> processes_;  // those that have been started, in the plan's order
  std::optional<Child> waiter_;     // a `softdpu wait`
  std::string awaited_;
  Clock::time_point interrupted_at_;
  std::optional<FirstFailure> failure_;
};

}  // namespace

int supervise(const Plan& plan) { return Supervisor(plan).run(); }

}  // namespace softdpu::command::up
