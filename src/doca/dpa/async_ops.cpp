// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/async_ops.hpp"

#include <doca_dpa.h>

#include <deque>
#include <variant>

#include "base/os/mutex.hpp"
#include "base/os/tsan.hpp"
#include "doca/core/memory/registration.hpp"
#include "doca/dpa/rules.hpp"
#include "doca/dpa/workers.hpp"

namespace softdpu::dpa {

/// Runs an async ops context's operations in order: a copy on the thread that posts it, unless a
/// wait is ahead; what is behind a wait, on a worker. As in a queue pair, one that fails has all
/// later ones flushed.
///
/// Locks go in this order: `running_`, the completion context's, `results_mutex_`. A sync event's
/// action takes none of them.
class AsyncQueue final : public Source, public std::enable_shared_from_this<AsyncQueue> {
 public:
  struct Copy {
    doca_dpa_dev_buf to, from;  // all of `from` is copied
    bool reported;
  };
  struct Wait {
    Ref<core::SyncEvent> event;
    core::SyncCondition condition;
  };
  using Operation = std::variant<Copy, Wait>;

  AsyncQueue(std::string name, uint32_t size, uint32_t user_data)
      : name_(std::move(name)), size_(size), user_data_(user_data) {}

  Status open(Completion& completion) {
    const Lock lock(running_);
    auto attachment = completion.attach(*this);
    SOFTDPU_TRY(attachment);
    attachment_ = std::move(*attachment);
    // Even completions that nobody reads take memory here. A card's queue overruns far sooner.
    most_results_ = completion.queue_size() + size_ + 65536;
    failed_ = false;
    position_ = 0;
    return {};
  }

  /// Drops what is posted and what is undelivered. No copy runs once this returns.
  void close() {
    const Lock lock(running_);
    attachment_.reset();
    operations_.clear();
    watch_ = {};
    ++wait_number_;
    const Lock results_lock(results_mutex_);
    results_.clear();
  }

  Status post(const Operation& operation) {
    tsan::release(&tsan::device_work);
    const Lock lock(running_);
    if (!attachment_) return misuse(rules::dpa_started, "{} has stopped", name_);
    if (operations_.size() == size_) {
      return misuse(rules::dpa_queue_has_room, "all {} places of {} are taken behind a wait", size_,
                    name_);
    }
    if (const Lock results_lock(results_mutex_); results_.size() >= most_results_) {
      return misuse(rules::dpa_queue_has_room, "{} completions of {} are unread", results_.size(),
                    name_);
    }
    operations_.push_back(operation);
    if (operations_.size() == 1) advance();
    return {};
  }

  size_t poll(std::span<Element> room) override {
    const Lock lock(results_mutex_);
    const size_t count = std::min(room.size(), results_.size());
    for (Element& element : room.first(count)) {
      element = results_.front();
      results_.pop_front();
    }
    return count;
  }

 private:
  /// Runs operations until none is left or one must wait.
  void advance() SOFTDPU_REQUIRES(running_) {
    while (!operations_.empty()) {
      const Operation& next = operations_.front();
      if (failed_) {
        finish(Syndrome::flushed);
      } else if (const Copy* copy = std::get_if<Copy>(&next)) {
        finish(run(*copy));
      } else if (const auto outcome = begin(std::get<Wait>(next))) {
        finish(*outcome);
      } else {
        return;
      }
    }
  }

  Syndrome run(const Copy& copy) const {
    const uint64_t length = copy.from.len, room = copy.to.len;
    if (length > room) {
      return fail(Syndrome::local_length,
                  misuse(rules::dpa_range_in_buffer, "{} bytes do not fit {}", length, room));
    }
    const auto to = core::Registration::find(copy.to.mmap);
    const auto from = core::Registration::find(copy.from.mmap);
    const Status status = to && from
                              ? to->copy_from(copy.to.addr, *from, copy.from.addr, length)
                              : core::Registration::explain(to ? copy.from.mmap : copy.to.mmap);
    return status.ok() ? Syndrome::none : fail(Syndrome::local_protection, status);
  }

  /// Empty if the wait goes on.
  std::optional<Syndrome> begin(const Wait& wait) SOFTDPU_REQUIRES(running_) {
    const auto event = wait.event.pin();
    if (!event) return Syndrome::flushed;
    if (wait.condition.holds(event->value())) return Syndrome::none;
    watch_ = event->watch(wait.condition, [self = shared_from_this(), number = ++wait_number_](
                                              bool met) { self->resume_soon(number, met); });
    return std::nullopt;
  }

  /// On whichever thread updated the event, which must not be kept for copies.
  void resume_soon(uint64_t number, bool met) try {
    workers_.post(
        {1, [self = shared_from_this(), number, met](uint32_t) { self->resume(number, met); }});
  } catch (...) {
    report_current_exception(name_.c_str());
  }

  void resume(uint64_t number, bool met) try {
    const Lock lock(running_);
    if (number != wait_number_) return;  // closed since
    watch_ = {};
    // Programs often leave a wait posted and destroy its event first, so this prints nothing.
    finish(met ? Syndrome::none : Syndrome::flushed);
    advance();
  } catch (...) {
    report_current_exception(name_.c_str());
  }

  Syndrome fail(Syndrome syndrome, const Status& cause) const {
    const std::string where = fmt::format("error completion on {}", name_);
    report(where.c_str(), cause);
    return syndrome;
  }

  /// Retires the oldest operation.
  void finish(Syndrome syndrome) SOFTDPU_REQUIRES(running_) {
    const Copy* copy = std::get_if<Copy>(&operations_.front());
    const bool reported = !copy || copy->reported || syndrome != Syndrome::none;
    const Element element{
        .type = syndrome == Syndrome::none ? DOCA_DPA_DEV_COMP_SEND : DOCA_DPA_DEV_COMP_SEND_ERR,
        .user_data = user_data_,
        .wr_index = position_++,
        .opcode = copy ? Opcode::write : Opcode::nop,
        .syndrome = syndrome};
    operations_.pop_front();
    failed_ |= syndrome != Syndrome::none;
    if (!reported) return;
    const Lock lock(results_mutex_);
    results_.push_back(element);
    attachment_->signal();
  }

  const std::string name_;
  const uint32_t size_, user_data_;
  Workers workers_{1};

  Mutex running_;  // guards all but the results
  std::unique_ptr<Attachment> attachment_ SOFTDPU_GUARDED_BY(running_);
  // if there are any between calls, the first is a wait
  std::deque<Operation> operations_ SOFTDPU_GUARDED_BY(running_);
  core::SyncWatch watch_ SOFTDPU_GUARDED_BY(running_);
  uint64_t wait_number_ SOFTDPU_GUARDED_BY(running_) = 0;
  size_t most_results_ SOFTDPU_GUARDED_BY(running_) = 0;
  uint16_t position_ SOFTDPU_GUARDED_BY(running_) = 0;
  bool failed_ SOFTDPU_GUARDED_BY(running_) = false;

  Mutex results_mutex_;
  std::deque<Element> results_ SOFTDPU_GUARDED_BY(results_mutex_);
};

Result<std::unique_ptr<AsyncOps>> AsyncOps::create(Context& context, uint32_t queue_size,
                                                   uint64_t user_data) {
  const auto size = rounded_size("the queue size", queue_size);
  SOFTDPU_TRY(size);
  SOFTDPU_TRY(require_in_range("the user data", user_data, 0,
                               (1 << DOCA_DPA_COMPLETION_LOG_MAX_USER_DATA) - 1));
  return std::make_unique<AsyncOps>(context, *size, user_data);
}

AsyncOps::AsyncOps(Context& context, uint32_t queue_size, uint32_t user_data)
    : Resource(kind, context),
      queue_size_(queue_size),
      user_data_(user_data),
      queue_(std::make_shared<AsyncQueue>(name(), queue_size, user_data)) {}

AsyncOps::~AsyncOps() { queue_->close(); }

Status AsyncOps::attach(Completion& completion) {
  SOFTDPU_TRY(require_stopped());
  SOFTDPU_TRY(require_same_process(completion));
  completion_ = completion;
  return {};
}

Status AsyncOps::start() {
  SOFTDPU_TRY(running_process());
  if (started()) return {};
  const auto completion = completion_.pin();
  if (!completion) {
    return misuse(rules::dpa_attach_before_start, "{} has no completion context", name());
  }
  SOFTDPU_TRY(queue_->open(*completion));
  set_started(true);
  return {};
}

Status AsyncOps::stop() {
  SOFTDPU_TRY(require_context());
  set_started(false);
  queue_->close();
  return {};
}

Status AsyncOps::post_copy(doca_dpa_dev_mmap_t to_mmap, uint64_t to, doca_dpa_dev_mmap_t from_mmap,
                           uint64_t from, size_t length, uint32_t flags) {
  return post_between({to, length, to_mmap}, {from, length, from_mmap}, flags);
}

Status AsyncOps::post_buffer_copy(doca_dpa_dev_buf_t to, doca_dpa_dev_buf_t from, uint32_t flags) {
  const auto destination = find_buffer(to), source = find_buffer(from);
  SOFTDPU_TRY(destination);
  SOFTDPU_TRY(source);
  return post_between(*destination, *source, flags);
}

Status AsyncOps::post_between(const doca_dpa_dev_buf& to, const doca_dpa_dev_buf& from,
                              uint32_t flags) {
  SOFTDPU_TRY(require_usable());
  const bool reported = !(flags & DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS);
  return queue_->post(AsyncQueue::Copy{to, from, reported});
}

Status AsyncOps::post_wait_greater(core::SyncEvent& event, uint64_t value) {
  SOFTDPU_TRY(event.require_started());
  if (value > largest_wait_value || event.value() > largest_wait_value) [[unlikely]] {
    Activation::current().warn(misuse(rules::dpa_wait_value_small,
                                      "{} holds {}, and the wait is for it to exceed {}",
                                      event.name(), event.value(), value));
  }
  return post_wait(event, {core::SyncCondition::Test::greater, value});
}

Status AsyncOps::post_wait_not_equal(core::SyncEvent& event, uint64_t value) {
  SOFTDPU_TRY(event.require_started());
  return post_wait(event, {core::SyncCondition::Test::not_equal, value});
}

Status AsyncOps::post_wait(core::SyncEvent& event, core::SyncCondition condition) {
  SOFTDPU_TRY(require_usable());
  return queue_->post(AsyncQueue::Wait{event, condition});
}

}  // namespace softdpu::dpa
