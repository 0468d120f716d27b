// SPDX-License-Identifier: Apache-2.0
// What --check adds to device code, with each compiler. tests/doca/dpa has what it then finds.
#include "tools/dpacc/toolchain.hpp"

namespace softdpu::test {
namespace {

class Check : public Toolchain, public testing::WithParamInterface<const char*> {
 protected:
  Words strictly(const Words& more = {}) const {
    return Words{"-hostcc", GetParam(), "--devicecc-options=-Wall -Wextra -Werror -O2"} + more;
  }
};

INSTANTIATE_TEST_SUITE_P(, Check, testing::Values("gcc", "clang"),
                         [](const auto& tested) { return std::string(tested.param); });

// The RPC is given a host pointer. The line that LINE names uses it.
const std::string every_kind_of_access = R"(#include <stdlib.h>
  #include <string.h>
  struct __attribute__((packed)) odd { char c; int i; } odd;
  struct two { long a, b; } own;
  __dpa_rpc__ long entry(long* p) {
    switch (atoi(getenv("LINE"))) {
      case 7: return *(char*)p;
      case 8: *(short*)p = 1; break;
      case 9: ((struct odd*)p)->i = 1; break;
      case 10: own = *(struct two*)p; break;
      case 11: memcpy(&own, p, 16); break;
      case 12: memmove(p, &own, 16); break;
      case 13: memset(p, 0, 16); break;
      case 14: return memcmp(&own, p, 16);
      case 15: __builtin_memcpy(p, &own, 15); break;
      case 16: return __atomic_load_n(p, __ATOMIC_RELAXED);
      case 17: return __sync_fetch_and_add(p, 1);
      case 18: return __sync_bool_compare_and_swap(p, 1, 2);
    }
    return own.a;
  })";

TEST_P(Check, EveryKindOfAccessIsSeenAtItsLine) {
  ASSERT_EQ(compile(every_kind_of_access, strictly({"--check"})).err, "");
  ASSERT_EQ(link().err, "");
  for (int line = 7; line <= 18; ++line) {
    const std::string number = std::to_string(line), said = run({"./host"}, {"LINE=" + number}).err;
    EXPECT_THAT(said,
                testing::ContainsRegex("pointer\n  at entry [^\n]*kernel.c:" + number + "\\)"));
    EXPECT_THAT(said, HasSubstr("rule dpa.host-pointer"));
  }
  EXPECT_EQ(run({"./host"}, {"LINE=0"}).out, "0\n");
}

TEST_P(Check, AtomicsAndBlockFunctionsStillDoTheirJob) {
  EXPECT_EQ(result_of(compile(R"(#include <errno.h>
    #include <stdatomic.h>
    #include <stdio.h>
    #include <string.h>
    static _Atomic unsigned char tiny;
    static unsigned wide = 12;
    __dpa_rpc__ long entry(void) {
      char text[8], copy[8];
      unsigned char expected = 1;
      atomic_store(&tiny, 200);
      atomic_fetch_add(&tiny, 60);
      atomic_thread_fence(memory_order_acquire);
      if (atomic_compare_exchange_strong(&tiny, &expected, 9) || expected != 4) return 1;
      if (!atomic_compare_exchange_strong(&tiny, &expected, 9)) return 2;
      if (__sync_fetch_and_xor(&wide, 5) != 12 || __sync_fetch_and_sub(&wide, 2) != 9) return 3;
      memset(text, 'a', 8);
      text[7] = errno = 0;
      memmove(memcpy(copy, text, 8), "b", 1);
      fputs(copy, stdout);
      return (memcmp(text, copy, 8) < 0) * 1000 + atomic_exchange(&tiny, 0) * 10 + wide;
    })",
                              strictly({"--check"}))),
            "baaaaaa1097\n");
}

TEST_P(Check, ItTakesThePlaceOfASanitizerInTheDeviceCode) {
  const Outcome outcome =
      compile(returns_value, strictly({"-DVALUE=1", "--check"}), {"CFLAGS=-fsanitize=address"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

using CheckVariable = Toolchain;

TEST_F(CheckVariable, ItIsOneOrZero) {
  const std::string reads = "__dpa_rpc__ long entry(long* p) { return p[1]; }\n";
  EXPECT_THAT(result_of(compile(reads, {}, {"SOFTDPU_DPACC_CHECK=1"})),
              HasSubstr("rule dpa.host-pointer"));
  EXPECT_EQ(result_of(compile(reads, {}, {"SOFTDPU_DPACC_CHECK=0"})), "0\n");
  EXPECT_THAT(compile(reads, {}, {"SOFTDPU_DPACC_CHECK=yes"}).err,
              HasSubstr("SOFTDPU_DPACC_CHECK is 'yes'"));
}

}  // namespace
}  // namespace softdpu::test
