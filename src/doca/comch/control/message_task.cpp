// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/control/message_task.hpp"

#include "doca/comch/control/control.hpp"

namespace softdpu::comch {

Status MessageTask::init(Connection& peer, const void* bytes, uint32_t length) {
  const auto& sender = owner<ControlContext>();
  SOFTDPU_TRY(sender.require_own(peer));
  if (!bytes) return misuse(rules::argument_not_null, "the message is NULL");
  if (length > sender.max_message_size()) {
    return misuse(rules::comch_message_fits, "the message has {} bytes; {} sends at most {}",
                  length, sender.name(), sender.max_message_size());
  }
  if (const uint32_t most = peer.session()->peer_message_size(); length > most) {
    return misuse(rules::comch_message_fits, "the message has {} bytes; the peer takes at most {}",
                  length, most);
  }
  connection = peer;
  const auto* first = static_cast<const std::byte*>(bytes);
  message.assign(first, first + length);
  return {};
}

Status MessageTask::post(uint32_t) {
  const Connection* peer = connection.get();
  if (!peer || peer->state != Connection::State::established) {
    return misuse(rules::comch_peer_is_connected, "the connection of {} has ended", name());
  }
  peer->session()->send(*this);
  return {};
}

void MessageTask::conclude() {
  Connection* peer = connection.get();
  if (!peer || !outcome().ok()) return;
  ++peer->counters.sent_messages;
  peer->counters.sent_bytes += message.size();
}

bool MessageTask::try_cancel() {
  const Connection* peer = connection.get();
  return peer && peer->session()->try_cancel(*this);
}

}  // namespace softdpu::comch
