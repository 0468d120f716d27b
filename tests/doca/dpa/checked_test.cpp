// SPDX-License-Identifier: Apache-2.0
// Kernels that are built with --check.

#include "faults.hpp"

namespace softdpu::test {
namespace {

struct DpaChecked : testing::Test, CheckedBench {
  uint32_t host_handle() const { return dpa_handle(host_mmap.get(), dev.get()); }

  AlignedVector<uint64_t> host = AlignedVector<uint64_t>(32, 5);
  Mmap host_mmap = started_mmap(dev.get(), host.data(), 128);  // half of it
};

TEST_F(DpaChecked, AnOverrunIsStoppedAndNamesItsLineAndItsAllocation) {
  for (const int64_t offset : {-8, 96, 104, 1000}) {
    const CheckedBench doomed;
    const DpaMemory memory(doomed.dpa, 100), neighbour(doomed.dpa, 100);
    rpc(doomed.dpa, store_word, memory.address() + 88, uint64_t{1});

    const std::string report = report_of("dpa.heap-overrun", doomed.dpa, store_word,
                                         memory.address() + offset, uint64_t{1});

    EXPECT_THAT(report, HasSubstr("the RPC store_word() wrote 8 byte(s) at "));
    EXPECT_THAT(report, HasSubstr("offset " + std::to_string(offset) + " of an allocation of 100"));
    EXPECT_THAT(report, testing::ContainsRegex("bytes\n  at put"));
    EXPECT_THAT(report, HasSubstr(kernel_line("put")));
    EXPECT_THAT(report, testing::ContainsRegex("allocated at [^\n]*doca_dpa.hpp:"));
  }
}

TEST_F(DpaChecked, MemoryThatIsFreedUnderAKernelIsCaughtThoughMoreIsAllocated) {
  uint64_t address = 0;
  const std::string allocated = "checked_test.cpp:" + std::to_string(__LINE__ + 1);
  doca_dpa_mem_alloc(dpa, 64, &address);
  EXPECT_OK(doca_dpa_kernel_launch_update_add(dpa, nullptr, 0, done.get(), 1, 1, reading_twice,
                                              address, name(entered), name(gate)));
  await_value(entered.get(), 1);
  const std::string freed = "checked_test.cpp:" + std::to_string(__LINE__ + 1);
  doca_dpa_mem_free(dpa, address);
  const DpaMemory successor(dpa, 64);
  open_gate();
  await_fault(dpa);

  EXPECT_EQ(take_broken_rule(), "dpa.use-after-free");
  EXPECT_THAT(last_report(), HasSubstr(kernel_line("load_word")));
  EXPECT_THAT(last_report(), testing::ContainsRegex("allocated at [^\n]*" + allocated));
  EXPECT_THAT(last_report(), testing::ContainsRegex("freed at [^\n]*" + freed));
}

TEST_F(DpaChecked, TheHostCannotUseOrFreeWhatIsHeldBack) {
  uint64_t address = 0;
  EXPECT_OK(doca_dpa_mem_alloc(dpa, 64, &address));
  EXPECT_EQ(address % 64, 0);
  EXPECT_REFUSED(doca_dpa_memset(dpa, address - 1, 0, 1), DOCA_ERROR_INVALID_VALUE,
                 "dpa.range-in-heap");
  EXPECT_OK(doca_dpa_mem_free(dpa, address));
  EXPECT_REFUSED(doca_dpa_memset(dpa, address, 0, 1), DOCA_ERROR_INVALID_VALUE,
                 "dpa.range-in-heap");
  EXPECT_REFUSED(doca_dpa_mem_free(dpa, address), DOCA_ERROR_INVALID_VALUE, "dpa.free-allocation");
}

TEST_F(DpaChecked, NoneOfTheHostsMemoryIsReachedWithoutAnExternalPointer) {
  static uint64_t global = 5;
  uint64_t local = 5;
  for (uint64_t* word : {&global, &local, host.data()}) {
    const CheckedBench doomed;
    EXPECT_THAT(report_of("dpa.host-pointer", doomed.dpa, store_word, word, uint64_t{1}),
                HasSubstr(kernel_line("put")));
    EXPECT_EQ(*word, 5);
  }
}

TEST_F(DpaChecked, AnotherContextsHeapIsOutOfReach) {
  const CheckedBench other;
  const DpaMemory memory(other.dpa, 8);
  report_of("dpa.host-pointer", dpa, load_word, memory.address());
}

TEST_F(DpaChecked, ADeviceFunctionsResultIsChecked) {
  EXPECT_THAT(
      report_of("dpa.host-pointer", dpa, pass_pointer, takes_event_value, name(done), host.data()),
      HasSubstr("in doca_dpa_dev_sync_event_get()"));
}

TEST_F(DpaChecked, AnAddressThatIsNowhereIsACrash) {
  EXPECT_THAT(report_of("dpa.kernel-crashed", dpa, load_word, nowhere),
              HasSubstr(kernel_line("load_word")));
}

TEST_F(DpaChecked, AnExternalPointerReachesItsMmapAndNoFurther) {
  const uint64_t pointer = rpc(dpa, external_pointer, host_handle(), host.data());
  EXPECT_EQ(rpc(dpa, load_word, pointer + 120), 5);
  EXPECT_THAT(report_of("dpa.host-pointer", dpa, load_word, pointer + 128),
              HasSubstr("offset 128 of mmap #"));
}

TEST_F(DpaChecked, AnExternalPointerEndsWithItsMmap) {
  const uint64_t pointer = rpc(dpa, external_pointer, host_handle(), host.data());
  host_mmap.reset();
  EXPECT_THAT(report_of("dpa.use-after-free", dpa, load_word, pointer),
              HasSubstr("which has been stopped"));
}

TEST_F(DpaChecked, AStoreToTheHostNeedsAFenceThatCoversItBeforeTheKernelEndsOrSignals) {
  const auto count = [&](fence used, uint64_t event) {
    rpc(dpa, count_on_host, host_handle(), host.data(), used, event);
    return take_broken_rule();
  };
  EXPECT_EQ(count(fence_writeback, name(done)), "");
  EXPECT_EQ(count(fence_system, name(done)), "");
  EXPECT_EQ(count(fence_late, 0), "");

  EXPECT_EQ(count(fence_others, 0), "dpa.no-writeback");
  EXPECT_THAT(last_report(), HasSubstr("when it ended"));
  EXPECT_THAT(last_report(), HasSubstr(kernel_line("count_on_host")));
  EXPECT_EQ(count(fence_late, name(done)), "dpa.no-writeback");
  EXPECT_THAT(last_report(), HasSubstr("when it updated a sync event"));
  EXPECT_EQ(host[0], 10);
}

TEST_F(DpaChecked, TheBuffersOfAnArrayAreReachedUpToTheLast) {
  const BufferArray array = started_buffer_array(dpa, host_mmap.get(), 2, 64);
  const uint64_t handle = fetch_dpa_handle(doca_buf_arr_get_dpa_handle, array.get());

  EXPECT_EQ(rpc(dpa, buffer_length, handle, uint64_t{1}), 64);
  EXPECT_THAT(report_of("dpa.host-pointer", dpa, buffer_length, handle, uint64_t{2}),
              HasSubstr("of the buffers of buffer array #"));
}

TEST_F(DpaChecked, GlobalsConstantsArgumentsThreadLocalsAndStacksAreSilent) {
  const DpaMemory sum(dpa, 8);
  ten_words argument{};
  argument.words[9] = 600000;
  EXPECT_OK(doca_dpa_kernel_launch_update_add(dpa, nullptr, 0, done.get(), 1, 2, using_own_memory,
                                              argument, sum.address(), name(entered)));
  EXPECT_EQ(settled_count(), 1);
  EXPECT_EQ(sum.load<uint64_t>(), 654326);
}

TEST(DpaExamples, AreSilentUnderStrictWithAndWithoutChecks) {
  for (const char* example :
       {DPA_EXAMPLE, DPA_EXAMPLE_CHECKED, ECHO_EXAMPLE, ECHO_EXAMPLE_CHECKED}) {
    const std::string launcher = SOFTDPU_SDK_DIR "/bin/softdpu";
    const Outcome outcome = run({launcher, "run", "--strict", "--", example});
    EXPECT_EQ(outcome.status, 0) << example;
    EXPECT_EQ(outcome.err, "");
    EXPECT_THAT(outcome.out, HasSubstr("6 of 6 "));
  }
}

}  // namespace
}  // namespace softdpu::test
