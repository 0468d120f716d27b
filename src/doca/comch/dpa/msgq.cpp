// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/dpa/msgq.hpp"

#include "base/os/mutex.hpp"
#include "doca/comch/data/endpoint_ids.hpp"
#include "doca/comch/data/endpoint_list.hpp"
#include "doca/comch/dpa/dpa_rules.hpp"
#include "fabric/process/listener.hpp"
#include "fabric/process/local_process.hpp"
#include "fabric/process/refusal.hpp"

namespace softdpu::comch {

/// A started MsgQ. Its consumers open their data channels to this process, so messages travel as
/// a connection's do. The queue's settings cannot change while it exists.
class MessageQueue::Loop final : public Link {
 public:
  explicit Loop(const MessageQueue& queue)
      : queue_(queue), port_(fmt::format("comch-msgq/{}", queue.handle_as<uint64_t>())) {
    listener_ = fabric::Listener::open(
        port_, [this](std::unique_ptr<fabric::Channel> channel, ConstBytes bytes) {
          if (PrivateData private_data{}; private_data.read(bytes))
            add_tx_channel(std::move(channel), private_data);
        });
  }

  uint32_t count(Role role) const {
    const Lock lock(mutex_);
    return ids_.in_use(role);
  }

  Result<uint32_t> take_id(Role role) override {
    const Lock lock(mutex_);
    return ids_.take(role, queue_.settings_of(role).most, queue_.name());
  }

  void release_id(Role role) override {
    const Lock lock(mutex_);
    ids_.release(role);
  }

  std::unique_ptr<fabric::Channel> announce_consumer(uint32_t id,
                                                     uint32_t immediate_length) override {
    const PrivateData private_data{0, id, immediate_length};
    auto channel =
        fabric::Channel::open(fabric::LocalProcess::get().address(), port_, private_data.bytes());
    // Our own service thread makes the TxChannel. A refusal wakes nobody, hence the deadline.
    const auto found = [&] { return find_tx_channel(id) != nullptr; };
    while (channel && !channel->ended()) {
      if (tx_channel_added_.wait(found, Clock::now() + std::chrono::seconds(1))) return channel;
    }
    if (Status why = fabric::refusal_by(fabric::self()); !why.ok()) throw Failure(why);
    throw std::runtime_error("cannot open a channel within this process");
  }

  void expire_consumer(uint32_t id) override {
    const Lock lock(mutex_);
    if (const auto entry = tx_channels_.extract(id)) entry.mapped()->abandon();
  }

  Result<std::shared_ptr<TxChannel>> tx_channel_to(uint32_t consumer_id) override {
    std::shared_ptr<TxChannel> tx = find_tx_channel(consumer_id);
    if (tx && !tx->closed()) return tx;
    return misuse(rules::comch_consumer_exists, "{} runs no consumer {}", queue_.name(),
                  consumer_id);
  }

  bool is_local() const override { return true; }

  Status require_place(Role role, const core::Context& endpoint) const override {
    const core::DpaLink* wanted = queue_.settings_of(role).dpa.get();
    if (endpoint.dpa() == wanted) return {};
    const auto place = [](const core::DpaLink* dpa) { return dpa ? dpa->name() : "the CPU"; };
    return misuse(rules::comch_place_matches, "{} is on {}, but {} has its {} on {}",
                  endpoint.name(), place(endpoint.dpa()), queue_.name(), plural_of(role),
                  place(wanted));
  }

 private:
  void add_tx_channel(std::unique_ptr<fabric::Channel> channel, const PrivateData& private_data) {
    auto tx = std::make_shared<TxChannel>(private_data);
    tx->open(std::move(channel));
    const Lock lock(mutex_);
    tx_channels_[private_data.consumer_id] = std::move(tx);
    tx_channel_added_.notify_all();
  }

  std::shared_ptr<TxChannel> find_tx_channel(uint32_t consumer_id) const {
    const Lock lock(mutex_);
    const auto found = tx_channels_.find(consumer_id);
    return found == tx_channels_.end() ? nullptr : found->second;
  }

  const MessageQueue& queue_;
  const std::string port_;

  mutable Mutex mutex_;
  EndpointIds ids_ SOFTDPU_GUARDED_BY(mutex_);
  std::map<uint32_t, std::shared_ptr<TxChannel>> tx_channels_ SOFTDPU_GUARDED_BY(mutex_);

  Wakeup tx_channel_added_;
  std::unique_ptr<fabric::Listener> listener_;  // last, as it calls into the rest
};

MessageQueue::MessageQueue(const core::Device& device) : Object(kind), nic_(device.nic()) {
  for (const Link::Role role : {Link::Role::producer, Link::Role::consumer}) {
    settings_of(role).most = device_limit_of(role);
  }
}

Status MessageQueue::require_stopped() const {
  return loop_ ? misuse(rules::comch_is_stopped, "{} is already started", name()) : Status{};
}

Status MessageQueue::set_dpa(Link::Role role, core::DpaLink& dpa) {
  SOFTDPU_TRY(require_stopped());
  if (dpa.nic()->info().id != nic_->info().id) {
    return misuse(rules::comch_dpa_is_on_device, "{} is on {}, and {} is on {}", dpa.name(),
                  dpa.nic()->info().name, name(), nic_->info().name);
  }
  settings_of(role).dpa = core::DpaLink::Use(dpa);
  return {};
}

Status MessageQueue::set_limit(Link::Role role, uint32_t most) {
  SOFTDPU_TRY(require_stopped());
  if (most == 0 || most > device_limit_of(role)) {
    return misuse(rules::comch_setting_fits, "{} {}; there may be 1 to {}", most, plural_of(role),
                  device_limit_of(role));
  }
  settings_of(role).most = most;
  return {};
}

void MessageQueue::start() {
  if (!loop_) loop_ = std::make_shared<Loop>(*this);
}

Status MessageQueue::stop() {
  if (!loop_) return {};
  const uint32_t producers = loop_->count(Link::Role::producer);
  const uint32_t consumers = loop_->count(Link::Role::consumer);
  if (producers != 0 || consumers != 0) {
    return endpoints_of(*loop_, false)
        .explain(misuse(rules::comch_endpoints_go_first, "{} has {} producers and {} consumers",
                        name(), producers, consumers));
  }
  loop_.reset();
  return {};
}

Result<uint32_t> MessageQueue::take_id(Link::Role role) {
  if (!loop_) return misuse(rules::comch_is_started, "{} is not started", name());
  return loop_->take_id(role);
}

Result<std::unique_ptr<Producer>> MessageQueue::create_producer() {
  const Result<uint32_t> id = take_id(Link::Role::producer);
  SOFTDPU_TRY(id);
  return std::make_unique<Producer>(nic_, loop_, *id);
}

Result<std::unique_ptr<Consumer>> MessageQueue::create_consumer() {
  const Result<uint32_t> id = take_id(Link::Role::consumer);
  SOFTDPU_TRY(id);
  return std::make_unique<Consumer>(nic_, loop_, *id, nullptr);
}

}  // namespace softdpu::comch
