// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/os/mutex.hpp"
#include "doca/comch/dpa/dpa_rules.hpp"
#include "doca/core/engine/task_queue.hpp"
#include "doca/dpa/completion.hpp"
#include "fabric/progress/poll_set.hpp"

namespace softdpu::comch {

/// What the data paths of producers and consumers on the DPA share. Kernels, and idle DPA threads
/// through their completion context, poll the path's endpoints as a progress engine does a CPU's.
///
/// Locks go in this order: the completion context's, `mutex_`, a fabric endpoint's.
class DpaPath : public Object, protected dpa::Source {
 public:
  static constexpr Kind kind{"DPA handle of a Comch endpoint"};
  static constexpr bool pinned_in_calls = true;

  /// How many receives or sends an endpoint that names no number may have posted.
  static constexpr uint32_t default_depth = 1024;

 protected:
  /// Even entries that nobody reads take memory here. A card's queue overruns far sooner.
  static constexpr size_t most_unread = 65536;

  DpaPath(const Kind& own_kind, const Object& endpoint, const dpa::Home& home, uint32_t depth)
      : Object(own_kind),
        endpoint_(endpoint),
        home_(home),
        depth_(depth != 0 ? depth : default_depth) {
    tasks_.share([this] { announce(); });
  }

  Status require_usable() const { return dpa::Activation::current().may_use(endpoint_, home_); }

  /// Call before any fabric endpoint can finish a task.
  Status attach(dpa::Completion& completion) {
    auto attached = completion.attach(*this);
    SOFTDPU_TRY(attached);
    attachment_ = std::move(*attached);
    return {};
  }

  /// Says that poll() may have something. Any thread; any locks held.
  void announce() const {
    poll_set_->resume();
    if (attachment_) attachment_->signal();
  }

  void arm() override { poll_set_->rest(); }

  const Object& endpoint_;
  const dpa::Home home_;
  const uint32_t depth_;
  const std::shared_ptr<fabric::PollSet> poll_set_ = std::make_shared<fabric::PollSet>();
  std::unique_ptr<dpa::Attachment>
      attachment_;  // a destructor resets it once the endpoints are quiet
  Mutex mutex_;
  core::TaskQueue tasks_;  // its owner is whoever holds `mutex_`
};

}  // namespace softdpu::comch
