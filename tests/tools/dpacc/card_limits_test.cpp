// SPDX-License-Identifier: Apache-2.0
// What dpacc warns of because a card cannot do it.
#include "support/rule_case.hpp"
#include "tools/dpacc/toolchain.hpp"

namespace softdpu::test {
namespace {

struct Target {
  const char *compiler, *level;
};

class CardLimits : public Toolchain, public testing::WithParamInterface<Target> {
 protected:
  /// What dpacc says in a strict build, which must succeed.
  std::string warnings_for(const std::string& source, const Words& options = {},
                           const Words& environment = {}) const {
    const std::string flags = std::string("--devicecc-options=-Wall -Wextra -Werror ");
    const Outcome outcome =
        compile(source, Words{"-hostcc", GetParam().compiler, flags + GetParam().level} + options,
                environment);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.err;
  }
};

INSTANTIATE_TEST_SUITE_P(, CardLimits,
                         testing::Values(Target{"gcc", "-O2"}, Target{"clang", "-O0"}),
                         [](const auto& tested) { return std::string(tested.param.compiler); });

const std::string halves = R"(#include "helper.h"
  __dpa_rpc__ long entry(long whole) { return whole * 0.3; }
  __dpa_rpc__ long compare(float* a) { return a[0] < a[1]; }
  __dpa_global__ void wide(long double* a) { a[0] += a[1]; }
  __dpa_global__ void indirect(double* a) { scale(a); })";

TEST_P(CardLimits, EachLineThatComputesWithFloatingPointIsNamedOnce) {
  write("helper.h", "static inline void scale(double* a) { *a /= 3; }\n");
  write("other.c", "#include \"helper.h\"\nvoid again(double* a) { scale(a); }\n");
  const std::string said = warnings_for(halves, {"other.c"});
  for (const std::string line : {"kernel.c:2", "kernel.c:3", "kernel.c:4", "helper.h:1"}) {
    EXPECT_EQ(occurrences(said, line + ": warning: floating point"), 1U) << line << "\n" << said;
  }
  EXPECT_EQ(occurrences(said, "\n  rule dpacc.floating-point: "), 4U);
}

TEST_P(CardLimits, FloatingPointThatNeverRunsIsNotWarnedOf) {
  EXPECT_EQ(warnings_for(R"(
    struct shared { double for_the_host; long count; };
    __attribute__((unused)) static inline double mean(const struct shared* s) {
      return s->for_the_host / s->count;
    }
    __dpa_rpc__ long entry(struct shared* s) {
      s[1] = s[0];
      return s->count * (long)1e9;
    })"),
            "");
}

std::string frames_of(int outer, int inner) {
  return "__attribute__((noinline)) int inner(int i) { volatile char b[" + std::to_string(inner) +
         "]; b[i] = 1; return b[0]; }\nint outer(int i);\n"
         "int outer(int i) { volatile char b[" +
         std::to_string(outer) +
         "]; b[i] = inner(i); return i ? outer(i - 1) + b[0] : 0; }\n"
         "int (*volatile chosen)(int) = outer;\n"
         "__dpa_rpc__ long entry(int i) { return chosen(i); }\n";
}

TEST_P(CardLimits, AFrameLargerThanTheStackIsNamedAndItsCallersAreNot) {
  const std::string said = warnings_for(frames_of(300, 8200));
  EXPECT_THAT(said, testing::ContainsRegex("^kernel.c:1: warning: inner.. has a frame of 82.. "));
  EXPECT_EQ(occurrences(said, "\n  rule dpacc.stack-size: "), 1U) << said;
}

TEST_P(CardLimits, FramesThatOverflowOnlyTogetherAreNamed) {
  EXPECT_THAT(warnings_for(frames_of(5000, 5000)),
              testing::ContainsRegex("^kernel.c:3: warning: outer.. needs 10... .* calls inner"));
}

TEST_P(CardLimits, FramesThatFitAreSilentWhateverASanitizerAdds) {
  EXPECT_EQ(warnings_for(frames_of(4000, 4000), {"--devicecc-options=-fsanitize=address"}), "");
}

TEST_P(CardLimits, AnOptionOrTheEnvironmentAllowsARule) {
  write("helper.h", "static inline void scale(double* a) { *a /= 3; }\n");
  EXPECT_EQ(warnings_for(halves + "\n#define entry other\n" + frames_of(1, 9000),
                         {"--allow", "dpacc.stack-size"},
                         {"SOFTDPU_ALLOW=handle.null,dpacc.floating-point"}),
            "");
}

RULE_CASE_F(Toolchain, AFractionInAKernel, "dpacc.floating-point") {
  const std::string scale = faulty ? "* 0.3" : "* 3 / 10";
  EXPECT_EQ(compile("__dpa_rpc__ long entry(long whole) { return whole " + scale + "; }").status,
            0);
}

RULE_CASE_F(Toolchain, ALargeLocalArray, "dpacc.stack-size") {
  const std::string storage = faulty ? "auto" : "static";
  EXPECT_EQ(compile("__dpa_global__ void entry(int i) { " + storage + " char b[9000]; b[i] = 1; }")
                .status,
            0);
}

}  // namespace
}  // namespace softdpu::test
