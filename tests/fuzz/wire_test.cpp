// SPDX-License-Identifier: Apache-2.0
// What a program's port reads from another party on the wire.

#include "doca/flow/fixture.hpp"
#include "fuzz/puppet.hpp"
#include "wire/plug.hpp"

namespace softdpu::test {
namespace {

TEST_F(Fuzz, wire_records) {
  const Dev dev = open_device();
  PlainPort port(dev.get(), nullptr);
  const std::string name = wire::Plug::programs_at({"ens1f0np0"}).at(0);

  const auto run = [&](Input input) {
    const auto speaker = Puppet::holding(
        fabric::Channel::open(library_node(), name, raw("wire/0/ens1f0np0/speaker-1")));
    size_t sent = 0, received = 0;
    for (const Move& move : Move::all_in(input)) sent += speaker->play(move) ? move.size : 0;
    speaker->settle();
    port.send(std::string(14, 'x'));  // waits for the lock under which the last burst is queued
    for (std::string frame; !(frame = port.poll()).empty(); received += frame.size())
      INVARIANT(frame.size() >= 14 && frame.size() <= SOFTDPU_LONGEST_FRAME);
    INVARIANT(received <= sent);
    return received != 0;
  };
  using enum wire::Kind;
  const auto record = [](wire::Kind kind, uint16_t length, size_t size) {
    return Move::send(kind, size, spell(length));
  };
  drive(
      {run,
       {spell(record(frame, 60, 62), record(paced_frame, 1500, 1502), record(traced_frame, 60, 62),
              record(counters_question, 0, 2), record(pipes_question, 0, 2))},
       {spell(record(frame, 60'000, 100), record(frame, 13, 15))},
       100});
}

}  // namespace
}  // namespace softdpu::test
