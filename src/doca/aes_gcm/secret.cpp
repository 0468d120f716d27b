#include "doca/aes_gcm/secret.hpp"

namespace softdpu::aes_gcm {
namespace {

using accelerator::openssl;

Cipher new_cipher() {
  Cipher made{{openssl().EVP_CIPHER_CTX_new(), openssl().EVP_CIPHER_CTX_free}};
  if (!made.state) throw std::bad_alloc();
  return made;
}

}  // namespace

Secret::Secret(const EVP_CIPHER* type, const void* bytes) : original_(new_cipher()) {
  if (!openssl().EVP_CipherInit_ex(original_.state.get(), type, nullptr,
                                   static_cast<const uint8_t*>(bytes), nullptr, 1))
    throw std::runtime_error("OpenSSL refused the key");
}

Cipher Secret::lend() {
  const Lock lock(mutex_);
  if (spare_.empty()) {
    Cipher copy = new_cipher();
    if (!openssl().EVP_CIPHER_CTX_copy(copy.state.get(), original_.state.get()))
      throw std::bad_alloc();
    return copy;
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
