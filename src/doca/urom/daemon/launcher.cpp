// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/daemon/launcher.hpp"

#include <doca_log.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <unistd.h>
#include <algorithm>

#include "base/api/settings.hpp"
#include "base/os/environment.hpp"
#include "doca/urom/daemon/sanitizer_preload.hpp"
#include "doca/urom/worker_arguments.hpp"

namespace softdpu::urom {
namespace {

/// A service file that was written for a cluster names devices that this machine lacks.
std::string present_net_devices(const Words& listed) {
  std::string present;
  for (const std::string& device : listed) {
    const std::string name = device.substr(0, device.find(':'));
    const bool is_rdma =
        !name.empty() && access(("/sys/class/infiniband/" + name).c_str(), F_OK) == 0;
    if (!is_rdma && if_nametoindex(name.c_str()) == 0) continue;
    present += (present.empty() ? "" : ",") + (is_rdma ? device : name);
  }
  return present;
}

/// What goes before the worker's program. Among the variables, the preload would reach a wrapper
/// too.
Words preloading_command(const Lease& lease, const WorkerArguments& arguments) {
  const auto preloads = [](const std::string& entry) { return entry.starts_with("LD_PRELOAD="); };
  if (std::ranges::any_of(lease.environment, preloads)) return {};
  Words plugins;
  for (const auto& [path, id] : arguments.plugins) plugins.push_back(path);
  Words command = sanitizer_preload(plugins);
  if (!command.empty()) command.insert(command.begin(), "/usr/bin/env");
  return command;
}

Words worker_variables(const Lease& lease) {
  Words variables{fmt::format("SOFTDPU_NODE={}", settings().node)};
  if (settings().side == Side::host) variables.emplace_back("SOFTDPU_SIDE=dpu");
  const std::string devices = present_net_devices(lease.net_devices);
  if (!devices.empty() && !std::getenv("UCX_NET_DEVICES")) {
    variables.push_back("UCX_NET_DEVICES=" + devices);
  }
  variables.insert(variables.end(), lease.environment.begin(), lease.environment.end());
  return variables;
}

}  // namespace

WorkerLauncher::WorkerLauncher()
    : program_(std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() /
               "tools/doca_urom_worker") {
  if (faccessat(AT_FDCWD, program_.c_str(), X_OK, AT_EACCESS) != 0) throw_errno("run " + program_);
  wrapper_ = environment_variable("SOFTDPU_UROM_WRAPPER");
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cpus_.push_back(cpu);
  }
}

uint32_t WorkerLauncher::cpu_count() const { return std::max<uint32_t>(8, cpus_.size()); }

std::unique_ptr<Child> WorkerLauncher::launch(
    const Lease& lease, uint64_t ticket, const std::vector<PluginFinder::Found>& plugins) const {
  if (lease.plugins == 0) {
    throw std::runtime_error("a new worker needs plugins; call doca_urom_worker_set_plugins()");
  }
  WorkerArguments arguments{.wrapped = wrapped(),
                            .ticket = ticket,
                            .id = lease.id,
                            .log_level = doca_log_level_get_global_lower_limit(),
                            .sdk_log_level = doca_log_level_get_global_sdk_limit()};
  uint64_t missing = lease.plugins;
  for (const auto& [info, path] : plugins) {
    if ((info.id & missing) != 0) arguments.plugins.push_back({path, info.id});
    missing &= ~info.id;
  }
  if (missing != 0) {
    throw std::runtime_error(fmt::format("the daemon no longer has the plugins {:#x}", missing));
  }
  std::vector<int> cpus;
  for (const uint32_t cpu : lease.cpus) {
    if (!cpus_.empty()) cpus.push_back(cpus_[cpu % cpus_.size()]);
  }
  Words command;
  if (wrapped()) {
    command = {"/bin/sh", "-c", "exec " + wrapper_ + " \"$@\"", "SOFTDPU_UROM_WRAPPER"};
  }
  for (std::string& word : preloading_command(lease, arguments)) command.push_back(std::move(word));
  command.push_back(program_);
  for (std::string& word : arguments.words()) command.push_back(std::move(word));
  return std::make_unique<Child>(command, worker_variables(lease), cpus);
}

}  // namespace softdpu::urom
