// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "nvme/host/session.hpp"
#include "nvme/host/unflushed.hpp"

namespace softdpu::nvmf::host {

/// A namespace as a disk of bytes, for many threads at once. When the target goes it reconnects,
/// and sends again what was not answered. A failure is a std::system_error.
class Disk {
 public:
  /// `note` is told of each disconnection and its outcome.
  Disk(Destination destination, std::optional<uint32_t> nsid,
       std::function<void(const std::string&)> note);

  const Namespace& space() const { return space_; }
  const Destination& destination() const { return destination_; }
  bool can_discard() const { return commands_ & NVME_CTRL_ONCS_DSM; }
  bool can_zero() const { return commands_ & NVME_CTRL_ONCS_WRITE_ZEROES; }

  enum class Durability { cached, durable };
  void read(uint64_t offset, std::span<std::byte> to);
  void write(uint64_t offset, Bytes from, Durability durability);
  void zero(uint64_t offset, uint64_t length, bool may_deallocate, Durability durability);
  /// Only whole blocks are discarded.
  void discard(uint64_t offset, uint64_t length, Durability durability);

  /// How many of the target's losses of unflushed data one client has been told of.
  using LossesSeen = std::atomic<uint64_t>;
  /// For a new client, which is told of a loss only if no other has been.
  uint64_t losses_reported() const { return losses_reported_.load(); }
  /// Also fails once for each loss.
  void flush(LossesSeen& seen);

 private:
  /// Keeps other changes off some blocks, which a change to part of a block would undo.
  class BlockLock;
  struct Blocks {
    uint64_t first, end;
  };
  using Attempt = std::function<Status(Session&)>;

  Blocks covering(uint64_t offset, uint64_t length) const;
  Blocks within(uint64_t offset, uint64_t length) const;
  void read_blocks(uint64_t first, std::span<std::byte> to);
  void write_blocks(uint64_t first, Bytes from, Durability durability);
  void flush_target();
  void run(const char* doing, const Attempt& attempt);
  std::shared_ptr<Session> current_session(Clock::time_point deadline);
  void retire(const std::shared_ptr<Session>& session, const std::string& cause);
  std::shared_ptr<Session> adopt(std::unique_ptr<Session> session);
  std::unique_ptr<Session> reconnect();

  const Destination destination_;
  const std::function<void(const std::string&)> note_;

  std::mutex mutex_;  // guards the next six
  std::condition_variable changed_;
  bool has_session_ = false;  // until the last thread has left it, even if it is retired
  bool is_reconnecting_ = false;
  std::string last_failure_;
  std::list<Blocks> locked_;
  std::shared_ptr<Session> session_;  // null once it is retired

  const Namespace space_;
  const Session::Identity identity_;
  const uint16_t commands_;
  const uint32_t longest_transfer_;
  UnflushedBlocks unflushed_;
  std::atomic<uint64_t> losses_{0}, losses_reported_{0};
};

}  // namespace softdpu::nvmf::host
