// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include "nvme/host/queue.hpp"

namespace softdpu::nvmf::host {

/// Lets many threads each run a command on one queue and wait for it. Each polls for all at first;
/// of those that wait longer, one goes on polling and the others sleep. Once the queue has failed,
/// every call throws that failure.
class SharedQueue {
 public:
  explicit SharedQueue(std::unique_ptr<Queue> queue);

  /// Sends `from`, or fills `to` if the command succeeds. Either fits a slot's buffer.
  Status execute(const Command& command, Bytes from = {}, std::span<std::byte> to = {});

 private:
  struct Place {
    bool is_awaited = false, is_asleep = false;
    Status status{};
    std::condition_variable changed;
  };

  void await(Slot slot, std::unique_lock<std::mutex>& lock);
  void poll_until_answered(Slot slot, std::unique_lock<std::mutex>& lock);
  void collect();
  void fail();

  std::mutex mutex_;  // guards the rest, but for a slot's buffer, which is its taker's
  const std::unique_ptr<Queue> queue_;
  std::vector<Place> places_;  // by slot
  std::vector<Slot> free_;
  std::condition_variable freed_;
  bool has_poller_ = false;
  uint64_t answers_ = 0;
  std::exception_ptr failure_;
};

}  // namespace softdpu::nvmf::host
