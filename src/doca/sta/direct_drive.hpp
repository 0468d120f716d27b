// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>

#include "base/api/status.hpp"
#include "base/os/fd.hpp"

namespace softdpu::sta {

/// How long a drive may hold a command. Throws Failure if SOFTDPU_STA_TIMEOUT_MS is no number.
std::chrono::milliseconds drive_timeout();

/// The controller's end of a queue pair, which the engine runs on its own thread instead of
/// polling. The engine recognises one by the address of its submission queue. Its PRP entries are
/// pointers.
class DirectDrive {
 public:
  /// The engine's hold on a drive.
  struct Release {
    void operator()(DirectDrive* drive) const;
  };
  using Claim = std::unique_ptr<DirectDrive, Release>;

  /// Null if `sq` is no such queue.
  static DirectDrive* find(const void* sq);

  /// An engine starts at the rings' first entries, so this throws Failure if the queue has had
  /// another host. From now on the drive raises `wake` whenever process() has something to post.
  Claim claim(std::shared_ptr<EventFd> wake);
  bool claimed() const { return use_.load(std::memory_order_acquire) == Use::claimed; }

  /// Reads the doorbells, starts new commands and posts the completions that are ready.
  virtual void process() = 0;

  /// Has the next process() fail the commands that an injected fault holds, as the deletion of a
  /// queue does.
  virtual void abort_unstarted() = 0;

  /// Nothing for an unknown namespace. A known one never changes.
  virtual std::optional<uint32_t> block_size(uint32_t nsid) const = 0;
  /// Blocks of another size would overrun the engine's buffers, or leave other hosts' bytes in
  /// them. An unknown namespace passes.
  Status check_block_size(uint32_t nsid, uint32_t expected) const;

 protected:
  explicit DirectDrive(const void* sq);
  ~DirectDrive();

  virtual bool has_taken_commands() const = 0;

  /// Null unless an engine has claimed it.
  const std::shared_ptr<EventFd>& wake() const { return wake_; }

 private:
  enum class Use { fresh, claimed, released };

  std::shared_ptr<EventFd> wake_;
  std::atomic<Use> use_{Use::fresh};  // the engine release-stores `released` as its last touch
};

}  // namespace softdpu::sta
