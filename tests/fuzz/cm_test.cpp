// SPDX-License-Identifier: Apache-2.0
// What the connection manager reads from its peer: a request or a reply, and what follows.

#include <arpa/inet.h>
#include <rdma/rdma_cma.h>

#include "fuzz/puppet.hpp"
#include "verbs/network/cm_protocol.hpp"

namespace softdpu::test {
namespace {

namespace rdmacm = verbs::rdmacm;

using EventChannel = std::unique_ptr<rdma_event_channel, void (*)(rdma_event_channel*)>;

struct HeardEvent {
  rdma_cm_event_type type;
  rdma_cm_id* id;
  std::string data;
};

HeardEvent next_event(rdma_event_channel* channel) {
  rdma_cm_event* event = nullptr;
  INVARIANT(rdma_get_cm_event(channel, &event) == 0);
  const auto* data = static_cast<const char*>(event->param.conn.private_data);
  HeardEvent heard{event->event, event->id, {data, data + event->param.conn.private_data_len}};
  rdma_ack_cm_event(event);
  return heard;
}

TEST_F(Fuzz, cm_handshake) {
  const EventChannel channel(rdma_create_event_channel(), rdma_destroy_event_channel);
  rdma_cm_id* made = nullptr;
  ASSERT_EQ(rdma_create_id(channel.get(), &made, nullptr, RDMA_PS_TCP), 0);
  const std::unique_ptr<rdma_cm_id, int (*)(rdma_cm_id*)> listener(made, rdma_destroy_id);
  sockaddr_in loopback{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  ASSERT_EQ(rdma_bind_addr(made, reinterpret_cast<sockaddr*>(&loopback)), 0);
  ASSERT_EQ(rdma_listen(made, 1), 0);
  const std::string port = fabric::list_published("cm-listening-").at(0);
  const fabric::Address library = library_node();

  const auto run = [&](Input input) {
    auto request = input.take<rdmacm::Request>();
    request.is_probe = 0;         // of which the program would hear nothing
    request.space = RDMA_PS_TCP;  // nor of another port space's
    const auto client = Puppet::holding(
        fabric::Channel::open(library, port, std::as_bytes(std::span(&request, 1))));
    const HeardEvent called = next_event(channel.get());
    const auto& sent = request.params.data;
    INVARIANT(called.type == RDMA_CM_EVENT_CONNECT_REQUEST &&
              called.data == std::string(sent.begin(), sent.begin() + rdmacm::request_data_size));
    rdma_conn_param answer{};
    INVARIANT(rdma_accept(called.id, &answer) == 0);
    for (const Move& move : Move::all_in(input)) client->play(move);
    client->close();

    const HeardEvent outcome = next_event(channel.get());
    const bool established = outcome.type == RDMA_CM_EVENT_ESTABLISHED;
    INVARIANT(established ? next_event(channel.get()).type == RDMA_CM_EVENT_DISCONNECTED
                          : outcome.type == RDMA_CM_EVENT_REJECTED);
    INVARIANT(outcome.id == called.id && rdma_destroy_id(called.id) == 0);
    return established;
  };
  const Move ready = Move::send(rdmacm::Header{rdmacm::Step::ready});
  const std::string request(sizeof(rdmacm::Request), '\0');
  drive({run,
         {request + spell(ready),
          request + spell(ready, Move::send(rdmacm::Header{rdmacm::Step::disconnect}))},
         {},
         100});
}

rdma_cm_id* call(rdma_event_channel* channel, uint16_t port) {
  sockaddr_in to{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  rdma_cm_id* id = nullptr;
  rdma_conn_param params{};
  INVARIANT(rdma_create_id(channel, &id, nullptr, RDMA_PS_TCP) == 0);
  INVARIANT(rdma_resolve_addr(id, nullptr, reinterpret_cast<sockaddr*>(&to), 1000) == 0 &&
            next_event(channel).type == RDMA_CM_EVENT_ADDR_RESOLVED);
  INVARIANT(rdma_resolve_route(id, 1000) == 0 &&
            next_event(channel).type == RDMA_CM_EVENT_ROUTE_RESOLVED);
  INVARIANT(rdma_connect(id, &params) == 0);
  return id;
}

TEST_F(Fuzz, cm_reply) {
  constexpr uint16_t port = 7471;
  PuppetPort door(fmt::format("cm-listening-{:x}-{}-any", +RDMA_PS_TCP, port),
                  fabric::Listener::publish);
  const EventChannel channel(rdma_create_event_channel(), rdma_destroy_event_channel);

  const auto run = [&](Input input) {
    rdma_cm_id* id = call(channel.get(), port);
    const auto server = door.accept();
    for (const Move& move : Move::all_in(input)) server->play(move);
    server->close();

    // The caller never says that it is ready, so every exchange ends in a rejection.
    HeardEvent heard = next_event(channel.get());
    const bool answered = heard.type == RDMA_CM_EVENT_CONNECT_RESPONSE;
    if (answered) {
      INVARIANT(heard.data.size() == rdmacm::reply_data_size);
      heard = next_event(channel.get());
    }
    INVARIANT(heard.type == RDMA_CM_EVENT_REJECTED &&
              heard.data.size() == rdmacm::reject_data_size);
    INVARIANT(heard.id == id && rdma_establish(id) != 0 && rdma_destroy_id(id) == 0);
    return answered;
  };
  const Move reply =
      Move::send(rdmacm::Header{rdmacm::Step::reply}, sizeof(rdmacm::ConnectionParams));
  drive({run,
         {spell(reply), spell(reply, Move::send(rdmacm::Header{rdmacm::Step::reject}, 8))},
         {},
         100});
}

}  // namespace
}  // namespace softdpu::test
