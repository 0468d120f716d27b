// SPDX-License-Identifier: Apache-2.0
// The export flow, stopping, and what happens when a peer goes.

#include <sys/resource.h>

#include <fstream>

#include "doca/rdma/endpoint.hpp"

namespace softdpu::test {
namespace {

using RdmaConnections = EndpointPair;
using SoftwareDeviceConnections = EndpointPair;

uint32_t id_of(const doca_rdma_connection* connection) {
  uint32_t id = UINT32_MAX;
  EXPECT_OK(doca_rdma_connection_get_id(connection, &id));
  return id;
}

TEST_F(RdmaConnections, ExportNeedsARunningContextAndAFreePlace) {
  const void* description = nullptr;
  size_t size = 0;
  doca_rdma_connection* extra = nullptr;
  const auto try_export = [&] { return doca_rdma_export(a.rdma, &description, &size, &extra); };
  EXPECT_REFUSED(try_export(), DOCA_ERROR_BAD_STATE, "ctx.running");
  EXPECT_OK(doca_rdma_set_max_num_connections(a.rdma, 2));
  a.start();
  EXPECT_REFUSED(doca_rdma_export(a.rdma, nullptr, &size, &extra), DOCA_ERROR_INVALID_VALUE,
                 "argument.null");

  a.export_connection();
  doca_rdma_connection* first = a.connection;
  a.export_connection();
  EXPECT_EQ(id_of(first), 0U);
  EXPECT_EQ(id_of(a.connection), 1U);
  EXPECT_REFUSED(try_export(), DOCA_ERROR_FULL, "rdma.connections-full");

  EXPECT_OK(doca_rdma_connection_disconnect(first));
  EXPECT_REFUSED(doca_rdma_connection_disconnect(first), DOCA_ERROR_INVALID_VALUE,
                 "handle.destroyed");
  EXPECT_OK(try_export());
  EXPECT_EQ(id_of(extra), 0U);
}

TEST_F(RdmaConnections, ABadDescriptionIsRefusedAndTheConnectionCanStillBeMade) {
  a.start();
  b.start();
  const std::string own = a.export_connection();
  const std::string good = b.export_connection();
  const auto try_connect = [&](const std::string& bytes) {
    return doca_rdma_connect(a.rdma, bytes.data(), bytes.size(), a.connection);
  };
  std::string damaged = good;
  damaged.back() ^= 1;
  for (const std::string& bad :
       {damaged, good.substr(0, good.size() - 1), export_rdma(b.mmap.get(), b.dev.get())}) {
    EXPECT_REFUSED(try_connect(bad), DOCA_ERROR_CONNECTION_ABORTED, "rdma.bad-description");
  }
  EXPECT_REFUSED(doca_rdma_connect(a.rdma, nullptr, 8, a.connection), DOCA_ERROR_INVALID_VALUE,
                 "argument.null");
  EXPECT_REFUSED(doca_rdma_connect(a.rdma, good.data(), good.size(), b.connection),
                 DOCA_ERROR_INVALID_VALUE, "rdma.foreign-connection");

  EXPECT_OK(try_connect(good));
  EXPECT_REFUSED(try_connect(good), DOCA_ERROR_BAD_STATE, "rdma.connection-state");
  b.connect(own);
  b.receive(nullptr);
  a.send(nullptr);
  EXPECT_OK(a.finish());
}

TEST_F(RdmaConnections, AnExportedOneKeepsUserDataButHasNoAddress) {
  connect();
  doca_data data{};
  EXPECT_OK(doca_rdma_connection_set_user_data(a.connection, {.u64 = 77}));
  EXPECT_OK(doca_rdma_connection_get_user_data(a.connection, &data));
  EXPECT_EQ(data.u64, 77U);
  doca_rdma_addr* address = nullptr;
  EXPECT_REFUSED(doca_rdma_connection_get_addr(a.connection, &address), DOCA_ERROR_BAD_STATE,
                 "rdma.no-address");
}

TEST_F(RdmaConnections, ADefaultMtuGivesWayToThePeers) {
  EXPECT_OK(doca_rdma_set_mtu(b.rdma, DOCA_MTU_SIZE_256_BYTES));
  connect();
  doca_mtu_size mtu{};
  EXPECT_OK(doca_rdma_get_mtu(a.rdma, &mtu));
  EXPECT_EQ(mtu, DOCA_MTU_SIZE_256_BYTES);

  a.put(0, pattern(3000, 1));
  b.receive(b.room(0, 3000));
  a.send(a.data(0, 3000));
  EXPECT_OK(b.finish());
  EXPECT_EQ(b.bytes(0, 3000), pattern(3000, 1));
}

TEST_F(RdmaConnections, AContextCanConnectToItself) {
  a.start();
  a.connect(a.export_connection());
  a.put(0, pattern(100, 2));
  a.receive(a.room(100, 100));
  a.send(a.data(0, 100));
  EXPECT_OK(a.finish());
  EXPECT_OK(a.finish());
  EXPECT_EQ(a.bytes(100, 100), pattern(100, 2));
}

TEST_F(RdmaConnections, ReceivesAreSharedAndNameTheirConnection) {
  for (Endpoint* end : {&a, &b}) EXPECT_OK(doca_rdma_set_max_num_connections(end->rdma, 3));
  a.start();
  b.start();
  std::vector<doca_rdma_connection*> senders, receivers;
  for (int i = 0; i < 3; ++i) {
    a.join(b);
    senders.push_back(a.connection);
    receivers.push_back(b.connection);
  }
  for (const int i : {2, 0, 1}) {
    doca_rdma_task_receive* task = b.receive(nullptr);
    a.connection = senders[i];
    a.send(nullptr);
    EXPECT_OK(b.finish());
    EXPECT_EQ(doca_rdma_task_receive_get_result_rdma_connection(task), receivers[i]);
  }
}

TEST_F(RdmaConnections, StopFlushesEveryTaskAndARestartNeedsNewConnections) {
  EXPECT_OK(doca_rdma_set_send_queue_size(a.rdma, 2));
  connect();
  for (int i = 0; i < 5; ++i) {
    a.receive(a.room(8 * i, 8));
    a.send(nullptr);  // b has no receive, so two wait in the device and three for their turn
  }
  EXPECT_EQ(doca_ctx_stop(a.context()), DOCA_ERROR_IN_PROGRESS);
  for (int i = 0; i < 10; ++i) EXPECT_EQ(a.finish(), DOCA_ERROR_IO_FAILED);
  a.engine.drain();
  EXPECT_THAT(a.states,
              ElementsAre(DOCA_CTX_STATE_RUNNING, DOCA_CTX_STATE_STOPPING, DOCA_CTX_STATE_IDLE));
  EXPECT_REFUSED(doca_rdma_connection_disconnect(a.connection), DOCA_ERROR_INVALID_VALUE,
                 "handle.destroyed");
  EXPECT_OK(doca_ctx_stop(b.context()));

  connect();
  a.put(64, pattern(8, 3));
  a.write(a.data(64, 8), a.remote_room(0, 8));
  EXPECT_OK(a.finish());
  EXPECT_EQ(b.bytes(0, 8), pattern(8, 3));
}

TEST_F(RdmaConnections, DisconnectingFailsItsTasksAndLeavesTheReceives) {
  connect();
  a.receive(nullptr);
  a.send(nullptr);
  EXPECT_OK(doca_rdma_connection_disconnect(a.connection));
  EXPECT_EQ(a.finish(), DOCA_ERROR_IO_FAILED);
  EXPECT_EQ(tasks_in_flight(a.context()), 1U);

  EXPECT_OK(doca_rdma_connection_disconnect(b.connection));
  a.join(b);
  b.send(nullptr);
  EXPECT_OK(a.finish());
}

TEST_F(SoftwareDeviceConnections, ASendWaitsForAPeerThatHasNotConnectedYet) {
  a.start();
  b.start();
  const std::string own = a.export_connection();
  a.connect(b.export_connection());
  a.put(0, pattern(40, 4));
  a.send(a.data(0, 40));
  b.receive(b.room(0, 40));
  EXPECT_EQ(a.engine.drain() + b.engine.drain(), 0U);

  b.connect(own);
  EXPECT_OK(b.finish());
  EXPECT_OK(a.finish());
  EXPECT_EQ(b.bytes(0, 40), pattern(40, 4));
}

SOFTDPU_PEER(rdma_bystander) {
  Endpoint end;
  end.start();
  end.join(parent);
  parent.await();
}

TEST(RdmaDeathBetweenProcesses, TasksFailWithOneReportAndOtherConnectionsGoOn) {
  Endpoint other;
  Endpoint end;
  EXPECT_OK(doca_rdma_set_max_num_connections(end.rdma, 2));
  end.start();
  Peer peer(rdma_bystander);
  end.join(peer);
  end.receive(nullptr);
  end.send(nullptr);
  end.write(end.data(0, 8), end.remote_room(0, 8));

  peer.kill();
  EXPECT_EQ(end.finish(), DOCA_ERROR_IO_FAILED);
  EXPECT_EQ(end.finish(), DOCA_ERROR_IO_FAILED);
  expect_report("rdma.peer-gone", "a send of 0 bytes failed on connection 0");
  end.send(nullptr);
  EXPECT_EQ(end.finish(), DOCA_ERROR_IO_FAILED);

  other.start();
  end.join(other);
  other.send(nullptr);
  EXPECT_OK(end.finish());
}

constexpr uint32_t many_connections = 1000;

size_t resident_bytes() {
  size_t total = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

/// Makes the connections, then sends its number over each and checks those that arrive.
void use_many_connections(const Wire& wire) {
  rlimit descriptors{1024, 1024};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &descriptors), 0);
  Endpoint end(many_connections);
  EXPECT_OK(doca_rdma_set_max_num_connections(end.rdma, many_connections));
  end.start();
  [[maybe_unused]] const size_t before = resident_bytes();
  std::vector<doca_rdma_connection*> connections;
  std::vector<doca_rdma_task_receive*> receives;
  for (size_t i = 0; i < many_connections; ++i) {
    end.connect(RdmaSide::trade(wire, end.export_connection()));
    connections.push_back(end.connection);
    receives.push_back(end.receive(end.room(16 * i, 8)));
  }
  for (size_t i = 0; i < many_connections; ++i) {
    end.connection = connections[i];
    end.put_word(16 * i + 8, i);
    end.send(end.data(16 * i + 8, 8));
  }
  for (size_t i = 0; i < 2 * many_connections; ++i) ASSERT_OK(end.finish());
  for (size_t i = 0; i < many_connections; ++i) {
    ASSERT_EQ(end.word(16 * i),
              id_of(doca_rdma_task_receive_get_result_rdma_connection(receives[i])));
  }
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // their shadow counts too
  EXPECT_LE((resident_bytes() - before) / many_connections, 64U << 10);
#endif
  wire.meet();
}

SOFTDPU_PEER(rdma_crowd) { use_many_connections(parent); }

TEST(SoftwareDeviceScale, AThousandConnectionsFitTheDefaultDescriptorsAnd64KibEach) {
  const Peer peer(rdma_crowd);
  use_many_connections(peer);
}

}  // namespace
}  // namespace softdpu::test
