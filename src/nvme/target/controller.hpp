// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>

#include "nvme/fabrics/address.hpp"
#include "nvme/target/capsules.hpp"

namespace softdpu::nvmf::target {

/// What one host sees of the subsystem, or of discovery, for as long as its admin queue lasts.
class Controller {
 public:
  static constexpr uint32_t version = 0x01'04'00;
  static constexpr uint8_t event_requests = 4;

  /// `port` is the address that the host connected to.
  Controller(const Subsystem& subsystem, uint16_t id, ConnectRequest request, const Address& port);
  ~Controller() { end_attachments(); }
  Controller(const Controller&) = delete;

  uint16_t id() const { return id_; }
  const std::string& host_nqn() const { return request_.host_nqn; }
  bool is_discovery() const { return request_.subsystem_nqn == NVME_DISC_SUBSYS_NAME; }
  /// Zero if the host has turned it off.
  std::chrono::milliseconds keep_alive() const;

  /// Runs any admin command but Connect. There is no reply to one that waits for an event.
  std::optional<Reply> execute(const Command& command);
  /// Answers the Connect of an I/O queue.
  Parsed<std::shared_ptr<Attachment>> attach(const ConnectRequest& request);

 private:
  /// The flush that a shutdown asks for. One runs at a time, so that a host cannot pile them up.
  struct ShutdownFlush : std::enable_shared_from_this<ShutdownFlush> {
    void request(const Subsystem& subsystem);

    bool running = false;
    bool outdated = false;  // the running one began before the latest request
    std::optional<Status> outcome;
  };

  std::optional<Reply> dispatch(const Command& command);
  Reply access_property(const Command& command);
  uint64_t property(uint32_t offset) const;
  void configure(uint32_t configuration);
  bool is_shutting_down() const { return NVME_GET(configuration_, CC_SHN) != NVME_CC_SHN_NONE; }
  void end_attachments();

  // Each of these is in a file of its name.
  Reply identify(const Command& command) const;
  Reply log_page(const Command& command) const;
  Reply feature(const Command& command);

  const Subsystem& subsystem_;
  const uint16_t id_;
  const ConnectRequest request_;
  const Address port_;

  uint32_t configuration_ = 0;
  bool ready_ = false, failed_ = false;
  const std::shared_ptr<ShutdownFlush> flush_ = std::make_shared<ShutdownFlush>();

  uint32_t keep_alive_ms_;
  std::map<uint8_t, uint32_t> features_;
  uint8_t held_event_requests_ = 0;
  std::map<uint16_t, std::shared_ptr<Attachment>> attachments_;  // by queue id
};

/// Makes a controller for each admin Connect, and finds it again for the host's I/O queues.
class Controllers {
 public:
  explicit Controllers(const Subsystem& subsystem) : subsystem_(subsystem) {}

  Parsed<std::shared_ptr<Controller>> create(const ConnectRequest& request, const Address& port);
  Parsed<std::shared_ptr<Attachment>> attach(const ConnectRequest& request);

 private:
  const Subsystem& subsystem_;
  std::map<uint16_t, std::weak_ptr<Controller>> by_id_;  // their admin queues own them
  uint16_t last_id_ = 0;
};

}  // namespace softdpu::nvmf::target
