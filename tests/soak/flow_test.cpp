// SPDX-License-Identifier: Apache-2.0
// One end sends frames on the wire, and the other's Flow pipe counts them and sends them back.

#include "doca/flow/fixture.hpp"
#include "soak/referee.hpp"

namespace softdpu::test::soak {
namespace {

constexpr size_t longest_soak_frame = 9000;

/// False if the peer has gone before it had its port.
bool meet_on_wire(Turn& turn) {
  turn.post(Slip::connection, "ready");
  return turn.fetch(Slip::connection).has_value();
}

class FlowActor : public Actor, WithFlow {
 public:
  FlowActor() {
    EXPECT_OK(init("vnf", 64));
    EXPECT_OK(start_port(0, devices[2].get()));
  }

  void meet(Turn& turn) override {
    turn.enter(Stage::connect);
    doca_flow_pipe* const root =
        pipe({.monitor = {.counter_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED},
              .forward = to_port(0),
              .is_root = true});
    doca_flow_pipe_entry* const entry = add(root);
    if (meet_on_wire(turn)) {
      turn.enter(Stage::traffic);
      for (size_t done = 0; done < turn.plan().messages && !turn.quits(done); ++done, turn.step()) {
        turn.run_until({}, [&] {
          return turn.acknowledged_to_peer() > done || turn.peer_has_gone() || turn.quits(done);
        });
      }
    }
    turn.enter(Stage::disconnect);
    const size_t returned = turn.acknowledged_to_peer();
    EXPECT_GE(frames_of(entry), returned) << "a frame came back, and was not counted";
    doca_flow_pipe_destroy(root);
    told.clear();
    told_of_pipes.clear();
  }

 private:
  void TestBody() override {}
};

class WireActor : public Actor {
 public:
  void meet(Turn& turn) override {
    turn.enter(Stage::connect);
    if (meet_on_wire(turn)) exchange(turn);
    turn.enter(Stage::disconnect);
  }

 private:
  void exchange(Turn& turn) {
    const Script script = turn.own_script(Lane::data, longest_soak_frame);
    const std::string header = std::string(12, 2) + "\x88\xb5" + big_endian(turn.serial(), 4);
    const auto frame = [&](size_t index) { return header + std::string(script[index].bytes()); };
    turn.enter(Stage::traffic);
    for (size_t sent = 0, back = 0; back < script.size() && !turn.quits(back);
         ++back, turn.step()) {
      while (sent < std::min(back + window, script.size())) port_.send(frame(sent++));
      // A wire tells of no death, and may still hold the frames of an earlier round.
      std::string echo;
      turn.run_until({}, [&] {
        return (echo = port_.poll()).starts_with(header) || turn.peer_has_gone() ||
               turn.quits(back);
      });
      if (!echo.starts_with(header)) {
        EXPECT_FALSE(turn.must_complete()) << "frame " << back << " did not come back";
        return;
      }
      EXPECT_TRUE(echo == frame(back)) << "frame " << back << " is wrong";
      turn.acknowledge(back);
    }
  }

  const Dev uplink_ = open_device(0);
  PlainPort port_{nullptr, representor_of(uplink_.get(), "pf0sf2").get()};
};

const Role flow_actor("flow", act_as<FlowActor>), wire_actor("wire", act_as<WireActor>);

Cast wire_cast(const Role& victim, const Role& survivor) {
  return {.victim = Program::actor(victim, {"SOFTDPU_SIDE=dpu"}),
          .survivors = {Program::actor(survivor, {"SOFTDPU_SIDE=dpu"})}};
}

TEST(Soak, FlowProgram) { soak(wire_cast(flow_actor, wire_actor)); }
TEST(Soak, FlowProgramsPeerOnTheWire) { soak(wire_cast(wire_actor, flow_actor)); }

}  // namespace
}  // namespace softdpu::test::soak
