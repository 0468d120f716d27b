// SPDX-License-Identifier: Apache-2.0
#include <gmock/gmock.h>

#include <algorithm>

#include "support/eventually.hpp"
#include "surface.hpp"

namespace softdpu::test {
namespace {

constexpr const char* users_program = R"(#include <doca_dev.h>
#include <doca_log.h>
DOCA_LOG_REGISTER(MAIN);
int main(void) {
  struct doca_devinfo** list;
  uint32_t count;
  doca_log_backend_create_standard();
  if (doca_devinfo_create_list(&list, &count) != DOCA_SUCCESS) return 1;
#if defined(DOCA_ARCH_DPU) && !defined(DOCA_ARCH_HOST)
  DOCA_LOG_INFO("built for the DPU, %u devices", count);
#elif defined(DOCA_ARCH_HOST) && !defined(DOCA_ARCH_DPU)
  DOCA_LOG_INFO("built for the host, %u devices", count);
#endif
  return doca_devinfo_destroy_list(list);
})";

/// Builds the program with every module in one of the install's pkg-config folders, and runs it.
std::string build_and_run(const std::filesystem::path& modules, const std::string& side) {
  std::string names;
  for (const auto& entry : std::filesystem::directory_iterator(modules))
    names += " " + entry.path().stem().string();
  const std::string source = write_file(scratch() / "program.c", users_program),
                    program = scratch() / "program";
  // Through eval, as make does it: pkg-config escapes the space in the path.
  const Outcome built = run(
      {"sh", "-c",
       R"(eval "\"\$0\" -DDOCA_ALLOW_EXPERIMENTAL_API \"\$1\" -o \"\$2\" $(pkg-config --cflags --libs )" +
           names + ")\"",
       SOFTDPU_CC, source, program},
      {"PKG_CONFIG_PATH=" + modules.string()});
  if (built.status != 0) return built.err;
  const Outcome ran = run({program}, {"SOFTDPU_SIDE=" + side, "LD_LIBRARY_PATH="});
  return ran.status == 0 ? ran.out : ran.err;
}

TEST(Install, StillBuildsAndRunsProgramsForBothSidesAfterItIsMoved) {
  const std::filesystem::path first = scratch() / "first", sdk = scratch() / "moved here";
  const Outcome installed =
      run({SOFTDPU_CMAKE, "--install", SOFTDPU_BINARY_DIR, "--prefix", first});
  ASSERT_EQ(installed.status, 0) << installed.err;
  std::filesystem::rename(first, sdk);

  for (const auto& entry : std::filesystem::recursive_directory_iterator(sdk)) {
    EXPECT_TRUE(entry.exists()) << entry.path() << " is a broken link";
    if (entry.is_symlink()) {
      EXPECT_TRUE(std::filesystem::read_symlink(entry).is_relative()) << entry.path();
    }
  }
  EXPECT_THAT(build_and_run(sdk / "lib/pkgconfig", ""),
              testing::EndsWith("for the host, 2 devices\n"));
  EXPECT_THAT(build_and_run(sdk / "lib/x86_64-linux-gnu/pkgconfig", ""),
              testing::EndsWith("for the host, 2 devices\n"));
  EXPECT_THAT(build_and_run(sdk / "lib/dpu/pkgconfig", "dpu"),
              testing::EndsWith("for the DPU, 6 devices\n"));

  if (!is_left_out("doca_urom.h")) {
    const Command daemon({sdk / "bin/doca_urom_daemon"},
                         {"LD_LIBRARY_PATH=", "UROM_PLUGIN_PATH=;"});
    EXPECT_TRUE(eventually([&] { return !daemon.output().empty(); }));
    EXPECT_THAT(daemon.output(), testing::HasSubstr("ready on the fabric"));
  }
  EXPECT_THAT(run({sdk / "tools/doca_caps", "--list-devs"}).out, testing::HasSubstr("mlx5_1"));
  const Outcome preloaded = run({sdk / "bin/softdpu", "run", "--verbs", "cat", "/proc/self/maps"});
  EXPECT_THAT(preloaded.out, testing::HasSubstr("moved here/lib/libsoftdpu_verbs.so"))
      << preloaded.err;
}

/// Configures a C project, in the scratch folder, that has these commands.
Outcome configure_with_cmake(const std::string& commands, const Words& environment = {}) {
  write_file(scratch() / "CMakeLists.txt",
             "cmake_minimum_required(VERSION 3.16)\nproject(user C)\n" + commands);
  return run({SOFTDPU_CMAKE, "-GNinja", "-S", scratch(), "-B", scratch() / "build tree",
              std::string("-DCMAKE_C_COMPILER=") + SOFTDPU_CC,
              std::string("-DCMAKE_PREFIX_PATH=") + SOFTDPU_SDK_DIR},
             environment);
}

TEST(CMakePackage, BuildsForTheSideThatIsAskedForAndGivesKernelsTheirFlags) {
  write_file(scratch() / "program.c", users_program);
  write_file(scratch() / "kernel.c", R"(#include <doca_dpa_dev.h>
_Static_assert(sizeof TEXT == sizeof "it's, a text", "the flag was split");
__dpa_rpc__ uint64_t answer(void) { return 42; })");
  const Outcome configured = configure_with_cmake(R"(
find_package(softdpu 0.2 REQUIRED COMPONENTS dpa OPTIONAL_COMPONENTS flow)
softdpu_add_dpa_app(kernels APP_NAME app SOURCES kernel.c COMPILE_OPTIONS [[-DTEXT="it's, a text"]])
add_executable(program program.c)
target_link_libraries(program PRIVATE kernels))",
                                                  {"SOFTDPU_SIDE=dpu"});
  ASSERT_EQ(configured.status, 0) << configured.err;
  const Outcome built = run({SOFTDPU_CMAKE, "--build", scratch() / "build tree"});
  ASSERT_EQ(built.status, 0) << built.out;

  EXPECT_THAT(run({scratch() / "build tree/program"}, {"LD_LIBRARY_PATH="}).out,
              testing::EndsWith("for the DPU, 2 devices\n"));
}

TEST(CMakePackage, NamesALibraryThatItLacks) {
  const Outcome configured =
      configure_with_cmake("find_package(softdpu REQUIRED COMPONENTS dma gpunetio)");

  EXPECT_NE(configured.status, 0);
  EXPECT_THAT(configured.err, testing::HasSubstr("softdpu has no library 'gpunetio'"));
}

TEST(Install, LinksByAnArchivesNameAndByEarlierNamesOfFunctions) {
  const std::string source = write_file(scratch() / "old.c", R"(#include <doca_comch.h>
#include <doca_sta_event.h>
int main(void) {
  doca_sta_event_back_end_timeout_cb_t callback = 0;
  return (doca_comch_server_event_connection_register(0, 0, 0) != DOCA_ERROR_INVALID_VALUE) +
         (doca_sta_event_back_end_timeout_register_cb(0, callback, (union doca_data){0}) == 0);
})");
  const std::string lib = SOFTDPU_SDK_DIR "/lib", program = scratch() / "old";
  const std::string sanitizers = PRESET_SANITIZERS;
  const Outcome built =
      run({SOFTDPU_CC, "-DDOCA_ALLOW_EXPERIMENTAL_API", "-I", lib + "/../include", source, "-o",
           program, "-L", lib, "-l:libdoca_comch.a", "-l:libdoca_common.a",
           sanitizers.empty() ? "-fno-sanitize=all" : "-fsanitize=" + sanitizers});
  ASSERT_EQ(built.status, 0) << built.err;
  EXPECT_EQ(run({program}, {"LD_LIBRARY_PATH=" + lib}).status, 0);
}

TEST(Install, GivesUcpToAModuleThatLinksOnlyUrom) {
  if (is_left_out("doca_urom.h")) GTEST_SKIP() << "built without UCX";
  const std::string source = write_file(scratch() / "module.c", R"(
const char* ucp_get_version_string(void);
const char* version(void) { return ucp_get_version_string(); })");
  const std::string lib = SOFTDPU_SDK_DIR "/lib";
  const Outcome built = run({"cc", "-shared", "-fPIC", "-Wl,--no-undefined", source, "-o",
                             scratch() / "module.so", "-L", lib, "-ldoca_urom"});
  EXPECT_EQ(built.status, 0) << built.err;
}

TEST(Install, GivesLz4ToAModuleThatLinksOnlyCompress) {
  const std::string source = write_file(scratch() / "module.c", R"(
int LZ4_versionNumber(void);
int version(void) { return LZ4_versionNumber(); })");
  const std::string lib = SOFTDPU_SDK_DIR "/lib";
  const Outcome built = run({"cc", "-shared", "-fPIC", "-Wl,--no-undefined", source, "-o",
                             scratch() / "module.so", "-L", lib, "-ldoca_compress"});
  EXPECT_EQ(built.status, 0) << built.err;
}

TEST(Install, AReleaseDoesNotFindALibraryThatCameLater) {
  const auto finds_verbs = [](const std::string& release) {
    const std::string lib = SOFTDPU_SDK_DIR "/lib";
    return run({"env",
                "PKG_CONFIG_PATH=" + lib + "/doca-" + release + "/pkgconfig:" + lib + "/pkgconfig",
                "pkg-config", "--cflags", "doca-verbs"})
               .status == 0;
  };
  EXPECT_FALSE(finds_verbs("3.0"));
  EXPECT_TRUE(finds_verbs("3.1"));
}

TEST(Install, HasAModuleOnlyForLibrariesThatAreImplemented) {
  const std::set<std::string> exported = exported_symbols();
  for (const auto& entry : std::filesystem::directory_iterator(SOFTDPU_SDK_DIR "/lib/pkgconfig")) {
    const std::string module = entry.path().stem();
    if (module == "doca-common") continue;
    if (module == "libdpdk" || module == "doca-dpdk-bridge")
      continue;  // tests/dpdk builds with them
    std::string prefix = module == "libflexio"             ? "flexio_"
                         : module == "doca-erasure-coding" ? "doca_ec_"
                                                           : module + "_";
    std::ranges::replace(prefix, '-', '_');
    EXPECT_THAT(exported, testing::Contains(testing::StartsWith(prefix)));
  }
}

}  // namespace
}  // namespace softdpu::test
