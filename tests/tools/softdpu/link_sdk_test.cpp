#include "launcher.hpp"

namespace softdpu::test {
namespace {

namespace fs = std::filesystem;

/// Runs link-sdk in a mount namespace of its own, where a scratch folder is /opt.
class LinkSdk : public testing::Test {
 protected:
  void SetUp() override {
    fs::remove_all(opt);
    fs::create_directories(opt);
    if (in_namespace("true").status != 0) GTEST_SKIP() << "cannot make a mount namespace";
  }

  Outcome in_namespace(const std::string& command) const {
    Words words{"unshare", "--mount", "sh", "-c", R"(mount --bind "$1" /opt && )" + command,
                launcher,  opt};
    if (geteuid() != 0) words.insert(words.begin() + 1, "--map-root-user");
    return run(words);
  }
  Outcome link() const { return in_namespace(R"("$0" link-sdk)"); }

  const fs::path opt = scratch() / "opt", place = opt / "mellanox/doca";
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

}  // namespace
}  // namespace softdpu::test
