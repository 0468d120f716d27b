// SPDX-License-Identifier: Apache-2.0
#include "nvme/controller/write_order.hpp"

#include <algorithm>

namespace softdpu::nvme {

WriteOrder::Turn::Turn(WriteOrder& order, Extent extent) : order_(&order) {
  const Lock lock(order.mutex_);
  ticket_ = ++order.tickets_;
  order.changes_.push_back({ticket_, extent});
  order.count_.store(order.changes_.size());
  must_wait_ = order.is_behind_another(ticket_);
}

WriteOrder::Turn::~Turn() {
  if (!order_) return;
  const Lock lock(order_->mutex_);
  order_->changes_.erase(order_->find(ticket_));
  order_->count_.store(order_->changes_.size());
  order_->left_.notify_all();
}

void WriteOrder::Turn::wait() const {
  if (!must_wait_) return;
  Lock lock(order_->mutex_);
  order_->left_.wait(lock, [this]() SOFTDPU_REQUIRES(order_->mutex_) {
    return !order_->is_behind_another(ticket_);
  });
}

bool WriteOrder::Turn::is_behind() const {
  if (!must_wait_) return false;
  const Lock lock(order_->mutex_);
  return order_->is_behind_another(ticket_);
}

void WriteOrder::Turn::swap(Turn& other) noexcept {
  std::swap(order_, other.order_);
  std::swap(ticket_, other.ticket_);
  std::swap(must_wait_, other.must_wait_);
}

std::vector<WriteOrder::Change>::iterator WriteOrder::find(uint64_t ticket) {
  return std::ranges::lower_bound(changes_, ticket, {}, &Change::ticket);
}

bool WriteOrder::is_behind_another(uint64_t ticket) {
  const auto own = find(ticket);
  return std::any_of(changes_.begin(), own,
                     [&](const Change& earlier) { return earlier.extent.overlaps(own->extent); });
}

}  // namespace softdpu::nvme
