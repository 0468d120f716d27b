// SPDX-License-Identifier: Apache-2.0
// Opening files, and the commands that the program runs itself.

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "nvme/controller/drive.hpp"

namespace softdpu::test {
namespace {

class NvmeNamespace : public NvmeDrive {
 protected:
  void expect_refusal(const std::string& file, doca_error_t code, const char* words,
                      uint32_t block_size = 512, uint32_t flags = 0) const {
    std::array<char, 512> cause{};
    uint32_t nsid = 0;
    EXPECT_EQ(softdpu_nvme_add_namespace(other.get(), file.c_str(), block_size, flags, &nsid,
                                         cause.data(), cause.size()),
              code)
        << file;
    EXPECT_THAT(cause.data(), testing::AllOf(testing::HasSubstr(file), testing::HasSubstr(words)));
  }

  void expect_only_zeroed(uint64_t lba, uint64_t count,
                          const std::function<uint16_t()>& zero) const {
    Bytes data = pattern(256 << 10, lba);
    std::fstream(path).write(reinterpret_cast<const char*>(data.data()), data.size());
    EXPECT_EQ(zero(), status::success);
    std::fill_n(&data[lba * 512], count * 512, 0);
    EXPECT_TRUE(in_file(0, data.size()) == data);
    EXPECT_EQ(std::filesystem::file_size(path), blocks * 512);
  }

  Controller other = new_controller();
};

TEST_F(NvmeNamespace, WhatCannotBeServedIsRefusedWithTheCause) {
  const std::string pipe = scratch() / "pipe";
  mkfifo(pipe.c_str(), 0600);

  expect_refusal(scratch() / "missing é.img", DOCA_ERROR_NOT_FOUND, "No such file");
  expect_refusal(scratch(), DOCA_ERROR_INVALID_VALUE, "a directory");
  expect_refusal(pipe, DOCA_ERROR_INVALID_VALUE, "not a regular file", 512, SOFTDPU_NVME_READ_ONLY);
  expect_refusal(sparse_file(scratch() / "empty", 0), DOCA_ERROR_INVALID_VALUE, "too small");
  expect_refusal(sparse_file(scratch() / "short", 4095), DOCA_ERROR_INVALID_VALUE, "too small",
                 4096);
  expect_refusal(path, DOCA_ERROR_INVALID_VALUE, "block size", 520);
  expect_refusal(path, DOCA_ERROR_INVALID_VALUE, "flags", 512, 2);
  on_own_thread([&] {
    fail_call(SYS_openat, EACCES);
    expect_refusal(path, DOCA_ERROR_NOT_PERMITTED, "Permission denied");
  });
}

TEST_F(NvmeNamespace, AFileIsLockedUnderAnyNameUntilItsControllerGoes) {
  const std::string link = scratch() / "link.img";
  std::filesystem::remove(link);
  std::filesystem::create_hard_link(path, link);

  expect_refusal(link, DOCA_ERROR_IN_USE, "another target");
  expect_refusal(path, DOCA_ERROR_IN_USE, "another target", 512, SOFTDPU_NVME_READ_ONLY);
  EXPECT_EQ(run({"flock", "--nonblock", path, "true"}).status, 1);

  controller = new_controller();
  EXPECT_EQ(add(path, SOFTDPU_NVME_READ_ONLY), 1);
  EXPECT_EQ(add(link, SOFTDPU_NVME_READ_ONLY), 2);
  expect_refusal(path, DOCA_ERROR_IN_USE, "another target");
}

TEST_F(NvmeNamespace, TheSizeIsInWholeBlocks) {
  uint32_t nsid = 0;
  uint64_t count = 0;
  ASSERT_OK(softdpu_nvme_add_namespace(other.get(),
                                       sparse_file(scratch() / "odd", 3 * 4096 + 600).c_str(), 4096,
                                       0, &nsid, nullptr, 0));

  EXPECT_OK(softdpu_nvme_get_block_count(other.get(), nsid, &count));

  EXPECT_EQ(count, 3);
  EXPECT_EQ(softdpu_nvme_get_block_count(other.get(), nsid + 1, &count), DOCA_ERROR_NOT_FOUND);
}

TEST_F(NvmeNamespace, DiscardAndWriteZeroesClearExactlyTheirBlocks) {
  softdpu_nvme* drive = controller.get();
  expect_only_zeroed(3, 301, [&] { return softdpu_nvme_discard(drive, 1, 3, 301); });
  expect_only_zeroed(5, 301, [&] { return softdpu_nvme_write_zeroes(drive, 1, 5, 301, true); });
  expect_only_zeroed(7, 301, [&] { return softdpu_nvme_write_zeroes(drive, 1, 7, 301, false); });
  expect_only_zeroed(9, 0, [&] { return softdpu_nvme_discard(drive, 1, 9, 0); });
  const auto answer = [](void* yes) { return yes != nullptr; };
  expect_only_zeroed(9, 2, [&] { return softdpu_nvme_discard_if(drive, 1, 9, 2, answer, drive); });
  expect_only_zeroed(9, 0, [&]() -> uint16_t {
    constexpr uint16_t abort_requested = 7;
    EXPECT_EQ(softdpu_nvme_discard_if(drive, 1, 9, 2, answer, nullptr), abort_requested);
    EXPECT_EQ(softdpu_nvme_write_zeroes_if(drive, 1, 9, 2, false, answer, nullptr),
              abort_requested);
    return 0;
  });
  on_own_thread([&] {
    fail_call(SYS_fallocate, EOPNOTSUPP);
    expect_only_zeroed(11, 301, [&] { return softdpu_nvme_write_zeroes(drive, 1, 11, 301, true); });
    expect_only_zeroed(13, 0, [&] { return softdpu_nvme_discard(drive, 1, 13, 301); });
  });
}

TEST_F(NvmeNamespace, DiscardGivesTheSpaceBack) {
  std::fstream(path) << std::string(1 << 20, 'x');

  EXPECT_EQ(softdpu_nvme_discard(controller.get(), 1, 0, blocks), status::success);

  struct stat facts {};
  stat(path.c_str(), &facts);
  EXPECT_LT(facts.st_blocks, 64);
}

TEST_F(NvmeNamespace, TheProgramsCommandsCheckTheirNamespaceAndRange) {
  softdpu_nvme* drive = controller.get();
  EXPECT_EQ(softdpu_nvme_discard(drive, 2, 0, 1), status::invalid_namespace);
  EXPECT_EQ(softdpu_nvme_write_zeroes(drive, 0, 0, 1, false), status::invalid_namespace);
  EXPECT_EQ(softdpu_nvme_flush(drive, 2), status::invalid_namespace);
  EXPECT_EQ(softdpu_nvme_discard(drive, 1, blocks, 1), status::lba_range);
  EXPECT_EQ(softdpu_nvme_discard(drive, 1, 2, UINT64_MAX), status::lba_range);
  EXPECT_EQ(softdpu_nvme_write_zeroes(drive, 1, UINT64_MAX, 2, true), status::lba_range);
}

TEST(NvmeAllocator, GivesZeroedAlignedMemoryWhoseAddressIsItsPointer) {
  for (const size_t alignment : {0, 8, 4096, 1 << 21}) {
    uint64_t address = 0;
    auto* memory = static_cast<uint8_t*>(softdpu_nvme_zmalloc(1000, alignment, &address));
    EXPECT_EQ(address, reinterpret_cast<uintptr_t>(memory));
    EXPECT_EQ(address % std::max<size_t>(alignment, 64), 0);
    EXPECT_EQ(softdpu_nvme_vtophys(memory + 10, 100), address + 10);
    EXPECT_EQ(Bytes(memory, memory + 1000), Bytes(1000));
    std::memset(memory, 1, 1000);
    softdpu_nvme_free(memory);
  }
  EXPECT_EQ(softdpu_nvme_zmalloc(1, 3, nullptr), nullptr);
  EXPECT_EQ(softdpu_nvme_zmalloc(SIZE_MAX, 0, nullptr), nullptr);
}

}  // namespace
}  // namespace softdpu::test
