// SPDX-License-Identifier: Apache-2.0
// Tunnels' headers, beside those that scapy makes.

#include "scapy.hpp"

namespace softdpu::test {
namespace {

TEST_F(Flow, TunnelsAreAddedMatchedAndRemoved) {
  const Frames frames = scapy({"E/INNER", "OUTER/U(4789)/VXLAN(flags=8, vni=7)/E/INNER",
                               "OUTER/U(6081)/GENEVE(vni=7, proto=0x800)/INNER",
                               "OUTER/U(2152)/GTP_U_Header(teid=7, gtp_type=255)/INNER",
                               "OUTER/GRE(key_present=1, key=7)/INNER",
                               "OUTER/U(6635)/MPLS(label=7, s=1, ttl=9)/INNER", "OUTER/INNER"});
  std::array<doca_flow_tun, 6> tunnels{{{DOCA_FLOW_TUN_VXLAN},
                                        {DOCA_FLOW_TUN_GENEVE},
                                        {DOCA_FLOW_TUN_GTPU},
                                        {DOCA_FLOW_TUN_GRE},
                                        {DOCA_FLOW_TUN_MPLS_O_UDP},
                                        {DOCA_FLOW_TUN_IP_IN_IP}}};
  tunnels[0].vxlan_tun_id = tunnels[2].gtp_teid = tunnels[3].gre_key = htonl(7);
  tunnels[1].geneve.vni = htonl(7 << 8);
  tunnels[3].key_present = true;
  ASSERT_OK(doca_flow_mpls_label_encode(7, 0, 9, true, tunnels[4].mpls));
  ASSERT_EQ(frames.size(), 1 + tunnels.size());
  for (size_t index = 0; index < tunnels.size(); ++index) {
    SCOPED_TRACE(index);
    const bool is_l2 = index == 0;
    doca_flow_actions encap{.encap_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED,
                            .encap_cfg = {is_l2, {ipv4(8, UINT32_MAX), tunnels[index]}}};
    encap.encap_cfg.encap.outer.eth = usual_ethernet;
    encap.encap_cfg.encap.outer.ip4.ttl = 5;
    encap.encap_cfg.encap.outer.ip4.dscp_ecn = 1;  // which the inner packet's replaces
    doca_flow_pipe* const adding = pipe({.actions = encap});
    add(adding, {}, {.encap_cfg = {.encap = {ipv4(0, 9)}}});
    EXPECT_THAT(through(adding, {frames[0]}), ElementsAre(frames[1 + index]));

    doca_flow_pipe* const removing =
        filled({.match = {.tun = tunnels[index], .inner = ipv4(1, 2)},
                .actions = {.decap_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED,
                            .decap_cfg = {is_l2, usual_ethernet}}});
    EXPECT_EQ(
        through(removing, frames),
        Frames(tunnels[index].type == DOCA_FLOW_TUN_IP_IN_IP ? tunnels.size() : 1, frames[0]));
  }
}

TEST_F(Flow, AnOuterTtlOfAllOnesIsTheEntrysOrElse255) {
  const Frames frames = scapy({"E/INNER", "E/A('0.0.0.8', '0.0.0.9', id=0, ttl=17, tos=2)/INNER",
                               "E/A('0.0.0.8', '0.0.0.9', id=0, ttl=255, tos=2)/INNER"});
  ASSERT_EQ(frames.size(), 3U);
  doca_flow_actions encap{.encap_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED,
                          .encap_cfg = {false, {ipv4(8, 9), {DOCA_FLOW_TUN_IP_IN_IP}}}};
  encap.encap_cfg.encap.outer.eth = usual_ethernet;
  encap.encap_cfg.encap.outer.ip4.ttl = UINT8_MAX;
  for (const auto& [ttl, expected] : {std::pair{17, frames[1]}, {0, frames[2]}}) {
    doca_flow_pipe* const adding = pipe({.actions = encap});
    doca_flow_actions own{};
    own.encap_cfg.encap.outer.ip4.ttl = ttl;
    add(adding, {}, own);
    EXPECT_THAT(through(adding, {frames[0]}), ElementsAre(expected));
  }
}

struct FlowTunnel : Flow {
  /// As scapy's OUTER.
  static doca_flow_header_format usual_outer() {
    doca_flow_header_format outer = ipv4(8, 9);
    outer.eth = usual_ethernet;
    outer.ip4.ttl = 5;
    return outer;
  }
  std::string wrapped(const doca_flow_encap_action& headers, bool is_l2, const std::string& frame) {
    return through(filled({.actions = {.encap_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED,
                                       .encap_cfg = {is_l2, headers}}}),
                   {frame})
        .at(0);
  }
  Frames unwrapped(const doca_flow_tun& match, bool is_l2, const Frames& frames) {
    return through(filled({.match = {.tun = match},
                           .actions = {.decap_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED,
                                       .decap_cfg = {is_l2, usual_ethernet}}}),
                   frames);
  }
  /// `expected` is the tunnel around E/INNER, and `other` one that `tunnel` must not match.
  void expect_as_scapy(const doca_flow_tun& tunnel, bool is_l2, const std::string& expected,
                       const std::string& other) {
    const std::string inner = is_l2 ? "/E/INNER" : "/INNER";
    const Frames frames = scapy({"E/INNER", "OUTER/" + expected + inner, "OUTER/" + other + inner});
    ASSERT_EQ(frames.size(), 3U);
    EXPECT_EQ(wrapped({usual_outer(), tunnel}, is_l2, frames[0]), frames[1]);
    EXPECT_THAT(unwrapped(tunnel, is_l2, {frames[1], frames[2]}), ElementsAre(frames[0]));
  }
};

TEST_F(FlowTunnel, GtpHasASessionContainer) {
  doca_flow_tun gtp{DOCA_FLOW_TUN_GTPU};
  gtp.gtp_teid = htonl(7);
  gtp.gtp_next_ext_hdr_type = DOCA_FLOW_GTP_EXT_PSC;
  gtp.gtp_ext_psc_qfi = 9;
  const std::string header = "U(2152)/GTP_U_Header(teid=7, gtp_type=255, E=1, next_ex=0x85)/";
  expect_as_scapy(gtp, false, header + "GTPPDUSessionContainer(QFI=9)",
                  header + "GTPPDUSessionContainer(QFI=10)");
}

TEST_F(FlowTunnel, VxlanHasItsGroupPolicy) {
  doca_flow_tun vxlan{DOCA_FLOW_TUN_VXLAN};
  vxlan.vxlan_type = DOCA_FLOW_TUN_EXT_VXLAN_GBP;
  vxlan.vxlan_gbp_group_policy_id = htons(0x102);
  vxlan.vxlan_tun_id = htonl(7);
  expect_as_scapy(vxlan, true, "U(4789)/VXLAN(flags=0x88, gpid=0x102, vni=7)",
                  "U(4789)/VXLAN(flags=0x88, gpid=0x201, vni=7)");
}

TEST_F(FlowTunnel, VxlanGpeNamesItsPayload) {
  doca_flow_tun vxlan{DOCA_FLOW_TUN_VXLAN};
  vxlan.vxlan_type = DOCA_FLOW_TUN_EXT_VXLAN_GPE;
  vxlan.vxlan_gpe_next_protocol = 1;
  vxlan.vxlan_tun_id = htonl(7);
  expect_as_scapy(vxlan, false, "U(4790)/VXLAN(flags=0xc, NextProtocol=1, vni=7)",
                  "U(4790)/VXLAN(flags=0xc, NextProtocol=1, vni=8)");
}

TEST_F(FlowTunnel, NvgreHasASubnetAndAFlow) {
  doca_flow_tun gre{DOCA_FLOW_TUN_GRE};
  gre.gre_type = DOCA_FLOW_TUN_EXT_GRE_NVGRE;
  gre.nvgre_vs_id = htonl(7 << 8);
  gre.nvgre_flow_id = 3;
  expect_as_scapy(gre, true, "GRE(key_present=1, key=0x703, proto=0x6558)",
                  "GRE(key_present=1, key=0x704, proto=0x6558)");
}

TEST_F(FlowTunnel, AStackOfLabelsCarriesEthernet) {
  doca_flow_tun mpls{DOCA_FLOW_TUN_MPLS_O_UDP};
  ASSERT_OK(doca_flow_mpls_label_encode(0xabcde, 5, 9, false, &mpls.mpls[0]));
  ASSERT_OK(doca_flow_mpls_label_encode(7, 0, 9, true, &mpls.mpls[1]));
  const std::string first = "U(6635)/MPLS(label=0xabcde, cos=5, s=0, ttl=9)/";
  expect_as_scapy(mpls, true, first + "MPLS(label=7, s=1, ttl=9)",
                  first + "MPLS(label=8, s=1, ttl=9)");

  uint32_t label = 0;
  uint8_t traffic_class = 0, ttl = 0;
  bool is_last = true;
  ASSERT_OK(doca_flow_mpls_label_decode(mpls.mpls, &label, &traffic_class, &ttl, &is_last));
  EXPECT_EQ(std::tuple(label, traffic_class, ttl, is_last), std::tuple(0xabcde, 5, 9, false));
}

TEST_F(FlowTunnel, GeneveCarriesItsOptions) {
  const Frames frames = scapy({"E/INNER",
                               "OUTER/U(6081)/bytes.fromhex('02006558 00000700 01070201 00000005')"
                               "/E/INNER"});
  doca_flow_tun geneve{DOCA_FLOW_TUN_GENEVE};
  geneve.geneve = {.ver_opt_len = 2, .vni = htonl(7 << 8)};
  const doca_flow_tun without_options = geneve;
  geneve.geneve_options[0].data = htonl(0x0107'02'01);  // class, type and length
  geneve.geneve_options[1].data = htonl(5);
  EXPECT_EQ(wrapped({usual_outer(), geneve}, true, frames.at(0)), frames.at(1));
  EXPECT_THAT(unwrapped(without_options, true, frames), ElementsAre(frames[0]));
}

TEST_F(FlowTunnel, TheOuterHeadersMayBeAVlanAndIpv6) {
  const Frames frames = scapy(
      {"E/B(tc=3)/TCP()",
       "E/Dot1Q(vlan=5)/B(tc=0x13, fl=6, hlim=5)/U(4789)/VXLAN(flags=8, vni=7)/E/B(tc=3)/TCP()",
       "E/Dot1Q(vlan=5)/B(tc=0x13, fl=6, hlim=5)/B(tc=3)/TCP()"});
  ASSERT_EQ(frames.size(), 3U);
  const doca_flow_header_format outer{.eth = usual_ethernet,
                                      .l2_valid_headers = DOCA_FLOW_L2_VALID_HEADER_VLAN_0,
                                      .eth_vlan = {{htons(5)}},
                                      .l3_type = DOCA_FLOW_L3_TYPE_IP6,
                                      .ip6 = {.src_ip = {htonl(0xfd000000), 0, 0, htonl(1)},
                                              .dst_ip = {htonl(0xfd000000), 0, 0, htonl(2)},
                                              .traffic_class = 0x10,
                                              .flow_label = htonl(6),
                                              .hop_limit = 5}};
  doca_flow_tun vxlan{DOCA_FLOW_TUN_VXLAN};
  vxlan.vxlan_tun_id = htonl(7);
  EXPECT_EQ(wrapped({outer, vxlan}, true, frames[0]), frames[1]);
  EXPECT_THAT(unwrapped(vxlan, true, frames), ElementsAre(frames[0]));
  EXPECT_EQ(wrapped({outer}, false, frames[0]), frames[2]);
}

TEST_F(FlowTunnel, HeadersMayBeSharedResources) {
  const Frames frames = scapy({"E/INNER", "OUTER/GRE()/INNER"});
  doca_flow_shared_resource_cfg encap{}, decap{};
  encap.encap_cfg = {false, {usual_outer(), {DOCA_FLOW_TUN_GRE}}};
  decap.decap_cfg = {false, usual_ethernet};
  ASSERT_OK(doca_flow_shared_resource_set_cfg(DOCA_FLOW_SHARED_RESOURCE_ENCAP, 1, &encap));
  ASSERT_OK(doca_flow_shared_resource_set_cfg(DOCA_FLOW_SHARED_RESOURCE_DECAP, 2, &decap));
  doca_flow_actions adding{.encap_type = DOCA_FLOW_RESOURCE_TYPE_SHARED},
      removing{.decap_type = DOCA_FLOW_RESOURCE_TYPE_SHARED};
  adding.shared_encap_id = UINT32_MAX;
  removing.shared_decap_id = 2;
  doca_flow_pipe* const choosing = pipe({.actions = adding});
  EXPECT_REFUSED(doca_flow_pipe_basic_add_entry(0, choosing, {}, 0, {}, {}, {}, 0, {}, {}),
                 DOCA_ERROR_INVALID_VALUE, "flow.value");  // 0 has not been set up
  adding.shared_encap_id = 1;
  add(choosing, {}, adding);

  EXPECT_THAT(through(choosing, {frames.at(0)}), ElementsAre(frames.at(1)));
  EXPECT_THAT(through(filled({.actions = removing}), frames), ElementsAre(frames[0]));
}

TEST_F(FlowTunnel, AFrameOutgrowsTheRoomInFrontOfItAndThenTheWire) {
  constexpr size_t layers = 40, ip_header = 20;
  const Frames frames =
      scapy({"E/INNER", "functools.reduce(lambda inner, _: OUTER[IP]/inner, range(40), INNER)"},
            "import functools");
  ASSERT_EQ(frames.size(), 2U);
  doca_flow_fwd next = to_port(1);
  for (size_t layer = 0; layer < layers; ++layer)
    next = to_pipe(
        filled({.actions = {.encap_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED,
                            .encap_cfg = {false, {usual_outer(), {DOCA_FLOW_TUN_IP_IN_IP}}}},
                .forward = next}));
  std::string longest = frames[0];
  longest.resize(SOFTDPU_LONGEST_FRAME - layers * ip_header, 'x');

  EXPECT_THAT(through(next, {frames[0], longest + 'x', longest}),
              ElementsAre(frames[0].substr(0, 14) + frames[1],
                          AllOf(testing::SizeIs(SOFTDPU_LONGEST_FRAME),
                                testing::EndsWith(longest.substr(14)))));
}

TEST_F(FlowTunnel, TheEntropyIsTheCrcOfTheFiveTuple) {
  // The remainder of a division of polynomials, worked out on one long number.
  const Frames expected = scapy({"crc(2, 1, 17, 4, 3)", "crc(0xfd << 120, 1, 6, 4, 3)"}, R"(
def crc(dst, src, protocol, dport, sport):
    rest = ((((dst << 128 | src) << 8 | protocol) << 16 | dport) << 16 | sport) << 16
    while rest >> 16: rest ^= 0x1100b << rest.bit_length() - 17
    return rest.to_bytes(2, "big")
)");
  const auto entropy_of = [this](doca_flow_entropy_format header) {
    header.transport = {htons(3), htons(4)};
    uint16_t entropy = 0;
    EXPECT_OK(doca_flow_port_calc_entropy(ports[0], &header, &entropy));
    return big_endian(ntohs(entropy), 2);
  };
  EXPECT_THAT(expected, ElementsAre(entropy_of({.l3_type = DOCA_FLOW_L3_TYPE_IP4,
                                                .ip4 = {htonl(1), htonl(2)},
                                                .l4_type_ext = DOCA_FLOW_L4_TYPE_EXT_UDP}),
                                    entropy_of({.l3_type = DOCA_FLOW_L3_TYPE_IP6,
                                                .ip6 = {{0, 0, 0, htonl(1)}, {htonl(0xfd000000)}},
                                                .l4_type_ext = DOCA_FLOW_L4_TYPE_EXT_TCP})));
}

}  // namespace
}  // namespace softdpu::test
