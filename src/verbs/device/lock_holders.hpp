// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

#include "fabric/memory/region.hpp"
#include "fabric/progress/endpoint.hpp"

namespace softdpu::verbs::device {

/// A queue pair's right to use fabric::Guard::lock, under its own lock. A deregistration passes
/// the locks of only those that have used it since the last one, so idle connections cost nothing.
class LockHolder {
 public:
  explicit LockHolder(fabric::Endpoint& queue_pair) : queue_pair_(queue_pair) {}
  ~LockHolder();

  /// To `bytes` of the queue pair's own side of a request.
  fabric::RegionAccess access(uint32_t lkey, AddressRange bytes, fabric::Domain domain,
                              fabric::Access wanted, fabric::MemoryClient* client = nullptr) {
    if (!listed_) [[unlikely]]
      enlist();
    return {fabric::Key{lkey},  domain, bytes.start, bytes.length, wanted, client,
            fabric::Guard::lock};
  }

  /// For a key that has just been revoked: returns once nobody has its bytes. Hold no endpoint's
  /// lock.
  static void pass_locks();

 private:
  [[gnu::cold, gnu::noinline]] void enlist();

  fabric::Endpoint& queue_pair_;
  bool listed_ = false;  // under the queue pair's lock
};

}  // namespace softdpu::verbs::device
