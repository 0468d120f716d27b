// SPDX-License-Identifier: Apache-2.0
// The files that the `softdpu` command reads: a cluster's description, and captured frames.

#include "fuzz/target.hpp"
#include "softdpu/up/plan.hpp"
#include "softdpu/wire/pcap_file.hpp"

namespace softdpu::test {
namespace {

TEST_F(Fuzz, cluster_file) {
  using namespace command::up;
  const auto run = [](Input input) {
    const std::string path = file_holding(input);
    try {
      const Plan plan = Plan::load(path);
      INVARIANT(!plan.processes.empty() && plan.timeout.count() >= 0);
      for (size_t index = 0; index < plan.processes.size(); ++index) {
        const ProcessPlan& process = plan.processes[index];
        INVARIANT(!process.name.empty() && !process.command.empty());
        for (const Condition& awaited : process.awaited)  // so no two wait for each other
          INVARIANT(awaited.kind == Condition::Kind::service || awaited.process < index);
      }
      return true;
    } catch (const std::runtime_error& error) {
      INVARIANT(std::string_view(error.what()).starts_with(path));
      return false;
    }
  };
  drive({run,
         {"timeout: 1.5m\nprocesses:\n"
          "  - {name: a, node: 1, side: dpu, server: true, command: [x, y], options: [--verbs]}\n"
          "  - {name: b, wait: [\"comch:x\", \"output:a:up\"], command: z, environment: {K: v}}\n"
          "  - {name: c, wait: \"exit:b\", command: z}\n"},
         {},
         200});
}

TEST_F(Fuzz, capture_file) {
  const auto run = [](Input input) {
    try {
      size_t bytes = 0;
      for (const command::Frame& frame : command::read_frames(file_holding(input))) {
        INVARIANT(frame.size() <= wire::longest_frame);
        bytes += frame.size();
      }
      INVARIANT(bytes <= input.rest().size());
      return true;
    } catch (const std::runtime_error&) {
      return false;
    }
  };
  const std::string header = spell(0xa1b2c3d4U, uint16_t{2}, uint16_t{4}, 0U, 0U, 65535U, 1U);
  drive({run, {header + spell(0U, 0U, 20U, 20U) + std::string(20, 'f')}, {}, 200});
}

}  // namespace
}  // namespace softdpu::test
