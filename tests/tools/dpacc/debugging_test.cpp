// SPDX-License-Identifier: Apache-2.0
#include "tools/dpacc/toolchain.hpp"

namespace softdpu::test {
namespace {

using Debugging = Toolchain;

TEST_F(Debugging, ABreakpointInAKernelsSourceStopsGdbThere) {
  ASSERT_EQ(compile(R"(__dpa_rpc__ unsigned long entry(void) {
                         unsigned long local = 6 * 7;
                         return local;
                       })")
                .err,
            "");
  ASSERT_EQ(link().err, "");
  const Outcome session = run({"gdb", "-nx", "-batch", "-ex", "set breakpoint pending on", "-ex",
                               "break kernel.c:3", "-ex", "run", "-ex", "print local", "./host"},
                              {"DEBUGINFOD_URLS="});
  EXPECT_THAT(session.out, HasSubstr("entry () at ")) << session.err;
  EXPECT_THAT(session.out, HasSubstr("kernel.c:3\n3\t"));
  EXPECT_THAT(session.out, HasSubstr("return local;\n$1 = 42\n"));
}

TEST_F(Debugging, GdbStopsAtAKernelsCrashAndContinuingGivesTheReport) {
  ASSERT_EQ(compile("\n__dpa_rpc__ long entry(void) { return *(volatile long*)0x20000; }").err, "");
  ASSERT_EQ(link().err, "");
  // It stops short of the end, as gdb 13 can lose track of a process that exits with threads.
  const Outcome session =
      run({"gdb", "-nx", "-batch", "-ex", "run", "-ex", "break exit", "-ex", "continue", "./host"},
          {"DEBUGINFOD_URLS=", "ASAN_OPTIONS=detect_leaks=0"});
  EXPECT_THAT(session.out, testing::ContainsRegex("SIGSEGV.*entry .. at [^\n]*kernel.c:2"));
  EXPECT_THAT(session.err, testing::ContainsRegex("kernel.c:2.*rule dpa.kernel-crashed"));
  EXPECT_THAT(session.out, HasSubstr("hit Breakpoint 1"));
}

// A program has room for one sanitizer's library. Where this build's is ThreadSanitizer, the fault
// on line 3 is a race with the host's second thread; elsewhere it is an overflow.
struct Fault {
  std::string flag, source, finding;
};

const Fault fault = std::string_view(PRESET_SANITIZERS) == "thread"
                        ? Fault{"-fsanitize=thread", R"(
                              __dpa_rpc__ unsigned long entry(volatile unsigned long* words) {
                                for (words[0] = 1; words[1] == 0;) {}
                                return 0;
                              })",
                                "ThreadSanitizer: data race"}
                        : Fault{"-fsanitize=address", R"(char bytes[8]; volatile int end = 8;
                              __dpa_rpc__ unsigned long entry(void) {
                                return bytes[end];
                              })",
                                "AddressSanitizer: global-buffer-overflow"};

struct Request {
  const char* name;
  Words options, environment;
};

class Sanitizer : public Toolchain, public testing::WithParamInterface<Request> {};

INSTANTIATE_TEST_SUITE_P(
    , Sanitizer,
    testing::Values(Request{"DeviceOptions", {"--devicecc-options=-O2," + fault.flag}, {}},
                    Request{"HostOptions", {"-hostcc-options=-Wall " + fault.flag}, {}},
                    Request{"Cflags", {}, {"CFLAGS=-DIGNORED -include absent.h " + fault.flag}},
                    Request{"OwnVariable", {}, {"SOFTDPU_DPACC_FLAGS=" + fault.flag}}),
    [](const auto& tested) { return std::string(tested.param.name); });

TEST_P(Sanitizer, AFaultInAKernelIsReportedWithItsLine) {
  ASSERT_EQ(compile(fault.source, GetParam().options, GetParam().environment).err, "");
  ASSERT_EQ(link({fault.flag}).err, "");
  const Outcome ran = run({"./host"});
  EXPECT_NE(ran.status, 0);
  EXPECT_THAT(ran.err, HasSubstr(fault.finding));
  EXPECT_THAT(ran.err, testing::ContainsRegex("#0 .*entry .*kernel.c:3"));
}

TEST_F(Debugging, ASanitizedKernelDoesNotLinkIntoAPlainProgram) {
  ASSERT_EQ(
      compile(returns_value, {"-DVALUE=1", "--devicecc-options=-fsanitize=address,undefined"}).err,
      "");
  write("plain.c", "extern void* app;\nint main(void) { return !app; }\n");
  EXPECT_THAT(run({C_COMPILER, "plain.c", "app.a"}).err, HasSubstr("__asan_init"));
}

}  // namespace
}  // namespace softdpu::test
