// SPDX-License-Identifier: Apache-2.0
// Fields that a program adds to its structs, and headers that it describes.

#include <doca_flow_custom_header_graph.h>
#include <doca_flow_definitions.h>

#include "scapy.hpp"

namespace softdpu::test {
namespace {

/// Each test has one field of 4 bytes.
template <class Base>
struct Larger {
  Base base;
  doca_be32_t field;
  uint8_t is_valid;
};
using LargerMatch = Larger<doca_flow_match>;
using LargerActions = Larger<doca_flow_actions>;

class DefinedFields : public WithFlow {
 protected:
  DefinedFields() {
    doca_flow_definitions_cfg* cfg = nullptr;
    EXPECT_OK(doca_flow_definitions_cfg_create(&cfg));
    EXPECT_OK(doca_flow_definitions_create(cfg, &definitions));
    EXPECT_OK(doca_flow_definitions_cfg_destroy(cfg));
    before_init = [this](doca_flow_cfg* flow) {
      EXPECT_OK(doca_flow_cfg_set_definitions(flow, definitions));
    };
  }
  ~DefinedFields() override { doca_flow_definitions_destroy(definitions); }

  void define(const char* in_match, const char* in_actions) const {
    EXPECT_OK(
        doca_flow_definitions_add_field(definitions, in_match, offsetof(LargerMatch, field), 4));
    EXPECT_OK(doca_flow_definitions_add_field(definitions, in_actions,
                                              offsetof(LargerActions, field), 4));
  }

  /// A pipe that takes the frames whose field is `from`, and makes it `to`.
  doca_flow_pipe* replacing(uint32_t from, uint32_t to, uint8_t is_valid = 0) const {
    LargerMatch match{{}, UINT32_MAX, is_valid};
    LargerActions actions{{}, UINT32_MAX};
    doca_flow_pipe_cfg* cfg = nullptr;
    doca_flow_pipe* made = nullptr;
    const doca_flow_fwd out = to_port(1);
    EXPECT_OK(doca_flow_pipe_cfg_create(&cfg, ports[0]));
    EXPECT_OK(doca_flow_pipe_cfg_set_is_root(cfg, true));
    EXPECT_OK(doca_flow_pipe_cfg_set_match(cfg, &match.base, nullptr));
    EXPECT_OK(
        doca_flow_pipe_cfg_set_actions(cfg, std::array{&actions.base}.data(), nullptr, nullptr, 1));
    match.field = htonl(from);
    actions.field = htonl(to);
    EXPECT_OK(doca_flow_pipe_create(cfg, &out, nullptr, &made));
    EXPECT_OK(doca_flow_pipe_cfg_destroy(cfg));
    add(made, match.base, actions.base);
    return made;
  }

  /// Only the last of `frames` may pass.
  std::string what_comes_of(const Frames& frames) {
    for (const std::string& frame : frames) far[0]->send(frame);
    return far[1]->receive();
  }

  doca_flow_definitions* definitions = nullptr;
};

TEST_F(DefinedFields, AWordOfPspIsMatchedAndSet) {
  define("match.packet.tunnel.psp.dw7", "actions.packet.tunnel.psp.dw7");
  start();
  replacing(0x61616161, 0x62626262);
  const Frames frames =
      scapy({"psp(4, b'cccc')", "psp(1, b'aaaa')", "psp(4, b'aaaa')", "psp(4, b'bbbb')"},
            "def psp(words, dw7): return E/A()/UDP(sport=1, dport=1000)/(bytes([4, words]) + "
            "bytes(22) + dw7 + bytes(20))");
  EXPECT_EQ(what_comes_of({frames.at(0), frames.at(1), frames.at(2)}), frames.at(3));
}

TEST_F(DefinedFields, BadDefinitionsAreRefused) {
  constexpr uint32_t after = sizeof(doca_flow_match);
  const char* const name = "match.packet.tunnel.psp.dw7";
  EXPECT_REFUSED(doca_flow_definitions_add_field(definitions, "match.packet.sctp.tag", after, 4),
                 DOCA_ERROR_NOT_SUPPORTED, "flow.not-modelled");
  for (const auto& [offset, size] :
       {std::pair(after - 4, 4), {after, 3}, {after, 17}, {UINT32_MAX, 4}})
    EXPECT_REFUSED(doca_flow_definitions_add_field(definitions, name, offset, size),
                   DOCA_ERROR_INVALID_VALUE, "flow.value");
  ASSERT_OK(doca_flow_definitions_add_field(definitions, name, after, 4));
  EXPECT_REFUSED(
      doca_flow_definitions_add_field(definitions, "match.packet.tunnel.psp.dw8", after + 2, 4),
      DOCA_ERROR_INVALID_VALUE, "flow.value");
}

/// A header after UDP port 7000, with one sampler.
class CustomHeader : public DefinedFields {
 protected:
  CustomHeader() {
    EXPECT_OK(doca_flow_custom_header_create(&header));
    EXPECT_OK(doca_flow_custom_header_sampler_create(header, &sampler));
    EXPECT_OK(doca_flow_custom_header_graph_create(&graph));
    EXPECT_OK(doca_flow_custom_header_graph_arc_create(graph, &arc));
    EXPECT_OK(doca_flow_custom_header_graph_arc_set_src(arc, DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_UDP,
                                                        7000, nullptr));
    EXPECT_OK(doca_flow_custom_header_graph_arc_set_dst(
        arc, DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_FLEX, header));
  }
  ~CustomHeader() override {
    EXPECT_OK(doca_flow_custom_header_graph_unbind(graph));
    EXPECT_OK(doca_flow_custom_header_graph_arc_destroy(arc));
    EXPECT_OK(doca_flow_custom_header_graph_destroy(graph));
    EXPECT_OK(doca_flow_custom_header_sampler_destroy(sampler));
    EXPECT_OK(doca_flow_custom_header_destroy(header));
  }

  void bind_and_start() {
    const char *in_match = nullptr, *in_actions = nullptr, *valid = nullptr;
    ASSERT_OK(doca_flow_custom_header_sampler_get_match_definition(sampler, &in_match));
    ASSERT_OK(doca_flow_custom_header_sampler_get_action_definition(sampler, &in_actions));
    ASSERT_OK(doca_flow_custom_header_sampler_get_valid_bit_definition(sampler, &valid));
    define(in_match, in_actions);
    ASSERT_OK(
        doca_flow_definitions_add_field(definitions, valid, offsetof(LargerMatch, is_valid), 1));
    ASSERT_OK(doca_flow_custom_header_graph_bind(graph, devices[2].get()));
    start();
  }

  static constexpr const char* in_udp =
      "def udp(text, port=7000): return E/A()/UDP(sport=1, dport=port)/bytes.fromhex(text)";

  doca_flow_custom_header* header = nullptr;
  doca_flow_custom_header_sampler* sampler = nullptr;
  doca_flow_custom_header_graph* graph = nullptr;
  doca_flow_custom_header_graph_arc* arc = nullptr;
};

TEST_F(CustomHeader, AFieldAtAnyBitIsMatchedAndSetWithItsChecksum) {
  ASSERT_OK(doca_flow_custom_header_length_field_set_fixed_length(header, 64));
  ASSERT_OK(doca_flow_custom_header_sampler_set_offset(sampler, 28));
  ASSERT_OK(doca_flow_custom_header_sampler_set_length(sampler, 20));
  bind_and_start();
  replacing(0, 0x12345, 1);
  const Frames frames =
      scapy({"udp('fffffff00000ffff', 7001)", "udp('fffffff00000ff')", "udp('fffffff00001ffff')",
             "udp('fffffff00000ffff')", "udp('fffffff12345ffff')"},
            in_udp);
  ASSERT_EQ(frames.size(), 5U);
  EXPECT_EQ(what_comes_of({frames.begin(), frames.end() - 1}), frames.back());
  EXPECT_REFUSED(doca_flow_custom_header_graph_bind(graph, devices[3].get()), DOCA_ERROR_BAD_STATE,
                 "flow.value");
  EXPECT_REFUSED(doca_flow_custom_header_destroy(header), DOCA_ERROR_IN_USE, "flow.value");
}

struct Placement {
  const char* name;
  doca_flow_custom_header_graph_node node;
  uint32_t value;
  const char *before, *before_other;  // headers that take the arc, and some that do not
  doca_flow_custom_header_sampler_tunnel_mode mode =
      DOCA_FLOW_CUSTOM_HEADER_SAMPLER_TUNNEL_MODE_OUTER;
};
void PrintTo(const Placement& placement, std::ostream* out) { *out << placement.name; }

struct CustomHeaderAfter : CustomHeader, testing::WithParamInterface<Placement> {};

TEST_P(CustomHeaderAfter, IsFoundOnlyThere) {
  const Placement& at = GetParam();
  ASSERT_OK(doca_flow_custom_header_graph_arc_set_src(arc, at.node, at.value, nullptr));
  ASSERT_OK(doca_flow_custom_header_length_field_set_fixed_length(header, 32));
  ASSERT_OK(doca_flow_custom_header_sampler_set_tunnel_mode(sampler, at.mode));
  bind_and_start();
  replacing(0x61616161, 0x62626262);
  const std::string before = at.before, other = at.before_other;
  const Frames frames = scapy({other + "/'aaaa'", before + "/'aaaa'", before + "/'bbbb'"},
                              "def typed(type): return Ether(dst=E.dst, src=E.src, type=type)");
  ASSERT_EQ(frames.size(), 3U);
  EXPECT_EQ(what_comes_of({frames[0], frames[1]}), frames[2]);
}

constexpr const char *plain_udp = "E/A()/U(7000)",
                     *inner_udp = "OUTER/U(4789)/VXLAN(flags=8)/E/A()/UDP(sport=1, dport=7000)";
INSTANTIATE_TEST_SUITE_P(
    Arcs, CustomHeaderAfter,
    testing::Values(Placement{"Ethernet", DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_MAC, 0x88b6,
                              "E/Dot1Q(type=0x88b6)", "typed(0x88b7)"},
                    Placement{"Ip", DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_IP, 253,
                              "E/B()/IPv6ExtHdrHopByHop(nh=253)", "E/A(proto=254)"},
                    Placement{"Ipv4", DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_IPV4, 253,
                              "E/A(proto=253, options=b'\\1\\1\\1\\1')", "E/B(nh=253)"},
                    Placement{"IpButNoFragment", DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_IPV4, 253,
                              "E/A(proto=253)", "E/A(proto=253, frag=1)"},
                    Placement{"Ipv6", DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_IPV6, 253, "E/B(nh=253)",
                              "E/A(proto=253)"},
                    Placement{"Tcp", DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_TCP, 7000,
                              "E/A()/TCP(dport=7000, options=[('MSS', 9)])", plain_udp},
                    Placement{"OuterUdp", DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_UDP, 7000, plain_udp,
                              inner_udp},
                    Placement{"InnerUdp", DOCA_FLOW_CUSTOM_HEADER_GRAPH_NODE_UDP, 7000, inner_udp,
                              plain_udp, DOCA_FLOW_CUSTOM_HEADER_SAMPLER_TUNNEL_MODE_INNER}),
    testing::PrintToStringParamName());

TEST_F(CustomHeader, AnOptionIsFoundByItsTypeWithinTheHeadersLength) {
  // The header's first byte counts its pairs of bytes. An option is a type, a length and its data.
  ASSERT_OK(doca_flow_custom_header_length_field_set_length(header, 8));
  ASSERT_OK(doca_flow_custom_header_length_field_set_multiplier(header, 2));
  ASSERT_OK(doca_flow_custom_header_tlv_options_set_offset(header, 8));
  ASSERT_OK(doca_flow_custom_header_tlv_options_set_fixed_length(header, 16));
  ASSERT_OK(doca_flow_custom_header_tlv_options_type_set_length(header, 8));
  ASSERT_OK(doca_flow_custom_header_tlv_options_length_set_offset(header, 8));
  ASSERT_OK(doca_flow_custom_header_tlv_options_length_set_length(header, 8));
  ASSERT_OK(doca_flow_custom_header_sampler_set_offset(sampler, 16));
  ASSERT_OK(doca_flow_custom_header_sampler_enable_is_options(sampler, 9));
  bind_and_start();
  replacing(0x01020304, 0x0a0b0c0d);
  const Frames frames =
      scapy({"udp('04 0804 01020304 00')", "udp('03 0802ffff 0904 01020304 00')",
             "udp('06 0802ffff 0904 01020304 00')", "udp('06 0802ffff 0904 0a0b0c0d 00')"},
            in_udp);
  ASSERT_EQ(frames.size(), 4U);
  EXPECT_EQ(what_comes_of({frames.begin(), frames.end() - 1}), frames.back());
}

}  // namespace
}  // namespace softdpu::test
