#pragma once

#include <doca_sta_event.h>

#include <deque>
#include <mutex>
#include <optional>
#include <variant>
#include <vector>

#include "doca/core/progress_engine.hpp"
#include "doca/sta/limits.hpp"
#include "doca/sta/nvme_format.hpp"

/// What the engine's thread has to tell the threads of the contexts. Objects are named by handle,
/// since the program may destroy them before it reads the news.
namespace softdpu::sta {

class Task;

/// Names a command to the program. Each is used once.
enum class Token : uint64_t { none = 0 };

struct PassedCommand {
  Handle qp;
  const std::byte* command;
  std::byte* payload;
  uint32_t length;
  bool payload_valid;
  Token token;
};

struct TransportError {
  static constexpr Kind kind{"transport error event"};
  Handle qp;
  uint32_t operation, syndrome, vendor_syndrome;
};

struct DriveTimeout {
  static constexpr Kind kind{"back-end timeout event"};
  Handle back_end, queue;
};

struct UnitError {
  static constexpr Kind kind{"EU error event"};
  Handle unit;  // null if the error is fatal
};

struct FailedCommand {
  static constexpr Kind kind{"CQE notice"};
  doca_sta_cqe_notify_type type;
  Handle subsystem, qp;
  uint16_t location;
  nvme::Submission command;
  nvme::Completion response;
};

struct EndedTask {
  Task* task;
  doca_error_t status;
};

/// Any thread posts; the context's thread takes. `mutex_` guards all but the counts, which let an
/// empty poll go without it.
template <class Event>
class Mailbox {
 public:
  /// Before anything is posted.
  void connect(std::shared_ptr<core::Notifier> notifier) { notifier_ = std::move(notifier); }
  void ring() const { notifier_->ring(); }

  void post(EndedTask ended) {
    const std::lock_guard lock(mutex_);
    ended_.push_back(ended);
    has_ended_.store(true, std::memory_order_relaxed);
    notifier_->ring_under_lock();
  }

  void post(const Event& event) {
    const std::lock_guard lock(mutex_);
    events_.push_back(event);
    event_count_.store(events_.size(), std::memory_order_relaxed);
    notifier_->ring_under_lock();
  }

  /// For events that a host or a drive can cause without end.
  void post_unless_full(const Event& event) {
    if (event_count_.load(std::memory_order_relaxed) < limits::unread_events) post(event);
  }

  /// Valid until the next call.
  const std::vector<EndedTask>& take_ended() {
    taken_.clear();
    if (!has_ended_.load(std::memory_order_relaxed)) return taken_;
    const std::lock_guard lock(mutex_);
    taken_.swap(ended_);
    has_ended_.store(false, std::memory_order_relaxed);
    return taken_;
  }

  std::optional<Event> take_event() {
    if (event_count_.load(std::memory_order_relaxed) == 0) return std::nullopt;
    const std::lock_guard lock(mutex_);
    const Event event = events_.front();
    events_.pop_front();
    event_count_.store(events_.size(), std::memory_order_relaxed);
    return event;
  }

  void drop_events() {
    while (take_event()) {
    }
  }

  bool has_news() {
    const std::lock_guard lock(mutex_);
    return !ended_.empty() || !events_.empty();
  }

 private:
  std::shared_ptr<core::Notifier> notifier_;
  std::mutex mutex_;
  std::vector<EndedTask> ended_, taken_;
  std::deque<Event> events_;
  std::atomic<bool> has_ended_{false};
  std::atomic<size_t> event_count_{0};
};

using IoMailbox = Mailbox<std::variant<PassedCommand, TransportError>>;
using MainMailbox = Mailbox<std::variant<DriveTimeout, UnitError, FailedCommand>>;

}  // namespace softdpu::sta
