// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "base/os/mutex.hpp"
#include "fabric/channel/channel.hpp"
#include "fabric/memory/memory_service.hpp"

namespace softdpu::fabric {

/// A channel to an owner that was opened ahead of need, for the first client that wants one.
struct SpareChannel {
  Mutex mutex;
  std::unique_ptr<Channel> channel SOFTDPU_GUARDED_BY(mutex);
};

/// Some bytes of Domain::pci in another process.
struct OwnedSpot {
  Address owner;
  Key key;
  uint64_t address;
  SpareChannel& spare;
};

/// Asks other processes for the accesses that cannot be made directly, and never waits for them. A
/// call that gives AccessError::pending must be made again with the same arguments, and no other
/// before it, unless cancel() comes between.
class MemoryClient {
 public:
  /// `endpoint` runs when an owner has answered, and its lock guards the client. Without an
  /// endpoint, the caller polls.
  explicit MemoryClient(Endpoint* endpoint) : endpoint_(endpoint) {}

  AccessError read(OwnedSpot spot, Bytes to);
  AccessError write(OwnedSpot spot, ConstBytes from);
  /// Each of `ops` is for the word after that of the one before. `before` is of the last.
  AccessError apply(OwnedSpot spot, std::span<const AtomicOp> ops, uint64_t& before);

  /// The halves of write(). More writes to the same owner may be posted before the oldest ends.
  AccessError post_write(OwnedSpot spot, ConstBytes from);
  AccessError end_oldest_write();

  bool is_busy() const { return asked_ || moved_ != 0 || !posted_.empty(); }
  /// Forgets what is under way, and hangs up.
  void cancel();

 private:
  struct PostedWrite {
    Sequence last_fragment;
    bool source_was_missing;
  };

  bool reach(const OwnedSpot& spot);
  AccessError ask(const OwnedSpot& spot, const memory_protocol::Request& request,
                  ConstBytes payload);
  AccessError take_reply(Bytes to);
  AccessError end_request(AccessError outcome);

  Endpoint* const endpoint_;
  std::vector<std::unique_ptr<Channel>> channels_;  // one for each owner
  Channel* channel_ = nullptr;                      // that of what is under way
  std::deque<PostedWrite> posted_;
  // Of the request under way.
  bool asked_ = false;
  bool destination_is_missing_ = false;
  uint64_t moved_ = 0;
};

}  // namespace softdpu::fabric
