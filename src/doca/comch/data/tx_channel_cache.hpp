// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <vector>

#include "doca/comch/data/link.hpp"
#include "doca/comch/data/tx_channel.hpp"

namespace softdpu::comch {

/// The TxChannels that a started producer has sent on. Its pollers run them.
class TxChannelCache {
 public:
  ~TxChannelCache() { clear(); }

  void open(Link& link, std::shared_ptr<fabric::PollSet> poll_set);
  /// No send may be in flight.
  void clear();

  /// The TxChannel to a running consumer. Fails as Link::tx_channel_to() does.
  Result<TxChannel*> to(uint32_t consumer_id) {
    if (last_ && last_->consumer_id() == consumer_id && !last_->closed()) [[likely]]
      return last_;
    SOFTDPU_TRY(turn_to(consumer_id));
    return last_;
  }
  void flush() const;

 private:
  [[gnu::noinline]] Status turn_to(uint32_t consumer_id);

  Link* link_ = nullptr;
  std::shared_ptr<fabric::PollSet> poll_set_;
  std::vector<std::shared_ptr<TxChannel>> tx_channels_;
  TxChannel* last_ = nullptr;  // the one that to() gave last
};

}  // namespace softdpu::comch
