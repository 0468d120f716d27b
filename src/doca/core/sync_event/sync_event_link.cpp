// SPDX-License-Identifier: Apache-2.0
#include "doca/core/sync_event/sync_event_link.hpp"

#include <algorithm>

namespace softdpu::core {
namespace {

using SyncRequest = sync_protocol::Request;
using SyncReply = sync_protocol::Reply;

constexpr size_t value_register = 0;
/// The value ahead of the last update, for the importer of a process that exits on seeing that.
constexpr size_t before_register = 1;

std::string sync_event_port(uint64_t serial) { return fmt::format("sync-event/{}", serial); }

template <class Value>
Value payload_of(const fabric::Message& message) {
  Value value{};
  std::memcpy(&value, message.payload.data(), std::min(sizeof value, message.payload.size()));
  return value;
}

}  // namespace

SyncEventAddress SyncEventExport::open() {
  static std::atomic<uint32_t> exports{0};
  const SyncEventAddress address{fabric::self(), ++exports, format_as(settings().node)};
  const auto accept = [this](std::unique_ptr<fabric::Channel> channel, ConstBytes) {
    const Lock held(mutex_);
    publish_value();
    channel->set_register(value_register, published_);
    importers_.emplace_back(Importer{std::move(channel)}).channel->attach(*this);
    for (const Importer& each : importers_) each.channel->flush();
  };
  listener_ = fabric::Listener::open(sync_event_port(address.serial), accept);
  return address;
}

void SyncEventExport::close() {
  listener_.reset();
  const Lock held(mutex_);
  if (!importers_.empty()) publish_value();
  for (Importer& importer : importers_) tell_of_met_waits(importer);
  importers_.clear();
}

void SyncEventExport::publish_value() {
  const uint64_t value = counter_->value();
  if (std::exchange(published_, value) == value) return;
  for (const Importer& importer : importers_) importer.channel->set_register(value_register, value);
}

void SyncEventExport::apply(fabric::Channel& importer, SyncUpdate update) {
  importer.set_register(before_register, counter_->value());
  importer.in().commit();
  const uint64_t before = counter_->apply(update);
  publish_value();
  std::ignore = importer.try_send(SyncReply{SyncReply::Kind::updated, before});
}

void SyncEventExport::watch(Importer& importer, uint64_t wait_id, SyncCondition condition) {
  const auto record_met = [wait_id, met = importer.met, endpoint = weak_from_this(),
                           counter = counter_.get()](bool holds) {
    if (!holds) return;
    {
      const Lock lock(met->mutex);
      met->ids.push_back(wait_id);
    }
    // Whoever else finds a wait met runs the endpoint next.
    if (const auto alive = counter->polls_for_stores() ? endpoint.lock() : nullptr) alive->wake();
  };
  importer.watches[wait_id] = {counter_, counter_->watch(condition, record_met)};
}

bool SyncEventExport::serve(Importer& importer) {
  fabric::Channel& channel = *importer.channel;
  const bool ended = channel.ended();  // its last updates count, with or without room to answer
  size_t served = 0;
  for (; served < fabric::Ring::slot_count; ++served) {
    const fabric::Message* message = channel.in().peek();
    if (!message || (!ended && !channel.out().reserve(0))) break;
    const auto [kind, wait_id] = message->header<SyncRequest>();
    switch (kind) {
      case SyncRequest::Kind::update: apply(channel, payload_of<SyncUpdate>(*message)); break;
      case SyncRequest::Kind::watch:
        watch(importer, wait_id, payload_of<SyncCondition>(*message));
        break;
      default: importer.watches.erase(wait_id);
    }
    channel.in().consume();
  }
  return served != 0;
}

bool SyncEventExport::tell_of_met_waits(Importer& importer) {
  bool told = false;
  for (;; told = true) {
    Lock lock(importer.met->mutex);
    if (importer.met->ids.empty()) return told;
    const uint64_t wait_id = importer.met->ids.front();
    if (!importer.channel->try_send(SyncReply{SyncReply::Kind::met, wait_id})) return told;
    importer.met->ids.pop_front();
    lock.unlock();
    importer.watches.erase(wait_id);
  }
}

bool SyncEventExport::progress() {
  if (importers_.empty()) return false;
  bool worked = false;
  for (Importer& importer : importers_) worked |= serve(importer);
  publish_value();
  for (Importer& importer : importers_) worked |= tell_of_met_waits(importer);
  std::erase_if(importers_, [](const Importer& importer) {
    return importer.channel->ended() && !importer.channel->in().peek();
  });
  return worked;
}

bool SyncEventImport::open(const SyncEventAddress& address) {
  auto channel = fabric::Channel::open(address.exporter, sync_event_port(address.serial));
  if (!channel) return false;
  {
    const Lock held(mutex_);
    channel_ = std::move(channel);
    channel_->attach(*this);
  }
  run();
  answered_.wait([this] { return link_.load() != Link::opening; });
  return link_.load() == Link::open;
}

void SyncEventImport::close() {
  const Lock held(mutex_);
  hang_up();
}

void SyncEventImport::hang_up() {
  channel_.reset();
  while (!asked_.empty()) end_oldest(AskedUpdate::State::lost);
  if (link_.load() == Link::opening) link_.store(Link::closed);
  answered_.notify_all();
}

std::shared_ptr<const AskedUpdate> SyncEventImport::ask(SyncUpdate update,
                                                        std::shared_ptr<Notifier> notifier) {
  auto asked = std::make_shared<AskedUpdate>();
  asked->update = update;
  asked->notifier = std::move(notifier);
  const Lock held(mutex_);
  asked_.push_back(asked);
  if (!channel_) {
    end_oldest(AskedUpdate::State::lost);
    return asked;
  }
  send_updates();
  channel_->flush();
  return asked;
}

std::optional<uint64_t> SyncEventImport::update(SyncUpdate update) {
  const auto asked = ask(update, nullptr);
  answered_.wait([&] { return asked->state.load() != AskedUpdate::State::awaited; });
  return asked->state.load() == AskedUpdate::State::applied ? std::optional(asked->before)
                                                            : std::nullopt;
}

void SyncEventImport::send_updates() {
  for (; sent_ < asked_.size(); ++sent_) {
    AskedUpdate& asked = *asked_[sent_];
    asked.message = channel_->out().try_publish(SyncRequest{SyncRequest::Kind::update},
                                                std::as_bytes(std::span(&asked.update, 1)));
    if (asked.message == 0) return;
  }
}

void SyncEventImport::end_oldest(AskedUpdate::State state, uint64_t before) {
  const std::shared_ptr<AskedUpdate> asked = std::move(asked_.front());
  asked_.pop_front();
  if (sent_ != 0) --sent_;
  asked->before = before;
  asked->state.store(state, std::memory_order_release);
  if (asked->notifier) asked->notifier->notify();
  answered_.notify_all();
}

void SyncEventImport::share_waits() {
  // A wait must not overtake the updates that were asked for before it.
  if (counter_->last_wait_id() == shared_up_to_ || sent_ < asked_.size()) return;
  const auto [waits, last_id] = counter_->waits();
  // Those that ended here are forgotten only now, which is soon enough to bound their number.
  std::erase_if(shared_waits_, [&, &waits = waits](uint64_t id) SOFTDPU_REQUIRES(mutex_) {
    return !waits.contains(id) && channel_->try_send(SyncRequest{SyncRequest::Kind::forget, id});
  });
  for (auto wait = waits.upper_bound(shared_up_to_); wait != waits.end(); ++wait) {
    if (!channel_->try_send(SyncRequest{SyncRequest::Kind::watch, wait->first},
                            std::as_bytes(std::span(&wait->second, 1))))
      return;
    shared_waits_.insert(shared_up_to_ = wait->first);
  }
  shared_up_to_ = last_id;
}

/// Each reply is sent after the value register is set: a woken waiter must find that value in the
/// counter.
bool SyncEventImport::take_replies() {
  bool worked = false;
  for (size_t count = 0; count <= fabric::Ring::slot_count; ++count) {
    const fabric::Message* message = channel_->in().peek();
    const uint64_t value = channel_->peer_register(value_register);
    if (value != counter_->value()) {
      counter_->apply({SyncUpdate::Kind::set, value});
      worked = true;
    }
    if (!message) break;
    const auto reply = message->header<SyncReply>();
    channel_->in().consume();
    worked = true;
    if (reply.kind == SyncReply::Kind::met) {
      shared_waits_.erase(reply.value);
      counter_->meet(reply.value);
    } else if (sent_ != 0) {
      end_oldest(AskedUpdate::State::applied, reply.value);
    }
  }
  return worked;
}

bool SyncEventImport::progress() {
  if (!channel_) return false;
  // In the reverse of the order in which the exporter writes them.
  const bool ended = channel_->ended();
  const bool accepted = channel_->accepted();
  const bool worked = take_replies();
  if (accepted && link_.exchange(Link::open) == Link::opening) answered_.notify_all();
  if (!ended) {
    send_updates();
    share_waits();
    return worked;
  }
  // The exporter may have left on seeing our update, before it could answer or set the value
  // register.
  if (sent_ != 0 && channel_->out().committed() >= asked_.front()->message) {
    const uint64_t before = channel_->peer_register(before_register);
    if (counter_->value() == before) counter_->apply(asked_.front()->update);
    end_oldest(AskedUpdate::State::applied, before);
  }
  hang_up();
  counter_->abandon();
  return true;
}

}  // namespace softdpu::core
