// SPDX-License-Identifier: Apache-2.0
// Each end sends, writes, reads and counts on one connection. A survivor keeps its context running.

#include <set>

#include "doca/rdma/endpoint.hpp"
#include "soak/arena.hpp"
#include "soak/referee.hpp"

namespace softdpu::test::soak {
namespace {

/// The last is a send, which tells the peer that it may leave.
Operation rdma_operation(const Script& script, size_t index) {
  return index + 1 == script.size() ? Operation::send
                                    : static_cast<Operation>(script[index].choice % 5);
}

class RdmaActor : public Actor, protected Endpoint {
 public:
  void meet(Turn& turn) override {
    Arena arena(turn, rdma_operation, dev.get(), inventory.get(), rdma_access);
    arena.offer(doca_mmap_export_rdma);
    Tally tally{turn, arena};
    connection = nullptr;
    peer_left_ = false;
    if (link(turn) && arena.import()) exchange(tally);

    turn.enter(Stage::disconnect);
    if (connection) {
      EXPECT_OK(doca_rdma_connection_disconnect(connection));
    }
    turn.step();
    engine.drain();
    take_endings(tally);
    EXPECT_EQ(tally.ended, tally.submitted) << "tasks have outlasted their connection";
    arena.withdraw();
    arena.audit(engines());
    EXPECT_GE(tally.peers_done, turn.must_complete() ? arena.operations() : 0);
    EXPECT_GE(tally.next_send(), turn.acknowledged_to_peer()) << "a successful send was lost";
    EXPECT_FALSE(turn.must_complete() && tally.failed) << "a task failed for no reason";
  }

  Engines engines() const override { return {&engine}; }

 protected:
  RdmaActor() : Endpoint(Plan::most_messages) {}

  void start_receiving() {
    start();
    for (size_t slot = 0; slot < window; ++slot) {
      receive(room(slot * Message::largest, Message::largest), first_receive_tag + slot);
    }
  }

  /// Sets `connection` if there is one to disconnect. False if it is not to be used.
  virtual bool link(Turn& turn) = 0;

  bool is_managed_ = false;
  bool peer_left_ = false;  // by the manager's word

 private:
  static constexpr uint64_t first_receive_tag = 1;  // other tasks have 0
  static_assert(window * Message::largest <= memory_size);

  struct Tally {
    /// The index of the peer's next send, or the length of its script.
    size_t next_send() const {
      size_t index = peers_done;
      while (index < peers.size() && rdma_operation(peers, index) != Operation::send) ++index;
      return index;
    }

    Turn& turn;
    Arena& arena;
    const Script peers = turn.peer_script();
    size_t submitted = 0, ended = 0, peers_done = 0;
    bool failed = false;
  };

  void exchange(Tally& tally) {
    Turn& turn = tally.turn;
    const size_t count = tally.arena.operations();
    turn.enter(Stage::traffic);
    turn.run_until(engines(), [&] {
      take_endings(tally);
      if (peer_left_) turn.lose_peer("the manager has disconnected it");
      if (peer_left_ || (tally.failed && !is_managed_)) return tally.ended == tally.submitted;
      if (tally.failed) return false;
      if (turn.quits(tally.ended) || (tally.ended == count && tally.peers_done == count))
        return true;
      for (; tally.submitted < std::min(count, tally.ended + window); turn.step()) {
        submit(tally.arena, tally.submitted++);
      }
      // Only a task can find out that an exported connection has ended.
      if (!is_managed_ && tally.submitted == count && turn.peer_has_gone()) {
        ++tally.submitted;
        send(nullptr);
      }
      return false;
    });
  }

  void submit(Arena& arena, size_t index) {
    const Arena::Ends ends = arena.ends_of(index);
    doca_buf *from = ends.from.get(), *to = ends.to.get();
    switch (arena.operation(index)) {
      case Operation::write: return write(from, to);
      case Operation::read: return void(read(from, to));
      case Operation::send: return send(from);
      case Operation::fetch_add: return fetch_add(from, to, 1);
      case Operation::compare_swap: break;
    }
    const uint64_t count = arena.count_before(index);
    doca_rdma_task_atomic_cmp_swp* task = nullptr;
    EXPECT_OK(doca_rdma_task_atomic_cmp_swp_allocate_init(rdma, connection, from, to, count,
                                                          count + 1, no_data, &task));
    EXPECT_OK(doca_task_submit(doca_rdma_task_atomic_cmp_swp_as_task(task)));
  }

  void take_endings(Tally& tally) {
    for (const Ending& ending : std::exchange(endings, {})) {
      if (ending.user_data >= first_receive_tag) {
        EXPECT_OK(ending.status);
        take_message(tally, ending.user_data - first_receive_tag);
        continue;
      }
      const size_t index = tally.ended++;
      if (index == tally.arena.operations()) {
        EXPECT_NE(ending.status, DOCA_SUCCESS) << "a send reached a peer that has gone";
        peer_left_ = true;
      } else if (ending.status == DOCA_SUCCESS) {
        EXPECT_FALSE(tally.failed) << "task " << index << " succeeded after a failure";
        tally.arena.succeed(index);
      } else if (!std::exchange(tally.failed, true) && !tally.turn.quits(index)) {
        tally.turn.lose_peer("a task failed");
      }
    }
  }

  void take_message(Tally& tally, size_t slot) {
    const size_t index = tally.next_send();
    ASSERT_LT(index, tally.peers.size()) << "a message came that nobody sent";
    doca_buf* buffer = buffers[slot].get();
    const std::string_view bytes(reinterpret_cast<char*>(&memory[slot * Message::largest]),
                                 data_length(buffer));
    EXPECT_TRUE(bytes == tally.peers[index].bytes()) << "send " << index << " is wrong";
    tally.peers_done = index + 1;
    EXPECT_OK(doca_buf_reset_data_len(buffer));
    receive(buffer, first_receive_tag + slot);
  }
};

class RdmaExporter : public RdmaActor {
 public:
  RdmaExporter() { start_receiving(); }

 private:
  bool link(Turn& turn) override {
    turn.post(Slip::connection, export_connection());
    const std::optional<std::string> description = turn.fetch(Slip::connection);
    turn.step();
    if (description) connect(*description);
    return description.has_value();
  }
};

/// What the manager's server and client share.
class RdmaManaged : public RdmaActor {
 protected:
  static constexpr uint16_t port = 7471;

  RdmaManaged() {
    is_managed_ = true;
    EXPECT_OK(doca_rdma_set_max_num_connections(rdma, 4));  // dead clients' requests take some
    EXPECT_OK(doca_rdma_set_connection_state_callbacks(
        rdma, [](doca_rdma_connection* which, doca_data log) { self(log).on_request(which); },
        [](doca_rdma_connection* which, doca_data, doca_data log) {
          self(log).attempts_.erase(which);
          self(log).connection = which;
        },
        [](doca_rdma_connection* which, doca_data, doca_data log) {
          self(log).attempts_.erase(which);
          self(log).refused_ = true;
        },
        [](doca_rdma_connection*, doca_data, doca_data log) { self(log).peer_left_ = true; }));
    start_receiving();
  }

  std::set<doca_rdma_connection*> attempts_;  // accepted, and not yet established
  bool accepts_ = false, refused_ = false;

 private:
  static RdmaManaged& self(doca_data log) {
    return static_cast<RdmaManaged&>(*static_cast<CallbackLog*>(log.ptr));
  }

  void on_request(doca_rdma_connection* request) {
    if (!accepts_) {
      EXPECT_OK(doca_rdma_connection_reject(request));
    } else if (doca_rdma_connection_accept(request, nullptr, 0) == DOCA_SUCCESS) {
      attempts_.insert(request);
    }
  }
};

class RdmaServer : public RdmaManaged {
 public:
  RdmaServer() { EXPECT_OK(doca_rdma_start_listen_to_port(rdma, port)); }

 private:
  bool link(Turn& turn) override {
    accepts_ = true;
    turn.start_serving();
    turn.run_until(engines(), [&] { return !attempts_.empty() || turn.peer_has_gone(); });
    turn.step();
    turn.run_until(engines(), [&] {
      return connection || (attempts_.empty() ? turn.peer_has_gone() : turn.quits(0));
    });
    accepts_ = false;
    const bool established = connection != nullptr;
    // One that quits at once does not even wait for the client to confirm.
    if (!established && !attempts_.empty())
      connection = attempts_.extract(attempts_.begin()).value();
    return established;
  }
};

class RdmaClient : public RdmaManaged {
  bool link(Turn& turn) override {
    if (!turn.await_server()) return false;
    turn.step();
    refused_ = false;
    EXPECT_OK(doca_rdma_connect_to_addr(rdma, server_.get(), no_data));
    turn.run_until(engines(), [&] { return connection || refused_; });
    if (refused_) turn.lose_peer("the attempt to connect failed");
    return !refused_;
  }

  Addr server_ = new_addr("127.0.0.1", port);
};

const Role rdma_exporter("rdma_exporter", act_as<RdmaExporter>);
const Role rdma_server("rdma_server", act_as<RdmaServer>);
const Role rdma_client("rdma_client", act_as<RdmaClient>);

Cast rdma_cast(const Role& victim, const Role& survivor, bool confined = false) {
  return {.victim = Program::actor(victim),
          .survivors = {Program::actor(survivor)},
          .survivor_is_confined = confined,
          .expected_findings = "rdma.peer-gone,rdma.connect-failed,mmap.exporter-not-found"};
}

TEST(Soak, RdmaPeer) { soak(rdma_cast(rdma_exporter, rdma_exporter)); }
TEST(Soak, RdmaPeerOfAConfinedSurvivor) { soak(rdma_cast(rdma_exporter, rdma_exporter, true)); }
TEST(Soak, RdmaClient) { soak(rdma_cast(rdma_client, rdma_server)); }
TEST(Soak, RdmaServer) { soak(rdma_cast(rdma_server, rdma_client)); }

}  // namespace
}  // namespace softdpu::test::soak
