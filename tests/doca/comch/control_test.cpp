// SPDX-License-Identifier: Apache-2.0
#include <deque>

#include "connected.hpp"

namespace softdpu::test {
namespace {

TEST(Connecting, AClientRunsInALaterProgressCallWithNoCallByTheServer) {
  ComchServer server;
  ComchClient client;
  server.start();
  EXPECT_EQ(server.states, States({DOCA_CTX_STATE_RUNNING}));
  EXPECT_REFUSED(doca_comch_client_get_connection(client.client, &client.connection),
                 DOCA_ERROR_BAD_STATE, "comch.client-not-started");

  EXPECT_EQ(doca_ctx_start(client.context), DOCA_ERROR_IN_PROGRESS);
  EXPECT_OK(doca_comch_client_get_connection(client.client, &client.connection));
  EXPECT_EQ(doca_comch_connection_update_info(client.connection), DOCA_ERROR_CONNECTION_INPROGRESS);
  doca_comch_producer* early = nullptr;
  EXPECT_REFUSED(doca_comch_producer_create(client.connection, &early), DOCA_ERROR_BAD_STATE,
                 "comch.not-established");
  EXPECT_TRUE(client.await_state(DOCA_CTX_STATE_RUNNING));
  EXPECT_EQ(client.states, States({DOCA_CTX_STATE_STARTING, DOCA_CTX_STATE_RUNNING}));

  client.send("first");
  EXPECT_TRUE(server.engine.progress());
  EXPECT_EQ(server.events, Events({"connected"}));
  EXPECT_EQ(doca_comch_server_get_server_ctx(server.connection), server.server);
  EXPECT_EQ(doca_comch_client_get_client_ctx(server.connection), nullptr);
  EXPECT_EQ(doca_comch_server_get_server_ctx(client.connection), nullptr);
}

TEST(Connecting, AMessageNeverSharesAProgressCallWithTheClientsStart) {
  ComchServer server;
  ComchClient client;
  server.start();
  EXPECT_EQ(doca_ctx_start(client.context), DOCA_ERROR_IN_PROGRESS);
  ASSERT_TRUE(server.await_events(1));
  server.send("early");
  EXPECT_TRUE(client.await_state(DOCA_CTX_STATE_RUNNING));
  EXPECT_TRUE(client.events.empty());
  EXPECT_TRUE(client.await_events(1));
}

TEST(Connecting, AClientWithNoServerIsToldWhichExist) {
  ComchClient misnamed("tset service"), on_other_function("test/service", 1),
      on_dpu("test/service", 2);
  EXPECT_REFUSED(doca_ctx_start(misnamed.context), DOCA_ERROR_CONNECTION_ABORTED,
                 "comch.no-server");
  EXPECT_THAT(last_report(), HasSubstr("no server is running"));

  ComchServer server("test/service");
  server.start();
  for (const ComchClient* client : {&misnamed, &on_other_function, &on_dpu}) {
    EXPECT_REFUSED(doca_ctx_start(client->context), DOCA_ERROR_CONNECTION_ABORTED,
                   "comch.no-server");
    EXPECT_THAT(last_report(), HasSubstr("\"test/service\" for 0000:b1:00.0"));
    EXPECT_TRUE(client->states.empty());
  }
  EXPECT_THAT(last_report(), HasSubstr("a device of the DPU side"));
}

TEST(Connecting, ANameServesOneServerAtATime) {
  ComchServer first, second;
  first.start();
  EXPECT_REFUSED(doca_ctx_start(second.context), DOCA_ERROR_ALREADY_EXIST, "comch.name-taken");
  EXPECT_OK(doca_ctx_stop(first.context));
  second.start();
  ComchClient client;
  client.connect();
  EXPECT_TRUE(second.await_events(1));
}

TEST(Connecting, NamesDevicesAndHandlesAreChecked) {
  ComchServer server;
  ComchClient client;
  EXPECT_OK(doca_comch_cap_server_is_supported(doca_dev_as_devinfo(server.dev.get())));
  EXPECT_OK(doca_comch_cap_client_is_supported(doca_dev_as_devinfo(client.dev.get())));
  EXPECT_EQ(doca_comch_cap_server_is_supported(doca_dev_as_devinfo(client.dev.get())),
            DOCA_ERROR_NOT_SUPPORTED);
  EXPECT_EQ(doca_comch_cap_client_is_supported(doca_dev_as_devinfo(server.dev.get())),
            DOCA_ERROR_NOT_SUPPORTED);

  constexpr doca_error_t invalid = DOCA_ERROR_INVALID_VALUE;
  std::string name(capability(doca_comch_cap_get_max_name_len, client), '/');
  doca_comch_client* no_client = nullptr;
  doca_comch_server* no_server = nullptr;
  EXPECT_REFUSED(doca_comch_client_create(client.dev.get(), name.c_str(), &no_client), invalid,
                 "comch.bad-name");
  EXPECT_REFUSED(doca_comch_client_create(client.dev.get(), nullptr, &no_client), invalid,
                 "argument.null");
  EXPECT_REFUSED(doca_comch_server_create(server.dev.get(), nullptr, "x", &no_server), invalid,
                 "handle.null");
  EXPECT_REFUSED(doca_comch_server_create(client.dev.get(), server.rep.get(), "x", &no_server),
                 invalid, "comch.foreign-representor");
  EXPECT_REFUSED(
      doca_comch_server_set_max_msg_size(reinterpret_cast<doca_comch_server*>(client.client), 1),
      invalid, "handle.wrong-type");

  name.pop_back();
  ComchServer longest(name.c_str());
  longest.start();
  ComchClient(name.c_str()).connect();

  doca_dev* dev = nullptr;
  doca_dev_rep* rep = nullptr;
  EXPECT_OK(doca_comch_server_get_device(server.server, &dev));
  EXPECT_EQ(dev, server.dev.get());
  EXPECT_OK(doca_comch_server_get_device_rep(server.server, &rep));
  EXPECT_EQ(rep, server.rep.get());
  EXPECT_OK(doca_comch_client_get_device(client.client, &dev));
  EXPECT_EQ(dev, client.dev.get());
}

TEST(Connecting, SettingsStayWithinTheCapabilitiesAndMessagesWithinBothEnds) {
  ComchServer server;
  ComchClient client;
  constexpr doca_error_t invalid = DOCA_ERROR_INVALID_VALUE;
  const uint32_t longest = capability(doca_comch_cap_get_max_msg_size, client);
  const uint32_t deepest = capability(doca_comch_cap_get_max_recv_queue_size, client);
  const uint32_t most_tasks = capability(doca_comch_cap_get_max_send_tasks, client);
  EXPECT_REFUSED(doca_comch_client_set_max_msg_size(client.client, longest + 1), invalid,
                 "comch.bad-setting");
  EXPECT_REFUSED(doca_comch_server_set_recv_queue_size(server.server, deepest + 1), invalid,
                 "comch.bad-setting");
  EXPECT_REFUSED(doca_comch_client_set_recv_queue_size(client.client, 0), invalid,
                 "comch.bad-setting");
  EXPECT_REFUSED(doca_comch_client_task_send_set_conf(client.client, CallbackLog::succeeded,
                                                      CallbackLog::failed, most_tasks + 1),
                 invalid, "task.count");
  EXPECT_REFUSED(doca_comch_client_event_msg_recv_register(client.client, nullptr), invalid,
                 "argument.null");

  EXPECT_OK(doca_comch_server_set_max_msg_size(server.server, 100));
  EXPECT_OK(doca_comch_server_set_recv_queue_size(server.server, 10));
  EXPECT_OK(doca_comch_client_set_recv_queue_size(client.client, deepest));
  std::array<uint32_t, 4> got{};
  EXPECT_OK(doca_comch_server_get_max_msg_size(server.server, &got[0]));
  EXPECT_OK(doca_comch_server_get_recv_queue_size(server.server, &got[1]));
  EXPECT_OK(doca_comch_client_get_max_msg_size(client.client, &got[2]));
  EXPECT_OK(doca_comch_client_get_recv_queue_size(client.client, &got[3]));
  EXPECT_THAT(got, testing::ElementsAre(100, 10, longest, deepest));

  server.start();
  client.connect();
  ASSERT_TRUE(server.await_events(1));
  EXPECT_REFUSED(doca_comch_server_set_max_msg_size(server.server, 200), DOCA_ERROR_BAD_STATE,
                 "ctx.idle");
  EXPECT_REFUSED(doca_comch_client_task_send_set_conf(client.client, CallbackLog::succeeded,
                                                      CallbackLog::failed, 1),
                 DOCA_ERROR_BAD_STATE, "ctx.idle");
  EXPECT_REFUSED(doca_comch_server_destroy(server.server), DOCA_ERROR_IN_USE,
                 "comch.destroy-when-idle");

  const std::string text(101, 'x');
  doca_comch_task_send* task = nullptr;
  EXPECT_REFUSED(doca_comch_server_task_send_alloc_init(server.server, server.connection,
                                                        text.data(), 101, &task),
                 invalid, "comch.message-too-long");
  EXPECT_THAT(last_report(), testing::ContainsRegex("has 101 bytes; .* sends at most 100"));
  EXPECT_REFUSED(doca_comch_client_task_send_alloc_init(client.client, client.connection,
                                                        text.data(), 101, &task),
                 invalid, "comch.message-too-long");
  EXPECT_THAT(last_report(), HasSubstr("has 101 bytes; the peer takes at most 100"));
  EXPECT_REFUSED(doca_comch_client_task_send_alloc_init(client.client, server.connection,
                                                        text.data(), 1, &task),
                 invalid, "comch.foreign-connection");
  EXPECT_REFUSED(
      doca_comch_client_task_send_alloc_init(client.client, client.connection, nullptr, 1, &task),
      invalid, "argument.null");
}

using ControlPath = Connected;

TEST_F(ControlPath, MessagesKeepTheirBytesAndLeaveAtSubmit) {
  const Events sent{"", "x", patterned(33, 1), patterned(4080, 2)};
  for (const std::string& text : sent) client.send(text);
  ASSERT_TRUE(server.await_events(sent.size()));
  EXPECT_EQ(server.events, sent);
  server.send("reply");
  ASSERT_TRUE(client.await_events(1));
  EXPECT_EQ(client.events, Events({"reply"}));
  EXPECT_EQ(count_endings(client, DOCA_SUCCESS), sent.size());

  EXPECT_OK(doca_comch_connection_set_user_data(client.connection, {.u64 = 9}));
  EXPECT_EQ(doca_comch_connection_get_user_data(client.connection).u64, 9);
}

TEST_F(ControlPath, CountersAreSnapshots) {
  const auto counters = [&] {
    std::vector<uint64_t> values(4);
    for (int which = 1; which <= 4; ++which) {
      EXPECT_OK(doca_comch_connection_get_counter(server.connection, doca_comch_counter(which),
                                                  &values[which - 1]));
    }
    return values;
  };
  client.send("four");
  client.send("three");
  server.send("ab");
  ASSERT_TRUE(server.await_events(2));
  EXPECT_THAT(counters(), testing::ElementsAre(0, 0, 0, 0));
  EXPECT_OK(doca_comch_connection_update_info(server.connection));
  EXPECT_THAT(counters(), testing::ElementsAre(1, 2, 2, 9));
  uint64_t value = 0;
  EXPECT_REFUSED(
      doca_comch_connection_get_counter(server.connection, doca_comch_counter(0), &value),
      DOCA_ERROR_INVALID_VALUE, "comch.bad-counter");
}

TEST(Backlog, SendsWaitForASlowReaderAndAStopDrainsThemWithoutIt) {
  ComchServer server;
  ComchClient client;
  EXPECT_OK(doca_comch_server_set_recv_queue_size(server.server, 8));
  server.start();
  client.connect();
  Events expected{"connected"};
  const auto send_all = [&] {
    for (int count = 0; count < 1024; ++count)
      client.send(expected.emplace_back(patterned(500, expected.size())));
  };

  send_all();
  doca_comch_task_send* extra = nullptr;
  EXPECT_EQ(
      doca_comch_client_task_send_alloc_init(client.client, client.connection, "x", 1, &extra),
      DOCA_ERROR_NO_MEMORY);
  client.engine.drain();
  EXPECT_GT(tasks_in_flight(client.context), 0);
  ASSERT_TRUE(server.await_events(expected.size()));
  ASSERT_TRUE(client.engine.sleep_until([&] { return client.endings.size() == 1024; }));

  send_all();
  client.engine.stop(client.context);
  EXPECT_EQ(count_endings(client, DOCA_SUCCESS), 2048);
  expected.emplace_back("disconnected");
  ASSERT_TRUE(server.await_events(expected.size()));
  EXPECT_TRUE(server.events == expected);
}

TEST_F(ControlPath, AServerMayReplyAndStopInOneCallbackAndItsClientThenStops) {
  server.after_event = [&] {
    server.send("goodbye");
    EXPECT_EQ(doca_ctx_stop(server.context), DOCA_ERROR_IN_PROGRESS);
  };
  client.send("hello");
  EXPECT_TRUE(server.await_state(DOCA_CTX_STATE_IDLE));
  EXPECT_EQ(count_endings(server, DOCA_SUCCESS), 1);

  EXPECT_TRUE(client.await_state(DOCA_CTX_STATE_IDLE));
  EXPECT_EQ(client.events, Events({"goodbye"}));
  EXPECT_EQ(client.states, States({DOCA_CTX_STATE_STARTING, DOCA_CTX_STATE_RUNNING,
                                   DOCA_CTX_STATE_STOPPING, DOCA_CTX_STATE_IDLE}));

  server.after_event = {};
  server.start();
  client.connect();
  client.send("again");
  ASSERT_TRUE(server.await_events(3));
  EXPECT_EQ(server.events, Events({"hello", "connected", "again"}));
}

TEST_F(ControlPath, AnEndedConnectionFailsSendsAndMakesNoEndpoints) {
  doca_task* late = server.message("late");
  EXPECT_OK(doca_ctx_stop(client.context));
  server.send("unheard");
  ASSERT_TRUE(server.await_events(1));
  EXPECT_EQ(server.events, Events({"disconnected"}));
  EXPECT_EQ(count_endings(server, DOCA_ERROR_CONNECTION_RESET), 1);

  EXPECT_REFUSED(doca_task_submit(late), DOCA_ERROR_NOT_CONNECTED, "comch.disconnected");
  doca_task_free(late);
  EXPECT_EQ(doca_comch_connection_update_info(server.connection), DOCA_ERROR_CONNECTION_ABORTED);
  std::vector<char> memory(8);
  const Mmap mmap = started_mmap(server.dev.get(), memory);
  doca_comch_consumer* consumer = nullptr;
  EXPECT_REFUSED(doca_comch_consumer_create(server.connection, mmap.get(), &consumer),
                 DOCA_ERROR_BAD_STATE, "comch.not-established");
}

TEST_F(ControlPath, AServerTurnsASecondClientAwayInItsConnectCallback) {
  doca_comch_connection* first = server.connection;
  server.after_event = [&] {
    EXPECT_OK(doca_comch_server_disconnect(server.server, server.connection));
  };
  ComchClient second;
  second.connect();
  second.send("unwanted");
  ASSERT_TRUE(server.await_events(1));
  server.after_event = {};
  EXPECT_TRUE(second.await_state(DOCA_CTX_STATE_IDLE));

  client.send("still here");
  ASSERT_TRUE(server.await_events(2));
  EXPECT_EQ(server.events, Events({"connected", "still here"}));
  EXPECT_EQ(server.connection, first);
}

TEST(Backlog, DisconnectWaitsForEndpointsAndForUnsentMessages) {
  ComchServer server;
  ComchClient client;
  EXPECT_OK(doca_comch_client_set_recv_queue_size(client.client, 1));
  server.start();
  client.connect();
  ASSERT_TRUE(server.await_events(1));
  const auto disconnect = [&] {
    return doca_comch_server_disconnect(server.server, server.connection);
  };
  {
    const ComchProducer producer(server);
    EXPECT_REFUSED(disconnect(), DOCA_ERROR_IN_USE, "comch.connection-in-use");
  }
  for (int count = 0; count < 300; ++count) server.send("x");
  doca_task* cancelled = server.message("cancelled");
  EXPECT_OK(doca_task_submit(cancelled));
  doca_task_free(cancelled);
  EXPECT_EQ(take_broken_rule(), "task.freed-in-flight");
  EXPECT_EQ(disconnect(), DOCA_ERROR_AGAIN);

  ASSERT_TRUE(client.await_events(300));
  EXPECT_OK(disconnect());
  EXPECT_TRUE(client.await_state(DOCA_CTX_STATE_IDLE));
  EXPECT_TRUE(client.events == Events(300, "x"));
}

TEST_F(ControlPath, EachOfManyClientsGetsItsOwnAnswers) {
  server.after_event = [&] {
    if (server.events.back() != "connected") server.send("for " + server.events.back());
  };
  std::deque<ComchClient> clients(40);
  for (size_t index = 0; index < clients.size(); ++index) {
    clients[index].connect();
    clients[index].send(std::to_string(index));
  }
  ASSERT_TRUE(server.await_events(2 * clients.size()));
  server.after_event = {};
  for (size_t index = 0; index < clients.size(); ++index) {
    ASSERT_TRUE(clients[index].await_events(1));
    EXPECT_EQ(clients[index].events, Events({"for " + std::to_string(index)}));
  }
}

}  // namespace
}  // namespace softdpu::test
