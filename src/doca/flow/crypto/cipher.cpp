// SPDX-License-Identifier: Apache-2.0
#include "doca/flow/crypto/cipher.hpp"

namespace softdpu::flow {
namespace {

void require_of_openssl(int outcome) {
  if (outcome != 1) throw std::runtime_error("OpenSSL failed at AES-GCM");
}

}  // namespace

Cipher::Cipher(wire::Octets key) : state_(ssl_.EVP_CIPHER_CTX_new(), ssl_.EVP_CIPHER_CTX_free) {
  if (!state_) throw std::bad_alloc();
  require_of_openssl(ssl_.EVP_CipherInit_ex(
      state_.get(), key.size() == 16 ? ssl_.EVP_aes_128_gcm() : ssl_.EVP_aes_256_gcm(), nullptr,
      key.data(), nullptr, 1));
}

void Cipher::run(bool encrypts, const Nonce& nonce, wire::Octets clear, std::span<uint8_t> text) {
  int done = 0;
  require_of_openssl(
      ssl_.EVP_CipherInit_ex(state_.get(), nullptr, nullptr, nullptr, nonce.data(), encrypts));
  require_of_openssl(ssl_.EVP_CipherUpdate(state_.get(), nullptr, &done, clear.data(),
                                           static_cast<int>(clear.size())));
  require_of_openssl(ssl_.EVP_CipherUpdate(state_.get(), text.data(), &done, text.data(),
                                           static_cast<int>(text.size())));
}

void Cipher::seal(const Nonce& nonce, wire::Octets clear, std::span<uint8_t> text,
                  std::span<uint8_t> tag) {
  int done = 0;
  run(true, nonce, clear, text);
  require_of_openssl(ssl_.EVP_CipherFinal_ex(state_.get(), tag.data(), &done));
  require_of_openssl(ssl_.EVP_CIPHER_CTX_ctrl(state_.get(), EVP_CTRL_AEAD_GET_TAG,
                                              static_cast<int>(tag.size()), tag.data()));
}

bool Cipher::open(const Nonce& nonce, wire::Octets clear, std::span<uint8_t> text,
                  std::span<uint8_t> tag) {
  int done = 0;
  run(false, nonce, clear, text);
  require_of_openssl(ssl_.EVP_CIPHER_CTX_ctrl(state_.get(), EVP_CTRL_AEAD_SET_TAG,
                                              static_cast<int>(tag.size()), tag.data()));
  if (ssl_.EVP_CipherFinal_ex(state_.get(), tag.data(), &done) == 1) return true;
  run(true, nonce, clear, text);  // the same key stream undoes it
  return false;
}

}  // namespace softdpu::flow
