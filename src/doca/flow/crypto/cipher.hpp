// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <memory>
#include <span>

#include "doca/accelerator/libraries.hpp"
#include "wire/packet.hpp"

namespace softdpu::flow {

/// AES-GCM under one key of 16 or 32 bytes, in place. OpenSSL wipes the key when this goes.
class Cipher {
 public:
  using Nonce = std::array<uint8_t, 12>;

  explicit Cipher(wire::Octets key);

  void seal(const Nonce& nonce, wire::Octets clear, std::span<uint8_t> text,
            std::span<uint8_t> tag);
  /// If the tag is wrong, it gives false and leaves `text` as it was.
  bool open(const Nonce& nonce, wire::Octets clear, std::span<uint8_t> text,
            std::span<uint8_t> tag);

 private:
  void run(bool encrypts, const Nonce& nonce, wire::Octets clear, std::span<uint8_t> text);

  const accelerator::OpenSsl& ssl_ = accelerator::openssl();
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> state_;
};

}  // namespace softdpu::flow
