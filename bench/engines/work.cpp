// SPDX-License-Identifier: Apache-2.0
#include "engines/work.hpp"

#include <doca_aes_gcm.h>
#include <doca_compress.h>
#include <doca_erasure_coding.h>
#include <doca_sha.h>
#include <isa-l.h>
#include <lz4.h>
#include <openssl/evp.h>
#include <xxhash.h>

#include <bit>
#include <cstring>

namespace softdpu::bench {
namespace {

template <class Task>
void count_completion(Task*, doca_data, doca_data completed) {
  ++*static_cast<uint64_t*>(completed.ptr);
}

template <class Task>
void fail_on_error(Task*, doca_data, doca_data) {
  fail("an engine's task failed");
}

int as_int(size_t size) { return static_cast<int>(size); }

template <auto set_conf, auto allocate, auto as_task, class Task>
class Compression : public Work {
  doca_ctx* create(const Device& device, uint32_t count) override {
    MUST(doca_compress_create(device.get(), Into(compress_)));
    MUST(set_conf(compress_.get(), count_completion, fail_on_error, count));
    return doca_compress_as_ctx(compress_.get());
  }
  doca_task* new_task(doca_buf* from, doca_buf* to) override {
    Task* task = nullptr;
    MUST(allocate(compress_.get(), from, to, {}, &task));
    return as_task(task);
  }

  Owned<doca_compress, doca_compress_destroy> compress_;
};

size_t bare_deflate(Octets& from, std::span<uint8_t> to) {
  static isal_zstream stream;
  static Octets tables(ISAL_DEF_LVL1_DEFAULT);
  isal_deflate_stateless_init(&stream);
  stream.level = 1;
  stream.level_buf = tables.data();
  stream.level_buf_size = tables.size();
  stream.next_in = from.data();
  stream.avail_in = from.size();
  stream.next_out = to.data();
  stream.avail_out = to.size();
  if (isal_deflate_stateless(&stream) != COMP_OK) fail("ISA-L cannot deflate");
  return stream.total_out;
}

size_t bare_inflate(Octets& from, std::span<uint8_t> to) {
  static inflate_state state;
  isal_inflate_init(&state);
  state.next_in = from.data();
  state.avail_in = from.size();
  state.next_out = to.data();
  state.avail_out = to.size();
  if (isal_inflate_stateless(&state) != ISAL_DECOMP_OK) fail("ISA-L cannot inflate");
  return state.total_out;
}

void sum_for_deflate(std::span<const uint8_t> plain) {
  crc32_gzip_refl(0, plain.data(), plain.size());
  isal_adler32(1, plain.data(), plain.size());
}

class Deflate : public Compression<doca_compress_task_compress_deflate_set_conf,
                                   doca_compress_task_compress_deflate_alloc_init,
                                   doca_compress_task_compress_deflate_as_task,
                                   doca_compress_task_compress_deflate> {
  size_t do_bare(Octets& from, std::span<uint8_t> to, uint64_t) override {
    sum_for_deflate(from);
    return bare_deflate(from, to);
  }
  /// ISA-L does not always make the same stream of the same bytes.
  Octets meaning_of(Octets result, size_t plain_size) const override {
    Octets plain(plain_size);
    plain.resize(bare_inflate(result, plain));
    return plain;
  }
};

class Inflate : public Compression<doca_compress_task_decompress_deflate_set_conf,
                                   doca_compress_task_decompress_deflate_alloc_init,
                                   doca_compress_task_decompress_deflate_as_task,
                                   doca_compress_task_decompress_deflate> {
  Octets source_for(const Octets& plain) const override {
    Octets copy = plain, packed(2 * plain.size() + 100);
    packed.resize(bare_deflate(copy, packed));
    return packed;
  }
  size_t do_bare(Octets& from, std::span<uint8_t> to, uint64_t) override {
    const size_t size = bare_inflate(from, to);
    sum_for_deflate(to.first(size));
    return size;
  }
};

class Lz4 : public Compression<doca_compress_task_decompress_lz4_block_set_conf,
                               doca_compress_task_decompress_lz4_block_alloc_init,
                               doca_compress_task_decompress_lz4_block_as_task,
                               doca_compress_task_decompress_lz4_block> {
  Octets source_for(const Octets& plain) const override {
    Octets packed(LZ4_compressBound(as_int(plain.size())));
    packed.resize(LZ4_compress_default(reinterpret_cast<const char*>(plain.data()),
                                       reinterpret_cast<char*>(packed.data()), as_int(plain.size()),
                                       as_int(packed.size())));
    return packed;
  }
  size_t do_bare(Octets& from, std::span<uint8_t> to, uint64_t) override {
    const int size = LZ4_decompress_safe(reinterpret_cast<char*>(from.data()),
                                         reinterpret_cast<char*>(to.data()), as_int(from.size()),
                                         as_int(to.size()));
    if (size < 0) fail("liblz4 cannot decompress");
    checksums_ = crc32_gzip_refl(0, to.data(), size) ^ XXH32(to.data(), size, 0);
    return size;
  }

  volatile uint32_t checksums_ = 0;  // or the compiler drops the call of XXH32, which is pure
};

class Sha256 : public Work {
  size_t do_bare(Octets& from, std::span<uint8_t> to, uint64_t) override {
    EVP_DigestInit_ex(state_.get(), digest_.get(), nullptr);
    EVP_DigestUpdate(state_.get(), from.data(), from.size());
    EVP_DigestFinal_ex(state_.get(), to.data(), nullptr);
    return 32;
  }
  doca_ctx* create(const Device& device, uint32_t count) override {
    MUST(doca_sha_create(device.get(), Into(sha_)));
    MUST(doca_sha_task_hash_set_conf(sha_.get(), count_completion, fail_on_error,
                                     std::bit_width(count)));
    return doca_sha_as_ctx(sha_.get());
  }
  doca_task* new_task(doca_buf* from, doca_buf* to) override {
    doca_sha_task_hash* task = nullptr;
    MUST(doca_sha_task_hash_alloc_init(sha_.get(), DOCA_SHA_ALGORITHM_SHA256, from, to, {}, &task));
    return doca_sha_task_hash_as_task(task);
  }

  std::unique_ptr<EVP_MD, decltype(&EVP_MD_free)> digest_{EVP_MD_fetch(nullptr, "SHA256", nullptr),
                                                          EVP_MD_free};
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  Owned<doca_sha, doca_sha_destroy> sha_;
};

class AesGcm : public Work {
  static constexpr int tag_size = 16;
  using Iv = std::array<uint8_t, 12>;

  static Iv iv_of(uint64_t number) {
    Iv iv{};
    std::memcpy(iv.data(), &number, sizeof number);
    return iv;
  }
  size_t do_bare(Octets& from, std::span<uint8_t> to, uint64_t number) override {
    int size = 0;
    EVP_EncryptInit_ex(state_.get(), nullptr, nullptr, nullptr, iv_of(number).data());
    EVP_EncryptUpdate(state_.get(), to.data(), &size, from.data(), as_int(from.size()));
    EVP_EncryptFinal_ex(state_.get(), &to[from.size()], &size);
    EVP_CIPHER_CTX_ctrl(state_.get(), EVP_CTRL_AEAD_GET_TAG, tag_size, &to[from.size()]);
    return from.size() + tag_size;
  }
  doca_ctx* create(const Device& device, uint32_t count) override {
    const Octets key(32, 7);
    EVP_EncryptInit_ex(state_.get(), EVP_aes_256_gcm(), nullptr, key.data(), nullptr);
    MUST(doca_aes_gcm_create(device.get(), Into(aes_)));
    MUST(doca_aes_gcm_key_create(aes_.get(), key.data(), DOCA_AES_GCM_KEY_256, Into(key_)));
    MUST(doca_aes_gcm_task_encrypt_set_conf(aes_.get(), count_completion, fail_on_error, count));
    return doca_aes_gcm_as_ctx(aes_.get());
  }
  doca_task* new_task(doca_buf* from, doca_buf* to) override {
    MUST(doca_aes_gcm_task_encrypt_alloc_init(aes_.get(), from, to, key_.get(), nullptr, 0,
                                              tag_size, 0, {}, &tasks_.emplace_back()));
    return doca_aes_gcm_task_encrypt_as_task(tasks_.back());
  }
  void set_number(size_t task, uint64_t number) override {
    doca_aes_gcm_task_encrypt_set_iv(tasks_[task], iv_of(number).data(), sizeof(Iv));
  }

  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> state_{EVP_CIPHER_CTX_new(),
                                                                         EVP_CIPHER_CTX_free};
  Owned<doca_aes_gcm, doca_aes_gcm_destroy> aes_;
  Owned<doca_aes_gcm_key, doca_aes_gcm_key_destroy> key_;
  std::vector<doca_aes_gcm_task_encrypt*> tasks_;
};

class ErasureCoding : public Work {
  static constexpr size_t k = 10, m = 4;

  Octets source_for(const Octets& plain) const override {
    Octets blocks = plain;
    blocks.resize((plain.size() + 64 * k - 1) / (64 * k) * 64 * k);
    return blocks;
  }
  size_t do_bare(Octets& from, std::span<uint8_t> to, uint64_t) override {
    const size_t size = from.size() / k;
    std::array<uint8_t*, k + m> blocks{};
    for (size_t i = 0; i < k + m; ++i) blocks[i] = i < k ? &from[i * size] : &to[(i - k) * size];
    ec_encode_data(as_int(size), k, m, tables_.data(), blocks.data(), &blocks[k]);
    return m * size;
  }
  doca_ctx* create(const Device& device, uint32_t count) override {
    Octets rows((k + m) * k);
    gf_gen_cauchy1_matrix(rows.data(), k + m, k);
    ec_init_tables(k, m, &rows[k * k], tables_.data());
    MUST(doca_ec_create(device.get(), Into(ec_)));
    MUST(doca_ec_matrix_create(ec_.get(), DOCA_EC_MATRIX_TYPE_CAUCHY, k, m, Into(matrix_)));
    MUST(doca_ec_task_create_set_conf(ec_.get(), count_completion, fail_on_error, count));
    return doca_ec_as_ctx(ec_.get());
  }
  doca_task* new_task(doca_buf* from, doca_buf* to) override {
    doca_ec_task_create* task = nullptr;
    MUST(doca_ec_task_create_allocate_init(ec_.get(), matrix_.get(), from, to, {}, &task));
    return doca_ec_task_create_as_task(task);
  }

  Octets tables_ = Octets(32 * k * m);
  Owned<doca_ec, doca_ec_destroy> ec_;
  Owned<doca_ec_matrix, doca_ec_matrix_destroy> matrix_;
};

}  // namespace

std::unique_ptr<Work> deflate_work() { return std::make_unique<Deflate>(); }
std::unique_ptr<Work> inflate_work() { return std::make_unique<Inflate>(); }
std::unique_ptr<Work> lz4_work() { return std::make_unique<Lz4>(); }
std::unique_ptr<Work> sha256_work() { return std::make_unique<Sha256>(); }
std::unique_ptr<Work> aes_gcm_work() { return std::make_unique<AesGcm>(); }
std::unique_ptr<Work> erasure_coding_work() { return std::make_unique<ErasureCoding>(); }

}  // namespace softdpu::bench
