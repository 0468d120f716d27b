// SPDX-License-Identifier: Apache-2.0
// Line counts and profiles of kernels, with the usual tools.

#include "tools/dpacc/toolchain.hpp"

namespace softdpu::test {
namespace {

using testing::ContainsRegex;

const std::string looping_kernel = R"(volatile unsigned long sum;
__attribute__((noinline)) static void add_up(long count) {
  for (long i = 0; i < count; i++)
    sum += i; /* the loop */
}
__dpa_rpc__ unsigned long entry(void) {
  add_up(COUNT);
  return 0;
})";

struct Measuring : Toolchain {
  Outcome shell(const std::string& script) const {
    return run({"sh", "-ec", script},
               {"HOME=" + folder_.string(), "TMPDIR=" + (folder_ / "tmp").string(),
                "CFLAGS=", "PATH=" + sdk_ + "/tools:" + std::getenv("PATH"), "DEBUGINFOD_URLS="});
  }
};

TEST_F(Measuring, GcovCountsAKernelsLinesAndNothingIsLeftInTheTemporaryFolder) {
  ASSERT_EQ(compile(looping_kernel, {"-DCOUNT=1234"}, {"CFLAGS=--coverage"}).err, "");
  ASSERT_EQ(link({"--coverage"}).err, "");

  const Outcome counted = shell("./host; gcov --stdout app.a.coverage/*.gcda");

  EXPECT_THAT(counted.out, ContainsRegex(" 1234: +4:[^\n]*the loop")) << counted.err;
  EXPECT_TRUE(std::filesystem::is_empty("tmp"));
}

TEST_F(Measuring, MesonsCoverageOptionReachesAKernelThatAScriptBuilds) {
  write("kernel.c", looping_kernel);
  write("meson.build", R"(project('counted', 'c')
run_command('dpacc', 'kernel.c', '-DCOUNT=77', '--app-name=app', '-o',
            meson.current_build_dir() / 'app.a', check: true))");
  ASSERT_EQ(shell("meson setup build -Db_coverage=true; cp build/app.a .").status, 0);
  ASSERT_EQ(link({"--coverage"}).err, "");

  const Outcome counted = shell("./host; gcov --stdout build/app.a.coverage/*.gcda");

  EXPECT_THAT(counted.out, ContainsRegex(" 77: +4:[^\n]*the loop")) << counted.err;
}

// These mix in a second compiler's runtime, or time the machine.
#ifndef DPACC_TEST_SANITIZED

TEST_F(Measuring, LlvmCovCountsAKernelsLines) {
  const std::string flags = "-fprofile-instr-generate -fcoverage-mapping";
  ASSERT_EQ(
      compile(looping_kernel, {"-DCOUNT=123"}, {"CFLAGS=" + flags, "SOFTDPU_DPACC_CC=clang"}).err,
      "");
  ASSERT_EQ(shell("clang " + flags + " '" HOST_OBJECT "' app.a -o host '-L" + sdk_ +
                  "/lib' '-Wl,-rpath," + sdk_ + "/lib' -ldoca_dpa")
                .err,
            "");

  const Outcome counted = shell(R"(LLVM_PROFILE_FILE=%m.profraw ./host
    llvm-profdata merge *.profraw -o all.profdata
    llvm-cov show app.a.coverage/*.so -instr-profile all.profdata)");

  EXPECT_THAT(counted.out, ContainsRegex("4\\| +123\\|[^\n]*the loop")) << counted.err;
}

TEST_F(Measuring, PerfNamesAndAnnotatesAKernelsFunction) {
  ASSERT_EQ(compile(looping_kernel, {"-DCOUNT=100000000"}).err, "");
  ASSERT_EQ(link().err, "");

  const Outcome profile = shell(R"(perf record --quiet -e cpu-clock:u -o perf.data ./host
    perf report --quiet --sort symbol
    perf annotate --stdio add_up)");

  EXPECT_THAT(profile.out, HasSubstr("[.] add_up")) << profile.err;
  EXPECT_THAT(profile.out, HasSubstr("sum += i; /* the loop */"));
}

#endif

}  // namespace
}  // namespace softdpu::test
