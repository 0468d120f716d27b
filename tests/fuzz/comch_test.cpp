// SPDX-License-Identifier: Apache-2.0
// What a Comch server, and its consumers and producers, read from a client.

#include <set>

#include "doca/comch/protocol.hpp"
#include "fuzz/puppet.hpp"
#include "support/doca_comch.hpp"

namespace softdpu::test {
namespace {

/// A running server, whose clients are puppets.
struct PuppetsServer : ComchServer {
  static constexpr uint64_t serial = 1;

  PuppetsServer() {
    start();
    port = fabric::list_published(comch::server_port_prefix).at(0);
    address = library_node();
  }

  /// A control channel, or that of the client's consumer.
  std::shared_ptr<Puppet> call(uint32_t consumer_id = 0) const {
    const comch::PrivateData private_data{serial, consumer_id, 32, consumer_id};
    return Puppet::holding(fabric::Channel::open(address, port, private_data.bytes()));
  }

  std::shared_ptr<Puppet> admit() {
    events.clear();
    std::shared_ptr<Puppet> client = call();
    INVARIANT(await_events(1) && events.front() == "connected");
    return client;
  }

  std::string port;
  fabric::Address address;
};

TEST_F(Fuzz, comch_control) {
  using Header = comch::ControlHeader;
  PuppetsServer server;
  uint32_t longest = 0;
  ASSERT_OK(doca_comch_server_get_max_msg_size(server.server, &longest));

  const auto run = [&](Input input) {
    const auto client = server.admit();
    std::vector<std::string> sent;
    for (Move move : Move::all_in(input)) {
      move.front[0] = 'm';  // so that no message reads as another event
      const bool is_message =
          move.kind == Move::Kind::send && move.header<Header>().kind == Header::Kind::message;
      if (client->play(move) && is_message) sent.push_back(move.payload());
    }
    client->close();
    INVARIANT(server.engine.sleep_until([&] { return server.events.back() == "disconnected"; }));

    size_t delivered = 0;
    std::set<std::string> consumers;
    for (const std::string& event : std::span(server.events).subspan(1, server.events.size() - 2)) {
      if (event.starts_with('+')) {
        INVARIANT(consumers.insert(event.substr(1)).second);
      } else if (event.starts_with('-')) {
        INVARIANT(consumers.erase(event.substr(1)) == 1);
      } else {
        INVARIANT(event.size() <= longest);  // programs copy it into a buffer of that size
        INVARIANT(event == sent.at(delivered++));
      }
    }
    INVARIANT(consumers.empty());
    return delivered == sent.size();
  };
  using enum Header::Kind;
  const Move started = Move::send(Header{consumer_started, 1});
  drive({run,
         {spell(Move::send(Header{message}, 5), Move::send(Header{message}, longest),
                Move::note(comch::settings_register, comch::stopping_flag)),
          spell(started, Move::send(Header{consumer_started, 2}),
                Move::send(Header{consumer_expired, 1}))},
         {spell(Move::send(Header{message}, longest + 1)), spell(started, started)},
         100});
}

TEST_F(Fuzz, comch_fragments) {
  using Header = comch::FragmentHeader;
  PuppetsServer server;
  PuppetPort port(comch::client_port(PuppetsServer::serial));
  const auto client = server.admit();
  ComchConsumer consumer(server, 500);
  consumer.frees_tasks = false;
  constexpr uint32_t longest_immediate = 8;
  ASSERT_OK(doca_comch_consumer_set_imm_data_len(consumer.consumer, longest_immediate));

  const auto run = [&](Input input) {
    consumer.used = 100;
    consumer.endings.clear();
    consumer.start();
    const auto producer = port.accept();
    // Two receives, the second into a list.
    const Buf plain = consumer.loose_room(100), head = consumer.loose_room(100);
    const doca_buf* tail = chain(head.get(), consumer.loose_room(100));
    const std::array receives{consumer.post(plain.get()), consumer.post(head.get())};
    for (const Move& move : Move::all_in(input)) producer->play(move);
    producer->close();

    INVARIANT(consumer.await_endings(receives.size()));
    const std::string_view memory(consumer.memory.data(), consumer.memory.size());
    INVARIANT(memory.starts_with(std::string(100, '\0')) &&
              memory.ends_with(memory.substr(0, 100)));
    INVARIANT(std::max({data_length(plain.get()), data_length(head.get()), data_length(tail)}) <=
              100);
    const bool both_filled = consumer.endings.back().status == DOCA_SUCCESS;
    for (size_t index = 0; index < receives.size(); ++index) {
      doca_task* task = doca_comch_consumer_task_post_recv_as_task(receives[index]);
      INVARIANT(consumer.endings[index].task == task);
      INVARIANT(doca_comch_consumer_task_post_recv_get_imm_data_len(receives[index]) <=
                longest_immediate);
      doca_task_free(task);
    }
    consumer.engine.stop(consumer.context);
    INVARIANT(consumer.endings.size() == receives.size());
    client->settle();  // takes the news of the consumer, which would pile up
    return both_filled;
  };
  const auto whole = [](uint32_t length) { return Move::send(Header{1, length, 0, 1, 1}, length); };
  drive({run,
         {spell(whole(100), Move::send(Header{1, 150, 8, 1, 0}, 58),
                Move::send(Header{1, 150, 0, 0, 1}, 100)),
          spell(whole(101), Move::send(Header{1, 50, 0, 1, 0}, 10), whole(0), whole(200), whole(1),
                Move::send(Header{1, 0, 0, 1, 1, 1}))},
         {},
         100});
}

TEST_F(Fuzz, comch_refusals) {
  PuppetsServer server;
  const auto client = server.admit();
  ComchProducer producer(server);
  const doca_buf* message = producer.holding(std::string(40'000, 'm'));  // two fragments
  uint32_t consumer_id = 0;

  const auto run = [&](Input input) {
    constexpr size_t sends = 2;
    producer.endings.clear();
    const auto consumer = server.call(++consumer_id);
    consumer->play(Move::note(comch::credit_register, sends));
    client->play(Move::note(comch::opened_register, consumer_id));
    for (size_t sent = 0; sent < sends; ++sent) {
      INVARIANT(eventually([&] { return producer.send(consumer_id, message) == DOCA_SUCCESS; }));
    }
    for (const Move& move : Move::all_in(input)) consumer->play(move);
    consumer->close();
    INVARIANT(producer.await_endings(sends));
    INVARIANT(producer.engine.drain() == 0 && tasks_in_flight(producer.context) == 0);
    return producer.endings.back().status == DOCA_SUCCESS;
  };
  const Move consume = Move::consume();
  using enum comch::Nak::Reason;
  drive({run,
         {spell(consume, consume, consume, consume),
          spell(consume, Move::send(comch::Nak{2, 10, no_room}), consume, consume, consume)},
         {},
         100});
}

}  // namespace
}  // namespace softdpu::test
