// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <fstream>
#include <string>

namespace softdpu::command {

/// A sysctl, by its path under /proc/sys. Empty if this kernel lacks it.
inline std::string kernel_setting(const std::string& name) {
  std::string value;
  std::getline(std::ifstream("/proc/sys/" + name), value);
  return value;
}

}  // namespace softdpu::command
