// SPDX-License-Identifier: Apache-2.0
#include <fcntl.h>
#include <pthread.h>

#include <csignal>

#include "cm_fixtures.hpp"
#include "support/eventually.hpp"
#include "support/other_threads.hpp"

namespace softdpu::test {
namespace {

class CmEvents : public CmTest {
 protected:
  /// An id whose ADDR_RESOLVED event waits on the client's channel.
  Own<rdma_cm_id> id_with_event() {
    auto id = client.new_id();
    MUST(rdma_resolve_addr(id.get(), nullptr, door.raw(), 10'000));
    EXPECT_TRUE(client.readable(60'000));
    return id;
  }
};

TEST_F(CmEvents, TheDescriptorIsReadableOnlyWhileAnEventWaits) {
  EXPECT_FALSE(client.readable());
  const auto id = id_with_event();

  EXPECT_EQ(client.expect(RDMA_CM_EVENT_ADDR_RESOLVED).id, id.get());

  EXPECT_FALSE(client.readable());
}

TEST_F(CmEvents, ANonBlockingChannelSaysWhenItIsEmpty) {
  MUST(fcntl(client.channel()->fd, F_SETFL, O_NONBLOCK));
  rdma_cm_event* event = nullptr;

  EXPECT_ERRNO(rdma_get_cm_event(client.channel(), &event), EAGAIN);
}

TEST_F(CmEvents, ABlockedThreadGetsTheNextEvent) {
  rdma_cm_event* event = nullptr;
  Sleeper waiter([&] { EXPECT_EQ(rdma_get_cm_event(client.channel(), &event), 0); });
  const auto id = client.new_id();

  MUST(rdma_resolve_addr(id.get(), nullptr, door.raw(), 10'000));
  waiter.join();

  ASSERT_NE(event, nullptr);
  EXPECT_EQ(event->event, RDMA_CM_EVENT_ADDR_RESOLVED);
  EXPECT_EQ(rdma_ack_cm_event(event), 0);
}

TEST_F(CmEvents, CancellingABlockedThreadLeavesTheChannelUsable) {
  rdma_cm_event* event = nullptr;
  Sleeper waiter([&] { rdma_get_cm_event(client.channel(), &event); });

  pthread_cancel(waiter.handle());
  waiter.join();

  EXPECT_FALSE(waiter.returned);
  const auto id = id_with_event();
  client.expect(RDMA_CM_EVENT_ADDR_RESOLVED);
}

TEST_F(CmEvents, ASignalInterruptsTheWait) {
  struct sigaction without_restart {};
  without_restart.sa_handler = [](int) {};
  sigaction(SIGUSR1, &without_restart, nullptr);
  rdma_cm_event* event = nullptr;
  Sleeper waiter([&] { EXPECT_ERRNO(rdma_get_cm_event(client.channel(), &event), EINTR); });

  // It may have been asleep on its way to the wait.
  EXPECT_TRUE(
      eventually([&] { return waiter.returned || pthread_kill(waiter.handle(), SIGUSR1); }));
  waiter.join();
}

TEST_F(CmEvents, DestroyingAnIdDiscardsItsWaitingEventsOnly) {
  auto first = id_with_event();
  first.reset();
  EXPECT_FALSE(client.readable());

  const auto second = id_with_event();
  id_with_event().reset();

  EXPECT_EQ(client.expect(RDMA_CM_EVENT_ADDR_RESOLVED).id, second.get());
  EXPECT_FALSE(client.readable());
}

TEST_F(CmEvents, DestroyingAnIdWaitsForItsEventsToBeAcknowledged) {
  auto id = id_with_event();
  rdma_cm_event* event = nullptr;
  MUST(rdma_get_cm_event(client.channel(), &event));

  Sleeper destroyer([&] { id.reset(); });
  EXPECT_FALSE(destroyer.returned);
  rdma_ack_cm_event(event);

  destroyer.join();
}

TEST_F(CmEvents, MigratingAnIdTakesItsWaitingEventsAlong) {
  const Side other;
  const auto id = id_with_event();

  MUST(rdma_migrate_id(id.get(), other.channel()));

  EXPECT_EQ(id->channel, other.channel());
  EXPECT_FALSE(client.readable());
  EXPECT_EQ(other.expect(RDMA_CM_EVENT_ADDR_RESOLVED).id, id.get());
  MUST(rdma_resolve_route(id.get(), 10'000));
  other.expect(RDMA_CM_EVENT_ROUTE_RESOLVED);
}

TEST_F(CmEvents, AnIdWithNoChannelWaitsForEachEventItself) {
  const auto id = client.new_id();
  MUST(rdma_migrate_id(id.get(), nullptr));

  MUST(rdma_resolve_addr(id.get(), nullptr, door.raw(), 10'000));
  EXPECT_EQ(id->event->event, RDMA_CM_EVENT_ADDR_RESOLVED);
  MUST(rdma_resolve_route(id.get(), 10'000));
  give_qp(id);
  listener.reset();

  EXPECT_ERRNO(rdma_connect(id.get(), nullptr), ECONNREFUSED);
  EXPECT_EQ(id->event->event, RDMA_CM_EVENT_REJECTED);
}

}  // namespace
}  // namespace softdpu::test
