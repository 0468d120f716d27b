// SPDX-License-Identifier: Apache-2.0
#include <fstream>

#include "oracles.hpp"

namespace softdpu::test {
namespace {

struct Sha : testing::Test, Hasher {};

TEST_F(Sha, AResetInFlightStartsAnotherMessage) {
  doca_buf* to = room(32);
  begin_pieces(to);
  ASSERT_OK(doca_sha_task_partial_hash_set_src(partial, holding(random_bytes(1 << 20, 1))));
  ASSERT_OK(doca_task_submit(doca_sha_task_partial_hash_as_task(partial)));
  ASSERT_OK(doca_sha_task_partial_hash_reset(partial));
  ASSERT_TRUE(await(1));

  const std::string first = random_bytes(1 << 16, 2);
  ASSERT_OK(add_piece(first));
  ASSERT_OK(add_piece("the end", true));

  EXPECT_EQ(doca_sha_task_partial_hash_get_is_final(partial), 1);
  EXPECT_EQ(contents(to), sha256sum(first + "the end"));
}

struct AesGcm : testing::Test, Encrypter {};

TEST_F(AesGcm, ALargeTaskOutlivesItsKeyAndDecryptsWithAnother) {
  const std::string plain = random_bytes(1 << 20, 3);
  aad_size = 100;
  doca_buf *sealed = room(plain.size() + 16, 3), *opened = room(plain.size());
  ASSERT_OK(doca_task_submit(encrypting(holding(plain), sealed)));
  use_key(random_bytes(32, 1));
  ASSERT_TRUE(await(1));

  ASSERT_OK(perform(decrypting(sealed, opened)));

  EXPECT_TRUE(contents(opened) == plain);
  EXPECT_EQ(contents(sealed).substr(0, 100), plain.substr(0, 100));
  EXPECT_NE(contents(sealed).substr(100, 16), plain.substr(100, 16));
}

TEST_F(AesGcm, ATaskIsUsedAgainWithAllItsSettingsChanged) {
  doca_aes_gcm_task_encrypt* typed = nullptr;
  ASSERT_OK(doca_aes_gcm_task_encrypt_alloc_init(handle, holding("first"), room(21), key.get(),
                                                 reinterpret_cast<const uint8_t*>(iv.data()),
                                                 iv.size(), tag_size, aad_size, {}, &typed));
  doca_task* const task = keep(doca_aes_gcm_task_encrypt_as_task(typed));
  ASSERT_OK(perform(task));
  use_key(random_bytes(16, 5));
  iv = random_bytes(12, 6);
  aad_size = 3;
  tag_size = 12;
  doca_buf *const sealed = room(18), *const opened = room(6);

  doca_aes_gcm_task_encrypt_set_src(typed, holding("second"));
  doca_aes_gcm_task_encrypt_set_dst(typed, sealed);
  doca_aes_gcm_task_encrypt_set_key(typed, key.get());
  doca_aes_gcm_task_encrypt_set_iv(typed, reinterpret_cast<const uint8_t*>(iv.data()), iv.size());
  doca_aes_gcm_task_encrypt_set_aad_size(typed, aad_size);
  doca_aes_gcm_task_encrypt_set_tag_size(typed, tag_size);
  ASSERT_OK(perform(task));

  ASSERT_OK(perform(decrypting(sealed, opened)));
  EXPECT_EQ(contents(opened), "second");
}

TEST_F(AesGcm, NoIvIsTwelveZeros) {
  doca_buf *with_none = room(20), *with_zeros = room(20);
  iv = "";
  ASSERT_OK(perform(encrypting(holding("text"), with_none)));
  expect_report("aes-gcm.short-iv");
  iv = std::string(12, 0);
  ASSERT_OK(perform(encrypting(holding("text"), with_zeros)));
  expect_report("aes-gcm.iv-reused");

  EXPECT_EQ(contents(with_none), contents(with_zeros));
}

#ifndef ENGINES_TEST_SANITIZED  // whose allocators keep the heap elsewhere

/// Whether the heap has the bytes whose complement is `inverted`, which this never makes.
bool heap_holds(const std::string& inverted) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (!line.ends_with("[heap]")) continue;
    const uintptr_t start = std::stoul(line, nullptr, 16),
                    end = std::stoul(line.substr(line.find('-') + 1), nullptr, 16);
    const std::string_view heap(reinterpret_cast<const char*>(start), end - start);
    const auto matches = [](char a, char b) { return a == static_cast<char>(~b); };
    if (std::search(heap.begin(), heap.end(), inverted.begin(), inverted.end(), matches) !=
        heap.end())
      return true;
  }
  return false;
}

TEST_F(AesGcm, ADestroyedKeyIsWiped) {
  const std::string inverted = random_bytes(16, 9);
  std::array<char, 16> bytes{};
  std::ranges::transform(inverted, bytes.begin(), [](char byte) { return ~byte; });
  doca_aes_gcm_key* made = nullptr;
  ASSERT_OK(doca_aes_gcm_key_create(handle, bytes.data(), DOCA_AES_GCM_KEY_128, &made));
  key.reset(made);
  ASSERT_OK(perform(encrypting(holding("text"), room(20))));
  ASSERT_TRUE(heap_holds(inverted));

  key.reset();

  EXPECT_FALSE(heap_holds(inverted));
}

#endif

}  // namespace
}  // namespace softdpu::test
