// SPDX-License-Identifier: Apache-2.0
#include "nvme/controller/backing_file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <linux/fs.h>
#include <sys/ioctl.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "base/inject/faults.hpp"
#include "base/os/signals.hpp"
#include "doca/sta/direct_drive.hpp"
#include "nvme/controller/drive_faults.hpp"
#include "nvme/controller/volatile_cache.hpp"

namespace softdpu::nvme {
namespace {

constexpr std::chrono::milliseconds slow_call{10}, wary_time{500};
constexpr uint64_t trial_punch = 1 << 20;

Refusal refusal_to_open(const std::string& path, int error) {
  const auto because = [&](doca_error_t code, const char* reason) {
    return Refusal{code, fmt::format("cannot open {}: {}", path, reason)};
  };
  switch (error) {
    case ENOENT:
    case ENOTDIR: return because(DOCA_ERROR_NOT_FOUND, std::strerror(error));
    case EACCES:
    case EPERM:
    case EROFS: return because(DOCA_ERROR_NOT_PERMITTED, std::strerror(error));
    case EBUSY: return because(DOCA_ERROR_IN_USE, "it is mounted, or in use by another program");
    default: return because(DOCA_ERROR_OPERATING_SYSTEM, std::strerror(error));
  }
}

bool is_in_memory(const Fd& file) {
  struct statfs system {};
  return fstatfs(file.get(), &system) == 0 &&
         (system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC);
}

uint32_t own_block_size(const Fd& file, bool is_device) {
  int sector = 0;
  if (is_device) ioctl(file.get(), BLKSSZGET, &sector);
  return std::clamp(sector, 512, 4096);
}

bool are_one_file(const Fd& one, const Fd& other) {
  struct stat first {
  }, second{};
  return fstat(one.get(), &first) == 0 && fstat(other.get(), &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/// A block device says EINVAL for a range that is not aligned to its own blocks.
bool is_unsupported(int error) { return error == EOPNOTSUPP || error == ENOSYS || error == EINVAL; }

/// Gives the status of an injected fault, or 0.
StatusCode await_turn(const char* kind, const DriveCommand& command, const WriteOrder::Turn& turn) {
  if (const StatusCode injected = DriveFault::of(kind, command).wait_and_strike()) return injected;
  turn.wait();
  return NVME_SC_SUCCESS;
}

template <class SystemCall>
int error_of(SystemCall call) {
  return TEMP_FAILURE_RETRY(call()) == 0 ? 0 : errno;
}

}  // namespace

StatusCode status_for_error(int error, bool reading) {
  constexpr StatusCode media = NVME_SCT_MEDIA << NVME_SCT_SHIFT;
  switch (error) {
    case 0: return NVME_SC_SUCCESS;
    case ENOSPC:
    case EDQUOT:
    case EFBIG: return do_not_retry(NVME_SC_CAP_EXCEEDED);
    case EROFS:
    case EPERM: return do_not_retry(NVME_SC_NS_WRITE_PROTECTED);
    case EFAULT: return do_not_retry(NVME_SC_DATA_XFER_ERROR);
    case ENOMEM:
    case ECANCELED: return NVME_SC_INTERNAL;
    default: return do_not_retry(media | (reading ? NVME_SC_READ_ERROR : NVME_SC_WRITE_FAULT));
  }
}

std::variant<std::unique_ptr<BackingFile>, Refusal> BackingFile::open(const std::string& path,
                                                                      uint32_t block_size,
                                                                      bool read_only) {
  const auto refuse = [&](doca_error_t code, const std::string& reason) {
    return Refusal{code, fmt::format("cannot serve {}: {}", path, reason)};
  };
  if (block_size != 0 && !is_block_size(block_size)) {
    return refuse(
        DOCA_ERROR_INVALID_VALUE,
        fmt::format("the block size is {}, but must be 512, 1024, 2048 or 4096", block_size));
  }
  // Looked at first, since merely opening a pipe or a character device has effects.
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0) return refusal_to_open(path, errno);
  const bool is_device = S_ISBLK(facts.st_mode);
  if (!is_device && !S_ISREG(facts.st_mode)) {
    return refuse(DOCA_ERROR_INVALID_VALUE, S_ISDIR(facts.st_mode)
                                                ? "it is a directory"
                                                : "it is not a regular file or a block device");
  }
  const auto open_with = [&](int flags) {
    return Fd::try_open([&] { return ::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY); });
  };
  Fd file = open_with(read_only ? O_RDONLY : O_RDWR | (is_device ? O_EXCL : 0));
  if (!file) return refusal_to_open(path, errno);
  Fd for_flushes;
  if (!read_only) {
    for_flushes = open_with(O_RDONLY);
    if (!for_flushes) return refusal_to_open(path, errno);
    if (!are_one_file(file, for_flushes)) return refuse(DOCA_ERROR_IN_USE, "it is being replaced");
  }

  if (flock(file.get(), (read_only ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK)
      return refuse(DOCA_ERROR_IN_USE, "it is in use: another target or namespace has it locked");
    return refuse(DOCA_ERROR_OPERATING_SYSTEM,
                  fmt::format("it cannot be locked: {}", std::strerror(errno)));
  }
  if (block_size == 0) block_size = own_block_size(file, is_device);
  const off_t size = lseek(file.get(), 0, SEEK_END);
  if (size < 0) return refusal_to_open(path, errno);
  if (size < block_size) {
    return refuse(DOCA_ERROR_INVALID_VALUE,
                  fmt::format("it is too small: {} bytes, and a block is {}", size, block_size));
  }
  const Shape shape{block_size, static_cast<uint64_t>(size) / block_size, read_only,
                    !is_device && is_in_memory(file), is_device};
  return std::make_unique<BackingFile>(std::move(file), std::move(for_flushes), shape);
}

BackingFile::BackingFile(Fd file, Fd for_flushes, Shape shape)
    : file_(std::move(file)),
      for_flushes_(std::move(for_flushes)),
      shape_(shape),
      lost_(file_, shape.is_device ? 0 : shape.blocks * shape.block_size, order_) {}

BackingFile::~BackingFile() { VolatileCache::write_back(*this); }

StatusCode BackingFile::check(uint64_t lba, uint64_t blocks, bool changes) const {
  if (changes && shape_.read_only) return do_not_retry(NVME_SC_NS_WRITE_PROTECTED);
  if (lba > shape_.blocks || blocks > shape_.blocks - lba) return do_not_retry(NVME_SC_LBA_RANGE);
  return NVME_SC_SUCCESS;
}

WriteOrder::Turn BackingFile::take_turn(Extent extent) {
  lost_.look();
  return {order_, extent};
}

void BackingFile::end_write(Extent written) {
  lost_.look();
  if (written.length() != 0) lost_.record_rewritten(written);
}

int BackingFile::allocate(int mode, Extent extent) {
  if (extent.length() == 0) return 0;
  slow_calls_under_way.fetch_add(1, std::memory_order_relaxed);
  const int error = error_of([&] {
    return fallocate(descriptor(), mode | FALLOC_FL_KEEP_SIZE, extent.start, extent.length());
  });
  slow_calls_under_way.fetch_sub(1, std::memory_order_relaxed);
  return error;
}

int BackingFile::punch(Extent extent) {
  if (!can_punch_.load(std::memory_order_relaxed)) return 0;  // a discard is only advice
  const int error = allocate(FALLOC_FL_PUNCH_HOLE, extent);
  if (error == 0 || !shape_.is_device) return is_unsupported(error) ? 0 : error;
  // Linux drops a device's cached blocks, dirty ones too, before it learns that the device refuses.
  if (error == EOPNOTSUPP) can_punch_.store(false, std::memory_order_relaxed);
  return zero(extent);
}

int BackingFile::zero(Extent extent) {
  // fallocate() would leave a file that was cut short as short as it is.
  const int error = lost_.any() ? EOPNOTSUPP : allocate(FALLOC_FL_ZERO_RANGE, extent);
  if (!is_unsupported(error)) return error;
  static std::array<std::byte, 64 << 10> zeros;  // not const: it takes no room in the library
  for (uint64_t at = extent.start; at < extent.end;) {
    const ssize_t written =
        pwrite(descriptor(), zeros.data(), std::min<uint64_t>(zeros.size(), extent.end - at), at);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return written == 0 ? EIO : errno;
    at += written;
  }
  return 0;
}

StatusCode BackingFile::discard(const DriveCommand& command, IsWanted is_wanted) {
  if (const StatusCode refused = check(command.first, command.count, true)) return refused;
  const WriteSignalGuard guard;
  const Extent extent = extent_of(command.first, command.count);
  const WriteOrder::Turn turn = take_turn(extent);
  if (const StatusCode injected = await_turn("discard", command, turn)) return injected;
  if (!is_wanted()) return NVME_SC_ABORT_REQ;
  const auto changing = VolatileCache::before_change(*this, extent);
  // A small part first, since what a device refuses to punch has to be overwritten.
  const uint64_t middle =
      shape_.is_device ? std::min(extent.end, extent.start + trial_punch) : extent.end;
  const int error = punch({extent.start, middle});
  return status_for_error(error ? error : punch({middle, extent.end}), false);
}

StatusCode BackingFile::write_zeroes(const DriveCommand& command, bool deallocate,
                                     IsWanted is_wanted) {
  if (const StatusCode refused = check(command.first, command.count, true)) return refused;
  const WriteSignalGuard guard;
  const Extent extent = extent_of(command.first, command.count);
  const WriteOrder::Turn turn = take_turn(extent);
  if (const StatusCode injected = await_turn("write", command, turn)) return injected;
  if (!is_wanted()) return NVME_SC_ABORT_REQ;
  const auto changing = VolatileCache::before_change(*this, extent);
  const bool punched = deallocate && !lost_.any() && allocate(FALLOC_FL_PUNCH_HOLE, extent) == 0;
  const int error = punched ? 0 : zero(extent);
  end_write(error ? Extent{} : extent);
  return status_for_error(error, false);
}

StatusCode BackingFile::flush(uint32_t nsid) {
  if (shape_.read_only) return NVME_SC_SUCCESS;
  if (const StatusCode injected = DriveFault::of("flush", {nsid, 0, 0}).wait_and_strike())
    return injected;
  slow_calls_under_way.fetch_add(1, std::memory_order_relaxed);
  const int error = sync();
  slow_calls_under_way.fetch_sub(1, std::memory_order_relaxed);
  return status_for_error(error, false);
}

int BackingFile::sync() {
  VolatileCache::write_back(*this);
  const Lock lock(sync_mutex_);
  if (const int error = error_of([&] { return fdatasync(for_flushes_.checked()); }))
    sync_error_ = error;
  return sync_error_;
}

ssize_t BackingFile::write_durably(std::span<const iovec> pieces, uint64_t offset) {
  const Lock lock(sync_mutex_);
  const ssize_t written = pwritev2(descriptor(), pieces.data(), pieces.size(), offset, RWF_DSYNC);
  if (written >= 0) return written;
  // This write's own data is lost, even where the file system keeps no record of that for sync().
  if (errno == EIO) sync_error_ = EIO;
  return -errno;
}

bool BackingFile::expects_delay(Clock::time_point now) const {
  return slow_calls_under_way.load(std::memory_order_relaxed) != 0 ||
         now < slow_until_.load(std::memory_order_relaxed);
}

void BackingFile::record_duration(Clock::time_point start, Clock::time_point end) {
  if (end - start >= slow_call) slow_until_.store(end + wary_time, std::memory_order_relaxed);
}

}  // namespace softdpu::nvme
