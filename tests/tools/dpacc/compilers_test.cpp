// SPDX-License-Identifier: Apache-2.0
// What dpacc says about device code, and how that code behaves, with each compiler.
#include "tools/dpacc/toolchain.hpp"

namespace softdpu::test {
namespace {

class EachCompiler : public Toolchain, public testing::WithParamInterface<const char*> {
 protected:
  Outcome compile_strictly(const std::string& source, const std::string& flags = "") const {
    return compile(
        source, {"-hostcc", GetParam(), "--devicecc-options=-Wall -Wextra -Werror -O2 " + flags});
  }
};

INSTANTIATE_TEST_SUITE_P(, EachCompiler, testing::Values("gcc", "clang"),
                         [](const auto& tested) { return std::string(tested.param); });

TEST_P(EachCompiler, AnErrorPointsAtTheUsersLineAndKeepsTheOldArchive) {
  write("app.a", "old");
  const Outcome outcome = compile_strictly("\n\n__dpa_global__ void entry(void) { mystery++; }\n");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(occurrences(outcome.err, "kernel.c:3:35: error"), 1U) << outcome.err;
  EXPECT_THAT(outcome.err, testing::StartsWith("kernel.c:"));
  EXPECT_EQ(read_file("app.a"), "old");
}

TEST_P(EachCompiler, WarningsPrintOnce) {
  const Outcome outcome = compile_strictly(
      "#warning first\n__dpa_global__ void entry(void) { int second; }\n", "-Wno-error");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(occurrences(outcome.err, "kernel.c:1:2: warning"), 1U) << outcome.err;
  EXPECT_EQ(occurrences(outcome.err, "kernel.c:2:39: warning"), 1U);
  EXPECT_EQ(occurrences(outcome.err, "warning:"), 2U);
}

TEST_P(EachCompiler, AnUndefinedFunctionFailsTheBuildAtItsCall) {
  const Outcome outcome =
      compile_strictly("int absent(void);\n__dpa_rpc__ long entry(void) { return absent(); }\n");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("kernel.c:2: undefined reference to `absent'"));
}

TEST_P(EachCompiler, CodeAndFlagsWrittenForClangBuild) {
  const Outcome outcome = compile_strictly(R"(
    static int index(int y1) { return y1; }
    __dpa_global__ void entry(int* sum) {
    #pragma unroll
      for (int i = 0; i < 4; i++) {
        switch (i) {
          case 0: ++*sum;
          default: *sum += index(i);
        }
      }
    })",
                                           "-Wshorten-64-to-32");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_P(EachCompiler, AKernelThatSpinsOnPlainMemorySeesItChange) {
  EXPECT_EQ(result_of(compile_strictly(R"(
    __dpa_rpc__ unsigned long entry(unsigned long* words) {
      words[1] = 0;
      *(volatile unsigned long*)words = 1;
      while (words[1] == 0) {}
      return words[1];
    })")),
            "42\n");
}

TEST_P(EachCompiler, ArithmeticIsTheCards) {
  EXPECT_EQ(result_of(compile_strictly(R"(
    volatile int largest = __INT_MAX__, byte = 200;
    __dpa_rpc__ unsigned long entry(void) {
      const int value = largest;
      return (value + 1 < value ? 1000 : 0) + (char)byte;
    })")),
            "1200\n");
}

using Entries = Toolchain;

TEST_F(Entries, OneThatCannotBeCalledIsRefusedAtItsLine) {
  write("other.c", "__dpa_global__ void twice(void) {}\n");
  for (const auto& [source, cause] : std::vector<std::pair<std::string, std::string>>{
           {"__dpa_global__ void entry(int a, ...) {}", "'entry' cannot be variadic"},
           {"__dpa_global__ void entry(a) int a; {}", "must give its parameters' types"},
           {"__dpa_global__ __dpa_rpc__ void entry(void) {}", "'entry' is marked both"},
           {"__dpa_rpc__ double entry(void) { return 1; }", "RPC entry must return uint64_t"},
           {"__dpa_global__ void twice(void) {}", "'twice' is already defined at kernel.c:2"}}) {
    const Outcome outcome = compile("\n" + source, {"other.c"});
    EXPECT_EQ(outcome.status, 1) << source;
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("kernel.c:2"), HasSubstr(cause)));
  }
}

TEST_F(Entries, AnAppWithNoneGetsAWarning) {
  const Outcome outcome = compile("void unmarked(void) {}\n");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("warning: no function is marked"));
}

}  // namespace
}  // namespace softdpu::test
