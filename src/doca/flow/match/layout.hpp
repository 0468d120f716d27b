// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <endian.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "doca/flow/match/field.hpp"

namespace softdpu::flow {

struct MaskedField {
  bool operator==(const MaskedField&) const = default;

  Field field;
  Bits mask;
};

/// The values of a Layout's words. There is room for any layout's.
using Key = std::array<uint64_t, 48>;

/// Hashes a key, a word at a time.
class Hasher {
 public:
  void add(uint64_t word) {
    const Bits product = Bits{state_ ^ word} * 0xbf58476d1ce4e5b9;
    state_ = static_cast<uint64_t>(product ^ product >> 64);
  }
  uint32_t finish() {
    add(0);
    return static_cast<uint32_t>(state_);
  }

 private:
  uint64_t state_ = 0x9e3779b97f4a7c15;
};

inline uint32_t hash_of(const uint64_t* key, size_t size) {
  Hasher hasher;
  for (size_t index = 0; index < size; ++index) hasher.add(key[index]);
  return hasher.finish();
}

/// Some fields, as the few 8-byte words of a frame that hold them. Matching and changing a frame
/// then take one load or store for each word.
class Layout {
 public:
  /// The bytes of a field that are in one word, and how many bits follow them in each.
  struct Piece {
    uint64_t mask;
    uint8_t word, in_field, in_word;
  };

  Layout() = default;
  /// Throws Failure if they take more words than a Key has.
  explicit Layout(std::vector<MaskedField> fields);

  const std::vector<MaskedField>& fields() const { return fields_; }
  std::span<const Piece> pieces(size_t index) const { return pieces_[index]; }
  size_t size() const { return words_.size(); }
  bool reads(Header first, unsigned count = 1) const;

  /// hash_of() the frame's key.
  uint32_t hash(const Packet& packet) const {
    Hasher hasher;
    for (const Word& word : words_) hasher.add(word.in(packet));
    return hasher.finish();
  }
  bool matches(const Packet& packet, const uint64_t* key) const {
    uint64_t difference = 0;
    for (const Word& word : words_) difference |= word.in(packet) ^ *key++;
    return difference == 0;
  }
  void scatter(const uint64_t* key, Packet& packet) const {
    for (const Word& word : words_) packet.store(word.header, word.offset, word.mask, *key++);
  }

  /// Adds the value of `fields()[index]` to a key that has none for it yet.
  void put(uint64_t* key, size_t index, Bits value) const {
    const auto& [field, mask] = fields_[index];
    value = (value & mask) << field.shift();
    for (const Piece& piece : pieces_[index])
      key[piece.word] |=
          htobe64((static_cast<uint64_t>(value >> piece.in_field) & piece.mask) << piece.in_word);
  }
  Bits get(const uint64_t* key, size_t index) const;
  /// "outer.ipv4.dst_ip=10.0.0.0/255.0.0.0 ..."
  std::string text(const uint64_t* key) const;
  std::string text(size_t index, Bits value) const;

 private:
  struct Word {
    uint64_t in(const Packet& packet) const { return packet.word(header, offset) & mask; }

    Header header;
    uint8_t offset;
    uint64_t mask;
  };

  std::vector<MaskedField> fields_;
  std::vector<Word> words_;
  std::vector<std::vector<Piece>> pieces_;  // by field
};

/// A few words of a Key, which take no allocation if there are at most `usual`. The Key
/// must have at least that many set.
template <size_t usual>
class Words {
 public:
  Words(const Key& key, size_t count)
      : far_(count > usual ? std::make_unique<uint64_t[]>(count) : nullptr) {
    if (far_) std::copy_n(key.begin(), count, far_.get());
      // The words have just been stored one by one, and a wider load would wait for those stores.
#pragma GCC unroll 4
    for (size_t index = 0; index < usual; ++index) near_[index] = key[index];
  }
  const uint64_t* data() const { return far_ ? far_.get() : near_.data(); }

 private:
  std::unique_ptr<uint64_t[]> far_;
  std::array<uint64_t, usual> near_;
};

}  // namespace softdpu::flow
