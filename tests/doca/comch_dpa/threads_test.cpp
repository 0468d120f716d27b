// SPDX-License-Identifier: Apache-2.0
#include "fixture.hpp"
#include "support/peer.hpp"

namespace softdpu::test {
namespace {

/// Ends on the DPA, and a thread that sends back to consumer 1 whatever reaches them.
struct Reflector {
  Reflector(Card& on, OwnedConsumer in, OwnedProducer out)
      : card(on), inbox(card), consumer(std::move(in), inbox), producer(std::move(out), card.dpa) {
    card.steps.completion = inbox.handle;
    card.steps.consumer = consumer.handle;
    card.steps.producer = producer.handle;
    card.steps.reply_to = 1;
    consumer.post(8);
    card.run_thread();
  }
  ~Reflector() { card.thread.reset(); }

  Card& card;
  Inbox inbox;
  KernelConsumer consumer;
  KernelProducer producer;
};

/// In bursts of 1 to 8, sleeping for each reply; every other burst's receives are posted late.
void expect_reflections(HostProducer& producer, HostConsumer& consumer) {
  for (int burst = 0; burst < 400; ++burst) {
    const int size = burst / 2 % 8 + 1;
    const auto text = [&](int number) { return std::to_string(burst * 8 + number); };
    for (int number = 0; number < size; ++number) {
      if (burst % 2 == 0) consumer.post();
      ASSERT_OK(producer.send(1, text(number)));
    }
    for (int number = 0; number < size; ++number) {
      if (burst % 2 != 0) consumer.post();
      ASSERT_EQ(consumer.take().immediate, text(number));
    }
  }
}

TEST(KernelThreads, NoWakeUpIsLostOrSpuriousAndAllSleepAfterwards) {
  Card card(reflecting_thread);
  const MsgQ down = card.msgq(nullptr, card.dpa), up = card.msgq(card.dpa, nullptr);
  HostProducer producer(producer_of(down));
  HostConsumer consumer(consumer_of(up));
  const Reflector reflector(card, consumer_of(down), producer_of(up));

  expect_reflections(producer, consumer);

  EXPECT_EQ(card.activations(), 0) << "the thread counts only those that found no message";
  const OtherThreads before = OtherThreads::look("dpa-");
  std::this_thread::sleep_for(std::chrono::milliseconds(100));  // the time that is observed
  EXPECT_GT(before.switches, 0);
  EXPECT_EQ(OtherThreads::look("dpa-").switches, before.switches);
}

TEST(KernelThreads, AMessageStaysReadableWhenAllAroundItIsDestroyed) {
  Card card(holding_thread);
  {
    const MsgQ queue = card.msgq(nullptr, card.dpa);
    const Inbox inbox(card);
    const KernelConsumer consumer(consumer_of(queue), inbox);
    card.steps.completion = inbox.handle;
    card.run_thread();
    consumer.post(1);
    EXPECT_OK(HostProducer(producer_of(queue)).send(1, "outlives its queue"));
    await_value(card.entered.get(), 1);
  }
  EXPECT_OK(doca_sync_event_update_set(card.gate.get(), 1));
  await_value(card.entered.get(), 2);
  EXPECT_EQ(std::string(card.steps.held.bytes, card.steps.held.length), "outlives its queue");
}

TEST(KernelThreads, DestroyingTheEndsUnderABusyKernelOnlyFaultsIt) {
  for (int round = 0; round < 10; ++round) {
    Card card(circling_thread);
    {
      const MsgQ queue = card.msgq(card.dpa, card.dpa);
      const Inbox inbox(card);
      const KernelConsumer consumer(consumer_of(queue), inbox);
      const KernelProducer producer(producer_of(queue), card.dpa);
      card.steps = {inbox.handle, consumer.handle, producer.handle, 1, card.steps.entered};
      consumer.post(4);
      for (int count = 0; count < 4; ++count) producer.send(1, "round and round", unreported);
      card.run_thread();
      await_value(card.entered.get(), 50 + round);
    }
    ASSERT_TRUE(eventually([&] { return doca_dpa_peek_at_last_error(card.dpa) != DOCA_SUCCESS; }));
    card.thread.reset();
    EXPECT_EQ(take_broken_rule(), "handle.destroyed");
  }
}

/// The DPU side: its kernel reflects the host's messages, until the process is killed.
SOFTDPU_PEER(reflecting_server) {
  ComchServer server;
  server.start();
  parent.signal();
  ASSERT_TRUE(server.await_events(1));
  Card card(reflecting_thread, 2);
  std::vector<char> unused(64);
  const Mmap mmap = started_mmap(server.dev.get(), unused, pci_access);
  const Reflector reflector(
      card, created<OwnedConsumer>(doca_comch_consumer_create, server.connection, mmap.get()),
      created<OwnedProducer>(doca_comch_producer_create, server.connection));
  parent.signal();
  parent.await();
}

struct AcrossProcesses : testing::Test {
  AcrossProcesses() {
    peer.await();
    client.connect();
    peer.await();
  }

  OwnedConsumer new_consumer() const {
    return created<OwnedConsumer>(doca_comch_consumer_create, client.connection, mmap.get());
  }
  OwnedProducer new_producer() const {
    return created<OwnedProducer>(doca_comch_producer_create, client.connection);
  }

  Peer peer{reflecting_server};
  ComchClient client;
  std::vector<char> unused = std::vector<char>(64);
  Mmap mmap = started_mmap(client.dev.get(), unused, pci_access);
};

TEST_F(AcrossProcesses, AKernelOnTheDpuAnswersTheHostsCpu) {
  EXPECT_TRUE(client.await_events(1));
  EXPECT_THAT(client.events, ElementsAre("+1"));
  HostConsumer consumer(new_consumer(), DOCA_ERROR_IN_PROGRESS);
  HostProducer producer(new_producer());
  expect_reflections(producer, consumer);
  peer.kill();
}

TEST_F(AcrossProcesses, KernelsTalkAndASendFailsWhenItsPeerDies) {
  const Card card;
  Inbox inbox(card);
  const KernelConsumer consumer(new_consumer(), inbox);
  KernelProducer producer(new_producer(), card.dpa);
  consumer.post(2);
  producer.send(1, "there and back");
  EXPECT_EQ(inbox.take().immediate, "there and back");
  EXPECT_EQ(producer.result().type, DOCA_DPA_DEV_COMP_SEND);

  peer.stop();
  producer.send(1, "never taken", unreported);
  peer.kill();
  EXPECT_EQ(producer.result().type, DOCA_DPA_DEV_COMP_SEND_ERR);
  EXPECT_TRUE(producer.finds_empty(1));
  consumer.post(1);
  EXPECT_EQ(inbox.try_read(), 0);
}

TEST(EchoExample, ShowsAndVerifiesItsAnswers) {
  for (const char* side : {"SOFTDPU_SIDE=host", "SOFTDPU_SIDE=dpu"}) {
    const Outcome outcome = run({ECHO_EXAMPLE}, {side});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "");
    EXPECT_THAT(outcome.out, HasSubstr("5     23  \"That is all|lla si tahT\"\n"));
    EXPECT_THAT(outcome.out, testing::EndsWith("6 of 6 answers were right\n"));
  }
}

TEST(EchoExample, TakesTextsThatFitARequest) {
  EXPECT_THAT(run({ECHO_EXAMPLE, "", std::string(24, 'x')}).out, HasSubstr("2 of 2 answers"));
  const Outcome outcome = run({ECHO_EXAMPLE, std::string(25, 'x')});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("has 25 bytes; a request holds 24"));
}

TEST(KernelThreads, AProducerMayStopWhileItsThreadReadsCompletions) {
  constexpr uint32_t burst = 800;
  Card card(reaping_thread);
  const MsgQ queue = card.msgq(card.dpa, nullptr);
  HostConsumer consumer(consumer_of(queue));
  KernelProducer producer(producer_of(queue), card.dpa, 1024, card.thread.get());
  card.steps.completion = dpa_handle(producer.completion.get());
  card.run_thread();
  for (size_t posted = 0, round = 0; round < 100; ++round) {
    for (; posted < consumer.received.size() + burst; ++posted) consumer.post();
    rpc(card.dpa, send_burst, producer.handle, consumer.id, burst);
    ASSERT_OK(doca_ctx_stop(producer.context));
    ASSERT_OK(doca_ctx_start(producer.context));
    ASSERT_OK(doca_comch_producer_get_dpa_handle(producer.owned.get(), &producer.handle));
    consumer.engine.drain();
  }
  EXPECT_FALSE(consumer.received.empty());
  EXPECT_OK(doca_dpa_peek_at_last_error(card.dpa));
  card.thread.reset();
}

}  // namespace
}  // namespace softdpu::test
