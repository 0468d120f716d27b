// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "verbs/device/endpoint.hpp"

namespace softdpu::test {

inline constexpr size_t grh_size = sizeof(ibv_grh);
inline constexpr QpAddress some_group{
    0xffffff, {.raw = {0xff, 0x0e, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7}}};

/// A UD queue pair that is ready to send.
class DatagramEndpoint : public Endpoint {
 public:
  explicit DatagramEndpoint(const Card& card, ibv_srq* srq = nullptr)
      : Endpoint(card, {.srq = srq, .type = IBV_QPT_UD}) {
    modify({.qp_state = IBV_QPS_RTR});
    modify({.qp_state = IBV_QPS_RTS}, IBV_QP_SQ_PSN);
  }

  Held<ibv_ah> handle_for(const QpAddress& peer, uint8_t gid_index = 1) const {
    ibv_ah_attr path = path_to(peer).ah_attr;
    path.grh.sgid_index = gid_index;
    return hold(ibv_create_ah(qp()->pd, &path), ibv_destroy_ah);
  }

  static ibv_send_wr datagram(const Held<ibv_ah>& handle, uint32_t to, uint32_t qkey = usual_qkey) {
    ibv_send_wr send = request(IBV_WR_SEND);
    send.wr.ud = {handle.get(), to, qkey};
    return send;
  }

  void send(const QpAddress& peer, const Memory& data, uint32_t qkey = usual_qkey) const {
    const Held<ibv_ah> handle = handle_for(peer);
    EXPECT_EQ(perform(datagram(handle, peer.number, qkey), {data.whole()}), IBV_WC_SUCCESS);
  }

  /// The data of the next datagram, which `room` has been posted for.
  std::vector<uint8_t> next_in(const Memory& room) const {
    const ibv_wc completion = next();
    EXPECT_EQ(completion.status, IBV_WC_SUCCESS);
    return room.part(grh_size, completion.byte_len - grh_size);
  }
};

}  // namespace softdpu::test
