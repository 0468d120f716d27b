#pragma once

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

/// Some fields, as the few 8-byte words of a frame that hold them. Matching and changing a frame
/// then take one load or store for each word.
class Layout {
 public:
  Layout() = default;
  /// Throws Failure if they take more words than a Key has.
  explicit Layout(std::vector<MaskedField> fields);

  const std::vector<MaskedField>& fields() const { return fields_; }
  size_t size() const { return words_.size(); }
  bool reads(Header first, unsigned count = 1) const;

  void gather(const Packet& packet, uint64_t* key) const {
    for (const Word& word : words_) *key++ = packet.word(word.header, word.offset) & word.mask;
  }
  void scatter(const uint64_t* key, Packet& packet) const {
    for (const Word& word : words_) packet.store(word.header, word.offset, word.mask, *key++);
  }

  /// Adds the value of `fields()[index]` to a key that has none for it yet.
  void put(uint64_t* key, size_t index, Bits value) const;
  Bits get(const uint64_t* key, size_t index) const;
  /// "outer.ipv4.dst_ip=10.0.0.0/255.0.0.0 ..."
  std::string text(const uint64_t* key) const;
  std::string text(size_t index, Bits value) const;

 private:
  struct Word {
    Header header;
    uint8_t offset;
    uint64_t mask;
  };

  std::vector<MaskedField> fields_;
  std::vector<Word> words_;
  std::vector<std::array<uint16_t, 16>> places_;  // in a key, of each field's bytes, last first
};

/// A few words of a Key, which take no allocation if there are at most `usual`.
template <size_t usual>
class Words {
 public:
  Words() = default;
  Words(const Key& key, size_t count)
      : far_(count > usual ? std::make_unique<uint64_t[]>(count) : nullptr) {
    std::copy_n(key.begin(), count, far_ ? far_.get() : near_.data());
  }
  const uint64_t* data() const { return far_ ? far_.get() : near_.data(); }

 private:
  std::unique_ptr<uint64_t[]> far_;
  std::array<uint64_t, usual> near_{};
};

}  // namespace softdpu::flow
