#include "fabric/listener.hpp"

#include <algorithm>

#include "fabric/node.hpp"

namespace softdpu::fabric {

std::unique_ptr<Listener> Listener::open(std::string port, Accept accept) {
  Node& node = Node::get();
  if (!node.add_port(port, std::move(accept))) return nullptr;
  try {
    return std::unique_ptr<Listener>(new Listener(node, std::move(port)));
  } catch (...) {
    node.remove_port(port);  // NOLINT(bugprone-use-after-move): only the allocation throws
    throw;
  }
}

std::unique_ptr<Listener> Listener::publish(std::string port, Accept accept) {
  auto listener = open(std::move(port), std::move(accept));
  if (!listener || !listener->node_.publish(listener->port_)) return nullptr;
  listener->published_ = true;
  return listener;
}

Listener::~Listener() {
  if (node_.inherited()) return;
  if (published_) node_.directory().withdraw(port_);
  node_.remove_port(port_);
}

std::optional<Address> find_published(std::string_view port) {
  return Node::get().mended_directory().find(port);
}

std::optional<Address> await_published(std::string_view port) {
  for (Backoff backoff;; backoff.pause()) {
    const bool may_come_back = Node::get().mended_directory().is_new();
    if (const auto owner = find_published(port); owner || !may_come_back) return owner;
  }
}

std::vector<std::string> list_published(std::string_view prefix) {
  std::vector<std::string> ports = Node::get().mended_directory().ports();
  std::erase_if(ports, [prefix](const std::string& port) { return !port.starts_with(prefix); });
  std::ranges::sort(ports);
  return ports;
}

std::optional<Address> find_node(NodeId node) { return Node::get().mended_directory().find(node); }

}  // namespace softdpu::fabric
