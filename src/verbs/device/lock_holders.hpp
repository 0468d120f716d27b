#pragma once

#include <infiniband/verbs.h>

#include "fabric/agent.hpp"
#include "fabric/region.hpp"

namespace softdpu::verbs::device {

/// A queue pair's leave to use fabric::local_bytes(), under its own lock. A deregistration passes
/// the locks of only those that have used it since the last one, so idle connections cost nothing.
class LockHolder {
 public:
  explicit LockHolder(fabric::Agent& queue_pair) : queue_pair_(queue_pair) {}
  ~LockHolder();

  std::byte* local_bytes(const ibv_sge& sge, uint64_t length, fabric::Domain domain,
                         fabric::Access wanted) {
    if (!listed_) [[unlikely]]
      enlist();
    return fabric::local_bytes(fabric::Key{sge.lkey}, domain, sge.addr, length, wanted);
  }

  /// For a key that has just been revoked: returns once nobody has its bytes. Hold no agent's lock.
  static void pass_locks();

 private:
  [[gnu::cold, gnu::noinline]] void enlist();

  fabric::Agent& queue_pair_;
  bool listed_ = false;  // under the queue pair's lock
};

}  // namespace softdpu::verbs::device
