// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <condition_variable>
#include <utility>
#include <vector>

#include "base/os/mutex.hpp"
#include "nvme/controller/extent.hpp"

namespace softdpu::nvme {

/// Makes a file's writes, discards and zeroings land in the order in which they came, where they
/// share a block. NVMe does not ask for that, but STA gives up on commands that we still run, and
/// their hosts then write anew. Any thread may use it.
class WriteOrder {
 public:
  /// A place in the order, which is given up when the Turn goes.
  class Turn {
   public:
    Turn() = default;
    Turn(WriteOrder& order, Extent extent);
    Turn(Turn&& other) noexcept { swap(other); }
    Turn& operator=(Turn other) noexcept {
      swap(other);
      return *this;
    }
    ~Turn();

    /// Whether an earlier change to the same blocks was under way when this one came.
    bool must_wait() const { return must_wait_; }
    void wait() const;

    /// Whether wait() would wait just now.
    bool is_behind() const;

   private:
    void swap(Turn& other) noexcept;

    WriteOrder* order_ = nullptr;
    uint64_t ticket_ = 0;
    bool must_wait_ = false;
  };

  bool is_idle() const { return count_.load() == 0; }

 private:
  struct Change {
    uint64_t ticket;
    Extent extent;
  };

  std::vector<Change>::iterator find(uint64_t ticket) SOFTDPU_REQUIRES(mutex_);
  bool is_behind_another(uint64_t ticket) SOFTDPU_REQUIRES(mutex_);

  Mutex mutex_;  // `count_` may be read without it
  std::condition_variable left_;
  std::vector<Change> changes_ SOFTDPU_GUARDED_BY(mutex_);  // oldest first
  std::atomic<size_t> count_{0};
  uint64_t tickets_ SOFTDPU_GUARDED_BY(mutex_) = 0;
};

}  // namespace softdpu::nvme
