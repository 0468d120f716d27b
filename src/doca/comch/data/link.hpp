// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <memory>

#include "base/api/status.hpp"
#include "fabric/channel/channel.hpp"

namespace softdpu::core {
class Context;
}

namespace softdpu::comch {

class TxChannel;

/// How producers find consumers: a connection's session, or a MsgQ. Thread-safe.
class Link {
 public:
  enum class Role { producer, consumer };

  virtual ~Link() = default;

  virtual Result<uint32_t> take_id(Role role) = 0;
  virtual void release_id(Role role) = 0;

  /// Opens a consumer's data channel. Null if the connection has ended.
  virtual std::unique_ptr<fabric::Channel> announce_consumer(uint32_t id,
                                                             uint32_t immediate_length) = 0;
  virtual void expire_consumer(uint32_t id) = 0;

  /// A bare AGAIN while the consumer's channel is on its way.
  virtual Result<std::shared_ptr<TxChannel>> tx_channel_to(uint32_t consumer_id) = 0;

  /// Counts a send for --fault. True if that has broken the connection, and the send is lost.
  virtual bool breaks_at_send() { return false; }

  /// With no peer to tell, a consumer runs as soon as it is started.
  virtual bool is_local() const { return false; }

  /// Whether an endpoint may start with its data path where it is.
  virtual Status require_place(Role, const core::Context&) const { return {}; }

  /// Each endpoint's own thread counts it in and out.
  std::atomic<uint32_t> started_endpoints{0};
};

}  // namespace softdpu::comch
