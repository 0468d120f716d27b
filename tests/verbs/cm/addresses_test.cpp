// SPDX-License-Identifier: Apache-2.0
#include <netdb.h>
#include <rdma/rsocket.h>

#include <filesystem>

#include "cm_fixtures.hpp"
#include "support/broken_rules.hpp"

namespace softdpu::test {
namespace {

using CmAddresses = CmTest;
using SoftwareDeviceCmAddresses = CmTest;

int try_bind(const Own<rdma_cm_id>& id, Where where) {
  return rdma_bind_addr(id.get(), where.raw());
}

void set_flag(const Own<rdma_cm_id>& id, int option) {
  int on = 1;
  MUST(rdma_set_option(id.get(), RDMA_OPTION_ID, option, &on, sizeof on));
}

std::string device_of(const Own<rdma_cm_id>& id) { return ibv_get_device_name(id->verbs->device); }

TEST_F(CmAddresses, BindingToADevicesAddressChoosesTheDeviceAndAFreePort) {
  const auto id = server.bound({host});

  ASSERT_NE(id->verbs, nullptr);
  EXPECT_EQ(id->verbs, listener->verbs);
  EXPECT_EQ(id->pd->context, id->verbs);
  EXPECT_EQ(id->port_num, 1);
  EXPECT_THAT(port_of(id), testing::AllOf(testing::Ne(0), testing::Ne(door.port)));
  EXPECT_EQ(Where::of(rdma_get_local_addr(id.get())).text(), (Where{host, port_of(id)}.text()));
}

TEST_F(CmAddresses, AWildcardListenerHasNoDeviceButItsRequestsDo) {
  const auto anywhere = server.listening({"0.0.0.0"});

  const Ends ends = connected({host, port_of(anywhere)});

  EXPECT_EQ(anywhere->verbs, nullptr);
  EXPECT_EQ(ends.passive->verbs, listener->verbs);
  EXPECT_EQ(Where::of(rdma_get_local_addr(ends.passive.get())).host, host);
}

TEST_F(CmAddresses, ListeningBindsAnUnboundId) {
  const auto id = server.new_id();

  MUST(rdma_listen(id.get(), 0));

  const Ends ends = connected({host, port_of(id)});
  expect_message_passes(ends.active, ends.passive);
}

TEST_F(CmAddresses, EachEndSeesTheOthersAddress) {
  const Ends ends = connected(door);

  EXPECT_EQ(Where::of(rdma_get_peer_addr(ends.active.get())).text(), door.text());
  EXPECT_EQ(Where::of(rdma_get_peer_addr(ends.passive.get())).text(),
            Where::of(rdma_get_local_addr(ends.active.get())).text());
  EXPECT_EQ(ntohs(rdma_get_dst_port(ends.passive.get())), port_of(ends.active));
  ASSERT_EQ(ends.active->route.num_paths, 1);
  EXPECT_GE(ends.active->route.path_rec->mtu, IBV_MTU_1024);
}

TEST_F(CmAddresses, ThePathIsAsFastAsThePort) {
  const Ends ends = connected(door);
  ibv_port_attr port{};
  MUST(ibv_query_port(ends.active->verbs, ends.active->port_num, &port));

  const bool has_four_hdr_lanes = port.active_width == 2 && port.active_speed == 64;
  EXPECT_EQ(ends.active->route.path_rec->rate == IBV_RATE_200_GBPS, has_four_hdr_lanes);
}

TEST_F(CmAddresses, APortIsTakenUntilItsIdIsDestroyed) {
  const auto id = client.new_id();

  EXPECT_ERRNO(try_bind(id, door), EADDRINUSE);
  EXPECT_ERRNO(try_bind(id, {"0.0.0.0", door.port}), EADDRNOTAVAIL);
  listener.reset();

  EXPECT_EQ(try_bind(id, door), 0);
}

TEST_F(CmAddresses, IdsThatReuseAddressesShareAPortButNotWithAListener) {
  const auto first = client.new_id(), second = client.new_id();
  set_flag(first, RDMA_OPTION_ID_REUSEADDR);
  set_flag(second, RDMA_OPTION_ID_REUSEADDR);

  EXPECT_ERRNO(try_bind(first, door), EADDRINUSE);
  listener.reset();

  EXPECT_EQ(try_bind(first, door), 0);
  EXPECT_EQ(try_bind(second, door), 0);
}

TEST_F(CmAddresses, TheIpv6WildcardTakesIpv4UnlessToldNotTo) {
  auto both = server.listening({"::"});
  const Where to{host, port_of(both)};
  const auto first_call = client.calling(to);
  EXPECT_EQ(Where::of(rdma_get_local_addr(server.requested().get())).host, host);
  client.expect(RDMA_CM_EVENT_REJECTED);
  both.reset();

  const auto only_ipv6 = server.new_id();
  set_flag(only_ipv6, RDMA_OPTION_ID_AFONLY);
  MUST(try_bind(only_ipv6, {"::", to.port}));
  MUST(rdma_listen(only_ipv6.get(), 1));
  const auto second_call = client.calling(to);

  EXPECT_EQ(client.expect(RDMA_CM_EVENT_REJECTED).id, second_call.get());
  EXPECT_EQ(try_bind(server.new_id(), {"0.0.0.0", to.port}), 0);
}

TEST_F(CmAddresses, StepsOutOfOrderAreRefused) {
  const auto id = client.new_id();
  rdma_conn_param parameters = terms();

  MUST(try_bind(id, {host}));
  EXPECT_ERRNO(rdma_resolve_route(id.get(), 1000), EINVAL);
  EXPECT_ERRNO(try_bind(id, {host}), EINVAL);
  EXPECT_ERRNO(rdma_connect(id.get(), &parameters), EINVAL);
  EXPECT_ERRNO(rdma_accept(id.get(), &parameters), EINVAL);
  EXPECT_ERRNO(rdma_disconnect(id.get()), EINVAL);
  EXPECT_ERRNO(rdma_resolve_addr(listener.get(), nullptr, door.raw(), 1000), EINVAL);
}

TEST_F(CmAddresses, OptionsAreCheckedForNameAndSize) {
  const auto id = client.new_id();
  int value = 1;

  EXPECT_EQ(rdma_set_option(id.get(), RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &value, 1), 0);
  EXPECT_ERRNO(rdma_set_option(id.get(), RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &value, 4), EINVAL);
  EXPECT_ERRNO(rdma_set_option(id.get(), RDMA_OPTION_ID, 99, &value, 4), ENOSYS);
  EXPECT_ERRNO(rdma_set_option(listener.get(), RDMA_OPTION_ID, RDMA_OPTION_ID_REUSEADDR, &value, 4),
               EINVAL);
}

TEST_F(CmAddresses, ALookUpFillsTheSourceForAListenerAndTheDestinationOtherwise) {
  rdma_addrinfo hints{.ai_flags = RAI_NUMERICHOST, .ai_port_space = RDMA_PS_TCP};
  rdma_addrinfo* found = nullptr;
  MUST(rdma_getaddrinfo(host.c_str(), "4420", &hints, &found));
  const auto active = own(found);
  hints.ai_flags |= RAI_PASSIVE;
  MUST(rdma_getaddrinfo(host.c_str(), "4420", &hints, &found));
  const auto passive = own(found);

  EXPECT_EQ(Where::of(active->ai_dst_addr).text(), (Where{host, 4420}.text()));
  EXPECT_EQ(active->ai_qp_type, IBV_QPT_RC);
  EXPECT_EQ(Where::of(passive->ai_src_addr).text(), (Where{host, 4420}.text()));
  EXPECT_EQ(passive->ai_dst_addr, nullptr);
  EXPECT_EQ(rdma_getaddrinfo("not a number", "4420", &hints, &found), EAI_NONAME);
}

TEST_F(SoftwareDeviceCmAddresses, EachDeviceHasAnAddressAndOtherLoopbackOnesMeanTheFirst) {
  EXPECT_EQ(device_of(server.bound({device_host(1)})), "mlx5_1");
  EXPECT_EQ(device_of(client.routed({device_host(1), 1})), "mlx5_1");
  EXPECT_EQ(device_of(server.bound({"127.9.9.9"})), "mlx5_0");
  EXPECT_EQ(device_of(server.bound({"::1"})), "mlx5_0");
}

TEST_F(SoftwareDeviceCmAddresses, TwoAddressesMayListenOnOnePortNumber) {
  const Side other;
  const Where other_door{device_host(1), door.port};
  const auto other_listener = other.listening(other_door);

  const auto call = client.calling(other_door);

  EXPECT_EQ(device_of(other.requested()), "mlx5_1");
  EXPECT_FALSE(server.readable());
}

TEST_F(SoftwareDeviceCmAddresses, Ipv6LoopbackConnects) {
  const auto ipv6 = server.listening({"::1"});

  const Ends ends = connected({"::1", port_of(ipv6)});

  EXPECT_EQ(Where::of(rdma_get_peer_addr(ends.passive.get())).host, "::1");
  expect_message_passes(ends.active, ends.passive);
}

// 203.0.113.0/24 is set aside for documentation, and the device sends nothing anywhere.
TEST_F(SoftwareDeviceCmAddresses, AnotherMachinesAddressIsRefusedWithAnExplanation) {
  Where far{"203.0.113.9", 4420};
  const auto id = client.new_id();

  EXPECT_ERRNO(try_bind(id, far), EADDRNOTAVAIL);
  EXPECT_EQ(take_broken_rule(), "cm.address-not-local");

  MUST(rdma_resolve_addr(id.get(), nullptr, far.raw(), 1000));
  EXPECT_EQ(client.expect(RDMA_CM_EVENT_ADDR_ERROR).status, -EHOSTUNREACH);
  EXPECT_EQ(take_broken_rule(), "cm.address-not-local");
  EXPECT_THAT(last_report(), testing::HasSubstr("203.0.113.9"));
}

TEST_F(SoftwareDeviceCmAddresses, AConnectionOpensNoNetworkSocket) {
  const auto network_sockets = [] {
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
      int domain = AF_UNIX;
      socklen_t size = sizeof domain;
      getsockopt(std::stoi(entry.path().filename()), SOL_SOCKET, SO_DOMAIN, &domain, &size);
      count += domain != AF_UNIX;
    }
    return count;
  };

  const Ends ends = connected(door);

  EXPECT_EQ(network_sockets(), 0);
}

TEST_F(SoftwareDeviceCmAddresses, IpoibAndSocketsAreRefused) {
  rdma_cm_id* id = nullptr;

  EXPECT_ERRNO(rdma_create_id(client.channel(), &id, nullptr, RDMA_PS_IPOIB), EOPNOTSUPP);
  EXPECT_ERRNO(rsocket(AF_INET, SOCK_STREAM, 0), EOPNOTSUPP);
}

}  // namespace
}  // namespace softdpu::test
