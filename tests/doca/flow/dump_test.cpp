// SPDX-License-Identifier: Apache-2.0
// How pipes and their entries are put into words, for a dump, `flow show` and `flow trace`.

#include "ipsec.hpp"

namespace softdpu::test {
namespace {

using FlowDump = WithIpsec;

TEST_F(FlowDump, NamesEachActionInTheOrderOfItsWork) {
  const doca_flow_actions actions{.decap_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED,
                                  .decap_cfg = {true},
                                  .pop_vlan = true,
                                  .outer = {.eth = {.src_mac = {2, 0, 0, 0, 0, 0xab}}},
                                  .encap_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED,
                                  .encap_cfg = {true, {ipv4(8, 9), {DOCA_FLOW_TUN_VXLAN}}},
                                  .has_push = true,
                                  .push = {.vlan = {.vlan_hdr = {htons(5)}}},
                                  .nat64 = {DOCA_FLOW_L3_TYPE_IP4}};
  doca_flow_pipe* const busy = filled(
      {.actions = actions,
       .descriptors = {descriptor(DOCA_FLOW_ACTION_COPY, {"outer.ipv4.ttl"}, {"meta.data"}, 8),
                       descriptor(DOCA_FLOW_ACTION_ADD, {"meta.data"}, {"outer.tcp.seq_num"}, 8)},
       .monitor = {.meter_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED,
                   .non_shared_meter = {DOCA_FLOW_METER_LIMIT_TYPE_BYTES, 1, 1},
                   .counter_type = DOCA_FLOW_RESOURCE_TYPE_SHARED},
       .forward = {DOCA_FLOW_FWD_DROP},
       .more = [](doca_flow_pipe_cfg* cfg) {
         EXPECT_OK(doca_flow_pipe_cfg_set_label(cfg, "busy\n"));
       }});
  EXPECT_THAT(dumped(doca_flow_pipe_dump, busy),
              AllOf(HasSubstr("pipe PIPE (busy\\x0a): basic, 1 of 8192 entries\n"),
                    HasSubstr("any -> count (0 frames), meter, decap, pop VLAN, "
                              "set outer.eth.src_mac=02:00:00:00:00:ab, "
                              "copy 8 bits of outer.ipv4.ttl to meta.pkt_meta, "
                              "add meta.pkt_meta to outer.tcp.seq_num, push VLAN 0x5, "
                              "NAT64 to IPv6, encap in 50 bytes, drop\n")));
}

TEST_F(FlowDump, OfAPortHasAllItsPipes) {
  encrypting({});
  decrypting({});
  EXPECT_THAT(dumped(doca_flow_port_pipes_dump, ports[0]),
              AllOf(HasSubstr("any -> crypto encap in 16 bytes, encrypt ESP, port 1\n"),
                    HasSubstr("any -> crypto decap, port 1\n"),
                    HasSubstr("any -> decrypt ESP, pipe PIPE\n")));
}

}  // namespace
}  // namespace softdpu::test
