// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <rdma/rdma_cma.h>
#include <semaphore.h>

#include <atomic>
#include <list>
#include <memory>
#include <utility>

#include "base/os/fd.hpp"
#include "base/os/mutex.hpp"
#include "base/os/wait.hpp"
#include "verbs/network/cm_protocol.hpp"

namespace softdpu::verbs::rdmacm {

class Link;
class Mailbox;

/// As rdma_event_str() gives it.
const char* event_name(rdma_cm_event_type type);

struct Event : rdma_cm_event {
  explicit Event(rdma_cm_event_type type, int outcome = 0);

  /// Shows the program the peer's parameters, as seen from this end.
  void show(const ConnectionParams& theirs, uint8_t data_size);
  void show(const PrivateData& bytes, uint8_t size);

  std::shared_ptr<Mailbox> mailbox;  // a request's is its listener's
  std::shared_ptr<Link> incoming;    // a request's, until the program takes the event
  PrivateData data{};
};

/// A list, so that events can move between channels without allocating.
using Events = std::list<std::unique_ptr<Event>>;

/// Holds events until the program takes them. `fd` is readable while there are any.
class EventChannel : public rdma_event_channel, public std::enable_shared_from_this<EventChannel> {
 public:
  EventChannel();
  ~EventChannel();

  /// The program's reference. Ids, and a thread that is blocked in take(), hold their own.
  static EventChannel* open_for_program();
  void close_for_program() { std::exchange(held_by_program_, nullptr); }

  /// The oldest event, which counts as unacknowledged from now on. Waits as a read of `fd` would:
  /// null, with errno set, under O_NONBLOCK or after a signal. A cancellation point.
  std::unique_ptr<Event> take();

  const forks::Birth birth;

 private:
  friend class Mailbox;

  void add(Events events);
  Events withdraw(const Mailbox& owner);
  std::unique_ptr<Event> try_take();
  void lower_if_empty() SOFTDPU_REQUIRES(mutex_);

  std::shared_ptr<EventChannel> held_by_program_;

  Mutex mutex_;  // guards the next two, and what is written to the descriptor
  Events events_ SOFTDPU_GUARDED_BY(mutex_);
  bool raised_ SOFTDPU_GUARDED_BY(mutex_) = false;
  Fd descriptor_;     // blocking or not, as the program chooses
  sem_t arrivals_{};  // unlike poll(), sem_wait() follows SA_RESTART
};

/// One id's place on an event channel. Any thread may post, with any endpoint's lock held.
class Mailbox : public std::enable_shared_from_this<Mailbox> {
 public:
  Mailbox(rdma_cm_id& id, std::shared_ptr<EventChannel> channel)
      : id_(id), channel_(std::move(channel)) {}

  void post(std::unique_ptr<Event> event);
  void post(rdma_cm_event_type type, int status = 0) {
    post(std::make_unique<Event>(type, status));
  }

  std::shared_ptr<EventChannel> channel();

  /// Sends the events that wait, and later ones, to `channel`; null discards them.
  void redirect(std::shared_ptr<EventChannel> channel);

  void acknowledge();
  /// Waits until the program has given back every event that it took.
  void await_acknowledgements(const char* function);

 private:
  friend class EventChannel;

  rdma_cm_id& id_;
  Mutex mutex_;  // taken before the channel's
  std::shared_ptr<EventChannel> channel_ SOFTDPU_GUARDED_BY(mutex_);
  std::atomic<int> unacknowledged_{0};  // raised under the channel's lock
  Wakeup acknowledged_;
};

}  // namespace softdpu::verbs::rdmacm
