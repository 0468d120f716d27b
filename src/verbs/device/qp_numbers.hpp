#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "fabric/listener.hpp"
#include "fabric/memory_key.hpp"

struct ibv_pd;

namespace softdpu::verbs::device {

class Qp;

/// Owns this process's queue pairs, numbers them, and connects each caller to the one it names.
class QpNumbers {
 public:
  QpNumbers();
  static QpNumbers& get();

  void assign(const std::shared_ptr<Qp>& qp);
  void release(const Qp& qp);

  /// Has the queue pairs of `pd` deliver what has reached them, as a card would have done already.
  /// Hold no queue pair's lock.
  void catch_up(const ibv_pd* pd);

  /// Returns once every queue pair that uses memory of `domain` has let go of its lock. Hold none.
  void pass_locks(fabric::Domain domain);

 private:
  template <class Visit>
  void for_each(Visit visit);
  void accept(std::unique_ptr<fabric::Channel> channel, ConstBytes greeting);

  std::mutex mutex_;
  std::map<uint32_t, std::shared_ptr<Qp>> queue_pairs_;
  uint32_t last_index_ = 0;

  std::mutex listener_mutex_;  // apart, as accept() runs under a lock that listening takes
  std::unique_ptr<fabric::Listener> listener_;
  fabric::Address listening_at_;  // a forked child has another address, and listens anew
};

}  // namespace softdpu::verbs::device
