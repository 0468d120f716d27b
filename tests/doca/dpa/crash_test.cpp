// SPDX-License-Identifier: Apache-2.0
// Kernels that crash, and the program's own crashes beside them.

#include <sys/mman.h>
#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "faults.hpp"

namespace softdpu::test {
namespace {

using testing::AllOf;

struct DpaCrash : testing::Test, FaultyBench {
  /// On a context of its own.
  template <class... Arguments>
  std::string crash_of(doca_dpa_func_t* function, Arguments... arguments) {
    const Dpa doomed = started_dpa(dev.get(), dpa_faulty_app);
    return report_of("dpa.kernel-crashed", doomed.get(), function, arguments...);
  }
};

TEST_F(DpaCrash, AnRpcIsNamedWithItsStackAndOtherContextsGoOn) {
  const std::string report = crash_of(store_word, nowhere, uint64_t{1});

  EXPECT_THAT(report, HasSubstr("the RPC store_word() reached for 0x20000, which is not mapped"));
  EXPECT_THAT(report, testing::ContainsRegex("\n  at put[^\n]*\n +from store_word "));
  EXPECT_THAT(report, AllOf(HasSubstr(kernel_line("put")), HasSubstr(kernel_line("store_word"))));
  EXPECT_THAT(report, testing::Not(HasSubstr("__softdpu")));
  EXPECT_EQ(rpc(dpa, divide, uint64_t{6}, uint64_t{3}), 2);
}

TEST_F(DpaCrash, AThreadIsNamedAndEverythingCanBeDestroyed) {
  const DpaMemory memory(dpa, 8);
  const WokenThread thread(dpa, storing_thread, nowhere);
  await_fault(dpa);

  EXPECT_EQ(take_broken_rule(), "dpa.kernel-crashed");
  EXPECT_THAT(last_report(),
              AllOf(HasSubstr("storing_thread() on DPA thread #"), HasSubstr(kernel_line("put"))));
  EXPECT_REFUSED(failing_rpc(dpa, run_trap), DOCA_ERROR_BAD_STATE, "dpa.faulted");
  EXPECT_THAT(last_report(), HasSubstr("SIGSEGV"));
}

TEST_F(DpaCrash, OneRankEndsItsLaunchWhichNeverCompletes) {
  EXPECT_OK(doca_dpa_kernel_launch_update_add(dpa, nullptr, 0, done.get(), 1, 4, storing_launch,
                                              nowhere, name(gate)));
  await_fault(dpa);

  EXPECT_EQ(take_broken_rule(), "dpa.kernel-crashed");
  EXPECT_THAT(last_report(), HasSubstr("storing_launch() on rank 3 of 4"));
  EXPECT_EQ(settled_count(), 0);
}

TEST_F(DpaCrash, EachKindIsReportedAtItsLine) {
  const int empty_file = memfd_create("empty", 0);
  void* const past_the_end = mmap(nullptr, 8, PROT_READ, MAP_SHARED, empty_file, 0);

  EXPECT_THAT(crash_of(load_word, past_the_end),
              AllOf(HasSubstr("SIGBUS"), HasSubstr(kernel_line("load_word"))));
  EXPECT_THAT(crash_of(store_word, past_the_end, uint64_t{1}), HasSubstr("does not allow"));
  EXPECT_THAT(crash_of(run_trap), AllOf(HasSubstr("a trap"), HasSubstr(kernel_line("run_trap"))));
  EXPECT_THAT(crash_of(call_address, nowhere), HasSubstr(kernel_line("call_address")));
#ifdef __x86_64__  // elsewhere the quotient is 0
  EXPECT_THAT(crash_of(divide, uint64_t{1}, uint64_t{0}),
              AllOf(HasSubstr("SIGFPE"), HasSubstr(kernel_line("divide"))));
#endif
  munmap(past_the_end, 8);
  close(empty_file);
}

TEST_F(DpaCrash, AFailedAssertionIsQuotedAndEndsOnlyItsContext) {
  for (doca_dpa_app* app : {dpa_faulty_app, dpa_checked_app}) {
    const Dpa doomed = started_dpa(dev.get(), app);
    EXPECT_EQ(rpc(doomed.get(), halve, uint64_t{6}), 3);

    const std::string report = report_of("dpa.kernel-aborted", doomed.get(), halve, uint64_t{7});

    EXPECT_THAT(report, HasSubstr("the RPC halve() failed the assertion `number % 2 == 0`"));
    EXPECT_THAT(report, testing::ContainsRegex("\n  at require_even[^\n]*\n +from halve "));
    EXPECT_THAT(report,
                AllOf(HasSubstr(kernel_line("require_even")), HasSubstr(kernel_line("halve"))));
  }
  EXPECT_EQ(rpc(dpa, halve, uint64_t{8}), 4);
}

TEST_F(DpaCrash, AbortEndsAThreadAndNotTheProgram) {
  const WokenThread thread(dpa, aborting_thread, 0);
  await_fault(dpa);

  EXPECT_EQ(take_broken_rule(), "dpa.kernel-aborted");
  EXPECT_THAT(last_report(), AllOf(HasSubstr("called abort()\n  at aborting_thread"),
                                   HasSubstr(kernel_line("aborting_thread"))));
}

TEST_F(DpaCrash, AKernelThatOverwritesItsReturnAddressIsSurvived) {
  EXPECT_THAT(crash_of(smash_stack, uint64_t{64}), HasSubstr("the RPC smash_stack()"));
}

TEST_F(DpaCrash, AStackOverflowIsCaughtOnAnyThreadAndNeverInsideADeviceCall) {
  const auto overflow_in_rpcs = [&] {
    for (const uint64_t event : {uint64_t{0}, name(entered)}) {
      EXPECT_THAT(crash_of(recurse, UINT64_MAX, event),
                  AllOf(HasSubstr("overflowed its stack"), HasSubstr("from descend")));
    }
  };
  overflow_in_rpcs();
  std::thread(overflow_in_rpcs).join();

  const WokenThread thread(dpa, recursing_thread, 0);
  await_fault(dpa);
  EXPECT_EQ(take_broken_rule(), "dpa.kernel-crashed");
  EXPECT_THAT(last_report(), HasSubstr("overflowed its stack"));
}

TEST_F(DpaCrash, ABadPointerForADeviceFunctionLeavesNothingLockedOrPinned) {
  for (int taker = 0; taker < pointer_taker_count; ++taker) {
    SCOPED_TRACE(taker);
    const FaultyBench doomed;
    const DpaCompletion completion = started_completion(doomed.dpa, 2);
    const DpaAsyncOps ops = started_async_ops(doomed.dpa, completion.get());
    const HashTable table = new_hash_table(doomed.dpa, 1);
    const uint64_t handle = taker == takes_event_value ? doomed.name(doomed.done)
                            : taker == takes_table_value
                                ? fetch_dpa_handle(doca_dpa_hash_table_get_dpa_handle, table.get())
                            : taker == takes_element ? dpa_handle(completion.get())
                                                     : dpa_handle(ops.get());

    EXPECT_THAT(report_of("dpa.kernel-crashed", doomed.dpa, pass_pointer, taker, handle, nowhere),
                HasSubstr("\n  at pass_pointer ("));
  }
}

TEST_F(DpaCrash, ItIsCaughtOnAThreadThatBlocksEverySignal) {
  std::thread([&] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    crash_of(load_word, nowhere);
  }).join();
}

/// A page that the program's handler opens when it is touched, as a garbage collector's might.
struct GuardedPage {
  static inline void* const address =
      mmap(nullptr, 8, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  static inline std::atomic<int> opened{0}, passed_on{0};
  static inline struct sigaction before {};

  static void open(int, siginfo_t* info, void*) {
    if (info->si_addr != address) _exit(99);
    mprotect(address, 8, PROT_READ);
    ++opened;
  }
  static void pass_on(int number, siginfo_t* info, void* context) {
    ++passed_on;
    before.sa_sigaction(number, info, context);
  }
  static void install(void (*handler)(int, siginfo_t*, void*)) {
    struct sigaction action {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, &before);
  }
  static void touch() {
    mprotect(address, 8, PROT_NONE);
    EXPECT_EQ(*static_cast<volatile char*>(address), 0);
  }
};

void expect_a_caught_crash(const Bench& bench) {
  report_of("dpa.kernel-crashed", bench.dpa, load_word, nowhere);
}

SOFTDPU_PEER(handlers_before_and_after_ours) {
  GuardedPage::install(GuardedPage::open);
  const FaultyBench first, second;
  expect_a_caught_crash(first);
  GuardedPage::touch();
  EXPECT_EQ(GuardedPage::opened, 1);

  GuardedPage::install(GuardedPage::pass_on);
  expect_a_caught_crash(second);
  EXPECT_EQ(GuardedPage::passed_on, 1);

  const FaultyBench third;  // steps in front again
  expect_a_caught_crash(third);
  EXPECT_EQ(GuardedPage::passed_on, 1);
  GuardedPage::touch();
  EXPECT_EQ(GuardedPage::passed_on, 2);
  EXPECT_EQ(GuardedPage::opened, 2);
}

TEST(DpaCrashHandlers, TheProgramsOwnGetItsOwnFaultsWheneverTheyWereInstalled) {
  EXPECT_EQ(Peer(handlers_before_and_after_ours).join(), 0);
}

SOFTDPU_PEER(late_handler_that_does_not_chain) {
  const FaultyBench bench;
  GuardedPage::install(GuardedPage::open);
  expect_a_caught_crash(bench);
}

TEST(DpaCrashHandlers, OneInstalledAfterTheContextStartedDoesNotTakeAKernelsCrash) {
  EXPECT_EQ(Peer(late_handler_that_does_not_chain).join(), 0);
}

SOFTDPU_PEER(host_that_crashes) {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(SIGSEGV, SIG_DFL);  // in place of a sanitizer's
  const FaultyBench bench;
  rpc(bench.dpa, recurse, uint64_t{1}, uint64_t{0});
  if (parent.receive<bool>()) {
    raise(SIGSEGV);
  } else {
    GuardedPage::touch();
  }
}

TEST(DpaCrashHandlers, WithoutOneTheHostsCrashStillKillsIt) {
  for (const bool is_sent : {false, true}) {
    Peer peer(host_that_crashes);
    peer.send(is_sent);
    EXPECT_EQ(peer.join(), 128 + SIGSEGV);
  }
}

TEST(DpaMissingMemory, ACopyFromMemoryThatIsGoneFailsAndEndsNothing) {
  const Bench bench;
  const DpaCompletion completion = started_completion(bench.dpa, 1);
  const DpaAsyncOps ops = started_async_ops(bench.dpa, completion.get());
  char* const page = static_cast<char*>(GuardedPage::address);
  mprotect(page, 8, PROT_READ | PROT_WRITE);
  const Mmap mmap = started_mmap(bench.dev.get(), page, 8);
  const uint32_t handle = dpa_handle(mmap.get(), bench.dev.get());
  mprotect(page, 8, PROT_NONE);
  rpc(bench.dpa, post_copy, dpa_handle(ops.get()), handle, page, handle, page + 4, uint64_t{4}, 0U);
  expect_report("buf.freed-in-flight", "unmapped or protected");
  EXPECT_OK(doca_dpa_peek_at_last_error(bench.dpa));
}

}  // namespace
}  // namespace softdpu::test
