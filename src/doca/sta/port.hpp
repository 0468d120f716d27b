// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <vector>

#include "doca/core/device/device.hpp"
#include "doca/sta/counters.hpp"
#include "doca/sta/limits.hpp"
#include "verbs/provider.hpp"

namespace softdpu::sta {

class Connection;

/// A device that the engine takes connections on. Under the engine's lock.
class Port {
 public:
  Port(Engine& engine, std::shared_ptr<core::Nic> nic, uint16_t id);

  const core::Nic& nic() const { return *nic_; }
  const std::string& name() const { return nic_->info().name; }
  uint16_t id() const { return receiver.port; }

  /// As the engine starts and stops. The rest is for the time between. open() throws if it fails.
  /// `wake` is raised if the device fails.
  void open(std::span<std::byte> staging, std::shared_ptr<EventFd> wake);
  void close();

  uint32_t staging_key() const { return staging_->lkey; }
  uint8_t most_reads() const { return most_reads_; }
  bool is_iwarp() const { return nic_->context()->device->transport_type == IBV_TRANSPORT_IWARP; }
  bool can_invalidate() const { return can_invalidate_; }
  bool has_failed() const { return failed_.load(std::memory_order_relaxed); }

  /// Throws if it fails.
  verbs::Owned<ibv_mr> register_memory(std::span<std::byte> memory,
                                       unsigned access = IBV_ACCESS_LOCAL_WRITE) const;

  /// A connection is in `connections` from its construction to its destruction.
  std::optional<uint16_t> vacant_slot() const;
  std::array<Connection*, limits::qps_per_device> connections{};

  /// Made on first need. Throws if that fails.
  ibv_cq* queue_for(uint16_t slot);
  const std::vector<verbs::Owned<ibv_cq>>& queues() const { return queues_; }

  /// Makes descriptor() readable at the next completion.
  void arm() const;
  int descriptor() const { return channel_->fd; }
  void acknowledge_events() const;

  ExecutionUnit receiver, transmitter;
  uint32_t passed_up = 0;

 private:
  std::shared_ptr<core::Nic> nic_;
  verbs::Owned<ibv_mr> staging_;
  verbs::Owned<ibv_comp_channel> channel_;
  std::vector<verbs::Owned<ibv_cq>> queues_;
  uint8_t most_reads_ = 0;
  bool can_invalidate_ = false;
  std::atomic<bool> failed_{false};  // set by the thread that reads the device's events
  std::unique_ptr<core::AsyncEvents::Subscription> events_;
};

}  // namespace softdpu::sta
