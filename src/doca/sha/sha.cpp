// SPDX-License-Identifier: Apache-2.0
#include "doca/sha/sha.hpp"

#include "doca/sha/profile_limits.hpp"
#include "doca/sha/rules.hpp"

namespace softdpu::sha {
namespace {

using accelerator::openssl;

const EVP_MD* digest_for(doca_sha_algorithm algorithm) {
  const auto fetch = [](const char* name) {
    return openssl().EVP_MD_fetch(nullptr, name, nullptr);
  };
  static const std::array digests{fetch("SHA1"), fetch("SHA256"), fetch("SHA512")};
  return digests[algorithm];
}

}  // namespace

Result<Algorithm> Algorithm::numbered(uint32_t number) {
  constexpr std::array all{Algorithm{DOCA_SHA_ALGORITHM_SHA1, 20, 64},
                           Algorithm{DOCA_SHA_ALGORITHM_SHA256, 32, 64},
                           Algorithm{DOCA_SHA_ALGORITHM_SHA512, 64, 128}};
  if (number < all.size()) return all[number];
  return misuse(rules::sha_algorithm_is_known, "the algorithm is {}", number);
}

Job::Job(const Kind& kind, core::TaskPoolBase& pool)
    : accelerator::Job(kind, pool), state_(openssl().EVP_MD_CTX_new(), openssl().EVP_MD_CTX_free) {
  if (!state_) throw std::bad_alloc();
}

Status Job::init(uint32_t algorithm, core::Buffer* from, core::Buffer* to) {
  accelerator::Job::init(from, to);
  return set_algorithm(algorithm);
}

Status Job::set_algorithm(uint32_t number) {
  SOFTDPU_TRY(require_fresh());
  const Result<Algorithm> chosen = Algorithm::numbered(number);
  SOFTDPU_TRY(chosen);
  algorithm_ = *chosen;
  return {};
}

Status Job::set_destination(core::Buffer* to) {
  SOFTDPU_TRY(require_fresh());
  destination = to;
  return {};
}

Result<uint64_t> Job::hash(ConstBytes piece, bool is_first, bool is_last, Bytes digest) {
  const accelerator::OpenSsl& ssl = openssl();
  const bool worked =
      (!is_first || ssl.EVP_DigestInit_ex(state_.get(), digest_for(algorithm_.number), nullptr)) &&
      ssl.EVP_DigestUpdate(state_.get(), piece.data(), piece.size()) &&
      (!is_last || ssl.EVP_DigestFinal_ex(state_.get(), accelerator::octets(digest), nullptr));
  if (!worked) return DOCA_ERROR_IO_FAILED;
  return digest.size();
}

Status PartialHashTask::init(uint32_t algorithm, core::Buffer* from, core::Buffer* to) {
  reset();
  return Job::init(algorithm, from, to);
}

Status PartialHashTask::set_final() {
  SOFTDPU_TRY(require_unsubmitted());
  message_.is_final = true;
  return {};
}

Status PartialHashTask::require_fresh() const {
  if (!message_.is_begun) return require_unsubmitted();
  return misuse(rules::sha_message_is_fresh, "{} has hashed a piece already", name());
}

Status PartialHashTask::check() const {
  if (message_.has_result)
    return misuse(rules::sha_message_is_fresh, "{} has hashed its last piece already", name());
  if (message_.is_final || input.length() % algorithm_.block_size == 0) return {};
  return misuse(rules::sha_piece_is_whole_blocks,
                "a piece that is not the last has {} bytes; a block has {}", input.length(),
                algorithm_.block_size);
}

void PartialHashTask::prepare() {
  if (message_.is_final && !message_.is_begun)
    report_flight(
        misuse(rules::sha_first_piece_is_not_last, "the first piece is marked as the last"));
  message_.has_piece_in_flight = true;
  in_flight_ = message_;
}

std::optional<uint64_t> PartialHashTask::result_size() const {
  return message_.is_final ? algorithm_.digest_size : 0;
}

Result<uint64_t> PartialHashTask::transform(ConstBytes from, Bytes to) {
  return hash(from, !in_flight_.is_begun, in_flight_.is_final, to);
}

void PartialHashTask::finish(bool succeeded) {
  if (!std::exchange(message_.has_piece_in_flight, false) || !succeeded) return;
  message_.is_begun = true;
  message_.has_result = message_.is_final;
}

Result<std::unique_ptr<Context>> Context::create(const core::Device& device) {
  SOFTDPU_TRY(require_card(card, "SHA engine"));
  digest_for(DOCA_SHA_ALGORITHM_SHA256);
  return std::make_unique<Context>(device);
}

Context::Context(const core::Device& device)
    : Engine(kind, device, limits::max_buffer_size.value()) {}

}  // namespace softdpu::sha
