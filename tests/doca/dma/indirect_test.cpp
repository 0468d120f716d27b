// SPDX-License-Identifier: Apache-2.0
// Imports that cross-memory calls cannot reach, so that the owner's process does the copy.

#include <sys/mman.h>

#include "doca/dma/owner.hpp"
#include "support/confinement.hpp"
#include "support/system_calls.hpp"

namespace softdpu::test {
namespace {

struct DmaThroughTheOwner : testing::Test, OnTheDpu, Copier {
  Bytes mine = pattern(shared_size, 9);
  Mmap local = started_mmap(dev.get(), mine);
};

TEST_F(DmaThroughTheOwner, SubmitAndProgressReturnWhileTheOwnerIsStopped) {
  refuse_cross_memory_calls();
  const Owner owner(dev.get());
  owner.process.stop();
  Bytes result(8);
  const Mmap result_mmap = started_mmap(dev.get(), result);
  const Buf from = source(local, 0, shared_size), to = room(owner.mmap, 0, shared_size);
  const Buf there = source(owner.mmap, 8, 8), here = room(result_mmap, 0, 8);
  ASSERT_OK(doca_task_submit(new_task(from, to, 1)));
  ASSERT_OK(doca_task_submit(new_task(there, here, 2)));
  EXPECT_EQ(engine.drain(), 0);

  owner.process.resume();
  ASSERT_TRUE(engine.sleep_until([&] { return log.endings.size() == 2; }));
  EXPECT_EQ(log.endings[0].user_data, 1);
  EXPECT_TRUE(owner.memory_after() == pattern(shared_size, 9));
  EXPECT_EQ(result, slice(mine, 8, 8));
}

TEST_F(DmaThroughTheOwner, TasksThatWaitFailWhenTheOwnerIsKilled) {
  refuse_cross_memory_calls();
  Owner owner(dev.get());
  owner.process.stop();
  const Buf from = source(local, 0, shared_size), to = room(owner.mmap, 0, shared_size);
  ASSERT_OK(doca_task_submit(new_task(from, to)));
  owner.process.kill();
  owner.killed = true;
  ASSERT_TRUE(engine.sleep_until([&] { return !log.endings.empty(); }));
  EXPECT_REFUSED(log.endings[0].status, DOCA_ERROR_IO_FAILED, "access.import-lost");
}

// The kernel says this of pages that it cannot pin, such as those of a GPU's dma-buf.
TEST_F(DmaThroughTheOwner, MemoryThatTheKernelCallsABadAddressIsStillCopied) {
  const Owner owner(dev.get());
  on_own_thread([&] {
    for (const uint32_t call : {SYS_process_vm_readv, SYS_process_vm_writev})
      fail_call(call, EFAULT);
    EXPECT_OK(copy(source(local, 0, 1000), room(owner.mmap, 0, 1000)));
    EXPECT_OK(copy(source(owner.mmap, 0, 2000), room(local, 1000, 2000)));
  });
  EXPECT_EQ(slice(mine, 1000, 1000), slice(mine, 0, 1000));
  EXPECT_EQ(slice(mine, 2000, 1000), slice(pattern(shared_size, 1), 1000, 1000));
}

}  // namespace
}  // namespace softdpu::test
