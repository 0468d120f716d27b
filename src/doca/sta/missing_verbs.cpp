// SPDX-License-Identifier: Apache-2.0
#include "doca/sta/missing_verbs.hpp"

#include <atomic>
#include <cstdlib>

#include "base/api/settings.hpp"
#include "base/check/report.hpp"
#include "base/check/symbols/modules.hpp"
#include "base/check/symbols/stack.hpp"
#include "doca/sta/rules.hpp"
#include "verbs/provider.hpp"

namespace softdpu::sta {
namespace {

/// One that only asks for STA's limits needs no RDMA of its own.
bool takes_connections() { return program_imports("doca_sta_io_qp_"); }

/// A program that makes its listener first gives up there, before any call of STA's.
void explain_failure(int status, void*) try {
  if (status != 0 && !in_signal_handler()) warn_if_verbs_are_missing("exit");
} catch (const std::exception&) {  // bad settings, or no memory: the process may still exit
}

[[gnu::destructor]] void queue_explanation() { on_exit(explain_failure, nullptr); }

}  // namespace

void warn_if_verbs_are_missing(Call where) {
  static std::atomic<bool> warned;
  if (!takes_connections() || settings().system_rdma || verbs::is_preloaded()) return;
  if (warned.exchange(true)) return;
  report(where, misuse(rules::sta_sees_verbs,
                       "this program hands connections to STA, but its own rdma_cm calls do not "
                       "reach softdpu's devices"));
}

}  // namespace softdpu::sta
