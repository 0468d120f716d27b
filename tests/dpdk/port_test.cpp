// SPDX-License-Identifier: Apache-2.0
#include <doca_flow.h>
#include <rte_ip.h>
#include <rte_thash.h>
#include <rte_udp.h>

#include <cstring>

#include "fixture.hpp"
#include "support/peer.hpp"

namespace softdpu::test {
namespace {

constexpr size_t ip_offset = sizeof(rte_ether_hdr), udp_offset = ip_offset + sizeof(rte_ipv4_hdr);
constexpr uint32_t source_ip = RTE_IPV4(10, 0, 0, 1), destination_ip = RTE_IPV4(10, 0, 0, 2);
constexpr uint16_t destination_port = 7;

/// With zeroes for checksums, or else DPDK's.
Bytes udp_frame(size_t size, uint16_t source_port, bool has_checksums = true) {
  Bytes frame = pattern(size, source_port);
  const rte_ether_hdr ethernet{
      {{2, 0, 0, 0, 0, 9}}, {{2, 0, 0, 0, 0, 8}}, htons(RTE_ETHER_TYPE_IPV4)};
  rte_ipv4_hdr ip{};
  ip.version_ihl = RTE_IPV4_VHL_DEF;
  ip.total_length = htons(size - ip_offset);
  ip.time_to_live = 64;
  ip.next_proto_id = IPPROTO_UDP;
  ip.src_addr = htonl(source_ip);
  ip.dst_addr = htonl(destination_ip);
  rte_udp_hdr udp{htons(source_port), htons(destination_port), htons(size - udp_offset), 0};
  std::memcpy(&frame[udp_offset], &udp, sizeof udp);
  if (has_checksums) {
    udp.dgram_cksum = rte_ipv4_udptcp_cksum(&ip, &frame[udp_offset]);
    ip.hdr_checksum = rte_ipv4_cksum(&ip);
  }
  std::memcpy(frame.data(), &ethernet, sizeof ethernet);
  std::memcpy(&frame[ip_offset], &ip, sizeof ip);
  std::memcpy(&frame[udp_offset], &udp, sizeof udp);
  return frame;
}

Bytes bytes_of(const Mbuf& chain) {
  Bytes bytes;
  for (const rte_mbuf* segment = chain.get(); segment; segment = segment->next) {
    const auto* data = rte_pktmbuf_mtod(segment, const uint8_t*);
    bytes.insert(bytes.end(), data, data + segment->data_len);
  }
  EXPECT_EQ(chain->pkt_len, bytes.size());
  return bytes;
}

/// Port 0 is a sub-function. Port 2 is its representor, so each receives what the other sends.
class DpdkPort : public DpdkTest {
 protected:
  static constexpr uint16_t near = 0, far = 2;

  void SetUp() override {
    DpdkTest::SetUp();
    ASSERT_GE(start_eal({"-l0", "-a", "auxiliary:mlx5_core.sf.2", "-a", "03:00.0,representor=sf2"}),
              0);
    pool = rte_pktmbuf_pool_create("pool", 255, 0, 0, RTE_MBUF_DEFAULT_BUF_SIZE, SOCKET_ID_ANY);
    ASSERT_NE(pool, nullptr);
  }

  void start(uint16_t port, const rte_eth_conf& conf = {}, uint16_t queues = 1,
             uint16_t depth = 512) const {
    ASSERT_EQ(rte_eth_dev_configure(port, queues, 1, &conf), 0);
    for (uint16_t queue = 0; queue < queues; ++queue)
      ASSERT_EQ(rte_eth_rx_queue_setup(port, queue, depth, 0, nullptr, pool), 0);
    ASSERT_EQ(rte_eth_tx_queue_setup(port, 0, 0, 0, nullptr), 0);
    ASSERT_EQ(rte_eth_dev_start(port), 0);
  }

  /// A chain, if the frame has over 1000 bytes.
  rte_mbuf* mbuf_of(const Bytes& frame) const {
    rte_mbuf* head = nullptr;
    for (size_t offset = 0; offset < frame.size(); offset += 1000) {
      const size_t size = std::min<size_t>(1000, frame.size() - offset);
      rte_mbuf* segment = rte_pktmbuf_alloc(pool);
      std::memcpy(rte_pktmbuf_append(segment, size), &frame[offset], size);
      if (!head)
        head = segment;
      else
        rte_pktmbuf_chain(head, segment);
    }
    return head;
  }

  static void send(uint16_t port, rte_mbuf* mbuf) {
    EXPECT_TRUE(eventually([&] { return rte_eth_tx_burst(port, 0, &mbuf, 1) == 1; }));
  }

  static Mbuf receive(uint16_t port, uint16_t queue = 0) {
    rte_mbuf* mbuf = nullptr;
    if (!eventually([&] { return rte_eth_rx_burst(port, queue, &mbuf, 1) == 1; }))
      throw std::runtime_error("no frame came");
    return {mbuf, rte_pktmbuf_free};
  }

  static rte_eth_stats stats_of(uint16_t port) {
    rte_eth_stats stats{};
    EXPECT_EQ(rte_eth_stats_get(port, &stats), 0);
    return stats;
  }

  /// A frame for the port's own address.
  static Bytes looping_frame(uint16_t source_port) {
    Bytes frame = udp_frame(64, source_port);
    rte_ether_addr own{};
    EXPECT_EQ(rte_eth_macaddr_get(near, &own), 0);
    std::ranges::copy(own.addr_bytes, frame.begin());
    return frame;
  }

  rte_mempool* pool = nullptr;
};

TEST_F(DpdkPort, FramesCrossInOrderAndAreDescribedAndCounted) {
  start(near);
  start(far);
  std::array<rte_mbuf*, 70> burst{};
  for (size_t i = 0; i < burst.size(); ++i) burst[i] = mbuf_of(udp_frame(100, i));
  ASSERT_EQ(rte_eth_tx_burst(near, 0, burst.data(), burst.size()), burst.size());
  for (size_t i = 0; i < burst.size(); ++i) {
    const Mbuf mbuf = receive(far);
    EXPECT_EQ(bytes_of(mbuf), udp_frame(100, i));
    EXPECT_EQ(mbuf->port, far);
    EXPECT_EQ(mbuf->packet_type, RTE_PTYPE_L2_ETHER | RTE_PTYPE_L3_IPV4 | RTE_PTYPE_L4_UDP);
  }
  EXPECT_EQ(stats_of(near).opackets, 70U);
  EXPECT_EQ(stats_of(near).obytes, 7000U);
  EXPECT_EQ(stats_of(far).q_ipackets[0], 70U);
  EXPECT_EQ(stats_of(far).ibytes, 7000U);
  EXPECT_EQ(rte_eth_stats_reset(far), 0);
  EXPECT_EQ(stats_of(far).ipackets, 0U);
}

SOFTDPU_PEER(echo_on_the_second_representor) {
  const Dev dev = open_device(1);
  const DevRep rep = representor_of(dev.get(), sub_function_2 + 1);
  softdpu_port* port = nullptr;
  softdpu_port_queue* queue = nullptr;
  ASSERT_OK(softdpu_port_open(nullptr, rep.get(), &port));
  ASSERT_OK(softdpu_port_queue_create(port, 0, 8, SOFTDPU_LONGEST_FRAME, &queue));
  ASSERT_OK(softdpu_port_set_rss(port, 1, nullptr, false));
  parent.meet();
  softdpu_frame frame{};
  ASSERT_TRUE(eventually([&] { return softdpu_port_queue_receive(queue, &frame, 1) == 1; }));
  EXPECT_EQ(softdpu_port_send(port, &frame, 1), 1U);
  parent.await();
}

TEST_F(DpdkPort, FramesReachAnotherProcessAndComeBack) {
  const Peer peer(echo_on_the_second_representor);
  peer.meet();
  const Dev dev = open_device(3);
  ASSERT_OK(doca_dpdk_port_probe(dev.get(), ""));
  start(3);
  send(3, mbuf_of(udp_frame(300, 1)));
  EXPECT_EQ(bytes_of(receive(3)), udp_frame(300, 1));
  peer.signal();
}

TEST_F(DpdkPort, ChecksumsAreFilledInOnRequestAndCheckedOnArrival) {
  constexpr uint64_t verdicts = RTE_MBUF_F_RX_IP_CKSUM_MASK | RTE_MBUF_F_RX_L4_CKSUM_MASK;
  start(near,
        {.txmode = {.offloads = RTE_ETH_TX_OFFLOAD_IPV4_CKSUM | RTE_ETH_TX_OFFLOAD_UDP_CKSUM}});
  start(far, {.rxmode = {.offloads = RTE_ETH_RX_OFFLOAD_CHECKSUM}});
  Bytes wrong = udp_frame(1401, 1, false);
  wrong[udp_offset + 6] = 1;  // DPDK programs put the pseudo-header's sum here
  rte_mbuf* offloaded = mbuf_of(wrong);
  offloaded->ol_flags = RTE_MBUF_F_TX_IPV4 | RTE_MBUF_F_TX_IP_CKSUM | RTE_MBUF_F_TX_UDP_CKSUM;
  send(near, offloaded);
  send(near, mbuf_of(wrong));

  const Mbuf good = receive(far), bad = receive(far);
  EXPECT_EQ(bytes_of(good), udp_frame(1401, 1));
  EXPECT_EQ(good->ol_flags & verdicts, RTE_MBUF_F_RX_IP_CKSUM_GOOD | RTE_MBUF_F_RX_L4_CKSUM_GOOD);
  EXPECT_EQ(bytes_of(bad), wrong);
  EXPECT_EQ(bad->ol_flags & verdicts, RTE_MBUF_F_RX_IP_CKSUM_BAD | RTE_MBUF_F_RX_L4_CKSUM_BAD);
}

TEST_F(DpdkPort, AFrameIsStampedWithTheTimeOfItsArrivalOnRequest) {
  start(near);
  start(far, {.rxmode = {.offloads = RTE_ETH_RX_OFFLOAD_TIMESTAMP}});
  int offset = 0;
  uint64_t flag = 0;
  ASSERT_EQ(rte_mbuf_dyn_rx_timestamp_register(&offset, &flag), 0);
  const auto now = [] {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  };
  const int64_t before = now();
  send(near, mbuf_of(udp_frame(64, 1)));
  const Mbuf stamped = receive(far);
  ASSERT_NE(stamped->ol_flags & flag, 0U);
  EXPECT_GE(*RTE_MBUF_DYNFIELD(stamped.get(), offset, int64_t*), before);
  EXPECT_LE(*RTE_MBUF_DYNFIELD(stamped.get(), offset, int64_t*), now());
}

TEST_F(DpdkPort, APoolMayBeFreedAsSoonAsAClonesDataHasBeenSent) {
  start(near);
  rte_mempool* const brief =
      rte_pktmbuf_pool_create("brief", 7, 0, 0, RTE_MBUF_DEFAULT_BUF_SIZE, SOCKET_ID_ANY);
  rte_mbuf* const direct = rte_pktmbuf_alloc(brief);
  rte_pktmbuf_append(direct, 64);
  send(near, rte_pktmbuf_clone(direct, pool));
  rte_pktmbuf_free(direct);
  ASSERT_EQ(rte_mempool_in_use_count(pool), 1U);
  rte_mempool_free(brief);
  EXPECT_EQ(rte_mempool_in_use_count(pool), 0U);
}

TEST_F(DpdkPort, JumboFramesTravelAsChainsUpToTheMtu) {
  start(near, {.txmode = {.offloads = RTE_ETH_TX_OFFLOAD_MULTI_SEGS}});
  start(far, {.rxmode = {.mtu = 9000, .offloads = RTE_ETH_RX_OFFLOAD_SCATTER}});
  std::array burst{mbuf_of(udp_frame(9014, 1)), mbuf_of(udp_frame(9100, 2)),
                   mbuf_of(udp_frame(17000, 3)), mbuf_of(udp_frame(3000, 4))};
  ASSERT_EQ(rte_eth_tx_burst(near, 0, burst.data(), burst.size()), burst.size());
  const Mbuf jumbo = receive(far);
  EXPECT_EQ(jumbo->nb_segs, 5);
  EXPECT_EQ(bytes_of(jumbo), udp_frame(9014, 1));
  EXPECT_EQ(bytes_of(receive(far)), udp_frame(3000, 4));
  EXPECT_EQ(stats_of(near).oerrors, 1U);
}

TEST_F(DpdkPort, TheHashIsDpdksToeplitzAndPicksTheQueue) {
  Bytes key = pattern(40, 1);
  rte_eth_rss_conf rss{key.data(), 40, RTE_ETH_RSS_IP | RTE_ETH_RSS_UDP};
  start(near);
  start(far, {.rxmode = {.mq_mode = RTE_ETH_MQ_RX_RSS}, .rx_adv_conf = {.rss_conf = rss}}, 4);
  const auto expect_hash_of = [&](uint16_t source_port, uint32_t words) {
    std::array<uint32_t, 3> tuple{source_ip, destination_ip,
                                  uint32_t{source_port} << 16 | destination_port};
    const uint32_t hash = rte_softrss(tuple.data(), words, key.data());
    send(near, mbuf_of(udp_frame(64, source_port)));
    const Mbuf mbuf = receive(far, hash % 4);
    EXPECT_EQ(mbuf->hash.rss, hash);
    EXPECT_TRUE(mbuf->ol_flags & RTE_MBUF_F_RX_RSS_HASH);
  };
  for (uint16_t source_port = 0; source_port < 16; ++source_port) expect_hash_of(source_port, 3);
  rss.rss_hf = RTE_ETH_RSS_IP;
  ASSERT_EQ(rte_eth_dev_rss_hash_update(far, &rss), 0);
  expect_hash_of(1, 2);
}

TEST_F(DpdkPort, TheLoopbackKeepsMetadataThatWasRegisteredAfterTheStart) {
  start(near, {.lpbk_mode = 1});
  ASSERT_EQ(rte_flow_dynf_metadata_register(), 0);
  rte_mbuf* tagged = mbuf_of(looping_frame(1));
  rte_flow_dynf_metadata_set(tagged, 0x12345678);
  tagged->ol_flags |= RTE_MBUF_DYNFLAG_TX_METADATA;
  send(near, tagged);
  send(near, mbuf_of(looping_frame(2)));

  const Mbuf first = receive(near), second = receive(near);
  EXPECT_EQ(bytes_of(first), looping_frame(1));
  EXPECT_TRUE(first->ol_flags & RTE_MBUF_DYNFLAG_RX_METADATA);
  EXPECT_EQ(rte_flow_dynf_metadata_get(first.get()), 0x12345678U);
  EXPECT_FALSE(second->ol_flags & RTE_MBUF_DYNFLAG_RX_METADATA);
}

TEST_F(DpdkPort, FlowsMarkAndMetadataReachTheMbuf) {
  ASSERT_EQ(rte_flow_dynf_metadata_register(), 0);
  start(near);
  start(far);
  doca_flow_cfg* cfg = nullptr;
  ASSERT_OK(doca_flow_cfg_create(&cfg));
  EXPECT_OK(doca_flow_cfg_set_pipe_queues(cfg, 1));
  EXPECT_OK(doca_flow_cfg_set_mode_args(cfg, "vnf"));
  ASSERT_OK(doca_flow_init(cfg));
  EXPECT_OK(doca_flow_cfg_destroy(cfg));
  doca_dev* lent = nullptr;
  ASSERT_OK(doca_dpdk_port_as_dev(near, &lent));
  const Dev dev(lent);
  doca_flow_port_cfg* port_cfg = nullptr;
  doca_flow_port* port = nullptr;
  ASSERT_OK(doca_flow_port_cfg_create(&port_cfg));
  EXPECT_OK(doca_flow_port_cfg_set_port_id(port_cfg, near));
  EXPECT_OK(doca_flow_port_cfg_set_dev(port_cfg, lent));
  ASSERT_OK(doca_flow_port_start(port_cfg, &port));
  EXPECT_OK(doca_flow_port_cfg_destroy(port_cfg));

  doca_flow_match match{};
  match.outer.l4_type_ext = DOCA_FLOW_L4_TYPE_EXT_UDP;
  match.outer.udp.l4_port.src_port = UINT16_MAX;
  doca_flow_actions actions{};
  actions.meta.mark = actions.meta.pkt_meta = UINT32_MAX;
  std::array templates{&actions};
  uint16_t queue = 0;
  doca_flow_fwd forward{};
  forward.type = DOCA_FLOW_FWD_RSS;
  forward.rss_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED;
  forward.rss.outer_flags = DOCA_FLOW_RSS_IPV4;
  forward.rss.queues_array = &queue;
  forward.rss.nr_queues = 1;
  doca_flow_pipe_cfg* pipe_cfg = nullptr;
  doca_flow_pipe* pipe = nullptr;
  ASSERT_OK(doca_flow_pipe_cfg_create(&pipe_cfg, port));
  EXPECT_OK(doca_flow_pipe_cfg_set_is_root(pipe_cfg, true));
  EXPECT_OK(doca_flow_pipe_cfg_set_match(pipe_cfg, &match, nullptr));
  EXPECT_OK(doca_flow_pipe_cfg_set_actions(pipe_cfg, templates.data(), nullptr, nullptr, 1));
  ASSERT_OK(doca_flow_pipe_create(pipe_cfg, &forward, nullptr, &pipe));
  EXPECT_OK(doca_flow_pipe_cfg_destroy(pipe_cfg));

  for (const uint32_t mark : {0x123456, 0}) {
    const uint16_t source_port = mark == 0 ? 1 : 2;
    match.outer.udp.l4_port.src_port = htons(source_port);
    actions.meta.mark = htonl(mark);
    actions.meta.pkt_meta = htonl(mark + 7);
    EXPECT_OK(doca_flow_pipe_basic_add_entry(0, pipe, &match, 0, &actions, nullptr, nullptr, 0,
                                             nullptr, nullptr));
    EXPECT_OK(doca_flow_entries_process(port, 0, 0, 1));
    send(far, mbuf_of(udp_frame(64, source_port)));

    const Mbuf mbuf = receive(near);
    EXPECT_EQ(bytes_of(mbuf), udp_frame(64, source_port));
    EXPECT_EQ(mbuf->hash.fdir.hi, mark);
    EXPECT_EQ((mbuf->ol_flags & RTE_MBUF_F_RX_FDIR_ID) != 0, mark != 0);
    EXPECT_NE(mbuf->hash.rss, 0U);  // which shares a union with the mark
    EXPECT_EQ(rte_flow_dynf_metadata_get(mbuf.get()), mark + 7);
  }
  EXPECT_OK(doca_flow_port_stop(port));
  doca_flow_destroy();
}

TEST_F(DpdkPort, OneBurstTakesAllThatIsWaiting) {
  start(near, {.lpbk_mode = 1});
  constexpr uint16_t count = 150;
  for (uint16_t i = 0; i < count; ++i) send(near, mbuf_of(looping_frame(i)));
  rte_eth_tx_done_cleanup(near, 0, 0);

  std::array<rte_mbuf*, 256> mbufs{};
  ASSERT_EQ(rte_eth_rx_burst(near, 0, mbufs.data(), mbufs.size()), count);
  for (uint16_t i = 0; i < count; ++i)
    EXPECT_EQ(bytes_of({mbufs[i], rte_pktmbuf_free}), looping_frame(i));
}

TEST_F(DpdkPort, ABurstEndsAtANullMbufAndSaysSo) {
  start(near, {.lpbk_mode = 1});
  std::array<rte_mbuf*, 3> mbufs{mbuf_of(looping_frame(1))};

  testing::internal::CaptureStderr();
  EXPECT_EQ(rte_eth_tx_burst(near, 0, mbufs.data(), mbufs.size()), 1);

  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "softdpu: rte_eth_tx_burst: mbuf 1 of 3 is NULL, so the burst ends there\n");
  EXPECT_EQ(bytes_of(receive(near)), looping_frame(1));
}

TEST_F(DpdkPort, AFullQueueMissesFramesAndAnEmptyPoolOnlyDelaysThem) {
  start(near, {.lpbk_mode = 1}, 1, 4);
  for (uint16_t i = 0; i < 6; ++i) send(near, mbuf_of(looping_frame(i)));
  EXPECT_EQ(stats_of(near).imissed, 2U);

  std::vector<Mbuf> all;
  while (rte_mbuf* mbuf = rte_pktmbuf_alloc(pool)) all.emplace_back(mbuf, rte_pktmbuf_free);
  rte_mbuf* none = nullptr;
  EXPECT_EQ(rte_eth_rx_burst(near, 0, &none, 1), 0);
  EXPECT_EQ(stats_of(near).rx_nombuf, 1U);
  EXPECT_EQ(rte_eth_tx_done_cleanup(near, 0, 0), 6);
  EXPECT_EQ(bytes_of(receive(near)), looping_frame(0));
}

TEST_F(DpdkPort, AnIsolatedPortReceivesNothing) {
  ASSERT_EQ(rte_flow_isolate(near, 1, nullptr), 0);
  start(near, {.lpbk_mode = 1});
  send(near, mbuf_of(looping_frame(1)));
  ASSERT_EQ(rte_flow_isolate(near, 0, nullptr), 0);
  send(near, mbuf_of(looping_frame(2)));
  EXPECT_EQ(bytes_of(receive(near)), looping_frame(2));
}

TEST_F(DpdkPort, StoppingReturnsEveryMbufAndThePortStartsAgainOrCloses) {
  start(near, {.lpbk_mode = 1});
  send(near, mbuf_of(looping_frame(1)));
  EXPECT_EQ(rte_eth_dev_set_mtu(near, 2000), -EBUSY);
  ASSERT_EQ(rte_eth_dev_stop(near), 0);
  EXPECT_TRUE(rte_mempool_full(pool));
  EXPECT_EQ(rte_eth_dev_set_mtu(near, 20000), -EINVAL);
  EXPECT_EQ(rte_eth_dev_set_mtu(near, 2000), 0);

  ASSERT_EQ(rte_eth_dev_start(near), 0);
  send(near, mbuf_of(looping_frame(2)));
  EXPECT_EQ(bytes_of(receive(near)), looping_frame(2));
  ASSERT_EQ(rte_eth_dev_stop(near), 0);
  ASSERT_EQ(rte_eth_dev_close(near), 0);
  EXPECT_FALSE(rte_eth_dev_is_valid_port(near));
  EXPECT_OK(doca_dpdk_port_probe(open_device(2).get(), ""));
  EXPECT_TRUE(rte_eth_dev_is_valid_port(near));
}

TEST_F(DpdkPort, ItsAddressAndSpeedAreTheDevicesAndOtherOffloadsAreRefused) {
  const Dev dev = open_device(2);
  std::array<uint8_t, 6> mac{};
  uint64_t rate = 0;
  ASSERT_OK(doca_devinfo_get_mac_addr(doca_dev_as_devinfo(dev.get()), mac.data(), mac.size()));
  ASSERT_OK(doca_devinfo_get_active_rate(doca_dev_as_devinfo(dev.get()), &rate));
  const rte_eth_conf segmenting{.txmode = {.offloads = RTE_ETH_TX_OFFLOAD_TCP_TSO}};
  EXPECT_EQ(rte_eth_dev_configure(near, 1, 1, &segmenting), -EINVAL);
  start(near);

  rte_ether_addr address{};
  EXPECT_EQ(rte_eth_macaddr_get(near, &address), 0);
  EXPECT_THAT(address.addr_bytes, testing::ElementsAreArray(mac));
  rte_eth_link link{};
  EXPECT_EQ(rte_eth_link_get_nowait(near, &link), 0);
  EXPECT_TRUE(link.link_status == RTE_ETH_LINK_UP);
  EXPECT_EQ(link.link_speed, rate / 1'000'000);
}

TEST_F(DpdkPort, HairpinQueuesRememberTheirPeers) {
  rte_eth_hairpin_conf conf{};
  conf.peer_count = 1;
  conf.peers[0].port = far;
  ASSERT_EQ(rte_eth_tx_hairpin_queue_setup(near, 1, 0, &conf), 0);
  EXPECT_EQ(rte_eth_hairpin_bind(near, far), -EBUSY);
  start(near);
  EXPECT_EQ(rte_eth_hairpin_bind(near, far), 0);
  uint16_t peer = 0;
  EXPECT_EQ(rte_eth_hairpin_get_peer_ports(near, &peer, 1, 0), 0);
  EXPECT_EQ(rte_eth_hairpin_get_peer_ports(near, &peer, 1, 1), 1);
  EXPECT_EQ(peer, far);
}

}  // namespace
}  // namespace softdpu::test
