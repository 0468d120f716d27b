// SPDX-License-Identifier: Apache-2.0
#include "tools/dpacc/toolchain.hpp"

namespace softdpu::test {
namespace {

namespace fs = std::filesystem;

using CommandLine = Toolchain;

TEST_F(CommandLine, FlagsForTheCardsCompilerAreAccepted) {
  write("attributes.yaml", " Feature_list:\n");
  ASSERT_EQ(run({sdk_ + "/tools/dpa-app-attributes2blob", "attributes.yaml", "a.blob"}).status, 0);
  write("my headers/one.h", "#define ONE 1\n");
  const std::string device_flags =
      "--devicecc-options=-Werror -Wall -Wextra -DTEN=10,-ffreestanding,-mcmodel=medany,-O2, , "
      "-mabi=lp64,-mno-relax -nostdlib '-DVALUE=(ONE + TEN + HUNDRED)',";
  const Outcome compiled = dpacc(
      {write("device code/kernel.c", "#include <one.h>\n#include <dpaintrin.h>\n" + returns_value),
       "-o", "app.a", "-mcpu=nv-dpa-bf3,nv-dpa-cx8", "-hostcc", "gcc",
       "-hostcc-options=-Werror -Wall -Wextra", device_flags, "--app-name", "app",
       "-device-libs=-L/nowhere -ldoca_dpa_dev -ldoca_dpa_dev_verbs", "-flto",
       "-disable-asm-checks", "-Imy headers", "-D", "HUNDRED=100", "--dpa-proc-attr=a.blob"});
  EXPECT_EQ(result_of(compiled), "111\n");
  EXPECT_TRUE(fs::is_empty("tmp"));
}

TEST_F(CommandLine, SourcesMayShareANameAndIncludeTheirNeighbours) {
  write("shared/value.h", "#define VALUE (helper() + 1)\nint helper(void);\n");
  write("one/kernel.c", "\xEF\xBB\xBF#include \"../shared/value.h\"\r\n" + returns_value);
  write("two/kernel.c", "int helper(void) { return 6; } // no newline");
  EXPECT_EQ(result_of(dpacc({"one/kernel.c", "two/kernel.c", "-o", "app.a", "-app-name=app"})),
            "7\n");
}

TEST_F(CommandLine, DeviceLibrariesAreLinkedIn) {
  write("helper.c", "int helper(void) { return 9; }\n");
  ASSERT_EQ(run({C_COMPILER, "-fPIC", "-c", "helper.c"}).status, 0);
  ASSERT_EQ(run({"ar", "rc", "libhelper.a", "helper.o"}).status, 0);
  EXPECT_EQ(result_of(compile("int helper(void);\n" + returns_value,
                              {"-DVALUE=helper()", "-device-libs=-L. -lhelper"})),
            "9\n");
}

TEST_F(CommandLine, VariablesOverrideTheCompilerAndTheFlags) {
  EXPECT_EQ(result_of(compile(returns_value, {"-DVALUE=1"},
                              {"SOFTDPU_DPACC_CC=clang",
                               "SOFTDPU_DPACC_FLAGS=-O2 -UVALUE -DVALUE=__clang__+__OPTIMIZE__"})),
            "2\n");
}

TEST_F(CommandLine, EachSourceGetsADepfileAmongTheKeptFiles) {
  write("value.h", "#define VALUE 1\n");
  ASSERT_EQ(compile("#include \"value.h\"\n" + returns_value,
                    {"--devicecc-options=-MMD -MT out/app.a", "--keep-dir", "kept/files"})
                .err,
            "");
  EXPECT_THAT(read_file("kept/files/kernel.d"),
              testing::AllOf(testing::StartsWith("out/app.a: kernel.c"), HasSubstr("value.h"),
                             Not(HasSubstr("kept"))));
  EXPECT_TRUE(fs::exists("kept/files/app.image.so"));
}

TEST_F(CommandLine, ANamedDepfileCoversAllTheSources) {
  write("other.h", "int other;\n");
  write("other.c", "#include \"other.h\"\n");
  ASSERT_EQ(
      compile(returns_value, {"other.c", "-DVALUE=1", "-devicecc-options=-MMD,-MF,all.d"}).err, "");
  EXPECT_THAT(read_file("all.d"),
              testing::AllOf(HasSubstr("app.a: kernel.c"), HasSubstr("app.a: other.c other.h")));
}

TEST_F(CommandLine, TheSameInputGivesTheSameArchive) {
  ASSERT_EQ(compile(returns_value, {"-DVALUE=1"}).status, 0);
  const std::string first = read_file("app.a");
  ASSERT_EQ(compile(returns_value, {"-DVALUE=1"}).status, 0);
  EXPECT_TRUE(read_file("app.a") == first);
}

TEST_F(CommandLine, HelpAndVersionNeedNothingElse) {
  const Outcome help = dpacc({"--help"}), version = dpacc({"--version"});
  EXPECT_EQ(help.status + version.status, 0);
  EXPECT_THAT(help.out, HasSubstr("--devicecc-options"));
  EXPECT_THAT(version.out, testing::StartsWith("dpacc (softdpu) "));
}

TEST_F(CommandLine, AMistakeIsNamedAndNothingIsWritten) {
  const std::string source = "__dpa_global__ void entry(void) {}\n";
  write("k.c", source);
  write("k.cpp", source);
  const Words good{"k.c", "-o", "app.a", "--app-name=app"};
  for (const auto& [arguments, cause] : std::vector<std::pair<Words, std::string>>{
           {{}, "no source files"},
           {{"k.c", "--app-name=app"}, "no output file"},
           {{"k.c", "-o", "app.a"}, "no app name"},
           {good + Words{"--app-name=my-app"}, "'my-app' is not a C identifier"},
           {good + Words{"--app-name=entry"}, "k.c:1: error: the entry 'entry' has the same name"},
           {good + Words{"--keep-dir"}, "--keep-dir needs a value"},
           {good + Words{"--hostcc-option=-g"}, "unknown option '--hostcc-option=-g'"},
           {good + Words{"missing.c"}, "cannot read 'missing.c': No such file"},
           {good + Words{"k.cpp"}, "'k.cpp' is not a C source"},
           {good + Words{"-o", "./k.c"}, "would overwrite the source 'k.c'"},
           {good + Words{"-o", "missing/app.a"}, "cannot write 'missing/app.a'"},
           {good + Words{"--keep-dir=k.c/kept"}, "cannot make the folder 'k.c/kept'"},
           {good + Words{"-hostcc=no-such-cc"}, "cannot run 'no-such-cc'"},
           {good + Words{"-hostcc="}, "names no compiler"},
           {good + Words{"--devicecc-options=-DX='"}, "a quote is not closed"},
           {good + Words{"--devicecc-options=-MMD -MT"}, "-MT in --devicecc-options needs a value"},
           {good + Words{"--dpa-proc-attr=k.c"}, "'k.c' was not made by"}}) {
    const Outcome outcome = dpacc(arguments);
    EXPECT_EQ(outcome.status, 1) << cause;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_FALSE(fs::exists("app.a")) << cause;
  }
  EXPECT_EQ(read_file("k.c"), source);
  EXPECT_TRUE(fs::is_empty("tmp"));
}

}  // namespace
}  // namespace softdpu::test
