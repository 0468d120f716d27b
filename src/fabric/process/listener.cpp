// SPDX-License-Identifier: Apache-2.0
#include "fabric/process/listener.hpp"

#include <fmt/ranges.h>
#include <algorithm>

#include "fabric/process/local_process.hpp"
#include "fabric/rules.hpp"

namespace softdpu::fabric {

namespace {

std::string name_on_node(std::string_view port, NodeNumber node) {
  return node == NodeNumber{0} ? std::string(port) : fmt::format("@{}/{}", node, port);
}

}  // namespace

std::unique_ptr<Listener> Listener::open(std::string port, Accept accept) {
  LocalProcess& process = LocalProcess::get();
  if (!process.add_port(port, std::move(accept))) return nullptr;
  try {
    return std::unique_ptr<Listener>(new Listener(process, std::move(port)));
  } catch (...) {
    process.remove_port(port);  // NOLINT(bugprone-use-after-move): only the allocation throws
    throw;
  }
}

std::unique_ptr<Listener> Listener::publish_on(NodeNumber node, std::string port, Accept accept) {
  auto listener = open(std::move(port), std::move(accept));
  if (!listener || !listener->process_.publish(name_on_node(listener->port_, node))) return nullptr;
  listener->published_on_ = node;
  return listener;
}

Listener::~Listener() {
  if (process_.inherited()) return;
  if (published_on_) process_.directory().unpublish(name_on_node(port_, *published_on_));
  process_.remove_port(port_);
}

std::optional<Address> find_published(std::string_view port, NodeNumber node) {
  return LocalProcess::get().mended_directory().find(name_on_node(port, node));
}

std::optional<Address> await_published(std::string_view port) {
  for (Backoff backoff;; backoff.pause()) {
    const bool may_come_back = LocalProcess::get().mended_directory().is_new();
    if (const auto owner = find_published(port); owner || !may_come_back) return owner;
  }
}

std::vector<std::string> list_published(std::string_view prefix, NodeNumber node) {
  const std::string wanted = name_on_node(prefix, node);
  std::vector<std::string> ports;
  for (const std::string& name : LocalProcess::get().mended_directory().ports()) {
    if (name.starts_with(wanted)) ports.push_back(name.substr(wanted.size() - prefix.size()));
  }
  std::ranges::sort(ports);
  return ports;
}

std::string elsewhere_than_own_node(std::string_view port) {
  std::vector<unsigned> nodes;
  for (unsigned number = 0; number < node_count; ++number) {
    const auto node = static_cast<NodeNumber>(number);
    if (node != settings().node && find_published(port, node)) nodes.push_back(number);
  }
  if (nodes.empty()) return "";
  return fmt::format(
      "; there is one on node {}, but this is node {}, and PCI reaches no other node",
      fmt::join(nodes, " and "), settings().node);
}

Status require_own_node(NodeNumber owner) {
  if (owner == settings().node) return {};
  return misuse(rules::pci_stays_on_node,
                "the export is from node {}, but this is node {}, and PCI reaches no other node",
                owner, settings().node);
}

std::optional<Address> find_process(ProcessNumber process) {
  return LocalProcess::get().mended_directory().find(process);
}

}  // namespace softdpu::fabric
