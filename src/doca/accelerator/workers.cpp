// SPDX-License-Identifier: Apache-2.0
#include "doca/accelerator/workers.hpp"

#include <pthread.h>
#include <sched.h>

#include "base/os/thread.hpp"
#include "base/util/immortal.hpp"

namespace softdpu::accelerator {

std::shared_ptr<Workers> Workers::shared() {
  struct Known {
    Mutex mutex;
    std::weak_ptr<Workers> workers;
  };
  static Immortal<Known> known;
  [[maybe_unused]] static const int fork_handler = pthread_atfork(nullptr, nullptr, [] {
    std::construct_at(&known->mutex);  // its holder, if any, did not come along
  });
  const Lock lock(known->mutex);
  std::shared_ptr<Workers> workers = known->workers.lock();
  if (!workers || workers->birth_.inherited())
    known->workers = workers = std::make_shared<Workers>();
  return workers;
}

Workers::Workers() : cores_(CPU_COUNT(&cpus_for_our_threads())) {}

Workers::~Workers() {
  {
    const Lock lock(mutex_);
    ending_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::add(std::function<void()> work) {
  {
    const Lock lock(mutex_);
    start_one_if_needed();
    queue_.push_back(std::move(work));
  }
  changed_.notify_one();
}

void Workers::start_one_if_needed() try {
  constexpr size_t most_stand_ins = 16;
  if (idle_ > queue_.size() || threads_.size() >= cores_ + std::min(waiting_, most_stand_ins))
    return;
  threads_.reserve(threads_.size() + 1);
  threads_.push_back(start_thread("softdpu-engine", [this] { serve(); }));
} catch (const std::system_error&) {
  if (threads_.empty()) throw;
}

void Workers::serve() {
  // A woken worker would otherwise take the submitter's core at each submit, for one job.
  const sched_param no_priority{};
  sched_setscheduler(0, SCHED_BATCH, &no_priority);

  Lock lock(mutex_);
  while (!ending_) {
    if (queue_.empty()) {
      ++idle_;
      changed_.wait(lock);
      --idle_;
      continue;
    }
    std::function<void()> work = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    std::exchange(work, nullptr)();
    lock.lock();
  }
}

Workers::Waiting::Waiting(Workers& workers) : workers_(workers) {
  const Lock lock(workers_.mutex_);
  ++workers_.waiting_;
  if (!workers_.queue_.empty()) workers_.start_one_if_needed();
}

Workers::Waiting::~Waiting() {
  const Lock lock(workers_.mutex_);
  --workers_.waiting_;
}

}  // namespace softdpu::accelerator
