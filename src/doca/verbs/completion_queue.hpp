// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>
#include <span>

#include "base/os/light_mutex.hpp"
#include "doca/verbs/attributes.hpp"
#include "doca/verbs/context.hpp"

namespace softdpu::doca_verbs {

/// A doca_verbs_comp_channel.
class Channel final : public Resource {
 public:
  static constexpr Kind kind{"verbs completion channel", &Resource::kind};

  explicit Channel(Context& context);

  ibv_comp_channel* get() const { return channel_.get(); }
  /// Waits, unless the program has made the descriptor non-blocking.
  Result<Cq*> next_event(void*& cq_context) const;

 private:
  const Context& context_;
  const verbs::Owned<ibv_comp_channel> channel_;
};

/// A doca_verbs_cq. Verbs can count a queue's entries only by taking them, so those that a wait
/// request has had to count are kept here until the program polls. Thread-safe.
class Cq final : public Resource {
 public:
  static constexpr Kind kind{"verbs completion queue", &Resource::kind};

  static Result<std::unique_ptr<Cq>> create(Context& context, const Attributes<CqInit>& wanted);
  Cq(Context& context, const CqInit& init, Channel* channel);

  ibv_cq* get() const { return cq_.get(); }
  uint32_t number() const { return number_; }
  void* user_context() const { return user_context_; }

  /// As ibv_poll_cq().
  int poll(std::span<ibv_wc> out);
  Status request_notification(int solicited_only) const;
  void acknowledge_events(unsigned count) const;

  /// How many entries the program has polled. It wraps, as `count` below does.
  uint32_t consumer_index() const;
  /// Whether the queue has had `count` entries in all, polled or not.
  bool has_had(uint32_t count);
  /// Drops the entries of a queue pair that has been reset or destroyed, as a card does.
  void purge(uint32_t qp_number);

 private:
  Context& context_;
  const uint32_t number_ = next_queue_number();
  void* const user_context_;
  const verbs::Owned<ibv_cq> cq_;

  mutable LightMutex mutex_;  // after a SendQueue's, and before the device's
  std::deque<ibv_wc> counted_ SOFTDPU_GUARDED_BY(mutex_);
  uint32_t consumed_ SOFTDPU_GUARDED_BY(mutex_) = 0;
};

}  // namespace softdpu::doca_verbs
