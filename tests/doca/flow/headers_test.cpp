// SPDX-License-Identifier: Apache-2.0
// The parser and the actions, on frames that scapy makes.

#include "scapy.hpp"

namespace softdpu::test {
namespace {

TEST_F(Flow, ChangedHeadersHaveRightChecksums) {
  const Frames frames =
      scapy({"E/A()/TCP()/'odd'", "E/A(options=b'\\1\\1\\1\\1')/UDP()", "E/Dot1Q(vlan=3)/A()/U(53)",
             "E/A()/ICMP()", "E/A(dst='0.0.1.7', ttl=63)/TCP(dport=9)/'odd'",
             "E/A(dst='0.0.1.7', ttl=63, options=b'\\1\\1\\1\\1')/UDP(dport=9)",
             "E/A(dst='0.0.1.7', ttl=63)/U(9)", "E/A(dst='0.0.1.7', ttl=63)/ICMP()"});
  ASSERT_EQ(frames.size(), 8U);
  doca_flow_actions actions{.pop_vlan = true, .outer = ipv4(0, 0x107)};
  actions.outer.ip4.ttl = 0xff;
  actions.outer.l4_type_ext = DOCA_FLOW_L4_TYPE_EXT_TRANSPORT;
  actions.outer.transport = {0, htons(9)};
  doca_flow_pipe* const changing =
      filled({.actions = actions,
              .descriptors = {descriptor(DOCA_FLOW_ACTION_ADD, {}, {"outer.ipv4.ttl"}, 8)}});
  EXPECT_EQ(through(changing, {frames.begin(), frames.begin() + 4}),
            Frames(frames.begin() + 4, frames.end()));
}

TEST_F(Flow, Ipv6IsChangedAndTranslated) {
  const Frames frames =
      scapy({"E/B()/IPv6ExtHdrHopByHop()/TCP()",
             "E/Dot1Q(vlan=5)/B(src='fd00::7', fl=80)/IPv6ExtHdrHopByHop()/TCP()",
             "E/A(id=0, tos=4)/UDP()/'x'", "E/B('64:ff9b::1', '64:ff9b::2', tc=4)/UDP()/'x'"});
  ASSERT_EQ(frames.size(), 4U);
  doca_flow_actions actions{
      .outer = {.l3_type = DOCA_FLOW_L3_TYPE_IP6, .ip6 = {{htonl(0xfd000000), 0, 0, htonl(7)}}},
      .has_push = true,
      .push = {.vlan = {.vlan_hdr = {htons(5)}}}};
  doca_flow_pipe* const copying = filled(
      {.actions = actions,
       .descriptors = {
           descriptor(DOCA_FLOW_ACTION_COPY, {"outer.tcp.dst_port"}, {"meta.data", 40}, 16),
           descriptor(DOCA_FLOW_ACTION_COPY, {"meta.data", 40}, {"outer.ipv6.flow_label"}, 20)}});
  EXPECT_THAT(through(copying, {frames[0]}), ElementsAre(frames[1]));
  EXPECT_THAT(through(filled({.actions = {.nat64 = {DOCA_FLOW_L3_TYPE_IP4}}}), {frames[2]}),
              ElementsAre(frames[3]));
  EXPECT_THAT(through(filled({.actions = {.nat64 = {DOCA_FLOW_L3_TYPE_IP6}}}), {frames[3]}),
              ElementsAre(frames[2]));
}

TEST_F(Flow, TheParserSaysWhatIsWrongWithAFrame) {
  const Frames frames = scapy({"E/A()/TCP()", "E/A(chksum=1)/TCP()", "E/A()/TCP(chksum=1)",
                               "E/A(frag=1, proto=6)/TCP()", "E/B()/UDP()", "E/A(len=999)/TCP()"});
  ASSERT_EQ(frames.size(), 6U);
  const auto passed = [&](const doca_flow_parser_meta& facts) {
    return through(filled({.match = {.parser_meta = facts}}), frames);
  };
  EXPECT_THAT(passed({.outer_l3_ok = 1, .outer_l4_ok = 1}),
              ElementsAre(frames[0], frames[1], frames[2], frames[4]));
  EXPECT_THAT(passed({.outer_l4_checksum_ok = 1}), ElementsAre(frames[0], frames[1], frames[4]));
  EXPECT_THAT(passed({.outer_l4_type = DOCA_FLOW_L4_META_TCP, .outer_ip4_checksum_ok = 1}),
              ElementsAre(frames[0], frames[2], frames[5]));
  EXPECT_THAT(passed({.outer_ip_fragmented = 1}), ElementsAre(frames[3]));
  EXPECT_THAT(passed({.outer_l3_type = DOCA_FLOW_L3_META_IPV6}), ElementsAre(frames[4]));
}

TEST_F(Flow, AGeneveOptionLastsAsLongAsTheParserThatDeclaredIt) {
  const auto parser_of = [this](uint8_t type) {
    const doca_flow_parser_geneve_opt_cfg option{
        DOCA_FLOW_PARSER_GENEVE_OPT_MODE_FIXED, htons(0x107), type, 1, {UINT32_MAX}};
    doca_flow_parser* parser = nullptr;
    EXPECT_OK(doca_flow_parser_geneve_opt_create(ports[0], &option, 1, &parser));
    return parser;
  };
  doca_flow_parser *const older = parser_of(1), *const newer = parser_of(2);
  doca_flow_match match{.tun = {DOCA_FLOW_TUN_GENEVE}};
  match.tun.geneve_options[0].data = htonl(0x0107'02'01);  // class, type and length
  match.tun.geneve_options[1].data = htonl(5);
  const Frames frames = scapy({"with_option(5)", "with_option(6)"}, R"(
def with_option(value):
    header = bytes.fromhex("02000800 00000700 01070201") + value.to_bytes(4, "big")
    return OUTER / U(6081) / header / INNER
)");

  ASSERT_OK(doca_flow_parser_geneve_opt_destroy(older));
  doca_flow_pipe* const matching = filled({.match = match});
  ASSERT_OK(doca_flow_parser_geneve_opt_destroy(newer));

  EXPECT_THAT(through(matching, frames), ElementsAre(frames.at(0)));
  doca_flow_pipe* none = nullptr;
  EXPECT_REFUSED(try_pipe({.match = match}, &none), DOCA_ERROR_INVALID_VALUE, "flow.value");
}

}  // namespace
}  // namespace softdpu::test
