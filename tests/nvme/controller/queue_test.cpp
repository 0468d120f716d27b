// SPDX-License-Identifier: Apache-2.0
// The controller's queues, as ordinary NVMe over PCIe.

#include <sys/mman.h>

#include "nvme/controller/drive.hpp"

namespace softdpu::test {
namespace {

using NvmeQueue = NvmeDrive;

TEST_F(NvmeQueue, WritesAreInTheFileWhenTheyCompleteForLapAfterLap) {
  for (uint32_t count = 1; count <= 16; ++count) {
    const Bytes data = pattern(count * 512, count);
    put(data);
    EXPECT_EQ(ask(transfer(write_opcode, blocks - count, count)), status::success);
    EXPECT_EQ(in_file(blocks - count, data.size()), data);
    put(Bytes(data.size()));
    EXPECT_EQ(ask(transfer(read_opcode, blocks - count, count)), status::success);
    EXPECT_EQ(got(data.size()), data);
  }
}

TEST_F(NvmeQueue, AListOfScatteredPagesIsFollowedFromPageToPage) {
  put(pattern(16 * page, 1));
  Bytes expected(at_page(3) + 3584, at_page(4));
  for (const size_t index : {9, 1, 2, 12})
    expected.insert(expected.end(), at_page(index), at_page(index + 1));
  expected.resize(expected.size() - 1024);
  const std::array end_of_list{at_page(9), at_page(30)}, start_of_next{at_page(1), at_page(2)};
  std::memcpy(at_page(21) - 16, end_of_list.data(), 16);
  std::memcpy(at_page(30), start_of_next.data(), 16);
  const uint8_t* last = at_page(12);
  std::memcpy(at_page(30) + 16, &last, 8);

  EXPECT_EQ(ask(Request(write_opcode)
                    .blocks(5, expected.size() / 512)
                    .prps(at_page(3) + 3584, at_page(21) - 16)),
            status::success);

  EXPECT_TRUE(in_file(5, expected.size()) == expected);
}

TEST_F(NvmeQueue, TheLastEntryOfAListsPageIsDataWhenNoMoreIsNeeded) {
  put(pattern(3 * page, 1));
  const std::array list{at_page(1), at_page(2)};
  std::memcpy(at_page(21) - 16, list.data(), 16);

  EXPECT_EQ(ask(Request(write_opcode).blocks(0, 24).prps(at_page(0), at_page(21) - 16)),
            status::success);

  EXPECT_TRUE(in_file(0, 3 * page) == pattern(3 * page, 1));
}

TEST_F(NvmeQueue, EachBadCommandGetsItsStatusAndChangesNothing) {
  put(pattern(2 * page, 1));

  EXPECT_EQ(ask(transfer(0x05, 0)), status::invalid_opcode);
  for (const uint32_t nsid : {0U, 2U, 1025U, ~0U})
    EXPECT_EQ(ask(transfer(write_opcode, 0, 8, nsid)), status::invalid_namespace);
  for (const uint64_t lba : {blocks - 7, blocks, uint64_t{1} << 55, UINT64_MAX - 3}) {
    EXPECT_EQ(ask(transfer(write_opcode, lba)), status::lba_range);
    EXPECT_EQ(ask(transfer(read_opcode, lba)), status::lba_range);
  }
  EXPECT_EQ(ask(transfer(write_opcode, 0).set(1, 1, 0x40)), status::invalid_field);
  EXPECT_EQ(ask(transfer(write_opcode, 0, 4097)), status::invalid_field);
  EXPECT_EQ(ask(transfer(write_opcode, 0).prps(at_page(0) + 1)), status::prp_offset);
  EXPECT_EQ(ask(transfer(write_opcode, 0, 16).prps(at_page(0), at_page(1) + 512)),
            status::prp_offset);
  EXPECT_EQ(ask(transfer(write_opcode, 0, 24).prps(at_page(0), nullptr)), status::transfer_error);
  EXPECT_EQ(ask(transfer(read_opcode, 0).prps(nullptr)), status::transfer_error);

  EXPECT_TRUE(read_file(path) == std::string(blocks * 512, '\0'));
}

TEST_F(NvmeQueue, CompletionsWaitForTheHostToMakeRoom) {
  for (uint32_t id = 0; id < depth - 1; ++id) send(transfer(0x05, 0).id(id));

  for (uint32_t id = depth - 1; id < 2 * depth - 2; ++id) send(transfer(0x05, 0).id(id));

  for (uint32_t id = 0; id < 2 * depth - 2; ++id) EXPECT_EQ(receive().id(), id);
}

TEST_F(NvmeQueue, AReadOnlyNamespaceRefusesEveryChange) {
  const std::string file = write_file(scratch() / "fixed.img", std::string(page, 'x'));
  const uint32_t nsid = add(file, SOFTDPU_NVME_READ_ONLY);

  EXPECT_EQ(ask(transfer(write_opcode, 0, 8, nsid)), status::write_protected);
  EXPECT_EQ(softdpu_nvme_discard(controller.get(), nsid, 0, 8), status::write_protected);
  EXPECT_EQ(softdpu_nvme_write_zeroes(controller.get(), nsid, 0, 8, false),
            status::write_protected);

  EXPECT_EQ(ask(Request(flush_opcode, nsid)), status::success);
  EXPECT_EQ(ask(transfer(read_opcode, 0, 8, nsid)), status::success);
  EXPECT_EQ(got(page), Bytes(page, 'x'));
}

TEST_F(NvmeQueue, AFileThatWasCutShortGivesAReadError) {
  std::filesystem::resize_file(path, 1024);
  EXPECT_EQ(ask(transfer(read_opcode, 0)), status::read_error);
}

TEST_F(NvmeQueue, ATerabyteInMemoryIsServedAtOnceAndCostsNothing) {
  const int file = memfd_create("disk", MFD_CLOEXEC);
  ASSERT_EQ(ftruncate(file, off_t{1} << 40), 0);
  const auto resident_pages = [] {
    return std::stoll(
        read_file("/proc/self/statm").substr(read_file("/proc/self/statm").find(' ')));
  };
  const int64_t before = resident_pages();
  const uint32_t nsid = add("/proc/self/fd/" + std::to_string(file));
  put(pattern(page, 1));

  send(transfer(write_opcode, (uint64_t{1} << 31) - 8, 8, nsid).force_unit_access());

  EXPECT_EQ(try_receive().value_or(Reply(0, 1)).status(), status::success);
  EXPECT_LT(resident_pages() - before, 1024);
  Bytes stored(page);
  EXPECT_EQ(pread(file, stored.data(), page, (off_t{1} << 40) - page), page);
  EXPECT_EQ(stored, pattern(page, 1));
  close(file);
}

}  // namespace
}  // namespace softdpu::test
