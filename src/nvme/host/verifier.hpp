// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdlib>

#include "nvme/fabrics/capsule.hpp"
#include "nvme/fabrics/system.hpp"
#include "nvme/host/transfer.hpp"

namespace softdpu::nvmf::host {

/// Makes the data that a verifying run writes, and checks what it reads.
///
/// Each 512 bytes carry a stamp: their offset, the run and the version of the write, from which
/// the rest follows. So a later run can check them, and a fault shows whose data took their place.
/// The extent is cut into units of one command each, with a byte of state for each.
class Verifier {
 public:
  /// A run that writes checks its own data only. One that does not checks what others left.
  Verifier(Extent extent, uint32_t unit_size, bool writes);

  /// Commands for one unit must not overlap, or their order would be unknown.
  bool is_busy(uint64_t unit) const { return units_.get()[unit] & busy; }
  void acquire(uint64_t unit) { units_.get()[unit] |= busy; }
  void release(uint64_t unit) { units_.get()[unit] &= ~busy; }
  bool is_written(uint64_t unit) const { return version(unit) != 0; }

  void fill(uint64_t unit, std::byte* data);
  /// Poisons a buffer, so that a read which brings nothing cannot pass on what was there before.
  void poison(std::byte* data) const;
  /// Throws at the first wrong byte.
  void check(uint64_t unit, const std::byte* data);

  uint64_t verified_bytes() const { return verified_; }
  uint64_t unchecked_bytes() const { return unchecked_; }

 private:
  static constexpr uint8_t busy = 0x80;
  uint8_t version(uint64_t unit) const { return units_.get()[unit] & ~busy; }

  const Extent extent_;
  const uint32_t unit_size_;
  const bool writes_;
  const uint64_t run_;
  Owned<uint8_t, std::free> units_;  // from calloc, so only the pages in use cost memory
  uint64_t verified_ = 0, unchecked_ = 0;
};

}  // namespace softdpu::nvmf::host
