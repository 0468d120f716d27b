// SPDX-License-Identifier: Apache-2.0
#include "doca/core/device/async_events.hpp"

#include <poll.h>

#include <fcntl.h>
#include <array>

#include "base/os/thread.hpp"
#include "verbs/provider.hpp"

namespace softdpu::core {

AsyncEvents::Subscription::Subscription(AsyncEvents& events, Handler handler) : events_(events) {
  const Lock lock(events_.mutex_);
  place_ = events_.handlers_.insert(events_.handlers_.end(), std::move(handler));
}

AsyncEvents::Subscription::~Subscription() {
  const Lock lock(events_.mutex_);
  events_.handlers_.erase(place_);
}

AsyncEvents::AsyncEvents(ibv_context* device)
    : device_(device), thread_(start_thread("softdpu-events", [this] { serve(); })) {}

AsyncEvents::~AsyncEvents() { stop(); }

void AsyncEvents::stop() {
  if (stopped_.exchange(true)) return;
  stopping_.raise();
  thread_.join();
}

void AsyncEvents::serve() {
  // Linux takes a destroyed object's events back, so a read that may block could do so for ever.
  const int flags = fcntl(device_->async_fd, F_GETFL);
  fcntl(device_->async_fd, F_SETFL, flags | O_NONBLOCK);
  std::array<pollfd, 2> watched{{{device_->async_fd, POLLIN}, {stopping_.get(), POLLIN}}};
  while (!stopped_.load() && !(watched[0].revents & (POLLERR | POLLHUP | POLLNVAL))) {
    poll(watched.data(), watched.size(), -1);
    for (ibv_async_event event{};
         !stopped_.load() && verbs::verbs().get_async_event(device_, &event) == 0;) {
      const Lock lock(mutex_);
      for (const Handler& handler : handlers_) handler(event);
      verbs::verbs().ack_async_event(&event);
    }
  }
  fcntl(device_->async_fd, F_SETFL, flags);
}

bool is_fatal_for(const ibv_async_event& event, const void* owner) {
  switch (event.event_type) {
    case IBV_EVENT_DEVICE_FATAL: return true;
    case IBV_EVENT_CQ_ERR: return event.element.cq->cq_context == owner;
    case IBV_EVENT_SRQ_ERR: return event.element.srq->srq_context == owner;
    default: return false;  // a queue pair's failure shows in its completions
  }
}

}  // namespace softdpu::core
