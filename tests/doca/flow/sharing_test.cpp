// SPDX-License-Identifier: Apache-2.0
// What shares a port with a Flow program: other programs, and the kernel.

#include <csignal>

#include "fixture.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

constexpr auto active = DOCA_FLOW_PORT_OPERATION_STATE_ACTIVE,
               ready_to_swap = DOCA_FLOW_PORT_OPERATION_STATE_ACTIVE_READY_TO_SWAP,
               standby = DOCA_FLOW_PORT_OPERATION_STATE_STANDBY,
               unconnected = DOCA_FLOW_PORT_OPERATION_STATE_UNCONNECTED;

/// Sends each frame back, with its own number as the source address.
class Reflector : public WithFlow {
 public:
  doca_error_t begin(doca_flow_port_operation_state first, uint32_t number) {
    state = first;
    EXPECT_OK(init("vnf"));
    if (const doca_error_t failure = start_port(0, devices[2].get())) return failure;
    entry_ = add(pipe({.actions = {.outer = ipv4(number, 0)},
                       .monitor = {.counter_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED},
                       .forward = to_port(0),
                       .is_root = true}));
    return DOCA_SUCCESS;
  }
  doca_error_t become(doca_flow_port_operation_state next) {
    return doca_flow_port_operation_state_modify(ports[0], next);
  }

  uint64_t frames() const { return frames_of(entry_); }

 private:
  void TestBody() override {}

  doca_flow_pipe_entry* entry_ = nullptr;
};

struct Order {
  doca_flow_port_operation_state state;
  uint32_t number;  // 0 to end
  bool only_counts;
};

SOFTDPU_PEER(reflector) {
  Reflector program;
  auto order = parent.receive<Order>();
  parent.send(program.begin(order.state, order.number));
  while ((order = parent.receive<Order>()).number != 0)
    order.only_counts ? parent.send(program.frames()) : parent.send(program.become(order.state));
}

class Instance : public Peer {
 public:
  explicit Instance(uint32_t number) : Peer(reflector), number_(number) {}
  ~Instance() {
    if (is_running_) send(Order{});
  }

  doca_error_t enter(doca_flow_port_operation_state state) const {
    send(Order{state, number_});
    return receive<doca_error_t>();
  }
  uint64_t frames() const {
    send(Order{{}, number_, true});
    return receive<uint64_t>();
  }
  void end() {
    is_running_ = false;
    send(Order{});
    EXPECT_EQ(join(), 0);
  }
  void die() {
    is_running_ = false;
    kill();
  }

 private:
  const uint32_t number_;
  bool is_running_ = true;
};

class SharedPort : public WithFlow {
 protected:
  SharedPort() { far[0].emplace(nullptr, representor_of(devices[0].get(), "pf0sf2").get()); }

  /// The number of the program that takes a frame now.
  uint32_t taker() {
    far[0]->send(Tuple{99}.frame());
    const std::string frame = far[0]->receive();
    return frame.empty() ? 0 : frame[14 + 15];
  }
};

TEST_F(SharedPort, AHotUpgradeHandsEachFrameToOneProgram) {
  Instance old(1), fresh(2);
  ASSERT_OK(old.enter(active));
  ASSERT_OK(fresh.enter(standby));
  EXPECT_EQ(taker(), 1U);
  ASSERT_OK(old.enter(ready_to_swap));
  EXPECT_EQ(taker(), 1U);
  ASSERT_OK(fresh.enter(active));
  EXPECT_EQ(taker(), 2U);
  ASSERT_OK(fresh.enter(unconnected));
  EXPECT_EQ(taker(), 1U);
  ASSERT_OK(fresh.enter(standby));
  old.end();
  EXPECT_EQ(taker(), 2U);
}

TEST(HotUpgrade, ASendThatIsUnderWayFindsTheProgramThatTakesOver) {
  const Instance old(1), fresh(2);
  ASSERT_OK(old.enter(ready_to_swap));
  const Command sending(
      {launcher, "wire", "send", "enp3s0f0s0", requests, "--repeat", "1000000000"});
  ASSERT_TRUE(eventually([&] { return old.frames() != 0; })) << sending.output();
  ASSERT_OK(fresh.enter(active));
  EXPECT_TRUE(eventually([&] { return fresh.frames() != 0; })) << sending.output();
}

TEST_F(SharedPort, TheStandbyTakesOverFromAProgramThatIsKilled) {
  Instance first(1), second(2), third(3);
  ASSERT_OK(first.enter(active));
  ASSERT_OK(second.enter(standby));
  EXPECT_EQ(taker(), 1U);
  first.die();
  // What is sent before the death has been noticed is lost, as on a card.
  EXPECT_TRUE(eventually([&] {
    far[0]->send(Tuple{99}.frame());
    return far[0]->poll() == Tuple{2}.frame();
  }));
  ASSERT_OK(third.enter(active)) << "the state is free again";
  far[0]->send(Tuple{99, 77}.frame());
  std::string frame;
  while ((frame = far[0]->receive()) == Tuple{2}.frame()) continue;
  EXPECT_EQ(frame, (Tuple{3, 77}.frame()));
}

RULE_CASE(StartingAPortInAnotherProgramsState, "port.taken", .says = {"standby"}) {
  const Instance holder(1);
  ASSERT_OK(holder.enter(standby));
  EXPECT_EQ(Reflector().begin(faulty ? standby : active, 2),
            faulty ? DOCA_ERROR_ALREADY_EXIST : DOCA_SUCCESS);
}

TEST_F(Flow, TheKernelTargetIsAnEndOfTheWire) {
  doca_flow_fwd kernel{DOCA_FLOW_FWD_TARGET};
  ASSERT_OK(doca_flow_get_target(DOCA_FLOW_TARGET_KERNEL, &kernel.target));
  doca_flow_pipe* const root =
      filled({.match = {.outer = ipv4(1, 0)}, .forward = kernel, .is_root = true});
  std::array<char, DOCA_DEVINFO_IFACE_NAME_SIZE> name{};
  ASSERT_OK(
      doca_devinfo_get_iface_name(doca_dev_as_devinfo(devices[2].get()), name.data(), name.size()));
  const std::string end = std::string(name.data()) + ".kernel", file = scratch() / "kernel.pcap";
  Command capture({launcher, "wire", "capture", end, file, "--count", "2"});
  ASSERT_TRUE(eventually([&] { return capture.output().find("capturing") != std::string::npos; }))
      << capture.output();
  const Frames frames{Tuple{1}.frame(), Tuple{2}.frame()};  // a hit, and a miss
  for (const std::string& frame : frames) far[0]->send(frame);
  ASSERT_EQ(capture.wait().status, 0);

  // What the kernel sends leaves by the port.
  ASSERT_EQ(run({launcher, "wire", "send", end, file}).status, 0);
  EXPECT_EQ((Frames{far[0]->receive(), far[0]->receive()}), frames);
  doca_flow_pipe_destroy(root);
}

}  // namespace
}  // namespace softdpu::test
