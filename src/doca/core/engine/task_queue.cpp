// SPDX-License-Identifier: Apache-2.0
#include "doca/core/engine/task_queue.hpp"

#include "doca/core/engine/task.hpp"
#include "fabric/progress/scheduler.hpp"

namespace softdpu::core {

void TaskQueue::place(Task& task, uint64_t position) {
  slot(position) = &task;
  task.position_ = position;
}

void TaskQueue::Finisher::finish(Task& task) {
  if (task.queue_ != queue_) {
    leave();
    queue_ = task.queue_;
    SOFTDPU_ASSERT(queue_->is_shared() || !fabric::on_service_thread());
    if (queue_->wake_) queue_->mutex_.lock();
    finished_ = queue_->finished_.load(std::memory_order_relaxed);
  }
  TaskQueue& queue = *queue_;
  const uint64_t turn = finished_++;
  SOFTDPU_ASSERT(task.position_ >= turn && queue.slot(task.position_) == &task);
  if (task.position_ != turn) [[unlikely]] {
    queue.place(*queue.slot(turn), task.position_);
    queue.place(task, turn);
  }
}

void TaskQueue::Finisher::leave() {
  if (!queue_) return;
  queue_->finished_.store(finished_, std::memory_order_release);
  if (!queue_->wake_) return;
  queue_->wake_();
  queue_->mutex_.unlock();
}

void TaskQueue::finish(Task& task, Status outcome) {
  if (!outcome.ok()) task.fail(std::move(outcome));
  Finisher().finish(task);
}

bool TaskQueue::any_task(const std::function<bool(const Task&)>& holds) const {
  const auto held = lock();
  for (uint64_t position = delivered_; position != submitted_; ++position) {
    if (const Task* task = at(position); task && holds(*task)) return true;
  }
  return false;
}

bool TaskQueue::has_finished() const {
  const auto held = lock();
  return finished() != delivered_;
}

bool TaskQueue::is_finished(const Task& task) const {
  const auto held = lock();
  return task.position_ < finished();
}

void TaskQueue::push(Task& task) {
  SOFTDPU_ASSERT(!fabric::on_service_thread());
  const uint64_t position = submitted_;
  if (position - delivered_ > mask_) [[unlikely]]
    grow();
  place(task, position);
  task.queue_ = this;
  submitted_ = position + 1;
}

void TaskQueue::grow() {
  std::vector<Task*> larger(2 * slots_.size());
  const auto held = lock();
  for (uint64_t position = delivered_; position != submitted_; ++position)
    larger[position % larger.size()] = slot(position);
  slots_.swap(larger);
  mask_ = slots_.size() - 1;
}

Task* TaskQueue::take() {
  skip_tombstones();
  if (delivered_ == finished()) return nullptr;
  Task* task = at(delivered_);
  pop();
  return task;
}

void TaskQueue::skip_tombstones() {
  for (; delivered_ != finished() && !at(delivered_); ++skipped_) pop();
}

void TaskQueue::erase(const Task& task) {
  SOFTDPU_ASSERT(is_finished(task));
  slot(task.position_) = nullptr;
  skip_tombstones();
}

void TaskQueue::move_up(Task& task, uint64_t position) {
  SOFTDPU_ASSERT(is_finished(task) && position >= delivered_);
  for (uint64_t later = task.position_; later > position; --later) {
    Task* earlier = slot(later) = slot(later - 1);
    if (earlier) earlier->position_ = later;
  }
  place(task, position);
}

}  // namespace softdpu::core
