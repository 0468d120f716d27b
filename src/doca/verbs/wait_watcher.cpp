// SPDX-License-Identifier: Apache-2.0
#include "doca/verbs/wait_watcher.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/check/report.hpp"
#include "base/os/thread.hpp"
#include "doca/verbs/send_queue.hpp"

namespace softdpu::doca_verbs {

WaitWatcher::~WaitWatcher() {
  {
    const Lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void WaitWatcher::add(SendQueue& queue) {
  const Lock lock(mutex_);
  if (std::ranges::count(queues_, &queue) != 0) return;
  queues_.push_back(&queue);
  has_queues_.store(true, std::memory_order_relaxed);
  has_news_ = true;
  if (!thread_.joinable()) thread_ = start_thread("softdpu-wait", [this] { watch(); });
  changed_.notify_one();
}

void WaitWatcher::remove(SendQueue& queue) {
  const Lock lock(mutex_);
  std::erase(queues_, &queue);
}

void WaitWatcher::try_to_release() {
  const Lock lock(mutex_, std::try_to_lock);
  if (lock) release();
}

void WaitWatcher::release() {
  if (std::erase_if(queues_, [](SendQueue* queue) { return queue->release(); }) != 0)
    has_news_ = true;
  has_queues_.store(!queues_.empty(), std::memory_order_relaxed);
}

void WaitWatcher::watch() try {
  constexpr std::chrono::microseconds shortest_pause(20), longest_pause(1000);
  Lock lock(mutex_);
  for (auto pause = shortest_pause; !closing_;) {
    // No call says that a request has failed, which ends the waits behind it.
    if (pause == longest_pause) std::ranges::for_each(queues_, &SendQueue::look_for_failure);
    release();
    pause = std::exchange(has_news_, false) ? shortest_pause : std::min(2 * pause, longest_pause);
    if (queues_.empty()) {
      changed_.wait(lock);
    } else {
      changed_.wait_for(lock, pause);
    }
  }
} catch (...) {
  report_current_exception("a wait request");
}

}  // namespace softdpu::doca_verbs
