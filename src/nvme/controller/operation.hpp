#pragma once

#include <sys/uio.h>

#include <span>
#include <vector>

#include "nvme/controller/backing_file.hpp"

namespace softdpu::nvme {

/// A Read, Write or Flush, as the system calls that are left to make for it.
class Operation {
 public:
  enum class Type { read, write, flush };

  /// Decodes and checks a command. `file` is null for an unknown namespace. It may be done() at
  /// once.
  void prepare(const Submission& command, BackingFile* file);

  /// Does as much as can be done without waiting for a device.
  void try_at_once();

  /// Makes the next call, however long it takes. Returns its result, or minus the error number.
  ssize_t call(int flags = 0) const;
  /// Takes the result of that call, whoever made it.
  void advance(ssize_t result);
  void finish(StatusCode status);

  bool done() const { return done_; }
  StatusCode status() const { return status_; }
  uint16_t command_id() const { return command_id_; }

  /// The next call, for those who make it in another way.
  Type type() const { return type_; }
  BackingFile& file() const { return *file_; }
  std::span<const iovec> pieces() const { return std::span(pieces_).subspan(first_piece_); }
  uint64_t offset() const { return offset_; }
  /// Such a call is left to call().
  bool syncs() const { return durable_ || type_ == Type::flush; }

  /// Whether two transfers share a block.
  bool overlaps(const Operation& other) const {
    return file_ == other.file_ && start_ < other.end_ && other.start_ < end_;
  }

 private:
  StatusCode decode(const Submission& command);
  StatusCode follow_prps(const Submission& command, uint32_t length);
  void add_piece(uint64_t address, uint32_t length);
  bool try_cached_read();

  BackingFile* file_ = nullptr;
  Type type_ = Type::flush;
  bool durable_ = false;
  bool done_ = true;
  StatusCode status_ = NVME_SC_SUCCESS;
  uint16_t command_id_ = 0;
  uint64_t start_ = 0, offset_ = 0, end_ = 0;
  std::vector<iovec> pieces_;  // keeps its capacity from one command to the next
  size_t first_piece_ = 0;
};

}  // namespace softdpu::nvme
