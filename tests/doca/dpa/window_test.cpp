// SPDX-License-Identifier: Apache-2.0
// External pointers into another process's memory.

#include <sys/mman.h>

#include "fixture.hpp"

extern "C" doca_dpa_func_t answer_requests, store_even_bytes, count_at_both_ends, add_one_to_each,
    store_what_is_cached, load_and_store, use_each_atomic, extract_two_fields, wait_microseconds;

namespace softdpu::test {
namespace {

constexpr size_t gibibyte = 1 << 30;
enum class HostOrder {
  send_word,
  set_word,
  make_requests,
  count_in_odd_byte,
  count_torn_words,
  count_pages,
  stop_mmap,
  leave
};

SOFTDPU_PEER(window_owner) {
  const Dev dev = open_device();
  void* const start = ::mmap(nullptr, gibibyte, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  madvise(start, gibibyte, MADV_NOHUGEPAGE);
  volatile uint64_t* const words = static_cast<uint64_t*>(start);
  const Mmap mmap = started_mmap(dev.get(), start, gibibyte, parent.receive<uint32_t>());
  const std::string blob = export_pci(mmap.get(), dev.get());
  parent.send_bytes(blob.data(), blob.size());

  for (HostOrder order{}; (order = parent.receive<HostOrder>()) != HostOrder::leave;) {
    const auto number = parent.receive<uint64_t>();
    uint64_t answer = 0;
    if (order == HostOrder::send_word) {
      answer = words[number / 8];
    } else if (order == HostOrder::set_word) {
      words[number / 8] = UINT64_MAX;
    } else if (order == HostOrder::make_requests) {
      for (; answer < number; ++answer) {
        __atomic_store_n(&words[0], answer + 1, __ATOMIC_RELEASE);
        EXPECT_TRUE(eventually([&] { return words[1] == 2 * (answer + 1); }));
      }
    } else if (order == HostOrder::count_in_odd_byte) {
      // Counts the times that a write-back has undone this process's own store.
      volatile uint8_t* const bytes = static_cast<uint8_t*>(start);
      for (uint8_t count = 0; bytes[number] == 0;) {
        answer += bytes[1] != count++;
        bytes[1] = count;
      }
    } else if (order == HostOrder::count_torn_words) {
      while (words[1] == 0) {
        const uint64_t word = words[0];
        answer += word >> 56 != (word & 0xff);
      }
    } else if (order == HostOrder::count_pages) {
      std::vector<uint8_t> resident(gibibyte / sysconf(_SC_PAGESIZE));
      mincore(start, gibibyte, resident.data());
      answer = std::ranges::count(resident, 1);
    } else {
      EXPECT_OK(doca_mmap_stop(mmap.get()));
    }
    parent.send(answer);
  }
}

struct SeesTheDpu {
  SeesTheDpu() {
    setenv("SOFTDPU_SIDE", "dpu", 1);
    // How long a kernel takes over thousands of page faults depends on the machine and the build.
    limit_card("dpa_max_kernel_seconds: 600");
  }
};

struct DpaWindow : testing::Test, SeesTheDpu, Bench {
  void import(uint32_t access = pci_access) {
    owner.send(access);
    mmap = import_mmap(dev.get(), owner.receive_bytes());
    handle = dpa_handle(mmap.get(), dev.get());
    address = reinterpret_cast<uintptr_t>(start_of(mmap.get()));
  }
  ~DpaWindow() override { owner.send(HostOrder::leave); }

  void order(HostOrder what, uint64_t number) const {
    owner.send(what);
    owner.send(number);
  }
  uint64_t ask(HostOrder what, uint64_t number = 0) const {
    order(what, number);
    return owner.receive<uint64_t>();
  }

  /// Sets words 1 to 4 to all ones, once the kernel has made their page dirty.
  uint64_t run_while_words_are_set(doca_dpa_func_t kernel) {
    std::atomic<uint64_t> step = 0;
    const std::jthread changer([&] {
      EXPECT_TRUE(eventually([&] { return step == 1; }));
      for (const uint64_t offset : {8, 16, 24, 32}) ask(HostOrder::set_word, offset);
      step = 2;
    });
    return rpc(dpa, kernel, handle, address, reinterpret_cast<uintptr_t>(&step));
  }

  Peer owner{window_owner, {"SOFTDPU_SIDE=host"}};
  Mmap mmap;
  uint32_t handle = 0;
  uint64_t address = 0;
};

TEST_F(DpaWindow, AKernelPollsTheHostsMemoryAndWritesBack) {
  import();
  order(HostOrder::make_requests, 100);
  rpc(dpa, answer_requests, handle, address, uint64_t{100});
  EXPECT_EQ(owner.receive<uint64_t>(), 100);
}

TEST_F(DpaWindow, AWriteBackLeavesTheBytesBetweenAlone) {
  import();
  constexpr uint64_t last = 8192;
  order(HostOrder::count_in_odd_byte, last);
  for (int round = 0; round < 50; ++round)
    rpc(dpa, add_one_to_each, handle, address + 64, uint64_t{8}, uint64_t{1});
  rpc(dpa, store_even_bytes, handle, address, last + 1);
  EXPECT_EQ(owner.receive<uint64_t>(), 0);
  EXPECT_EQ(ask(HostOrder::send_word, 4096), 0x006b006b006b006b);
}

// A sanitizer's hooks take the place of those that announce a store; see docs/libraries/dpa.md.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
TEST_F(DpaWindow, AStoreOfWhatIsCachedReplacesWhatTheOwnerHasStoredSince) {
  import();
  run_while_words_are_set(store_what_is_cached);
  for (const uint64_t offset : {8, 16, 24})
    EXPECT_EQ(ask(HostOrder::send_word, offset), 0) << offset;
  EXPECT_EQ(ask(HostOrder::send_word, 32), UINT64_MAX);
}
#endif

TEST_F(DpaWindow, AStoreThatLoadsFirstSeesFreshBytesAndAFailedSwapStoresNothing) {
  import();
  EXPECT_EQ(run_while_words_are_set(load_and_store), 0);
  EXPECT_EQ(ask(HostOrder::send_word, 8), UINT64_MAX - 1);
  EXPECT_EQ(ask(HostOrder::send_word, 32), UINT64_MAX);
}

TEST_F(DpaWindow, TheOwnerSeesAWordChangeAtOnce) {
  import();
  order(HostOrder::count_torn_words, 0);
  rpc(dpa, count_at_both_ends, handle, address, uint64_t{200});
  EXPECT_EQ(owner.receive<uint64_t>(), 0);
  EXPECT_EQ(ask(HostOrder::send_word), 200 * 0x0100000000000001U);
}

TEST_F(DpaWindow, AGibibyteCostsOnlyThePagesThatAreTouched) {
  import();
  constexpr uint64_t count = 5000, stride = 200 << 10;  // more pages than the cache keeps
  const uint64_t before = ask(HostOrder::count_pages);
  EXPECT_EQ(rpc(dpa, add_one_to_each, handle, address, stride, count), 0);
  EXPECT_EQ(rpc(dpa, add_one_to_each, handle, address, stride, uint64_t{100}), 100);
  EXPECT_EQ(ask(HostOrder::send_word, 99 * stride), 2);
  EXPECT_EQ(ask(HostOrder::send_word, (count - 1) * stride), 1);
  EXPECT_LE(ask(HostOrder::count_pages), before + count);
}

TEST_F(DpaWindow, AtomicsActOnTheOwnersMemory) {
  import();
  EXPECT_EQ(rpc(dpa, use_each_atomic, handle, address), 0);
  EXPECT_EQ(ask(HostOrder::send_word), uint64_t{5} << 32);

  alignas(64) uint64_t own = 0;
  const Mmap local = started_mmap(dev.get(), &own, sizeof own);
  EXPECT_EQ(rpc(dpa, use_each_atomic, dpa_handle(local.get(), dev.get()), &own), 0);
  EXPECT_EQ(own, uint64_t{5} << 32);
}

TEST_F(DpaWindow, AStoreToAReadOnlyImportEndsTheKernel) {
  import(DOCA_ACCESS_FLAG_PCI_READ_ONLY);
  EXPECT_FAULT("dpa.kernel-crashed", dpa, store_even_bytes, handle, address, uint64_t{1});
  EXPECT_EQ(ask(HostOrder::send_word), 0);
}

TEST_F(DpaWindow, ReachingAnMmapThatHasStoppedEndsTheKernel) {
  import();
  rpc(dpa, add_one_to_each, handle, address, uint64_t{8}, uint64_t{1});
  ask(HostOrder::stop_mmap);
  EXPECT_FAULT("dpa.kernel-crashed", dpa, store_even_bytes, handle, address, uint64_t{1});
  EXPECT_EQ(ask(HostOrder::send_word), 1);
}

using DpaIntrinsics = DpaTest;

TEST_F(DpaIntrinsics, FieldsAreExtractedAndReversed) {
  EXPECT_EQ(rpc(dpa, extract_two_fields, uint64_t{0x8877665544332211}), 0x1122334400008877);
}

TEST_F(DpaIntrinsics, ThePccTimerCountsMicroseconds) {
  const auto start = std::chrono::steady_clock::now();
  const uint64_t first = rpc(dpa, wait_microseconds, uint64_t{0});
  const uint64_t passed = rpc(dpa, wait_microseconds, uint64_t{2000}) - first;
  EXPECT_GE(passed, 2000);
  EXPECT_LE(std::chrono::microseconds(passed - 1), std::chrono::steady_clock::now() - start);
}

}  // namespace
}  // namespace softdpu::test
