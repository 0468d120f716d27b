// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/watchdog.hpp"

#include <unistd.h>

#include <future>
#include <map>

#include "base/os/clocks.hpp"
#include "base/os/mutex.hpp"
#include "base/os/thread.hpp"
#include "base/util/immortal.hpp"
#include "doca/dpa/activation.hpp"
#include "doca/dpa/crash.hpp"
#include "doca/dpa/profile_limits.hpp"
#include "doca/dpa/rules.hpp"
#include "profile/profile.hpp"

namespace softdpu::dpa {
namespace {

constexpr std::chrono::nanoseconds between_looks = std::chrono::milliseconds(250);

// Linux never raises this, so waiting for it takes nothing from the program.
constexpr int look_signal = SIGSTKFLT;

class Watchdog {
 public:
  static Watchdog& instance() {
    static Immortal<Watchdog> watchdog;
    return *watchdog;
  }

  Watchdog() {
    pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                   [] {
                     instance().mutex_.assume_held();
                     instance().thread_id_ = 0;
                     instance().mutex_.unlock();
                   });
  }

  pid_t start() {
    const Lock lock(mutex_);
    if (thread_id_ != 0) return thread_id_;
    std::promise<pid_t> started;
    std::future<pid_t> id = started.get_future();
    start_thread("dpa-watchdog", [this, started = std::move(started)]() mutable {
      started.set_value(gettid());
      serve();
    }).detach();
    return thread_id_ = id.get();
  }

  void add(const std::shared_ptr<RunTimeWatch>& thread) {
    const Lock lock(mutex_);
    watched_.emplace(thread.get(), thread);
  }

  void remove(const RunTimeWatch& thread) {
    const Lock lock(mutex_);
    watched_.erase(&thread);
  }

 private:
  /// A timer's signal may arrive after its thread has gone.
  std::shared_ptr<RunTimeWatch> find(const void* thread) {
    const Lock lock(mutex_);
    const auto found = watched_.find(thread);
    return found == watched_.end() ? nullptr : found->second;
  }

  [[noreturn]] void serve() {
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, look_signal);
    for (;;) try {
        siginfo_t info{};
        if (sigwaitinfo(&awaited, &info) < 0 || info.si_code != SI_TIMER) continue;
        if (const auto thread = find(info.si_value.sival_ptr)) thread->look();
      } catch (...) {
        report_current_exception("DPA watchdog");
      }
  }

  Mutex mutex_;
  pid_t thread_id_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  std::map<const void*, std::shared_ptr<RunTimeWatch>> watched_ SOFTDPU_GUARDED_BY(mutex_);
};

std::chrono::seconds run_time_limit() {
  return std::chrono::seconds(limits::max_kernel_seconds.value());
}

void report_overrun(const Activation& activation, const Stack& stack) {
  report_kernel(stack, misuse(rules::dpa_run_time_suffices,
                              "{} has run for more than {} s, after which a card may kill it",
                              activation.who(), run_time_limit().count()));
}

}  // namespace

void start_watchdog() { Watchdog::instance().start(); }

std::shared_ptr<RunTimeWatch> RunTimeWatch::watch_this_thread() {
  auto watched = std::make_shared<RunTimeWatch>();
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = look_signal;
  event.sigev_value.sival_ptr = watched.get();
  event._sigev_un._tid = Watchdog::instance().start();
  timer_t timer{};
  // Timers count against RLIMIT_SIGPENDING. A thread that gets none goes unwatched.
  if (pthread_getcpuclockid(watched->thread_, &watched->clock_) != 0 ||
      timer_create(watched->clock_, &event, &timer) != 0) {
    return watched;
  }
  watched->timer_ = timer;
  Watchdog::instance().add(watched);
  const timespec period{0, between_looks.count()};
  const itimerspec repeating{period, period};
  timer_settime(timer, 0, &repeating, nullptr);
  return watched;
}

void RunTimeWatch::stop_watching() {
  if (timer_) timer_delete(*timer_);
  Watchdog::instance().remove(*this);
}

void RunTimeWatch::look() {
  const Lock lock(mutex_);
  const auto now = time_on(clock_);
  const uint64_t running = running_.load(std::memory_order_acquire);
  if (running == 0 || running != seen_) {
    seen_ = running;
    seen_at_ = time_on(clock_);  // again, so that no time from before it began is counted
    marked_at_.reset();
  } else if (!marked_at_) {
    if (now - seen_at_ < run_time_limit()) return;
    marked_.store(running);
    marked_at_ = time_on(clock_);
  } else if (marked_.load() == running && now - *marked_at_ > between_looks / 2) {
    report_overrun(*activation_.load(std::memory_order_relaxed), take_stack());
    marked_.store(0);
  }
}

void RunTimeWatch::report_if_overrun() {
  const Lock lock(mutex_);
  if (marked_.exchange(0) != begun_) return;
  report_overrun(*activation_.load(std::memory_order_relaxed), Stack::current());
}

Stack RunTimeWatch::take_stack() {
  stack_wanted_.store(true);
  if (!interrupt_for_stack(thread_)) return {};
  // The thread cannot end meanwhile, but the kernel may have blocked the signal.
  const auto give_up = Clock::now() + std::chrono::seconds(10);
  for (Backoff backoff; stack_wanted_.load(std::memory_order_acquire); backoff.pause()) {
    if (Clock::now() > give_up) return {};
  }
  return stack_;
}

void RunTimeWatch::give_stack(const Stack& stack) {
  if (!stack_wanted_.load(std::memory_order_acquire)) return;
  stack_ = stack;
  stack_wanted_.store(false, std::memory_order_release);
}

}  // namespace softdpu::dpa
