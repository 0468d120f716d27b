// SPDX-License-Identifier: Apache-2.0
// The files that softdpu writes for the user: their modes, and what happens when they cannot grow.

#include <sys/stat.h>

#include "doca/dma/copier.hpp"
#include "kernels.h"
#include "processes.hpp"
#include "squeeze.hpp"
#include "support/doca_dpa.hpp"

namespace softdpu::test {
namespace {

constexpr size_t disk_block = 4096;

/// Makes one finding, then traces more than a block's worth.
SOFTDPU_PEER(errs_and_copies) {
  if (std::getenv("SOFTDPU_TEST_SMALL_FILES")) {
    const rlimit one_block{disk_block, disk_block};
    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &one_block), 0);
  }
  EXPECT_REFUSED(doca_mmap_start(nullptr), DOCA_ERROR_INVALID_VALUE, "handle.null");
  Copier copier;
  Bytes memory = pattern(128, 3);
  const Mmap mmap = started_mmap(copier.dev.get(), memory);
  for (int round = 0; round < 50; ++round) {
    EXPECT_OK(copier.copy(copier.source(mmap, 0, 64), copier.room(mmap, 64, 64)));
  }
  EXPECT_EQ(slice(memory, 64, 64), slice(memory, 0, 64));
}

SOFTDPU_PEER(logs_from_a_kernel) {
  const Dev dev = open_device();
  const Dpa dpa = new_dpa(dev.get(), limits_app);
  ASSERT_OK(doca_dpa_log_file_set_path(dpa.get(), std::getenv("SOFTDPU_TEST_LOG")));
  ASSERT_OK(doca_dpa_start(dpa.get()));
  EXPECT_EQ(rpc(dpa.get(), log_and_double, uint64_t{4}), 8);
}

Outcome play(const Role& role, const Words& environment, Words command = {}) {
  command.push_back(std::filesystem::read_symlink("/proc/self/exe"));
  command.push_back(std::string("--role=") + role.name);
  return run(command, environment);
}

TEST(Files, TakeTheirModeFromTheUmask) {
  for (const mode_t mask : {077, 022}) {
    umask(mask);
    const std::string stem = scratch() / std::to_string(mask);
    play(errs_and_copies, {"SOFTDPU_REPORT=" + stem + "report", "SOFTDPU_TRACE=" + stem + "trace"});
    play(logs_from_a_kernel, {"SOFTDPU_TEST_LOG=" + stem + "log"},
         {softdpu_program, "run", "--report", stem + "run-report", "--"});
    for (const char* file : {"report", "trace", "log", "run-report"}) {
      EXPECT_EQ(std::filesystem::status(stem + file).permissions(),
                std::filesystem::perms(0666 & ~mask))
          << file;
    }
  }
}

/// A report with room for only the start of a finding, and a trace that is yet to be made.
struct CrampedFiles {
  explicit CrampedFiles(const std::string& folder)
      : report(write_file(folder + "/report", earlier)), trace(folder + "/trace") {}

  void expect_harmless_failure(const std::string& cause, Words environment = {}) const {
    environment.insert(environment.end(), settings.begin(), settings.end());
    const Outcome ran = play(errs_and_copies, environment);
    EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
    EXPECT_THAT(ran.err, HasSubstr("cannot add findings to " + report + ": " + cause));
    EXPECT_THAT(ran.err, HasSubstr("cannot add to the trace " + trace + ": " + cause));
    EXPECT_EQ(read_file(report), earlier);
  }

  void expect_both_to_grow() const {
    EXPECT_EQ(play(errs_and_copies, settings).status, 0);
    const Outcome read = run({"python3", "-c", R"(import json, sys
print([json.loads(line).get("rule") for line in open(sys.argv[1])],
      len(json.load(open(sys.argv[2]))["traceEvents"]) >= 100))",
                              report, trace});
    EXPECT_EQ(read.out + read.err, "[None, 'handle.null'] True\n");
  }

  const std::string earlier = "{" + std::string(disk_block - 20, ' ') + "}\n";
  const std::string report, trace;
  const Words settings{"SOFTDPU_REPORT=" + report, "SOFTDPU_TRACE=" + trace};
};

TEST(Files, AtTheLimitOnTheirSizeStayWholeAndRaiseNoSignal) {
  const CrampedFiles files(scratch());
  files.expect_harmless_failure("File too large", {"SOFTDPU_TEST_SMALL_FILES=1"});
  files.expect_both_to_grow();
}

TEST(Files, OnAFullDiskStayWhole) {
  REQUIRE_ROOT();
  const SmallDisk disk(scratch() / "small");
  const CrampedFiles files(disk.path);
  disk.fill();
  files.expect_harmless_failure("No space left on device");
  const Outcome logged = play(logs_from_a_kernel, {"SOFTDPU_TEST_LOG=" + disk.path + "/log"});
  EXPECT_EQ(logged.status, 0);
  EXPECT_THAT(logged.err, HasSubstr("/log: No space left on device"));
  disk.make_room();
  files.expect_both_to_grow();
}

TEST(Files, AFullDiskDoesNotLetAStrictRunPass) {
  REQUIRE_ROOT();
  const SmallDisk disk(scratch() / "small");
  disk.fill();
  const Outcome ran =
      play(errs_and_copies, {"TMPDIR=" + disk.path}, {softdpu_program, "run", "--strict", "--"});
  EXPECT_EQ(ran.status, 3);
  EXPECT_THAT(ran.err, HasSubstr("--strict could not be told of a finding"));
}

TEST(Files, ANamespaceOnAFullDiskTakesWritesAgainOnceThereIsRoom) {
  REQUIRE_ROOT();
  const SmallDisk disk(scratch() / "small");
  const std::string image = write_file(disk.path + "/disk.img", "");
  std::filesystem::resize_file(image, 64 << 20);
  const std::string nqn = "nqn.2025-01.com.example:small";
  const Command target({softdpu_program, "nvmf", "serve", "--nqn", nqn, "--namespace", image});
  ASSERT_TRUE(eventually([&] { return target.output().find("listening") != std::string::npos; }))
      << target.output();
  const Words write_and_read{
      "sh", "-c",
      R"(echo kept | "$0" nvmf write --offset 8M && "$0" nvmf read --offset 8M --length 5)",
      softdpu_program};
  disk.fill();
  const Outcome refused = run(write_and_read);
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("disk is full"));
  disk.make_room();
  EXPECT_THAT(run(write_and_read).out, testing::EndsWith("\nkept\n"));
}

}  // namespace
}  // namespace softdpu::test
