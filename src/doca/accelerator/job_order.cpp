// SPDX-License-Identifier: Apache-2.0
#include "doca/accelerator/job_order.hpp"

namespace softdpu::accelerator {

void JobOrder::add(Job& job) {
  const auto due = chaos_ ? std::optional(Clock::now() + chaos_.lateness()) : std::nullopt;
  const Lock lock(mutex_);
  job.has_run_ = false;
  unfinished_.push_back(&job);
  try {
    workers_.add(
        [self = shared_from_this(), &job, number = ++added_, due] { self->run(job, number, due); });
  } catch (...) {
    unfinished_.pop_back();
    throw;
  }
}

bool JobOrder::is_empty() {
  const Lock lock(mutex_);
  return unfinished_.empty();
}

void JobOrder::expect_completions() {
  if (expected_.exchange(added_) != added_) expectation_.notify_all();
}

void JobOrder::run(Job& job, uint64_t number, std::optional<Clock::time_point> due) {
  if (due) [[unlikely]] {
    expectation_.wait([&] { return expected_ >= number; }, *due + Chaos::if_unexpected);
    std::this_thread::sleep_until(*due);
  }
  job.run(&workers_);

  const Lock lock(mutex_);
  job.has_run_ = true;
  for (core::TaskQueue::Finisher finisher; !unfinished_.empty() && unfinished_.front()->has_run_;) {
    finisher.finish(*unfinished_.front());
    unfinished_.pop_front();
  }
}

}  // namespace softdpu::accelerator
