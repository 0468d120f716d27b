// SPDX-License-Identifier: Apache-2.0
#include "fabric/channel/ring.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "base/util/address_range.hpp"

namespace softdpu::fabric {

void RingWriter::trim() {
  if (consumed() != published_ || length_ != 0) return;
  const auto page = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  const uint64_t start = (address_of(&storage_) + page - 1) / page * page;
  const uint64_t end = (address_of(&storage_) + sizeof storage_) / page * page;
  madvise(pointer_to(start), end - start, MADV_REMOVE);
  trimmed_at_ = bytes_written();
}

}  // namespace softdpu::fabric
