#include "doca/dpa/thread.hpp"

#include "doca/dpa/process.hpp"
#include "doca/dpa/rules.hpp"
#include "fabric/profile.hpp"

namespace softdpu::dpa {

uint32_t Affinity::available_units() {
  const fabric::Limits& limits = fabric::profile().limits;
  return limits.dpa_cores * limits.dpa_eus_per_core;
}

Status Affinity::set(uint32_t unit) {
  // A card has more units than it offers; naming one of those fails only when the thread starts.
  constexpr uint32_t nominal_units = 256;
  const uint32_t units = std::max(nominal_units, available_units());
  SOFTDPU_TRY(require_in_range("the execution unit", unit, 0, units - 1));
  unit_ = unit;
  return {};
}

Result<uint32_t> Affinity::get() const {
  if (unit_) return *unit_;
  return misuse(rules::dpa_eu_is_set, "{} names no execution unit", name());
}

Thread::Thread(Context& context)
    : Resource(kind, context, true), runner_(std::make_shared<Runner>(*this)) {}

Result<Pin<Thread>> Thread::find_started(Ref<Thread> thread, const Object& user) {
  Pin<Thread> found = thread.pin();
  if (!found) {
    return misuse(rules::dpa_thread_outlives, "the thread of {} has been destroyed", user.name());
  }
  SOFTDPU_TRY(found->require_started());
  return found;
}

Status Thread::set_function(api::Required<doca_dpa_func_t*> function, uint64_t argument) {
  SOFTDPU_TRY(require_stopped());
  function_ = function;
  argument_ = argument;
  return {};
}

void Thread::get_function(doca_dpa_func_t*& function, uint64_t& argument) const {
  function = function_;
  argument = argument_;
}

Status Thread::set_local_storage(uint64_t address) {
  SOFTDPU_TRY(require_stopped());
  local_storage_ = address;
  return {};
}

Status Thread::set_affinity(const Affinity& affinity) {
  SOFTDPU_TRY(require_stopped());
  affinity_ = const_cast<Affinity&>(affinity);
  unit_ = affinity.unit();
  return {};
}

Status Thread::join(ThreadGroup& group, uint32_t rank) {
  SOFTDPU_TRY(require_stopped());
  if (const auto other = group_.pin()) {
    return misuse(rules::dpa_one_group, "{} already has rank {} in {}", name(), rank_,
                  other->name());
  }
  group_ = group;
  rank_ = rank;
  return {};
}

Status Thread::start() {
  const auto process = running_process();
  SOFTDPU_TRY(process);
  if (started()) return {};
  if (!function_) return misuse(rules::dpa_function_before_start, "{} has no function", name());
  const auto entry = (*process)->image().find(function_, SOFTDPU_DPA_ENTRY_GLOBAL);
  SOFTDPU_TRY(entry);
  if (!(*entry)->call_as_thread) {
    return misuse(rules::dpa_function_kind, "{}() takes more than a thread's one argument",
                  (*entry)->name);
  }
  if (unit_ && *unit_ >= Affinity::available_units()) {
    return misuse(rules::dpa_eu_available, "{} is tied to execution unit {}, but there are {}",
                  name(), *unit_, Affinity::available_units());
  }
  const auto id = (*process)->take_thread_id();
  SOFTDPU_TRY(id);

  Activation::Identity identity{Activation::Role::thread, (*entry)->name, home().context};
  identity.local_storage = local_storage_;
  if (const auto group = group_.pin()) {
    identity.rank = rank_;
    identity.thread_count = group->size();
  }
  plan_ = {*process, *entry, argument_, identity};
  id_ = *id;
  set_started(true);
  return {};
}

Status Thread::run() {
  SOFTDPU_TRY(running_process());
  SOFTDPU_TRY(require_started());
  runner_->run(plan_, id_);
  return {};
}

Status Thread::stop() {
  SOFTDPU_TRY(require_context());
  halt();
  return {};
}

void Thread::halt() {
  if (!started()) return;
  runner_->halt();
  set_started(false);
  plan_.process->return_thread_id(id_);
  plan_ = {};
}

Result<uint32_t> Thread::id() const {
  SOFTDPU_TRY(require_started());
  return id_;
}

Result<std::unique_ptr<ThreadGroup>> ThreadGroup::create(Context& context, uint32_t size) {
  const uint32_t most = fabric::profile().limits.dpa_max_threads;
  SOFTDPU_TRY(require_in_range("the number of threads", size, 1, most));
  return std::make_unique<ThreadGroup>(context, size);
}

Status ThreadGroup::set_thread(Thread& thread, uint32_t rank) {
  SOFTDPU_TRY(require_in_range("the rank", rank, 0, size() - 1));
  SOFTDPU_TRY(running_process());
  SOFTDPU_TRY(require_same_process(thread));
  SOFTDPU_TRY(require_stopped());
  if (const auto holder = ranks_[rank].pin()) {
    return misuse(rules::dpa_one_group, "{} already has rank {} in {}", holder->name(), rank,
                  name());
  }
  SOFTDPU_TRY(thread.join(*this, rank));
  ranks_[rank] = thread;
  return {};
}

Status ThreadGroup::start() {
  SOFTDPU_TRY(running_process());
  for (uint32_t rank = 0; rank < size(); ++rank) {
    const auto thread = ranks_[rank].pin();
    if (!thread || !thread->started()) {
      return misuse(rules::dpa_group_complete, "rank {} of {} has no {}thread", rank, name(),
                    thread ? "started " : "");
    }
  }
  set_started(true);
  return {};
}

Status ThreadGroup::stop() {
  SOFTDPU_TRY(require_context());
  set_started(false);
  return {};
}

Result<std::unique_ptr<Notification>> Notification::create(Context& context, Thread& thread) {
  auto notification = std::make_unique<Notification>(context, thread);
  SOFTDPU_TRY(notification->require_same_process(thread));
  return notification;
}

Status Notification::start() {
  SOFTDPU_TRY(running_process());
  SOFTDPU_TRY(Thread::find_started(thread_, *this));
  set_started(true);
  return {};
}

Status Notification::stop() {
  SOFTDPU_TRY(require_context());
  set_started(false);
  return {};
}

Status Notification::notify() const {
  SOFTDPU_TRY(require_usable());
  const Activation& activation = Activation::current();
  const doca_dpa_app& app = activation.process().image().app();
  if (app.has_attributes && !(app.attributes & SOFTDPU_DPA_GENERATING_EMPTY_CQE)) [[unlikely]] {
    activation.warn(misuse(rules::dpa_notify_attribute,
                           "a card would drop this notification: {} lacks the attribute",
                           app.name));
  }
  runner_->activate();
  return {};
}

}  // namespace softdpu::dpa
