// SPDX-License-Identifier: Apache-2.0
#include "nvmf.hpp"

#include <algorithm>
#include <string_view>

#include "base/api/rules.hpp"
#include "base/api/settings.hpp"
#include "base/os/environment.hpp"
#include "environment.hpp"
#include "install.hpp"

namespace softdpu::command {
namespace {

/// The value of `--name VALUE` or `--name=VALUE`; empty if there is none.
std::string value_of(std::span<char* const> arguments, const std::string& name) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view word = arguments[i];
    if (word == name && i + 1 < arguments.size()) return arguments[i + 1];
    if (word.starts_with(name + '=')) return std::string(word.substr(name.size() + 1));
  }
  return {};
}

}  // namespace

std::string prepare_nvmf(std::span<char* const> arguments) {
  const bool system_rdma =
      Settings::from_environment().system_rdma ||
      std::ranges::find(arguments, std::string_view("--system-rdma")) != arguments.end();
  enter_environment({.side = value_of(arguments, "--side"),
                     .node = value_of(arguments, "--node"),
                     .fabric = value_of(arguments, "--fabric"),
                     .profile = value_of(arguments, "--profile"),
                     .verbs = !system_rdma,
                     .system_rdma = system_rdma});
  // The buffers are this tool's own, and our device pins none of them.
  const std::string allowed =
      fmt::format("{},{}", environment_variable("SOFTDPU_ALLOW"), rules::locked_memory_suffices.id);
  if (!system_rdma) setenv("SOFTDPU_ALLOW", allowed.c_str(), 1);
  return sdk_folder() + "/tools/softdpu-nvmf";
}

}  // namespace softdpu::command
