// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/dpa/dpa_producer.hpp"

#include "base/os/tsan.hpp"
#include "doca/comch/data/producer.hpp"
#include "doca/comch/dpa/dpa_checks.hpp"
#include "doca/comch/dpa/dpa_rules.hpp"
#include "doca/comch/profile_limits.hpp"
#include "doca/dpa/rules.hpp"
#include "fabric/progress/poll_set.hpp"

namespace softdpu::comch {
namespace {

Status require_suits_card(const DpaProducer::Message& message) {
  if (settings().card != Card::bf3) return {};
  const DpaProducer::Copy& copy = message.copy;
  if (message.immediate_length > 32)
    return misuse(rules::comch_post_suits_card, "the immediate data has {} bytes",
                  message.immediate_length);
  const bool has_good_length =
      copy.length <= 128 || (copy.length <= 8192 && copy.length % 128 == 0);
  if (copy.length == 0 || (has_good_length && (copy.to | copy.from) % 64 == 0)) return {};
  return misuse(rules::comch_post_suits_card, "the copy is of {} bytes, from {:#x} to {:#x}",
                copy.length, copy.from, copy.to);
}

Status run_copy(const DpaProducer::Copy& copy) {
  if (copy.length == 0) return {};
  const auto to = core::Registration::find(copy.to_mmap);
  const auto from = core::Registration::find(copy.from_mmap);
  if (!to || !from) return core::Registration::explain(to ? copy.from_mmap : copy.to_mmap);
  return to->copy_from(copy.to, *from, copy.from, copy.length);
}

}  // namespace

DpaProducer::DpaProducer(Producer& producer, const dpa::Home& home, uint32_t depth)
    : DpaPath(kind, producer, home, depth), producer_(producer) {}

DpaProducer::~DpaProducer() {
  retire();
  {
    const Lock lock(mutex_);
    for (const Post& post : posts_) {
      if (post.send && !post.send->is_finished()) post.send->tx->try_cancel(*post.send);
    }
    // The completion context polls until it is detached, and must find no send without its post.
    while (tasks_.take()) {
    }
    posts_.clear();
    tx_channels_.clear();
  }
  attachment_.reset();
}

Status DpaProducer::open(Link& link, dpa::Completion* completion) {
  tx_channels_.open(link, poll_set_);
  if (!completion) return {};
  reports_ = true;
  return attach(*completion);
}

Result<TxChannel*> DpaProducer::await_tx_channel(uint32_t consumer_id) {
  for (Backoff backoff;; backoff.pause()) {
    Result<TxChannel*> tx = tx_channels_.to(consumer_id);
    if (tx.status().code() != DOCA_ERROR_AGAIN) return tx;
    SOFTDPU_TRY(dpa::Activation::current().may_wait());
  }
}

/// Only sends that wait for a receive take up the queue: a card would have retired the others.
Status DpaProducer::require_room(const TxChannel& tx) const {
  const auto is_in_tx_channel = [&](const Post& post) { return post.send && post.send->tx == &tx; };
  if (posts_.size() < depth_ || -tx.spare_credit() < int64_t{depth_} ||
      std::ranges::count_if(posts_, is_in_tx_channel) < depth_) {
    return {};
  }
  return misuse(rules::comch_sends_fit, "all {} sends of {} wait for consumer {} to post receives",
                depth_, producer_.name(), tx.consumer_id());
}

Status DpaProducer::post(const Message& message) {
  tsan::release(&tsan::device_work);
  SOFTDPU_TRY(require_usable());
  if (message.immediate_length != 0 && !message.immediate) {
    return misuse(rules::argument_not_null, "{} bytes of immediate data are at NULL",
                  message.immediate_length);
  }
  poll_set_->poll();
  const Lock lock(mutex_);
  collect();
  if (results_.size() > depth_ + most_unread) {
    return misuse(rules::dpa_queue_has_room, "{} completions of {} are unread", results_.size(),
                  producer_.name());
  }
  const Result<TxChannel*> tx = await_tx_channel(message.consumer_id);
  if (tx.status().code() == DOCA_ERROR_SHUTDOWN) return tx.status();
  if (tx.ok()) SOFTDPU_TRY(require_room(**tx));

  SendTask& send = spare_.empty() ? sends_.emplace_back(producer_.sends) : *spare_.pop_back();
  send.user_data.u64 = first_position_ + posts_.size();
  const dpa::Element element{.user_data = message.consumer_id,
                             .wr_index = static_cast<uint16_t>(send.user_data.u64),
                             .opcode = dpa::Opcode::send};
  Post& post = posts_.emplace_back(
      Post{nullptr, element, !(message.flags & DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS)});
  if (const dpa::Syndrome failure = start_send(message, send, tx); failure != dpa::Syndrome::none) {
    end(send, failure);
    announce();
  } else {
    post.send = &send;
  }
  return {};
}

/// A mistake that a card would answer with an error completion gets one, and a report.
dpa::Syndrome DpaProducer::start_send(const Message& message, SendTask& send,
                                      const Result<TxChannel*>& found) {
  const auto fail = [&](dpa::Syndrome syndrome, const Status& cause) {
    report(message.function, cause);
    return syndrome;
  };
  if (!found.ok()) return fail(dpa::Syndrome::remote_invalid_request, found.status());
  TxChannel& tx = **found;

  send.waits = true;
  Status fits =
      send.init(nullptr, message.immediate, message.immediate_length, message.consumer_id);
  if (fits.ok()) fits = send.require_immediate_within(tx.immediate_length());
  if (fits.ok()) fits = require_suits_card(message);
  if (!fits.ok()) return fail(dpa::Syndrome::local_length, fits);
  if (const Status copied = run_copy(message.copy); !copied.ok()) {
    return fail(dpa::Syndrome::local_protection, copied);
  }
  tasks_.push(send);
  if (tx.send(send, true).ok()) return dpa::Syndrome::none;
  tasks_.unpush();
  return dpa::Syndrome::remote_aborted;
}

void DpaProducer::end(SendTask& send, dpa::Syndrome syndrome) {
  Post& post = posts_[send.user_data.u64 - first_position_];
  post.send = nullptr;
  post.element.syndrome = syndrome;
  if (syndrome != dpa::Syndrome::none) post.element.type = DOCA_DPA_DEV_COMP_SEND_ERR;
  spare_.push_back(send);
}

void DpaProducer::collect() {
  while (auto* send = static_cast<SendTask*>(tasks_.take()))
    end(*send, send->take_outcome().ok() ? dpa::Syndrome::none : dpa::Syndrome::remote_aborted);
  for (; !posts_.empty() && !posts_.front().send; posts_.pop_front(), ++first_position_) {
    const Post& post = posts_.front();
    const bool failed = post.element.syndrome != dpa::Syndrome::none;
    if (reports_ && (failed || post.reports_success)) results_.push_back(post.element);
  }
}

size_t DpaProducer::poll(std::span<dpa::Element> room) {
  poll_set_->poll();
  const Lock lock(mutex_);
  collect();
  const size_t count = std::min(room.size(), results_.size());
  for (dpa::Element& element : room.first(count)) {
    element = results_.front();
    results_.pop_front();
  }
  return count;
}

Result<int> DpaProducer::is_consumer_empty(uint32_t consumer_id) {
  SOFTDPU_TRY(require_usable());
  Lock lock(mutex_);
  const Result<TxChannel*> tx = tx_channels_.to(consumer_id);
  const bool empty = !tx.ok() || (*tx)->spare_credit() <= 0;
  lock.unlock();
  record_poll(!empty);
  if (empty) SOFTDPU_TRY(dpa::Activation::current().may_wait());
  return empty ? 1 : 0;
}

Status ProducerOnDpa::set_depth(uint32_t sends) {
  SOFTDPU_TRY(producer_.require_idle());
  const auto rounded = rounded_count("sends", sends, limits::max_data_tasks.value());
  SOFTDPU_TRY(rounded);
  depth_ = *rounded;
  return {};
}

Status ProducerOnDpa::set_completion(dpa::Completion& completion) {
  SOFTDPU_TRY(producer_.require_idle());
  SOFTDPU_TRY(require_same_base(producer_, completion));
  completion_ = completion;
  return {};
}

Status ProducerOnDpa::start(Link& link) {
  const Pin<dpa::Completion> completion = completion_.pin();
  if (completion) {
    SOFTDPU_TRY(require_same_base(producer_, *completion));
  } else if (completion_.was_set()) {
    return handles::explain(completion_.handle(), dpa::Completion::kind);
  }
  auto path = std::make_unique<DpaProducer>(producer_, *home_of(producer_), depth_);
  SOFTDPU_TRY(path->open(link, completion.get()));
  path_ = std::move(path);
  return {};
}

Result<uint64_t> ProducerOnDpa::device_handle() const {
  SOFTDPU_TRY(home_of(producer_));
  if (!path_) return producer_.require_running();
  return path_->handle_as<uint64_t>();
}

}  // namespace softdpu::comch
