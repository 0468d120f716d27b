// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/call.hpp"
#include "base/api/status.hpp"

namespace softdpu {

class Stack;

/// Makes a finding of the rule that `status` broke, if it names one, and returns its code. `where`
/// is the API function, or a few words for a fault found outside any call. The finding's place is
/// the program's nearest frame on this thread; a repeat at that place is only counted.
[[gnu::cold, gnu::noinline]] doca_error_t report(Call where, const Status& status) noexcept;

/// As report(), for a fault whose place is elsewhere: a crash, or where a task was submitted.
/// Not for signal handlers.
[[gnu::cold, gnu::noinline]] doca_error_t report_at(const Stack& stack, Call where,
                                                    const Status& status) noexcept;
[[gnu::cold, gnu::noinline]] doca_error_t report_at(CodeAddress place, Call where,
                                                    const Status& status) noexcept;

/// For an interface whose results are not DOCA's: `outcome` stands in for the error code.
[[gnu::cold, gnu::noinline]] void report_as(Call where, const char* outcome, const Status& status,
                                            const Stack* stack = nullptr) noexcept;

/// Tells the user something that is no finding.
[[gnu::cold, gnu::noinline]] void print_note(std::string_view text);

/// As report(), for the exception being handled. Rethrows only a thread's cancellation.
[[gnu::cold, gnu::noinline]] doca_error_t report_current_exception(Call where);

}  // namespace softdpu
