// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <filesystem>
#include <map>

#include "doca/urom/daemon/child.hpp"
#include "doca/urom/protocol.hpp"

namespace softdpu::urom {

/// The plugins in UROM_PLUGIN_PATH. Each file is tried in a process of its own, so a bad one cannot
/// take the daemon down, and a rebuilt one is loaded afresh.
class PluginFinder {
 public:
  struct Found {
    doca_urom_service_plugin_info info;
    std::string path;
  };

  explicit PluginFinder(std::string worker_program) : worker_program_(std::move(worker_program)) {}

  /// Looks again, and logs what has changed. A name keeps its id for the daemon's life.
  void scan();
  const std::vector<Found>& plugins() const { return plugins_; }

 private:
  struct Probe {
    std::string stamp;  // changes with the file; empty if it should be tried each time
    std::optional<uint64_t> version;
    std::string failure;
  };

  void scan_folder(const std::string& folder);
  /// Returns why the file is skipped, or nothing.
  std::string admit(const std::filesystem::path& file);
  const Probe& probe(const std::string& file);
  bool has_changed(const std::string& subject, const std::string& text);

  const std::string worker_program_;
  std::vector<Found> plugins_;
  std::map<std::string, uint64_t> ids_;
  std::map<std::string, Probe> probes_;
  std::map<std::string, std::string> last_logged_;
};

}  // namespace softdpu::urom
