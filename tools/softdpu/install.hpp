// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

namespace softdpu::command {

/// Where DOCA builds expect the SDK.
inline constexpr const char* usual_place = "/opt/mellanox/doca";

/// The folder that this program was installed or built in.
inline std::string sdk_folder() {
  std::error_code error;
  const std::filesystem::path program = std::filesystem::canonical("/proc/self/exe", error);
  if (error) throw std::system_error(error, "softdpu needs /proc: cannot follow /proc/self/exe");
  return program.parent_path().parent_path();
}

/// The built examples/dpa_initiator_target.
inline std::string demo_program() { return sdk_folder() + "/libexec/dpa_initiator_target"; }

}  // namespace softdpu::command
