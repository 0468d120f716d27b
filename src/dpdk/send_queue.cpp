// SPDX-License-Identifier: Apache-2.0
#include "dpdk/send_queue.hpp"

#include <rte_flow.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace softdpu::dpdk {
namespace {

softdpu_frame frame_of(rte_mbuf& mbuf, const void* data) {
  const bool has_metadata =
      rte_flow_dynf_metadata_avail() && (mbuf.ol_flags & RTE_MBUF_DYNFLAG_TX_METADATA);
  return {.data = data,
          .length = data ? mbuf.pkt_len : 0,
          .metadata = has_metadata ? rte_flow_dynf_metadata_get(&mbuf) : 0,
          .has_metadata = has_metadata,
          .l3_checksum = (mbuf.ol_flags & RTE_MBUF_F_TX_IP_CKSUM) != 0,
          .l4_checksum = (mbuf.ol_flags & RTE_MBUF_F_TX_L4_MASK) != 0};
}

struct AllSendQueues {
  std::mutex mutex;  // before any queue's
  std::vector<SendQueue*> queues;
};

AllSendQueues& all_send_queues() {
  static auto& all = *new AllSendQueues;  // programs close their ports in exit handlers
  return all;
}

}  // namespace

SendQueue::SendQueue(softdpu_port* port) : port_(port) {
  sent_.reserve(2 * batch);
  const std::lock_guard lock(all_send_queues().mutex);
  all_send_queues().queues.push_back(this);
}

SendQueue::~SendQueue() {
  const std::lock_guard lock(all_send_queues().mutex);
  std::erase(all_send_queues().queues, this);
}

uint16_t SendQueue::send(std::span<rte_mbuf*> mbufs) {
  const std::lock_guard lock(mutex_);
  if (const size_t valid = std::ranges::find(mbufs, nullptr) - mbufs.begin();
      valid != mbufs.size()) {
    if (!std::exchange(has_met_null_, true)) {
      std::fprintf(stderr,
                   "softdpu: rte_eth_tx_burst: mbuf %zu of %zu is NULL, so the burst ends there\n",
                   valid, mbufs.size());
    }
    mbufs = mbufs.first(valid);
  }
  size_t count = 0;
  while (count < mbufs.size()) {
    if (sent_.size() >= batch) free_sent();
    const size_t sent = send_batch(mbufs.subspan(count));
    if (sent == 0) break;
    count += sent;
  }
  return count;
}

size_t SendQueue::send_batch(std::span<rte_mbuf*> mbufs) {
  std::array<softdpu_frame, batch> frames;
  size_t count = 0;
  for (bool is_joined = false; count < std::min(batch, mbufs.size()) && !is_joined; ++count) {
    rte_mbuf& mbuf = *mbufs[count];
    // The port drops a frame that is too long, and does not read it.
    const void* data = mbuf.pkt_len > joined_.size()
                           ? mbuf.buf_addr
                           : rte_pktmbuf_read(&mbuf, 0, mbuf.pkt_len, joined_.data());
    is_joined = data == joined_.data();
    frames[count] = frame_of(mbuf, data);
  }
  const size_t sent = softdpu_port_send(port_, frames.data(), count);
  uint64_t bytes = 0, failures = 0;
  for (const softdpu_frame& frame : std::span(frames).first(sent)) {
    const bool is_valid = frame.length >= RTE_ETHER_HDR_LEN && frame.length <= joined_.size();
    is_valid ? bytes += frame.length : ++failures;
  }
  counters.packets.add(sent - failures);
  counters.bytes.add(bytes);
  counters.failures.add(failures);
  std::ranges::copy(mbufs.first(sent), std::back_inserter(sent_));
  return sent;
}

void SendQueue::let_go_of(const rte_mempool* pool) {
  const auto uses_pool = [pool](rte_mbuf* segment) {
    for (; segment; segment = segment->next) {
      if (segment->pool == pool ||
          (RTE_MBUF_CLONED(segment) && rte_mbuf_from_indirect(segment)->pool == pool))
        return true;
    }
    return false;
  };
  const std::lock_guard listing(all_send_queues().mutex);
  for (SendQueue* queue : all_send_queues().queues) {
    const std::lock_guard lock(queue->mutex_);
    if (std::ranges::any_of(queue->sent_, uses_pool)) queue->free_sent();
  }
}

size_t SendQueue::free_sent(size_t most) {
  const std::lock_guard lock(mutex_);
  const auto count = static_cast<ptrdiff_t>(std::min(most, sent_.size()));
  std::for_each_n(sent_.begin(), count, rte_pktmbuf_free);
  sent_.erase(sent_.begin(), sent_.begin() + count);
  return count;
}

}  // namespace softdpu::dpdk
