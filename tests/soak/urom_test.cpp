// SPDX-License-Identifier: Apache-2.0
// A client starts a worker, and has its plugin echo commands.

#ifdef UROM_TEST_PLUGINS

#include "doca/urom/rig.hpp"
#include "soak/referee.hpp"

namespace softdpu::test::soak {
namespace {

class UromActor : public Actor {
 public:
  void meet(Turn& turn) override {
    if (!turn.await_server()) return;
    turn.enter(Stage::connect);
    if (host_.start() != DOCA_SUCCESS) return turn.lose_peer("the service does not start");
    use_worker(turn);
    EXPECT_OK(doca_ctx_stop(host_.context()));
    turn.run_until(engines(), [&] { return state_of(host_.context()) == DOCA_CTX_STATE_IDLE; });
  }

  Engines engines() const override { return {&host_.engine}; }

 private:
  void use_worker(Turn& turn) {
    Worker worker(host_);
    turn.step();
    EXPECT_EQ(doca_ctx_start(worker.context()), DOCA_ERROR_IN_PROGRESS);
    turn.step();
    turn.run_until(engines(), [&] { return worker.state() != DOCA_CTX_STATE_STARTING; });
    exchange(turn, worker);
    turn.enter(Stage::disconnect);
    doca_ctx_stop(worker.context());
    turn.step();
    turn.run_until(engines(), [&] { return worker.state() == DOCA_CTX_STATE_IDLE; });
  }

  void exchange(Turn& turn, Worker& worker) const {
    const Script script = turn.own_script(Lane::data, 4000);
    size_t submitted = 0, answered = 0;
    turn.enter(Stage::traffic);
    turn.run_until(engines(), [&] {
      for (const Answer& answer : std::exchange(worker.answers, {})) {
        if (answer.status == DOCA_SUCCESS) {
          EXPECT_TRUE(answer.response == script[answered].bytes()) << "wrong echo " << answered;
          turn.acknowledge(answered);
        } else {
          turn.lose_peer("a command failed");
        }
        ++answered;
      }
      if (worker.state() != DOCA_CTX_STATE_RUNNING) {
        turn.lose_peer("the worker's context is not running");
        return worker.state() == DOCA_CTX_STATE_IDLE && answered == submitted;
      }
      if (answered == script.size() || turn.quits(answered)) return true;
      for (; submitted < std::min(script.size(), answered + window); turn.step()) {
        worker.tell({PUPPET_ECHO}, std::string(script[submitted++].bytes()));
      }
      return false;
    });
  }

  Host host_;
};

const Role urom_actor("urom", act_as<UromActor>);

Program urom_daemon() {
  install_plugin("puppet");
  return {{daemon_program},
          {"SOFTDPU_SIDE=dpu", "UROM_PLUGIN_PATH=" + plugin_folder()},
          "ready on the fabric"};
}

constexpr const char* urom_losses = "urom.no-daemon,urom.worker-start,urom.worker-ended";

TEST(Soak, UromClient) {
  soak({.victim = Program::actor(urom_actor), .survivors = {urom_daemon()}});
}

TEST(Soak, UromWorker) {
  soak({.victim_is_announced_by = " is process ",
        .survivors = {urom_daemon(), Program::actor(urom_actor)},
        .expected_findings = urom_losses});
}

TEST(Soak, UromDaemon) {
  soak({.victim = urom_daemon(),
        .survivors = {Program::actor(urom_actor)},
        .expected_findings = urom_losses});
}

}  // namespace
}  // namespace softdpu::test::soak

#endif
