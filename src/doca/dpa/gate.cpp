// SPDX-License-Identifier: Apache-2.0
#include "doca/dpa/gate.hpp"

#include "base/check/report.hpp"
#include "doca/dpa/process.hpp"
#include "doca/dpa/profile_limits.hpp"
#include "doca/dpa/rules.hpp"
#include "profile/profile.hpp"

namespace softdpu::dpa {

bool Gate::empties_within(std::chrono::milliseconds limit) {
  // Short steps, so that time spent stopped in a debugger counts as only one of them.
  constexpr std::chrono::milliseconds step(100);
  for (auto steps = limit / step; steps > 0; --steps) {
    if (emptied_.wait([&] { return holders_.load() == 0; }, Clock::now() + step)) return true;
  }
  return false;
}

bool Gate::drain(Process& process, const std::string& who) {
  using namespace std::chrono_literals;
  constexpr const char* where = "DPA teardown";
  constexpr std::chrono::seconds patience = 2s;
  const std::chrono::seconds run_time(limits::max_kernel_seconds.value());
  if (holders_.load() == 0) return true;
  if (order() == Order::stop) return false;  // given up on before

  // A context's threads are often stuck alike, so only the first is given the full time.
  if (!process.has_warned(rules::dpa_kernel_ends) && empties_within(patience)) return true;
  process.warn_once(where, misuse(rules::dpa_kernel_ends,
                                  "{} is still running after {} s; from now on, teardown ends this "
                                  "context's kernels as soon as they wait or poll in vain",
                                  who, patience.count()));
  order_.store(Order::stop_waiting);
  process.wake_waiting_kernels();

  const bool first_overrun = !process.abandoned();
  if (!first_overrun || !empties_within(run_time)) {
    order_.store(Order::stop);
    if (!empties_within(first_overrun ? 1000ms : 100ms)) {
      report(where, misuse(rules::dpa_kernel_stoppable,
                           "{} makes no device call at which to end it; it is left running, and "
                           "the context has faulted",
                           who));
      process.abandon(who);
      return false;
    }
  }
  order_.store(Order::work);
  return true;
}

}  // namespace softdpu::dpa
