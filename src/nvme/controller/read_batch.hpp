// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <vector>

#include "nvme/controller/mapped_file.hpp"
#include "nvme/controller/operation.hpp"

namespace softdpu::nvme {

/// Gathers a run of small reads of one file in tmpfs, to make them together through its mapping.
class ReadBatch {
 public:
  explicit ReadBatch(size_t capacity) {
    operations_.reserve(capacity);
    reads_.reserve(capacity);
  }

  static bool suits(const Operation& operation) {
    return !operation.done() && operation.type() == Operation::Type::read &&
           operation.pieces().size() == 1 && operation.pieces()[0].iov_len <= longest_read;
  }

  /// That of the latest read.
  const MappedFile* file() const { return file_; }

  /// Run the batch first, if it is for another file.
  void add(Operation& read, MappedFile& file) {
    file_ = &file;
    operations_.push_back(&read);
    reads_.push_back({read.offset(), read.pieces()[0]});
  }

  /// Makes the reads if it can. Hands each to `next` in any case, done or not, and is then empty.
  template <class Next>
  void run(Next next) {
    const bool copied = reads_.size() >= fewest_reads && file_->try_read(reads_);
    for (Operation* read : operations_) {
      if (copied) read->finish(NVME_SC_SUCCESS);
      next(*read);
    }
    operations_.clear();
    reads_.clear();
  }

 private:
  // A batch makes two system calls. A long read is better off with its one than with page faults.
  static constexpr size_t fewest_reads = 2, longest_read = 16 << 10;

  MappedFile* file_ = nullptr;
  std::vector<Operation*> operations_;
  std::vector<MappedFile::Read> reads_;
};

}  // namespace softdpu::nvme
