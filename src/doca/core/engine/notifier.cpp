// SPDX-License-Identifier: Apache-2.0
#include "doca/core/engine/notifier.hpp"

#include "base/os/wait.hpp"
#include "fabric/progress/poll_set.hpp"

namespace softdpu::core {

Notifier::Notifier() : poll_set_(std::make_shared<fabric::PollSet>()) {}

void Notifier::notify() {
  full_fence();
  notify_under_lock();
}

void Notifier::raise() {
  if (!armed_.exchange(false)) return;
  poll_set_->resume();
  event_.raise();
}

void ContextWaker::unpark() {
  if (!parked_.exchange(false)) return;
  const Lock lock(notifier_->unparked_mutex_);
  notifier_->unparked_.push_back(context_);
  notifier_->any_unparked_.store(true, std::memory_order_relaxed);
}

}  // namespace softdpu::core
