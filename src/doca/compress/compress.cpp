// SPDX-License-Identifier: Apache-2.0
#include "doca/compress/compress.hpp"

#include <byteswap.h>

#include "doca/accelerator/libraries.hpp"
#include "doca/compress/codecs.hpp"
#include "doca/compress/profile_limits.hpp"

namespace softdpu::compress {

using accelerator::isa_l;
using accelerator::octets;

void Job::sum_for_deflate(ConstBytes plain) {
  crc_ = isa_l().crc32_gzip_refl(0, octets(plain), plain.size());
  second_checksum_ = isa_l().isal_adler32(1, octets(plain), plain.size());
}

Result<uint64_t> Job::sum_for_lz4(Result<uint64_t> made, Bytes to) {
  if (!made.ok()) return made;
  crc_ = isa_l().crc32_gzip_refl(0, octets(to), *made);
  // Programs compare it with a frame's checksum that they have read as big-endian.
  second_checksum_ = bswap_32(accelerator::xxhash().XXH32(to.data(), *made, 0));
  return made;
}

Result<uint64_t> DeflateTask::transform(ConstBytes from, Bytes to) {
  sum_for_deflate(from);
  return deflate(from, to, scratch());
}

Result<uint64_t> InflateTask::transform(ConstBytes from, Bytes to) {
  Result<uint64_t> made = inflate(from, to, scratch());
  if (made.ok()) sum_for_deflate(to.first(*made));
  return made;
}

Result<uint64_t> Lz4BlockTask::transform(ConstBytes from, Bytes to) {
  return sum_for_lz4(decode_lz4_block(from, to), to);
}

void Lz4StreamTask::init(uint8_t checksums, uint8_t independent, core::Buffer* from,
                         core::Buffer* to) {
  Lz4Task::init(from, to);
  has_block_checksum = checksums;
  are_blocks_independent = independent;
}

Result<uint64_t> Lz4StreamTask::transform(ConstBytes from, Bytes to) {
  const Lz4Format format{has_block_checksum != 0, are_blocks_independent != 0};
  return sum_for_lz4(decode_lz4_stream(from, to, format), to);
}

std::unique_ptr<Context> Context::create(const core::Device& device) {
  isa_l();
  accelerator::lz4();
  accelerator::xxhash();
  return std::make_unique<Context>(device);
}

Context::Context(const core::Device& device)
    : Engine(kind, device, limits::max_buffer_size.value()) {}

}  // namespace softdpu::compress
