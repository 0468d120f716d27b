// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/qp_numbers.hpp"

#include <pthread.h>

#include "base/util/immortal.hpp"
#include "fabric/process/routes.hpp"
#include "verbs/device/queue_pair.hpp"
#include "verbs/device/rules.hpp"

namespace softdpu::verbs::device {

QpNumbers::QpNumbers() {
  pthread_atfork(
      [] { get().mutex_.lock(); }, [] { get().mutex_.unlock(); },
      [] {
        get().mutex_.unlock();
        std::construct_at(&get().listener_mutex_);  // its holder, if any, did not come along
      });
}

QpNumbers& QpNumbers::get() {
  static Immortal<QpNumbers> numbers;
  return *numbers;
}

void QpNumbers::assign(const std::shared_ptr<Qp>& qp) {
  fabric::join_own_node();
  const fabric::Address self = fabric::self();
  if (const Lock lock(listener_mutex_); listening_at_ != self) {
    listener_ = fabric::Listener::open(
        std::string(protocol::port),
        [this](auto channel, auto private_data) { accept(std::move(channel), private_data); });
    listening_at_ = self;
  }

  constexpr uint32_t last = (1U << qp_index_bits) - 1;
  const Lock lock(mutex_);
  for (uint32_t tried = 0; tried < last; ++tried) {
    last_index_ = last_index_ % last + 1;
    qp->handle = qp->qp_num = static_cast<uint32_t>(self.number) << qp_index_bits | last_index_;
    if (queue_pairs_.try_emplace(qp->qp_num, qp).second) return;
  }
  refuse(ENOMEM, rules::verbs_value_in_range, "the process already has {} queue pairs", last);
}

void QpNumbers::release(const Qp& qp) {
  const Lock lock(mutex_);
  queue_pairs_.erase(qp.qp_num);
}

void QpNumbers::accept(std::unique_ptr<fabric::Channel> channel, ConstBytes private_data) {
  protocol::PrivateData addressing{};
  if (private_data.size() != sizeof addressing) return;
  std::memcpy(&addressing, private_data.data(), sizeof addressing);
  Lock lock(mutex_);
  const auto found = queue_pairs_.find(addressing.to_qp);
  if (found == queue_pairs_.end() || found->second->birth.inherited()) return;
  const std::shared_ptr<Qp> qp = found->second;
  lock.unlock();
  qp->offer(std::move(channel), addressing);
}

}  // namespace softdpu::verbs::device
