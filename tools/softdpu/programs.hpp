// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>
#include <vector>

/// Running another program, and the statuses that programs end with.
namespace softdpu::command {

/// The last two are the shell's.
enum ExitStatus { succeeded = 0, failed = 1, bad_usage = 2, cannot_execute = 126, not_found = 127 };

/// The status that a shell gives for what waitpid() has stored.
int shell_status(int wait_status);

/// Pointers into `words`, and then a null, as exec takes them.
std::vector<char*> as_argv(const std::vector<std::string>& words);

/// Replaces this process with a program, found on PATH. Returns only after printing why it cannot.
ExitStatus execute(char* const* words);

}  // namespace softdpu::command
