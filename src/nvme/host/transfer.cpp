// SPDX-License-Identifier: Apache-2.0
#include "nvme/host/transfer.hpp"

#include <fmt/format.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

namespace softdpu::nvmf::host {
namespace {

/// Keeps several commands in flight, and ends them in the order in which they began.
class Pipeline {
 public:
  /// The bytes of one command. They begin `skip` bytes into the first block.
  struct Piece {
    uint64_t offset;
    uint32_t skip, length;
    uint8_t opcode;
    std::optional<Status> status;
  };

  Pipeline(Controller& controller, const Namespace& space)
      : space_(space),
        piece_size_(std::max(space.block_size, std::min(controller.max_transfer(), 256U << 10))),
        pieces_(std::min(controller.max_depth(), 8U)),
        queue_(std::move(controller.open_queues(1, pieces_.size(), piece_size_).front())) {}

  bool is_empty() const { return begun_ == ended_; }
  bool is_full() const { return begun_ - ended_ == pieces_.size(); }

  /// The part of the next command's buffer that stands for the bytes from `offset` to at most
  /// `end`.
  std::span<std::byte> room(uint64_t offset, uint64_t end) const {
    const uint64_t skip = offset % space_.block_size;
    return queue_->buffer(slot(begun_)).subspan(skip, std::min(piece_size_ - skip, end - offset));
  }

  /// Reads or writes the whole blocks that hold these bytes.
  void begin(uint8_t opcode, uint64_t offset, uint32_t length) {
    const uint32_t block = space_.block_size, skip = offset % block;
    const uint32_t count = (skip + length + block - 1) / block;
    pieces_[slot(begun_)] = {offset, skip, length, opcode};
    queue_->submit(slot(begun_++), block_command(opcode, space_.id, offset / block, count),
                   count * block);
    note(queue_->poll());
  }

  /// Waits for the oldest command. Its bytes are valid until the next begin().
  Bytes end_oldest() {
    const Slot oldest = slot(ended_++);
    const Piece& piece = pieces_[oldest];
    while (!piece.status) note(queue_->wait());
    if (piece.status != Status::success) {
      throw std::runtime_error(fmt::format(
          "cannot {} {} bytes at offset {}: {}", piece.opcode == nvme_cmd_read ? "read" : "write",
          piece.length, piece.offset, describe(piece.status.value_or(Status{}))));
    }
    return queue_->buffer(oldest).subspan(piece.skip, piece.length);
  }

  void drain() {
    while (!is_empty()) end_oldest();
  }

  /// Writes bytes that cover only part of their first or last block, by reading those blocks first.
  void patch(uint64_t offset, Bytes bytes) {
    const std::vector<std::byte> wanted(bytes.begin(), bytes.end());
    drain();
    const std::span<std::byte> place = room(offset, offset + wanted.size());
    begin(nvme_cmd_read, offset, wanted.size());
    end_oldest();
    ended_ = --begun_;  // the write takes the same slot, whose buffer now holds the neighbours
    std::copy_n(wanted.data(), wanted.size(), place.data());
    begin(nvme_cmd_write, offset, wanted.size());
  }

  void flush() {
    drain();
    const Status status = queue_->execute({.opcode = nvme_cmd_flush, .nsid = space_.id}).status();
    if (status != Status::success) throw std::runtime_error("cannot flush: " + describe(status));
  }

 private:
  Slot slot(uint64_t turn) const { return turn % pieces_.size(); }
  void note(std::span<const Completion> responses) {
    for (const Completion& response : responses) {
      pieces_[response.command_id].status = response.status();
    }
  }

  const Namespace space_;
  const uint32_t piece_size_;
  std::vector<Piece> pieces_;  // by slot
  std::unique_ptr<Queue> queue_;
  uint64_t begun_ = 0, ended_ = 0;
};

void write_fully(int output, Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(output, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw_system_error("write the output");
    bytes = bytes.subspan(std::max<ssize_t>(count, 0));
  }
}

/// Fills `room`, unless the input ends first.
Bytes read_fully(int input, std::span<std::byte> room) {
  size_t filled = 0;
  while (filled < room.size()) {
    const ssize_t count = read(input, room.data() + filled, room.size() - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw_system_error("read the input");
    filled += std::max<ssize_t>(count, 0);
  }
  return room.first(filled);
}

/// Known for a file or a block device. Files of /proc claim to be empty, so that counts as unknown.
std::optional<uint64_t> bytes_left(int input) {
  struct stat facts {};
  if (fstat(input, &facts) != 0) return {};
  uint64_t size = S_ISREG(facts.st_mode) ? facts.st_size : 0;
  if (S_ISBLK(facts.st_mode) && ioctl(input, BLKGETSIZE64, &size) != 0)
    throw_system_error("measure the input");
  if (size == 0) return {};
  return size - std::min<uint64_t>(size, lseek(input, 0, SEEK_CUR));
}

}  // namespace

Extent Extent::within(const Namespace& space, uint64_t offset, std::optional<uint64_t> length) {
  if (offset > space.size() || length.value_or(0) > space.size() - offset) {
    throw std::runtime_error(fmt::format(
        "{}offset {} would pass the end of namespace {}, which has {} bytes",
        length ? fmt::format("{} bytes at ", *length) : "", offset, space.id, space.size()));
  }
  return {offset, length.value_or(space.size() - offset)};
}

void read_into(Controller& controller, const Namespace& space, Extent extent, int output) {
  Pipeline pipeline(controller, space);
  for (uint64_t offset = extent.offset; offset < extent.end() || !pipeline.is_empty();) {
    if (offset == extent.end() || pipeline.is_full()) {
      write_fully(output, pipeline.end_oldest());
      continue;
    }
    const size_t length = pipeline.room(offset, extent.end()).size();
    pipeline.begin(nvme_cmd_read, offset, length);
    offset += length;
  }
}

uint64_t write_from(Controller& controller, const Namespace& space, uint64_t offset,
                    std::optional<uint64_t> length, int input) {
  const std::optional<uint64_t> available = bytes_left(input);
  if (length && available && *available < *length) {
    throw std::runtime_error(
        fmt::format("the input has {} bytes, not {}; nothing was written", *available, *length));
  }
  const Extent extent = Extent::within(space, offset, length ? length : available);

  Pipeline pipeline(controller, space);
  for (bool more = true; more && offset < extent.end();) {
    if (pipeline.is_full()) pipeline.end_oldest();
    const std::span<std::byte> room = pipeline.room(offset, extent.end());
    const Bytes bytes = read_fully(input, room);
    if (bytes.empty()) break;
    if (offset % space.block_size == 0 && bytes.size() % space.block_size == 0) {
      pipeline.begin(nvme_cmd_write, offset, bytes.size());
    } else {
      pipeline.patch(offset, bytes);
    }
    offset += bytes.size();
    more = bytes.size() == room.size();
  }
  pipeline.flush();

  const uint64_t written = offset - extent.offset;
  if (length && written < *length) {
    throw std::runtime_error(
        fmt::format("the input ended after {} of {} bytes; those were written", written, *length));
  }
  std::array<std::byte, 1> extra{};
  if (!length && offset == space.size() && !read_fully(input, extra).empty()) {
    throw std::runtime_error(
        fmt::format("the input passes the end of namespace {}; its first {} bytes were written",
                    space.id, written));
  }
  return written;
}

}  // namespace softdpu::nvmf::host
