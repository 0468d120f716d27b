// SPDX-License-Identifier: Apache-2.0
#include "nvme/host/waiter.hpp"

#include <poll.h>

namespace softdpu::nvmf::host {
namespace {

constexpr std::chrono::microseconds spin_time{200};
constexpr int longest_sleep_ms = 100;

}  // namespace

void Waiter::idle(Clock::time_point now) {
  if (now - last_work_ < spin_time) return;
  if (!std::exchange(armed_, true)) {
    for (Queue* queue : queues_) queue->endpoint_.request_notification();
    return;  // for the caller to poll once more
  }
  std::vector<pollfd> watched;
  for (const Queue* queue : queues_) {
    if (queue->closed_) queue->fail("it closed the connection");
    if (now - last_work_ > queue->timeout_) queue->fail_for_silence();
    watched.push_back({queue->endpoint_.fd(), POLLIN});
    watched.push_back({queue->channel_.fd(), POLLIN});
  }
  ::poll(watched.data(), watched.size(), longest_sleep_ms);
  for (size_t i = 0; i < queues_.size(); ++i) {
    Queue& queue = *queues_[i];
    if (watched[2 * i].revents) queue.endpoint_.clear_notifications();
    const auto event = watched[2 * i + 1].revents ? queue.channel_.next_event() : std::nullopt;
    // What was answered before the end is still wanted, so the failure waits for an empty poll.
    queue.closed_ |= event && event->type != RDMA_CM_EVENT_ADDR_CHANGE;
  }
  armed_ = false;
}

}  // namespace softdpu::nvmf::host
