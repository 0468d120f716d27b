// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/poll_check.hpp"

#include "base/check/check_settings.hpp"
#include "base/util/hash.hpp"
#include "doca/core/memory/registration.hpp"
#include "doca/dpa/access_check.hpp"

namespace softdpu::dpa {
namespace {

constexpr uint64_t loads_of_a_loop = 256;

}  // namespace

/// Empty for an import, whose cached copy never changes: that loop is found when it stalls.
std::optional<uint64_t> PollCheck::value_now(const Load& load) {
  const auto window = load.window.pin();
  if (!window || !window->memory().local) return std::nullopt;
  uint64_t value = 0;
  const size_t length = std::min<size_t>(load.length, sizeof value);
  if (!window->copy_locally(&value, pointer_to(load.poll.address), length, core::Use::read).ok())
    return std::nullopt;
  return value;
}

void PollCheck::record(const Access& access, CodeAddress code, Ref<core::Registration> window) {
  if (access.stores) {
    return end_loops();
  }
  has_loads_ = true;
  Load& load = loads_[scramble(0, static_cast<uint64_t>(code)) % loads_.size()];
  if (load.poll.code != code || load.poll.address != access.address) {
    end_loop(load);
    load = {{code, access.address}, access.length, 0, window};
  }
  if (++load.repeats % loads_of_a_loop != 0) return;
  if (load.repeats == loads_of_a_loop) {
    load.value = value_now(load);
    load.stalls_at = check_settings().stall_deadline();
  } else if (Clock::now() >= load.stalls_at) {
    found_ = load.poll;
    load.stalls_at = Clock::time_point::max();
  }
}

void PollCheck::end_loop(Load& load) {
  if (load.value && value_now(load).value_or(*load.value) != *load.value) found_ = load.poll;
  load = {};
}

void PollCheck::end_loops() {
  if (!std::exchange(has_loads_, false)) return;
  for (Load& load : loads_) end_loop(load);
}

}  // namespace softdpu::dpa
