// SPDX-License-Identifier: Apache-2.0
#include "doca/dma/owner.hpp"

namespace softdpu::test {
namespace {

struct DmaToAnOwner : testing::Test, OnTheDpu, Copier {
  doca_error_t read_all(const Owner& owner) {
    return copy(source(owner.mmap, 0, shared_size), room(local, 0, shared_size));
  }
  doca_error_t write_all(const Owner& owner) {
    return copy(source(local, 0, shared_size), room(owner.mmap, 0, shared_size));
  }

  Bytes mine = pattern(shared_size, 9);
  Mmap local = started_mmap(dev.get(), mine);
};
using DmaBetweenProcesses = DmaToAnOwner;

TEST_F(DmaBetweenProcesses, ASleepingOwnerIsReadAndWritten) {
  const Owner owner(dev.get());
  Bytes expected = pattern(shared_size, 1);
  std::copy_n(&mine[5], 100'000, &expected[3]);

  ASSERT_OK(copy(source(local, 5, 100'000), room(owner.mmap, 3, 100'000)));
  EXPECT_TRUE(owner.memory_after() == expected);
  ASSERT_OK(read_all(owner));
  EXPECT_TRUE(mine == expected);
}

TEST_F(DmaBetweenProcesses, AnOwnerThatSpinsOnTheLastByteThenSeesThemAll) {
  const Owner owner(dev.get());
  ASSERT_NE(mine.back(), pattern(shared_size, 1).back());
  owner.process.send(Order::spin_until_last_byte_changes);
  owner.process.await();

  ASSERT_OK(write_all(owner));

  EXPECT_TRUE(owner.memory_sent() == mine);
}

TEST_F(DmaBetweenProcesses, OneOwnersMemoryIsCopiedToAnothers) {
  const Owner first(dev.get(), DOCA_ACCESS_FLAG_PCI_READ_ONLY, 1),
      second(dev.get(), DOCA_ACCESS_FLAG_PCI_READ_WRITE, 2);
  ASSERT_OK(copy(source(first.mmap, 0, shared_size), room(second.mmap, 0, shared_size)));
  EXPECT_TRUE(second.memory_after() == pattern(shared_size, 1));
}

TEST_F(DmaBetweenProcesses, OnlyWhatWasExportedIsWithinReach) {
  const Owner owner(dev.get(), local_access | DOCA_ACCESS_FLAG_PCI_READ_ONLY);
  doca_buf* none = nullptr;
  EXPECT_REFUSED(
      doca_buf_inventory_buf_get_by_data(inventory.get(), owner.mmap.get(),
                                         start_of(owner.mmap.get()) + 1, shared_size, &none),
      DOCA_ERROR_INVALID_VALUE, "buf.outside-mmap");
  EXPECT_REFUSED(write_all(owner), DOCA_ERROR_IO_FAILED, "access.read-only");
  EXPECT_TRUE(owner.memory_after() == pattern(shared_size, 1));
}

TEST_F(DmaBetweenProcesses, NothingReachesAnMmapThatHasStopped) {
  const Owner owner(dev.get());
  ASSERT_OK(copy(source(owner.mmap, 0, 8), room(local, 0, 8)));
  const Bytes at_the_stop = owner.memory_after(Order::stop_mmap);

  EXPECT_REFUSED(write_all(owner), DOCA_ERROR_IO_FAILED, "access.import-lost");
  EXPECT_THAT(last_report(), testing::HasSubstr("the exporter has stopped its mmap"));
  EXPECT_REFUSED(read_all(owner), DOCA_ERROR_IO_FAILED, "access.import-lost");

  EXPECT_TRUE(owner.memory_after() == at_the_stop);
}

TEST_F(DmaBetweenProcesses, CopiesFailOnceTheOwnerIsKilled) {
  Owner owner(dev.get());
  ASSERT_OK(read_all(owner));

  owner.process.kill();
  owner.killed = true;

  EXPECT_REFUSED(read_all(owner), DOCA_ERROR_IO_FAILED, "access.import-lost");
  EXPECT_REFUSED(write_all(owner), DOCA_ERROR_IO_FAILED, "access.import-lost");
}

// Not confined: where the owner's own thread must do the copy, it waits for the owner to resume.
TEST_F(DmaToAnOwner, ThatIsStoppedInADebuggerCompletes) {
  const Owner owner(dev.get());
  owner.process.stop();

  EXPECT_OK(write_all(owner));

  owner.process.resume();
  EXPECT_TRUE(owner.memory_after() == mine);
}

}  // namespace
}  // namespace softdpu::test
