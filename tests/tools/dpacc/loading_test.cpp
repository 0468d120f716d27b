// SPDX-License-Identifier: Apache-2.0
#include "tools/dpacc/toolchain.hpp"

namespace softdpu::test {
namespace {

namespace fs = std::filesystem;

const std::string calls_the_runtime =
    "#define DOCA_ALLOW_EXPERIMENTAL_API\n#include <doca_dpa_dev.h>\n"
    "__dpa_rpc__ uint64_t entry(void) { DOCA_DPA_DEV_LOG_DBG(\"unseen\\n\"); return 3; }\n";

using Loading = Toolchain;

TEST_F(Loading, AnAppOutlivesAMoveOfTheInstallThatBuiltIt) {
  fs::create_directories("first/tools");
  fs::copy(sdk_ + "/tools/dpacc", "first/tools");
  fs::create_directory_symlink(sdk_ + "/lib", "first/lib");
  fs::create_directory_symlink(sdk_ + "/include", "first/include");
  fs::create_directory_symlink("first", "link");
  const std::string original = std::exchange(sdk_, "link");
  const Outcome compiled = compile(calls_the_runtime, {"-v"});
  EXPECT_THAT(compiled.err, HasSubstr("/first/lib/libsoftdpu.so"));

  fs::rename("first", "second");
  sdk_ = original;
  EXPECT_EQ(result_of({compiled.status, "", ""}), "3\n");
}

TEST_F(Loading, AnAppWorksInsideAPluginThatIsLoadedLocally) {
  ASSERT_EQ(compile(calls_the_runtime).err, "");
  ASSERT_EQ(link({"-shared", "-Wl,-Bsymbolic"}).err, "");
  write("loader.c", R"(#include <dlfcn.h>
    int main(void) { return ((int (*)(void))dlsym(dlopen("./host", RTLD_NOW), "main"))(); })");
  ASSERT_EQ(run(Words{C_COMPILER, "loader.c", "-o", "loader"} + preset_flags()).err, "");
  const Outcome ran = run({"./loader"});
  EXPECT_EQ(ran.out + ran.err, "3\n");
}

TEST_F(Loading, CallingAnEntryOnTheHostSaysWhatIsWrong) {
  ASSERT_EQ(compile(calls_the_runtime).err, "");
  write("direct.c", "void entry(void);\nint main(void) { entry(); }\n");
  ASSERT_EQ(run({C_COMPILER, "direct.c", "app.a", "-o", "direct"}).err, "");
  const Outcome ran = run({"sh", "-c", "ulimit -c 0; exec ./direct"});
  EXPECT_NE(ran.status, 0);
  EXPECT_THAT(ran.err, HasSubstr("entry is a DPA function"));
}

}  // namespace
}  // namespace softdpu::test
