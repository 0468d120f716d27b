#include "base/report.hpp"

#include <cxxabi.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <new>
#include <stdexcept>
#include <system_error>

#include "base/report_listener.hpp"
#include "base/rules.hpp"
#include "base/signals.hpp"

namespace softdpu {
namespace {

std::atomic<ReportListener> report_listener{nullptr};

doca_error_t print_breach(const char* where, const Rule& rule, const char* found,
                          const char* outcome = nullptr) noexcept {
  const int caller_errno = errno;
  const SigpipeGuard stderr_may_be_a_closed_pipe;
  if (!outcome) outcome = rule.code == DOCA_SUCCESS ? "warning" : error_name(rule.code);
  std::fprintf(stderr, "softdpu: %s: %s: %s\n  rule %s: %s\n", where, outcome, found, rule.id,
               rule.advice);
  if (const ReportListener listener = report_listener.load()) listener(where, rule, found);
  errno = caller_errno;
  return rule.code;
}

}  // namespace

void set_report_listener(ReportListener listener) { report_listener.store(listener); }

doca_error_t report(const char* where, const Status& status) noexcept {
  const Status::Breach* breach = status.breach();
  return breach ? print_breach(where, breach->rule, breach->found.c_str()) : status.code();
}

void report_as(const char* where, const char* outcome, const Status& status) noexcept {
  if (const Status::Breach* breach = status.breach()) {
    print_breach(where, breach->rule, breach->found.c_str(), outcome);
  }
}

// A cancellation has no exception object, so UBSan would call its reference null.
__attribute__((no_sanitize("undefined"))) doca_error_t report_current_exception(const char* where) {
  try {
    throw;
  } catch (const abi::__forced_unwind&) {
    throw;
  } catch (const Failure& failure) {
    return report(where, failure.status());
  } catch (const std::bad_alloc&) {
    return print_breach(where, rules::memory_suffices, "an allocation failed");
  } catch (const std::length_error&) {
    return print_breach(where, rules::memory_suffices, "the size asked for is too large");
  } catch (const std::system_error& error) {
    const bool no_memory = error.code() == std::errc::not_enough_memory;
    return print_breach(where, no_memory ? rules::memory_suffices : rules::system_call_works,
                        error.what());
  } catch (const std::exception& error) {
    return print_breach(where, rules::nothing_unexpected, error.what());
  } catch (...) {
    return print_breach(where, rules::nothing_unexpected, "an exception of unknown type");
  }
}

}  // namespace softdpu
