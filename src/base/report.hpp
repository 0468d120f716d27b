#pragma once

#include "base/status.hpp"

namespace softdpu {

/// Prints the rule that `status` broke, if it names one, and returns its code.
/// `where` is the API function, or a few words for a fault found outside any call.
[[gnu::cold]] doca_error_t report(const char* where, const Status& status) noexcept;

/// For an interface whose results are not DOCA's: `outcome` stands in for the error code.
[[gnu::cold]] void report_as(const char* where, const char* outcome, const Status& status) noexcept;

/// As report(), for the exception being handled. Rethrows only a thread's cancellation.
[[gnu::cold]] doca_error_t report_current_exception(const char* where);

}  // namespace softdpu
