// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <gtest/gtest.h>
#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <string>
#include <thread>

#include "support/command.hpp"
#include "support/eventually.hpp"

namespace softdpu::test {

/// What the calling thread can see of the others in a process.
struct OtherThreads {
  bool all_asleep = true;
  uint64_t switches = 0;

  /// Of those whose name starts with `prefix`.
  static OtherThreads look(const std::string& prefix = "", const std::string& process = "self") {
    OtherThreads seen;
    const std::string self = std::filesystem::read_symlink("/proc/thread-self").filename();
    for (const auto& task : std::filesystem::directory_iterator("/proc/" + process + "/task")) {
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

/// Waits until there are such threads, and all of them sleep through `span` without waking.
[[nodiscard]] inline bool come_to_rest(std::chrono::milliseconds span, const std::string& prefix,
                                       const std::string& process = "self") {
  return eventually([&] {
    const OtherThreads before = OtherThreads::look(prefix, process);
    std::this_thread::sleep_for(span);
    const OtherThreads after = OtherThreads::look(prefix, process);
    return before.all_asleep && after.all_asleep && after.switches == before.switches &&
           after.switches != 0;
  });
}

/// A thread that has gone to sleep inside `body`, or else has returned from it.
class Sleeper {
 public:
  template <class Body>
  explicit Sleeper(Body body)
      : thread_([this, body] {
          id_ = gettid();
          body();
          returned = true;
        }) {
    EXPECT_TRUE(eventually([&] {
      const std::string stat = read_file("/proc/self/task/" + std::to_string(id_) + "/stat");
      return returned || stat.find(") S ") != std::string::npos;
    }));
  }

  pthread_t handle() { return thread_.native_handle(); }
  void join() { thread_.join(); }

  std::atomic<bool> returned{false};

 private:
  std::atomic<pid_t> id_{0};
  std::thread thread_;
};

/// For the calling thread, and whatever it starts from now on.
inline void keep_to_one_core(int core = sched_getcpu()) {
  cpu_set_t cores{};
  CPU_SET(core, &cores);
  ASSERT_EQ(sched_setaffinity(0, sizeof cores, &cores), 0);
}

}  // namespace softdpu::test
