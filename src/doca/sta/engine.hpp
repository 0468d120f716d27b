// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>
#include <thread>

#include "base/os/fd.hpp"
#include "base/os/mutex.hpp"
#include "doca/sta/relay.hpp"

namespace softdpu::sta {

/// The thread that serves a main context's connections, and the lock that guards all it touches.
///
/// The thread keeps the lock for as long as it is awake, so a command costs no locking. Another
/// thread counts itself into `callers_` before it waits, and is let in between two rounds.
class Engine {
 public:
  /// A namespace or a queue that is closing, and the task that waits for it.
  struct Removal {
    std::variant<Namespace*, BackEndQueue*> closing;
    Task* task;
  };

  /// All that is under the lock.
  struct State {
    explicit State(Engine& engine) : topology(engine) {}

    /// Whether the engine could stop now.
    bool drained() const;

    Topology topology;
    std::optional<Relay> relay;  // while the thread runs
    std::vector<Removal> removals;
    dpa_sta_eu_state phase = DOCA_STA_EU_STATE_IDLE;
    bool failed = false;
    uint32_t io_contexts = 0, running_io_contexts = 0;
    uint32_t connections_made = 0;
  };

  /// Holds the lock for another thread than the engine's.
  class Access {
   public:
    ~Access();
    Access(const Access&) = delete;
    Access& operator=(const Access&) = delete;

    State* operator->() const { return &engine_.state_; }
    State& operator*() const { return engine_.state_; }

   private:
    friend class Engine;
    Access(Engine& engine, bool wakes);

    Engine& engine_;
    bool wakes_;
  };

  Access read() { return {*this, false}; }
  /// Has the thread look at its work again afterwards.
  Access change() { return {*this, true}; }

  /// Throws if it fails, and then holds nothing.
  void start(const Allocator& allocator, std::chrono::milliseconds drive_timeout);
  /// The state must be drained.
  void stop();

  const std::shared_ptr<EventFd>& wake() const { return wake_; }

 private:
  void run();
  void run_until_stopped(Lock<Mutex>& lock);
  bool run_round(Clock::time_point now);
  void finish_removals();
  void let_caller_in(Lock<Mutex>& lock) SOFTDPU_UNCHECKED_LOCKING;
  void sleep(Lock<Mutex>& lock, Clock::time_point deadline) SOFTDPU_UNCHECKED_LOCKING;
  void fail();
  void release_resources();

  Mutex mutex_;
  State state_{*this};
  bool asleep_ = false, quitting_ = false;  // under the lock too

  // Only hints of whose turn it is: the mutex does the ordering.
  std::atomic<uint32_t> callers_{0}, admissions_{0};

  std::shared_ptr<EventFd> wake_ = std::make_shared<EventFd>();
  std::thread thread_;
};

}  // namespace softdpu::sta
