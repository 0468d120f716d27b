// SPDX-License-Identifier: Apache-2.0
// softdpu run --link-sdk

#include <csignal>

#include "own_opt.hpp"
#include "support/eventually.hpp"

namespace softdpu::test {
namespace {

class PrivateLink : public OwnOpt {};

TEST_F(PrivateLink, AnOrdinaryUserGetsTheLinkAndKeepsTheRestOfOpt) {
  copy_install();
  write_file(opt / "tool/bin/hello", "a folder\n");
  write_file(opt / "notes", "a file\n");
  std::filesystem::create_symlink("tool/bin", opt / "current");
  std::filesystem::permissions(opt / "tool", std::filesystem::perms::all);

  const Outcome outcome = as_user(R"(mkdir /opt/mellanox 2>/dev/null && exit 9
    "$0" run --link-sdk -- sh -ec '
      readlink /opt/mellanox/doca
      id -u; id -g; grep CapEff /proc/self/status
      cat /opt/notes /opt/current/hello /opt/tool/disk/mounted
      echo kept >/opt/tool/written
      ! touch /opt/lost'
    test ! -e /opt/mellanox)",
                                  "mkdir /opt/tool/disk; mount -t tmpfs none /opt/tool/disk\n"
                                  "echo a mount >/opt/tool/disk/mounted");

  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, install.string() +
                             "\n4242\n4242\nCapEff:\t0000000000000000\n"
                             "a file\na folder\na mount\n");
  EXPECT_THAT(outcome.err, HasSubstr("Read-only file system"));
  EXPECT_EQ(read_file(opt / "tool/written"), "kept\n");
}

TEST_F(PrivateLink, HidesARealSdkFromTheCommandAloneEvenWhereMountsAreShared) {
  write_file(place / "VERSION", "real\n");
  write_file(opt / "mellanox/dpdk/VERSION", "a neighbour\n");

  const Outcome outcome = as_root(R"(mount --make-rshared /; cat /proc/self/mountinfo >before
    "$0" run --link-sdk -- sh -ec 'readlink /opt/mellanox/doca; cat /opt/mellanox/dpdk/VERSION'
    cat /opt/mellanox/doca/VERSION; cat /proc/self/mountinfo | diff before -)");

  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, sdk + "\na neighbour\nreal\n");
}

TEST_F(PrivateLink, ShowsTheChosenReleaseToTheCommandAlone) {
  copy_install();
  const Outcome outcome = as_user(R"(show='cd /opt/mellanox/doca; cat VERSION applications/VERSION
      PKG_CONFIG_PATH=lib64/pkgconfig pkg-config --modversion doca-flow'
    "$0" run --link-sdk --doca-version 3.1 -- sh -ec "$show; softdpu run --link-sdk --doca-version 3.0 -- cat VERSION"
    "$0" run --link-sdk -- sh -ec "$show")");

  EXPECT_EQ(outcome.out, "3.1.0105\n3.1.0105\n3.1.0105\n3.0.0058\n3.3.0109\n3.3.0109\n3.3.0109\n")
      << outcome.err;
}

TEST_F(PrivateLink, KeepsTheStatusAndTheSignalsAndMayBeNested) {
  copy_install();
  for (const std::string run :
       {R"(exec "$0" run --link-sdk -- )", R"(exec "$0" run --link-sdk --strict -- )"}) {
    EXPECT_EQ(as_user(run + "softdpu run --link-sdk -- sh -c 'exit 42'").status, 42);
    Command sleeper(command(become_user(), run + "sh -c 'echo ready; exec sleep 600'"));
    ASSERT_TRUE(eventually([&] { return !sleeper.output().empty(); }));
    EXPECT_EQ(sleeper.output(), "ready\n");
    kill(sleeper.pid(), SIGTERM);
    EXPECT_EQ(sleeper.wait().status, 128 + SIGTERM);
  }
}

TEST_F(PrivateLink, SharesTheFabricWithProcessesOutside) {
  copy_install();
  std::filesystem::copy(COMCH_STREAM, scratch() / "stream");
  std::string data;
  while (data.size() < 300'000) data += std::to_string(data.size());
  write_file(scratch() / "original", data);

  const Outcome outcome = as_user(R"(mkfifo log
    "$0" run --side dpu -- ./stream receive copy >log & exec 3<log; read -r waiting <&3
    "$0" run --link-sdk -- ./stream send original || { kill $!; exit 1; }
    wait $!)");

  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_TRUE(read_file(scratch() / "copy") == data);
}

TEST_F(PrivateLink, WhatIsBuiltThroughTheLinkRunsWithoutIt) {
  copy_install("my sdk");
  std::filesystem::copy(SOFTDPU_SOURCE_DIR "/examples/dpa_initiator_target", scratch());
  write_file(scratch() / "build.sh", "CC='" SOFTDPU_CC "' sanitize='" SOFTDPU_SANITIZE R"sh('
    doca=/opt/mellanox/doca
    $doca/tools/dpacc kernels.c -o kernels.a --app-name=initiator_target_app --hostcc="$CC"
    $CC -c -DDOCA_ALLOW_EXPERIMENTAL_API -I$doca/include host.c
    export PKG_CONFIG_PATH=$doca/lib/x86_64-linux-gnu/pkgconfig
    eval "$CC host.o kernels.a -o by_module $(pkg-config --libs doca-dpa)"
    $CC host.o kernels.a -o by_hand -L$doca/lib64 -ldoca_dpa ${sanitize:+-fsanitize=$sanitize})sh");

  const Outcome outcome = as_user(R"(CCACHE_DISABLE=1 "$0" run --link-sdk -- sh -e build.sh
    unset LD_LIBRARY_PATH; test ! -e /opt/mellanox; ./by_module; ./by_hand)");

  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, ContainsRegex("6 of 6 messages.*6 of 6 messages"));
}

TEST_F(PrivateLink, ExplainsARefusalAndRunsNothing) {
  const Outcome refused = without_namespaces(R"("$0" run --link-sdk -- echo ran)");
  EXPECT_EQ(refused.status, 1);
  EXPECT_EQ(refused.out, "");
  EXPECT_THAT(refused.err, AllOf(HasSubstr("user.max_user_namespaces is 0"),
                                 HasSubstr("sudo " + launcher + " link-sdk")));

  EXPECT_EQ(as_root(R"("$0" link-sdk)").status, 0);
  EXPECT_EQ(without_namespaces(R"("$0" run --link-sdk -- echo ran)").out, "ran\n");
}

TEST_F(PrivateLink, WorksForAnInstallInOptUnlessTheLinkWouldHideIt) {
  copy_install("opt/softdpu");
  const std::string version = " run --link-sdk -- /opt/mellanox/doca/bin/softdpu --version";
  EXPECT_EQ(as_user("/opt/softdpu/bin/softdpu" + version).status, 0);

  std::filesystem::create_directories(place);
  std::filesystem::rename(install, place / "inner");
  EXPECT_THAT(as_root("/opt/mellanox/doca/inner/bin/softdpu" + version).err,
              HasSubstr("would hide this install"));
}

}  // namespace
}  // namespace softdpu::test
