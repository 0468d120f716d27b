// SPDX-License-Identifier: Apache-2.0
// The rules for Comch servers, clients and their messages.

#include "doca/comch/connected.hpp"
#include "rules/network/twins.hpp"

namespace softdpu::test {
namespace {

using OwnedClient = Held<doca_comch_client, doca_comch_client_destroy>;
using OwnedServer = Held<doca_comch_server, doca_comch_server_destroy>;

RULE_CASE(LeavingNoRoomForANamesTerminator, "comch.bad-name") {
  const ComchEnd host(0);
  const uint32_t most = capability(doca_comch_cap_get_max_name_len, host);
  const std::string name(faulty ? most : most - 1, 'n');
  doca_comch_client* made = nullptr;
  EXPECT_EQ(doca_comch_client_create(host.dev.get(), name.c_str(), &made),
            if_faulty(DOCA_ERROR_INVALID_VALUE));
  const OwnedClient client(made);
}

RULE_CASE(ServingWithAnotherDevicesRepresentor, "comch.foreign-representor") {
  const Dev own = open_device_of_both_sides(2), other = open_device(3);
  const DevRep representor = open_representor(faulty ? other.get() : own.get());
  doca_comch_server* made = nullptr;
  EXPECT_EQ(doca_comch_server_create(own.get(), representor.get(), "service", &made),
            if_faulty(DOCA_ERROR_INVALID_VALUE));
  const OwnedServer server(made);
}

RULE_CASE(AskingForAPageOfMessage, "comch.bad-setting", .says = {"a message size of 4096"}) {
  const ComchClient client;
  const uint32_t most = capability(doca_comch_cap_get_max_msg_size, client);
  EXPECT_EQ(doca_comch_client_set_max_msg_size(client.client, faulty ? 4096 : most),
            if_faulty(DOCA_ERROR_INVALID_VALUE));
}

RULE_CASE(StartingTwoServersOfOneName, "comch.name-taken", .says = {"\"storage\""}) {
  const ComchServer first("storage"), second(faulty ? "storage" : "telemetry");
  first.start();
  EXPECT_EQ(doca_ctx_start(second.context), if_faulty(DOCA_ERROR_ALREADY_EXIST));
}

RULE_CASE(MisspellingTheServersName, "comch.no-server", .says = {"\"storage\""}) {
  const ComchServer server("storage");
  const ComchClient client(faulty ? "Storage" : "storage");
  server.start();
  EXPECT_EQ(doca_ctx_start(client.context),
            faulty ? DOCA_ERROR_CONNECTION_ABORTED : DOCA_ERROR_IN_PROGRESS);
}

RULE_CASE(ConnectingOneClientTooMany, "comch.refused") {
  limit_card("comch_max_clients: 1");
  ComchServer server;
  ComchClient first, second;
  server.start();
  first.connect();
  if (!faulty) {
    first.engine.stop(first.context);
    ASSERT_TRUE(server.await_events(2));
    ASSERT_OK(doca_comch_server_disconnect(server.server, server.connection));
  }
  ASSERT_EQ(doca_ctx_start(second.context), DOCA_ERROR_IN_PROGRESS);
  EXPECT_TRUE(second.await_state(faulty ? DOCA_CTX_STATE_IDLE : DOCA_CTX_STATE_RUNNING));
}

SOFTDPU_PEER(hasty_client) {
  ComchClient client;
  client.connect();
  const bool skips_teardown = parent.receive<bool>();
  if (skips_teardown) _exit(0);
}

RULE_CASE(ExitingWithoutStoppingTheClient, "comch.peer-ended") {
  ComchServer server;
  server.start();
  const Peer client(hasty_client);
  ASSERT_TRUE(server.await_events(1));
  client.send(faulty);
  ASSERT_TRUE(server.await_events(2));
  EXPECT_EQ(server.events, Events({"connected", "disconnected"}));
}

RULE_CASE(DestroyingARunningServer, "comch.destroy-when-idle") {
  const ComchServer server;  // which stops before it is destroyed
  server.start();
  if (faulty) {
    EXPECT_EQ(doca_comch_server_destroy(server.server), DOCA_ERROR_IN_USE);
  }
}

RULE_CASE(AskingAnIdleClientForItsConnection, "comch.client-not-started") {
  const ComchServer server;
  ComchClient client;
  server.start();
  if (!faulty) client.connect();
  EXPECT_EQ(doca_comch_client_get_connection(client.client, &client.connection),
            if_faulty(DOCA_ERROR_BAD_STATE));
}

RULE_CASE_F(Connected, GivingAServerItsClientsConnection, "comch.foreign-connection") {
  EXPECT_EQ(
      doca_comch_server_disconnect(server.server, faulty ? client.connection : server.connection),
      if_faulty(DOCA_ERROR_INVALID_VALUE));
}

RULE_CASE(MakingAProducerWhileStillConnecting, "comch.not-established",
          .says = {"is still connecting"}) {
  const ComchServer server;
  ComchClient client;
  server.start();
  ASSERT_EQ(doca_ctx_start(client.context), DOCA_ERROR_IN_PROGRESS);
  if (!faulty) {
    ASSERT_TRUE(client.await_state(DOCA_CTX_STATE_RUNNING));
  }
  ASSERT_OK(doca_comch_client_get_connection(client.client, &client.connection));
  doca_comch_producer* made = nullptr;
  EXPECT_EQ(doca_comch_producer_create(client.connection, &made), if_faulty(DOCA_ERROR_BAD_STATE));
  const Held<doca_comch_producer, doca_comch_producer_destroy> producer(made);
}

RULE_CASE_F(Connected, ReplyingAfterTheDisconnectionEvent, "comch.disconnected") {
  doca_task* reply = server.message("reply");
  client.engine.stop(client.context);
  ASSERT_TRUE(server.await_events(1));
  if (faulty) {
    EXPECT_EQ(doca_task_submit(reply), DOCA_ERROR_NOT_CONNECTED);
  }
  doca_task_free(reply);
}

RULE_CASE_F(Connected, DisconnectingUnderAProducer, "comch.connection-in-use") {
  std::optional<ComchProducer> producer(server);
  if (!faulty) producer.reset();
  EXPECT_EQ(doca_comch_server_disconnect(server.server, server.connection),
            if_faulty(DOCA_ERROR_IN_USE));
}

RULE_CASE(SendingMoreThanTheServerTakes, "comch.message-too-long",
          .says = {"the peer takes at most 64"}) {
  const ComchServer server;
  ComchClient client;
  ASSERT_OK(doca_comch_server_set_max_msg_size(server.server, faulty ? 64 : 100));
  server.start();
  client.connect();
  const std::string text(100, 'x');
  doca_comch_task_send* task = nullptr;
  EXPECT_EQ(doca_comch_client_task_send_alloc_init(client.client, client.connection, text.data(),
                                                   text.size(), &task),
            if_faulty(DOCA_ERROR_INVALID_VALUE));
  if (task) doca_task_free(doca_comch_task_send_as_task(task));
}

RULE_CASE_F(Connected, ReadingACounterThatDoesNotExist, "comch.bad-counter") {
  const auto which = static_cast<doca_comch_counter>(faulty ? 0 : DOCA_COMCH_COUNTER_SENT_BYTES);
  uint64_t value = 0;
  ASSERT_OK(doca_comch_connection_update_info(client.connection));
  EXPECT_EQ(doca_comch_connection_get_counter(client.connection, which, &value),
            if_faulty(DOCA_ERROR_INVALID_VALUE));
}

RULE_CASE_F(Connected, DisconnectingBeforeAStoppedProducerIsDestroyed, "comch.endpoints-remain",
            .says = {"Comch producer #1"}) {
  std::optional<ComchProducer> producer(server);
  producer->engine.stop(producer->context);
  if (!faulty) producer.reset();
  EXPECT_OK(doca_comch_server_disconnect(server.server, server.connection));
}

RULE_CASE_F(Connected, ReceivingIntoAnMmapWithoutPciRights, "comch.mmap-without-pci") {
  std::vector<char> memory(64);
  const Mmap mmap = started_mmap(server.dev.get(), memory, faulty ? local_access : pci_access);
  const ComchConsumer consumer(server, 64, mmap.get());
}

RULE_CASE(ServingTheFirstRepresentorOfABlueField3, "comch.uplink-representor") {
  if (faulty) setenv("SOFTDPU_CARD", "bf3", 1);
  const ComchServer server;
}

RULE_CASE_F(Connected, WatchingAConsumerStartWithoutProgress, "ctx.needs-progress",
            .environment = {"SOFTDPU_STALL_AFTER=0.05"}) {
  const ComchConsumer consumer(server);
  ASSERT_EQ(doca_ctx_start(consumer.context), DOCA_ERROR_IN_PROGRESS);
  EXPECT_TRUE(eventually([&] {
    if (!faulty) consumer.engine.progress();
    return state_of(consumer.context) == DOCA_CTX_STATE_RUNNING ||
           was_reported("ctx.needs-progress");
  }));
}

}  // namespace
}  // namespace softdpu::test
