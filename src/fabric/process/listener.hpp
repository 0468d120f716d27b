// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/api/settings.hpp"
#include "fabric/channel/channel.hpp"

namespace softdpu::fabric {

class LocalProcess;

/// Takes the channels that are opened to one port of this process, until it is destroyed.
class Listener {
 public:
  /// Runs on the service thread. It attaches the channel to an endpoint, or drops it to refuse.
  /// It must not block, nor make or destroy a listener.
  using Accept = std::function<void(std::unique_ptr<Channel>, ConstBytes private_data)>;

  /// For openers who know this process's address. Null if this process already listens there.
  static std::unique_ptr<Listener> open(std::string port, Accept accept);

  /// As open(), and makes `port` a name on this process's node, or the given one. Null if a live
  /// process has the name.
  static std::unique_ptr<Listener> publish(std::string port, Accept accept) {
    return publish_on(settings().node, std::move(port), std::move(accept));
  }
  static std::unique_ptr<Listener> publish_on(NodeNumber node, std::string port, Accept accept);

  /// Waits for a running Accept, so hold no lock that it takes.
  ~Listener();
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

 private:
  Listener(LocalProcess& process, std::string port) : process_(process), port_(std::move(port)) {}

  LocalProcess& process_;
  std::string port_;
  std::optional<NodeNumber> published_on_;
};

/// Who has published `port`, if a live process has.
std::optional<Address> find_published(std::string_view port, NodeNumber node = settings().node);
/// The same, but in a folder that has only just been made it waits a moment, in case that replaces
/// one that was removed under the publisher. Not for the service thread.
std::optional<Address> await_published(std::string_view port);

/// The published ports that begin with `prefix`, sorted.
std::vector<std::string> list_published(std::string_view prefix, NodeNumber node = settings().node);

/// For a `port` that this node lacks: "; node 1 has one, ..." if others have it, and else nothing.
std::string elsewhere_than_own_node(std::string_view port);

/// For what a process of `owner` has exported over PCI.
Status require_own_node(NodeNumber owner);

/// The process that has this number now.
std::optional<Address> find_process(ProcessNumber process);

}  // namespace softdpu::fabric
