// SPDX-License-Identifier: Apache-2.0
// Where our own threads run.

#include "doca/comch/connected.hpp"
#include "support/other_threads.hpp"
#include "support/peer.hpp"

namespace softdpu::test {
namespace {

std::string cpus_of(const std::filesystem::path& thread) {
  const std::string status = read_file(thread / "status"), label = "Cpus_allowed_list:\t";
  const size_t start = status.find(label) + label.size();
  return status.substr(start, status.find('\n', start) - start);
}

SOFTDPU_PEER(pins_its_main_thread) {
  const std::string expected = parent.receive_bytes();
  keep_to_one_core();
  const std::string pinned = cpus_of("/proc/thread-self");
  ComchServer server;
  server.start();
  settle();
  size_t ours = 0;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    if (!read_file(thread.path() / "comm").starts_with("softdpu")) continue;
    EXPECT_EQ(cpus_of(thread), expected);
    ++ours;
  }
  EXPECT_GE(ours, 1);
  EXPECT_EQ(cpus_of("/proc/thread-self"), pinned);
}

TEST(OurThreads, RunWhereTheProgramCouldAsItStarted) {
  const std::string all = cpus_of("/proc/thread-self");
  Peer(pins_its_main_thread).send_bytes(all.data(), all.size());
}

TEST(OurThreads, RunWhereTheUserSays) {
  const std::string one = std::to_string(sched_getcpu());
  Peer(pins_its_main_thread, {"SOFTDPU_CPUS=" + one}).send_bytes(one.data(), one.size());
}

}  // namespace
}  // namespace softdpu::test
