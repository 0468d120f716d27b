// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/api/key_maker.hpp"

namespace softdpu::flow {

KeyMaker::KeyMaker(const Pattern& pattern, const Layout& layout) : size_(layout.size()) {
  for (size_t index = 0; index < pattern.terms.size(); ++index) {
    const auto& [member, mask, constant, is_changeable] = pattern.terms[index];
    if (!is_changeable) {
      layout.put(constants_.data(), index, constant);
      continue;
    }
    Key masks{};
    layout.put(masks.data(), index, ones(8 * member.size - member.shift));
    const int end = member.offset + member.size, shift = static_cast<int>(member.field.shift());
    for (const Layout::Piece& piece : layout.pieces(index)) {
      // The 8 bytes end with the piece's lowest bit, or start the part; so they never leave it.
      const int bytes_after = (std::max(piece.in_field - shift, 0) + member.shift) / 8;
      const int offset = std::max(end - (member.is_host_order ? 0 : bytes_after) - 8, 0);
      // Where the field's lowest bit is, or would be, in those bytes and in the word.
      const int from =
          8 * (member.is_host_order ? member.offset - offset : offset + 8 - end) + member.shift;
      const int to = shift - piece.in_field + piece.in_word;
      moves_.push_back({masks[piece.word] & htobe64(piece.mask << piece.in_word), member.part,
                        static_cast<uint16_t>(offset), member.is_host_order,
                        static_cast<uint8_t>((to - from) & 63), piece.word});
    }
  }
}

}  // namespace softdpu::flow
