// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu {

using ReportListener = void (*)(const char* where, const Rule& rule, const char* found) noexcept;

/// `listener` is told of each report once it has been printed, on the thread that made it.
void set_report_listener(ReportListener listener);

}  // namespace softdpu
