// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <map>
#include <string>

namespace softdpu::verbs::sysfs {

/// What Linux would show of this process's devices under /sys and /dev. Paths are absolute.
struct Tree {
  std::map<std::string, std::string> files;         // each with its text
  std::map<std::string, std::string> links;         // each with its target, elsewhere in the tree
  std::map<std::string, std::string> device_files;  // each with the real file that stands for it
};

Tree describe_devices();

}  // namespace softdpu::verbs::sysfs
