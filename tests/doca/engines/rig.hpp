// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_aes_gcm.h>
#include <doca_compress.h>
#include <doca_erasure_coding.h>
#include <doca_sha.h>
#include <gmock/gmock.h>

#include <deque>
#include <random>

#include "support/command.hpp"
#include "support/doca_engine.hpp"
#include "support/doca_memory.hpp"

namespace softdpu::test {

using testing::HasSubstr;

inline std::string random_bytes(size_t size, unsigned seed) {
  std::mt19937 random(seed);
  std::string bytes(size, 0);
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

/// Bytes that compress, with matches from far back.
inline std::string random_text(size_t size, unsigned seed) {
  const std::string words = random_bytes(20'000, seed);
  std::mt19937 random(seed);
  std::string text;
  while (text.size() < size) text += words.substr(random() % words.size(), 4 + random() % 40);
  text.resize(size);
  return text;
}

inline std::string contents(doca_buf* list) {
  std::string all;
  while (list) {
    void* data = nullptr;
    EXPECT_OK(doca_buf_get_data(list, &data));
    all.append(static_cast<char*>(data), data_length(list));
    EXPECT_OK(doca_buf_get_next_in_list(list, &list));
  }
  return all;
}

/// Buffers, each with memory and an mmap of its own, and with guard bytes behind that memory.
struct Buffers {
  ~Buffers() {
    for (const auto& bytes : memory) EXPECT_EQ(bytes.substr(bytes.size() - guard.size()), guard);
  }

  /// A list of `pieces` buffers. They last until clear().
  doca_buf* holding(const std::string& bytes, size_t pieces = 1) {
    return list(bytes, pieces, full_buf);
  }
  doca_buf* room(size_t size, size_t pieces = 1) {
    return list(std::string(size, '?'), pieces, empty_buf);
  }

  void clear() {
    bufs.clear();
    mmaps.clear();
    memory.clear();
  }

  const std::string guard = std::string(64, '#');
  Dev dev = open_device();
  std::deque<std::string> memory;
  std::vector<Mmap> mmaps;
  Inventory inventory = started_inventory(512);
  std::vector<Buf> bufs;

 private:
  doca_buf* list(const std::string& bytes, size_t pieces, decltype(&full_buf) take) {
    doca_buf* head = nullptr;
    for (size_t piece = 0; piece < pieces; ++piece) {
      const size_t start = bytes.size() * piece / pieces, end = bytes.size() * (piece + 1) / pieces;
      std::string& own = memory.emplace_back(bytes.substr(start, end - start) + guard);
      mmaps.push_back(started_mmap(dev.get(), own.data(), own.size()));
      Buf buf = start == end ? empty_buf(inventory.get(), mmaps.back().get(), 0, 1)
                             : take(inventory.get(), mmaps.back().get(), 0, end - start);
      head ? chain(head, std::move(buf)) : head = bufs.emplace_back(std::move(buf)).get();
    }
    return head;
  }
};

/// A running engine. The log keeps its tasks, so that their results can be read.
template <class Opaque, auto create, auto as_context, auto destroy>
struct Rig : Buffers {
  Rig() {
    EXPECT_OK(create(dev.get(), &handle));
    context = as_context(handle);
    engine.connect(context);
    log.listen_to(context);
    log.frees_tasks = false;
  }
  ~Rig() {
    free_tasks();
    engine.stop(context);
    EXPECT_OK(destroy(handle));
  }

  void configure_and_start(auto count, auto... set_conf) {
    for (const doca_error_t code :
         {set_conf(handle, CallbackLog::succeeded, CallbackLog::failed, count)...})
      EXPECT_OK(code);
    EXPECT_OK(doca_ctx_start(context));
  }

  doca_task* keep(doca_task* task) { return tasks.emplace_back(task); }
  void free_tasks() {
    for (doca_task* task : std::exchange(tasks, {})) doca_task_free(task);
  }

  [[nodiscard]] bool await(size_t count) const {
    return engine.sleep_until([&] { return log.endings.size() >= count; });
  }
  doca_error_t perform(doca_task* task) {
    log.endings.clear();
    EXPECT_OK(doca_task_submit(task));
    return await(1) ? log.endings[0].status : DOCA_ERROR_TIME_OUT;
  }

  Engine engine;
  CallbackLog log;
  Opaque* handle = nullptr;
  doca_ctx* context = nullptr;
  std::vector<doca_task*> tasks;
};

struct Compressor
    : Rig<doca_compress, doca_compress_create, doca_compress_as_ctx, doca_compress_destroy> {
  Compressor() {
    configure_and_start(64U, doca_compress_task_compress_deflate_set_conf,
                        doca_compress_task_decompress_deflate_set_conf,
                        doca_compress_task_decompress_lz4_block_set_conf,
                        doca_compress_task_decompress_lz4_stream_set_conf);
  }

  doca_task* deflating(doca_buf* from, doca_buf* to, uint64_t tag = 0) {
    EXPECT_OK(doca_compress_task_compress_deflate_alloc_init(handle, from, to, {.u64 = tag},
                                                             &deflate_task));
    return keep(doca_compress_task_compress_deflate_as_task(deflate_task));
  }
  doca_task* inflating(doca_buf* from, doca_buf* to) {
    EXPECT_OK(
        doca_compress_task_decompress_deflate_alloc_init(handle, from, to, {}, &inflate_task));
    return keep(doca_compress_task_decompress_deflate_as_task(inflate_task));
  }
  doca_task* decoding_block(doca_buf* from, doca_buf* to) {
    EXPECT_OK(
        doca_compress_task_decompress_lz4_block_alloc_init(handle, from, to, {}, &block_task));
    return keep(doca_compress_task_decompress_lz4_block_as_task(block_task));
  }
  doca_task* decoding_stream(doca_buf* from, doca_buf* to, bool checksums, bool independent) {
    EXPECT_OK(doca_compress_task_decompress_lz4_stream_alloc_init(handle, checksums, independent,
                                                                  from, to, {}, &stream_task));
    return keep(doca_compress_task_decompress_lz4_stream_as_task(stream_task));
  }

  // The latest of each type.
  doca_compress_task_compress_deflate* deflate_task = nullptr;
  doca_compress_task_decompress_deflate* inflate_task = nullptr;
  doca_compress_task_decompress_lz4_block* block_task = nullptr;
  doca_compress_task_decompress_lz4_stream* stream_task = nullptr;
};

struct Hasher : Rig<doca_sha, doca_sha_create, doca_sha_as_ctx, doca_sha_destroy> {
  Hasher() {
    configure_and_start(uint8_t{6}, doca_sha_task_hash_set_conf,
                        doca_sha_task_partial_hash_set_conf);
  }

  doca_task* hashing(doca_buf* from, doca_buf* to,
                     doca_sha_algorithm algorithm = DOCA_SHA_ALGORITHM_SHA256) {
    doca_sha_task_hash* task = nullptr;
    EXPECT_OK(doca_sha_task_hash_alloc_init(handle, algorithm, from, to, {}, &task));
    return keep(doca_sha_task_hash_as_task(task));
  }
  void begin_pieces(doca_buf* to, doca_sha_algorithm algorithm = DOCA_SHA_ALGORITHM_SHA256) {
    EXPECT_OK(doca_sha_task_partial_hash_alloc_init(handle, algorithm, nullptr, to, {}, &partial));
    keep(doca_sha_task_partial_hash_as_task(partial));
  }
  doca_error_t add_piece(const std::string& piece, bool is_last = false) {
    EXPECT_OK(doca_sha_task_partial_hash_set_src(partial, holding(piece)));
    if (is_last) {
      EXPECT_OK(doca_sha_task_partial_hash_set_is_final_buf(partial));
    }
    return perform(doca_sha_task_partial_hash_as_task(partial));
  }

  doca_sha_task_partial_hash* partial = nullptr;
};

struct Encrypter
    : Rig<doca_aes_gcm, doca_aes_gcm_create, doca_aes_gcm_as_ctx, doca_aes_gcm_destroy> {
  Encrypter() {
    configure_and_start(64U, doca_aes_gcm_task_encrypt_set_conf,
                        doca_aes_gcm_task_decrypt_set_conf);
    use_key(random_bytes(32, 1));
  }

  void use_key(const std::string& bytes) {
    doca_aes_gcm_key* made = nullptr;
    EXPECT_OK(doca_aes_gcm_key_create(
        handle, bytes.data(), bytes.size() == 16 ? DOCA_AES_GCM_KEY_128 : DOCA_AES_GCM_KEY_256,
        &made));
    key.reset(made);
  }
  doca_task* encrypting(doca_buf* from, doca_buf* to) {
    return task_by(doca_aes_gcm_task_encrypt_alloc_init, doca_aes_gcm_task_encrypt_as_task, from,
                   to);
  }
  doca_task* decrypting(doca_buf* from, doca_buf* to) {
    return task_by(doca_aes_gcm_task_decrypt_alloc_init, doca_aes_gcm_task_decrypt_as_task, from,
                   to);
  }

  Held<doca_aes_gcm_key, doca_aes_gcm_key_destroy> key;
  std::string iv = "twelve bytes";
  uint32_t tag_size = 16, aad_size = 0;

 private:
  template <class Task>
  doca_task* task_by(auto allocate, doca_task* (*as_task)(Task*), doca_buf* from, doca_buf* to) {
    Task* task = nullptr;
    EXPECT_OK(allocate(handle, from, to, key.get(), reinterpret_cast<const uint8_t*>(iv.data()),
                       iv.size(), tag_size, aad_size, {}, &task));
    return keep(as_task(task));
  }
};

using Matrix = Held<doca_ec_matrix, doca_ec_matrix_destroy>;

struct Coder : Rig<doca_ec, doca_ec_create, doca_ec_as_ctx, doca_ec_destroy> {
  Coder() {
    configure_and_start(64U, doca_ec_task_create_set_conf, doca_ec_task_update_set_conf,
                        doca_ec_task_recover_set_conf, doca_ec_task_galois_mul_set_conf);
  }

  Matrix matrix(size_t data, size_t redundancy,
                doca_ec_matrix_type type = DOCA_EC_MATRIX_TYPE_CAUCHY) const {
    doca_ec_matrix* made = nullptr;
    EXPECT_OK(doca_ec_matrix_create(handle, type, data, redundancy, &made));
    return Matrix(made);
  }
  /// Null if `derive` refuses.
  Matrix derived(auto derive, const Matrix& coding, std::vector<uint32_t> indices) const {
    doca_ec_matrix* made = nullptr;
    derive(handle, coding.get(), indices.data(), indices.size(), &made);
    return Matrix(made);
  }

  template <class Task>
  doca_task* task_by(auto allocate, doca_task* (*as_task)(Task*), const Matrix& by, doca_buf* from,
                     doca_buf* to) {
    Task* task = nullptr;
    EXPECT_OK(allocate(handle, by.get(), from, to, {}, &task));
    return keep(as_task(task));
  }
  doca_task* creating(const Matrix& by, doca_buf* from, doca_buf* to) {
    return task_by(doca_ec_task_create_allocate_init, doca_ec_task_create_as_task, by, from, to);
  }
};

}  // namespace softdpu::test
