// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/thread.hpp"

#include "doca/dpa/process.hpp"
#include "doca/dpa/rules.hpp"
#include "doca/dpa/thread_group.hpp"

namespace softdpu::dpa {

Thread::Thread(Context& context)
    : Resource(kind, context, HoldsContext::yes), runner_(std::make_shared<Runner>(*this)) {}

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

Status Thread::set_affinity(Affinity& affinity) {
  SOFTDPU_TRY(require_stopped());
  affinity_ = affinity;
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
  if (started()) report("doca_dpa_thread_stop", runner_->explain_attachments());
  return prepare_destroy();
}

Status Thread::prepare_destroy() {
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

}  // namespace softdpu::dpa
