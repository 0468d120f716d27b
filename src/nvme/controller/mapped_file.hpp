// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sys/uio.h>

#include <mutex>
#include <span>

#include "nvme/controller/backing_file.hpp"

namespace softdpu::nvme {

/// Reads many small pieces of a file in tmpfs at once. `pread` would wait for memory once for each;
/// through a mapping, the next piece is on its way while this one is copied.
///
/// Any thread may use it.
class MappedFile {
 public:
  struct Read {
    uint64_t offset;
    iovec into;  // must be valid: only a fault in the file is caught
  };

  /// Nothing is mapped until a read needs it.
  explicit MappedFile(const BackingFile& file)
      : file_(file), size_(file.shape().blocks * file.shape().block_size) {}
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  /// False if the reads must be made by system calls after all, which will name any error.
  bool try_read(std::span<const Read> reads);

 private:
  bool is_whole() const;
  void map();

  const BackingFile& file_;
  const uint64_t size_;
  std::once_flag mapped_;
  std::byte* bytes_ = nullptr;  // written under `mapped_`; null if the kernel refused
};

}  // namespace softdpu::nvme
