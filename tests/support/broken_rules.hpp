// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_error.h>
#include <gtest/gtest.h>

#include <string>

namespace softdpu::test {

/// The id in the oldest report on stderr that has not been taken yet; empty if there is none.
/// A test fails if it leaves one untaken.
std::string take_broken_rule();

/// The full text of the report that was taken last.
std::string last_report();

/// The next report names `rule`, and says `words`.
void expect_report(const std::string& rule, const std::string& words = "",
                   const char* file = __builtin_FILE(), int line = __builtin_LINE());

/// Starts reading what is written to stderr. The tests' main() calls it.
void watch_stderr();

}  // namespace softdpu::test

#define ASSERT_OK(...) ASSERT_STREQ(doca_error_get_name(__VA_ARGS__), "DOCA_SUCCESS")
#define EXPECT_OK(...) EXPECT_STREQ(doca_error_get_name(__VA_ARGS__), "DOCA_SUCCESS")

/// The call returns `code` and prints `rule`.
#define EXPECT_REFUSED(call, code, rule)                                \
  do {                                                                  \
    EXPECT_STREQ(doca_error_get_name(call), doca_error_get_name(code)); \
    EXPECT_EQ(::softdpu::test::take_broken_rule(), rule);               \
  } while (false)
