// SPDX-License-Identifier: Apache-2.0
#include "nvme/controller/operation.hpp"
#include "nvme/controller/volatile_cache.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace softdpu::nvme {
namespace {

constexpr uint32_t longest_transfer = 2 << 20;  // so that its pages fit one call's list

uint64_t prp_entry_at(uint64_t address) {
  uint64_t entry = 0;
  std::memcpy(&entry, reinterpret_cast<const void*>(address), sizeof entry);
  return entry;
}

}  // namespace

void Operation::prepare(const Submission& command, BackingFile* file) {
  file_ = file;
  command_id_ = command.command_id;
  durable_ = false;
  pieces_.clear();
  first_piece_ = 0;
  const StatusCode refused = decode(command);
  done_ = refused || (type_ == Type::flush && file_->shape().read_only);
  status_ = refused;
  if (!done_ && type_ == Type::write) turn_ = file_->take_turn(extent_);
}

StatusCode Operation::decode(const Submission& command) {
  switch (command.opcode) {
    case nvme_cmd_read: type_ = Type::read; break;
    case nvme_cmd_write: type_ = Type::write; break;
    case nvme_cmd_flush: type_ = Type::flush; break;
    default: return do_not_retry(NVME_SC_INVALID_OPCODE);
  }
  if (command.flags & (Submission::fused_flags | Submission::sgl_flags))
    return do_not_retry(NVME_SC_INVALID_FIELD);
  if (!file_) return do_not_retry(NVME_SC_INVALID_NS);
  if (type_ == Type::flush) return NVME_SC_SUCCESS;

  const uint32_t block_size = file_->shape().block_size;
  const uint32_t length = command.blocks() * block_size;
  if (length > longest_transfer) return do_not_retry(NVME_SC_INVALID_FIELD);
  if (const StatusCode refused = file_->check(command.lba, command.blocks(), type_ == Type::write))
    return refused;
  extent_ = file_->extent_of(command.lba, command.blocks());
  offset_ = extent_.start;
  durable_ = type_ == Type::write && (command.control & NVME_IO_FUA);
  return follow_prps(command, length);
}

StatusCode Operation::follow_prps(const Submission& command, uint32_t length) {
  constexpr StatusCode misaligned = do_not_retry(NVME_SC_PRP_INVALID_OFFSET);
  if (command.prp1 % sizeof(uint32_t) != 0) return misaligned;
  const uint32_t first = std::min<uint32_t>(length, page_size - command.prp1 % page_size);
  add_piece(command.prp1, first);
  length -= first;

  const bool listed = length > page_size;
  uint64_t list = command.prp2;
  if (listed && list % sizeof list != 0) return misaligned;
  while (length != 0) {
    if (listed && list == 0) return do_not_retry(NVME_SC_DATA_XFER_ERROR);
    const uint64_t entry = listed ? prp_entry_at(list) : command.prp2;
    if (entry % page_size != 0) return misaligned;
    list += sizeof list;
    if (listed && list % page_size == 0 && length > page_size) {  // a page's last entry links on
      list = entry;
      continue;
    }
    const uint32_t part = std::min(length, page_size);
    add_piece(entry, part);
    length -= part;
  }
  return NVME_SC_SUCCESS;
}

void Operation::add_piece(uint64_t address, uint32_t length) {
  if (!pieces_.empty() &&
      reinterpret_cast<uintptr_t>(pieces_.back().iov_base) + pieces_.back().iov_len == address) {
    pieces_.back().iov_len += length;
  } else {
    pieces_.push_back({reinterpret_cast<void*>(address), length});
  }
}

void Operation::try_without_blocking() {
  if (done_ || turn_.must_wait()) return;
  if (file_->shape().in_memory) return static_cast<void>(run());
  if (syncs() || (type_ == Type::read && try_cached_read())) return;
  // A write to the page cache seldom waits, and is many times quicker here than on another thread.
  const Clock::time_point start = Clock::now();
  if (file_->expects_delay(start)) return;
  run();
  file_->record_duration(start, Clock::now());
}

WriteOrder::Turn Operation::run() {
  turn_.wait();
  std::unique_lock<std::mutex> changing;
  if (type_ == Type::write) changing = VolatileCache::before_change(*file_, extent_);
  while (!done_) advance(call());
  if (durable_ && status_ == NVME_SC_SUCCESS) VolatileCache::record_durable(*file_, extent_);
  return std::move(turn_);
}

/// False if the file system cannot say what is cached.
bool Operation::try_cached_read() {
  if (!file_->can_try_reads.load(std::memory_order_relaxed)) return false;
  const ssize_t result = call(RWF_NOWAIT);
  if (result == -EOPNOTSUPP || result == -ENOSYS || result == -EINVAL) {
    file_->can_try_reads.store(false, std::memory_order_relaxed);
    return false;
  }
  if (result > 0) advance(result);  // a call that may wait has the last word on any failure
  return true;
}

ssize_t Operation::call(int flags) const {
  if (type_ == Type::flush) return -file_->sync();
  const std::span<const iovec> left = pieces();
  if (durable_) return file_->write_durably(left, offset_);
  const int descriptor = file_->descriptor();
  ssize_t result = 0;
  if (left.size() == 1 && flags == 0) {  // the cheaper calls
    const auto [memory, length] = left[0];
    result = type_ == Type::read ? pread(descriptor, memory, length, offset_)
                                 : pwrite(descriptor, memory, length, offset_);
  } else {
    result = (type_ == Type::read ? preadv2 : pwritev2)(descriptor, left.data(), left.size(),
                                                        offset_, flags);
  }
  return result < 0 ? -errno : result;
}

void Operation::advance(ssize_t result) {
  if (type_ == Type::flush) return finish(status_for_error(-result, false));
  if (result == -EINTR || result == -EAGAIN) return;
  if (result == 0) file_->record_early_end();  // someone has cut the file short
  if (result <= 0)
    return finish(status_for_error(result == 0 ? EIO : -result, type_ == Type::read));
  offset_ += result;
  for (size_t left = result; left != 0;) {
    iovec& piece = pieces_[first_piece_];
    const size_t part = std::min(left, piece.iov_len);
    piece = {static_cast<std::byte*>(piece.iov_base) + part, piece.iov_len - part};
    left -= part;
    if (piece.iov_len == 0) ++first_piece_;
  }
  if (first_piece_ == pieces_.size()) finish(NVME_SC_SUCCESS);
}

void Operation::fail_unstarted(StatusCode status) {
  finish(status);
  turn_ = {};
}

void Operation::finish(StatusCode status) {
  if (type_ == Type::write) file_->end_write({extent_.start, offset_});
  if (type_ == Type::read && status == NVME_SC_SUCCESS && file_->has_lost(extent_))
    status = status_for_error(EIO, true);
  done_ = true;
  status_ = status;
}

}  // namespace softdpu::nvme
