// SPDX-License-Identifier: Apache-2.0
#include "tunnel/meeting.hpp"

#include <fmt/ranges.h>

#include "fabric/process/local_process.hpp"

namespace softdpu::tunnel {
namespace {

std::string trade(Conversation& conversation, const std::string& ours) {
  conversation.say(ours);
  return conversation.hear();
}

void require_same_version(Conversation& conversation) {
  const std::string release = trade(conversation, SOFTDPU_VERSION);
  const std::string versions = trade(conversation, protocol_versions());
  if (versions == protocol_versions()) return;
  throw std::runtime_error(
      fmt::format("the versions differ: the far side is softdpu {} (protocol {}), and this is "
                  "softdpu {} (protocol {})",
                  release, versions, SOFTDPU_VERSION, protocol_versions()));
}

Adverts require_other_nodes(Conversation& conversation) {
  const std::string identity = std::to_string(fabric::LocalProcess::get().directory().identity());
  if (trade(conversation, identity) == identity)
    throw std::runtime_error("both ends are on the same fabric; give each its own --fabric");
  const Adverts ours = own_adverts();
  const std::string said = trade(
      conversation, {reinterpret_cast<const char*>(ours.data()), std::span(ours).size_bytes()});
  Adverts theirs = read_adverts(std::as_bytes(std::span(said)));
  if (const std::vector<uint32_t> nodes = clashes_between(ours, theirs); !nodes.empty()) {
    throw std::runtime_error(
        fmt::format("both sides have node {}; give their programs different --node numbers",
                    fmt::join(nodes, " and node ")));
  }
  return theirs;
}

}  // namespace

std::string protocol_versions() {
  return fmt::format("{}.{}", protocol_version, fabric::Control::current_version);
}

Meeting meet(Socket socket, const Key& key, bool has_listened) {
  std::string far_address = socket.far_address();
  Conversation conversation(socket, key, has_listened);
  require_same_version(conversation);
  Adverts adverts = require_other_nodes(conversation);

  auto carrier = std::make_unique<Carrier>(socket.interface());
  carrier->connect(trade(conversation, carrier->address()));
  const auto progress_until = [&](const auto& done) {
    for (Backoff backoff; !done(); socket.require_time_left()) {
      if (!carrier->progress([](ConstBytes) {})) backoff.pause();
    }
  };
  progress_until([&] { return carrier->is_connected(); });
  conversation.say("connected");
  progress_until([&] { return socket.is_readable(); });
  conversation.hear();
  carrier->stop_listening();
  // The far side sends frames once it hears this, and the progress above would have dropped them.
  trade(conversation, "ready");
  return {std::move(socket), std::move(far_address), has_listened, std::move(carrier),
          std::move(adverts)};
}

}  // namespace softdpu::tunnel
