// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/call.hpp"
#include "base/util/address_range.hpp"

namespace softdpu {

/// Counts memory that a card would pin, for as long as it exists. It warns, once in a process, when
/// the total passes what RLIMIT_MEMLOCK allows an unprivileged user. Any thread.
class LockedMemory {
 public:
  LockedMemory(Call where, AddressRange range);
  ~LockedMemory();
  LockedMemory(const LockedMemory&) = delete;
  LockedMemory& operator=(const LockedMemory&) = delete;

 private:
  uint64_t bytes_;
};

}  // namespace softdpu
