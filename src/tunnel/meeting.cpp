// SPDX-License-Identifier: Apache-2.0
#include "tunnel/meeting.hpp"

#include <fmt/ranges.h>

#include "fabric/process/local_process.hpp"
#include "tunnel/ucx_handshake.hpp"

namespace softdpu::tunnel {
namespace {

void require_same_version(Conversation& conversation) {
  const std::string release = conversation.trade(SOFTDPU_VERSION);
  const std::string versions = conversation.trade(protocol_versions());
  if (versions == protocol_versions()) return;
  throw std::runtime_error(
      fmt::format("the versions differ: the far side is softdpu {} (protocol {}), and this is "
                  "softdpu {} (protocol {})",
                  release, versions, SOFTDPU_VERSION, protocol_versions()));
}

Adverts require_other_nodes(Conversation& conversation) {
  const std::string identity = std::to_string(fabric::LocalProcess::get().directory().identity());
  if (conversation.trade(identity) == identity)
    throw std::runtime_error("both ends are on the same fabric; give each its own --fabric");
  const Adverts ours = own_adverts();
  const std::string said = conversation.trade(
      {reinterpret_cast<const char*>(ours.data()), std::span(ours).size_bytes()});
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

  std::unique_ptr<Carrier> carrier = connect_ucx(socket, conversation);
  carrier->stop_listening();
  // The far side sends frames once it hears this, and the progress above would have dropped them.
  conversation.trade("ready");
  return {std::move(socket), std::move(far_address), has_listened, std::move(carrier),
          std::move(adverts)};
}

}  // namespace softdpu::tunnel
