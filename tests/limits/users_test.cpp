// SPDX-License-Identifier: Apache-2.0
// What docs/reference/security.md promises: one user's fabric and files are closed to the others.

#include <sys/stat.h>

#include "fabric_socket.hpp"
#include "processes.hpp"
#include "squeeze.hpp"
#include "support/eventually.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

namespace fs = std::filesystem;

unsigned mode_of(const fs::path& path) {
  return static_cast<unsigned>(fs::symlink_status(path).permissions());
}

/// The scratch folder is open to all, as /tmp is.
struct TwoUsers : testing::Test {
  void SetUp() override {
    REQUIRE_ROOT();
    fs::permissions(scratch(), fs::perms::all | fs::perms::sticky_bit);
  }

  static void give(const fs::path& path, uid_t user) {
    ASSERT_EQ(lchown(path.c_str(), user, user), 0);
  }
  static std::string on(const std::string& fabric) { return "SOFTDPU_FABRIC=" + fabric; }
  static void expect_not_private(const std::string& outcome, const std::string& cause) {
    EXPECT_THAT(outcome, testing::StartsWith("DOCA_ERROR_NOT_PERMITTED"));
    EXPECT_THAT(outcome, HasSubstr(cause));
    EXPECT_THAT(outcome, HasSubstr("rule fabric.not-private"));
  }

  const uid_t owner = test_user(0), other = test_user(1);
  const std::string fabric = scratch() / "fabric";
  const std::string is_owners = " belongs to user " + std::to_string(owner) + ", and you are user ";
};

TEST_F(TwoUsers, ACopyOfABlobIsOfNoUseToAnotherUserOrToRoot) {
  const Exporter exporter({as_user(owner)});
  for (const fs::perms mode : {fs::perms{0700}, fs::perms{0755}}) {
    fs::permissions(fabric, mode);
    expect_not_private(Importer({as_user(other)}).write_to(exporter),
                       fabric + is_owners + std::to_string(other));
  }
  expect_not_private(Importer().write_to(exporter), fabric + is_owners + "0");
  EXPECT_THAT(Importer({as_user(other), on(fabric + "2")}).write_to(exporter),
              HasSubstr("rule mmap.exporter-not-found"));
  const Outcome top = run({softdpu_program, "top", "--once"});
  EXPECT_EQ(top.status, 1);
  EXPECT_THAT(top.err, HasSubstr(fabric + is_owners + "0"));
  EXPECT_EQ(exporter.news(), "untouched");

  EXPECT_EQ(Importer({as_user(owner)}).write_to(exporter), went_well);
  EXPECT_EQ(exporter.news(), "written");
}

// No permission keeps root from the socket, so it shows the second guard.
RULE_CASE_F(TwoUsers, ConnectingAsAnotherUser, "fabric.other-user", .says = {"is user 0, and"}) {
  fs::permissions(scratch() / "report.jsonl", fs::perms::all);
  fs::permissions(scratch().parent_path(), fs::perms::others_exec, fs::perm_options::add);
  const Exporter exporter({as_user(faulty ? owner : 0)});
  const FabricSocket socket = FabricSocket::connect_to(only_socket_in(fabric));
  EXPECT_EQ(socket.receive().empty(), faulty) << "a hello would carry the table of keys";
  EXPECT_TRUE(!faulty || eventually([] { return was_reported("fabric.other-user"); }));
}

TEST_F(TwoUsers, ADirectoryThatOthersCanWriteIsRefusedUntilItIsMended) {
  const Exporter exporter({as_user(owner)});
  for (const char* mode : {"770", "707", "1777"}) {
    fs::permissions(fabric, fs::perms(std::stoi(mode, nullptr, 8)));
    const Importer importer({as_user(owner)});
    expect_not_private(importer.write_to(exporter), fabric + " has mode " + mode);
    fs::permissions(fabric, fs::perms::owner_all);
    EXPECT_EQ(importer.write_to(exporter), went_well);
  }
}

TEST_F(TwoUsers, ALinkIsFollowedOnlyIfItIsTheUsersOrRoots) {
  const Exporter exporter({as_user(owner)});
  const std::string planted = scratch() / "planted", own = scratch() / "own";
  fs::create_symlink(fabric, planted);
  fs::create_symlink("planted", own);
  give(own, owner);
  EXPECT_EQ(Importer({as_user(owner), on(own)}).write_to(exporter), went_well);

  give(planted, other);
  for (const std::string& path : {planted, planted + "/", planted + "/./", own}) {
    expect_not_private(Importer({as_user(owner), on(path)}).write_to(exporter),
                       planted + " is a symbolic link of user " + std::to_string(other));
  }
}

TEST_F(TwoUsers, EachHasAPrivateDefaultFabricWhateverTheUmask) {
  const SmallDisk shared("/dev/shm");  // our own, in place of the machine's
  const std::string owners = "/dev/shm/softdpu-" + std::to_string(owner);
  umask(0);
  const Exporter exporter({as_user(owner), on("")});
  EXPECT_EQ(mode_of(owners), 0700);
  EXPECT_EQ(mode_of(owners + "/lock"), 0600);
  EXPECT_EQ(mode_of(only_socket_in(owners)), 0600);
  EXPECT_THAT(Importer({as_user(other), on("")}).write_to(exporter),
              HasSubstr("is not on the fabric /dev/shm/softdpu-" + std::to_string(other)));

  fs::create_directory("/dev/shm/softdpu-0");
  give("/dev/shm/softdpu-0", owner);
  expect_not_private(Importer({on("")}).write_to(exporter), "/dev/shm/softdpu-0" + is_owners + "0");
  EXPECT_TRUE(fs::is_empty("/dev/shm/softdpu-0"));
  EXPECT_EQ(exporter.news(), "untouched");
}

}  // namespace
}  // namespace softdpu::test
