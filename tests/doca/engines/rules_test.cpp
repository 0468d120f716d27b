// SPDX-License-Identifier: Apache-2.0
// A faulty program and its corrected twin, for each of the engines' rules.

#include "oracles.hpp"
#include "rules/network/twins.hpp"

namespace softdpu::test {
namespace {

struct WithCompressor : testing::Test, Compressor {};
struct WithHasher : testing::Test, Hasher {};
struct WithEncrypter : testing::Test, Encrypter {};
struct WithCoder : testing::Test, Coder {};

RULE_CASE(CodingWithoutIsaL, "accelerator.no-library", .environment = {"LD_LIBRARY_PATH=."},
          .says = {"libisal.so.2"}) {
  std::filesystem::current_path(scratch());
  if (faulty) write_file("./libisal.so.2", "not a library");
  const Dev dev = open_device();
  doca_ec* made = nullptr;
  EXPECT_EQ(doca_ec_create(dev.get(), &made), if_faulty(DOCA_ERROR_NOT_SUPPORTED));
  if (made) doca_ec_destroy(made);
}

RULE_CASE_F(WithHasher, DestroyingARunningHasher, "accelerator.destroy-when-idle") {
  if (faulty) {
    EXPECT_EQ(doca_sha_destroy(handle), DOCA_ERROR_IN_USE);
  }
}

RULE_CASE_F(WithEncrypter, DestroyingARunningEncrypter, "aes-gcm.destroy-when-idle") {
  if (faulty) {
    EXPECT_EQ(doca_aes_gcm_destroy(handle), DOCA_ERROR_BAD_STATE);
  }
}

RULE_CASE_F(WithCoder, DestroyingARunningCoder, "ec.destroy-when-idle") {
  if (faulty) {
    EXPECT_EQ(doca_ec_destroy(handle), DOCA_ERROR_BAD_STATE);
  }
}

RULE_CASE_F(WithHasher, HashingIntoNoBuffer, "accelerator.no-buffer") {
  EXPECT_EQ(perform(hashing(holding("abc"), faulty ? nullptr : room(32))),
            if_faulty(DOCA_ERROR_IO_FAILED));
}

RULE_CASE_F(WithEncrypter, EncryptingMoreThanTheDeviceTakes, "accelerator.too-big") {
  doca_task* task = encrypting(holding(std::string((2 << 20) + faulty, 0)), room(3 << 20));
  EXPECT_EQ(doca_task_try_submit(task), if_faulty(DOCA_ERROR_INVALID_VALUE));
  EXPECT_TRUE(await(!faulty));
}

RULE_CASE_F(WithHasher, HashingTooLongAList, "accelerator.list-too-long") {
  EXPECT_EQ(perform(hashing(holding(std::string(99, 0), 16 + faulty), room(32))),
            if_faulty(DOCA_ERROR_IO_FAILED));
}

RULE_CASE_F(WithHasher, HashingABufferWithoutData, "accelerator.empty-source") {
  EXPECT_OK(perform(hashing(faulty ? room(3) : holding("abc"), room(32))));
}

RULE_CASE_F(WithHasher, HashingInPlace, "accelerator.overlap",
            .also = {"buf.rewritten-in-flight"}) {
  const std::string message = random_bytes(64, 1);
  doca_buf* from = holding(message);
  const Buf to = empty_buf(inventory.get(), mmaps.back().get(), 8, 32);
  doca_buf* chosen = faulty ? to.get() : room(32);
  EXPECT_OK(perform(hashing(from, chosen)));
  EXPECT_EQ(contents(chosen), sha256sum(message));
}

RULE_CASE_F(WithCompressor, InflatingWithZlibsHeader, "compress.wrapped",
            .says = {"a zlib header"}) {
  EXPECT_EQ(
      perform(inflating(holding(faulty ? zlib_stream("text") : zlib_deflate("text")), room(4))),
      if_faulty(DOCA_ERROR_IO_FAILED));
}

RULE_CASE_F(WithCompressor, InflatingHalfAStream, "compress.corrupt", .says = {"ends before"}) {
  const std::string stream = zlib_deflate(random_text(1000, 1));
  EXPECT_EQ(perform(inflating(holding(stream.substr(0, faulty ? 500 : stream.size())), room(1000))),
            if_faulty(DOCA_ERROR_IO_FAILED));
}

RULE_CASE_F(WithHasher, AskingForAFourthAlgorithm, "sha.unknown-algorithm") {
  begin_pieces(room(64));
  EXPECT_EQ(doca_sha_task_partial_hash_set_algorithm(partial,
                                                     static_cast<doca_sha_algorithm>(2 + faulty)),
            if_faulty(DOCA_ERROR_INVALID_VALUE));
}

RULE_CASE_F(WithHasher, HashingAPieceOfHalfABlock, "sha.piece-size") {
  begin_pieces(room(64), DOCA_SHA_ALGORITHM_SHA512);
  EXPECT_EQ(add_piece(std::string(faulty ? 64 : 128, 0)), if_faulty(DOCA_ERROR_IO_FAILED));
}

RULE_CASE_F(WithHasher, ChangingTheDestinationOfABegunMessage, "sha.message-begun") {
  begin_pieces(room(32));
  ASSERT_OK(add_piece(std::string(64, 0)));
  if (!faulty) doca_sha_task_partial_hash_reset(partial);
  EXPECT_EQ(doca_sha_task_partial_hash_set_dst(partial, room(32)), if_faulty(DOCA_ERROR_BAD_STATE));
}

RULE_CASE_F(WithHasher, MarkingTheFirstPieceAsTheLast, "sha.first-piece-final") {
  begin_pieces(room(32));
  EXPECT_OK(add_piece(std::string(64, 0), faulty));
}

RULE_CASE_F(WithEncrypter, DestroyingAnEncrypterBeforeItsKey, "aes-gcm.keys-remain") {
  doca_aes_gcm* other = nullptr;
  doca_aes_gcm_key* its_key = nullptr;
  ASSERT_OK(doca_aes_gcm_create(dev.get(), &other));
  ASSERT_OK(doca_aes_gcm_key_create(other, guard.data(), DOCA_AES_GCM_KEY_128, &its_key));
  if (faulty) {
    EXPECT_EQ(doca_aes_gcm_destroy(other), DOCA_ERROR_IN_USE);
  }
  EXPECT_OK(doca_aes_gcm_key_destroy(its_key));
  EXPECT_OK(doca_aes_gcm_destroy(other));
}

RULE_CASE_F(WithEncrypter, MakingAKeyOfAThirdType, "aes-gcm.key-type") {
  doca_aes_gcm_key* made = nullptr;
  EXPECT_EQ(doca_aes_gcm_key_create(handle, guard.data(),
                                    static_cast<doca_aes_gcm_key_type>(2 + faulty), &made),
            if_faulty(DOCA_ERROR_NOT_SUPPORTED));
  key.reset(made);
}

RULE_CASE_F(WithEncrypter, GivingATagSizeInBits, "aes-gcm.bad-setting", .says = {"size is 128"}) {
  tag_size = faulty ? 128 : 16;
  EXPECT_EQ(perform(encrypting(holding("text"), room(200))), if_faulty(DOCA_ERROR_IO_FAILED));
}

RULE_CASE_F(WithEncrypter, DecryptingWithAnotherIv, "aes-gcm.wrong-tag") {
  doca_buf* sealed = room(20);
  ASSERT_OK(perform(encrypting(holding("text"), sealed)));
  if (faulty) ++iv[0];
  EXPECT_EQ(perform(decrypting(sealed, room(4))), if_faulty(DOCA_ERROR_IO_FAILED));
}

RULE_CASE_F(WithEncrypter, EncryptingWithEightBytesOfIv, "aes-gcm.short-iv") {
  if (faulty) iv.resize(8);
  EXPECT_OK(perform(encrypting(holding("text"), room(20))));
}

RULE_CASE_F(WithEncrypter, LettingAnIvCounterWrap, "aes-gcm.iv-reused") {
  for (int message = 0; message < 5; ++message) {
    iv[0] = static_cast<char>(faulty ? message % 4 : message);
    EXPECT_OK(perform(encrypting(holding("text"), room(20))));
  }
}

RULE_CASE_F(WithCoder, CodingWithADestroyedMatrix, "ec.bad-matrix") {
  Matrix coding = matrix(2, 1);
  doca_task* task = creating(coding, holding(std::string(128, 1)), room(64));
  if (faulty) coding.reset();
  EXPECT_EQ(perform(task), if_faulty(DOCA_ERROR_IO_FAILED));
}

RULE_CASE_F(WithCoder, ListingMissingBlocksOutOfOrder, "ec.bad-indices") {
  EXPECT_EQ(!derived(doca_ec_matrix_create_recover, matrix(4, 2), {faulty ? 3U : 0U, 1}), faulty);
}

RULE_CASE_F(WithCoder, RecoveringWhatVandermondeCannot, "ec.unrecoverable") {
  // The powers 0, 1 and 3 of 1, 2 and 3 are dependent, since 1 + 2 + 3 is 0 in this field.
  const Matrix coding =
      matrix(3, 4, faulty ? DOCA_EC_MATRIX_TYPE_VANDERMONDE : DOCA_EC_MATRIX_TYPE_CAUCHY);
  EXPECT_EQ(!derived(doca_ec_matrix_create_recover, coding, {0, 1, 2, 5}), faulty);
}

RULE_CASE_F(WithCoder, CodingBlocksOfAHundredBytes, "ec.block-size") {
  EXPECT_EQ(perform(creating(matrix(2, 1), holding(std::string(faulty ? 200 : 256, 1)), room(128))),
            if_faulty(DOCA_ERROR_IO_FAILED));
}

}  // namespace
}  // namespace softdpu::test
