// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_eth_rxq_cpu_data_path.h>
#include <doca_eth_txq_cpu_data_path.h>
#include <doca_flow.h>
#include <endian.h>
#include <gmock/gmock.h>
#include <softdpu/port.h>

#include <algorithm>
#include <array>
#include <span>

#include "support/doca_engine.hpp"
#include "support/doca_memory.hpp"
#include "support/pattern.hpp"

namespace softdpu::test {

using Bytes = std::vector<uint8_t>;
using Frames = std::vector<Bytes>;

inline Bytes operator+(Bytes front, const Bytes& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

inline Bytes part_of(const Bytes& bytes, size_t offset, size_t length) {
  const auto part = std::span(bytes).subspan(offset, length);
  return {part.begin(), part.end()};
}

inline Bytes be16(size_t value) {
  return {static_cast<uint8_t>(value >> 8), static_cast<uint8_t>(value)};
}
inline Bytes be32(uint32_t value) { return be16(value >> 16) + be16(value); }

inline void overwrite(Bytes& bytes, size_t offset, const Bytes& with) {
  std::ranges::copy(with, &bytes.at(offset));
}

inline Bytes checksum_of(const Bytes& bytes) {
  uint32_t sum = 0;
  for (size_t at = 0; at < bytes.size(); ++at) sum += bytes[at] << (at % 2 == 0 ? 8 : 0);
  while (sum > 0xffff) sum = (sum & 0xffff) + (sum >> 16);
  return be16(~sum);
}

inline constexpr uint8_t tcp_protocol = 6, udp_protocol = 17;
inline constexpr size_t ip_length_at = 16, ip_checksum_at = 24, udp_checksum_at = 40;

/// An IPv4 packet with right checksums. Its addresses, and the ports below, are those of the first
/// test vector of Microsoft's RSS specification.
inline Bytes ipv4(uint8_t protocol, Bytes l4, uint16_t id = 0) {
  const Bytes addresses{66, 9, 149, 187, 161, 142, 100, 80};
  overwrite(l4, protocol == tcp_protocol ? 16 : 6,
            checksum_of(addresses + be16(protocol) + be16(l4.size()) + l4));
  Bytes header =
      be16(0x4500) + be16(20 + l4.size()) + be16(id) + Bytes{0, 0, 64, protocol, 0, 0} + addresses;
  overwrite(header, 10, checksum_of(header));
  return header + l4;
}
inline Bytes udp(const Bytes& payload, uint16_t port = 1766) {
  return be16(2794) + be16(port) + be16(8 + payload.size()) + be16(0) + payload;
}
inline Bytes tcp(uint32_t sequence, uint8_t flags, const Bytes& payload) {
  return be16(2794) + be16(1766) + be32(sequence) + be32(1) + Bytes{0x50, flags} + be16(512) +
         be32(0) + payload;
}
inline constexpr uint32_t udp_hash = 0x51ccc178;

inline Bytes data_of(const doca_buf* buf) {
  void* data = nullptr;
  EXPECT_OK(doca_buf_get_data(buf, &data));
  return {static_cast<uint8_t*>(data), static_cast<uint8_t*>(data) + data_length(buf)};
}

/// A sub-function of the DPU, whose representor is the far side of its port.
class EthTest : public testing::Test {
 protected:
  using Port = Held<softdpu_port, softdpu_port_close>;
  using Rxq = Held<doca_eth_rxq, doca_eth_rxq_destroy>;
  using Txq = Held<doca_eth_txq, doca_eth_txq_destroy>;
  static constexpr uint32_t pipe_metadata = 1234, pipe_mark = 5678;

  EthTest() {
    softdpu_port_queue* queue = nullptr;
    EXPECT_OK(softdpu_port_queue_create(far.get(), 0, 8192, SOFTDPU_LONGEST_FRAME, &queue));
    far_queue.reset(queue);
    EXPECT_OK(softdpu_port_set_rss(far.get(), 1, nullptr, false));
  }
  ~EthTest() override {
    if (flow_port) {
      EXPECT_OK(doca_flow_port_stop(flow_port));
      doca_flow_destroy();
    }
    for (doca_ctx* context : contexts) engine.stop(context);
  }

  doca_eth_rxq* new_rxq(uint32_t burst_size = 16, uint32_t packet_size = 1600) {
    doca_eth_rxq* rxq = nullptr;
    EXPECT_OK(doca_eth_rxq_create(dev.get(), burst_size, packet_size, &rxq));
    engine.connect(contexts.emplace_back(doca_eth_rxq_as_doca_ctx(rxq)));
    return rxqs.emplace_back(rxq).get();
  }
  doca_eth_txq* new_txq(uint32_t burst_size = 256) {
    doca_eth_txq* txq = nullptr;
    EXPECT_OK(doca_eth_txq_create(dev.get(), burst_size, &txq));
    engine.connect(contexts.emplace_back(doca_eth_txq_as_doca_ctx(txq)));
    return txqs.emplace_back(txq).get();
  }

  /// Starts the queue, and has Flow send it every frame.
  void start_receiving(doca_eth_rxq* rxq) {
    ASSERT_OK(doca_ctx_start(doca_eth_rxq_as_doca_ctx(rxq)));
    ASSERT_OK(doca_eth_rxq_apply_queue_id(rxq, 3));
    steer_all_to(3);
  }

  void steer_all_to(uint16_t id) {
    start_flow();

    const doca_flow_match all{};
    doca_flow_actions actions{};
    actions.meta.pkt_meta = htobe32(pipe_metadata);
    actions.meta.mark = htobe32(pipe_mark);
    std::array templates{&actions};
    doca_flow_fwd forward{};
    forward.type = DOCA_FLOW_FWD_RSS;
    forward.rss_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED;
    forward.rss.outer_flags = DOCA_FLOW_RSS_IPV4 | DOCA_FLOW_RSS_UDP;
    forward.rss.queues_array = &id;
    forward.rss.nr_queues = 1;

    doca_flow_pipe_cfg* cfg = nullptr;
    doca_flow_pipe* pipe = nullptr;
    doca_flow_pipe_entry* entry = nullptr;
    ASSERT_OK(doca_flow_pipe_cfg_create(&cfg, flow_port));
    EXPECT_OK(doca_flow_pipe_cfg_set_is_root(cfg, true));
    EXPECT_OK(doca_flow_pipe_cfg_set_match(cfg, &all, nullptr));
    EXPECT_OK(doca_flow_pipe_cfg_set_actions(cfg, templates.data(), nullptr, nullptr, 1));
    EXPECT_OK(doca_flow_pipe_create(cfg, &forward, nullptr, &pipe));
    EXPECT_OK(doca_flow_pipe_cfg_destroy(cfg));
    EXPECT_OK(doca_flow_pipe_basic_add_entry(0, pipe, &all, 0, &actions, nullptr, nullptr, 0,
                                             nullptr, &entry));
    EXPECT_OK(doca_flow_entries_process(flow_port, 0, 10000, 1));
  }

  /// For the device's own address.
  Bytes ethernet(const Bytes& packet) const {
    Bytes address(6);
    EXPECT_OK(doca_devinfo_get_mac_addr(doca_dev_as_devinfo(dev.get()), address.data(), 6));
    return address + Bytes{2, 0, 0, 0, 0, 1, 8, 0} + packet;
  }
  Bytes udp_frame(size_t length, uint64_t seed = 1) const {
    return ethernet(ipv4(udp_protocol, udp(pattern(length - 42, seed))));
  }
  /// Each differs from the others in length and content.
  Frames udp_frames(size_t count) const {
    Frames frames;
    for (size_t index = 0; index < count; ++index) frames.push_back(udp_frame(60 + index, index));
    return frames;
  }

  void send_from_far(const Frames& frames) const { send_on(far, frames); }
  /// On return, the frames have been queued or dropped: the loopback runs on this thread.
  void arrive_now(const Frames& frames) const {
    EXPECT_OK(softdpu_port_set_loopback(near.get(), true));
    send_on(near, frames);
  }

  Frames receive_at_far(size_t count) const {
    Frames frames;
    EXPECT_TRUE(eventually([&] {
      engine.drain();
      for (softdpu_frame frame{};
           frames.size() < count && softdpu_port_queue_receive(far_queue.get(), &frame, 1) == 1;) {
        const auto* const data = static_cast<const uint8_t*>(frame.data);
        frames.emplace_back(data, data + frame.length);
      }
      return frames.size() == count;
    }));
    return frames;
  }
  softdpu_port_facts facts() const {
    softdpu_port_facts found{};
    EXPECT_OK(softdpu_port_get_facts(near.get(), &found));
    return found;
  }

  /// The fixture keeps these buffers.
  doca_buf* room_for(size_t length) { return buffers.emplace_back(new_room(length)).get(); }
  doca_buf* buffer_with(const Bytes& bytes) { return buffers.emplace_back(new_data(bytes)).get(); }
  Buf new_room(size_t length) {
    return empty_buf(inventory.get(), mmap.get(), std::exchange(used_, used_ + length), length);
  }
  Buf new_data(const Bytes& bytes) {
    overwrite(memory, used_, bytes);
    return full_buf(inventory.get(), mmap.get(), std::exchange(used_, used_ + bytes.size()),
                    bytes.size());
  }

  const Dev uplink = open_dpu_device(0), dev = open_dpu_device(2);
  const DevRep representor = representor_named("pf0sf2");
  const Port far = open_port(nullptr, representor.get()), near = open_port(dev.get(), nullptr);
  Held<softdpu_port_queue, softdpu_port_queue_destroy> far_queue;
  Bytes memory = Bytes(1 << 20);
  const Mmap mmap = started_mmap(dev.get(), memory);
  const Inventory inventory = started_inventory(256);
  std::vector<Buf> buffers;
  CallbackLog log;
  Engine engine;
  std::vector<Rxq> rxqs;
  std::vector<Txq> txqs;
  std::vector<doca_ctx*> contexts;
  doca_flow_port* flow_port = nullptr;

 private:
  static Dev open_dpu_device(uint32_t index) {
    setenv("SOFTDPU_SIDE", "dpu", 0);
    return open_device(index);
  }

  DevRep representor_named(std::string_view wanted) const {
    doca_devinfo_rep** list = nullptr;
    uint32_t count = 0;
    doca_dev_rep* found = nullptr;
    EXPECT_OK(
        doca_devinfo_rep_create_list(uplink.get(), DOCA_DEVINFO_REP_FILTER_NET, &list, &count));
    for (doca_devinfo_rep* info : std::span(list, count)) {
      std::array<char, DOCA_DEVINFO_IFACE_NAME_SIZE> name{};
      EXPECT_OK(doca_devinfo_rep_get_iface_name(info, name.data(), name.size()));
      if (name.data() != wanted) continue;
      EXPECT_OK(doca_dev_rep_open(info, &found));
    }
    EXPECT_OK(doca_devinfo_rep_destroy_list(list));
    return DevRep(found);
  }

  static Port open_port(doca_dev* device, doca_dev_rep* rep) {
    softdpu_port* port = nullptr;
    EXPECT_OK(softdpu_port_open(device, rep, &port));
    return Port(port);
  }

  static void send_on(const Port& port, const Frames& frames) {
    for (const Bytes& bytes : frames) {
      const softdpu_frame frame{.data = bytes.data(),
                                .length = static_cast<uint32_t>(bytes.size())};
      ASSERT_TRUE(eventually([&] { return softdpu_port_send(port.get(), &frame, 1) == 1; }));
    }
  }

  void start_flow() {
    const Bytes key = be32(0x6d5a56da) + be32(0x255b0ec2) + be32(0x4167253d) + be32(0x43a38fb0) +
                      Bytes(24);  // the vector's hash depends on no more than these
    doca_flow_cfg* cfg = nullptr;
    ASSERT_OK(doca_flow_cfg_create(&cfg));
    EXPECT_OK(doca_flow_cfg_set_pipe_queues(cfg, 1));
    EXPECT_OK(doca_flow_cfg_set_mode_args(cfg, "vnf"));
    EXPECT_OK(doca_flow_cfg_set_rss_key(cfg, key.data(), key.size()));
    EXPECT_OK(doca_flow_init(cfg));
    EXPECT_OK(doca_flow_cfg_destroy(cfg));

    doca_flow_port_cfg* port_cfg = nullptr;
    ASSERT_OK(doca_flow_port_cfg_create(&port_cfg));
    EXPECT_OK(doca_flow_port_cfg_set_port_id(port_cfg, 0));
    EXPECT_OK(doca_flow_port_cfg_set_dev(port_cfg, dev.get()));
    EXPECT_OK(doca_flow_port_start(port_cfg, &flow_port));
    EXPECT_OK(doca_flow_port_cfg_destroy(port_cfg));
  }

  size_t used_ = 0;
};

}  // namespace softdpu::test
