// SPDX-License-Identifier: Apache-2.0
#include "tunnel/meeting.hpp"

#include <fmt/ranges.h>

#include "base/check/report.hpp"
#include "base/util/text.hpp"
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

bool both_agree(Conversation& conversation, bool ours) {
  return trade(conversation, ours ? "yes" : "no") == "yes" && ours;
}

/// Gives the cause if UCX fails on either side, and the conversation can then go on.
std::string connect(std::unique_ptr<Carrier>& carrier, Carrier::Devices devices,
                    const Socket& socket, Conversation& conversation) {
  const auto progress_until = [&](const auto& done) {
    for (Backoff backoff; !done(); socket.require_time_left()) {
      if (!carrier->progress([](ConstBytes) {})) backoff.pause();
    }
  };
  std::string failure, address;
  try {
    carrier = std::make_unique<Carrier>(socket.interface(), devices);
    address = carrier->address();
  } catch (const UcxError& error) {
    failure = error.what();
  }
  if (const std::string far = trade(conversation, address); failure.empty() && !far.empty()) {
    try {
      constexpr std::chrono::seconds rdma_patience(3);  // which leaves time to try TCP
      const Clock::time_point give_up = devices == Carrier::Devices::tcp
                                            ? Clock::time_point::max()
                                            : Clock::now() + rdma_patience;
      carrier->connect(far);
      progress_until([&] { return carrier->is_connected() || Clock::now() > give_up; });
      if (!carrier->is_connected())
        failure = fmt::format("UCX has not connected within {} s", rdma_patience.count());
    } catch (const UcxError& error) {
      failure = error.what();
    }
  }
  conversation.say(failure);
  if (failure.empty()) progress_until([&] { return socket.is_readable(); });
  const std::string theirs = conversation.hear();
  if (!failure.empty()) return failure;
  if (!theirs.empty()) return "on the far side, " + printable(theirs);
  return carrier->is_connected() ? "" : "the far side gave no address";
}

/// Null if the devices cannot reach each other, as when they are on different networks.
std::unique_ptr<Carrier> try_rdma(const Socket& socket, Conversation& conversation) {
  std::unique_ptr<Carrier> carrier;
  try {
    const std::string failure =
        connect(carrier, Carrier::Devices::tcp_and_rdma, socket, conversation);
    if (failure.empty()) return carrier;
    print_note(fmt::format("the link to {} uses TCP, as the RDMA devices have failed: {}",
                           socket.far_address(), failure));
  } catch (...) {
    Carrier::abandon(std::move(carrier));
    throw;
  }
  Carrier::abandon(std::move(carrier));
  return nullptr;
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

  std::unique_ptr<Carrier> carrier =
      both_agree(conversation, Carrier::may_use_rdma()) ? try_rdma(socket, conversation) : nullptr;
  if (!carrier) {
    const std::string failure = connect(carrier, Carrier::Devices::tcp, socket, conversation);
    if (!failure.empty()) throw std::runtime_error(failure);
  }
  carrier->stop_listening();
  // The far side sends frames once it hears this, and the progress above would have dropped them.
  trade(conversation, "ready");
  return {std::move(socket), std::move(far_address), has_listened, std::move(carrier),
          std::move(adverts)};
}

}  // namespace softdpu::tunnel
