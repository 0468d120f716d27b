// SPDX-License-Identifier: Apache-2.0
// softdpu wire cable

#include "../output.hpp"
#include "client.hpp"
#include "commands.hpp"
#include "ends.hpp"

namespace softdpu::command {

void join_ends(const WireOptions& options) {
  const wire::End first = find_end(options.end), second = find_end(options.other_end);
  if (name_of(first) == name_of(second))
    throw std::runtime_error("a cable joins two ends, and both of these are " + name_of(first));

  HubWatch watch(HubWatch::Signals::catch_signals);
  std::array<wire::Plug*, 2> plugs{};  // under the hub's lock; null unless both exist
  const auto forward_to = [&](size_t index) {
    return [&plugs, index](wire::Octets frame) {
      if (plugs[index]) plugs[index]->send(wire::Kind::frame, frame);
    };
  };
  WireClient one(watch, first, forward_to(1)), other(watch, second, forward_to(0));
  const auto connect = [&](std::array<wire::Plug*, 2> both) {
    const Lock lock(wire::Hub::get().mutex());
    plugs = both;
  };
  connect({&one.plug(), &other.plug()});
  const std::shared_ptr<void> disconnection(nullptr, [&](void*) { connect({}); });
  print(fmt::format("softdpu: connected {} and {}\n", name_of(first), name_of(second)));
  watch.wait_for_signal();
}

}  // namespace softdpu::command
