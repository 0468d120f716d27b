// SPDX-License-Identifier: Apache-2.0
// Registered memory that the program unmaps long after the checks of a run's first tasks.

#include <sys/mman.h>

#include <csignal>

#include "doca/dma/copier.hpp"
#include "support/peer.hpp"
#include "support/system_calls.hpp"

namespace softdpu::test {
namespace {

struct MissingMemory : testing::Test, Copier {
  static constexpr size_t size = 4096;

  MissingMemory() {
    for (int task = 0; task < 200; ++task) {
      EXPECT_OK(copy(source(local, 0, 8), room(mapped, 0, 8)));
    }
  }

  void expect_both_ways_to_fail() {
    EXPECT_REFUSED(copy(source(local, 0, 8), room(mapped, 0, 8)), DOCA_ERROR_IO_FAILED,
                   "buf.freed-in-flight");
    EXPECT_REFUSED(copy(source(mapped, 0, size), room(local, 0, size)), DOCA_ERROR_IO_FAILED,
                   "buf.freed-in-flight");
  }

  const int file = memfd_create("registered", 0);
  const int sized = ftruncate(file, size);
  void* const page = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  Bytes memory = pattern(size, 1);
  Mmap local = started_mmap(dev.get(), memory), mapped = started_mmap(dev.get(), page, size);
};

TEST_F(MissingMemory, ThatIsProtectedFailsTheTaskUntilItIsBack) {
  mprotect(page, size, PROT_NONE);
  expect_both_ways_to_fail();
  mprotect(page, size, PROT_READ | PROT_WRITE);
  EXPECT_OK(copy(source(local, 0, size), room(mapped, 0, size)));
  EXPECT_EQ(std::memcmp(page, memory.data(), size), 0);
}

TEST_F(MissingMemory, WhoseFileWasCutShortFailsTheTask) {
  ASSERT_EQ(ftruncate(file, 0), 0);
  expect_both_ways_to_fail();
}

TEST_F(MissingMemory, FailsTheTaskOnAThreadThatBlocksEverySignal) {
  mprotect(page, size, PROT_NONE);
  on_own_thread([&] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    expect_both_ways_to_fail();
  });
}

SOFTDPU_PEER(faults_by_itself) {
  std::signal(SIGSEGV, [](int) { _exit(42); });
  const Dev dev = open_device();
  void* const page = ::mmap(nullptr, 8, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const Mmap mapped = started_mmap(dev.get(), page, 8);
  mprotect(page, 8, PROT_NONE);
  *static_cast<volatile char*>(page) = 1;
}

TEST(TheProgramsOwnFault, StillReachesItsHandler) { EXPECT_EQ(Peer(faults_by_itself).join(), 42); }

}  // namespace
}  // namespace softdpu::test
