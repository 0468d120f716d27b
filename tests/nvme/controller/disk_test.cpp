// Reaching the disk, and disks that are slow, full or failing.

#include <fcntl.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include "nvme/controller/drive.hpp"

namespace softdpu::test {
namespace {

using NvmeDisk = NvmeDrive;

/// Runs with io_uring as the machine has it, and with each of its calls refused.
class NvmeBackground : public NvmeDrive, public testing::WithParamInterface<uint32_t> {
 protected:
  template <class Body>
  void confined(Body body) {
    on_own_thread([&] {
      fail_call(GetParam(), EPERM);
      body();
    });
  }

  void drop_from_cache() const {
    const int file = open(path.c_str(), O_RDONLY);
    fsync(file);
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    close(file);
  }

  /// Whether the file has data that has no place on the disk yet. Nothing if it cannot be told.
  std::optional<bool> has_unplaced_data() const {
    constexpr uint32_t most = 16;
    std::vector<uint64_t> room((sizeof(fiemap) + most * sizeof(fiemap_extent)) / 8);
    auto* map = reinterpret_cast<fiemap*>(room.data());
    map->fm_length = FIEMAP_MAX_OFFSET;
    map->fm_extent_count = most;
    const int file = open(path.c_str(), O_RDONLY), result = ioctl(file, FS_IOC_FIEMAP, map);
    close(file);
    if (result != 0) return std::nullopt;
    return std::any_of(
        map->fm_extents, map->fm_extents + map->fm_mapped_extents, [](const fiemap_extent& extent) {
          return extent.fe_flags & (FIEMAP_EXTENT_DELALLOC | FIEMAP_EXTENT_UNWRITTEN);
        });
  }
};

constexpr uint32_t no_such_call = 0xffff;
constexpr std::array refusal_names{"AsItIs", "NoSetup", "NoEnter"};

INSTANTIATE_TEST_SUITE_P(IoUring, NvmeBackground,
                         testing::Values(no_such_call, SYS_io_uring_setup, SYS_io_uring_enter),
                         [](const auto& each) { return refusal_names[each.index]; });

TEST_P(NvmeBackground, FlushAndForceUnitAccessReachTheDisk) {
  if (!has_unplaced_data().has_value())
    GTEST_SKIP() << "the scratch folder's file system has no FIEMAP";
  confined([&] {
    put(pattern(page, 1));
    EXPECT_EQ(ask(transfer(write_opcode, 0)), status::success);
    EXPECT_EQ(ask(Request(flush_opcode)), status::success);
    EXPECT_EQ(has_unplaced_data(), false);

    EXPECT_EQ(ask(transfer(write_opcode, 1024).force_unit_access()), status::success);
    EXPECT_EQ(has_unplaced_data(), false);
    EXPECT_EQ(in_file(1024, page), pattern(page, 1));

    EXPECT_EQ(ask(transfer(write_opcode, 2048)), status::success);
    EXPECT_EQ(softdpu_nvme_flush(controller.get(), 0xffffffff), status::success);
    EXPECT_EQ(has_unplaced_data(), false);
  });
}

TEST_P(NvmeBackground, ColdReadsBringTheRightBytes) {
  const Bytes data = pattern(1 << 20, 1);
  std::fstream(path).write(reinterpret_cast<const char*>(data.data()), data.size());
  drop_from_cache();
  confined([&] {
    for (uint16_t id = 0; id < depth - 1; ++id)
      send(Request(read_opcode)
               .id(id)
               .blocks(id * 257, 16)
               .prps(at_page(3 * id + 2), at_page(3 * id)));
    for (uint16_t id = 0; id < depth - 1; ++id) EXPECT_EQ(receive().status(), status::success);
  });

  for (size_t id = 0; id < depth - 1; ++id) {
    EXPECT_EQ(std::memcmp(at_page(3 * id + 2), &data[id * 257 * 512], page), 0);
    EXPECT_EQ(std::memcmp(at_page(3 * id), &data[id * 257 * 512 + page], page), 0);
  }
}

TEST_P(NvmeBackground, AFileSizeLimitFailsTheWriteAndKillsNobody) {
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit lowered{1 << 20, before.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &lowered), 0);

  confined([&] {
    EXPECT_EQ(ask(transfer(write_opcode, 4096)), status::capacity);
    EXPECT_EQ(ask(transfer(write_opcode, 2044)), status::capacity);
    EXPECT_EQ(ask(transfer(write_opcode, 4096).force_unit_access()), status::capacity);
    fail_call(SYS_fallocate, EOPNOTSUPP);
    EXPECT_EQ(softdpu_nvme_write_zeroes(controller.get(), 1, 4096, 8, false), status::capacity);
    EXPECT_EQ(ask(transfer(write_opcode, 2040)), status::success);
  });

  setrlimit(RLIMIT_FSIZE, &before);
}

TEST_P(NvmeBackground, DestroyingAQueueWaitsForWhatItHasBegun) {
  put(pattern(page, 1));
  confined([&] {
    for (uint16_t id = 0; id < depth - 1; ++id)
      send(transfer(write_opcode, id * 8).force_unit_access());
    EXPECT_OK(softdpu_nvme_queue_destroy(queue));
  });
  for (uint16_t id = 0; id < depth - 1; ++id) EXPECT_EQ(in_file(id * 8, page), pattern(page, 1));
}

TEST_F(NvmeDisk, AFullDiskIsCapacityExceeded) {
  on_own_thread([&] {
    fail_call(SYS_io_uring_setup, ENOSYS);
    for (const uint32_t call : {SYS_pwrite64, SYS_pwritev2, SYS_fallocate}) fail_call(call, ENOSPC);

    EXPECT_EQ(ask(transfer(write_opcode, 0)), status::capacity);
    EXPECT_EQ(ask(transfer(write_opcode, 0).force_unit_access()), status::capacity);
    EXPECT_EQ(softdpu_nvme_write_zeroes(controller.get(), 1, 0, 8, false), status::capacity);
    EXPECT_EQ(ask(transfer(read_opcode, 0)), status::success);
  });
}

TEST_F(NvmeDisk, NoFlushSucceedsOnceOneHasLostData) {
  on_own_thread([&] {
    fail_call(SYS_fdatasync, EIO);
    EXPECT_EQ(softdpu_nvme_flush(controller.get(), 1), status::write_fault);
  });

  EXPECT_EQ(softdpu_nvme_flush(controller.get(), 1), status::write_fault);
  EXPECT_EQ(ask(Request(flush_opcode)), status::write_fault);
}

TEST_F(NvmeDisk, AFlushThatHangsHoldsUpNoOtherCommand) {
  on_own_thread([&] {
    fail_call(SYS_io_uring_setup, ENOSYS);
    // The call waits until this descriptor is closed, and then fails.
    const int gate =
        filter_call(SYS_fdatasync, SECCOMP_RET_USER_NOTIF, SECCOMP_FILTER_FLAG_NEW_LISTENER);
    for (int i = 0; i < 5; ++i) send(Request(flush_opcode));

    put(pattern(page, 1));
    send(transfer(write_opcode, 0).id(1));
    EXPECT_EQ(receive().id(), 1);
    put(Bytes(page));
    send(transfer(read_opcode, 0).id(2));
    EXPECT_EQ(receive().id(), 2);
    EXPECT_EQ(got(page), pattern(page, 1));

    close(gate);
    for (int i = 0; i < 5; ++i) EXPECT_EQ(receive().status(), status::write_fault);
  });
}

}  // namespace
}  // namespace softdpu::test
