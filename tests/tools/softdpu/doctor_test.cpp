// SPDX-License-Identifier: Apache-2.0
// Each problem is really caused. What a test does not cause depends on the machine, so it looks
// only at its own line, and at the status.

#include <sched.h>

#include "own_opt.hpp"
#include "support/confinement.hpp"
#include "support/peer.hpp"

namespace softdpu::test {
namespace {

/// A line of the doctor's, and the advice under it. All but `grade` are regular expressions.
testing::Matcher<Outcome> Diagnoses(const std::string& grade, const std::string& subject,
                                    const std::string& found, const std::string& advice = "") {
  const std::string line = "(^|\n)" + grade + " +" + subject + " +[^\n]*" + found + "[^\n]*\n";
  return AllOf(
      testing::Field("status", &Outcome::status, grade == "BROKEN" ? 1 : 0),
      testing::Field("err", &Outcome::err, ""),
      testing::Field("out", &Outcome::out,
                     ContainsRegex(line + (advice.empty() ? "[^ ]" : " +-> [^\n]*" + advice))));
}

class Doctor : public OwnOpt {
 protected:
  /// With no compiler, which would take most of the time.
  static Outcome quickly(Words environment = {}, const Words& before = {}) {
    environment.emplace_back("SOFTDPU_DPACC_CC=false");
    Words words = before;
    words.insert(words.end(), {launcher, "doctor"});
    return run(words, environment);
  }
  static constexpr const char* doctor = R"(SOFTDPU_DPACC_CC=false "$0" doctor)";
};

TEST_F(Doctor, FindsAnOrdinaryUsersMachineInOrderAndLeavesNothingBehind) {
  copy_install();
  const Outcome outcome = as_user(
      R"(mkdir tmp; CCACHE_DISABLE=1 TMPDIR=tmp "$0" doctor --side dpu; rmdir tmp; ls fabric >left)");
  EXPECT_THAT(outcome, Diagnoses("ok", "settings", "side dpu"));
  EXPECT_THAT(outcome, Diagnoses("ok", "fabric", "met in " + scratch().string()));
  EXPECT_THAT(outcome, Diagnoses("ok", "DPA", "exchanged"));
  EXPECT_THAT(outcome, Diagnoses("ok", "C compiler", "built a kernel"));
  EXPECT_THAT(outcome, Diagnoses("ok", "pkg-config", "DOCA 3"));
  EXPECT_THAT(outcome, Diagnoses("ok", "namespaces", "--link-sdk` works"));
  EXPECT_THAT(outcome.out, testing::EndsWith("softdpu works here.\n"));
  EXPECT_THAT(read_file(scratch() / "left"), Not(HasSubstr("node-")));
}

TEST_F(Doctor, ABadVariableOrProfileIsBroken) {
  EXPECT_THAT(quickly({"SOFTDPU_SIDE=arm"}), Diagnoses("BROKEN", "settings", "'arm'", "correct"));
  EXPECT_THAT(quickly({"SOFTDPU_ALLOW=object.leak"}),
              Diagnoses("BROKEN", "settings", "object.leaked", "correct"));
  EXPECT_THAT(launch({"doctor", "--profile", write_file(scratch() / "lab.yaml", "version: 9")}),
              Diagnoses("BROKEN", "settings", "lab.yaml:1", "correct"));
}

TEST_F(Doctor, MentionsFaultsAndChaosButIsNotTakenInByThem) {
  EXPECT_THAT(quickly({"SOFTDPU_FAULT=call=doca_*"}),
              Diagnoses("optional", "settings", "SOFTDPU_FAULT", "unset"));
  EXPECT_THAT(quickly({}, {launcher, "run", "--strict", "--chaos", "1", "--"}),
              Diagnoses("slower", "settings", "SOFTDPU_CHAOS", "unset"));
}

TEST_F(Doctor, AFabricThatIsOpenToOthersOrCannotBeMadeIsBroken) {
  std::filesystem::create_directory(scratch() / "fabric");
  std::filesystem::permissions(scratch() / "fabric", std::filesystem::perms::all);
  EXPECT_THAT(quickly(), Diagnoses("BROKEN", "fabric", "777", "--fabric"));
  EXPECT_THAT(as_root(std::string("mount -t tmpfs -o ro none fabric; ") +
                      "export SOFTDPU_FABRIC=fabric/mine; " + doctor),
              Diagnoses("BROKEN", "fabric", "Read-only file system", "--fabric"));
}

SOFTDPU_PEER(sees_doctor_under_seccomp) {
  refuse_cross_memory_calls();
  const Outcome outcome = launch({"doctor"}, {"SOFTDPU_DPACC_CC=false"});
  EXPECT_THAT(outcome, Diagnoses("ok", "fabric", "met"));
  EXPECT_THAT(outcome,
              Diagnoses("slower", "cross-memory", "process_vm_readv is refused", "(seccomp|Yama)"));
}

TEST_F(Doctor, RefusedCrossMemoryCallsAreOnlySlower) {
  const Peer peer(sees_doctor_under_seccomp);
  // A root may reach any process, even under Yama.
  EXPECT_THAT(as_root(doctor), Diagnoses("ok", "cross-memory", "directly"));
}

TEST_F(Doctor, TellsYamaFromOtherCauses) {
  // LeakSanitizer cannot work with another PID namespace's /proc.
  const std::string foreign_proc =
      std::string("ASAN_OPTIONS=detect_leaks=0 unshare --pid --fork env ") + doctor;
  const std::string kernel_settings = "mount -t tmpfs none /proc/sys/kernel; cd /proc/sys/kernel; ";
  EXPECT_THAT(as_root(kernel_settings + foreign_proc),
              Diagnoses("slower", "cross-memory", "another PID namespace", "(own /proc|seccomp)"));
  EXPECT_THAT(as_root(kernel_settings + "mkdir yama; echo 2 >yama/ptrace_scope; " + foreign_proc),
              Diagnoses("slower", "cross-memory", "", "ptrace_scope is 2.*ptrace_scope=0"));
}

TEST_F(Doctor, ALowDescriptorLimitIsOptionalUntilItStopsTheFabric) {
  EXPECT_THAT(quickly({}, {"prlimit", "--nofile=1024"}), Diagnoses("ok", "descriptors", "1024"));
  EXPECT_THAT(quickly({}, {"prlimit", "--nofile=100"}),
              Diagnoses("optional", "descriptors", "only 100", "ulimit -n"));
  if (!std::string_view(SOFTDPU_SANITIZE).empty()) return;  // its checks need descriptors too
  const Outcome starved =
      as_root(std::string("exec 3<&- 4<&- 5<&- 6<&- 7<&-; ulimit -n 8; ") + doctor);
  EXPECT_THAT(starved, Diagnoses("BROKEN", "fabric", "Too many open files", "ulimit -n"));
}

TEST_F(Doctor, AFileSizeLimitThatStopsSharedMemoryIsBroken) {
  EXPECT_THAT(quickly({}, {"prlimit", "--fsize=1000000"}),
              Diagnoses("BROKEN", "fabric", "RLIMIT_FSIZE", "raise that limit"));
}

TEST_F(Doctor, OneCoreIsSlower) {
  EXPECT_THAT(quickly({}, {"taskset", "--cpu-list", std::to_string(sched_getcpu())}),
              Diagnoses("slower", "cores", "only one", "two"));
}

TEST_F(Doctor, BuildToolsAreOptional) {
  const Outcome outcome = launch({"doctor"}, {"PATH=/nowhere"});
  EXPECT_THAT(outcome, Diagnoses("ok", "DPA", "exchanged"));
  EXPECT_THAT(outcome, Diagnoses("optional", "C compiler", "cannot run 'cc'", "install gcc"));
  EXPECT_THAT(outcome, Diagnoses("optional", "pkg-config", "cannot run", "install pkg-config"));
  EXPECT_THAT(quickly({"TMPDIR=/nowhere"}),
              Diagnoses("optional", "C compiler", "/nowhere", "TMPDIR"));
}

TEST_F(Doctor, SaysWhatIsAtTheUsualPlace) {
  const std::string link = "--link-sdk.*sudo .*/bin/softdpu link-sdk";
  EXPECT_THAT(as_root(doctor), Diagnoses("optional", "SDK link", "holds nothing", link));

  std::filesystem::create_directories(place.parent_path());
  std::filesystem::create_symlink(scratch() / "other", place);
  EXPECT_THAT(as_root(doctor), Diagnoses("optional", "SDK link", "broken link", link));

  write_file(scratch() / "other/include/doca_dev.h", "");
  EXPECT_THAT(as_root(doctor), Diagnoses("optional", "SDK link", "real SDK", "--link-sdk`\n"));

  write_file(scratch() / "other/bin/softdpu", "");
  EXPECT_THAT(as_root(doctor), Diagnoses("optional", "SDK link", "another softdpu", link));

  EXPECT_THAT(as_root(std::string(R"("$0" link-sdk; )") + doctor),
              Diagnoses("ok", "SDK link", "this install"));
}

TEST_F(Doctor, RefusedNamespacesAreOptional) {
  EXPECT_THAT(without_namespaces(doctor),
              Diagnoses("optional", "namespaces", "max_user_namespaces is 0", "sudo .* link-sdk"));
}

TEST_F(Doctor, UcxIsOptional) {
  copy_install();
  write_file(install / "bin/doca_urom_daemon", "");  // in case this build has none
  write_file(scratch() / "modules/ucx.pc", "Name: ucx\nDescription: a stand-in\nVersion: 1.99\n");
  EXPECT_THAT(as_root(doctor, {"PKG_CONFIG_PATH=modules"}), Diagnoses("ok", "UCX", "1\\.99"));
  EXPECT_THAT(as_root(doctor, {"PKG_CONFIG_PATH=", "PKG_CONFIG_LIBDIR=/nowhere"}),
              Diagnoses("optional", "UCX", "finds no ucx", "libucx-dev"));
  std::filesystem::remove(install / "bin/doca_urom_daemon");
  EXPECT_THAT(as_root(doctor), Diagnoses("optional", "UCX", "no UROM", "build softdpu again"));
}

TEST_F(Doctor, ADamagedInstallIsBroken) {
  copy_install();
  std::filesystem::resize_file(install / "lib/libsoftdpu.so.0", 0);
  EXPECT_THAT(as_root(doctor), Diagnoses("BROKEN", "DPA", "libsoftdpu.so", "install again"));
}

TEST_F(Doctor, RdmaDevicesAreOptionalUnlessTheyWereAskedFor) {
  const std::string mock = "LD_LIBRARY_PATH=" MOCK_NIC_DIR, gone = "MOCK_NIC_UNLOADED=1";
  EXPECT_THAT(quickly({mock, gone}),
              Diagnoses("optional", "RDMA devices", "only --system-rdma", "Soft-RoCE"));
  EXPECT_THAT(quickly({mock, gone, "SOFTDPU_RDMA=system"}),
              Diagnoses("BROKEN", "RDMA devices", "cannot be listed", "Soft-RoCE"));

  write_file(scratch() / "lib/libibverbs.so.1", "not a library");
  EXPECT_THAT(quickly({"LD_LIBRARY_PATH=" + (scratch() / "lib").string()}),
              Diagnoses("optional", "RDMA devices", "libibverbs.so.1", "install rdma-core"));
}

TEST_F(Doctor, NamesTheRdmaDevicesAndWhatWouldHinderTheirUse) {
  const std::string mock = "LD_LIBRARY_PATH=" MOCK_NIC_DIR;
  EXPECT_THAT(quickly({mock}),
              Diagnoses("optional", "RDMA devices", "cannot open mock_2", "ibv_devinfo"));

  const Words usable{mock, "MOCK_NIC_NONE_FORBIDDEN=1"};
  EXPECT_THAT(quickly(usable, {"prlimit", "--memlock=65536"}),
              Diagnoses("optional", "RDMA devices", "mock_0, mock_1, .* 64 KiB", "ulimit -l"));
  if (run({"prlimit", "--memlock=unlimited", "true"}).status == 0) {
    EXPECT_THAT(quickly(usable, {"prlimit", "--memlock=unlimited"}),
                Diagnoses("ok", "RDMA devices", "finds mock_0, mock_1"));
  }
}

}  // namespace
}  // namespace softdpu::test
