// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"
#include "base/util/bytes.hpp"

/// Each gives the number of bytes that it wrote, a bare DOCA_ERROR_FULL, or a broken rule. Both
/// spans are under 2 GiB. They own nothing while they run, as Job::transform() requires.
namespace softdpu::compress {

extern const size_t deflate_scratch_size, inflate_scratch_size;
Result<uint64_t> deflate(ConstBytes from, Bytes to, std::byte* scratch);
Result<uint64_t> inflate(ConstBytes from, Bytes to, std::byte* scratch);
Result<uint64_t> decode_lz4_block(ConstBytes from, Bytes to);

struct Lz4Format {
  bool has_block_checksums, has_independent_blocks;
};
Result<uint64_t> decode_lz4_stream(ConstBytes from, Bytes to, Lz4Format format);

}  // namespace softdpu::compress
