// SPDX-License-Identifier: Apache-2.0
// How a UD queue pair's requester sends. A request completes once its datagram has gone out.

#include "verbs/device/requester.hpp"

namespace softdpu::verbs::device {

void Requester::start_datagrams(uint32_t qp_number, const DeviceInfo& device, uint32_t qkey) {
  addressing_ = {.from_qp = qp_number, .from_node = device.node, .type = IBV_QPT_UD};
  datagrams_->device = &device;
  datagrams_->qkey = qkey;
}

void Requester::check_destination(const ibv_send_wr& request) const {
  if (!request.wr.ud.ah)
    refuse(EINVAL, rules::verbs_datagram_has_destination, "the request has no address handle");
}

void Requester::set_destination(Work& work, const ibv_send_wr& request) const {
  constexpr uint32_t use_own_qkey = 1U << 31;
  const auto& [handle, qp_number, qkey] = request.wr.ud;
  work.destination = {static_cast<AddressHandle*>(handle)->path, qp_number & 0xffffff,
                      qkey & use_own_qkey ? datagrams_->qkey : qkey};
}

Requester::Step Requester::send_datagram(Work& work) {
  const auto& [path, qp_number, qkey] = work.destination;
  const Bytes packet = std::span(datagrams_->packet).first(protocol::grh_size + work.length);
  const Bytes data = packet.subspan(protocol::grh_size);
  if (!datagrams_->is_gathered) {
    if (work.is_inline()) {
      std::memcpy(data.data(), inline_data_of(work), data.size());
    } else if (const auto error = requests.gather(list_of(work), domain_, 0, data);
               error != fabric::AccessError::none) {
      if (error == fabric::AccessError::pending) return Step::wait;
      complete(IBV_WC_LOC_PROT_ERR);
      return Step::done;
    }
    const ibv_grh grh = path.grh(*datagrams_->device, work.length);
    std::memcpy(packet.data(), &grh, sizeof grh);
  }

  protocol::PrivateData addressing = addressing_;
  addressing.to_qp = qp_number;
  addressing.to_gid = path.destination;
  addressing.to_node = path.node.value_or(addressing_.from_node);
  const protocol::Datagram header{work.has_immediate, (work.flags & IBV_SEND_SOLICITED) != 0,
                                  path.packet_type(), work.immediate, qkey};
  if (protocol::is_multicast(path.destination) ? qp_number != protocol::multicast_qp : !path.node) {
    findings.misaddressed(oldest_request(), path.destination, qp_number);
  } else if (!datagrams_->sender.send(addressing, header, packet)) {
    datagrams_->is_gathered = true;
    return Step::wait;
  }
  datagrams_->is_gathered = false;
  complete(IBV_WC_SUCCESS);
  return Step::done;
}

}  // namespace softdpu::verbs::device
