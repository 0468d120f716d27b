// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

#include "fabric/memory/memory_client.hpp"
#include "fabric/memory/region.hpp"
#include "verbs/device/lock_holders.hpp"
#include "verbs/sge_list.hpp"

namespace softdpu::verbs::device {

/// Copies between the lists of one half of a queue pair and its ring, under the queue pair's lock.
class SgeCopier {
 public:
  SgeCopier(fabric::Endpoint& queue_pair, LockHolder& holder)
      : client(&queue_pair), holder_(holder) {}

  /// These begin `offset` bytes into the list, which must be long enough, and check each key that
  /// they use. After AccessError::pending, call again with the same arguments.
  fabric::AccessError gather(SgeList list, fabric::Domain domain, uint64_t offset, Bytes to);
  fabric::AccessError scatter(SgeList list, fabric::Domain domain, uint64_t offset,
                              ConstBytes from);
  void cancel();

  /// A library drives the queue pair, and reports in its own terms.
  void silence() { silent_ = true; }

  fabric::MemoryClient client;  // for memory that another process holds

 private:
  template <class Span, class Copy>
  fabric::AccessError for_each_piece(SgeList list, fabric::Domain domain, fabric::Access wanted,
                                     uint64_t offset, Span bytes, Copy copy);
  template <class Span, class Copy>
  [[gnu::noinline]] fabric::AccessError split_into_pieces(SgeList list, uint64_t offset, Span bytes,
                                                          Copy copy_piece);
  [[gnu::cold, gnu::noinline]] void report_unmapped(AddressRange bytes) const;

  LockHolder& holder_;
  size_t copied_ = 0;  // of a call that is pending
  bool silent_ = false;
};

}  // namespace softdpu::verbs::device
