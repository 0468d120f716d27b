// SPDX-License-Identifier: Apache-2.0
#include "own_opt.hpp"

namespace softdpu::test {
namespace {

namespace fs = std::filesystem;

class LinkSdk : public OwnOpt {
 protected:
  Outcome link() const { return as_root(R"("$0" link-sdk)"); }
};

TEST_F(LinkSdk, LinksOnceAndThenHasNothingToDo) {
  EXPECT_EQ(link().status, 0);
  EXPECT_EQ(fs::read_symlink(place), sdk);
  const Outcome again = link();
  EXPECT_EQ(again.status, 0);
  EXPECT_THAT(again.out, HasSubstr("already"));
}

TEST_F(LinkSdk, ReplacesALinkToAnotherSoftdpuOrToNothing) {
  write_file(scratch() / "older/bin/softdpu", "");
  fs::create_directories(place.parent_path());
  for (const char* target : {"older", "moved-away"}) {
    fs::remove(place);
    fs::create_symlink(scratch() / target, place);
    EXPECT_THAT(link().out, HasSubstr(target));
    EXPECT_EQ(fs::read_symlink(place), sdk);
  }
  EXPECT_TRUE(fs::exists(scratch() / "older/bin/softdpu"));
}

TEST_F(LinkSdk, NeverReplacesARealSdkOrALinkToOne) {
  write_file(place / "include/doca_dev.h", "real");
  const Outcome folder = link();
  EXPECT_EQ(folder.status, 1);
  EXPECT_THAT(folder.err, HasSubstr("left alone"));
  EXPECT_EQ(read_file(place / "include/doca_dev.h"), "real");

  fs::rename(place, opt / "mellanox/doca-3");
  fs::create_symlink("doca-3", place);
  EXPECT_EQ(link().status, 1);
  EXPECT_EQ(fs::read_symlink(place), "doca-3");
}

TEST_F(LinkSdk, ShowsACheckoutOfSamplesBesideTheInstallAndChangesNeither) {
  for (const char* checkout : {"first", "second"}) {
    write_file(scratch() / checkout / "samples/common.c", checkout);
    write_file(scratch() / checkout / "applications/common/utils.h", checkout);
    const Outcome linked = as_root(std::string(R"("$0" link-sdk --samples )") + checkout + R"( >&2
        cd /opt/mellanox/doca; test -e include/doca_dev.h; test -s applications/VERSION
        cat samples/common.c applications/common/utils.h)");
    EXPECT_EQ(linked.out, std::string(checkout) + checkout) << linked.err;
  }
  EXPECT_FALSE(fs::exists(sdk + "/samples"));
  EXPECT_TRUE(fs::is_empty(sdk + "/applications/common"));
  EXPECT_THAT(as_root(R"("$0" link-sdk --samples first/samples)").err, HasSubstr("is no checkout"));
}

TEST_F(LinkSdk, TellsAnOrdinaryUserOfBothWaysOn) {
  copy_install();
  const Outcome outcome = as_user(R"("$0" link-sdk)");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, ContainsRegex("sudo .*/bin/softdpu link-sdk.*softdpu run --link-sdk"));
}

}  // namespace
}  // namespace softdpu::test
