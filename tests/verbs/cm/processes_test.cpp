// SPDX-License-Identifier: Apache-2.0
#include <sys/resource.h>
#include <unistd.h>

#include "cm_fixtures.hpp"
#include "support/command.hpp"
#include "support/confinement.hpp"
#include "support/peer.hpp"

namespace softdpu::test {
namespace {

using CmProcesses = CmTest;
using SoftwareDeviceCmProcesses = CmTest;

struct Exposed {
  uint64_t address;
  uint32_t key;
};

Where door_from(const Wire& wire) { return {other_end(device_host()), wire.receive<uint16_t>()}; }

/// A connection to the test, made by its peer.
struct Caller {
  explicit Caller(const Where& door) : id(side.calling(door)) {
    side.expect(RDMA_CM_EVENT_ESTABLISHED);
  }
  Side side;
  Own<rdma_cm_id> id;
};

SOFTDPU_PEER(connects_and_idles) {
  const Caller caller(door_from(parent));
  const Registered memory(caller.id->pd, pattern(100'000, 1));
  parent.send(Exposed{reinterpret_cast<uintptr_t>(memory.bytes.data()), memory.mr->rkey});
  parent.await();
  EXPECT_EQ(memory.bytes, pattern(100'000, 2));
}

TEST_F(CmProcesses, AnEstablishedPeerNeedNotCallAgain) {
  Peer peer(connects_and_idles);
  peer.send(door.port);
  const auto id = server.accepting();
  const auto [address, key] = peer.receive<Exposed>();

  server.expect(RDMA_CM_EVENT_ESTABLISHED);

  Registered in(id->pd, Bytes(100'000)), out(id->pd, pattern(100'000, 2));
  MUST(rdma_post_read(id.get(), nullptr, in.bytes.data(), 100'000, in.mr.get(), 0, address, key));
  EXPECT_EQ(sent(id), IBV_WC_SUCCESS);
  EXPECT_EQ(in.bytes, pattern(100'000, 1));
  MUST(
      rdma_post_write(id.get(), nullptr, out.bytes.data(), 100'000, out.mr.get(), 0, address, key));
  EXPECT_EQ(sent(id), IBV_WC_SUCCESS);
  peer.signal();
}

TEST_F(CmProcesses, APeersDeathDisconnects) {
  Peer peer(connects_and_idles);
  peer.send(door.port);
  const auto id = server.accepting();
  server.expect(RDMA_CM_EVENT_ESTABLISHED);

  peer.kill();

  EXPECT_EQ(server.expect(RDMA_CM_EVENT_DISCONNECTED).id, id.get());
  EXPECT_EQ(rdma_disconnect(id.get()), 0);
}

[[noreturn]] void send_and_leave(const Where& door) {
  const Caller caller(door);
  Registered message(caller.id->pd, pattern(50'000, 3));
  message.send_on(caller.id);
  const bool delivered = sent(caller.id) == IBV_WC_SUCCESS;
  rdma_disconnect(caller.id.get());
  _exit(delivered ? 0 : 1);
}

void expect_message_before_disconnection(const Side& server) {
  const auto id = server.requested();
  give_qp(id);
  Registered message(id->pd, Bytes(50'000));
  message.receive_on(id);
  MUST(rdma_accept(id.get(), nullptr));
  server.expect(RDMA_CM_EVENT_ESTABLISHED);

  server.expect(RDMA_CM_EVENT_DISCONNECTED);

  ibv_wc completion{};
  ASSERT_EQ(ibv_poll_cq(id->recv_cq, 1, &completion), 1);
  EXPECT_EQ(completion.status, IBV_WC_SUCCESS);
  EXPECT_EQ(message.bytes, pattern(50'000, 3));
}

SOFTDPU_PEER(sends_and_leaves) { send_and_leave(door_from(parent)); }

TEST_F(CmProcesses, WhatWasSentBeforeADisconnectArrivesBeforeTheEvent) {
  const Peer peer(sends_and_leaves);
  peer.send(door.port);

  expect_message_before_disconnection(server);
}

SOFTDPU_PEER(takes_a_request_and_idles) {
  const Side side;
  const auto id = side.listening({device_host()});
  parent.send(port_of(id));
  const auto request = side.requested();
  parent.meet();
}

TEST_F(CmProcesses, AListenersDeathRejectsItsRequestsAndFreesItsPort) {
  Peer peer(takes_a_request_and_idles);
  Where theirs = door_from(peer);
  const auto rival = server.new_id();
  if (!is_tunnelled()) {
    EXPECT_ERRNO(rdma_bind_addr(rival.get(), theirs.raw()), EADDRINUSE);
  }
  const auto id = client.calling(theirs);
  peer.await();

  peer.kill();

  EXPECT_EQ(client.expect(RDMA_CM_EVENT_REJECTED).id, id.get());
  EXPECT_EQ(rdma_bind_addr(rival.get(), Where{host, theirs.port}.raw()), 0);
}

constexpr int many = 1000;

/// Queue pairs that share a completion queue, under the usual limit on descriptors.
struct Crowd {
  Crowd() {
    const rlimit usual{1024, 1024};
    MUST(setrlimit(RLIMIT_NOFILE, &usual));
  }

  rdma_cm_id* add(Own<rdma_cm_id> id) {
    if (!cq) cq = own(ibv_create_cq(id->verbs, 16, nullptr, nullptr, 0));
    ibv_qp_init_attr attributes = small_qp();
    attributes.send_cq = attributes.recv_cq = cq.get();
    MUST(rdma_create_qp(id.get(), nullptr, &attributes));
    return ids.emplace_back(std::move(id)).get();
  }

  Own<ibv_cq> cq;
  std::vector<Own<rdma_cm_id>> ids;
};

SOFTDPU_PEER(connects_many_times) {
  const Where door = door_from(parent);
  const Side side;
  Crowd crowd;
  for (int count = 0; count < many; ++count) {
    MUST(rdma_connect(crowd.add(side.routed(door)), nullptr));
    side.expect(RDMA_CM_EVENT_ESTABLISHED);
    parent.await();
  }
}

TEST_F(SoftwareDeviceCmProcesses, AThousandConnectionsFitTheUsualLimitOnDescriptors) {
  const Peer peer(connects_many_times, {"SOFTDPU_SIDE=dpu"});
  const auto anywhere = server.listening({"0.0.0.0"});
  peer.send(port_of(anywhere));
  Crowd crowd;

  for (int count = 0; count < many; ++count) {
    MUST(rdma_accept(crowd.add(server.requested()), nullptr));
    server.expect(RDMA_CM_EVENT_ESTABLISHED);
    peer.signal();
  }

  for (int count = 0; count < many; ++count) server.expect(RDMA_CM_EVENT_DISCONNECTED);
}

// ThreadSanitizer lets no thread start in the child of a process that has several.
#ifndef __SANITIZE_THREAD__
TEST_F(SoftwareDeviceCmProcesses, AForkedChildConnectsToItsParent) {
  const pid_t child = fork();
  if (child == 0) send_and_leave(door);

  expect_message_before_disconnection(server);

  EXPECT_EQ(wait_for(child), 0);
}
#endif

}  // namespace
}  // namespace softdpu::test
