// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <deque>

#include "fabric/progress/endpoint.hpp"
#include "verbs/device/memory.hpp"
#include "verbs/device/work_queue.hpp"

namespace softdpu::verbs::device {

/// A receive that a message has taken from its queue.
struct Receive {
  uint64_t id;
  uint32_t sge_count;
  std::array<ibv_sge, max_sge> sges;

  SgeList list() const { return {sges.data(), sge_count}; }
};

/// Posted receives, oldest first. Its owner locks it.
class ReceiveQueue {
 public:
  ReceiveQueue(uint32_t capacity, uint32_t sges_each);

  /// False if the queue is full.
  bool post(const ibv_recv_wr& request);
  bool take(Receive& out);
  void clear() { posted_.clear(); }

  uint32_t size() const { return posted_.size(); }
  uint32_t capacity() const { return posted_.capacity(); }
  uint32_t sges_each() const { return sges_each_; }

 private:
  struct Posted {
    uint64_t id;
    uint32_t sge_count;
  };

  uint32_t sges_each_;
  WorkQueue<Posted> posted_;
};

class Srq : public ibv_srq {
 public:
  /// A queue pair that may find the queue empty. Only the queue touches `listed`, under its mutex.
  struct Taker {
    std::weak_ptr<fabric::Endpoint> endpoint;
    bool listed = false;
  };

  /// Writes the sizes that were given back to `init`.
  Srq(Pd& pd, ibv_srq_init_attr& init);

  /// False if the queue is full. Messages that were waiting are delivered before it returns.
  bool post(const ibv_recv_wr& request);

  /// False if there is none; `taker` is then run once there is.
  bool take(Receive& out, const std::shared_ptr<Taker>& taker);

  uint32_t posted();
  ibv_srq_attr attributes();
  void modify(const ibv_srq_attr& attributes, int mask);
  void prepare_destroy();
  fabric::Domain domain() const { return domain_; }

  Users users;
  const forks::Birth birth;

 private:
  [[gnu::noinline]] void wake_rnr_waiters(Lock<LightMutex>& lock) SOFTDPU_UNCHECKED_LOCKING;
  [[gnu::noinline]] void add_rnr_waiter(const std::shared_ptr<Taker>& taker)
      SOFTDPU_REQUIRES(mutex_);
  [[gnu::cold, gnu::noinline]] void announce_limit() SOFTDPU_REQUIRES(mutex_);

  Users::Use uses_pd_;
  fabric::Domain domain_;
  std::shared_ptr<EventQueue> async_events_;

  LightMutex mutex_;  // taken after a queue pair's lock
  ReceiveQueue queue_ SOFTDPU_GUARDED_BY(mutex_);
  uint32_t limit_ SOFTDPU_GUARDED_BY(mutex_) = 0;
  std::deque<std::shared_ptr<Taker>> rnr_waiters_ SOFTDPU_GUARDED_BY(mutex_);
};

}  // namespace softdpu::verbs::device
