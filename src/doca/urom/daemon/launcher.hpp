// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <memory>

#include "doca/urom/daemon/plugin_finder.hpp"

namespace softdpu::urom {

/// Turns a host's Lease into a process: its command line, its environment and its CPUs.
class WorkerLauncher {
 public:
  WorkerLauncher();

  const std::string& program() const { return program_; }

  /// Workers run under a debugger or the like, so they may take any time over anything.
  bool wrapped() const { return !wrapper_.empty(); }

  /// The DPU's CPUs, which take the machine's in turn. Programs count on a card's eight at least.
  uint32_t cpu_count() const;

  /// The process names itself to the daemon by `ticket`. Throws with a sentence for the host.
  std::unique_ptr<Child> launch(const Lease& lease, uint64_t ticket,
                                const std::vector<PluginFinder::Found>& plugins) const;

 private:
  std::string program_, wrapper_;
  std::vector<int> cpus_;
};

}  // namespace softdpu::urom
