// SPDX-License-Identifier: Apache-2.0
// Sends that wait for a receive, and accesses that the owner refuses.

#include "doca/comch/connected.hpp"
#include "doca/dma/copier.hpp"
#include "doca/rdma/endpoint.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

constexpr const char* impatient = "SOFTDPU_STALL_AFTER=0.02";

/// Lets many times the stall delay pass, doing `action` all the while.
template <class Action>
void outlast_stall_delay(Action action) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
  EXPECT_TRUE(eventually([&] { return action(), std::chrono::steady_clock::now() > end; }));
}

RULE_CASE_F(EndpointPair, SendingToAnRdmaPeerThatNeverReceives, "rdma.send-stalled",
            .environment = {impatient},
            .says = {"a send of 48 bytes on connection 0 of RDMA context #2 has waited 0.02 s",
                     "at send ("}) {
  connect();
  b.receive(b.room(0, 64));
  if (!faulty) b.receive(b.room(64, 64));
  a.send(a.data(0, 32));
  a.send(a.data(0, 48));
  if (faulty) {
    ASSERT_TRUE(eventually([] { return was_reported("rdma.send-stalled"); }));  // with no polling
    b.receive(b.room(64, 64));
  }
  EXPECT_OK(a.finish());
  EXPECT_OK(a.finish());
}

RULE_CASE_F(EndpointPair, AnRdmaPeerThatIsSlowToConnectIsNoStall, "rdma.send-stalled",
            .environment = {impatient}) {
  a.start();
  b.start();
  const std::string description = a.export_connection();
  a.connect(b.export_connection());
  a.send(a.data(0, 8));
  outlast_stall_delay([&] { a.engine.progress(); });
  EXPECT_FALSE(was_reported("rdma.send-stalled"));
  if (!faulty) b.receive(b.room(0, 8));
  b.connect(description);
  EXPECT_TRUE(
      a.engine.run_until([&] { return !a.endings.empty() || was_reported("rdma.send-stalled"); }));
}

SOFTDPU_PEER(late_rdma_receiver) {
  Endpoint end;
  end.start();
  if (!is_faulty_twin()) end.receive(end.room(0, 8));
  end.join(parent);
  parent.await();
}

RULE_CASE(AStoppedRdmaPeerIsNoStall, "rdma.send-stalled", .environment = {impatient}) {
  const Peer peer(late_rdma_receiver);
  {
    Endpoint end;
    end.start();
    end.join(peer);
    peer.stop();
    end.send(end.data(0, 8));
    outlast_stall_delay([&] { end.engine.progress(); });
    EXPECT_FALSE(was_reported("rdma.send-stalled"));
    peer.resume();
    EXPECT_TRUE(end.engine.run_until(
        [&] { return faulty ? was_reported("rdma.send-stalled") : !end.endings.empty(); }));
  }
  peer.signal();
}

SOFTDPU_PEER(late_comch_consumer) {
  ComchClient client;
  client.connect();
  ComchConsumer consumer(client);
  consumer.start();
  parent.await();
  if (!is_faulty_twin()) consumer.post(consumer.room(64));
  parent.signal();
  parent.await();
}

RULE_CASE(SendingToAComchConsumerThatNeverPosts, "comch.send-stalled", .environment = {impatient},
          .says = {"producer 1 has waited 0.02 s for consumer 1 to post a receive", "at send ("}) {
  ComchServer server;
  server.start();
  const Peer peer(late_comch_consumer);
  ASSERT_TRUE(server.await_events(2));
  {
    ComchProducer producer(server);
    doca_buf* message = producer.holding("hello");
    peer.stop();
    outlast_stall_delay([&] { EXPECT_EQ(producer.send(1, message), DOCA_ERROR_AGAIN); });
    EXPECT_FALSE(was_reported("comch.send-stalled"));
    peer.resume();
    peer.meet();
    EXPECT_TRUE(eventually([&] {
      return producer.send(1, message) == DOCA_SUCCESS || was_reported("comch.send-stalled");
    }));
    EXPECT_TRUE(producer.await_endings(faulty ? 0 : 1));
  }
  peer.signal();
}

using testing::AllOf;
using testing::ContainsRegex;

TEST(RemoteAccess, RdmaNamesTheKeyTheRangeAndThePermission) {
  Endpoint owner(16, local_access | DOCA_ACCESS_FLAG_RDMA_READ), user;
  owner.start();
  user.start();
  user.join(owner);
  user.write(user.data(0, 24), user.remote_room(0, 24));
  EXPECT_EQ(user.finish(), DOCA_ERROR_IO_FAILED);
  EXPECT_EQ(take_broken_rule(), "rdma.remote-access");
  EXPECT_THAT(last_report(),
              AllOf(HasSubstr("a write of 24 bytes at 0x"), HasSubstr("\n  at write ("),
                    ContainsRegex("it used key 0x[0-9a-f]+, and needs RDMA_WRITE"),
                    ContainsRegex("the key is for 262144 bytes at 0x[0-9a-f]+, with "
                                  "IBV_ACCESS_REMOTE_READ\n")));
}

TEST(RemoteAccess, DmaNamesTheKeyTheRangeAndThePermission) {
  Copier copier;
  Bytes theirs(512), ours(512);
  const Mmap exported = started_mmap(copier.dev.get(), theirs, DOCA_ACCESS_FLAG_PCI_READ_ONLY);
  const Mmap local = started_mmap(copier.dev.get(), ours);
  const Mmap import = import_mmap(copier.dev.get(), export_pci(exported.get(), copier.dev.get()));
  const auto explains = AllOf(
      HasSubstr("\n  at copy ("),
      ContainsRegex("imports key 0x[0-9a-f]+, for 512 bytes at 0x[0-9a-f]+, with PCI_READ_ONLY"));

  EXPECT_EQ(copier.copy(copier.source(local, 0, 24), copier.room(import, 0, 24)),
            DOCA_ERROR_IO_FAILED);
  EXPECT_EQ(take_broken_rule(), "access.read-only");
  EXPECT_THAT(last_report(), AllOf(explains, HasSubstr("the 24 bytes at 0x")));

  ASSERT_OK(doca_mmap_stop(exported.get()));
  EXPECT_EQ(copier.copy(copier.source(import, 0, 24), copier.room(local, 0, 24)),
            DOCA_ERROR_IO_FAILED);
  EXPECT_EQ(take_broken_rule(), "access.import-lost");
  EXPECT_THAT(last_report(), AllOf(explains, HasSubstr("reading 24 bytes at 0x")));
}

}  // namespace
}  // namespace softdpu::test
