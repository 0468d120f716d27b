// SPDX-License-Identifier: Apache-2.0
#include "doca/sta/engine.hpp"

#include <poll.h>

#include <algorithm>

#include "base/check/report.hpp"
#include "base/os/thread.hpp"

namespace softdpu::sta {
namespace {

using namespace std::chrono_literals;

// Covers a host's turn-round at depth 1. A wake-up through the device costs about as much.
constexpr Clock::duration spin_time = 100us;
constexpr Clock::duration shortest_nap = 20us, longest_nap = 1ms;

bool is_finished(const Engine::Removal& removal) {
  if (const auto* space = std::get_if<Namespace*>(&removal.closing)) return (*space)->at_drive == 0;
  return std::get<BackEndQueue*>(removal.closing)->quiet();
}

}  // namespace

bool Engine::State::drained() const {
  for (const BackEnd* back_end : topology.back_ends) {
    for (const BackEndQueue* queue : back_end->queues) {
      if (!queue->quiet()) return false;
    }
  }
  return running_io_contexts == 0;
}

Engine::Access::Access(Engine& engine, bool wakes) : engine_(engine), wakes_(wakes) {
  engine.callers_.fetch_add(1, std::memory_order_relaxed);
  engine.mutex_.lock();
  engine.callers_.fetch_sub(1, std::memory_order_relaxed);
  engine.admissions_.fetch_add(1, std::memory_order_relaxed);
}

Engine::Access::~Access() {
  if (wakes_ && std::exchange(engine_.asleep_, false)) engine_.wake_->raise();
  engine_.mutex_.unlock();
}

void Engine::start(const Allocator& allocator, std::chrono::milliseconds drive_timeout) {
  const Access state = read();
  try {
    const Relay& relay = state->relay.emplace(state->topology, allocator, drive_timeout);
    for (Port& port : state->topology.ports) port.open(relay.staging_memory(), wake_);
    thread_ = start_thread("softdpu-sta", [this] { run(); });
  } catch (...) {
    release_resources();
    throw;
  }
  state->phase = DOCA_STA_EU_STATE_STARTED;
  state->failed = quitting_ = false;
}

void Engine::stop() {
  {
    const Access state = change();
    quitting_ = true;
  }
  thread_.join();
  const Access state = read();
  release_resources();
  state->phase = DOCA_STA_EU_STATE_STOPPED;
}

void Engine::release_resources() {
  for (Port& port : state_.topology.ports) port.close();
  state_.relay.reset();
}

void Engine::run() {
  Lock lock(mutex_);
  while (!quitting_) {
    try {
      run_until_stopped(lock);
    } catch (const std::exception&) {
      report_current_exception("the STA engine");
      fail();
      sleep(lock, Clock::now() + 100ms);  // in case it keeps happening
    }
  }
}

void Engine::run_until_stopped(Lock<Mutex>& lock) {
  Clock::time_point last_work = Clock::now();
  bool armed = false;
  while (!quitting_) {
    const Clock::time_point now = Clock::now();
    const Clock::duration idle = now - last_work;
    const bool worked = run_round(now);
    record_poll(worked);
    if (worked) last_work = now;

    // A caller may add work or a completion queue, so sleep follows arming and one round directly.
    if (callers_.load(std::memory_order_relaxed) != 0) {
      let_caller_in(lock);
      armed = false;
    } else if (worked || idle < spin_time) {
      armed = false;
    } else if (!std::exchange(armed, !armed)) {
      for (const Port& port : state_.topology.ports) {
        if (!state_.failed) port.arm();
      }
    } else {
      const Relay& relay = *state_.relay;
      sleep(lock, relay.must_poll() ? now + std::clamp(idle / 4, shortest_nap, longest_nap)
                                    : relay.next_deadline());
    }
  }
}

bool Engine::run_round(Clock::time_point now) {
  const bool worked = state_.relay->run(now, !state_.failed);
  if (!state_.removals.empty()) [[unlikely]]
    finish_removals();
  if (state_.phase == DOCA_STA_EU_STATE_STOPPING) [[unlikely]] {
    for (const BackEnd* back_end : state_.topology.back_ends)
      std::ranges::for_each(back_end->queues, &BackEndQueue::abort_overdue);
    if (state_.drained()) state_.topology.mailbox.wake();
  }
  return worked;
}

void Engine::finish_removals() {
  std::erase_if(state_.removals, [](const Removal& removal) {
    if (auto* const* queue = std::get_if<BackEndQueue*>(&removal.closing))
      (*queue)->abort_overdue();
    if (!is_finished(removal)) return false;
    core::TaskQueue::finish(*removal.task);
    return true;
  });
}

// A mutex is not fair: taken back at once, it would never reach the caller.
void Engine::let_caller_in(Lock<Mutex>& lock) {
  const uint32_t admitted = admissions_.load(std::memory_order_relaxed);
  lock.unlock();
  for (Backoff backoff; admissions_.load(std::memory_order_relaxed) == admitted;) backoff.pause();
  lock.lock();
}

void Engine::sleep(Lock<Mutex>& lock, Clock::time_point deadline) {
  const auto& ports = state_.topology.ports;
  const size_t watched = state_.failed ? 0 : ports.size();
  std::array<pollfd, 1 + limits::devices> descriptors{{{wake_->get(), POLLIN}}};
  for (size_t i = 0; i < watched; ++i) descriptors[1 + i] = {ports[i].descriptor(), POLLIN};
  const int64_t left = std::max(std::chrono::nanoseconds(deadline - Clock::now()), 0ns).count();
  const timespec timeout{left / 1'000'000'000, left % 1'000'000'000};

  asleep_ = true;
  lock.unlock();
  ppoll(descriptors.data(), 1 + watched, deadline == Clock::time_point::max() ? nullptr : &timeout,
        nullptr);
  lock.lock();
  asleep_ = false;

  if (descriptors[0].revents != 0) wake_->clear();
  for (size_t i = 0; i < watched; ++i) {
    if (descriptors[1 + i].revents != 0) ports[i].acknowledge_events();
  }
}

// The drives are still served, so that the program can take everything down.
void Engine::fail() {
  if (std::exchange(state_.failed, true)) return;
  state_.topology.each_connection([this](Connection& connection) {
    if (connection.is_connected()) state_.relay->fail(connection, IBV_WC_RECV, IBV_WC_FATAL_ERR);
  });
  state_.topology.mailbox.post(UnitError{Handle::null});
}

}  // namespace softdpu::sta
