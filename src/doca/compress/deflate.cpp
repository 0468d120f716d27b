// SPDX-License-Identifier: Apache-2.0
#include <array>
#include <new>

#include "doca/accelerator/libraries.hpp"
#include "doca/compress/codecs.hpp"
#include "doca/compress/rules.hpp"

namespace softdpu::compress {
namespace {

using accelerator::isa_l;
using accelerator::octets;

struct DeflateState {
  isal_zstream stream;
  std::array<uint8_t, ISAL_DEF_LVL1_DEFAULT> tables;
};
static_assert(std::max(alignof(DeflateState), alignof(inflate_state)) <= alignof(std::max_align_t));

const char* wrapper_of(ConstBytes stream) {
  if (stream.size() < 2) return nullptr;
  const unsigned header = octets(stream)[0] << 8 | octets(stream)[1];
  if (header == 0x1f8b) return "gzip";
  return (header & 0x8f00) == 0x0800 && header % 31 == 0 ? "zlib" : nullptr;
}

const char* fault_for(int result) {
  switch (result) {
    case ISAL_END_INPUT: return "ends before its last block does";
    case ISAL_INVALID_BLOCK: return "has a block with a bad header";
    case ISAL_INVALID_LOOKBACK: return "refers to bytes before its start";
    default: return "has a code that stands for nothing";
  }
}

}  // namespace

const size_t deflate_scratch_size = sizeof(DeflateState),
             inflate_scratch_size = sizeof(inflate_state);

Result<uint64_t> deflate(ConstBytes from, Bytes to, std::byte* scratch) {
  auto& [stream, tables] = *new (scratch) DeflateState;
  isa_l().isal_deflate_stateless_init(&stream);
  stream.level = 1;
  stream.level_buf = tables.data();
  stream.level_buf_size = tables.size();
  stream.next_in = octets(from);
  stream.avail_in = from.size();
  stream.next_out = octets(to);
  stream.avail_out = to.size();
  if (isa_l().isal_deflate_stateless(&stream) != COMP_OK) return DOCA_ERROR_FULL;
  return stream.total_out;
}

Result<uint64_t> inflate(ConstBytes from, Bytes to, std::byte* scratch) {
  auto& state = *new (scratch) inflate_state;
  isa_l().isal_inflate_init(&state);
  state.next_in = octets(from);
  state.avail_in = from.size();
  state.next_out = octets(to);
  state.avail_out = to.size();
  const int result = isa_l().isal_inflate_stateless(&state);
  if (result == ISAL_DECOMP_OK) return state.total_out;
  if (result == ISAL_OUT_OVERFLOW) return DOCA_ERROR_FULL;
  if (const char* wrapper = wrapper_of(from))
    return misuse(rules::compress_input_is_raw, "the source begins with a {} header", wrapper);
  return misuse(rules::compress_input_is_sound, "the deflate stream of {} bytes {}", from.size(),
                fault_for(result));
}

}  // namespace softdpu::compress
