// SPDX-License-Identifier: Apache-2.0
#include <endian.h>

#include <cstring>

#include "doca/accelerator/libraries.hpp"
#include "doca/compress/codecs.hpp"
#include "doca/compress/rules.hpp"

namespace softdpu::compress {
namespace {

using accelerator::lz4;

constexpr size_t word_size = 4, window = 64 << 10, largest_block = 4 << 20;
constexpr uint32_t stored_flag = 1U << 31;

uint32_t first_word(ConstBytes bytes) {
  uint32_t word = 0;
  std::memcpy(&word, bytes.data(), word_size);
  return le32toh(word);
}

Status require_no_frame(ConstBytes from) {
  constexpr uint32_t magic = 0x184d2204;
  if (from.size() < word_size || first_word(from) != magic) return {};
  return misuse(rules::compress_input_is_raw, "the source begins with an LZ4 frame header");
}

/// The block may refer to the `history` bytes before `to`. `offset` is for the finding.
Result<uint64_t> decode(ConstBytes block, Bytes to, size_t history, size_t offset) {
  const auto* from = reinterpret_cast<const char*>(block.data());
  auto* start = reinterpret_cast<char*>(to.data());
  const int size = static_cast<int>(block.size()), room = static_cast<int>(to.size());
  const int known = static_cast<int>(history);
  const int made =
      lz4().LZ4_decompress_safe_usingDict(from, start, size, room, start - known, known);
  if (made >= 0) return made;
  // liblz4 has one error for both causes, but only a sound block fills the room.
  if (size != 0 && lz4().LZ4_decompress_safe_partial_usingDict(from, start, size, room, room,
                                                               start - known, known) == room)
    return DOCA_ERROR_FULL;
  return misuse(rules::compress_input_is_sound,
                "the LZ4 block of {} bytes at offset {} is damaged or cut short, or refers to "
                "bytes before its window",
                size, offset);
}

Result<uint64_t> copy_stored(ConstBytes block, Bytes to) {
  if (block.size() > to.size()) return DOCA_ERROR_FULL;
  move_bytes(to.data(), block.data(), block.size());
  return block.size();
}

}  // namespace

Result<uint64_t> decode_lz4_block(ConstBytes from, Bytes to) {
  SOFTDPU_TRY(require_no_frame(from));  // as a block, it would refer to bytes before its start
  return decode(from, to, 0, 0);
}

Result<uint64_t> decode_lz4_stream(ConstBytes from, Bytes to, Lz4Format format) {
  SOFTDPU_TRY(require_no_frame(from));
  const size_t framing = format.has_block_checksums ? 2 * word_size : word_size;
  size_t made = 0;
  for (size_t offset = 0; offset != from.size();) {
    const ConstBytes rest = from.subspan(offset);
    const auto corrupt = [offset](const char* fault) {
      return misuse(rules::compress_input_is_sound, "the LZ4 block at offset {} {}", offset, fault);
    };
    if (rest.size() < word_size) return corrupt("is cut short");
    const uint32_t header = first_word(rest), size = header & ~stored_flag;
    if (header == 0)
      return misuse(rules::compress_input_is_raw, "the source has a frame's end mark at offset {}",
                    offset);
    if (size > largest_block) return corrupt("claims more than 4 MiB");
    if (rest.size() < framing + size) return corrupt("is cut short");

    const ConstBytes block = rest.subspan(word_size, size);
    if (format.has_block_checksums && first_word(rest.subspan(word_size + size)) !=
                                          accelerator::xxhash().XXH32(block.data(), size, 0))
      return corrupt("has the wrong checksum");
    const size_t history = format.has_independent_blocks ? 0 : std::min(made, window);
    const Result<uint64_t> more = header & stored_flag
                                      ? copy_stored(block, to.subspan(made))
                                      : decode(block, to.subspan(made), history, offset);
    SOFTDPU_TRY(more);
    made += *more;
    offset += framing + size;
  }
  return made;
}

}  // namespace softdpu::compress
