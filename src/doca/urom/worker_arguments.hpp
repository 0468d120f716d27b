// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace softdpu::urom {

/// What the daemon tells a worker that is to serve, on its command line:
///
///   --serve[-wrapped] TICKET ID LOG_LEVEL SDK_LOG_LEVEL PATH:PLUGIN_ID...
struct WorkerArguments {
  struct Plugin {
    std::string path;
    uint64_t id;
  };

  bool wrapped = false;  // it runs under SOFTDPU_UROM_WRAPPER
  uint64_t ticket = 0;   // by which it names itself to the daemon
  uint64_t id = 0;
  uint32_t log_level = 0, sdk_log_level = 0;
  std::vector<Plugin> plugins;

  /// Without the program's name.
  std::vector<std::string> words() const;
  /// Empty unless they are what words() gives.
  static std::optional<WorkerArguments> parse(const std::vector<std::string>& words);
};

}  // namespace softdpu::urom
