// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>
#include <vector>

#include "base/inject/chaos.hpp"
#include "doca/core/engine/task.hpp"
#include "fabric/memory/memory_client.hpp"
#include "fabric/progress/endpoint.hpp"

namespace softdpu::dma {

/// A context's copies from the first that needs the owner of an import, which a submit must not
/// wait for; under --chaos, all its copies. They go on in order, whether or not the program polls.
/// Each call takes the endpoint's lock.
class Backlog final : public fabric::Endpoint {
 public:
  /// Bytes that are contiguous on both sides.
  struct Move {
    Ref<const core::Registration> to, from;
    uint64_t to_address, from_address, length;
  };

  explicit Backlog(std::shared_ptr<fabric::PollSet> poll_set) { join(std::move(poll_set)); }

  /// With no moves, the task ends as `refusal` in its turn. Those after a failure end as a bare
  /// IO_FAILED.
  void add(core::Task& task, std::span<const Move> copy, Status refusal);
  /// The program is polling, or about to sleep. Under --chaos a copy otherwise waits far longer:
  /// its destination stays stale, yet a program that only watches the memory is not kept for ever.
  void expect_completions();
  /// Every copy has succeeded, so the next need not come here.
  bool is_clear() const;
  void close();

 private:
  struct Step {
    Move move;
    Status refusal;
    core::Task& task;
    bool ends_copy;
    Clock::time_point due{};  // under --chaos
  };

  bool progress() override SOFTDPU_REQUIRES(mutex_);
  bool describe(fabric::StatsEntry&) override { return false; }
  bool end_posted_write() SOFTDPU_REQUIRES(mutex_);
  bool start_next() SOFTDPU_REQUIRES(mutex_);
  Status relay(const Move& move, const core::Registration& to, const core::Registration& from)
      SOFTDPU_REQUIRES(mutex_);
  void end_oldest(const Status& outcome) SOFTDPU_REQUIRES(mutex_);

  fabric::MemoryClient client_ SOFTDPU_GUARDED_BY(mutex_){this};
  std::deque<Step> steps_ SOFTDPU_GUARDED_BY(mutex_);
  // how many of the oldest are writes that their owner has been sent
  size_t posted_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  // on its way between two imports, once `staged_`
  std::vector<std::byte> staging_ SOFTDPU_GUARDED_BY(mutex_);
  bool staged_ SOFTDPU_GUARDED_BY(mutex_) = false;
  bool halted_ SOFTDPU_GUARDED_BY(mutex_) = false;
  Chaos chaos_ SOFTDPU_GUARDED_BY(mutex_){Chaos::Purpose::copies};
  // how many of the oldest the program has waited for
  size_t expected_ SOFTDPU_GUARDED_BY(mutex_) = 0;
};

}  // namespace softdpu::dma
