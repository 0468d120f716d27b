// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/data/tx_channel_cache.hpp"

namespace softdpu::comch {

void TxChannelCache::open(Link& link, std::shared_ptr<fabric::PollSet> poll_set) {
  link_ = &link;
  poll_set_ = std::move(poll_set);
}

void TxChannelCache::clear() {
  for (const std::shared_ptr<TxChannel>& tx : tx_channels_) tx->stop_serving(poll_set_);
  tx_channels_.clear();
  last_ = nullptr;
}

void TxChannelCache::flush() const {
  for (const std::shared_ptr<TxChannel>& tx : tx_channels_) tx->flush();
}

Status TxChannelCache::turn_to(uint32_t consumer_id) {
  for (const std::shared_ptr<TxChannel>& tx : tx_channels_) {
    last_ = tx.get();
    if (tx->consumer_id() == consumer_id && !tx->closed()) return {};
  }
  last_ = nullptr;
  std::erase_if(tx_channels_, [this](const std::shared_ptr<TxChannel>& tx) {
    if (!tx->closed()) return false;
    tx->run();  // which finishes its sends, so that none needs it any more
    tx->stop_serving(poll_set_);
    return true;
  });
  Result<std::shared_ptr<TxChannel>> tx = link_->tx_channel_to(consumer_id);
  SOFTDPU_TRY(tx);
  tx_channels_.reserve(tx_channels_.size() + 1);
  (*tx)->serve(poll_set_);
  last_ = tx_channels_.emplace_back(std::move(*tx)).get();
  return {};
}

}  // namespace softdpu::comch
