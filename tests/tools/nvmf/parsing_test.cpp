// SPDX-License-Identifier: Apache-2.0
// The names, addresses and connection requests that peers and users send.

#include "served.hpp"

namespace softdpu::test {
namespace {

TEST(PrivateData, AShortOrUnknownRequestIsRefused) {
  const auto parse = [](const nvmf::QueueRequest& request, size_t size = 32) {
    return nvmf::parse_queue_request(nvmf::bytes_of(request).first(size), {8, 32, 128});
  };
  using nvmf::Refusal;
  EXPECT_EQ(std::get<nvmf::QueueRequest>(parse({0, 8, 128, 127})).entries(), 128);
  EXPECT_EQ(std::get<Refusal>(parse({0, 0, 32, 31}, 31)), Refusal::length);
  EXPECT_EQ(std::get<Refusal>(parse({1, 0, 32, 31})), Refusal::format);
  EXPECT_EQ(std::get<Refusal>(parse({0, 0, 33, 32})), Refusal::submission_size);
  EXPECT_EQ(std::get<Refusal>(parse({0, 1, 1, 0xffff})), Refusal::submission_size);
  EXPECT_EQ(std::get<Refusal>(parse({0, 1, 0, 7})), Refusal::receive_size);
}

TEST(Names, OnlyWholeHarmlessCharactersArePrinted) {
  EXPECT_EQ(nvmf::printable("disque-é \"日本\" 💾"), "disque-é \"日本\" 💾");
  EXPECT_EQ(nvmf::printable("\r\x7f\\"), R"(\x0d\x7f\x5c)");
  EXPECT_EQ(nvmf::printable("\xc2\x9b"), R"(\xc2\x9b)") << "a C1 control";
  EXPECT_EQ(nvmf::printable("\xc0\xaf \xed\xa0\x80 \xe6\x97"), R"(\xc0\xaf \xed\xa0\x80 \xe6\x97)");
}

TEST(Names, AnNqnHasTheStandardFormAndLength) {
  const std::string longest = disk_nqn + std::string(223 - disk_nqn.size(), 'x');
  for (const std::string& good : {disk_nqn + "é", longest, nvmf::host::default_host_nqn()}) {
    EXPECT_EQ(nvmf::malformed_nqn(good), "");
  }
  for (const std::string& bad : Words{"", "disk", "nqn.2025-01.", "nqn.25-01.com.example:disk",
                                      disk_nqn + " ", disk_nqn + "\n", longest + "x"}) {
    EXPECT_NE(nvmf::malformed_nqn(bad), "") << bad;
  }
}

TEST(Names, AnAddressIsNumericWithAnOptionalPort) {
  const auto parsed = [](const char* text) { return nvmf::Address::parse(text).text(); };
  EXPECT_EQ(parsed("localhost"), "127.0.0.1:4420");
  EXPECT_EQ(parsed("0.0.0.0:1"), "0.0.0.0:1");
  EXPECT_EQ(parsed("::1"), "[::1]:4420");
  EXPECT_EQ(parsed("[::1]"), "[::1]:4420");
  EXPECT_EQ(parsed("[fe80::1%lo]:9"), "[fe80::1]:9");
  EXPECT_EQ(parsed("[::ffff:127.0.0.9]:9"), "127.0.0.9:9");
  for (const char* bad : {"", ":", "[", "[]", "[:", "4420", "127.1", "127.0.0.1:", "127.0.0.1:-1",
                          "127.0.0.1:1x", "[::1]4420", "::1%none-such", "example.invalid"}) {
    EXPECT_THROW(parsed(bad), std::invalid_argument) << bad;
  }
}

}  // namespace
}  // namespace softdpu::test
