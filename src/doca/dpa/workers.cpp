#include "doca/dpa/workers.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>

#include "base/thread.hpp"

namespace softdpu::dpa {

struct Workers::Shared {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::function<void()>> jobs;  // never more than there are idle threads
  size_t idle = 0;
  bool closed = false;

  /// Empty when the calling thread should end.
  std::function<void()> next_job() {
    constexpr std::chrono::seconds idle_limit(2);
    std::unique_lock lock(mutex);
    ++idle;
    changed.wait_for(lock, idle_limit, [&] { return closed || !jobs.empty(); });
    --idle;
    if (jobs.empty()) return {};
    std::function<void()> job = std::move(jobs.front());
    jobs.pop_front();
    return job;
  }
};

Workers::Workers() : shared_(std::make_shared<Shared>()) {}

Workers::~Workers() {
  const std::lock_guard lock(shared_->mutex);
  shared_->closed = true;
  shared_->changed.notify_all();
}

void Workers::post(std::function<void()> job) {
  if (const std::lock_guard lock(shared_->mutex); shared_->idle > shared_->jobs.size()) {
    shared_->jobs.push_back(std::move(job));
    shared_->changed.notify_one();
    return;
  }
  start_thread("dpa-worker", [shared = shared_, job = std::move(job)]() mutable {
    for (; job; job = shared->next_job()) {
      job();
      job = nullptr;  // an idle thread keeps nothing alive
    }
  }).detach();
}

}  // namespace softdpu::dpa
