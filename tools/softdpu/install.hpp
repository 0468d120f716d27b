#pragma once

#include <filesystem>
#include <string>

namespace softdpu::command {

/// The folder that this program was installed or built in.
inline std::string sdk_folder() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
}

/// The built examples/dpa_initiator_target.
inline std::string demo_program() { return sdk_folder() + "/libexec/dpa_initiator_target"; }

}  // namespace softdpu::command
