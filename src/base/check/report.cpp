// SPDX-License-Identifier: Apache-2.0
#include "base/check/report.hpp"

#include <cxxabi.h>

#include <cerrno>
#include <cstdio>
#include <new>
#include <stdexcept>
#include <system_error>

#include "base/api/rules.hpp"
#include "base/check/finding_output.hpp"
#include "base/check/findings.hpp"
#include "base/os/scarcity.hpp"
#include "base/os/signals.hpp"
#include "base/os/uncancellable.hpp"
#include "base/util/text.hpp"

namespace softdpu {
namespace {

/// `add` makes the finding. The caller keeps its errno, and is not cancelled half-way.
template <class Add>
doca_error_t report_safely(Call where, const Rule& rule, Add add) noexcept {
  const int caller_errno = errno;
  const Uncancellable uncancellable;
  try {
    add();
  } catch (const std::exception&) {
    const WriteSignalGuard stderr_may_be_closed_or_full;
    std::fprintf(stderr, "softdpu: %s: no memory to say more\n  rule %s: %s\n", where.function,
                 rule.id, rule.advice);
  }
  errno = caller_errno;
  return rule.code;
}

doca_error_t report_text(Call where, const Rule& rule, const char* found, int error = 0) noexcept {
  return report_safely(where, rule, [&] {
    findings::add(where, nullptr, nullptr, {rule, found + limits_behind(error)});
  });
}

}  // namespace

void report_as(Call where, const char* outcome, const Status& status, const Stack* stack) noexcept {
  if (const Status::Breach* breach = status.breach()) {
    if (!outcome && status.code() != breach->rule.code) outcome = error_name(status.code());
    report_safely(where, breach->rule, [&] { findings::add(where, stack, outcome, *breach); });
  }
}

doca_error_t report(Call where, const Status& status) noexcept {
  if (status.breach()) report_as(where, nullptr, status);
  return status.code();
}

doca_error_t report_at(const Stack& stack, Call where, const Status& status) noexcept {
  report_as(where, nullptr, status, &stack);
  return status.code();
}

doca_error_t report_at(CodeAddress place, Call where, const Status& status) noexcept {
  return report_at(Stack(place), where, status);
}

void print_note(std::string_view text) {
  write_to_stderr(fmt::format("softdpu: {}\n", printable(text)));
}

// A cancellation has no exception object, so UBSan would call its reference null.
__attribute__((no_sanitize("undefined"))) doca_error_t report_current_exception(Call where) {
  try {
    throw;
  } catch (const abi::__forced_unwind&) {
    throw;
  } catch (const Failure& failure) {
    return report(where, failure.status());
  } catch (const std::bad_alloc&) {
    return report_text(where, rules::memory_suffices, "an allocation failed", ENOMEM);
  } catch (const std::length_error&) {
    return report_text(where, rules::memory_suffices, "the size asked for is too large");
  } catch (const std::system_error& error) {
    const bool no_memory = error.code() == std::errc::not_enough_memory;
    return report_text(where, no_memory ? rules::memory_suffices : rules::system_call_works,
                       error.what(), error.code().value());
  } catch (const std::exception& error) {
    return report_text(where, rules::nothing_unexpected, error.what());
  } catch (...) {
    return report_text(where, rules::nothing_unexpected, "an exception of unknown type");
  }
}

}  // namespace softdpu
