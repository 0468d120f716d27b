// SPDX-License-Identifier: Apache-2.0
// Each end sends control messages, and has a producer and a consumer. A survivor keeps its context.

#include <fmt/format.h>

#include "soak/referee.hpp"
#include "support/doca_comch.hpp"

namespace softdpu::test::soak {
namespace {

/// A running server keeps the buffers of the messages that it has had, for the next ones. Long
/// messages to it would need a heap allowance that could hide a leak.
constexpr size_t longest_to_server = 64, longest_to_client = 4000;

/// A connection's traffic, from one end.
class ComchTraffic {
 public:
  using MakeTask = std::function<doca_task*(const std::string&)>;
  static constexpr char message_mark = ':';  // which no other event starts with

  ComchTraffic(Turn& turn, ComchEnd& end, size_t longest_out, size_t longest_in,
               MakeTask control_task)
      : turn_(turn),
        end_(end),
        control_task_(std::move(control_task)),
        control_{Lane::control, turn.own_script(Lane::control, longest_out),
                 turn.peer_script(Lane::control, longest_in)} {
    turn_.step();
    const doca_error_t starting = doca_ctx_start(consumer_.context);
    if (starting != DOCA_ERROR_IN_PROGRESS) fail("the consumer does not start", starting);
  }

  /// Runs until all is done, this end quits, or `has_ended()`, which is the connection's own word.
  void run(const std::function<bool()>& has_ended) {
    turn_.enter(Stage::traffic);
    turn_.run_until(engines(), [&] {
      take_results();
      if ((ended_ = has_ended())) return true;
      if (turn_.quits(data_.ended) || (control_.is_done() && data_.is_done())) return true;
      if (!failed_) submit();
      return false;
    });
    if (!ended_) return;
    turn_.lose_peer("the connection has ended");
    // With no help from us.
    turn_.run_until(engines(), [&] {
      return state_of(consumer_.context) == DOCA_CTX_STATE_IDLE &&
             tasks_in_flight(producer_.context) + tasks_in_flight(end_.context) == 0;
    });
  }

  void stop() {
    turn_.enter(Stage::disconnect);
    stopping_ = true;
    for (doca_ctx* context : {producer_.context, consumer_.context}) {
      doca_ctx_stop(context);
      turn_.run_until({&producer_.engine, &consumer_.engine},
                      [&] { return state_of(context) == DOCA_CTX_STATE_IDLE; });
      turn_.step();
    }
    take_results();
    EXPECT_GE(data_.received, turn_.acknowledged_to_peer()) << "a successful send was lost";
    EXPECT_GE(control_.received, ended_ ? turn_.acknowledged_to_peer(Lane::control) : 0)
        << "a successful control message was lost";
    EXPECT_TRUE(!turn_.must_complete() || (control_.is_done() && data_.is_done()))
        << "some messages were not delivered";
  }

 private:
  struct Flow {
    bool has_room() const { return submitted < std::min(own.size(), ended + window); }
    bool is_done() const { return succeeded == own.size() && received == peers.size(); }

    Lane lane;
    Script own, peers;
    size_t submitted = 0, ended = 0, succeeded = 0, received = 0;
  };

  Engines engines() const { return {&end_.engine, &producer_.engine, &consumer_.engine}; }

  void fail(const char* what, doca_error_t status) {
    failed_ = true;
    if (!stopping_) turn_.lose_peer(fmt::format("{}: {}", what, doca_error_get_name(status)));
  }

  void submit() {
    while (control_.has_room()) {
      const std::string_view bytes = control_.own[control_.submitted++].bytes();
      EXPECT_OK(doca_task_submit(control_task_(message_mark + std::string(bytes))));
    }
    while (state_of(consumer_.context) == DOCA_CTX_STATE_RUNNING &&
           consumer_.bufs.size() < std::min(data_.peers.size(), data_.received + window)) {
      consumer_.post(consumer_.room(data_.peers[consumer_.bufs.size()].size));
    }
    for (; peer_consumes_ && data_.has_room(); ++data_.submitted, turn_.step()) {
      if (producer_.bufs.size() == data_.submitted) {
        producer_.holding(std::string(data_.own[data_.submitted].bytes()));
      }
      const doca_error_t status = producer_.send(1, producer_.bufs.back().get());
      if (status == DOCA_ERROR_AGAIN) return;
      if (status != DOCA_SUCCESS) return fail("a send is refused", status);
    }
  }

  void take_results() {
    take_sends(control_, end_);
    take_sends(data_, producer_);
    for (const std::string& event : std::exchange(end_.events, {})) {
      peer_consumes_ |= event == "+1";
      if (event == "-1") fail("its consumer has expired", DOCA_SUCCESS);
      if (event.starts_with(message_mark)) take_message(control_, event.substr(1));
    }
    for (const CallbackLog::Ending& ending : std::exchange(consumer_.endings, {})) {
      ending.status == DOCA_SUCCESS
          ? take_message(data_, text_of(consumer_.bufs[data_.received].get()))
          : fail("a receive failed", ending.status);
    }
  }

  void take_sends(Flow& flow, CallbackLog& log) {
    for (const CallbackLog::Ending& ending : std::exchange(log.endings, {})) {
      if (ending.status == DOCA_SUCCESS) {
        ++flow.succeeded;
        turn_.acknowledge(flow.ended, flow.lane);
      } else {
        fail("a send failed", ending.status);
      }
      ++flow.ended;
    }
  }

  static void take_message(Flow& flow, const std::string& bytes) {
    ASSERT_LT(flow.received, flow.peers.size()) << "a message came that nobody sent";
    EXPECT_TRUE(bytes == flow.peers[flow.received].bytes()) << "wrong message " << flow.received;
    ++flow.received;
  }

  Turn& turn_;
  ComchEnd& end_;
  MakeTask control_task_;
  Flow control_, data_{Lane::data, turn_.own_script(), turn_.peer_script()};
  ComchProducer producer_{end_, room_for(data_.own)};
  ComchConsumer consumer_{end_, room_for(data_.peers)};
  bool peer_consumes_ = false, failed_ = false, ended_ = false, stopping_ = false;
};

/// A client's first message. An earlier round's may yet arrive, from a client that is dead.
std::string comch_hello(const Turn& turn) { return fmt::format("round {}", turn.serial()); }

class ComchServerActor : public Actor {
 public:
  ComchServerActor() {
    server_.after_event = [this] {
      const std::string event = server_.events.back();
      if (event == hello_) client_ = server_.connection;
      if (server_.connection != client_) return server_.events.pop_back();
      disconnected_ |= event == "disconnected";
    };
    server_.start();
  }

  void meet(Turn& turn) override {
    hello_ = comch_hello(turn);
    disconnected_ = false;
    turn.enter(Stage::connect);
    turn.start_serving();
    turn.run_until(engines(), [&] { return client_ || turn.peer_has_gone(); });
    if (client_) serve(turn);
    hello_.clear();
    client_ = nullptr;
    server_.engine.drain();
    server_.events.clear();
    server_.endings.clear();
  }

  Engines engines() const override { return {&server_.engine}; }

 private:
  void serve(Turn& turn) {
    turn.step();
    {
      ComchTraffic traffic(turn, server_, longest_to_client, longest_to_server,
                           [&](const std::string& text) { return server_.message(text, client_); });
      traffic.run([&] { return disconnected_; });
      traffic.stop();
    }
    if (!disconnected_) {
      EXPECT_OK(doca_comch_server_disconnect(server_.server, client_));
    }
  }

  std::string hello_;
  doca_comch_connection* client_ = nullptr;
  bool disconnected_ = false;
  ComchServer server_;
};

class ComchClientActor : public Actor {
 public:
  void meet(Turn& turn) override {
    if (!turn.await_server()) return;
    // A server keeps the handles of its last 64 connections, which must be in its baseline.
    for (int extra = turn.serial() == 1 ? 64 : 0; extra > 0; --extra) {
      EXPECT_TRUE(connect(turn));
      disconnect(turn);
    }
    turn.enter(Stage::connect);
    if (connect(turn)) {
      turn.step();
      client_.send(comch_hello(turn));
      turn.run_until(engines(), [&] { return !client_.endings.empty(); });
      client_.endings.clear();
      if (is_running()) talk(turn);
    }
    disconnect(turn);
  }

 private:
  Engines engines() const override { return {&client_.engine}; }
  bool is_running() const { return state_of(client_.context) == DOCA_CTX_STATE_RUNNING; }

  bool connect(const Turn& turn) {
    doca_ctx_start(client_.context);
    turn.run_until(engines(), [&] { return state_of(client_.context) != DOCA_CTX_STATE_STARTING; });
    if (!is_running()) {
      turn.lose_peer("the client cannot connect");
      return false;
    }
    EXPECT_OK(doca_comch_client_get_connection(client_.client, &client_.connection));
    return true;
  }

  void talk(Turn& turn) {
    ComchTraffic traffic(turn, client_, longest_to_server, longest_to_client,
                         [&](const std::string& text) { return client_.message(text); });
    traffic.run([&] { return !is_running(); });
    traffic.stop();
  }

  void disconnect(const Turn& turn) {
    doca_ctx_stop(client_.context);
    turn.run_until(engines(), [&] { return state_of(client_.context) == DOCA_CTX_STATE_IDLE; });
    client_.states.clear();
    client_.events.clear();
    client_.endings.clear();
  }

  ComchClient client_;
};

const Role comch_server("comch_server", act_as<ComchServerActor>);
const Role comch_client("comch_client", act_as<ComchClientActor>);

Cast comch_cast(const Role& victim, const Role& survivor) {
  return {.victim = Program::actor(victim),
          .survivors = {Program::actor(survivor)},
          .expected_findings =
              "comch.peer-ended,comch.no-server,comch.refused,comch.disconnected,"
              "comch.no-such-consumer"};
}

TEST(Soak, ComchClient) { soak(comch_cast(comch_client, comch_server)); }
TEST(Soak, ComchServer) { soak(comch_cast(comch_server, comch_client)); }

}  // namespace
}  // namespace softdpu::test::soak
