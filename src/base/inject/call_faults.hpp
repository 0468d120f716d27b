// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_error.h>

#include <atomic>

/// The C boundary's part of faults.hpp.
namespace softdpu::faults {

/// Set until the first call has found that no rule is about calls, and that ThreadSanitizer need
/// not hear of them. A hint, so relaxed.
extern std::atomic<bool> calls_are_watched;

/// The code that this call of `function` must return without running, or success.
[[gnu::cold, gnu::noinline]] doca_error_t inject_into_call(const char* function);

}  // namespace softdpu::faults
