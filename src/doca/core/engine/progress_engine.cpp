// SPDX-License-Identifier: Apache-2.0
#include "doca/core/engine/progress_engine.hpp"

#include <sys/epoll.h>

#include "base/check/object_list.hpp"
#include "base/check/report.hpp"
#include "base/os/wait.hpp"
#include "doca/core/engine/context.hpp"
#include "fabric/progress/poll_set.hpp"

namespace softdpu::core {

ProgressEngine::ProgressEngine()
    : Object(kind),
      notifier_(std::make_shared<Notifier>()),
      handle_(Fd::open("create an epoll descriptor", [] { return epoll_create1(EPOLL_CLOEXEC); })) {
  watch(notifier_->event_.get());
}

const std::shared_ptr<fabric::PollSet>& ProgressEngine::poll_set() {
  has_poll_set_ = true;
  return notifier_->poll_set_;
}

void ProgressEngine::watch(int descriptor) {
  epoll_event readable{.events = EPOLLIN};
  if (epoll_ctl(handle_.get(), EPOLL_CTL_ADD, descriptor, &readable) != 0) {
    throw_errno("watch a descriptor");
  }
}

void ProgressEngine::unwatch(int descriptor) {
  epoll_ctl(handle_.get(), EPOLL_CTL_DEL, descriptor, nullptr);
}

Status ProgressEngine::connect(Context& context) {
  SOFTDPU_TRY(context.require_idle());
  if (context.engine_) {
    return misuse(rules::ctx_has_one_engine, "{} has joined {}", context.name(),
                  context.engine_->name());
  }
  contexts_.push_back(&context);
  context.engine_ = this;
  context.notifier_ = notifier_.get();
  wake(context);
  return {};
}

void ProgressEngine::disconnect(Context& context) {
  std::erase(contexts_, &context);
  if (context.next_awake_) unlink(context);
  // The scheduler keeps an endpoint from its polling threads while any of its poll sets rests, and
  // an endpoint may outlive this engine.
  if (contexts_.empty()) notifier_->poll_set_->resume();
}

void ProgressEngine::wake(Context& context) {
  if (context.next_awake_) return;
  if (context.waker_) context.waker_->set_parked(false);
  if (awake_++ == 0) next_ = context.previous_awake_ = &context;
  Context* last = next_->previous_awake_;
  context.previous_awake_ = last;
  context.next_awake_ = next_;
  last->next_awake_ = next_->previous_awake_ = &context;
}

void ProgressEngine::unlink(Context& context) {
  Context* after = context.next_awake_;
  after->previous_awake_ = context.previous_awake_;
  context.previous_awake_->next_awake_ = after;
  context.next_awake_ = nullptr;
  if (next_ == &context) next_ = after;
  if (--awake_ == 0) next_ = nullptr;
}

void ProgressEngine::take_unparked() {
  const Lock lock(notifier_->unparked_mutex_);
  notifier_->any_unparked_.store(false, std::memory_order_relaxed);
  for (const Handle handle : notifier_->unparked_) {
    if (Context* context = handles::find<Context>(handle)) wake(*context);
  }
  notifier_->unparked_.clear();
}

Status ProgressEngine::prepare_destroy() const {
  if (!contexts_.empty()) {
    ObjectList contexts;
    for (const Context* context : contexts_) contexts.add(*context);
    return contexts.explain(misuse(rules::pe_is_unused, "{} still has {} (of {} in all)", name(),
                                   contexts_.front()->name(), contexts_.size()));
  }
  if (in_progress_) return misuse(rules::pe_is_unused, "{} is in a progress call", name());
  return {};
}

Status ProgressEngine::reentered() const {
  return misuse(rules::pe_is_not_reentered, "{} is in a progress call", name());
}

void ProgressEngine::report_second_thread(Call call) const {
  report(call, misuse(rules::pe_has_one_thread, "another thread is using {}", name())
                   .noting("it called", owned_from_.load(std::memory_order_relaxed)));
}

void ProgressEngine::refuse_progress(Call call) const {
  if (owner_.load(std::memory_order_relaxed) == __builtin_thread_pointer()) {
    report(call, reentered());
  } else {
    report_second_thread(call);
  }
}

bool ProgressEngine::progress(Call call) {
  // Two threads that come in at the same moment may see only the flag.
  if (owner_.load(std::memory_order_relaxed) || in_progress_) [[unlikely]] {
    refuse_progress(call);
    return false;
  }
  mark(call);
  in_progress_ = true;
  struct Entered {
    ~Entered() {
      engine.in_progress_ = false;
      engine.unmark();
    }
    ProgressEngine& engine;
  } const entered{*this};

  // A context in the middle of a round needs nothing new to deliver.
  if (!next_ || !next_->is_in_round()) return look_for_work();
  Context& context = *std::exchange(next_, next_->next_awake_);
  if (!context.deliver_completion()) [[unlikely]]
    return look_for_work();
  record_poll(true);
  return true;
}

[[gnu::flatten]] bool ProgressEngine::look_for_work() {
  const bool moved = has_poll_set_ && notifier_->poll_set_->poll();
  if (notifier_->any_unparked_.load(std::memory_order_relaxed)) [[unlikely]]
    take_unparked();

  // Only a callback can take a context away, and the first one ends the loop.
  for (size_t left = awake_; left > 0; --left) {
    Context& context = *std::exchange(next_, next_->next_awake_);
    if (context.progress()) {
      record_poll(true);
      return true;
    }
    if (context.parks()) [[unlikely]]
      unlink(context);
  }
  record_poll(moved);
  return false;
}

size_t ProgressEngine::tasks_in_flight() const {
  size_t total = 0;
  for (const Context* context : contexts_) total += context->tasks_in_flight();
  return total;
}

void ProgressEngine::request_notification() {
  if (mode_ == DOCA_PE_EVENT_MODE_PROGRESS_ALL) clear_notification();
  if (has_poll_set_) notifier_->poll_set_->rest();
  notifier_->armed_.store(true);
  full_fence();
  bool pending = false;
  for (Context* context : contexts_) pending |= context->has_work();
  if (pending) notifier_->raise();
}

/// Leaves the notifier armed: work that comes after this must still wake a program that has asked.
void ProgressEngine::clear_notification() {
  notifier_->event_.clear();
  notifier_->poll_set_->resume();
  for (Context* context : contexts_) {
    if (!context->idle()) context->clear_notification();
  }
}

Status ProgressEngine::set_event_mode(uint32_t mode) {
  if (in_progress_) return reentered();
  if (mode > DOCA_PE_EVENT_MODE_PROGRESS_ALL)
    return misuse(rules::pe_mode_is_known, "the mode is {}", mode);
  mode_ = static_cast<doca_pe_event_mode>(mode);
  return {};
}

}  // namespace softdpu::core
