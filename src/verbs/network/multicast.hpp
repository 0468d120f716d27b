// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "fabric/process/listener.hpp"
#include "profile/profile.hpp"

/// Who is in a multicast group. Each attached queue pair is a name on the fabric, so a member that
/// dies has left.
namespace softdpu::verbs::network {

struct Member {
  NodeNumber node;
  uint32_t qp_number;  // protocol::multicast_qp for all of a node that lies beyond a tunnel
};

/// The queue pair is in the group for as long as the result exists. Hold no endpoint's lock, here
/// or when destroying the result.
std::unique_ptr<fabric::Listener> join_group(const Gid& group, Member member);

/// Looks groups up for one sender. That takes one system call, unless the fabric's names have
/// changed lately.
class Groups {
 public:
  /// The members on this fabric, and each node beyond a tunnel, since it may have some.
  const std::vector<Member>& members_of(const Gid& group);

 private:
  std::optional<int64_t> names_version_;
  std::map<Gid, std::vector<Member>> known_;
};

}  // namespace softdpu::verbs::network
