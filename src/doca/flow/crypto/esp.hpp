// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <bitset>

#include "doca/flow/crypto/cipher.hpp"
#include "wire/counters.hpp"

namespace softdpu::flow {

/// The SPI, the sequence number and the IV.
inline constexpr size_t esp_header_size = 16;

/// One direction of ESP with AES-GCM: RFC 4303 and RFC 4106. Its functions take a parsed frame. A
/// trial changes the frame alone.
class SecurityAssociation {
 public:
  struct Shape {
    uint32_t salt;
    uint64_t iv_mask;  // the IV is this, exclusive-or the sequence number
    size_t icv_size, window;
    bool has_extended_numbers;
    uint64_t first_number;
    uint32_t lifetime;  // a sequence number; 0 for none
  };

  SecurityAssociation(wire::Octets key, const Shape& shape)
      : cipher_(key), shape_(shape), highest_(shape.first_number) {}

  /// The frame has its ESP header, trailer and room for the ICV. Unless it `numbers` frames, it
  /// also has its sequence number.
  std::optional<wire::Drop> encrypt(wire::Packet& packet, bool numbers, bool is_trial);
  /// Sets the syndromes, and drops nothing.
  void decrypt(wire::Packet& packet, bool checks_replay, bool is_trial);

  /// The highest that has been sent or accepted, or that the program has told of.
  uint64_t number() const { return highest_; }
  /// Once the SA counts for itself, a lower `number` would use an IV again or let a replay in.
  void set_number(uint64_t number) {
    if (counts_for_itself_ && number < highest_) return;
    used_ = number >= highest_ ? used_ << (number - highest_) : used_ >> (highest_ - number);
    highest_ = number;
  }

 private:
  struct Message;

  /// Of those whose low half is in the frame, the nearest to `highest_`.
  uint64_t whole_number(const wire::Packet& packet) const;
  Message message_of(wire::Packet& packet, uint64_t number) const;
  bool has_room(const wire::Packet& packet) const;
  bool is_replay(uint64_t number) const;
  void accept(uint64_t number);
  bool is_past_lifetime(uint64_t number) const {
    return shape_.lifetime != 0 && number >= shape_.lifetime;
  }

  Cipher cipher_;
  const Shape shape_;
  uint64_t highest_;
  bool counts_for_itself_ = false;
  std::bitset<256> used_;  // by their distance below `highest_`
};

}  // namespace softdpu::flow
