// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/control/session.hpp"

#include "doca/comch/data/tx_channel.hpp"
#include "fabric/process/local_process.hpp"

namespace softdpu::comch {

Session::Session(Settings settings, std::string peer_port, uint64_t client_serial)
    : settings_(std::move(settings)),
      peer_port_(std::move(peer_port)),
      client_serial_(client_serial) {
  join(settings_.agents);
}

void Session::connect(std::unique_ptr<fabric::Channel> channel) {
  const Lock held(mutex_);
  attach(std::move(channel));
}

void Session::accept(std::unique_ptr<fabric::Channel> channel, uint32_t peer_message_size) {
  const Lock held(mutex_);
  become_connected(peer_message_size);  // before the client can know, so that it is never ahead
  attach(std::move(channel));
}

void Session::become_connected(uint32_t peer_message_size) {
  connected_ = true;
  peer_message_size_.store(peer_message_size, std::memory_order_relaxed);
  post(ControlEvent::Kind::connected);
}

void Session::attach(std::unique_ptr<fabric::Channel> channel) {
  channel_ = std::move(channel);
  channel_->set_register(settings_register, settings_.max_message_size);
  channel_->attach(*this);
}

void Session::begin_stop() {
  const Lock held(mutex_);
  if (!channel_) return;
  channel_->set_register(settings_register, settings_.max_message_size | stopping_flag);
  channel_->flush();
}

void Session::close() {
  begin_stop();
  const Lock held(mutex_);
  shut();
}

void Session::shut() {
  channel_.reset();
  closed_.store(true, std::memory_order_relaxed);
  for (const Outgoing& unsent : std::exchange(backlog_, {})) {
    if (unsent.task) core::TaskQueue::finish(*unsent.task, DOCA_ERROR_CONNECTION_RESET);
  }
  for (const auto& [id, tx] : std::exchange(tx_channels_, {})) tx->abandon();
}

void Session::send(MessageTask& task) {
  const bool lost = has_faults_ && breaks_at_send();
  const Lock held(mutex_);
  if (lost || !channel_ || channel_->ended())
    return core::TaskQueue::finish(task, DOCA_ERROR_CONNECTION_RESET);
  emit({{ControlHeader::Kind::message}, &task});
}

bool Session::try_cancel(const MessageTask& task) {
  const Lock held(mutex_);
  return std::erase_if(backlog_, [&](const Outgoing& entry) { return entry.task == &task; }) != 0;
}

bool Session::has_endpoints() const {
  const Lock held(mutex_);
  return ids_.in_use(Role::producer) + ids_.in_use(Role::consumer) != 0;
}

bool Session::has_backlog() const {
  const Lock held(mutex_);
  return !backlog_.empty();
}

void Session::tell(ControlHeader::Kind kind, uint32_t consumer_id) {
  emit({{kind, consumer_id}, nullptr});
}

void Session::emit(const Outgoing& outgoing) {
  send_backlog();
  if (!backlog_.empty() || !try_send(outgoing)) backlog_.push_back(outgoing);
  channel_->flush();
}

bool Session::try_send(const Outgoing& outgoing) {
  MessageTask* task = outgoing.task;
  if (!channel_->try_send(outgoing.header, task ? task->message : ConstBytes{})) return false;
  if (task) core::TaskQueue::finish(*task);
  return true;
}

bool Session::send_backlog() {
  bool worked = false;
  for (; !backlog_.empty() && try_send(backlog_.front()); backlog_.pop_front()) worked = true;
  return worked;
}

void Session::post(ControlEvent::Kind kind, uint32_t consumer_id, ConstBytes message) {
  settings_.mailbox->emplace([&](ControlEvent& event) {
    event.message.reserve(1);  // even an empty message has an address
    event.message.assign(message.begin(), message.end());
    event.kind = kind;
    event.session = std::static_pointer_cast<Session>(shared_from_this());
    event.consumer_id = consumer_id;
  });
}

void Session::message_taken() {
  if (unread_.fetch_sub(1) == settings_.receive_queue_size) run();
}

bool Session::progress() {
  if (!channel_) return false;
  const bool ended = channel_->ended();
  const bool connecting = !connected_ && channel_->accepted();
  const uint64_t peer_settings = channel_->peer_register(settings_register);
  if (connecting) become_connected(static_cast<uint32_t>(peer_settings));
  if (!connected_ && !ended) return false;

  const bool peer_stopping = (peer_settings & stopping_flag) != 0;
  const bool received = connected_ && receive(ended || peer_stopping);
  if (!ended && !peer_broken_) return send_backlog() || received || connecting;

  end(peer_stopping ? ControlEvent::Kind::closed : ControlEvent::Kind::died);
  return true;
}

void Session::end(ControlEvent::Kind how) {
  shut();
  for (const uint32_t id : std::exchange(peer_consumers_, {})) {
    post(ControlEvent::Kind::consumer_expired, id);
  }
  post(how);
}

bool Session::breaks_at_send() {
  if (!faults::inject(FaultRule::Subject::send, "comch").disconnect) return false;
  const Lock held(mutex_);
  if (channel_) end(ControlEvent::Kind::died);
  return true;
}

bool Session::receive(bool everything) {
  size_t taken = 0;
  for (; taken < fabric::Ring::slot_count; ++taken) {
    const fabric::Message* message = channel_->in().peek();
    if (!message) break;
    const auto [kind, consumer_id] = message->header<ControlHeader>();
    if (kind == ControlHeader::Kind::message) {
      peer_broken_ = message->payload.size() > settings_.max_message_size;
      if (peer_broken_) break;  // the program would copy it into too small a buffer
      if (!everything && unread_.load() >= settings_.receive_queue_size) break;
      ++unread_;
      post(ControlEvent::Kind::message, 0, message->payload);
    } else if (kind == ControlHeader::Kind::consumer_started) {
      const bool is_new = peer_consumers_.insert(consumer_id).second;
      if (is_new) post(ControlEvent::Kind::consumer_started, consumer_id);
    } else if (peer_consumers_.erase(consumer_id) != 0) {
      post(ControlEvent::Kind::consumer_expired, consumer_id);
    }
    channel_->in().consume();
  }
  return taken != 0;
}

Result<uint32_t> Session::take_id(Role role) {
  const Lock held(mutex_);
  return ids_.take(role, device_limit_of(role), "the connection");
}

void Session::release_id(Role role) {
  const Lock held(mutex_);
  ids_.release(role);
}

std::unique_ptr<fabric::Channel> Session::announce_consumer(uint32_t id,
                                                            uint32_t immediate_length) {
  const Lock one_at_a_time(opening_);
  Lock held(mutex_);
  if (!channel_) return nullptr;
  const fabric::Address peer = channel_->peer_address();
  held.unlock();
  const PrivateData private_data{client_serial_, id, immediate_length, ++channels_opened_};
  std::unique_ptr<fabric::Channel> data =
      fabric::Channel::open(peer, peer_port_, private_data.bytes());
  held.lock();
  if (!data || !channel_) return nullptr;
  own_consumers_[private_data.channel_serial] = id;
  channel_->set_register(opened_register, private_data.channel_serial);
  tell(ControlHeader::Kind::consumer_started, id);
  return data;
}

void Session::expire_consumer(uint32_t id) {
  const Lock held(mutex_);
  std::erase_if(own_consumers_, [id](const auto& entry) { return entry.second == id; });
  if (!channel_) return;
  // Its channel may be one that the peer could not take, and must not wait for.
  channel_->set_register(opened_register,
                         own_consumers_.empty() ? 0 : own_consumers_.rbegin()->first);
  tell(ControlHeader::Kind::consumer_expired, id);
}

void Session::add_tx_channel(std::unique_ptr<fabric::Channel> channel,
                             const PrivateData& private_data) {
  auto tx = std::make_shared<TxChannel>(private_data);
  tx->open(std::move(channel));
  const Lock held(mutex_);
  if (closed()) return tx->abandon();
  std::erase_if(tx_channels_, [](const auto& entry) { return entry.second->closed(); });
  tx_channels_[private_data.consumer_id] = std::move(tx);
  latest_tx_channel_ = private_data.channel_serial;
}

std::shared_ptr<TxChannel> Session::open_tx_channel(uint32_t consumer_id) const {
  const auto found = tx_channels_.find(consumer_id);
  return found == tx_channels_.end() || found->second->closed() ? nullptr : found->second;
}

Result<std::shared_ptr<TxChannel>> Session::tx_channel_to(uint32_t consumer_id) {
  Lock held(mutex_);
  if (channel_ && !open_tx_channel(consumer_id)) {
    // A peer offers a channel before it sets `opened_register`, so the offer has reached our socket
    // unless that was full. Only our own service thread is waited for.
    const uint64_t opened = channel_->peer_register(opened_register);
    const auto is_all_here = [&] { return latest_tx_channel_ >= opened || closed(); };
    held.unlock();
    fabric::LocalProcess::get().await_hearing(is_all_here);
    const bool all_here = is_all_here();
    held.lock();
    // A channel that this process could not take never comes, and its consumer stops.
    const bool may_run =
        peer_consumers_.contains(consumer_id) || (channel_ && channel_->in().peek());
    if (!all_here && may_run && !open_tx_channel(consumer_id)) return DOCA_ERROR_AGAIN;
  }
  if (!channel_ || channel_->ended()) {
    return misuse(rules::comch_peer_is_connected, "the connection to consumer {} has ended",
                  consumer_id);
  }
  if (std::shared_ptr<TxChannel> tx = open_tx_channel(consumer_id)) return tx;

  std::string running;
  for (const auto& [id, tx] : tx_channels_) {
    if (!tx->closed()) running += fmt::format("{}{}", running.empty() ? "" : ", ", id);
  }
  return misuse(rules::comch_consumer_exists, "the peer runs no consumer {}; it runs {}",
                consumer_id, running.empty() ? "none" : running);
}

}  // namespace softdpu::comch
