// SPDX-License-Identifier: Apache-2.0
#include "connected.hpp"
#include "support/command.hpp"
#include "support/peer.hpp"

namespace softdpu::test {
namespace {

constexpr size_t posted = 8, delivered = 3, long_message = 1 << 20;

/// Starts a consumer with receives that nothing fills, completes some sends of each kind, and
/// waits to be killed.
template <class End>
void act_and_await_death(End& end, const Wire& parent) {
  ComchConsumer consumer(end, posted * long_message);
  consumer.start();
  for (size_t count = 0; count < posted; ++count) consumer.post(consumer.room(long_message));
  ComchProducer producer(end);
  const auto target = parent.receive<uint32_t>();
  for (size_t count = 0; count < delivered; ++count) {
    EXPECT_OK(producer.send(target, producer.holding("data " + std::to_string(count))));
    end.send("word " + std::to_string(count));
  }
  EXPECT_TRUE(producer.await_endings(delivered));
  end.engine.drain();
  parent.send(count_endings(producer, DOCA_SUCCESS) + count_endings(end, DOCA_SUCCESS));
  parent.await();
}

SOFTDPU_PEER(doomed_client) {
  ComchClient client;
  client.connect();
  act_and_await_death(client, parent);
}

SOFTDPU_PEER(doomed_server) {
  ComchServer server;
  server.start();
  parent.signal();
  EXPECT_TRUE(server.await_events(1));
  act_and_await_death(server, parent);
}

/// Kills the peer with our sends and receives in flight, while we are not making progress.
void expect_every_task_to_end_once(const ComchEnd& end, Peer& peer) {
  ComchConsumer consumer(end);
  consumer.start();
  for (size_t count = 0; count < posted; ++count) consumer.post(consumer.room(16));
  peer.send(consumer.id);
  ASSERT_EQ(peer.receive<size_t>(), 2 * delivered);

  ComchProducer producer(end, 2 * long_message);
  const doca_buf* source = producer.holding(std::string(long_message, 'x'));
  peer.stop();
  for (size_t count = 0; count < posted; ++count) EXPECT_OK(producer.send(1, source));
  peer.kill();

  ASSERT_TRUE(producer.await_endings(posted));
  EXPECT_EQ(producer.engine.drain(), 0);
  EXPECT_EQ(count_endings(producer, DOCA_ERROR_CONNECTION_RESET), posted);
  EXPECT_REFUSED(producer.send(1, source), DOCA_ERROR_NOT_CONNECTED, "comch.disconnected");

  ASSERT_TRUE(consumer.engine.sleep_until(
      [&] { return state_of(consumer.context) == DOCA_CTX_STATE_IDLE; }));
  EXPECT_EQ(count_endings(consumer, DOCA_SUCCESS), delivered);
  EXPECT_EQ(count_endings(consumer, DOCA_ERROR_CONNECTION_RESET), posted - delivered);
  for (size_t count = 0; count < delivered; ++count) {
    EXPECT_EQ(text_of(consumer.bufs[count].get()), "data " + std::to_string(count));
  }
}

TEST(TwoProcesses, AServerLearnsThatItsClientWasKilledAndLosesNothing) {
  ComchServer server;
  server.start();
  Peer peer(doomed_client);
  ASSERT_TRUE(server.await_events(1));
  expect_every_task_to_end_once(server, peer);
  ASSERT_TRUE(server.await_events(7));
  EXPECT_EQ(server.events,
            Events({"connected", "+1", "word 0", "word 1", "word 2", "-1", "disconnected"}));
  EXPECT_EQ(take_broken_rule(), "comch.peer-ended");
}

TEST(TwoProcesses, AClientStopsWhenItsServerIsKilledAndTheNameIsFreeAgain) {
  ComchClient client;
  Peer peer(doomed_server);
  peer.await();
  client.connect();
  expect_every_task_to_end_once(client, peer);
  ASSERT_TRUE(client.await_state(DOCA_CTX_STATE_IDLE));
  EXPECT_EQ(client.events, Events({"+1", "word 0", "word 1", "word 2", "-1"}));
  EXPECT_EQ(take_broken_rule(), "comch.peer-ended");
  ComchServer().start();
}

SOFTDPU_PEER(passive_receiver) {
  ComchClient client;
  client.connect();
  ComchConsumer consumer(client, 2 * long_message);
  consumer.start();
  doca_buf* room = consumer.room(long_message);
  consumer.post(room);
  parent.meet();
  EXPECT_EQ(consumer.engine.drain(), 1);
  EXPECT_EQ(text_of(room), "second");
}

TEST(TwoProcesses, ASendFreedHalfWayGivesItsReceiveToTheNextAndAStoppedPeerIsNotDead) {
  ComchServer server;
  server.start();
  Peer peer(passive_receiver);
  peer.await();
  ASSERT_TRUE(server.await_events(2));
  ComchProducer producer(server, 2 * long_message);

  peer.stop();
  doca_task* first = producer.message(1, producer.holding(std::string(long_message, 'x')));
  EXPECT_OK(doca_task_submit(first));
  doca_task_free(first);
  EXPECT_EQ(take_broken_rule(), "task.freed-in-flight");
  EXPECT_OK(producer.send(1, producer.holding("second")));
  ComchConsumer(server).start();
  EXPECT_EQ(producer.engine.drain(), 0);

  peer.resume();
  ASSERT_TRUE(producer.await_endings(1));
  EXPECT_OK(producer.endings[0].status);
  peer.signal();
}

constexpr size_t rallies = 1000;

/// Sleeps on the notification handle for every message and every completion.
void rally(const ComchEnd& end, bool serving, const Wire& other) {
  ComchConsumer consumer(end);
  ComchProducer producer(end);
  consumer.start();
  for (size_t count = 0; count < rallies; ++count) consumer.post(nullptr);
  other.meet();
  for (size_t count = 1; count <= rallies; ++count) {
    if (!serving) {
      ASSERT_TRUE(consumer.await_endings(count));
    }
    EXPECT_OK(producer.send(1, nullptr));
    ASSERT_TRUE(producer.await_endings(count));
    ASSERT_TRUE(consumer.await_endings(count));
  }
  EXPECT_EQ(count_endings(consumer, DOCA_SUCCESS), rallies);
  other.meet();
}

SOFTDPU_PEER(rally_client) {
  ComchClient client;
  client.connect();
  rally(client, false, parent);
}

TEST(TwoProcesses, SleepingProducersAndConsumersMissNoWakeUp) {
  ComchServer server;
  server.start();
  const Peer peer(rally_client);
  ASSERT_TRUE(server.await_events(1));
  rally(server, true, peer);
}

SOFTDPU_PEER(small_server) {
  ComchServer server;
  ComchClient first, second;
  EXPECT_EQ(capability(doca_comch_cap_get_max_clients, server), 1);
  server.start();
  first.connect();
  EXPECT_EQ(doca_ctx_start(second.context), DOCA_ERROR_IN_PROGRESS);
  EXPECT_TRUE(second.await_state(DOCA_CTX_STATE_IDLE));
  EXPECT_EQ(take_broken_rule(), "comch.refused");

  ComchProducer producer(first);
  doca_comch_producer* extra = nullptr;
  EXPECT_REFUSED(doca_comch_producer_create(first.connection, &extra), DOCA_ERROR_NO_MEMORY,
                 "comch.too-many-endpoints");
  EXPECT_REFUSED(producer.send(1, producer.holding("12345")), DOCA_ERROR_INVALID_VALUE,
                 "comch.buffer-too-big");
  EXPECT_THAT(last_report(), HasSubstr("has 5 bytes; the limit is 4"));
}

TEST(Limits, TheProfilesLimitsAreEnforced) {
  const std::string profile = write_file(scratch() / "small.yaml",
                                         "version: 1\nlimits:\n  comch_max_clients: 1\n  "
                                         "comch_max_producers: 1\n  comch_max_buffer_size: 4\n");
  EXPECT_EQ(Peer(small_server, {"SOFTDPU_PROFILE=" + profile}).join(), 0);
}

TEST(Example, TheStreamedFileIsVerifiedAndStored) {
  for (const size_t size : {0, 5'000'001}) {
    const std::string bytes = patterned(size, 1);
    const std::string source = write_file(scratch() / "source", bytes), copy = scratch() / "copy";
    Command receiver({COMCH_STREAM, "receive", copy}, {"SOFTDPU_SIDE=dpu"});
    ASSERT_TRUE(eventually([&] { return receiver.output().find("Waiting") != std::string::npos; }));
    const Outcome sent = run({COMCH_STREAM, "send", source}, {"SOFTDPU_SIDE=host"});
    ASSERT_EQ(sent.status, 0) << sent.err;
    const Outcome received = receiver.wait();
    EXPECT_EQ(received.status, 0) << received.err;
    EXPECT_THAT(sent.out, HasSubstr("The DPU verified " + std::to_string(size) + " bytes"));
    EXPECT_THAT(received.out, HasSubstr("100%"));
    EXPECT_TRUE(read_file(copy) == bytes);
  }
}

}  // namespace
}  // namespace softdpu::test
