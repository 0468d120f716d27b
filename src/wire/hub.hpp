// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <functional>

#include "base/os/fork.hpp"
#include "fabric/progress/endpoint.hpp"

namespace softdpu::wire {

/// Runs all that this process has on the wire: on the service thread for frames that arrive, and on
/// the program's for those that it sends. Its lock guards every plug, port, queue and pipe, so a
/// frame sees each change whole.
class Hub final : public fabric::Endpoint {
 public:
  class Member {
   public:
    /// As Endpoint::progress().
    virtual bool progress() { return false; }
    /// Whether frames are waiting for room. A member that has waited too long says no, and drops
    /// them.
    virtual bool holds_back_output() const { return false; }
    virtual bool holds_back_input() const { return false; }
    /// Nothing holds back output any more.
    virtual void resume_output() {}
    virtual void flush_links() {}
    virtual void add_to_stats(fabric::StatsEntry&) const {}

   protected:
    ~Member() = default;
  };

  /// How long a full queue, or a reader that takes nothing, holds frames back.
  static constexpr std::chrono::seconds patience{1};

  /// Lasts until the process ends. A forked child gets its own.
  static Hub& get();

  // The rest needs the lock.

  void add(Member& member) { members_.push_back(&member); }
  void remove(Member& member) { std::erase(members_, &member); }

  /// After sending anywhere but in the hub's own run.
  void flush() {
    for (Member* member : members_) member->flush_links();
  }

  /// A member calls this when it begins to hold back.
  void notice_congestion();
  /// While this holds, programs' frames wait.
  bool is_output_congested() const { return is_output_congested_; }
  /// While this holds, frames that must not be lost wait.
  bool is_congested() const { return is_output_congested_ || is_input_congested_; }
  /// If not, the hub runs by then. Ask again in each run.
  bool has_passed(Clock::time_point when);

  /// As of this run, or the last tick().
  Clock::time_point now() const { return now_; }
  void tick() { now_ = Clock::now(); }

 private:
  /// Frames that found no room in a channel would go with the process.
  [[gnu::destructor]] static void drain_at_exit();
  bool gives_way();
  bool progress() override;
  bool describe(fabric::StatsEntry& entry) override;
  bool has_stats_without_channels() const override { return !members_.empty(); }

  const forks::Birth birth_{};
  std::vector<Member*> members_;
  bool is_output_congested_ = false, is_input_congested_ = false;
  Clock::time_point now_, alarm_;
  Clock::time_point way_given_until_ = Clock::time_point::max();
};

}  // namespace softdpu::wire
