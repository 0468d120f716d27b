// SPDX-License-Identifier: Apache-2.0
#include "nvme/controller/mapped_file.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include "base/os/guarded_copy.hpp"
#include "base/os/wait.hpp"
#include "base/util/address_range.hpp"
#include "base/util/bytes.hpp"

namespace softdpu::nvme {
namespace {

// Always inlined, as gcc deletes the call of a function that only prefetches.
[[gnu::always_inline]] inline void prefetch_bytes(const std::byte* start, size_t length) {
  constexpr int into_second_level = 2;
  for (size_t at = 0; at < length; at += cache_line) {
    __builtin_prefetch(start + at, 0, into_second_level);
  }
}

[[gnu::noinline]] void copy_pieces(const std::byte* file, std::span<const MappedFile::Read> reads) {
  // First a little of each, so that the walks of the page table overlap.
  for (const auto& [offset, into] : reads) prefetch_bytes(file + offset, 2 * cache_line);
  for (size_t i = 0; i < reads.size(); ++i) {
    if (i + 1 < reads.size()) prefetch_bytes(file + reads[i + 1].offset, reads[i + 1].into.iov_len);
    move_bytes(reads[i].into.iov_base, file + reads[i].offset, reads[i].into.iov_len);
  }
}

}  // namespace

MappedFile::~MappedFile() {
  if (!bytes_) return;
  forks::Ledger ledger;
  ledger.remove(bytes_);
  munmap(bytes_, size_);
}

bool MappedFile::try_read(std::span<const Read> reads) {
  if (!is_whole()) return false;
  std::call_once(mapped_, &MappedFile::map, this);
  // Each time, since the program may install a handler of its own at any moment.
  if (!bytes_ || !catch_missing_memory()) return false;
  const Missing missing =
      run_guarded({address_of(bytes_), size_}, {}, [&] { copy_pieces(bytes_, reads); });
  return missing == Missing::nothing && is_whole();  // it may have been cut meanwhile
}

// Through a mapping, reading a hole would fill it, and the rest of a page that was cut short would
// pass for zeros.
bool MappedFile::is_whole() const {
  struct stat facts {};
  return fstat(file_.descriptor(), &facts) == 0 && static_cast<uint64_t>(facts.st_size) >= size_ &&
         facts.st_blocks * S_BLKSIZE >= facts.st_size;
}

void MappedFile::map() {
  forks::Ledger ledger;  // a child's copy of the mapping would keep the file locked
  void* const address = mmap(nullptr, size_, PROT_READ, MAP_SHARED, file_.descriptor(), 0);
  if (address == MAP_FAILED) return;
  bytes_ = static_cast<std::byte*>(address);
  madvise(address, size_, MADV_DONTDUMP);
  ledger.add(address, size_);
}

}  // namespace softdpu::nvme
