// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdlib>
#include <memory>

#include "doca/urom/exchange.hpp"

namespace softdpu::urom {

/// A plugin's file, loaded for the life of the process.
struct PluginFile {
  /// Throws std::runtime_error with the loader's reason, or with what the plugin lacks.
  static PluginFile load(const std::string& path);

  std::string name;
  uint64_t version = 0;
  urom_plugin_iface hooks{};
};

/// What a notification or rejection must name.
struct Sender {
  LinkId host;
  uint64_t context;
};

/// An open plugin, and the commands that it has yet to take. Its hooks run in noexcept functions,
/// so a C++ plugin's exception ends the process where it was thrown, with a stack to show.
class Plugin {
 public:
  using Notification = std::unique_ptr<urom_worker_notif_desc, void (*)(void*)>;
  struct Refusal {
    Sender sender;
    doca_error_t code;
  };

  Plugin(PluginFile file, uint64_t id);
  ~Plugin();
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;

  uint64_t id() const { return id_; }
  const std::string& name() const { return name_; }
  urom_worker_ctx& context() { return context_; }

  doca_error_t open() noexcept;

  void queue(Sender sender, ConstBytes payload);
  bool has_commands() { return !ucs_list_is_empty(&commands_); }
  /// Calls worker_cmd. If that fails, says which command it failed on.
  std::optional<Refusal> offer_commands() noexcept;

  /// Calls progress. True unless it had nothing to say.
  bool progress() noexcept;
  /// Null when there are no more.
  Notification next_notification();
  doca_error_t pack(urom_worker_notify& notification, size_t& length, void* to) const noexcept;

  /// Empty if the plugin has no addr hook.
  Result<std::string> address() noexcept;

 private:
  const std::string name_;
  const uint64_t id_;
  urom_worker_ctx context_{};
  bool open_ = false;
  ucs_list_link_t commands_, notifications_;
  std::vector<std::pair<const ucs_list_link_t*, Sender>> offered_;
  doca_error_t last_complaint_ = DOCA_SUCCESS;
};

}  // namespace softdpu::urom
