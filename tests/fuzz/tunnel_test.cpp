// SPDX-License-Identifier: Apache-2.0
// What a tunnel reads from the far side.

#include <sys/socket.h>

#include "fabric/process/routes.hpp"
#include "fuzz/puppet.hpp"
#include "tunnel/conversation.hpp"
#include "tunnel/relay.hpp"
#include "tunnel/routing.hpp"
#include "verbs/network/dial.hpp"

namespace softdpu::test {
namespace {

using tunnel::Frame;

std::string frame_of(Frame::Kind kind, uint64_t stream, std::string payload) {
  const Frame frame{kind, static_cast<uint32_t>(payload.size()), stream};
  payload.resize((payload.size() + 7) / 8 * 8);
  return spell(frame) + payload;
}

struct IdleEndpoint final : fabric::Endpoint {
  bool progress() override { return false; }
};

// What a caller that lacks the key sends, before any frame.
TEST_F(Fuzz, tunnel_greeting) {
  const tunnel::Key key(file_holding(Input("sixteen bytes or more"), "key"));
  const auto run = [&](Input input) {
    std::array<int, 2> ends{};
    INVARIANT(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) == 0);
    const tunnel::Socket listener(Fd::open("adopt a socket", [&] { return ends[0]; }));
    const Fd caller = Fd::open("adopt a socket", [&] { return ends[1]; });
    const std::string_view said = input.rest().substr(0, 4096);
    INVARIANT(write(caller.get(), said.data(), said.size()) == std::ssize(said));
    shutdown(caller.get(), SHUT_WR);
    std::string refusal;
    try {
      const tunnel::Conversation conversation(listener, key, true);
    } catch (const std::runtime_error& error) {
      refusal = error.what();
    }
    INVARIANT(!refusal.empty());
    std::array<char, 200> heard{};
    INVARIANT(read(caller.get(), heard.data(), heard.size()) == 16 + 32);  // and no signature
    return refusal.ends_with("different key");
  };
  drive({run, {"softdpu tunnel\r\n" + std::string(64, 'r')}, {}, 100});
}

TEST_F(Fuzz, tunnel_frames) {
  namespace protocol = verbs::device::protocol;
  fabric::join_own_node();
  const auto queue_pairs =
      fabric::Listener::open(std::string(protocol::port), [](auto, ConstBytes private_data) {
        INVARIANT(private_data.size() == sizeof(protocol::PrivateData));
      });
  std::vector<std::unique_ptr<fabric::Listener>> out_of_bounds;
  for (const char* port :
       {"comch/0000:b1:00.0/x", "urom-daemon", "sync-event/1", "cm-bound-106-1-any"}) {
    out_of_bounds.push_back(fabric::Listener::publish(
        port, [](auto, auto) { INVARIANT(!"the far side reaches RDMA alone"); }));
  }
  PuppetPort calls("calls");
  const auto endpoint = std::make_shared<IdleEndpoint>();

  const auto run = [&](Input input) {
    // A program has opened stream 1, and sent two messages.
    auto channel = fabric::Channel::open(fabric::self(), "calls");
    const auto program = calls.accept();
    for (const size_t size : {8, 5000}) program->play(Move::send(protocol::Response{}, size));
    const Lock lock(endpoint->mutex());
    tunnel::Outbox outbox;
    tunnel::Relay relay(*endpoint, outbox, true);
    relay.carry(Frame::Kind::call_queue_pair, std::move(channel), {});
    relay.collect();
    try {
      tunnel::for_each_frame(raw(input.rest()), [&](const Frame& frame, ConstBytes payload) {
        relay.take(frame, payload);
        relay.flush();
        relay.collect();
      });
    } catch (const tunnel::ProtocolError&) {
      return false;
    }
    size_t messages = 0;
    while (const auto batch = outbox.take()) {
      tunnel::for_each_frame(
          {batch->bytes.data(), batch->size},
          [&](const Frame& frame, ConstBytes) { messages += frame.kind == Frame::Kind::message; });
    }
    INVARIANT(messages == 2);
    return true;
  };
  const protocol::PrivateData to_queue_pair{.to_qp = static_cast<uint32_t>(fabric::self().number)
                                                     << verbs::device::qp_index_bits};
  const std::string sent = std::string(fabric::header_size, 'h') + "payload";
  using enum Frame::Kind;
  drive({run,
         {frame_of(state, 1, spell(tunnel::StreamState{.consumed = 1, .accepted = 1})) +
              frame_of(message, 1, sent) +
              frame_of(state, 1,
                       spell(tunnel::StreamState{.consumed = 1, .committed = 1, .ended = 1})),
          frame_of(call_queue_pair, 2, spell(to_queue_pair)) + frame_of(message, 2, sent),
          frame_of(call_listener, 4,
                   spell(verbs::rdmacm::Request{.destination = {.port = 1}, .space = 0x106}))},
         {},
         200});
}

TEST_F(Fuzz, tunnel_routes) {
  fabric::join_own_node();
  const auto run = [](Input input) {
    tunnel::Adverts adverts;
    try {
      adverts = tunnel::read_adverts(raw(input.rest()));
    } catch (const tunnel::ProtocolError&) {
      return false;
    }
    tunnel::LinkRoutes routes;
    routes.update(tunnel::own_adverts(), adverts);
    INVARIANT(!fabric::route_to(NodeNumber{0}).tunnel);
    const tunnel::Adverts onward = tunnel::own_adverts();
    INVARIANT(tunnel::read_adverts(std::as_bytes(std::span(onward))) == onward);
    return true;
  };
  drive({run,
         {spell(tunnel::Advert{0, 1, {5}}, tunnel::Advert{2, 2, {5, 6}},
                tunnel::Advert{255, 8, {5}})},
         {},
         200});
}

}  // namespace
}  // namespace softdpu::test
