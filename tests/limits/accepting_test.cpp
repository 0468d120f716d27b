// SPDX-License-Identifier: Apache-2.0
// The process that runs out is the one that is being connected to. Both must say so.

#include <list>

#include "processes.hpp"
#include "squeeze.hpp"
#include "support/doca_comch.hpp"
#include "support/rule_case.hpp"

#ifndef LIMITS_TEST_UBSAN  // which needs two descriptors to check a virtual call
namespace softdpu::test {
namespace {

/// Gives the exporter more room for each new importer, until one gets in. Returns what the others
/// were told.
std::string sweep_exporter(int resource, const std::string& cause) {
  const Exporter exporter;
  std::list<Importer> importers;  // they stay, so that the exporter frees nothing meanwhile
  std::string refusals;
  for (unsigned room = 0; room < 20; ++room) {
    const Importer& importer = importers.emplace_back();
    const std::string outcome =
        (Squeeze(resource, resource == RLIMIT_AS ? 4 * room : room, exporter.pid()),
         importer.write_to(exporter));
    if (outcome == went_well) return refusals;
    refusals += outcome;
    EXPECT_THAT(outcome, testing::StartsWith("DOCA_ERROR_CONNECTION_ABORTED"));
    EXPECT_THAT(outcome, HasSubstr("process " + std::to_string(exporter.pid()) + " cannot take"));
    EXPECT_THAT(outcome, HasSubstr(cause));
    EXPECT_THAT(exporter.news(), HasSubstr(cause));
    EXPECT_EQ(importer.write_to(exporter), went_well);
    EXPECT_EQ(exporter.news(), "written");
  }
  return "none got in";
}

TEST(Accepting, WithoutDescriptorsForTheSocketOrForWhatItBrings) {
  const std::string refusals = sweep_exporter(RLIMIT_NOFILE, "open files (RLIMIT_NOFILE is");
  EXPECT_THAT(refusals, HasSubstr("cannot accept a socket"));
  EXPECT_THAT(refusals, HasSubstr("cannot receive a descriptor"));
}

#ifndef LIMITS_TEST_SANITIZED  // a sanitizer ends the process when it gets no memory
TEST(Accepting, WithoutAddressSpace) {
  EXPECT_THAT(sweep_exporter(RLIMIT_AS, "RLIMIT_AS is"), HasSubstr("bytes of shared memory"));
}
#endif

RULE_CASE(ImportingFromAProcessWithNoDescriptorLeft, "fabric.peer-exhausted",
          .also = {"system.call-failed"}) {
  const Exporter exporter;
  const Importer importer;
  const Squeeze squeeze(RLIMIT_NOFILE, faulty ? 0 : 8, exporter.pid());
  EXPECT_EQ(importer.write_to(exporter) != went_well, faulty);
}

SOFTDPU_PEER(serves_without_descriptors) {
  ComchServer server;
  server.start();
  parent.signal();
  ASSERT_TRUE(server.await_events(3));
  EXPECT_EQ(server.events, (Words{"connected", "+1", "-1"}));
  EXPECT_THAT(take_reports(), HasSubstr("Too many open files"));
  parent.await();
  ComchProducer producer(server);
  EXPECT_NE(producer.send(1, producer.holding("too soon")), DOCA_ERROR_AGAIN);
  EXPECT_THAT(take_reports(), HasSubstr("the peer runs no consumer 1"));
  parent.meet();
  EXPECT_OK(producer.send(1, producer.holding("at last")));
  EXPECT_TRUE(producer.await_endings(1));
  parent.meet();
}

TEST(Accepting, AComchClientAndAConsumerStopAndCanStartAgain) {
  const Peer server(serves_without_descriptors);
  server.await();
  const auto start_in_vain = [&](const Engine& engine, doca_ctx* context) {
    const Squeeze squeeze(RLIMIT_NOFILE, 0, server.pid());
    EXPECT_EQ(doca_ctx_start(context), DOCA_ERROR_IN_PROGRESS);
    EXPECT_TRUE(engine.sleep_until([&] { return state_of(context) == DOCA_CTX_STATE_IDLE; }));
    EXPECT_THAT(take_reports(), HasSubstr("rule fabric.peer-exhausted"));
  };
  ComchClient client;
  start_in_vain(client.engine, client.context);
  client.connect();
  ComchConsumer consumer(client);
  start_in_vain(consumer.engine, consumer.context);
  server.signal();
  server.await();

  consumer.start();
  doca_buf* into = consumer.room(64);
  consumer.post(into);
  server.signal();
  ASSERT_TRUE(consumer.await_endings(1));
  EXPECT_EQ(text_of(into), "at last");
  server.meet();
}

}  // namespace
}  // namespace softdpu::test
#endif
