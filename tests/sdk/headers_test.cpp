#include <doca_bitfield.h>
#include <gmock/gmock.h>

#include <array>
#include <cstring>

#include "surface.hpp"

namespace softdpu::test {
namespace {

void expect_each_header_compiles_alone(const char* compiler, const char* standard,
                                       const char* suffix) {
  Words command{compiler,  standard,  "-fsyntax-only", "-Wall",
                "-Wextra", "-Werror", outside_headers};
  command.emplace_back("-I" SOFTDPU_SOURCE_DIR "/include");
  for (const std::string& header : public_headers()) {
    const std::string line = "#include <" + header + ">\n";
    command.push_back(write_file(scratch() / (header + suffix), line + line));
  }
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST(Headers, EachCompilesAloneAsC11) {
  expect_each_header_compiles_alone(SOFTDPU_CC, "-std=c11", ".c");
}

TEST(Headers, EachCompilesAloneAsCxx11) {
  expect_each_header_compiles_alone(SOFTDPU_CXX, "-std=c++11", ".cpp");
}

TEST(Exports, AreExactlyWhatTheHeadersDeclare) {
  std::set<std::string> undeclared = exported_symbols();
  Words unexported;
  for (const Declaration& function : declared_functions()) {
    if (undeclared.erase(function.name) == 0) unexported.push_back(function.name);
  }
  // The way in for our own preload library and DPA images.
  std::erase_if(undeclared, [](const std::string& name) { return name.starts_with("softdpu_"); });
  EXPECT_THAT(unexported, testing::IsEmpty());
  EXPECT_THAT(undeclared, testing::IsEmpty());
}

template <class Word>
std::array<uint8_t, sizeof(Word)> bytes_of(Word word) {
  std::array<uint8_t, sizeof(Word)> bytes{};
  std::memcpy(bytes.data(), &word, sizeof word);
  return bytes;
}

TEST(Bitfield, MasksAreBigEndianInMemory) {
  uint8_t byte = 0;
  doca_be16_t half = 0;
  doca_be32_t word = 0;
  DOCA_U8P_GENMASK(7, 4, &byte);
  DOCA_BE16P_GENMASK(11, 4, &half);
  DOCA_BE32P_GENMASK(31, 4, &word);
  EXPECT_EQ(byte, 0xf0);
  EXPECT_THAT(bytes_of(half), testing::ElementsAre(0x0f, 0xf0));
  EXPECT_THAT(bytes_of(word), testing::ElementsAre(0xff, 0xff, 0xff, 0xf0));
  EXPECT_EQ(DOCA_SHIFT(0x50), 4);
}

TEST(Bitfield, SettingAFieldCutsTheValueAndKeepsTheOtherBits) {
  uint8_t byte = 1;
  doca_be16_t half = DOCA_HTOBE16(1);
  doca_be32_t word = DOCA_HTOBE32(1);
  DOCA_U8P_SET(DOCA_U8_GENMASK(5, 4), 1 + 6, &byte);
  DOCA_BE16P_SET(DOCA_BE16_GENMASK(11, 4), 0x1ab, &half);
  DOCA_BE32P_SET(DOCA_BE32_GENMASK(31, 12), 0xfabcd, &word);
  EXPECT_EQ(byte, 0x31);
  EXPECT_THAT(bytes_of(half), testing::ElementsAre(0x0a, 0xb1));
  EXPECT_THAT(bytes_of(word), testing::ElementsAre(0xfa, 0xbc, 0xd0, 0x01));
  EXPECT_EQ(DOCA_U8_GET(DOCA_U8_GENMASK(5, 4), byte), 3);
  EXPECT_EQ(DOCA_BE16_GET(DOCA_BE16_GENMASK(11, 4), half), 0xab);
  EXPECT_EQ(DOCA_BE32_GET(DOCA_BE32_GENMASK(31, 12), word), 0xfabcdU);
}

}  // namespace
}  // namespace softdpu::test
