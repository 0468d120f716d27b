// SPDX-License-Identifier: Apache-2.0
// Reaching the disk, and disks that are slow, full or failing.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/uio.h>

#include "nvme/controller/drive.hpp"
#include "support/other_threads.hpp"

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
};

constexpr uint32_t no_such_call = 0xffff;
constexpr std::array refusal_names{"AsItIs", "NoSetup", "NoEnter"};

INSTANTIATE_TEST_SUITE_P(IoUring, NvmeBackground,
                         testing::Values(no_such_call, SYS_io_uring_setup, SYS_io_uring_enter),
                         [](const auto& each) { return refusal_names[each.index]; });

TEST_F(NvmeDisk, FlushAndForceUnitAccessWaitForTheDisk) {
  on_own_thread([&] {
    const CallGate gate({SYS_fdatasync, SYS_pwritev2});
    const auto expect_sync = [&](const auto& cause, int number) {
      std::thread host([&] { EXPECT_EQ(cause(), status::success); });
      const seccomp_notif call = gate.next();
      EXPECT_EQ(call.data.nr, number);
      EXPECT_TRUE(std::filesystem::equivalent(
          "/proc/self/fd/" + std::to_string(static_cast<int>(call.data.args[0])), path));
      gate.pass(call);
      host.join();
      return call;
    };
    put(pattern(page, 1));

    expect_sync([&] { return ask(Request(flush_opcode)); }, SYS_fdatasync);
    expect_sync([&] { return softdpu_nvme_flush(controller.get(), 0xffffffff); }, SYS_fdatasync);
    const seccomp_notif write = expect_sync(
        [&] { return ask(transfer(write_opcode, 1024).force_unit_access()); }, SYS_pwritev2);

    EXPECT_EQ(static_cast<int>(write.data.args[5]), RWF_DSYNC);
    EXPECT_EQ(in_file(1024, page), pattern(page, 1));
  });
}

TEST_P(NvmeBackground, AWriteWaitsForEarlierOnesToItsBlocksAndForNoOthers) {
  const Bytes data = pattern(4 * page, 1);
  put(data);
  const auto write = [&](uint16_t id, uint64_t lba) {
    return Request(write_opcode).id(id).blocks(lba, 8).prps(at_page(id));
  };
  confined([&] {
    const CallGate gate({SYS_pwritev2});
    send(write(0, 8).force_unit_access());
    const seccomp_notif slow = gate.next();
    send(write(1, 12));
    send(write(2, 16));  // overlaps only the one that waits
    send(write(3, 0));

    EXPECT_EQ(receive().id(), 3);
    gate.pass(slow);
    for (uint32_t id = 0; id < 3; ++id) EXPECT_EQ(receive().id(), id);
  });

  EXPECT_EQ(in_file(12, page / 2), Bytes(at_page(1), at_page(1) + page / 2));
  EXPECT_EQ(in_file(16, page), Bytes(at_page(2), at_page(3)));
}

TEST_P(NvmeBackground, ColdReadsBringTheRightBytes) {
  const Bytes data = pattern(1 << 20, 1);
  std::fstream(path).write(reinterpret_cast<const char*>(data.data()), data.size());
  drop_from_cache();
  confined([&] {
    for (uint32_t id = 0; id < depth - 1; ++id)
      send(Request(read_opcode)
               .id(id)
               .blocks(id * 257, 16)
               .prps(at_page(3 * id + 2), at_page(3 * id)));
    for (uint32_t id = 0; id < depth - 1; ++id) EXPECT_EQ(receive().status(), status::success);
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
    for (uint32_t id = 0; id < depth - 1; ++id)
      send(transfer(write_opcode, id * 8).force_unit_access());
    EXPECT_OK(softdpu_nvme_queue_destroy(queue));
  });
  for (uint32_t id = 0; id < depth - 1; ++id) EXPECT_EQ(in_file(id * 8, page), pattern(page, 1));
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

TEST_F(NvmeDisk, NoFlushSucceedsOnceADurableWriteWasToldOfLostData) {
  on_own_thread([&] {
    fail_call(SYS_pwritev2, EIO);
    EXPECT_EQ(ask(transfer(write_opcode, 0).force_unit_access()), status::write_fault);
  });

  EXPECT_EQ(ask(Request(flush_opcode)), status::write_fault);
}

// The kernel tells each open file of a write-back error once.
TEST_F(NvmeDisk, FlushesHaveAnOpenFileOfTheirOwn) {
  on_own_thread([&] {
    const CallGate gate({SYS_fdatasync, SYS_pwritev2});
    const auto descriptor_for = [&](const Request& request) {
      send(request);
      const seccomp_notif call = gate.next();
      gate.pass(call);
      EXPECT_EQ(receive().status(), status::success);
      return static_cast<int>(call.data.args[0]);
    };
    const int flushed = descriptor_for(Request(flush_opcode));
    const int written = descriptor_for(transfer(write_opcode, 0).force_unit_access());
    lseek(flushed, 1, SEEK_SET);
    EXPECT_NE(lseek(written, 0, SEEK_CUR), 1);
  });
}

TEST_F(NvmeDisk, ZeroingAndDiscardingWaitForAnEarlierWriteToTheirBlocks) {
  put(pattern(page, 1));
  on_own_thread([&] {
    const CallGate gate({SYS_pwritev2, SYS_fallocate});
    for (const bool discards : {false, true}) {
      send(transfer(write_opcode, 8).force_unit_access());
      const seccomp_notif slow = gate.next();
      Sleeper later([&] {
        EXPECT_EQ(discards ? softdpu_nvme_discard(controller.get(), 1, 8, 8)
                           : softdpu_nvme_write_zeroes(controller.get(), 1, 8, 8, true),
                  status::success);
      });
      EXPECT_FALSE(gate.is_reached_within(0));
      gate.pass(slow);
      gate.pass(gate.next());
      later.join();
      EXPECT_EQ(receive().status(), status::success);
      EXPECT_EQ(in_file(8, page), Bytes(page));
    }
  });
}

TEST_F(NvmeDisk, BlocksThatATruncationTookAreErrorsUntilTheyAreWritten) {
  put(pattern(page, 1));
  for (const uint64_t lba : {0, 1024, 2048})
    ASSERT_EQ(ask(transfer(write_opcode, lba)), status::success);
  std::filesystem::resize_file(path, page);
  ASSERT_EQ(ask(transfer(write_opcode, 4096)), status::success);  // leaves holes before it

  for (const uint64_t lba : {1024, 2048})
    EXPECT_NE(ask(transfer(read_opcode, lba)), status::success);
  put(pattern(page, 1));
  ASSERT_EQ(ask(transfer(write_opcode, 1024)), status::success);
  for (const uint64_t lba : {0, 1024, 4096}) {
    put(Bytes(page));
    EXPECT_EQ(ask(transfer(read_opcode, lba)), status::success);
    EXPECT_EQ(got(page), pattern(page, 1));
  }
  EXPECT_NE(ask(transfer(read_opcode, 1028)), status::success);
}

TEST_F(NvmeDisk, AFlushCannotOvertakeOneThatIsToldOfLostData) {
  on_own_thread([&] {
    const CallGate gate({SYS_fdatasync});
    send(Request(flush_opcode));
    const seccomp_notif first = gate.next();
    std::thread other(
        [&] { EXPECT_EQ(softdpu_nvme_flush(controller.get(), 1), status::write_fault); });

    EXPECT_FALSE(gate.is_reached_within(100));
    gate.fail(first, EIO);
    gate.pass(gate.next());

    other.join();
    EXPECT_EQ(receive().status(), status::write_fault);
  });
}

TEST_F(NvmeDisk, AWriteDuringADiscardLeavesTheQueuesThreadFree) {
  on_own_thread([&] {
    fail_call(SYS_io_uring_setup, ENOSYS);
    const CallGate gate({SYS_fallocate, SYS_pwrite64});
    std::thread discarder(
        [&] { EXPECT_EQ(softdpu_nvme_discard(controller.get(), 1, 64, 8), status::success); });
    const seccomp_notif discard = gate.next();
    std::atomic<uint32_t> queues_thread = 0;
    std::thread host([&] {
      queues_thread = gettid();
      EXPECT_EQ(ask(transfer(write_opcode, 0)), status::success);
    });

    const seccomp_notif write = gate.next();

    EXPECT_NE(write.pid, queues_thread.load());
    gate.pass(discard);
    gate.pass(write);
    discarder.join();
    host.join();
  });
}

TEST_F(NvmeDisk, AFlushThatHangsHoldsUpNoOtherCommand) {
  on_own_thread([&] {
    fail_call(SYS_io_uring_setup, ENOSYS);
    auto gate = std::make_unique<CallGate>(std::vector<uint32_t>{SYS_fdatasync});
    for (int i = 0; i < 5; ++i) send(Request(flush_opcode));

    put(pattern(page, 1));
    send(transfer(write_opcode, 0).id(1));
    EXPECT_EQ(receive().id(), 1);
    put(Bytes(page));
    send(transfer(read_opcode, 0).id(2));
    EXPECT_EQ(receive().id(), 2);
    EXPECT_EQ(got(page), pattern(page, 1));

    gate.reset();
    for (int i = 0; i < 5; ++i) EXPECT_EQ(receive().status(), status::write_fault);
  });
}

}  // namespace
}  // namespace softdpu::test
