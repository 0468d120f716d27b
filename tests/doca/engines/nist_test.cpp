// SPDX-License-Identifier: Apache-2.0
// NIST's CAVP vectors, from the python3-cryptography-vectors package.

#include <fstream>
#include <map>
#include <span>

#include "oracles.hpp"

namespace softdpu::test {
namespace {

/// Each paragraph's `name = value` lines. A bare FAIL has an empty value.
std::vector<std::map<std::string, std::string>> vectors_in(const std::string& file) {
  std::ifstream lines(NIST_VECTORS "/" + file);
  std::vector<std::map<std::string, std::string>> all(1);
  for (std::string line; std::getline(lines, line);) {
    std::erase_if(line, [](char letter) { return letter == '\r' || letter == ' '; });
    if (line.empty() && !all.back().empty()) all.emplace_back();
    if (line.empty() || line[0] == '#' || line[0] == '[') continue;
    const size_t equals = line.find('=');
    all.back()[line.substr(0, equals)] = equals == std::string::npos ? "" : line.substr(equals + 1);
  }
  if (all.back().empty()) all.pop_back();
  return all;
}

struct Hash {
  doca_sha_algorithm algorithm;
  std::string files;
  size_t block;
};

struct NistSha : testing::TestWithParam<Hash>, Hasher {};
INSTANTIATE_TEST_SUITE_P(, NistSha,
                         testing::Values(Hash{DOCA_SHA_ALGORITHM_SHA1, "hashes/SHA1/SHA1", 64},
                                         Hash{DOCA_SHA_ALGORITHM_SHA256, "hashes/SHA2/SHA256", 64},
                                         Hash{DOCA_SHA_ALGORITHM_SHA512, "hashes/SHA2/SHA512",
                                              128}));

TEST_P(NistSha, ShortAndLongMessagesWholeAndInPieces) {
  const auto& [algorithm, files, block] = GetParam();
  size_t count = 0;
  for (const char* kind : {"ShortMsg.rsp", "LongMsg.rsp"}) {
    for (auto& vector : vectors_in(files + kind)) {
      const std::string message = from_hex(vector["Msg"]).substr(0, std::stoul(vector["Len"]) / 8),
                        digest = from_hex(vector["MD"]);
      doca_buf* to = room(digest.size(), 1 + ++count % 2);
      ASSERT_OK(perform(
          hashing(holding(message, message.size() > 3 ? 1 + count % 3 : 1), to, algorithm)));
      EXPECT_EQ(contents(to), digest) << message.size();
      if (message.empty()) expect_report("accelerator.empty-source");

      if (message.size() > 3 * block) {
        begin_pieces(to = room(digest.size()), algorithm);
        ASSERT_OK(add_piece(message.substr(0, block)));
        ASSERT_OK(add_piece(message.substr(block, 2 * block)));
        EXPECT_EQ(doca_sha_task_partial_hash_get_has_result(partial) + data_length(to), 0);
        ASSERT_OK(add_piece(message.substr(3 * block), true));
        EXPECT_EQ(doca_sha_task_partial_hash_get_has_result(partial), 1);
        EXPECT_EQ(contents(to), digest);
      }
      free_tasks();
      clear();
    }
  }
  EXPECT_GE(count, 129);
}

TEST_P(NistSha, MonteCarlo) {
  auto vectors = vectors_in(GetParam().files + "Monte.rsp");
  ASSERT_EQ(vectors.size(), 101);
  std::string digest = from_hex(vectors[0]["Seed"]);
  doca_buf *from = holding(digest + digest + digest), *to = room(digest.size());
  char* const window = memory.front().data();
  doca_task* task = hashing(from, to, GetParam().algorithm);
  for (auto& checkpoint : std::span(vectors).subspan(1)) {
    for (size_t third = 0; third < 3; ++third)
      digest.copy(window + third * digest.size(), digest.size());
    for (int round = 0; round < 1000; ++round) {
      ASSERT_OK(doca_buf_reset_data_len(to));
      ASSERT_OK(perform(task));
      digest = contents(to);
      (std::string(window + digest.size(), 2 * digest.size()) + digest)
          .copy(window, 3 * digest.size());
    }
    ASSERT_EQ(digest, from_hex(checkpoint["MD"]));
  }
}

struct NistGcm : testing::TestWithParam<const char*>, Encrypter {};
INSTANTIATE_TEST_SUITE_P(, NistGcm,
                         testing::Values("EncryptExtIV128", "EncryptExtIV256", "Decrypt128",
                                         "Decrypt256"));

TEST_P(NistGcm, EveryCaseThatFitsTheApi) {
  const bool encrypts = GetParam()[0] == 'E';
  size_t count = 0, forgeries = 0;
  for (auto& vector : vectors_in(std::string("ciphers/AES/GCM/gcm") + GetParam() + ".rsp")) {
    const std::string aad = from_hex(vector["AAD"]), tag = from_hex(vector["Tag"]);
    iv = from_hex(vector["IV"]);
    if (iv.size() > 12 || (tag.size() != 12 && tag.size() != 16)) continue;
    use_key(from_hex(vector["Key"]));
    aad_size = aad.size();
    tag_size = tag.size();
    const std::string plain = aad + from_hex(vector["PT"]),
                      sealed = aad + from_hex(vector["CT"] + vector["Tag"]);
    const std::string& source = encrypts ? plain : sealed;
    doca_buf *from = holding(source, source.empty() ? 1 : 1 + ++count % 3),
             *to = room(sealed.size(), 1 + count % 2);

    const doca_error_t code = perform(encrypts ? encrypting(from, to) : decrypting(from, to));

    if (source.empty()) expect_report("accelerator.empty-source");
    if (iv.size() < 12) expect_report("aes-gcm.short-iv");
    if (vector.contains("FAIL")) {
      ++forgeries;
      EXPECT_REFUSED(code, DOCA_ERROR_IO_FAILED, "aes-gcm.wrong-tag");
      EXPECT_EQ(contents(to), "");
    } else {
      ASSERT_OK(code);
      ASSERT_EQ(contents(to), encrypts ? sealed : plain);
    }
    free_tasks();
    clear();
  }
  EXPECT_GT(count, 1400);
  EXPECT_EQ(forgeries > 500, !encrypts);
}

}  // namespace
}  // namespace softdpu::test
