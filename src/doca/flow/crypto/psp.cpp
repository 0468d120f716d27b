// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/crypto/psp.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "base/os/fd.hpp"
#include "doca/flow/crypto/syndrome.hpp"

namespace softdpu::flow {
namespace {

struct PspMessage {
  Cipher::Nonce nonce() const {
    Cipher::Nonce spi_and_iv;
    std::copy_n(&clear[4], spi_and_iv.size(), spi_and_iv.begin());
    return spi_and_iv;
  }

  std::span<uint8_t> clear, text, tag;
};

/// Empty unless the frame has all that its header says.
std::optional<PspMessage> psp_message_of(wire::Packet& packet) {
  if (!packet.has(wire::Header::psp)) return std::nullopt;
  uint8_t* const header = packet.edit(wire::Header::psp);
  const size_t start = packet.offset_of(wire::Header::psp),
               end = packet.end_of_ip_packet(wire::Layer::outer),
               clear = 16 + size_t{4} * (header[2] & 0x3f);
  if (end > packet.size() ||
      start + std::max(clear, size_t{8} * (header[1] + 1)) + psp_icv_size > end)
    return std::nullopt;
  uint8_t* const tag = packet.data() + end - psp_icv_size;
  return PspMessage{{header, clear}, {header + clear, tag}, {tag, psp_icv_size}};
}

void fill_at_random(SecretKey& key) {
  if (getentropy(key.bytes.data(), key.bytes.size()) != 0) throw_errno("make a PSP master key");
}

}  // namespace

std::optional<wire::Drop> PspSender::encrypt(wire::Packet& packet) {
  const std::optional<PspMessage> message = psp_message_of(packet);
  if (!message) return wire::Drop::not_tunnelled;
  // A clock of picoseconds, so that a key which is set up twice repeats no IV.
  const uint64_t now =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  last_iv_ = std::max(last_iv_ + 1, now * 1000);
  wire::put32(&message->clear[8], last_iv_ >> 32);
  wire::put32(&message->clear[12], last_iv_);
  cipher_.seal(message->nonce(), message->clear, message->text, message->tag);
  packet.facts().decrypted = 0;
  packet.forget_headers();
  return std::nullopt;
}

PspReceiver::PspReceiver() { std::ranges::for_each(masters_, fill_at_random); }

std::optional<uint32_t> PspReceiver::take_spi() {
  if (last_spi_ == INT32_MAX) return std::nullopt;
  return current_ << 31 | ++last_spi_;
}

void PspReceiver::rotate() {
  fill_at_random(masters_[current_ ^ 1]);
  current_ ^= 1;
  last_spi_ = 0;
  last_cipher_.reset();
}

SecretKey PspReceiver::key_of(uint32_t spi, size_t size) const {
  const auto& master = masters_[spi >> 31].bytes;
  SecretKey key;
  // NIST SP 800-108 in counter mode: the counter, the label, the SPI, and the bits wanted.
  std::array<uint8_t, 16> block{0, 0, 0, 0, 'P', 'v', static_cast<uint8_t>(size == 16 ? '0' : '1')};
  wire::put32(&block[8], spi);
  wire::put32(&block[12], 8 * size);
  for (size_t done = 0; done < size; done += block.size()) {
    ++block[3];
    if (!accelerator::openssl().EVP_Q_mac(nullptr, "CMAC", nullptr, "AES-256-CBC", nullptr,
                                          master.data(), master.size(), block.data(), block.size(),
                                          &key.bytes[done], block.size(), nullptr))
      throw std::runtime_error("OpenSSL failed at CMAC");
  }
  return key;
}

void PspReceiver::decrypt(wire::Packet& packet) {
  wire::Facts& facts = packet.facts();
  const std::optional<PspMessage> message = psp_message_of(packet);
  const unsigned version = message ? message->clear[3] >> 2 & 0xf : 0;
  facts.psp_syndrome =
      packet.has(wire::Header::psp) && !message ? syndrome::bad_trailer : syndrome::bad_icv;
  if (!message || version > 1) return;
  const std::pair wanted(wire::get32(&message->clear[4]), size_t{16} << version);
  if (!last_cipher_ || wanted != last_key_) {
    const SecretKey key = key_of(wanted.first, wanted.second);
    last_cipher_.emplace(std::span(key.bytes).first(wanted.second));
    last_key_ = wanted;
  }
  if (!last_cipher_->open(message->nonce(), message->clear, message->text, message->tag)) return;
  facts.psp_syndrome = syndrome::ok;
  facts.decrypted = message->clear[0];
  packet.forget_headers();
}

}  // namespace softdpu::flow
