#include "doca/core/notifier.hpp"

#include "base/wait.hpp"
#include "fabric/poll_set.hpp"

namespace softdpu::core {

Notifier::Notifier() : agents_(std::make_shared<fabric::PollSet>()) {}

void Notifier::ring() {
  full_fence();
  ring_under_lock();
}

void Notifier::raise() {
  if (!armed_.exchange(false)) return;
  agents_->resume();
  event_.raise();
}

void Bell::rouse() {
  if (!dozing_.exchange(false)) return;
  const std::lock_guard lock(notifier_->roused_mutex_);
  notifier_->roused_.push_back(context_);
  notifier_->any_roused_.store(true, std::memory_order_relaxed);
}

}  // namespace softdpu::core
