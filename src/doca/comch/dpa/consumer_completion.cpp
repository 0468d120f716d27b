// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/dpa/consumer_completion.hpp"

#include <bit>

#include "doca/comch/data/consumer.hpp"
#include "doca/comch/data/endpoint_list.hpp"
#include "doca/comch/dpa/dpa_checks.hpp"
#include "doca/comch/dpa/dpa_rules.hpp"
#include "doca/comch/profile_limits.hpp"
#include "doca/dpa/context.hpp"
#include "doca/dpa/rules.hpp"
#include "doca/dpa/thread.hpp"

namespace softdpu::comch {

ConsumerCompletion::ConsumerCompletion()
    : Object(kind), max_consumers_(std::bit_ceil(limits::max_consumers.value())) {}

Status ConsumerCompletion::require_stopped() const {
  return queue_ ? misuse(rules::comch_is_stopped, "{} is already started", name()) : Status{};
}

Status ConsumerCompletion::require_started() const {
  return queue_ ? Status{} : misuse(rules::comch_is_started, "{} is not started", name());
}

Status ConsumerCompletion::set_thread(dpa::Thread& thread) {
  SOFTDPU_TRY(require_stopped());
  thread_ = thread;
  return {};
}

Status ConsumerCompletion::set_max_consumers(uint32_t count) {
  SOFTDPU_TRY(require_stopped());
  const auto rounded = rounded_count("consumers", count, limits::max_consumers.value());
  SOFTDPU_TRY(rounded);
  max_consumers_ = *rounded;
  return {};
}

Status ConsumerCompletion::set_max_receives(uint32_t count) {
  SOFTDPU_TRY(require_stopped());
  const auto rounded = dpa::rounded_size("the number of receives", count);
  SOFTDPU_TRY(rounded);
  max_receives_ = *rounded;
  return {};
}

Status ConsumerCompletion::set_immediate_length(uint32_t length) {
  SOFTDPU_TRY(require_stopped());
  SOFTDPU_TRY(Immediate::require_settable(length));
  immediate_length_ = length;
  return {};
}

Status ConsumerCompletion::start() {
  if (queue_) return {};
  if (!thread_.was_set()) {
    return misuse(rules::comch_completion_has_thread, "{} has no thread", name());
  }
  const auto thread = dpa::Thread::find_started(thread_, *this);
  SOFTDPU_TRY(thread);
  const Pin<dpa::Context> context = (*thread)->context().pin();
  if (!context) return (*thread)->require_context();

  auto entries = std::make_unique<dpa::Completion>(*context, max_receives_, this);
  SOFTDPU_TRY(entries->set_thread(**thread));
  SOFTDPU_TRY(entries->start());
  queue_ = std::make_unique<ArrivalQueue>(std::move(entries));
  return {};
}

Status ConsumerCompletion::stop() {
  if (const uint32_t count = seated_.load(); count != 0) {
    return consumers_of(*this).explain(
        misuse(rules::comch_endpoints_go_first, "{} has {} consumers", name(), count));
  }
  queue_.reset();
  return {};
}

Result<uint64_t> ConsumerCompletion::device_handle() const {
  SOFTDPU_TRY(require_started());
  return queue_->handle_as<uint64_t>();
}

Status ConsumerCompletion::require_suits(const Consumer& consumer) const {
  SOFTDPU_TRY(require_started());
  SOFTDPU_TRY(require_same_base(consumer, queue_->entries()));
  if (consumer.immediate_length() <= immediate_length_) return {};
  return misuse(rules::comch_completion_takes_immediate,
                "{} accepts {} bytes of immediate data; {} holds {}", consumer.name(),
                consumer.immediate_length(), name(), immediate_length_);
}

Result<std::unique_ptr<ConsumerCompletion::Seat>> ConsumerCompletion::take_seat() {
  auto seat = std::make_unique<Seat>(*this);
  if (++seated_ <= max_consumers_) return seat;
  return misuse(rules::comch_completion_has_place, "{} has its {} consumers already", name(),
                max_consumers_);
}

void ConsumerCompletion::claim(uint32_t receives) {
  const uint64_t total = claimed_ += receives;
  if (receives == 0 || total <= max_receives_) return;
  report("doca_ctx_start", misuse(rules::comch_completion_holds_receives,
                                  "the consumers of {} may post {} receives; it holds {}", name(),
                                  total, max_receives_));
}

}  // namespace softdpu::comch
