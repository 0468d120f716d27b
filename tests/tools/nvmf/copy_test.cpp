// SPDX-License-Identifier: Apache-2.0
#include "nvme/host/transfer.hpp"
#include "served.hpp"

namespace softdpu::test {
namespace {

class Copy : public testing::Test {
 protected:
  static constexpr size_t size = 3 * mebibyte;  // more than the host keeps in flight

  std::string disk_ = make_disk("disk", size);
  std::string wanted_ = read_file(disk_);
  Served target_{disk_};
};

TEST_F(Copy, AnyOffsetAndLengthLeavesTheNeighboursAlone) {
  const std::vector<nvmf::host::Extent> extents{
      {0, 0},        {0, 1},      {511, 2},     {512, 512},
      {100, 412},    {1024, 100}, {700, 4000},  {4096, 256 << 10},
      {size - 1, 1}, {size, 0},   {3, size - 5}};
  const std::string copy = scratch() / "copy";
  uint64_t seed = 1;
  for (const nvmf::host::Extent extent : extents) {
    SCOPED_TRACE(testing::Message() << extent.length << " bytes at " << extent.offset);
    const std::string data = noise(extent.length, ++seed), offset = std::to_string(extent.offset);
    const Outcome written =
        run_nvmf({"write", "--offset", offset, "--input", write_file(scratch() / "data", data)});
    ASSERT_EQ(written.status, 0) << written.err;
    ASSERT_TRUE(read_file(disk_) == wanted_.replace(extent.offset, extent.length, data));

    const Outcome read = run_nvmf(
        {"read", "--offset", offset, "--length", std::to_string(extent.length), "--output", copy});
    ASSERT_EQ(read.status, 0) << read.err;
    ASSERT_TRUE(read_file(copy) == data);
  }
}

TEST_F(Copy, PipesWorkBothWays) {
  const std::string data = noise(2 * mebibyte + 77, 2);
  write_file(scratch() / "data", data);
  const Outcome outcome = script("cat data | nvmf write --offset 0x101; nvmf read | cat >copy");
  EXPECT_EQ(outcome.out + outcome.err, "wrote 2097229 bytes at offset 257 of namespace 1\n");
  EXPECT_TRUE(read_file(scratch() / "copy") == wanted_.replace(257, data.size(), data));
  EXPECT_TRUE(read_file(disk_) == wanted_);
  EXPECT_THAT(target_.statistics(), HasSubstr("flushes=1"));
}

TEST_F(Copy, ALengthTakesOnlyTheStartOfTheInput) {
  EXPECT_EQ(script("printf abcdef | nvmf write --offset 1k --length 3").status, 0);
  EXPECT_TRUE(read_file(disk_) == wanted_.replace(1024, 3, "abc"));
}

TEST_F(Copy, AFileThatDoesNotFitIsRefusedBeforeAnythingIsWritten) {
  const std::string data = write_file(scratch() / "data", noise(2000, 2));
  EXPECT_THAT(run_nvmf({"write", "-i", data, "--offset", std::to_string(size - 1999)}),
              FailsWith(1, "would pass the end of namespace 1, which has 3145728 bytes"));
  EXPECT_THAT(run_nvmf({"write", "-i", data, "--length", "2001"}),
              FailsWith(1, "the input has 2000 bytes"));
  EXPECT_THAT(run_nvmf({"write", "-i", scratch() / "missing"}), FailsWith(1, "No such file"));
  EXPECT_TRUE(read_file(disk_) == wanted_);
}

TEST_F(Copy, APipeThatIsTooLongOrTooShortSaysWhatWasWritten) {
  EXPECT_THAT(script("printf abcdef | nvmf write --offset " + std::to_string(size - 4)),
              FailsWith(1, "its first 4 bytes were written"));
  EXPECT_THAT(script("printf xy | nvmf write --length 5"), FailsWith(1, "after 2 of 5 bytes"));
  EXPECT_TRUE(read_file(disk_) == wanted_.replace(size - 4, 4, "abcd").replace(0, 2, "xy"));
}

TEST_F(Copy, ARefusedReadLeavesItsOutputAlone) {
  const std::string kept = write_file(scratch() / "kept", "precious");
  EXPECT_THAT(run_nvmf({"read", "-o", kept, "--offset", "2M", "--length", "18446744073709551615"}),
              FailsWith(1, "would pass the end"));
  EXPECT_THAT(run_nvmf({"read", "-o", kept, "--nsid", "2"}),
              FailsWith(1, "there is no namespace 2"));
  EXPECT_THAT(run_nvmf({"read", "-o", kept, "--nqn", disk_nqn + "2"}),
              FailsWith(1, "no such subsystem"));
  EXPECT_THAT(run_nvmf({"read", "-o", kept, "--offset", "-1"}), FailsWith(2, "is not a size"));
  EXPECT_THAT(run_nvmf({"read", "-o", kept, "--length", "16777216T"}), FailsWith(2, "not a size"));
  EXPECT_EQ(read_file(kept), "precious");

  EXPECT_THAT(run_nvmf({"read", "-o", disk_}), FailsWith(1, "is locked"));
  EXPECT_TRUE(read_file(disk_) == wanted_);
  EXPECT_THAT(run_nvmf({"read", "-o", "/dev/full"}), FailsWith(1, "No space left"));
}

}  // namespace
}  // namespace softdpu::test
