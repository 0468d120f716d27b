// SPDX-License-Identifier: Apache-2.0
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
  void try_without_blocking();

  /// Does all that is left, however long it takes. A write keeps later ones to its blocks waiting
  /// for as long as the result is kept.
  WriteOrder::Turn run();
  /// Takes the result of the next call, or minus its error number, whoever made the call.
  void advance(ssize_t result);
  void finish(StatusCode status);
  void fail_unstarted(StatusCode status);
  /// For a write that will never land.
  void give_up_turn() { turn_ = {}; }
  bool is_behind_a_write() const { return turn_.is_behind(); }

  bool done() const { return done_; }
  StatusCode status() const { return status_; }
  uint16_t command_id() const { return command_id_; }

  /// The next call, for those who make it in another way.
  Type type() const { return type_; }
  BackingFile& file() const { return *file_; }
  std::span<const iovec> pieces() const { return std::span(pieces_).subspan(first_piece_); }
  uint64_t offset() const { return offset_; }
  bool syncs() const { return durable_ || type_ == Type::flush; }

 private:
  ssize_t call(int flags = 0) const;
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
  Extent extent_;
  uint64_t offset_ = 0;
  WriteOrder::Turn turn_;      // a write's
  std::vector<iovec> pieces_;  // keeps its capacity from one command to the next
  size_t first_piece_ = 0;
};

}  // namespace softdpu::nvme
