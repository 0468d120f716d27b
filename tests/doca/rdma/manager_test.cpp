// SPDX-License-Identifier: Apache-2.0
// Connections made through rdma_cm, by softdpu or by the program itself.

#include "doca/rdma/endpoint.hpp"
#include "support/confinement.hpp"

namespace softdpu::test {
namespace {

struct AddrParams {
  explicit AddrParams(doca_rdma_addr* address) {
    const char* chars = "";
    EXPECT_OK(doca_rdma_addr_get_params(address, &type, &chars, &port));
    text = chars;
  }
  doca_rdma_addr_type type{};
  std::string text;
  uint16_t port = 0;
};

/// Notes each connection callback, with the number of tasks that had ended by then.
class ManagedEndpoint : public Endpoint {
 public:
  ManagedEndpoint() {
    EXPECT_OK(doca_rdma_set_connection_state_callbacks(
        rdma,
        [](doca_rdma_connection* which, doca_data self) { note(self, "request", which, no_data); },
        [](auto* which, doca_data data, doca_data self) { note(self, "established", which, data); },
        [](auto* which, doca_data data, doca_data self) { note(self, "failure", which, data); },
        [](auto* which, doca_data data, doca_data self) { note(self, "left", which, data); }));
  }
  ~ManagedEndpoint() { engine.stop(context()); }  // while `server` exists

  void call(uint16_t port) {
    if (!server) server = new_addr(other_end(ipv4_text(dev.get())), port);
    EXPECT_OK(doca_rdma_connect_to_addr(rdma, server.get(), {.u64 = 77}));
  }
  void accept() const { EXPECT_OK(doca_rdma_connection_accept(connection, nullptr, 0)); }

  /// The next callback. It sleeps meanwhile, unless it has `other` to keep going too.
  std::string hear(const Endpoint* other = nullptr) {
    const auto heard = [&] { return events.size() > heard_; };
    const bool in_time = other ? engine.run_until([&] { return other->engine.progress(), heard(); })
                               : engine.sleep_until(heard);
    return in_time ? events[heard_++] : "nothing";
  }

  std::vector<std::string> events;
  std::function<void()> on_event;
  uint64_t connection_data = 0;
  size_t tasks_before_event = 0;
  Addr server;

 private:
  static void note(doca_data log, const char* event, doca_rdma_connection* which, doca_data data) {
    auto& self = *static_cast<ManagedEndpoint*>(static_cast<CallbackLog*>(log.ptr));
    self.events.emplace_back(event);
    self.connection = which;
    self.connection_data = data.u64;
    self.tasks_before_event = self.endings.size();
    if (self.on_event) self.on_event();
  }

  size_t heard_ = 0;
};

class RdmaManager : public testing::Test {
 protected:
  RdmaManager() {
    server.start();
    client.start();
    EXPECT_OK(doca_rdma_start_listen_to_port(server.rdma, port));
  }
  void request() {
    client.call(port);
    ASSERT_EQ(server.hear(&client), "request");
  }
  void establish() {
    request();
    server.accept();
    EXPECT_EQ(client.hear(), "established");
    EXPECT_EQ(server.hear(), "established");
  }

  const uint16_t port = own_port();
  ManagedEndpoint server, client;
};

TEST(RdmaAddress, KeepsWhatItWasGivenAndRefusesTextOfAnotherForm) {
  for (const auto& [type, text] :
       {std::pair{DOCA_RDMA_ADDR_TYPE_IPv4, "192.0.2.1"},
        {DOCA_RDMA_ADDR_TYPE_IPv6, "2001:DB8::1"},
        {DOCA_RDMA_ADDR_TYPE_GID, "0000:0000:0000:0000:0000:ffff:c000:0201"}}) {
    const AddrParams kept(new_addr(text, 4420, type).get());
    EXPECT_EQ(kept.type, type);
    EXPECT_EQ(kept.text, text);
    EXPECT_EQ(kept.port, 4420);
  }
  doca_rdma_addr* address = nullptr;
  for (const char* text : {"", "localhost", "192.0.2", "::1"}) {
    EXPECT_REFUSED(doca_rdma_addr_create(DOCA_RDMA_ADDR_TYPE_IPv4, text, 1, &address),
                   DOCA_ERROR_INVALID_VALUE, "rdma.bad-address");
  }
  EXPECT_REFUSED(doca_rdma_addr_create(DOCA_RDMA_ADDR_TYPE_GID, nullptr, 1, &address),
                 DOCA_ERROR_INVALID_VALUE, "argument.null");
}

TEST(RdmaManagerSetUp, ItNeedsARunningContextWithCallbacks) {
  Endpoint end;
  const Addr address = new_addr(ipv4_text(end.dev.get()), own_port());
  EXPECT_REFUSED(
      doca_rdma_set_connection_state_callbacks(end.rdma, nullptr, nullptr, nullptr, nullptr),
      DOCA_ERROR_INVALID_VALUE, "argument.null");
  for (const char* rule : {"ctx.running", "rdma.no-connection-callbacks"}) {
    EXPECT_REFUSED(doca_rdma_start_listen_to_port(end.rdma, own_port()), DOCA_ERROR_BAD_STATE,
                   rule);
    EXPECT_REFUSED(doca_rdma_connect_to_addr(end.rdma, address.get(), no_data),
                   DOCA_ERROR_BAD_STATE, rule);
    if (end.states.empty()) end.start();
  }
}

TEST_F(RdmaManager, BothSidesLearnOfTheConnectionWithTheirOwnDataAndAddress) {
  request();
  std::array<char, 4> greeting{"hey"};
  EXPECT_OK(doca_rdma_connection_accept(server.connection, greeting.data(), greeting.size()));
  EXPECT_OK(doca_rdma_connection_set_user_data(server.connection, {.u64 = 5}));
  EXPECT_REFUSED(doca_rdma_connection_accept(server.connection, nullptr, 0), DOCA_ERROR_BAD_STATE,
                 "rdma.connection-state");
  EXPECT_EQ(client.hear(), "established");
  EXPECT_EQ(server.hear(), "established");

  EXPECT_EQ(client.connection_data, 77U);
  EXPECT_EQ(server.connection_data, 5U);
  doca_rdma_addr* address = nullptr;
  EXPECT_OK(doca_rdma_connection_get_addr(client.connection, &address));
  EXPECT_EQ(address, client.server.get());
  EXPECT_REFUSED(doca_rdma_addr_destroy(address), DOCA_ERROR_BAD_STATE, "rdma.address-in-use");
  EXPECT_OK(doca_rdma_connection_get_addr(server.connection, &address));
  EXPECT_EQ(AddrParams(address).text, ipv4_text(client.dev.get()));
  EXPECT_REFUSED(doca_rdma_addr_destroy(address), DOCA_ERROR_BAD_STATE, "rdma.address-in-use");
}

TEST_F(RdmaManager, AServerMayBeCalledByItsGid) {
  client.server = new_addr("::ffff:" + ipv4_text(server.dev.get()), port, DOCA_RDMA_ADDR_TYPE_GID);
  establish();
}

TEST_F(RdmaManager, ARejectedClientMayTryAgainFromItsFailureCallback) {
  client.on_event = [&] {
    if (client.events.back() == "failure") client.call(port);
  };
  request();
  EXPECT_OK(doca_rdma_connection_reject(server.connection));
  EXPECT_EQ(client.hear(), "failure");
  expect_report("rdma.connect-failed", "rejected");
  EXPECT_EQ(client.connection_data, 77U);

  ASSERT_EQ(server.hear(&client), "request");
  server.accept();
  EXPECT_EQ(client.hear(), "established");
}

TEST_F(RdmaManager, AFullServerTurnsRequestsAwayAndAFullClientCannotCall) {
  establish();
  EXPECT_REFUSED(doca_rdma_connect_to_addr(client.rdma, client.server.get(), no_data),
                 DOCA_ERROR_FULL, "rdma.connections-full");
  ManagedEndpoint late;
  late.start();
  late.call(port);
  EXPECT_EQ(late.hear(&server), "failure");
  expect_report("rdma.request-turned-away", "connection(s) in use");
  expect_report("rdma.connect-failed");
}

TEST_F(RdmaManager, APortHasOneListenerAndStoppingItLeavesConnectionsUp) {
  establish();
  for (doca_rdma* rdma : {server.rdma, client.rdma}) {
    EXPECT_REFUSED(doca_rdma_start_listen_to_port(rdma, port), DOCA_ERROR_CONNECTION_ABORTED,
                   "rdma.cannot-listen");
  }
  EXPECT_OK(doca_rdma_stop_listen_to_port(server.rdma, port));
  EXPECT_REFUSED(doca_rdma_stop_listen_to_port(server.rdma, port), DOCA_ERROR_CONNECTION_ABORTED,
                 "rdma.cannot-listen");
  ManagedEndpoint late;
  late.start();
  late.call(port);
  EXPECT_EQ(late.hear(), "failure");
  expect_report("rdma.connect-failed", "nothing listens");

  server.receive(nullptr);
  client.send(nullptr);
  EXPECT_OK(server.finish());
  EXPECT_OK(doca_rdma_start_listen_to_port(server.rdma, port));
}

TEST_F(RdmaManager, AMessageComesAfterEstablishedAndBeforeTheDisconnection) {
  server.receive(server.room(0, 8));
  request();
  server.accept();
  ASSERT_EQ(client.hear(), "established");
  client.put(0, pattern(8, 1));
  client.send(client.data(0, 8));
  EXPECT_OK(client.finish());
  EXPECT_OK(doca_rdma_connection_disconnect(client.connection));

  EXPECT_EQ(server.hear(), "established");
  EXPECT_EQ(server.tasks_before_event, 0U);
  EXPECT_EQ(server.hear(), "left");
  EXPECT_EQ(server.tasks_before_event, 1U);
  EXPECT_EQ(server.bytes(0, 8), pattern(8, 1));
  EXPECT_OK(doca_rdma_connection_disconnect(server.connection));
  client.engine.drain();
  EXPECT_THAT(client.events, ElementsAre("established"));
}

TEST_F(RdmaManager, StoppingEndsConnectionsWhoseHandlesLastUntilIdle) {
  establish();
  client.receive(nullptr);
  EXPECT_EQ(doca_ctx_stop(client.context()), DOCA_ERROR_IN_PROGRESS);
  EXPECT_EQ(server.hear(), "left");
  EXPECT_OK(doca_rdma_connection_disconnect(client.connection));
}

TEST_F(RdmaManager, AServerThatStopsJustAfterAcceptingIsSeenToLeave) {
  server.receive(nullptr);  // keeps it from going idle, which would destroy the id
  request();
  server.accept();
  EXPECT_EQ(doca_ctx_stop(server.context()), DOCA_ERROR_IN_PROGRESS);

  if (const std::string first = client.hear(); first == "established") {
    EXPECT_EQ(client.hear(), "left");
  } else {
    EXPECT_EQ(first, "failure");
    EXPECT_EQ(take_broken_rule(), "rdma.connect-failed");
  }
}

SOFTDPU_PEER(rdma_client) {
  ManagedEndpoint end;
  end.start();
  end.call(parent.receive<uint16_t>());
  ASSERT_EQ(end.hear(), "established");
  end.remote = import_mmap(end.dev.get(), parent.receive_bytes());
  end.put(0, pattern(5000, 2));
  end.write(end.data(0, 5000), end.remote_room(8, 5000));
  end.fetch_add(end.remote_data(0, 8), end.room(6000, 8), 3);
  end.send(nullptr);
  for (int i = 0; i < 3; ++i) EXPECT_OK(end.finish());
  parent.meet();
}

/// The server's half of what rdma_client does.
void serve_client(ManagedEndpoint& end, const Wire& client) {
  const std::string blob = export_rdma(end.mmap.get(), end.dev.get());
  client.send_bytes(blob.data(), blob.size());
  end.receive(nullptr);
  EXPECT_OK(end.finish());
  EXPECT_EQ(end.word(0), 3U);
  EXPECT_EQ(end.bytes(8, 5000), pattern(5000, 2));
  client.await();
}

TEST(RdmaManagerBetweenProcesses, AClientThatDiesIsDisconnectedAndItsTasksFail) {
  Peer peer(rdma_client);
  ManagedEndpoint end;
  end.start();
  EXPECT_OK(doca_rdma_start_listen_to_port(end.rdma, own_port()));
  peer.send(own_port());
  ASSERT_EQ(end.hear(), "request");
  end.accept();
  ASSERT_EQ(end.hear(), "established");
  serve_client(end, peer);

  peer.kill();
  EXPECT_EQ(end.hear(), "left");
  end.send(nullptr);
  EXPECT_EQ(end.finish(), DOCA_ERROR_IO_FAILED);
  expect_report("rdma.peer-gone", "the peer has left");
  EXPECT_OK(doca_rdma_connection_disconnect(end.connection));
}

rdma_cm_event* next_cm_event(rdma_event_channel* channel, rdma_cm_event_type expected) {
  rdma_cm_event* event = nullptr;
  if (rdma_get_cm_event(channel, &event) != 0) throw std::runtime_error("no rdma_cm event");
  EXPECT_EQ(event->event, expected);
  return event;
}

/// Makes each DOCA call while it still holds the event that prompted it.
SOFTDPU_PEER(rdma_bridging_server) {
  ManagedEndpoint end;
  end.start();
  rdma_event_channel* channel = rdma_create_event_channel();
  ASSERT_NE(channel, nullptr);
  rdma_cm_id* listener = nullptr;
  sockaddr_in any{.sin_family = AF_INET, .sin_port = htons(own_port())};
  ASSERT_EQ(rdma_create_id(channel, &listener, nullptr, RDMA_PS_TCP), 0);
  ASSERT_EQ(rdma_bind_addr(listener, reinterpret_cast<sockaddr*>(&any)), 0);
  ASSERT_EQ(rdma_listen(listener, 1), 0);
  parent.send(own_port());

  rdma_cm_event* event = next_cm_event(channel, RDMA_CM_EVENT_CONNECT_REQUEST);
  doca_rdma_connection* spare = nullptr;
  EXPECT_OK(doca_rdma_bridge_prepare_connection(end.rdma, event->id, &end.connection));
  EXPECT_REFUSED(doca_rdma_bridge_prepare_connection(end.rdma, event->id, &spare), DOCA_ERROR_FULL,
                 "rdma.connections-full");
  EXPECT_REFUSED(doca_rdma_bridge_established(end.rdma, end.connection), DOCA_ERROR_BAD_STATE,
                 "rdma.connection-state");
  EXPECT_OK(doca_rdma_bridge_accept(end.rdma, nullptr, 0, end.connection));
  rdma_ack_cm_event(event);

  event = next_cm_event(channel, RDMA_CM_EVENT_ESTABLISHED);
  EXPECT_OK(doca_rdma_bridge_established(end.rdma, end.connection));
  rdma_ack_cm_event(event);
  EXPECT_EQ(end.hear(), "established");
  serve_client(end, parent);

  event = next_cm_event(channel, RDMA_CM_EVENT_DISCONNECTED);
  EXPECT_OK(doca_rdma_connection_disconnect(end.connection));
  rdma_ack_cm_event(event);
  rdma_destroy_id(listener);
  rdma_destroy_event_channel(channel);
}

TEST(RdmaBridge, AProgramsOwnListenerHandsItsRequestToDoca) {
  std::vector<std::string> environment;
  const char* provider = std::getenv("SOFTDPU_RDMA");
  if (!provider || std::string_view(provider) != "system") {
    environment = {"LD_PRELOAD=" SOFTDPU_SDK_DIR "/lib/libsoftdpu_verbs.so",
                   "ASAN_OPTIONS=verify_asan_link_order=0"};
  }
  Peer server(rdma_bridging_server, environment);
  const auto port = server.receive<uint16_t>();
  Peer client(rdma_client);
  client.send(port);
  const std::string blob = server.receive_bytes();
  client.send_bytes(blob.data(), blob.size());
  client.meet();
  server.signal();
  EXPECT_EQ(client.join(), 0);
  EXPECT_EQ(server.join(), 0);
}

TEST(RdmaBridge, AnIdOfAnotherLibraryIsRefused) {
  Endpoint end;
  end.start();
  ibv_device device{};
  ibv_context opened{.device = &device};
  rdma_cm_id id{.verbs = &opened};
  EXPECT_REFUSED(doca_rdma_bridge_prepare_connection(end.rdma, &id, &end.connection),
                 DOCA_ERROR_NOT_SUPPORTED, "rdma.foreign-cm-id");
}

}  // namespace
}  // namespace softdpu::test
