// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>

/// Files that the command makes for the programs under it. They go in the fabric's folder, which is
/// private and outlasts `softdpu env`, and the same request always gives the same file.
namespace softdpu::command {

/// Whether a second reader would find nothing there, as in a pipe.
bool is_read_only_once(const std::string& path);
/// Gives the path of a copy.
std::string keep_piped_profile(const std::string& path);

/// Gives the folder that holds it. Throws if `name` cannot be a module's.
std::string make_empty_module(const std::string& name);

}  // namespace softdpu::command
