// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <list>
#include <map>

#include "doca/urom/worker/pacer.hpp"
#include "doca/urom/worker/plugin.hpp"

namespace softdpu::urom {

/// A worker process's one loop: commands go to plugins, and their notifications back to hosts.
class Dispatcher {
 public:
  /// `id` is for the log.
  explicit Dispatcher(uint64_t id);
  /// Closes the plugins, last first.
  ~Dispatcher();

  /// Throws if its open hook fails.
  void open(PluginFile file, uint64_t plugin_id);

  /// Tells the daemon that the worker is ready, and serves until the daemon closes that link.
  void serve(uint64_t ticket);

 private:
  struct Host {
    size_t size_limit;
    uint64_t unanswered = 0;  // a hint, for the pacer
  };

  void take(LinkId from, const Frame& frame, ConstBytes body);
  void take_command(Sender sender, uint64_t plugin_id, ConstBytes payload);
  void offer_commands(Plugin& plugin);
  bool poll_plugin(Plugin& plugin);
  void forward(const Plugin& plugin, urom_worker_notif_desc& notification);
  void answer(Topic topic, Sender sender, Verdict verdict, ConstBytes body = {});
  Addresses addresses();
  bool awaited() const;

  const uint64_t id_;
  Pacer pacer_;
  std::shared_ptr<Exchange> exchange_;
  std::list<Plugin> plugins_;  // each stays where it is
  std::map<LinkId, Host> hosts_;
  LinkId newest_host_ = LinkId::none;
  LinkId daemon_ = LinkId::none;
  std::vector<std::byte> packed_;
};

}  // namespace softdpu::urom
