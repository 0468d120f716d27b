#include "nvmf.hpp"

#include <algorithm>
#include <string_view>

#include "base/settings.hpp"

namespace softdpu::command {

std::string prepare_nvmf(std::span<char* const> arguments) {
  const bool system_rdma =
      Settings::from_environment().system_rdma ||
      std::ranges::find(arguments, std::string_view("--system-rdma")) != arguments.end();
  enter_environment({.verbs = !system_rdma, .system_rdma = system_rdma});
  return sdk_folder() + "/tools/softdpu-nvmf";
}

}  // namespace softdpu::command
