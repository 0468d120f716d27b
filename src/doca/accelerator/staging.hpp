// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>

#include "doca/accelerator/workers.hpp"
#include "doca/core/memory/sgl.hpp"

namespace softdpu::accelerator {

/// The first `length` bytes of a list as one span, which the libraries need: the program's own
/// memory if they lie together there, and otherwise a copy.
class Staging {
 public:
  Staging(const core::Sgl& list, uint64_t length, bool must_copy = false);

  /// In the program's memory, they are good only under hold().
  Bytes bytes() const { return bytes_; }
  /// False if the mmap has stopped.
  bool hold(core::MmapHold& hold) const;

  /// These wait for the owner of an import if they must, and only a worker may: so `workers` is
  /// null only for a list with no import.
  Status gather(Workers* workers) const { return move(core::Use::read, bytes_.size(), workers); }
  Status scatter(uint64_t length, Workers* workers) const {
    return move(core::Use::write, length, workers);
  }

 private:
  Status move(core::Use use, uint64_t length, Workers* workers) const;

  const core::Sgl& list_;
  std::unique_ptr<std::byte[]> copy_;  // takes memory only as it is written
  Bytes bytes_;
};

}  // namespace softdpu::accelerator
