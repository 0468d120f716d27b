// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>

#include "nvme/target/connection.hpp"

namespace softdpu::nvmf::target {

/// A host's admin queue. STA has no part in it: it is an ordinary verbs queue pair.
/// It runs one command at a time, and has one work request in flight for it.
class AdminQueue final : public Connection {
 public:
  /// Accepts the connection. It takes `id` only if it succeeds.
  AdminQueue(Shared& shared, CmId& id, const QueueRequest& request);

  int fd() const { return endpoint_.fd(); }
  /// Call it when fd() is readable.
  void serve();
  void close() override;

 private:
  struct Arrival {
    uint64_t slot;
    uint32_t size;
  };
  /// What the work request in flight is for.
  enum class Step { none, fetching, writing, responding };

  std::byte* capsule(uint64_t slot) const;
  std::byte* scratch() const { return capsule(queue_.entries()); }
  void post_receive(uint64_t slot);
  void post(Step step, uint32_t length);

  void complete(const ibv_wc& work);
  void begin(Arrival arrival);
  void connect(Bytes data);
  void respond(Reply reply);
  void continue_response();

  CmId id_;
  Endpoint endpoint_;
  const Address port_;
  std::shared_ptr<Controller> controller_;

  std::deque<Arrival> waiting_;  // each holds its receive buffer, which bounds their number
  uint32_t entries_, head_ = 0;
  Step step_ = Step::none;
  Command command_{};
  Reply reply_;
  uint32_t written_ = 0;  // of reply_.data
};

}  // namespace softdpu::nvmf::target
