// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/trials.hpp"

#include <cstring>
#include <map>
#include <set>

#include "base/check/report.hpp"
#include "base/check/symbols/stack.hpp"
#include "base/os/fork.hpp"
#include "base/util/immortal.hpp"

namespace softdpu::verbs::device::trials {
namespace {

struct OpenTrial {
  const char* function;
  Refusal refusal;
  Stack stack;
  bool is_search = false;
  forks::Birth birth{};
};

struct OpenTrials {
  Mutex mutex;  // nothing is locked under it
  std::map<std::string_view, OpenTrial> by_kind SOFTDPU_GUARDED_BY(mutex);
  std::set<std::string_view> noted SOFTDPU_GUARDED_BY(mutex);
};

std::atomic<OpenTrials*> open_trials{nullptr};  // set by the first refusal
std::atomic<bool> has_opened_device{false};     // set by any thread; orders nothing

std::string_view kind_of(std::string_view function) {
  return function.substr(0, function.rfind("_ex")).substr(function.find('_'));
}

[[gnu::destructor]] void report_given_up() {
  OpenTrials* const open = open_trials.load();
  if (!open || in_signal_handler()) return;
  Lock lock(open->mutex, std::try_to_lock);
  if (!lock) return;
  const auto left = std::exchange(open->by_kind, {});
  lock.unlock();
  for (const auto& [kind, trial] : left) {
    if (trial.is_search || trial.birth.inherited()) continue;
    report_as(trial.function, strerrorname_np(trial.refusal.error), trial.refusal.status,
              &trial.stack);
  }
}

}  // namespace

void refused(const char* function, const Refusal& refusal) noexcept try {
  if (refusal.trial == Trial::of_vendor_device && has_opened_device.load(std::memory_order_relaxed))
    return;
  static Immortal<OpenTrials> open;
  open_trials.store(&*open);
  const OpenTrial latest{function, refusal, Stack::of_program(Stack::capacity)};
  const std::string& cause = refusal.status.breach()->found;
  Lock lock(open->mutex);
  OpenTrial& first = open->by_kind.try_emplace(kind_of(function), latest).first->second;
  first.is_search |= first.refusal.status.breach()->found != cause;
  const bool is_news = open->noted.insert(kind_of(function)).second;
  lock.unlock();
  // A program that does not expect the refusal may well crash before any exit handler runs. One
  // that calls libmlx5 does expect it.
  if (is_news && refusal.trial == Trial::of_feature)
    print_note(fmt::format("{} returns {}: {}", function, strerrorname_np(refusal.error), cause));
} catch (const std::bad_alloc&) {
  report_as(function, strerrorname_np(refusal.error), refusal.status);
}

void succeeded(std::string_view function) {
  if (function == "ibv_open_device") has_opened_device.store(true, std::memory_order_relaxed);
  OpenTrials* const open = open_trials.load();
  if (!open) return;
  const Lock lock(open->mutex);
  open->by_kind.erase(kind_of(function));
}

}  // namespace softdpu::verbs::device::trials
