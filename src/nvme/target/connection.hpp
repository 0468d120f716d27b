// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>

#include "nvme/fabrics/address.hpp"
#include "nvme/fabrics/rdma.hpp"
#include "nvme/target/controller.hpp"

namespace softdpu::nvmf::target {

using Log = std::function<void(const std::string& line)>;

/// What the target shares with its connections.
struct Shared {
  const Subsystem& subsystem;
  Controllers controllers;
  Log warn, note;
  uint64_t admin_commands = 0;
};

/// What an admin queue and an I/O queue have in common. Its id's `context` points at it.
class Connection {
 public:
  virtual ~Connection() = default;
  Connection(const Connection&) = delete;

  virtual void established() {}
  /// Begins to close it, if that has not begun.
  virtual void close() = 0;
  /// Then it may be destroyed.
  bool is_closed() const { return closed_; }

  /// When it is to be dropped, unless the host is heard from first.
  Clock::time_point deadline() const { return deadline_; }
  /// Drops it if that time has come.
  void expire(Clock::time_point now);
  /// Says why, and closes it.
  void drop(const std::string& reason);

 protected:
  Connection(Shared& shared, rdma_cm_id& id, const QueueRequest& request);

  QueueReply acceptance() const {
    return {.receive_size = static_cast<uint16_t>(queue_.entries())};
  }
  /// Zero waits for good.
  void wait_for_host(Clock::duration patience);
  /// Reports the refusal of a Connect, whose `data` may be of any length, and returns `reply`.
  Reply refuse(Bytes data, const Reply& reply) const;

  Shared& shared_;
  const QueueRequest queue_;
  std::string name_;  ///< for the log
  bool closed_ = false;

 private:
  Clock::time_point deadline_;
  bool overdue_ = false;
};

}  // namespace softdpu::nvmf::target
