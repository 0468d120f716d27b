// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>

namespace softdpu {

/// Each writes its lines in one piece, so that those of other threads and processes stay apart.
void write_to_stderr(const std::string& lines);
void append_to_reports(const std::string& lines);

/// Whether the file of a `softdpu run` around this process would not take one of its findings.
bool launcher_missed_a_finding();

}  // namespace softdpu
