// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/worker.hpp"
#include "doca/core/engine/progress_engine.hpp"
#include "fabric/progress/stall_watch.hpp"

#include <algorithm>

namespace softdpu::urom {

Status Worker::prepare_destroy() const {
  return Context::prepare_destroy(rules::urom_is_idle_to_destroy);
}

Status Worker::on_start() {
  std::shared_ptr<Session> session = service_session();
  if (!session) {
    return misuse(rules::urom_is_configured, "{} has no {}service", name(),
                  service_.was_set() ? "running " : "");
  }
  SOFTDPU_TRY(session->require_plugins(wanted_.plugins));
  SOFTDPU_TRY(session->require_cpus(wanted_.cpus));
  SOFTDPU_TRY(commands.configure(max_tasks_));
  answers_ = std::make_shared<AnswerWatch>(engine()->notifier());
  lease_ = open_exchange().connect(session->facts.daemon, daemon_port);
  if (Status seated = session->take_seat(*this, wanted_.id); !seated.ok()) {
    close_exchange();
    return seated;
  }
  session_ = std::move(session);
  wanted_.net_devices = session_->facts.net_devices;
  data_ = LinkId::none;
  abandoned_ = 0;
  why_lost_.clear();
  phase_ = Phase::asking;
  exchange().send(lease_, {Topic::lease}, bytes_of(encode(wanted_)));
  return DOCA_ERROR_IN_PROGRESS;
}

void Worker::on_stop() {
  unanswered_.fail_all(flushed);
  if (phase_ == Phase::ended) return;
  exchange().close(data_);
  exchange().send(lease_, {Topic::release});
  phase_ = Phase::releasing;
}

void Worker::on_idle() {
  session_->leave_seat(*this);
  Client::on_idle();
}

void Worker::poll() {
  Client::poll();
  if (answers_->has_ticked()) [[unlikely]]
    look_for_stall();
  if (phase_ != Phase::lost) [[likely]]
    return;
  if (!why_lost_.empty() || Clock::now() >= patience_ends_) lose_process();
}

void Worker::look_for_stall() {
  const CommandTask* oldest = unanswered_.oldest();
  if (oldest && exchange().is_peer_stopped(data_)) answers_->excuse();
  if (!answers_->is_overdue(oldest ? oldest->tag : 0)) return;
  oldest->report_flight(misuse(
      rules::urom_command_is_answered, "{} on worker {} has not answered for {}",
      session_->plugin_names(oldest->plugin), granted_.id, fabric::StallWatch::delay_text()));
}

Status Worker::require_plugin(uint64_t id) const {
  if ((id & granted_.plugins) != 0 && (id & (id - 1)) == 0) [[likely]]
    return {};
  return misuse(rules::urom_plugin_is_known, "the command is for plugin {:#x}; worker {} runs {}",
                id, granted_.id, session_->plugin_names(granted_.plugins));
}

void Worker::send(CommandTask& task, ConstBytes payload) {
  answers_->start();
  unanswered_.add(task);
  try {
    exchange().send(data_, {.topic = Topic::command, .tag = task.tag, .word = task.plugin},
                    payload);
  } catch (...) {
    unanswered_.take(task.tag);
    throw;
  }
}

bool Worker::forget(const CommandTask& task) {
  ++abandoned_;
  return unanswered_.take(task.tag) != nullptr;
}

void Worker::take(LinkId from, const Frame& frame, ConstBytes body) {
  if (phase_ == Phase::ended) return;
  if (phase_ == Phase::releasing) {
    const bool let_go = frame.topic == Topic::release || frame.topic == Topic::closed;
    if (from == lease_ && let_go) phase_ = Phase::ended;
  } else if (from == data_ && frame.topic != Topic::closed) [[likely]] {
    take_answer(frame, body);
  } else if (from == data_) {
    // Programs abort on a failed task, so the reason should be printed first, if it comes soon.
    phase_ = Phase::lost;
    patience_ends_ = Clock::now() + std::chrono::milliseconds(200);
  } else if (frame.topic == Topic::grant) {
    take_grant(decode<Grant>(body).value_or(Grant{}));
  } else if (frame.topic == Topic::no_worker) {
    // A running worker's last notifications may be behind this letter, but are in the same mail:
    // the Exchange reads the lease, its older link, first.
    why_lost_ = text_of(body);
    if (phase_ == Phase::asking) return lose_process();
    phase_ = Phase::lost;
  } else if (frame.topic == Topic::closed) {
    if (why_lost_.empty()) why_lost_ = "its daemon has ended";
    lose_process();
  }
}

void Worker::take_grant(const Grant& grant) {
  granted_ = grant;
  session_->name_seat(*this, grant.id);
  process_.store(std::bit_cast<uint64_t>(grant.process), std::memory_order_relaxed);
  data_ = exchange().connect(grant.process, worker_port);
  const Session::Facts& facts = session_->facts;
  const uint64_t limit = std::min<uint64_t>(facts.message_size, facts.catalog.size_limit);
  exchange().send(data_, {.topic = Topic::size_limit, .word = limit});
  phase_ = Phase::working;
  become_running();
}

void Worker::take_answer(const Frame& frame, ConstBytes body) {
  CommandTask* task = unanswered_.take(frame.tag);
  const auto verdict = std::bit_cast<Verdict>(frame.word);
  const bool known = verdict.status <= DOCA_ERROR_SKIPPED;
  const auto status = known ? static_cast<doca_error_t>(verdict.status) : DOCA_ERROR_UNKNOWN;
  if (frame.topic == Topic::rejection) [[unlikely]] {
    if (!task) return;  // the plugin's own notification came first
    ++abandoned_;
    complete(*task,
             body.empty() ? Status(status) : misuse(rules::urom_message_fits, "{}", text_of(body)));
  } else if (task) [[likely]] {
    complete(*task,
             task->take_response(body, verdict.response_length) ? status : DOCA_ERROR_TOO_BIG);
  } else if (abandoned_ != 0) {
    --abandoned_;
  } else {
    report("doca_pe_progress",
           misuse(rules::urom_notification_matches,
                  "worker {} sent a notification with urom_context {:#x}, which no task awaits",
                  granted_.id, frame.tag));
  }
}

void Worker::lose_process() {
  const std::string why = why_lost_.empty() ? "its process has ended" : why_lost_;
  if (std::exchange(phase_, Phase::ended) == Phase::asking) {
    return fail_start(misuse(rules::urom_worker_starts, "{} cannot start: {}", name(), why));
  }
  report("doca_pe_progress",
         misuse(rules::urom_worker_lives, "{} has lost worker {}: {}", name(), granted_.id, why));
  exchange().close_all();
  unanswered_.fail_all(DOCA_ERROR_CONNECTION_RESET);
  request_stop();
}

}  // namespace softdpu::urom
