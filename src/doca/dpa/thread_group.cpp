// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/thread_group.hpp"

#include "doca/dpa/profile_limits.hpp"
#include "doca/dpa/rules.hpp"
#include "profile/profile.hpp"

namespace softdpu::dpa {

Result<std::unique_ptr<ThreadGroup>> ThreadGroup::create(Context& context, uint32_t size) {
  const uint32_t most = limits::max_threads.value();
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

}  // namespace softdpu::dpa
