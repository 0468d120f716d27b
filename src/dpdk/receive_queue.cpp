// SPDX-License-Identifier: Apache-2.0
#include "dpdk/receive_queue.hpp"

#include <rte_flow.h>
#include <rte_net.h>

#include <algorithm>
#include <cstring>

namespace softdpu::dpdk {
namespace {

void describe(rte_mbuf& mbuf, const softdpu_frame& frame) {
  mbuf.packet_type = rte_net_get_ptype(&mbuf, nullptr, RTE_PTYPE_ALL_MASK);
  if (RTE_ETH_IS_IPV4_HDR(mbuf.packet_type))
    mbuf.ol_flags |= frame.l3_checksum ? RTE_MBUF_F_RX_IP_CKSUM_GOOD : RTE_MBUF_F_RX_IP_CKSUM_BAD;
  const uint32_t transport = mbuf.packet_type & RTE_PTYPE_L4_MASK;
  if (transport == RTE_PTYPE_L4_TCP || transport == RTE_PTYPE_L4_UDP)
    mbuf.ol_flags |= frame.l4_checksum ? RTE_MBUF_F_RX_L4_CKSUM_GOOD : RTE_MBUF_F_RX_L4_CKSUM_BAD;

  mbuf.hash.rss = frame.hash;
  if (frame.hash != 0) mbuf.ol_flags |= RTE_MBUF_F_RX_RSS_HASH;
  mbuf.hash.fdir.hi = frame.mark;
  if (frame.mark != 0) mbuf.ol_flags |= RTE_MBUF_F_RX_FDIR | RTE_MBUF_F_RX_FDIR_ID;

  // Programs register the field after the port has started.
  if (!rte_flow_dynf_metadata_avail()) return;
  rte_flow_dynf_metadata_set(&mbuf, frame.metadata);
  if (frame.has_metadata) mbuf.ol_flags |= RTE_MBUF_DYNFLAG_RX_METADATA;
}

}  // namespace

void ReceiveQueue::start(softdpu_port* port, uint32_t longest_frame) {
  const uint32_t room = rte_pktmbuf_data_room_size(setup_.pool) - RTE_PKTMBUF_HEADROOM;
  if (room == 0) throw Refusal(DOCA_ERROR_INVALID_VALUE, "the pool's mbufs have no room for data");
  if (setup_.stamps &&
      rte_mbuf_dyn_rx_timestamp_register(&timestamp_offset_, &timestamp_flag_) != 0)
    throw Refusal(DOCA_ERROR_NO_MEMORY, "the mbufs have no room for a timestamp");
  softdpu_port_queue* created = nullptr;
  require(softdpu_port_queue_create(port, setup_.id, setup_.depth,
                                    setup_.scatters ? longest_frame : std::min(longest_frame, room),
                                    &created),
          "create a receive queue");
  queue_.reset(created);
}

void ReceiveQueue::stop() {
  waiting_ = {};
  queue_.reset();
}

uint16_t ReceiveQueue::receive(std::span<rte_mbuf*> mbufs) {
  uint16_t count = 0;
  uint64_t bytes = 0;
  // Programs take a short burst to mean that the queue is empty.
  for (bool may_have_more = true; count < mbufs.size(); waiting_ = waiting_.subspan(1)) {
    if (waiting_.empty()) {
      if (!may_have_more) break;
      const size_t most = std::min(mbufs.size() - count, frames_.size());
      waiting_ =
          std::span(frames_).first(softdpu_port_queue_receive(queue_.get(), frames_.data(), most));
      may_have_more = waiting_.size() == most;
      if (waiting_.empty()) break;
    }
    rte_mbuf* mbuf = copy_to_chain(waiting_.front());
    if (!mbuf) {
      counters.failures.add(1);
      break;
    }
    mbuf->port = setup_.port_id;
    describe(*mbuf, waiting_.front());
    if (setup_.stamps) {
      *RTE_MBUF_DYNFIELD(mbuf, timestamp_offset_, rte_mbuf_timestamp_t*) =
          waiting_.front().timestamp;
      mbuf->ol_flags |= timestamp_flag_;
    }
    bytes += mbuf->pkt_len;
    mbufs[count++] = mbuf;
  }
  if (count == 0) return 0;
  counters.packets.add(count);
  counters.bytes.add(bytes);
  return count;
}

rte_mbuf* ReceiveQueue::copy_to_chain(const softdpu_frame& frame) const {
  Owned<rte_mbuf, rte_pktmbuf_free> head;
  rte_mbuf* last = nullptr;
  for (std::span rest(static_cast<const uint8_t*>(frame.data), frame.length); !rest.empty();) {
    rte_mbuf* segment = rte_pktmbuf_alloc(setup_.pool);
    if (!segment) return nullptr;
    if (last) {
      last->next = segment;
      ++head->nb_segs;
    } else {
      head.reset(segment);
      head->pkt_len = frame.length;
    }
    last = segment;
    segment->data_len = std::min<size_t>(rest.size(), rte_pktmbuf_tailroom(segment));
    std::memcpy(rte_pktmbuf_mtod(segment, void*), rest.data(), segment->data_len);
    rest = rest.subspan(segment->data_len);
  }
  return head.release();
}

}  // namespace softdpu::dpdk
