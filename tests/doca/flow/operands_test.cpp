// SPDX-License-Identifier: Apache-2.0
// Fields as the operands of comparisons and of action descriptors.

#include <chrono>

#include "fixture.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

struct FlowOperands : Flow {
  doca_error_t try_comparing(doca_flow_pipe* control, const doca_flow_match_condition& condition,
                             const doca_flow_match& match = {}) {
    const doca_flow_fwd out = to_port(1);
    return doca_flow_pipe_control_add_entry(0, control, &match, {}, &condition, {}, {}, {}, {}, 0,
                                            &out, {}, {});
  }
  doca_flow_pipe* control_pipe() { return pipe({.type = DOCA_FLOW_PIPE_CONTROL, .forward = {}}); }
  doca_flow_pipe* comparing(const doca_flow_match_condition& condition,
                            const doca_flow_match& match = {}) {
    doca_flow_pipe* const control = control_pipe();
    EXPECT_OK(try_comparing(control, condition, match));
    process();
    return control;
  }

  /// The frame's destination address, after a descriptor has written `source` to the zeros there.
  uint64_t shown(doca_flow_action_type type, doca_flow_desc_field source, uint32_t width,
                 std::string frame) {
    frame.replace(0, 6, 6, '\0');
    const Frames came = through(
        filled({.descriptors = {descriptor(type, source, {"outer.eth.dst_mac"}, width)}}), {frame});
    uint64_t value = 0;
    for (const char byte : came.at(0).substr(0, 6)) value = value << 8 | static_cast<uint8_t>(byte);
    return value;
  }

  const std::string sound = Tuple().frame(), damaged = sound.substr(0, sound.size() - 1) + "!";
};

TEST_F(FlowOperands, EachComparisonHoldsAgainstAFieldAndAgainstAValue) {
  // Read in the wrong byte order, these would sort differently.
  const auto from_port = [](uint16_t port) {
    return Tuple{.source_port = port, .destination_port = 0x102}.frame();
  };
  const std::string below = from_port(0xff), same = from_port(0x102), above = from_port(0x200);
  doca_flow_match value{};
  value.outer.l4_type_ext = DOCA_FLOW_L4_TYPE_EXT_UDP;
  value.outer.udp.l4_port.src_port = htons(0x102);
  const doca_flow_desc_field port{"outer.udp.src_port"};
  for (const auto& [operation, passing] : {std::pair(DOCA_FLOW_COMPARE_EQ, Frames{same}),
                                           {DOCA_FLOW_COMPARE_NE, {below, above}},
                                           {DOCA_FLOW_COMPARE_LT, {below}},
                                           {DOCA_FLOW_COMPARE_LE, {below, same}},
                                           {DOCA_FLOW_COMPARE_GT, {above}},
                                           {DOCA_FLOW_COMPARE_GE, {same, above}}}) {
    SCOPED_TRACE(operation);
    EXPECT_EQ(
        through(comparing({operation, {{port, {"outer.udp.dst_port"}, 16}}}), {below, same, above}),
        passing);
    EXPECT_EQ(through(comparing({operation, {{port, {}, 16}}}, value), {below, same, above}),
              passing);
  }
}

TEST_F(FlowOperands, ADumpSpellsAComparison) {
  EXPECT_THAT(
      dumped(doca_flow_pipe_dump,
             comparing({DOCA_FLOW_COMPARE_LE, {{{"outer.ipv4.ttl"}, {"inner.ipv4.ttl"}, 8}}})),
      HasSubstr("outer.ipv4.ttl<=inner.ipv4.ttl (priority 0) -> port 1"));
}

TEST_F(FlowOperands, AComparisonSeesWhetherAChecksumIsRight) {
  const doca_flow_desc_field is_right{"parser_meta.outer_l4_checksum_ok"},
      zero{"outer.ipv4.src_ip", 24};
  EXPECT_THAT(through(comparing({DOCA_FLOW_COMPARE_GT, {{is_right, zero, 8}}}), {sound, damaged}),
              ElementsAre(sound));
  EXPECT_THAT(through(comparing({DOCA_FLOW_COMPARE_EQ, {{zero, is_right, 8}}}), {sound, damaged}),
              ElementsAre(damaged));
}

TEST_F(FlowOperands, ADescriptorSeesWhetherAChecksumIsRight) {
  for (const auto type : {DOCA_FLOW_ACTION_COPY, DOCA_FLOW_ACTION_ADD}) {
    EXPECT_EQ(shown(type, {"parser_meta.outer_l4_checksum_ok"}, 8, sound), 1U) << type;
    EXPECT_EQ(shown(type, {"parser_meta.outer_l4_checksum_ok"}, 8, damaged), 0U) << type;
  }
}

TEST_F(FlowOperands, ADescriptorReadsTheTimeAsSecondsAndThenNanoseconds) {
  const auto now = [] {
    using std::chrono::system_clock;
    return static_cast<uint64_t>(system_clock::to_time_t(system_clock::now()));
  };
  for (const auto type : {DOCA_FLOW_ACTION_COPY, DOCA_FLOW_ACTION_ADD}) {
    const uint64_t before = now(), seconds = shown(type, {"parser_meta.utc.time", 32}, 32, sound);
    EXPECT_THAT(seconds, AllOf(testing::Ge(before), testing::Le(now()))) << type;
    EXPECT_LT(shown(type, {"parser_meta.utc.time"}, 32, sound), 1'000'000'000U) << type;
  }
}

RULE_CASE_F(FlowOperands, ComparingWithTheTime, "flow.not-modelled", .says = {"utc.time"}) {
  const doca_flow_desc_field other{faulty ? "parser_meta.utc.time" : "meta.data"};
  doca_flow_pipe* const control = comparing({DOCA_FLOW_COMPARE_EQ, {{{"meta.data"}, {}, 32}}});
  EXPECT_EQ(try_comparing(control, {DOCA_FLOW_COMPARE_LT, {{{"meta.data"}, other, 32}}}),
            faulty ? DOCA_ERROR_NOT_SUPPORTED : DOCA_SUCCESS);
  process();
}

}  // namespace
}  // namespace softdpu::test
