// SPDX-License-Identifier: Apache-2.0
#pragma once

/// An invariant of our own, never a check of the program's input. Only builds with
/// SOFTDPU_ASSERTIONS evaluate it, and they abort if it is false.
#ifdef SOFTDPU_ASSERTIONS
#define SOFTDPU_ASSERT(...) \
  ((__VA_ARGS__) ? void() : ::softdpu::fail_assertion(#__VA_ARGS__, __FILE__, __LINE__))
#else
#define SOFTDPU_ASSERT(...) static_cast<void>(sizeof(!(__VA_ARGS__)))
#endif

namespace softdpu {

#ifdef SOFTDPU_ASSERTIONS
inline constexpr bool assertions_are_on = true;
#else
inline constexpr bool assertions_are_on = false;
#endif

[[noreturn, gnu::cold]] void fail_assertion(const char* claim, const char* file, int line);

}  // namespace softdpu
