// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string_view>

#include "doca/urom/exit_report.hpp"

/// The worker's side of its exit report.
namespace softdpu::urom::exit_report {

/// Call first. False if the daemon's file is not there, in which case nothing is written.
bool open();

/// Nothing is written after this.
void write(Kind kind, std::string_view text);

/// From now on a fatal signal leaves the stack and tells the daemon before it ends the process.
/// Call it again after loading libraries: UCX installs handlers of its own.
void record_crashes();

}  // namespace softdpu::urom::exit_report
