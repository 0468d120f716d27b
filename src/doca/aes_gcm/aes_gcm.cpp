// SPDX-License-Identifier: Apache-2.0
#include "doca/aes_gcm/aes_gcm.hpp"

#include "base/check/object_list.hpp"
#include "doca/aes_gcm/profile_limits.hpp"
#include "doca/aes_gcm/rules.hpp"

namespace softdpu::aes_gcm {

using accelerator::octets;

Result<std::unique_ptr<Key>> Key::create(const Context& context, api::Required<const void*> bytes,
                                         uint32_t type) {
  if (!is_a_type(type))
    return misuse(rules::aes_gcm_key_type_is_known, "the key's type is {}", type);
  const accelerator::OpenSsl& ssl = accelerator::openssl();
  const bool is_short = type == DOCA_AES_GCM_KEY_128;
  const EVP_CIPHER* cipher = is_short ? ssl.EVP_aes_128_gcm() : ssl.EVP_aes_256_gcm();
  const ConstBytes key(static_cast<const std::byte*>(bytes.pointer), is_short ? 16 : 32);
  return std::make_unique<Key>(context.handle(), std::make_shared<Secret>(cipher, key));
}

Status Job::init(core::Buffer* from, core::Buffer* to, Key* chosen, const uint8_t* iv,
                 uint32_t iv_length, uint32_t tag, uint32_t aad) {
  accelerator::Job::init(from, to);
  key = chosen;
  tag_size = tag;
  aad_size = aad;
  return set_iv(iv, iv_length);
}

Status Job::set_iv(const uint8_t* bytes, uint32_t length) {
  SOFTDPU_TRY(require_unsubmitted());
  if (!bytes && length != 0)
    return misuse(rules::aes_gcm_settings_fit, "the IV of {} bytes is NULL", length);
  Iv copy{.length = length};  // `bytes` may be the task's own
  std::copy_n(bytes, std::min(length, Iv::longest), copy.bytes.begin());
  iv_ = copy;
  return {};
}

const uint8_t* Job::iv(uint32_t& length) const {
  length = std::min(iv_.length, Iv::longest);
  return iv_.bytes.data();
}

Status Job::check() const {
  const Rule& rule = rules::aes_gcm_settings_fit;
  if (!key.get())
    return misuse(rule, "the key {}", key.was_set() ? "has been destroyed" : "is NULL");
  if (iv_.length > Iv::longest) return misuse(rule, "the IV has {} bytes", iv_.length);
  if (tag_size != 12 && tag_size != 16) return misuse(rule, "the tag's size is {}", tag_size);
  if (input.length() >= uint64_t{aad_size} + (encrypts_ ? 0 : tag_size)) return {};
  return misuse(rule, "the source holds {} bytes, with {} of associated data and a tag of {}",
                input.length(), aad_size, tag_size);
}

std::optional<uint64_t> Job::result_size() const {
  return encrypts_ ? input.length() + tag_size : input.length() - tag_size;
}

void Job::prepare() {
  if (iv_.length != Iv::longest) [[unlikely]]
    report_flight(misuse(rules::aes_gcm_iv_is_whole, "the IV has {} bytes", iv_.length));
  cipher_ = key.get()->secret->lend();
  secret_ = key.get()->secret;
}

Result<uint64_t> Job::transform(ConstBytes from, Bytes to) {
  const accelerator::OpenSsl& ssl = accelerator::openssl();
  EVP_CIPHER_CTX* const state = cipher_.state.get();
  const auto control = [&](int what, uint32_t size, void* bytes) {
    return ssl.EVP_CIPHER_CTX_ctrl(state, what, static_cast<int>(size), bytes) > 0;
  };
  int written = 0;
  const auto update = [&](uint8_t* output, ConstBytes bytes) {
    return bytes.empty() || ssl.EVP_CipherUpdate(state, output, &written, octets(bytes),
                                                 static_cast<int>(bytes.size()));
  };
  const Iv iv = effective_iv();
  const size_t tag_at = std::min(from.size(), to.size());
  const ConstBytes aad = from.first(aad_size), text = from.subspan(aad_size, tag_at - aad_size);

  move_bytes(to.data(), aad.data(), aad.size());
  const bool worked =
      (std::exchange(cipher_.iv_length, iv.length) == iv.length ||
       control(EVP_CTRL_AEAD_SET_IVLEN, iv.length, nullptr)) &&
      ssl.EVP_CipherInit_ex(state, nullptr, nullptr, nullptr, iv.bytes.data(), encrypts_) &&
      update(nullptr, aad) && update(octets(to) + aad_size, text) &&
      (encrypts_ || control(EVP_CTRL_AEAD_SET_TAG, tag_size, octets(from) + tag_at));
  if (!worked) return DOCA_ERROR_IO_FAILED;
  if (!ssl.EVP_CipherFinal_ex(state, octets(to) + tag_at, &written))
    return misuse(rules::aes_gcm_tag_matches, "the tag does not match the {} bytes before it",
                  tag_at);
  if (encrypts_ && !control(EVP_CTRL_AEAD_GET_TAG, tag_size, octets(to) + tag_at))
    return DOCA_ERROR_IO_FAILED;
  return to.size();
}

void Job::finish(bool succeeded) {
  const std::shared_ptr<Secret> secret = std::move(secret_);
  Cipher cipher = std::move(cipher_);
  if (!succeeded) return;  // the cipher may have been left in the middle of a call
  secret->take_back(std::move(cipher));
  if (encrypts_ && secret->is_first_reuse(effective_iv())) [[unlikely]]
    report_flight(misuse(rules::aes_gcm_iv_is_fresh, "its key has encrypted with this IV before"));
}

Result<std::unique_ptr<Context>> Context::create(const core::Device& device) {
  SOFTDPU_TRY(require_card(card, "AES-GCM engine"));
  accelerator::openssl();
  return std::make_unique<Context>(device);
}

Context::Context(const core::Device& device)
    : Engine(kind, device, limits::max_buffer_size.value()) {}

Status Context::prepare_destroy() const {
  SOFTDPU_TRY(core::Context::prepare_destroy(rules::aes_gcm_is_idle_to_destroy));
  ObjectList keys;
  keys.add_owned<Key>([this](const Key& key) { return key.context == handle(); });
  if (keys.size() == 0) return {};
  return keys.explain(misuse(rules::aes_gcm_keys_go_first, "{} has {} keys", name(), keys.size()));
}

}  // namespace softdpu::aes_gcm
