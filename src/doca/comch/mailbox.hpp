#pragma once

#include <mutex>
#include <vector>

#include "doca/comch/message_task.hpp"
#include "doca/core/progress_engine.hpp"
#include "fabric/ring.hpp"

namespace softdpu::comch {

class Session;

/// Something that happened on a connection.
struct ControlEvent {
  enum class Kind { connected, message, consumer_started, consumer_expired, closed, died };

  Kind kind = Kind::connected;
  std::shared_ptr<Session> session;
  uint32_t consumer_id = 0;
  std::vector<std::byte> message;
};

/// What a server's or client's sessions have for the program, in order. Any thread may add to it,
/// holding a session's lock or not.
class Mailbox {
 public:
  explicit Mailbox(std::shared_ptr<core::Bell> bell) : bell_(std::move(bell)) {}

  void add(ControlEvent::Kind kind, std::shared_ptr<Session> session, uint32_t consumer_id = 0,
           ConstBytes message = {});
  void add(MessageTask& ended);

  /// Swaps the oldest event with `event`, whose storage is then reused. False if there is none.
  bool take(ControlEvent& event);
  void take(core::TaskList<MessageTask>& ended);

  bool has_events() const;
  bool has_ended_tasks() const;

 private:
  std::shared_ptr<core::Bell> bell_;

  // All under the mutex. The atomics are also read without it, as hints.
  mutable std::mutex mutex_;
  std::vector<ControlEvent> ring_;
  size_t first_ = 0;
  std::atomic<size_t> count_{0};
  core::TaskList<MessageTask> ended_;
  std::atomic<bool> any_ended_{false};
};

}  // namespace softdpu::comch
