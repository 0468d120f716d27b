// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/entry.hpp"

#include <cstring>
#include <system_error>

#include "base/check/report.hpp"

namespace softdpu::verbs::device {

int entry::translate_exception(const char* function) {
  int error = 0;
  try {
    throw;
  } catch (const Refusal& refusal) {
    error = refusal.error;
    if (refusal.trial != Trial::no) {
      trials::refused(function, refusal);
    } else {
      report_as(function, strerrorname_np(error), refusal.status);
    }
  } catch (const std::system_error& failure) {
    error = failure.code().value();
    report_current_exception(function);
  } catch (...) {
    error = report_current_exception(function) == DOCA_ERROR_NO_MEMORY ? ENOMEM : EIO;
  }
  return errno = error;
}

}  // namespace softdpu::verbs::device
