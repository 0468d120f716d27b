// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>

#include "doca/flow/crypto/cipher.hpp"
#include "wire/counters.hpp"

/// The PSP Security Protocol, versions 0 and 1: AES-GCM with keys of 128 and 256 bits. The
/// functions take a parsed frame.
namespace softdpu::flow {

inline constexpr size_t psp_icv_size = 16;

/// Bytes that are wiped when they go.
struct SecretKey {
  ~SecretKey() { explicit_bzero(bytes.data(), bytes.size()); }

  std::array<uint8_t, 32> bytes{};
};

class PspSender {
 public:
  explicit PspSender(wire::Octets key) : cipher_(key) {}

  /// The frame has its PSP header, and room for the ICV.
  std::optional<wire::Drop> encrypt(wire::Packet& packet);

 private:
  Cipher cipher_;
  uint64_t last_iv_ = 0;
};

/// A port's two master keys. The key of each SPI is derived from the one that its top bit names.
class PspReceiver {
 public:
  PspReceiver();

  /// Empty once the current master key has given all its SPIs.
  std::optional<uint32_t> take_spi();
  SecretKey key_of(uint32_t spi, size_t size) const;
  void rotate();
  /// Sets the syndrome, and drops nothing.
  void decrypt(wire::Packet& packet);

 private:
  std::array<SecretKey, 2> masters_;
  uint32_t current_ = 0, last_spi_ = 0;
  std::optional<Cipher> last_cipher_;  // a stream has one SPI
  std::pair<uint32_t, size_t> last_key_;
};

}  // namespace softdpu::flow
