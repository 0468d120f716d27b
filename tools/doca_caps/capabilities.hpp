// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_dev.h>

#include <string>
#include <vector>

namespace softdpu::caps {

struct Capability {
  const char* name;
  std::string (*ask)(const doca_devinfo* device);
};

struct Library {
  const char* name;
  std::vector<Capability> capabilities;
};

/// Each library, with the questions that it answers about a device.
std::vector<Library> libraries();

}  // namespace softdpu::caps
