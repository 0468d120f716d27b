// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/control/control.hpp"
#include "doca/comch/profile_limits.hpp"
#include "doca/core/engine/progress_engine.hpp"

namespace softdpu::comch {

ControlContext::ControlContext(const Kind& kind, core::Device& device, std::string_view service)
    : Context(kind),
      sends(*this, limits::max_send_tasks.value()),
      nic_(device.nic()),
      device_(device),
      service_(service),
      max_message_size_(limits::max_message_size.value()),
      receive_queue_size_(std::min(limits::max_receive_queue_size.value(), 1024U)) {}

Status ControlContext::check_name(std::string_view name) {
  const uint32_t most = limits::max_name_length.value();
  if (!name.empty() && name.size() < most) return {};
  return misuse(rules::comch_name_fits, "the name has {} bytes; it may have 1 to {}", name.size(),
                most - 1);
}

Status ControlContext::set_max_message_size(uint32_t size) {
  SOFTDPU_TRY(require_idle());
  if (size == 0 || size > limits::max_message_size.value()) {
    return misuse(rules::comch_setting_fits, "a message size of {}; it may be 1 to {}", size,
                  limits::max_message_size.value());
  }
  max_message_size_ = size;
  return {};
}

Status ControlContext::set_receive_queue_size(uint32_t size) {
  SOFTDPU_TRY(require_idle());
  const uint32_t most = limits::max_receive_queue_size.value();
  if (size == 0 || size > most) {
    return misuse(rules::comch_setting_fits, "a queue size of {}; it may be 1 to {}", size, most);
  }
  receive_queue_size_ = size;
  return {};
}

Status ControlContext::on_message(MessageCallback callback) {
  SOFTDPU_TRY(require_idle());
  on_message_ = callback;
  return {};
}

Status ControlContext::on_consumers(ConsumerCallback started, ConsumerCallback expired) {
  SOFTDPU_TRY(require_idle());
  on_consumer_started_ = started;
  on_consumer_expired_ = expired;
  return {};
}

Status ControlContext::require_own(const Connection& connection) const {
  if (&connection.owner() == this) return {};
  return misuse(rules::comch_connection_is_own, "{} belongs to {}, not {}", connection.name(),
                connection.owner().name(), name());
}

Session::Settings ControlContext::open_mailbox() {
  allow_parking();
  mailbox_ = std::make_shared<Mailbox>();
  mailbox_->connect(waker());
  return {mailbox_, engine()->poll_set(), max_message_size_, receive_queue_size_};
}

void ControlContext::discard_mailbox() {
  while (take_event()) current_.session->close();
  current_ = {};
  mailbox_.reset();
}

bool ControlContext::take_event() {
  current_.session.reset();  // or the mailbox would keep it
  return mailbox_->take(current_);
}

bool ControlContext::arm() { return state() != DOCA_CTX_STATE_STOPPING && mailbox_->has_events(); }

bool ControlContext::deliver_event() {
  if (state() == DOCA_CTX_STATE_STOPPING) return false;
  while (take_event()) {
    if (deliver(current_)) return true;
    if (std::exchange(state_change_due_, false)) return false;
  }
  return false;
}

bool ControlContext::deliver(ControlEvent& event) {
  using Kind = ControlEvent::Kind;
  if (event.kind == Kind::connected) return connected(event.session);
  Connection* connection = event.session->connection.get();
  if (!connection || connection->state == Connection::State::ended) return false;
  auto* handle = connection->handle_as<doca_comch_connection*>();

  if (event.kind == Kind::message) {
    event.session->message_taken();
    ++connection->counters.received_messages;
    connection->counters.received_bytes += event.message.size();
    if (!on_message_) return false;
    on_message_(event_token<doca_comch_event_msg_recv>(),
                reinterpret_cast<uint8_t*>(event.message.data()),
                static_cast<uint32_t>(event.message.size()), handle);
    return true;
  }
  if (event.kind == Kind::consumer_started || event.kind == Kind::consumer_expired) {
    const auto callback =
        event.kind == Kind::consumer_started ? on_consumer_started_ : on_consumer_expired_;
    if (callback) callback(event_token<doca_comch_event_consumer>(), handle, event.consumer_id);
    return callback != nullptr;
  }

  const Connection::State before = connection->state.exchange(Connection::State::ended);
  if (event.kind == Kind::died && before == Connection::State::established) {
    report("doca_pe_progress",
           misuse(rules::comch_peer_stops, "the process at the other end of \"{}\" has ended",
                  service_));
  }
  return disconnected(*connection, before);
}

}  // namespace softdpu::comch
