// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "options.hpp"

/// The subcommands of `softdpu wire` and `softdpu flow`. Each throws if it fails.
namespace softdpu::command {

void list_ends(const WireOptions& options);
void send_file(const WireOptions& options);
void capture_to_file(const WireOptions& options);
void attach_socket(const WireOptions& options);
/// Gives the command's exit status.
int run_with_tap(const WireOptions& options, char* const* words);
void join_ends(const WireOptions& options);

void show_pipes(const WireOptions& options);
void trace_file(const WireOptions& options);

}  // namespace softdpu::command
