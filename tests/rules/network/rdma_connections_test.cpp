// SPDX-License-Identifier: Apache-2.0
// The rules for setting up an RDMA context and connecting it.

#include "doca/rdma/endpoint.hpp"
#include "rules/network/twins.hpp"

namespace softdpu::test {
namespace {

RULE_CASE(GivingAContextAnMmapsPermissions, "rdma.bad-setting") {
  const Endpoint end;
  EXPECT_EQ(doca_rdma_set_permissions(end.rdma, faulty ? pci_access : rdma_access),
            if_faulty(DOCA_ERROR_INVALID_VALUE));
}

RULE_CASE(AskingForTooLongASendQueue, "rdma.unsupported-setting") {
  const Endpoint end;
  uint32_t most = 0;
  ASSERT_OK(doca_rdma_cap_get_max_send_queue_size(doca_dev_as_devinfo(end.dev.get()), &most));
  EXPECT_EQ(doca_rdma_set_send_queue_size(end.rdma, faulty ? 2 * most : most),
            if_faulty(DOCA_ERROR_NOT_SUPPORTED));
}

doca_error_t try_export(doca_rdma* rdma, doca_rdma_connection** connection) {
  const void* description = nullptr;
  size_t size = 0;
  return doca_rdma_export(rdma, &description, &size, connection);
}

RULE_CASE(ChoosingAnotherMachinesGidIndex, "rdma.no-such-gid", .says = {"GID 5 of mlx5_0"}) {
  Endpoint end;
  ASSERT_OK(doca_rdma_set_gid_index(end.rdma, faulty ? 5 : ipv4_gid_index(end.dev.get())));
  end.start();
  EXPECT_EQ(try_export(end.rdma, &end.connection), if_faulty(DOCA_ERROR_INVALID_VALUE));
}

RULE_CASE(ExportingTwiceFromOnePlace, "rdma.connections-full") {
  Endpoint end;
  if (!faulty) {
    ASSERT_OK(doca_rdma_set_max_num_connections(end.rdma, 2));
  }
  end.start();
  end.export_connection();
  EXPECT_EQ(try_export(end.rdma, &end.connection), if_faulty(DOCA_ERROR_FULL));
}

// Without a fabric the software device can make no queue pair.
RULE_CASE(ExportingOnAFabricThatIsAFile, "rdma.device-refused", .also = {"system.call-failed"}) {
  if (faulty) setenv("SOFTDPU_FABRIC", write_file(scratch() / "file", "").c_str(), 1);
  const Dev dev = open_device();
  const Engine engine;
  doca_rdma* rdma = nullptr;
  ASSERT_OK(doca_rdma_create(dev.get(), &rdma));
  const Held<doca_rdma, doca_rdma_destroy> owned(rdma);
  engine.connect(doca_rdma_as_ctx(rdma));
  ASSERT_OK(doca_ctx_start(doca_rdma_as_ctx(rdma)));
  doca_rdma_connection* connection = nullptr;
  EXPECT_EQ(try_export(rdma, &connection), if_faulty(DOCA_ERROR_DRIVER));
  engine.stop(doca_rdma_as_ctx(rdma));
}

RULE_CASE(NeverDisconnecting, "rdma.device-out-of-memory", .also = {"verbs.bad-value"},
          .says = {"cannot make a queue pair"}) {
  constexpr int more_than_the_device_holds = 1 << 14;
  Endpoint end(1);
  ASSERT_OK(doca_rdma_set_max_num_connections(end.rdma, UINT16_MAX));
  end.start();
  doca_error_t exported = DOCA_SUCCESS;
  for (int count = 0; count < more_than_the_device_holds && exported == DOCA_SUCCESS; ++count) {
    exported = try_export(end.rdma, &end.connection);
    if (!faulty) {
      ASSERT_OK(doca_rdma_connection_disconnect(end.connection));
    }
  }
  EXPECT_EQ(exported, if_faulty(DOCA_ERROR_NO_MEMORY));
}

/// Two running contexts, and the description of a connection of `b`.
struct ExportedPair : EndpointPair {
  ExportedPair() {
    a.start();
    b.start();
    a.export_connection();
    description = b.export_connection();
  }
  std::string description;
};

RULE_CASE_F(ExportedPair, ConnectingWithThePeersConnection, "rdma.foreign-connection") {
  EXPECT_EQ(doca_rdma_connect(a.rdma, description.data(), description.size(),
                              faulty ? b.connection : a.connection),
            if_faulty(DOCA_ERROR_INVALID_VALUE));
}

RULE_CASE_F(ExportedPair, ConnectingTwice, "rdma.connection-state", .says = {"is established"}) {
  if (faulty) a.connect(description);
  EXPECT_EQ(doca_rdma_connect(a.rdma, description.data(), description.size(), a.connection),
            if_faulty(DOCA_ERROR_BAD_STATE));
}

RULE_CASE_F(ExportedPair, TakingADescriptionForAString, "rdma.bad-description") {
  const size_t size = faulty ? std::strlen(description.c_str()) : description.size();
  EXPECT_EQ(doca_rdma_connect(a.rdma, description.data(), size, a.connection),
            if_faulty(DOCA_ERROR_CONNECTION_ABORTED));
}

RULE_CASE(GivingAHostNameForAnAddress, "rdma.bad-address", .says = {"\"localhost\""}) {
  doca_rdma_addr* made = nullptr;
  EXPECT_EQ(doca_rdma_addr_create(DOCA_RDMA_ADDR_TYPE_IPv4, faulty ? "localhost" : "127.0.0.1",
                                  4420, &made),
            if_faulty(DOCA_ERROR_INVALID_VALUE));
  const Addr address(made);
}

/// Accepts every request, and notes how its own attempt ends.
struct CmEndpoint : Endpoint {
  void set_callbacks() const {
    EXPECT_OK(doca_rdma_set_connection_state_callbacks(
        rdma,
        [](doca_rdma_connection* asked, doca_data) {
          EXPECT_OK(doca_rdma_connection_accept(asked, nullptr, 0));
        },
        [](doca_rdma_connection* made, doca_data, doca_data log) { of(log).connection = made; },
        [](doca_rdma_connection*, doca_data, doca_data log) { of(log).refused = true; },
        [](doca_rdma_connection*, doca_data, doca_data) {}));
  }
  static CmEndpoint& of(doca_data log) {
    return static_cast<CmEndpoint&>(*static_cast<CallbackLog*>(log.ptr));
  }

  bool refused = false;
};

/// A server and two clients, which are idle.
struct CmParties : testing::Test {
  static constexpr uint16_t port = 4420;

  static void start(const CmEndpoint& end) {
    end.set_callbacks();
    end.start();
  }
  void listen() const {
    start(server);
    EXPECT_OK(doca_rdma_start_listen_to_port(server.rdma, port));
  }
  /// Whether the connection was established.
  bool call_from(const CmEndpoint& caller) const {
    start(caller);
    EXPECT_OK(doca_rdma_connect_to_addr(caller.rdma, address.get(), no_data));
    EXPECT_TRUE(caller.engine.run_until([&] {
      server.engine.progress();
      return caller.connection || caller.refused;
    }));
    return !caller.refused;
  }

  Addr address = new_addr("127.0.0.1", port);
  CmEndpoint server, client, second_client;
};

RULE_CASE_F(CmParties, ListeningWithoutCallbacks, "rdma.no-connection-callbacks") {
  if (!faulty) server.set_callbacks();
  server.start();
  EXPECT_EQ(doca_rdma_start_listen_to_port(server.rdma, port), if_faulty(DOCA_ERROR_BAD_STATE));
}

RULE_CASE_F(CmParties, ListeningOnATakenPort, "rdma.cannot-listen", .says = {"port 4420"}) {
  listen();
  start(client);
  EXPECT_EQ(doca_rdma_start_listen_to_port(client.rdma, faulty ? port : port + 1),
            if_faulty(DOCA_ERROR_CONNECTION_ABORTED));
}

RULE_CASE_F(CmParties, CallingBeforeTheServerListens, "rdma.connect-failed",
            .says = {"nothing listens"}) {
  if (!faulty) listen();
  EXPECT_EQ(call_from(client), !faulty);
}

RULE_CASE_F(CmParties, ServingTwoClientsFromOnePlace, "rdma.request-turned-away",
            .also = {"rdma.connect-failed"}) {
  if (!faulty) {
    ASSERT_OK(doca_rdma_set_max_num_connections(server.rdma, 2));
  }
  listen();
  EXPECT_TRUE(call_from(client));
  EXPECT_EQ(call_from(second_client), !faulty);
}

RULE_CASE_F(CmParties, DestroyingAnAddressBeforeItsConnection, "rdma.address-in-use") {
  listen();
  ASSERT_TRUE(call_from(client));
  if (faulty) {
    EXPECT_EQ(doca_rdma_addr_destroy(address.get()), DOCA_ERROR_BAD_STATE);
  }
  EXPECT_OK(doca_rdma_connection_disconnect(client.connection));
  address.reset();
}

RULE_CASE_F(CmParties, AskingAnExportedConnectionForItsAddress, "rdma.no-address") {
  listen();
  if (faulty) {
    start(client);
    client.join(server);
  } else {
    ASSERT_TRUE(call_from(client));
  }
  doca_rdma_addr* peer = nullptr;
  EXPECT_EQ(doca_rdma_connection_get_addr(client.connection, &peer),
            if_faulty(DOCA_ERROR_BAD_STATE));
}

}  // namespace
}  // namespace softdpu::test
