// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <unistd.h>

#include "launcher.hpp"

namespace softdpu::test {

/// Runs scripts in a mount namespace of their own, where a scratch folder is /opt. A script starts
/// in the scratch folder, with the softdpu command as "$0".
class OwnOpt : public testing::Test {
 protected:
  static constexpr const char* ordinary_user = "4242";

  void SetUp() override {
    for (const auto& entry : std::filesystem::directory_iterator(scratch())) {
      std::filesystem::remove_all(entry);
    }
    std::filesystem::create_directories(opt);
    if (as_root("true").status != 0) GTEST_SKIP() << "cannot make a mount namespace";
  }

  /// From now on "$0" is in a copy of the install, which any user can read and a test may damage.
  void copy_install(const std::string& name = "sdk") {
    install = std::filesystem::canonical(scratch()) / name;
    std::filesystem::permissions(scratch(), std::filesystem::perms::all);
    // Links out of the tree, such as include/ in a build, become what they lead to.
    const Outcome copied = run({"sh", "-ec", R"(cp -R "$0" "$1"; cd "$1"
      for link in $(find . -lname '/*'); do
        rm "$link"; [ ! -e "$0/$link" ] || cp -RL "$0/$link" "$link"
      done; chmod -R a+rX .)",
                                sdk, install});
    ASSERT_EQ(copied.status, 0) << copied.err;
  }

  /// `prepare` is a script that runs as root, before `runner` starts the script proper.
  Words command(const Words& runner, const std::string& script,
                const std::string& prepare = "") const {
    const std::string enter =
        R"(cd "$SOFTDPU_TEST_SCRATCH"; "$0/tests/support/own_opt.sh" opt "$0" "$1")";
    Words words{
        "unshare",          "--mount", "sh", "-ec", enter + "\n" + prepare + "\nshift; exec \"$@\"",
        SOFTDPU_SOURCE_DIR, sdk};
    if (geteuid() != 0) words.insert(words.begin() + 1, "--map-root-user");
    words.insert(words.end(), runner.begin(), runner.end());
    words.insert(words.end(), {"sh", "-ec", script, install / "bin/softdpu"});
    return words;
  }

  /// Drops every privilege. Where the tests are not root, one user must play both parts.
  static Words become_user() {
    if (geteuid() != 0)
      return {"unshare", "--map-user", ordinary_user, "--map-group", ordinary_user};
    return {"setpriv", "--reuid", ordinary_user, "--regid", ordinary_user, "--clear-groups"};
  }

  Outcome as_root(const std::string& script, const Words& environment = {}) const {
    return run(command({}, script), environment);
  }
  /// Needs copy_install(). The user cannot write /opt.
  Outcome as_user(const std::string& script, const std::string& prepare = "") const {
    Outcome outcome = run(command(become_user(), script, prepare + "\nchmod 555 /opt"));
    std::filesystem::permissions(opt, std::filesystem::perms{0755});
    return outcome;
  }
  /// As a root whose kernel allows no more namespaces of any kind.
  Outcome without_namespaces(const std::string& script) const {
    return run(command({"unshare", "--map-root-user"},
                       "echo 0 | tee /proc/sys/user/max_user_namespaces "
                       ">/proc/sys/user/max_mnt_namespaces; " +
                           script));
  }

  const std::filesystem::path opt = scratch() / "opt", place = opt / "mellanox/doca";
  std::filesystem::path install = sdk;
};

}  // namespace softdpu::test
