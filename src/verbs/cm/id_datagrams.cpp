// SPDX-License-Identifier: Apache-2.0
// What an id of the UDP port space does: it looks up a peer's queue pair, and joins groups.

#include <bit>
#include <cerrno>

#include "verbs/cm/id.hpp"
#include "verbs/network/datagram_protocol.hpp"
#include "verbs/provider.hpp"

namespace softdpu::verbs::rdmacm {

int Id::describe_for_datagrams(ibv_qp_attr& attributes, int& mask) {
  const ibv_qp_state state = attributes.qp_state;
  attributes.qkey = RDMA_UDP_QKEY;
  mask = IBV_QP_STATE;
  if (state == IBV_QPS_INIT) mask |= IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY;
  if (state == IBV_QPS_RTS) mask |= IBV_QP_SQ_PSN;
  return state >= IBV_QPS_INIT && state <= IBV_QPS_RTS ? 0 : EINVAL;
}

void Id::show_destination(Event& taken, const ibv_gid& gid, uint32_t qp_number) const {
  constexpr uint8_t hop_limit = 64;
  rdma_ud_param& shown = taken.param.ud;
  shown.ah_attr = {.grh = {.dgid = gid,
                           .sgid_index = source_.gid_index(),
                           .hop_limit = hop_limit,
                           .traffic_class = type_of_service_},
                   .is_global = 1,
                   .port_num = only_port};
  shown.qp_num = qp_number;
  shown.qkey = RDMA_UDP_QKEY;
}

int Id::join(const sockaddr& address, Membership membership, void* user_context) {
  const std::optional<IpAddress> group = IpAddress::from(address);
  if (!is_for_datagrams() || !verbs || !group || !group->is_multicast() ||
      (phase_ != Phase::bound && phase_ != Phase::address_resolved))
    return EINVAL;
  auto joined = std::make_unique<Event>(RDMA_CM_EVENT_MULTICAST_JOIN);
  show_destination(*joined, std::bit_cast<ibv_gid>(group->bytes), device::protocol::multicast_qp);
  joined->param.ud.private_data = user_context;
  {
    const Lock lock(groups_mutex_);
    if (!groups_.try_emplace(group->bytes, membership).second) return EADDRINUSE;
  }
  mailbox_->post(std::move(joined));
  return complete();
}

// As with librdmacm, the queue pair is attached when the program takes the event.
void Id::attach_to_group(Event& taken) {
  const ibv_gid& gid = taken.param.ud.ah_attr.grh.dgid;
  const Lock lock(groups_mutex_);
  const auto group = groups_.find(std::to_array(gid.raw));
  if (!qp || group == groups_.end() || group->second != Membership::full) return;
  taken.status = -software_verbs().attach_mcast(qp, &gid, 0);
  if (taken.status != 0) {
    taken.event = RDMA_CM_EVENT_MULTICAST_ERROR;
  } else {
    group->second = Membership::attached;
  }
}

void Id::detach(Groups::value_type& group) {
  if (group.second != Membership::attached) return;
  group.second = Membership::full;
  const auto gid = std::bit_cast<ibv_gid>(group.first);
  if (qp) software_verbs().detach_mcast(qp, &gid, 0);
}

int Id::leave(const sockaddr& address) {
  const std::optional<IpAddress> group = IpAddress::from(address);
  if (!group) return EINVAL;
  const Lock lock(groups_mutex_);
  const auto joined = groups_.find(group->bytes);
  if (joined == groups_.end()) return EADDRNOTAVAIL;
  detach(*joined);
  groups_.erase(joined);
  return 0;
}

void Id::detach_from_groups() {
  const Lock lock(groups_mutex_);
  for (Groups::value_type& group : groups_) detach(group);
}

}  // namespace softdpu::verbs::rdmacm
