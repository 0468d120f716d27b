#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "support/command.hpp"
#include "support/eventually.hpp"

namespace softdpu::test {

/// What the calling thread can see of the others in its process.
struct OtherThreads {
  bool all_asleep = true;
  uint64_t switches = 0;

  /// Of those whose name starts with `prefix`.
  static OtherThreads look(const std::string& prefix = "") {
    OtherThreads seen;
    const std::string self = std::filesystem::read_symlink("/proc/thread-self").filename();
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
      const std::string status = read_file(task.path() / "status");
      if (task.path().filename() == self || !status.starts_with("Name:\t" + prefix)) continue;
      seen.all_asleep &= status.find("State:\tS") != std::string::npos;
      constexpr std::string_view label = "\nvoluntary_ctxt_switches:";
      seen.switches += std::stoull(status.substr(status.find(label) + label.size()));
    }
    return seen;
  }
};

/// Returns once every other thread sleeps, so that whatever was going to happen has happened.
inline void settle() {
  OtherThreads before{false};
  EXPECT_TRUE(eventually([&] {
    const OtherThreads now = OtherThreads::look();
    const bool still = before.all_asleep && now.all_asleep && before.switches == now.switches;
    before = now;
    return still;
  }));
}

}  // namespace softdpu::test
