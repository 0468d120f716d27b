// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/comch/data/consumer.hpp"
#include "doca/comch/data/producer.hpp"

namespace softdpu::comch {

/// A doca_comch_msgq: producers and consumers that share a device in place of a connection.
class MessageQueue final : public Object {
 public:
  static constexpr Kind kind{"Comch MsgQ"};

  explicit MessageQueue(const core::Device& device);

  Status set_dpa(Link::Role role, core::DpaLink& dpa);
  Status set_limit(Link::Role role, uint32_t most);

  void start();
  Status stop();
  Status prepare_destroy() { return stop(); }

  Result<std::unique_ptr<Producer>> create_producer();
  Result<std::unique_ptr<Consumer>> create_consumer();

 private:
  class Loop;

  /// The settings for producers, or for consumers.
  struct RoleSettings {
    uint32_t most = 0;
    core::DpaLink::Use dpa;
  };

  const RoleSettings& settings_of(Link::Role role) const {
    return role_settings_[static_cast<size_t>(role)];
  }
  RoleSettings& settings_of(Link::Role role) { return role_settings_[static_cast<size_t>(role)]; }
  Status require_stopped() const;
  Result<uint32_t> take_id(Link::Role role);

  const std::shared_ptr<core::Nic> nic_;
  std::array<RoleSettings, 2> role_settings_;
  std::shared_ptr<Loop> loop_;  // while started
};

}  // namespace softdpu::comch
