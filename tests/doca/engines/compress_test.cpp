// SPDX-License-Identifier: Apache-2.0
#include "oracles.hpp"

namespace softdpu::test {
namespace {

struct Compress : testing::Test, Compressor {
  void expect_failure(doca_task* task, const doca_buf* to, const std::string& rule,
                      const std::string& words = "") {
    EXPECT_EQ(perform(task), DOCA_ERROR_IO_FAILED);
    expect_report(rule, words);
    EXPECT_EQ(data_length(to), 0);
    EXPECT_EQ(state_of(context), DOCA_CTX_STATE_RUNNING);
    free_tasks();
  }
};

TEST_F(Compress, DeflateAndInflateAgreeWithZlibOverLists) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    const size_t size = 1 + std::mt19937(seed)() % (seed % 3 ? 3000 : 400'000),
                 pieces = std::min<size_t>(size, 1 + seed % 4);
    const std::string plain = seed % 5 ? random_text(size, seed) : random_bytes(size, seed);
    const uint32_t crc = crc32(0, zlib_bytes(plain), size),
                   adler = adler32(1, zlib_bytes(plain), size);
    doca_buf *packed = room(2 * size + 200, pieces), *unpacked = room(size, pieces);

    ASSERT_OK(perform(deflating(holding(plain, pieces), packed)));
    ASSERT_OK(perform(inflating(holding(zlib_deflate(plain, seed % 10), 1 + seed % 2), unpacked)));

    EXPECT_TRUE(zlib_inflate(contents(packed), size) == plain);
    EXPECT_TRUE(contents(unpacked) == plain);
    EXPECT_EQ(doca_compress_task_compress_deflate_get_crc_cs(deflate_task), crc);
    EXPECT_EQ(doca_compress_task_compress_deflate_get_adler_cs(deflate_task), adler);
    EXPECT_EQ(doca_compress_task_decompress_deflate_get_crc_cs(inflate_task), crc);
    EXPECT_EQ(doca_compress_task_decompress_deflate_get_adler_cs(inflate_task), adler);
    free_tasks();
    clear();
  }
}

TEST_F(Compress, DamagedDeflateStreamsFailOrGiveWhatZlibGives) {
  const std::string plain = random_text(5000, 1), sound = zlib_deflate(plain);
  int failures = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    std::string damaged = seed % 4 ? sound : sound.substr(0, 1 + random() % (sound.size() - 1));
    if (seed % 4) damaged[random() % damaged.size()] ^= static_cast<char>(1 << random() % 8);
    doca_buf* to = room(plain.size());
    const auto expected = zlib_inflate(damaged, plain.size());

    const bool worked = perform(inflating(holding(damaged), to)) == DOCA_SUCCESS;

    failures += !worked;
    EXPECT_EQ(take_broken_rule().empty(), worked);
    if (expected) {
      EXPECT_TRUE(contents(to) == *expected) << seed;
    }
    EXPECT_FALSE(worked && seed % 4 == 0) << "a stream that was cut short passed: " << seed;
    free_tasks();
    clear();
  }
  EXPECT_GT(failures, 75);
}

TEST_F(Compress, Lz4StreamsAgreeWithTheTool) {
  const std::string plain =
      random_text(300'000, 2) + random_bytes(140'000, 3) + random_text(999, 2);
  size_t pieces = 0;
  for (const Words& options : {Words{"-B4"},
                               {"-B4", "-BD"},
                               {"-B4", "-BX"},
                               {"-B5", "-BD", "-BX", "-9"},
                               {"-B6"},
                               {"-B7"}}) {
    SCOPED_TRACE(testing::PrintToString(options));
    const Lz4Frame frame(plain, options);
    doca_buf* to = room(plain.size(), ++pieces);

    ASSERT_OK(
        perform(decoding_stream(holding(frame.blocks(), pieces), to, frame.has_block_checksums(),
                                frame.has_independent_blocks())));

    EXPECT_TRUE(contents(to) == plain);
    EXPECT_EQ(doca_compress_task_decompress_lz4_stream_get_xxh_cs(stream_task),
              frame.checksum_as_big_endian());
    EXPECT_EQ(doca_compress_task_decompress_lz4_stream_get_crc_cs(stream_task),
              crc32(0, zlib_bytes(plain), plain.size()));
  }
}

TEST_F(Compress, AnLz4BlockHasNoSizeWordAndIsAppended) {
  doca_buf* to = room(6);
  doca_task* task = decoding_block(holding(std::string("\x30") + "abc"), to);

  ASSERT_OK(perform(task));
  ASSERT_OK(perform(task));

  EXPECT_EQ(contents(to), "abcabc");
  EXPECT_EQ(doca_compress_task_decompress_lz4_block_get_xxh_cs(block_task), 0xff53d132);
}

TEST_F(Compress, EachFaultOfAnLz4StreamIsNamed) {
  const std::string plain = random_text(200'000, 4);
  const Lz4Frame frame(plain, {"-B4", "-BD", "-BX"});
  std::string blocks = frame.blocks();
  doca_buf* to = room(plain.size());
  const auto decoding = [&](const std::string& bytes, bool independent = false) {
    return decoding_stream(holding(bytes), to, true, independent);
  };

  expect_failure(decoding(frame.whole), to, "compress.wrapped", "frame header");
  expect_failure(decoding(blocks + std::string(4, 0)), to, "compress.wrapped", "end mark");
  expect_failure(decoding(blocks.substr(0, blocks.size() - 1)), to, "compress.corrupt",
                 "cut short");
  expect_failure(decoding(blocks, true), to, "compress.corrupt", "before its window");
  blocks[100] ^= 1;
  expect_failure(decoding(blocks), to, "compress.corrupt", "at offset 0 has the wrong checksum");
}

TEST_F(Compress, AFullDestinationFailsTheTaskAloneAndABombStopsThere) {
  const std::string zeros(32 << 20, 0), text = random_text(200'000, 5);
  doca_buf* to = room(1000, 2);
  expect_failure(inflating(holding(zlib_deflate(zeros, 1)), to), to, "buf.no-room",
                 "room for 1000");
  expect_failure(decoding_stream(holding(Lz4Frame(zeros).blocks()), to, false, true), to,
                 "buf.no-room");
  expect_failure(deflating(holding(text), to), to, "buf.no-room");

  to = room(text.size() - 1);
  expect_failure(inflating(holding(zlib_deflate(text)), to), to, "buf.no-room");
  expect_failure(
      decoding_stream(holding(Lz4Frame(text, {"-B4", "-BD"}).blocks()), to, false, false), to,
      "buf.no-room");
}

TEST_F(Compress, NothingIsWrittenPastAResult) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    const std::string plain = random_text(30'000 + seed, seed), raw = zlib_deflate(plain),
                      blocks = Lz4Frame(plain).blocks();
    for (const auto& make : std::vector<std::function<doca_task*(doca_buf*)>>{
             [&](doca_buf* to) { return deflating(holding(plain), to); },
             [&](doca_buf* to) { return inflating(holding(raw), to); },
             [&](doca_buf* to) { return decoding_stream(holding(blocks), to, false, true); }}) {
      doca_buf* to = room(40'000);
      const std::string& bytes = memory.back();
      ASSERT_OK(perform(make(to)));
      EXPECT_EQ(bytes.find_first_not_of('?', data_length(to)), 40'000);
    }
  }
}

}  // namespace
}  // namespace softdpu::test
