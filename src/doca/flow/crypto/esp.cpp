// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/crypto/esp.hpp"

#include "doca/flow/crypto/syndrome.hpp"

namespace softdpu::flow {

using wire::Header;

struct SecurityAssociation::Message {
  wire::Octets clear() const { return std::span(numbers).first(numbers_size); }

  Cipher::Nonce nonce;
  std::array<uint8_t, 12> numbers;  // the SPI and the sequence number
  size_t numbers_size;
  std::span<uint8_t> text, tag;
};

bool SecurityAssociation::has_room(const wire::Packet& packet) const {
  if (!packet.has(Header::esp)) return false;
  const size_t end = packet.end_of_ip_packet(wire::Layer::outer);
  return end <= packet.size() &&
         packet.offset_of(Header::esp) + esp_header_size + shape_.icv_size <= end;
}

uint64_t SecurityAssociation::whole_number(const wire::Packet& packet) const {
  const uint32_t low = wire::get32(packet.at(Header::esp) + 4);
  const auto ahead = static_cast<int32_t>(low - static_cast<uint32_t>(highest_));
  if (!shape_.has_extended_numbers || (ahead < 0 && highest_ + ahead > highest_)) return low;
  return highest_ + ahead;
}

SecurityAssociation::Message SecurityAssociation::message_of(wire::Packet& packet,
                                                             uint64_t number) const {
  uint8_t* const header = packet.edit(Header::esp);
  const std::span rest(header + esp_header_size,
                       packet.data() + packet.end_of_ip_packet(wire::Layer::outer));
  Message message{.numbers_size = shape_.has_extended_numbers ? 12U : 8U,
                  .text = rest.first(rest.size() - shape_.icv_size),
                  .tag = rest.last(shape_.icv_size)};
  wire::put32(message.nonce.data(), shape_.salt);
  std::copy_n(header + 8, 8, &message.nonce[4]);
  std::copy_n(header, 4, message.numbers.data());
  wire::put32(&message.numbers[4], number >> 32);
  wire::put32(&message.numbers[message.numbers_size - 4], number);
  return message;
}

std::optional<wire::Drop> SecurityAssociation::encrypt(wire::Packet& packet, bool numbers,
                                                       bool is_trial) {
  if (!has_room(packet)) return wire::Drop::not_tunnelled;
  // RFC 4303 has no packet 0, and receivers drop one.
  const uint64_t number = numbers ? highest_ + (used_[0] || highest_ == 0) : whole_number(packet);
  // Going round would use an IV again, which gives the key away.
  if (numbers && (number == 0 || (!shape_.has_extended_numbers && number > UINT32_MAX)))
    return wire::Drop::sequence_exhausted;
  if (numbers && !is_trial) accept(number);
  uint8_t* const header = packet.edit(Header::esp);
  const uint64_t iv = shape_.iv_mask ^ number;
  wire::put32(header + 4, number);
  wire::put32(header + 8, iv >> 32);
  wire::put32(header + 12, iv);
  const Message message = message_of(packet, number);
  cipher_.seal(message.nonce, message.clear(), message.text, message.tag);
  if (numbers && is_past_lifetime(number)) packet.facts().replay_syndrome = syndrome::past_lifetime;
  if (std::exchange(packet.facts().decrypted, 0) != 0) packet.forget_headers();
  return std::nullopt;
}

bool SecurityAssociation::is_replay(uint64_t number) const {
  return number < shape_.first_number ||
         (number <= highest_ && (highest_ - number >= shape_.window || used_[highest_ - number]));
}

void SecurityAssociation::accept(uint64_t number) {
  if (number > highest_) {
    used_ <<= std::min<uint64_t>(number - highest_, used_.size());
    highest_ = number;
  }
  used_[highest_ - number] = true;
  counts_for_itself_ = true;
}

void SecurityAssociation::decrypt(wire::Packet& packet, bool checks_replay, bool is_trial) {
  wire::Facts& facts = packet.facts();
  facts.ipsec_syndrome = syndrome::bad_icv;
  facts.replay_syndrome = syndrome::ok;
  if (!has_room(packet)) return;
  const uint64_t number = whole_number(packet);
  const Message message = message_of(packet, number);
  if (!cipher_.open(message.nonce, message.clear(), message.text, message.tag)) return;
  if (message.text.size() < 2 || message.text.end()[-2] > message.text.size() - 2) {
    facts.ipsec_syndrome = syndrome::bad_trailer;
    return;
  }
  facts.ipsec_syndrome = syndrome::ok;
  facts.decrypted = message.text.back();
  packet.forget_headers();
  if (!checks_replay) return;
  facts.replay_syndrome = is_replay(number)          ? syndrome::replayed
                          : is_past_lifetime(number) ? syndrome::past_lifetime
                                                     : syndrome::ok;
  if (facts.replay_syndrome != syndrome::replayed && !is_trial) accept(number);
}

}  // namespace softdpu::flow
