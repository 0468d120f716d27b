// SPDX-License-Identifier: Apache-2.0
#include "doca/rdma/port.hpp"

#include <fcntl.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>

#include "doca/rdma/rules.hpp"
#include "profile/profile.hpp"
#include "verbs/profile_limits.hpp"
#include "verbs/provider.hpp"

namespace softdpu::rdma {
namespace {

constexpr uint32_t most_reads_under_way = 16;

uint32_t lesser(int reported, uint32_t allowed) {
  return std::min(static_cast<uint32_t>(reported), allowed);
}

}  // namespace

Port::Port(ibv_context* device) : device_(device) {
  ibv_device_attr card{};
  ibv_port_attr port{};
  if (verbs::verbs().query_device(device, &card) != 0 ||
      verbs::verbs().query_port(device, number, &port) != 0) {
    throw Failure(device_refused(*this, "report its limits", errno));
  }
  max_completions = static_cast<uint32_t>(card.max_cqe);
  // Sends and receives share one completion queue, which must hold them all.
  const uint32_t longest_queue =
      std::min(verbs::limits::max_queue_size.value(), max_completions / 2);
  max_send_queue_size = std::bit_floor(lesser(card.max_qp_wr, longest_queue));
  max_receive_queue_size = std::bit_floor(lesser(card.max_srq_wr, longest_queue));
  max_send_list = lesser(card.max_sge, verbs::limits::max_list_length.value());
  max_receive_list = lesser(card.max_srq_sge, verbs::limits::max_list_length.value());
  max_message_size = std::min(port.max_msg_sz, verbs::limits::max_message_size.value());
  gid_count = static_cast<uint32_t>(port.gid_tbl_len);
  reads_served = lesser(card.max_qp_rd_atom, most_reads_under_way);
  reads_issued = lesser(card.max_qp_init_rd_atom, most_reads_under_way);
  lid = port.lid;
  mtu = port.active_mtu;
  ethernet = port.link_layer == IBV_LINK_LAYER_ETHERNET;
  atomics = card.atomic_cap != IBV_ATOMIC_NONE;
  // Soft-RoCE, which has had both these ids, does not before Linux 6.5.
  announces_last_receive = card.vendor_id != 0 && card.vendor_id != 0xffffff;
}

const char* Port::device_name() const { return verbs::verbs().get_device_name(device_->device); }

Result<ibv_gid> Port::gid(uint32_t index) const {
  if (index >= gid_count) {
    return misuse(rules::rdma_gid_exists, "{} has {} GIDs, so none at index {}", device_name(),
                  gid_count, index);
  }
  ibv_gid gid{};
  if (verbs::verbs().query_gid(device_, number, static_cast<int>(index), &gid) != 0) {
    return device_refused(*this, "report a GID", errno);
  }
  return gid;
}

bool on_software_device() { return &verbs::verbs() == &verbs::software_verbs(); }

Status device_refused(const Port& port, const char* doing, int error) {
  return misuse(error == ENOMEM ? rules::rdma_device_has_room : rules::rdma_device_works,
                "{} cannot {}: {}", port.device_name(), doing, std::strerror(error));
}

void make_nonblocking(int descriptor) {
  if (fcntl(descriptor, F_SETFL, fcntl(descriptor, F_GETFL) | O_NONBLOCK) != 0) {
    throw_errno("make an RDMA event channel non-blocking");
  }
}

void discard_events(ibv_comp_channel& channel) {
  ibv_cq* queue = nullptr;
  void* unused = nullptr;
  while (verbs::verbs().get_cq_event(&channel, &queue, &unused) == 0) {
    verbs::verbs().ack_cq_events(queue, 1);
  }
}

}  // namespace softdpu::rdma
