// SPDX-License-Identifier: Apache-2.0
// A fabric whose folder is removed under its processes, as by a cleaner of /dev/shm.

#include "doca/comch/connected.hpp"
#include "support/command.hpp"
#include "support/peer.hpp"

namespace softdpu::test {
namespace {

SOFTDPU_PEER(late_client) {
  ComchClient client;
  client.connect();
  client.send("found you");
  EXPECT_TRUE(client.engine.run_until([&] { return !client.endings.empty(); }));
  parent.await();
}

TEST_F(Connected, AServerIsFoundAgainAfterItsFolderWasRemoved) {
  const std::filesystem::path folder = std::getenv("SOFTDPU_FABRIC");
  std::error_code refilled_meanwhile;
  std::filesystem::remove_all(folder, refilled_meanwhile);

  const Peer other(late_client);
  ASSERT_TRUE(server.await_events(2));
  client.send("still here");
  ASSERT_TRUE(server.await_events(3));
  EXPECT_EQ(server.events, Events({"connected", "found you", "still here"}));
  other.signal();
}

}  // namespace
}  // namespace softdpu::test
