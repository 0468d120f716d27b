// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sys/uio.h>

#include <memory>
#include <span>
#include <string>
#include <variant>

#include "base/inject/fault_rule.hpp"
#include "base/os/fd.hpp"
#include "base/os/mutex.hpp"
#include "base/os/wait.hpp"
#include "doca/sta/nvme_format.hpp"
#include "nvme/controller/lost_blocks.hpp"

namespace softdpu::nvme {

/// The program's last word on a command that has its turn.
struct IsWanted {
  bool (*ask)(void*) = nullptr;
  void* context = nullptr;

  bool operator()() const { return !ask || ask(context); }
};

/// Why a file cannot be a namespace.
struct Refusal {
  doca_error_t code;
  std::string cause;
};

/// The status for a system call that failed with `error`.
StatusCode status_for_error(int error, bool reading);

/// A namespace: a locked file or block device, read and written through the page cache. Any thread
/// may use it. Its atomics are independent hints, so they are all relaxed.
class BackingFile {
 public:
  struct Shape {
    uint32_t block_size;
    uint64_t blocks;
    bool read_only;
    bool in_memory;  // no access to it waits for a device
    bool is_device;
  };

  /// A `block_size` of 0 stands for a device's sector size, and for 512 on a file.
  static std::variant<std::unique_ptr<BackingFile>, Refusal> open(const std::string& path,
                                                                  uint32_t block_size,
                                                                  bool read_only);
  BackingFile(Fd file, Fd for_flushes, Shape shape);
  ~BackingFile();

  int descriptor() const { return file_.get(); }
  const Shape& shape() const { return shape_; }

  /// Whether a command may read these blocks, or change them.
  StatusCode check(uint64_t lba, uint64_t blocks, bool changes) const;

  Extent extent_of(uint64_t lba, uint64_t blocks) const {
    return {lba * shape_.block_size, (lba + blocks) * shape_.block_size};
  }

  /// A write takes a turn, waits for it, and calls end_write() before it gives the turn up.
  WriteOrder::Turn take_turn(Extent extent);
  void end_write(Extent written);
  /// Whether bytes that have just been read are among those that a truncation took.
  bool has_lost(Extent extent) { return lost_.overlap(extent); }
  void record_early_end() { lost_.look(); }

  /// These block.
  StatusCode discard(const DriveCommand& command, IsWanted is_wanted);
  StatusCode write_zeroes(const DriveCommand& command, bool deallocate, IsWanted is_wanted);
  StatusCode flush(uint32_t nsid);
  /// The error number, or 0. The kernel reports lost data only once, and forgets it; we never again
  /// claim that all is on the disk.
  int sync();
  /// The bytes written, or minus the error number.
  ssize_t write_durably(std::span<const iovec> pieces, uint64_t offset);

  /// For the calls that the kernel cannot be asked to try without waiting.
  bool expects_delay(Clock::time_point now) const;
  void record_duration(Clock::time_point start, Clock::time_point end);

  std::atomic<bool> can_try_reads{true};  // RWF_NOWAIT works
  /// Syncs, and calls that hold the inode's lock. A write may wait for either.
  std::atomic<uint32_t> slow_calls_under_way{0};

 private:
  // Each returns the error number, or 0.
  int allocate(int mode, Extent extent);
  int punch(Extent extent);
  int zero(Extent extent);

  Fd file_;
  /// The kernel tells each open file of a write-back error once, through whichever call comes
  /// first. Only sync() uses this one, so no other call can take an error from it.
  Fd for_flushes_;
  Shape shape_;
  WriteOrder order_;
  LostBlocks lost_;
  std::atomic<bool> can_punch_{true};
  /// Held from a sync's start until its error is noted, as that may be another command's.
  Mutex sync_mutex_;
  int sync_error_ SOFTDPU_GUARDED_BY(sync_mutex_) = 0;
  std::atomic<Clock::time_point> slow_until_{};
};

}  // namespace softdpu::nvme
