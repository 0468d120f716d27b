// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <map>
#include <memory>

#include "base/os/mutex.hpp"
#include "fabric/process/listener.hpp"

namespace softdpu::verbs::device {

class Qp;

/// Owns this process's queue pairs, numbers them, and connects each caller to the one it names.
class QpNumbers {
 public:
  QpNumbers();
  static QpNumbers& get();

  void assign(const std::shared_ptr<Qp>& qp);
  void release(const Qp& qp);

 private:
  void accept(std::unique_ptr<fabric::Channel> channel, ConstBytes private_data);

  Mutex mutex_;
  std::map<uint32_t, std::shared_ptr<Qp>> queue_pairs_ SOFTDPU_GUARDED_BY(mutex_);
  uint32_t last_index_ SOFTDPU_GUARDED_BY(mutex_) = 0;

  Mutex listener_mutex_;  // apart, as accept() runs under a lock that listening takes
  std::unique_ptr<fabric::Listener> listener_ SOFTDPU_GUARDED_BY(listener_mutex_);
  // a forked child has another address, and listens anew
  fabric::Address listening_at_ SOFTDPU_GUARDED_BY(listener_mutex_);
};

}  // namespace softdpu::verbs::device
