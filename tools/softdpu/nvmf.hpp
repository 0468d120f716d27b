// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <span>
#include <string>

namespace softdpu::command {

/// `softdpu nvmf` is a program of its own, as it may use the public API alone.
/// Enters the environment that it needs for `arguments`, and returns its path.
std::string prepare_nvmf(std::span<char* const> arguments);

}  // namespace softdpu::command
