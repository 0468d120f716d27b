// SPDX-License-Identifier: Apache-2.0
#include "doca/core/sync_event/deadlock_check.hpp"

#include <algorithm>
#include <span>

#include "base/check/check_settings.hpp"
#include "base/os/thread.hpp"
#include "doca/core/sync_event/sync_event_rules.hpp"
#include "fabric/process/stats.hpp"
#include "fabric/progress/stall_watch.hpp"

namespace softdpu::core {

Clock::time_point DeadlockCheck::next_look() const {
  const std::chrono::nanoseconds delay = check_settings().stall_after;
  return found_ || delay.count() == 0 ? Clock::time_point::max()
                                      : Clock::now() + delay / looks_in_delay;
}

Status DeadlockCheck::look(const std::string& wait) {
  using fabric::StatsEntry;
  std::vector<StatsEntry> kernels;
  fabric::StatsSource::describe_all(kernels);
  std::erase_if(kernels,
                [](const StatsEntry& entry) { return entry.kind != StatsEntry::Kind::dpa; });
  uint64_t work = 0;
  for (const StatsEntry& kernel : kernels) work += kernel.sent + kernel.received;
  const bool has_moved = std::exchange(kernels_work_, work) != work;
  const bool may_move = std::ranges::any_of(kernels, &StatsEntry::may_act);
  std::erase_if(kernels, [](const StatsEntry& kernel) { return kernel.posted == 0; });

  // Another of the program's threads may yet set an event, or launch a kernel.
  if (may_move || count_programs_threads() != 1) {
    quiet_looks_ = 0;
    return {};
  }
  if (has_moved) quiet_looks_ = 0;
  if (++quiet_looks_ < looks_in_delay) return {};

  found_ = true;
  const std::string delay = fabric::StallWatch::delay_text();
  if (kernels.empty()) {
    return misuse(
        rules::sync_event_can_be_set,
        "this thread has waited {} for {}; there is no kernel, peer or other thread to set it",
        delay, wait);
  }
  Status found =
      misuse(rules::sync_event_waits_do_not_cross,
             "this thread has waited {} for {}, while every kernel waits too", delay, wait);
  for (const StatsEntry& kernel : std::span(kernels).first(std::min<size_t>(kernels.size(), 8)))
    found =
        found.noting(fmt::format("{} waits for {}", kernel.name.view(), kernel.waits_for.view()));
  return found;
}

}  // namespace softdpu::core
