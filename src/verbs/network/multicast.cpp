// SPDX-License-Identifier: Apache-2.0
#include "verbs/network/multicast.hpp"

#include <fmt/ranges.h>

#include <cstdio>
#include <set>

#include "fabric/process/local_process.hpp"
#include "fabric/process/routes.hpp"
#include "verbs/network/datagram_protocol.hpp"

namespace softdpu::verbs::network {
namespace {

constexpr NodeNumber names_node{0};  // a group spans the nodes, so its names stand on one

std::string group_prefix(const Gid& group) {
  return fmt::format("multicast/{:02x}/", fmt::join(group, ""));
}

std::vector<Member> look_up_members(const Gid& group) {
  std::vector<Member> members;
  const std::string prefix = group_prefix(group);
  for (const std::string& name : fabric::list_published(prefix, names_node)) {
    unsigned node = 0, qp_number = 0;
    if (std::sscanf(&name[prefix.size()], "%u/%x", &node, &qp_number) == 2)
      members.push_back({static_cast<NodeNumber>(node), qp_number});
  }
  std::set<unsigned> far_nodes;
  for (const auto& [name, tunnel] : fabric::tunnel_names(fabric::routes_prefix))
    far_nodes.insert(std::stoul(name.substr(fabric::routes_prefix.size())));
  for (const unsigned node : far_nodes)
    members.push_back({static_cast<NodeNumber>(node), device::protocol::multicast_qp});
  return members;
}

}  // namespace

std::unique_ptr<fabric::Listener> join_group(const Gid& group, Member member) {
  return fabric::Listener::publish_on(
      names_node, fmt::format("{}{}/{:x}", group_prefix(group), member.node, member.qp_number),
      [](auto, auto) {});
}

const std::vector<Member>& Groups::members_of(const Gid& group) {
  const std::optional<int64_t> version = fabric::LocalProcess::get().directory().names_version();
  if (!version || version != names_version_) known_.clear();
  names_version_ = version;
  if (!known_.contains(group)) known_[group] = look_up_members(group);
  return known_[group];
}

}  // namespace softdpu::verbs::network
