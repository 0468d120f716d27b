// SPDX-License-Identifier: Apache-2.0
#include "doca/aes_gcm/secret.hpp"

#include <algorithm>
#include <cstring>

namespace softdpu::aes_gcm {
using accelerator::openssl;

Secret::Secret(const EVP_CIPHER* type, ConstBytes key) : type_(type) {
  std::ranges::copy(key, key_.begin());
}

Secret::~Secret() { explicit_bzero(key_.data(), key_.size()); }

Cipher Secret::lend() {
  const Lock lock(mutex_);
  if (spare_.empty()) {
    Cipher made{{openssl().EVP_CIPHER_CTX_new(), openssl().EVP_CIPHER_CTX_free}};
    if (!made.state) throw std::bad_alloc();
    if (!openssl().EVP_CipherInit_ex(made.state.get(), type_, nullptr, accelerator::octets(key_),
                                     nullptr, 1))
      throw std::runtime_error("OpenSSL refused the key");
    return made;
  }
  Cipher spare = std::move(spare_.back());
  spare_.pop_back();
  return spare;
}

void Secret::take_back(Cipher cipher) {
  const Lock lock(mutex_);
  spare_.push_back(std::move(cipher));
}

bool Secret::is_first_reuse(const Iv& iv) {
  constexpr size_t remembered = 1024;
  const Lock lock(mutex_);
  if (was_reused_) return false;
  was_reused_ = !first_ivs_.empty() && (iv == latest_iv_ || first_ivs_.contains(iv));
  if (first_ivs_.size() < remembered) first_ivs_.insert(iv);
  latest_iv_ = iv;
  return was_reused_;
}

}  // namespace softdpu::aes_gcm
