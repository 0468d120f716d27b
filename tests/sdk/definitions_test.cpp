// SPDX-License-Identifier: Apache-2.0
// The macros and constants that the headers define: bit fields, versions and error codes.

#include <doca_bitfield.h>
#include <doca_error.h>
#include <doca_version.h>
#include <gmock/gmock.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <set>

#include "surface.hpp"

namespace softdpu::test {
namespace {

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
  const volatile doca_be32_t no_bits = 0;
  EXPECT_EQ(DOCA_BE32_GET(no_bits, word), 0U);
}

TEST(Version, TheLibraryTheTextAndTheNumbersAgree) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%d.%d.%04d", DOCA_VERSION_MAJOR, DOCA_VERSION_MINOR,
                DOCA_VERSION_PATCH);

  EXPECT_STREQ(doca_version(), text.data());
  EXPECT_STREQ(doca_version_runtime(), text.data());
}

TEST(Version, ComparisonsTakeTheMajorThenTheMinorThenThePatch) {
  constexpr int major = DOCA_VERSION_MAJOR, minor = DOCA_VERSION_MINOR, patch = 0;

  EXPECT_TRUE(DOCA_VERSION_EQ_CURRENT(major, minor, patch));
  EXPECT_FALSE(DOCA_VERSION_EQ_CURRENT(major, minor, patch + 1));
  EXPECT_TRUE(DOCA_VERSION_LTE_CURRENT(major, minor, patch));
  EXPECT_TRUE(DOCA_VERSION_LTE_CURRENT(major - 1, minor + 9, patch + 1));
  EXPECT_FALSE(DOCA_VERSION_LTE_CURRENT(major, minor, patch + 1));
  EXPECT_FALSE(DOCA_VERSION_LTE_CURRENT(major, minor + 1, 0));
}

TEST(Version, EachConstructorStampsAStructureAndOnlyOneKeepsTheRest) {
  struct stamped {
    DOCA_STRUCT_START;
    int rest;
  };
  stamped kept{0, 7}, cleared{0, 7};

  DOCA_STRUCT_CTOR(kept);
  DOCA_STRUCT_MEMSET_CTOR(cleared);
  DOCA_STRUCT_DEF(stamped, defined);

  EXPECT_THAT(kept, testing::FieldsAre(DOCA_VERSION_EXACT, 7));
  EXPECT_THAT(cleared, testing::FieldsAre(DOCA_VERSION_EXACT, 0));
  EXPECT_THAT(defined, testing::FieldsAre(DOCA_VERSION_EXACT, 0));
  EXPECT_EQ(DOCA_STRUCT_GET_VERSION(&kept), DOCA_VERSION_EXACT);
}

// EXPECT_OK and EXPECT_REFUSED compare these names, so every other test leans on this one.
TEST(ErrorCodes, EachHasTheNameThatTheHeaderGivesItAndADescriptionOfItsOwn) {
  const std::string header = read_file(SOFTDPU_SOURCE_DIR "/include/doca_error.h");
  std::set<std::string> descriptions;
  for (int value = DOCA_SUCCESS; value <= DOCA_ERROR_SKIPPED + 1; ++value) {
    const auto code = static_cast<doca_error_t>(value);
    const std::string line =
        std::string("  ") + doca_error_get_name(code) + " = " + std::to_string(value) + ",";
    EXPECT_EQ(occurrences(header, line), value <= DOCA_ERROR_SKIPPED ? 1 : 0) << line;
    EXPECT_TRUE(descriptions.insert(doca_error_get_descr(code)).second) << line;
  }
  EXPECT_FALSE(descriptions.contains(""));
}

TEST(ErrorCodes, PropagatingKeepsTheFirstError) {
  doca_error_t first = DOCA_SUCCESS;
  DOCA_ERROR_PROPAGATE(first, DOCA_SUCCESS);
  EXPECT_FALSE(DOCA_IS_ERROR(first));

  DOCA_ERROR_PROPAGATE(first, DOCA_ERROR_FULL);
  DOCA_ERROR_PROPAGATE(first, DOCA_ERROR_EMPTY);

  EXPECT_TRUE(DOCA_IS_ERROR(first));
  EXPECT_EQ(first, DOCA_ERROR_FULL);
}

}  // namespace
}  // namespace softdpu::test
