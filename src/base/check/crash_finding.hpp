// SPDX-License-Identifier: Apache-2.0
#pragma once

namespace softdpu {

struct CheckSettings;

/// From now on, a fault that kills this process is a finding in the report files. A script may hide
/// the process's status from `softdpu run --strict`.
void report_crashes(const CheckSettings& settings);

}  // namespace softdpu
