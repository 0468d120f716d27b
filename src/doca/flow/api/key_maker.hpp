// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <bit>

#include "doca/flow/api/pattern.hpp"

namespace softdpu::flow {

/// Makes an entry's key from the structs that the program gives, with one load for each word of
/// each field that the pattern leaves to entries.
class KeyMaker {
 public:
  KeyMaker() = default;
  /// `layout` is that of the pattern's fields().
  KeyMaker(const Pattern& pattern, const Layout& layout);

  Key make(const Parts& entry) const {
    constexpr size_t usual = 8;  // a copy of a fixed size takes no call
    Key key;
    std::copy_n(constants_.begin(), usual, key.begin());
    if (size_ > usual) key = constants_;
    for (const Move& move : moves_) {
      if (!entry.all[move.part]) continue;
      uint64_t bits = 0;
      std::memcpy(&bits, static_cast<const uint8_t*>(entry.all[move.part]) + move.offset,
                  sizeof bits);
      key[move.word] |=
          htobe64(std::rotl(move.is_host_order ? bits : be64toh(bits), move.turn)) & move.mask;
    }
    return key;
  }

 private:
  /// From 8 bytes of a part, read as one number.
  struct Move {
    uint64_t mask;  // in the key's word
    Parts::Which part;
    uint16_t offset;
    bool is_host_order;
    uint8_t turn, word;
  };

  size_t size_ = 0;
  Key constants_{};
  std::vector<Move> moves_;
};

}  // namespace softdpu::flow
