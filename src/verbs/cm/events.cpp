// SPDX-License-Identifier: Apache-2.0
#include "verbs/cm/events.hpp"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "base/check/check_settings.hpp"
#include "base/check/report.hpp"
#include "verbs/cm/rules.hpp"

namespace softdpu::verbs::rdmacm {

const char* event_name(rdma_cm_event_type type) {
  switch (type) {
#define SOFTDPU_EVENT(name) \
  case RDMA_CM_EVENT_##name: return "RDMA_CM_EVENT_" #name;
    // clang-format off
    SOFTDPU_EVENT(ADDR_RESOLVED) SOFTDPU_EVENT(ADDR_ERROR)
    SOFTDPU_EVENT(ROUTE_RESOLVED) SOFTDPU_EVENT(ROUTE_ERROR)
    SOFTDPU_EVENT(CONNECT_REQUEST) SOFTDPU_EVENT(CONNECT_RESPONSE) SOFTDPU_EVENT(CONNECT_ERROR)
    SOFTDPU_EVENT(UNREACHABLE) SOFTDPU_EVENT(REJECTED) SOFTDPU_EVENT(ESTABLISHED)
    SOFTDPU_EVENT(DISCONNECTED) SOFTDPU_EVENT(DEVICE_REMOVAL)
    SOFTDPU_EVENT(MULTICAST_JOIN) SOFTDPU_EVENT(MULTICAST_ERROR)
    SOFTDPU_EVENT(ADDR_CHANGE) SOFTDPU_EVENT(TIMEWAIT_EXIT)
    // clang-format on
#undef SOFTDPU_EVENT
  }
  return "UNKNOWN EVENT";
}

Event::Event(rdma_cm_event_type type, int outcome)
    : rdma_cm_event{.event = type, .status = outcome} {}

void Event::show(const ConnectionParams& theirs, uint8_t data_size) {
  param.conn = {.responder_resources = theirs.initiator_depth,
                .initiator_depth = theirs.responder_resources,
                .flow_control = theirs.flow_control,
                .retry_count = theirs.retry_count,
                .rnr_retry_count = theirs.rnr_retry_count,
                .srq = theirs.srq,
                .qp_num = theirs.qp_num};
  show(theirs.data, data_size);
}

void Event::show(const PrivateData& bytes, uint8_t size) {
  data = bytes;
  param.conn.private_data = data.data();
  param.conn.private_data_len = size;
}

EventChannel::EventChannel()
    : descriptor_(Fd::open("create an event channel", [] { return eventfd(0, EFD_CLOEXEC); })) {
  fd = descriptor_.get();
  sem_init(&arrivals_, 0, 0);
}

EventChannel::~EventChannel() { sem_destroy(&arrivals_); }

EventChannel* EventChannel::open_for_program() {
  const auto channel = std::make_shared<EventChannel>();
  channel->held_by_program_ = channel;
  return channel.get();
}

// Cancellation leaves this frame without telling ASan, whose red zones would stay on the stack.
[[gnu::no_sanitize_address]] std::unique_ptr<Event> EventChannel::take() {
  pthread_testcancel();
  for (;;) {
    if (auto event = try_take()) return event;
    const int flags = fcntl(descriptor_.get(), F_GETFL);
    if (flags < 0) return nullptr;
    if (flags & O_NONBLOCK) {
      errno = EAGAIN;
      return nullptr;
    }
    if (sem_wait(&arrivals_) != 0) return nullptr;
  }
}

std::unique_ptr<Event> EventChannel::try_take() {
  const Lock lock(mutex_);
  if (events_.empty()) return nullptr;
  std::unique_ptr<Event> event = std::move(events_.front());
  events_.pop_front();
  ++event->mailbox->unacknowledged_;
  lower_if_empty();
  return event;
}

// The C library's read and write are cancellation points, and the lock is held.

void EventChannel::add(Events events) {
  const Lock lock(mutex_);
  for (size_t count = events.size(); count > 0; --count) {
    const uint64_t one = 1;
    raised_ |= syscall(SYS_write, descriptor_.checked(), &one, sizeof one) > 0;
    sem_post(&arrivals_);
  }
  events_.splice(events_.end(), events);
}

void EventChannel::lower_if_empty() {
  if (!events_.empty() || !std::exchange(raised_, false)) return;
  uint64_t count = 0;
  syscall(SYS_read, descriptor_.checked(), &count, sizeof count);
  while (sem_trywait(&arrivals_) == 0) {
  }
}

Events EventChannel::withdraw(const Mailbox& owner) {
  const Lock lock(mutex_);
  Events withdrawn;
  for (auto next = events_.begin(); next != events_.end();) {
    const auto event = next++;
    if ((*event)->mailbox.get() == &owner) withdrawn.splice(withdrawn.end(), events_, event);
  }
  lower_if_empty();
  return withdrawn;
}

void Mailbox::post(std::unique_ptr<Event> event) {
  event->id = &id_;
  event->mailbox = shared_from_this();
  Events one;
  one.push_back(std::move(event));
  const Lock lock(mutex_);
  if (channel_) channel_->add(std::move(one));
}

std::shared_ptr<EventChannel> Mailbox::channel() {
  const Lock lock(mutex_);
  return channel_;
}

void Mailbox::redirect(std::shared_ptr<EventChannel> channel) {
  Events waiting;  // outlives the lock, since discarding a request takes its link's
  const Lock lock(mutex_);
  waiting = channel_->withdraw(*this);
  channel_ = std::move(channel);
  if (channel_) channel_->add(std::move(waiting));
}

void Mailbox::acknowledge() {
  --unacknowledged_;
  acknowledged_.notify_all();
}

void Mailbox::await_acknowledgements(const char* function) {
  const auto all_back = [&] { return unacknowledged_ == 0; };
  if (acknowledged_.wait(all_back, check_settings().stall_deadline())) return;
  report(function, misuse(rules::cm_events_are_acknowledged,
                          "id {} is still waiting for {} of its events to be acknowledged",
                          static_cast<const void*>(&id_), unacknowledged_.load()));
  acknowledged_.wait(all_back);
}

}  // namespace softdpu::verbs::rdmacm
