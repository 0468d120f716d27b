// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/match/layout.hpp"

#include <numeric>

#include "doca/flow/rules.hpp"

namespace softdpu::flow {

Layout::Layout(std::vector<MaskedField> fields)
    : fields_(std::move(fields)), pieces_(fields_.size()) {
  std::vector<size_t> order(fields_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [this](size_t index) {
    return std::pair(fields_[index].field.header, fields_[index].field.bit);
  });
  for (const size_t index : order) {
    const Field& field = fields_[index].field;
    for (unsigned byte = field.first_byte(); byte < field.end_byte(); ++byte) {
      const auto holds = [&](const Word& word) {
        return word.header == field.header && byte - word.offset < 8;
      };
      auto word = std::ranges::find_if(words_, holds);
      if (word == words_.end())
        word = words_.insert(word, {field.header, static_cast<uint8_t>(byte & ~1U), 0});
      const auto number = static_cast<uint8_t>(word - words_.begin());
      std::vector<Piece>& pieces = pieces_[index];
      if (pieces.empty() || pieces.back().word != number) pieces.push_back({.word = number});
      Piece& piece = pieces.back();
      piece.mask = piece.mask << 8 | 0xff;
      piece.in_field = static_cast<uint8_t>(8 * (field.end_byte() - 1 - byte));
      piece.in_word = static_cast<uint8_t>(8 * (7 - (byte - word->offset)));
    }
  }
  Key masks{};
  if (size() > masks.size())
    throw Failure(misuse(rules::flow_value_is_valid,
                         "the fields span {} bytes, and there is room for {}", 8 * size(),
                         sizeof masks)
                      .with_code(DOCA_ERROR_TOO_BIG));
  for (size_t index = 0; index < fields_.size(); ++index) put(masks.data(), index, ~Bits{0});
  for (size_t index = 0; index < size(); ++index) words_[index].mask = masks[index];
}

bool Layout::reads(Header first, unsigned count) const {
  return std::ranges::any_of(words_, [&](const Word& word) {
    return first <= word.header && word.header < first + count;
  });
}

Bits Layout::get(const uint64_t* key, size_t index) const {
  const auto& [field, mask] = fields_[index];
  Bits value = 0;
  for (const Piece& piece : pieces_[index])
    value |= Bits{be64toh(key[piece.word]) >> piece.in_word & piece.mask} << piece.in_field;
  return value >> field.shift() & mask;
}

std::string Layout::text(size_t index, Bits value) const {
  const auto& [field, mask] = fields_[index];
  return field.text(value & mask) + (mask == ones(field.width) ? "" : '/' + field.text(mask));
}

std::string Layout::text(const uint64_t* key) const {
  std::string all;
  for (size_t index = 0; index < fields_.size(); ++index)
    all += fmt::format("{}{}={}", index == 0 ? "" : " ", fields_[index].field.name,
                       text(index, get(key, index)));
  return all;
}

}  // namespace softdpu::flow
