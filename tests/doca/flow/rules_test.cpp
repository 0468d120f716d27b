// SPDX-License-Identifier: Apache-2.0
// Flow's rules.

#include "fixture.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

RULE_CASE_F(WithFlow, InitialisingFlowTwice, "flow.initialised") {
  ASSERT_OK(init("vnf"));
  if (!faulty) doca_flow_destroy();
  EXPECT_EQ(init("vnf") != DOCA_SUCCESS, faulty);
}

RULE_CASE_F(WithFlow, StartingOneDeviceAsTwoPorts, "flow.port-started") {
  ASSERT_OK(init("vnf"));
  ASSERT_OK(start_port(0, devices[0].get()));
  EXPECT_EQ(start_port(1, devices[faulty ? 0 : 1].get()) != DOCA_SUCCESS, faulty);
}

RULE_CASE_F(Flow, SendingMissesToAPort, "flow.value") {
  doca_flow_pipe* made = nullptr;
  EXPECT_EQ(try_pipe({.miss = faulty ? to_port(1) : doca_flow_fwd{DOCA_FLOW_FWD_DROP}}, &made) !=
                DOCA_SUCCESS,
            faulty);
}

RULE_CASE_F(Flow, CopyingAFieldThatWeLack, "flow.not-modelled", .says = {"outer.sctp.tag"}) {
  doca_flow_pipe* made = nullptr;
  const doca_flow_action_desc copy{
      DOCA_FLOW_ACTION_COPY,
      {{{faulty ? "outer.sctp.tag" : "outer.tcp.seq_num"}, {"meta.data"}, 32}}};
  EXPECT_EQ(try_pipe({.descriptors = {copy}}, &made),
            faulty ? DOCA_ERROR_NOT_SUPPORTED : DOCA_SUCCESS);
}

RULE_CASE_F(WithFlow, ForwardingToAPortThatIsNotPaired, "flow.unpaired") {
  start(!faulty);
  pipe({});
}

RULE_CASE_F(Flow, APipeWithNoEntry, "flow.empty-pipe") {
  EXPECT_EQ(through(faulty ? pipe({}) : filled({}), {Tuple().frame()}).empty(), faulty);
}

RULE_CASE_F(Flow, NeverProcessingEntries, "flow.unprocessed") {
  EXPECT_OK(doca_flow_pipe_basic_add_entry(0, pipe({}), {}, 0, {}, {}, {}, 0, {}, {}));
  if (!faulty) process();
}

RULE_CASE_F(Flow, APortWithNoRoot, "flow.no-root") {
  filled({.is_root = !faulty});
  far[0]->send(Tuple().frame());
  EXPECT_TRUE(patiently([] {
    return run({launcher, "flow", "show"}).out.find(": 1 in") != std::string::npos;
  }));
}

RULE_CASE_F(Flow, TakingASelectorForAMatch, "flow.selector", .says = {"outer.l4_type_ext"}) {
  const doca_flow_match match{
      .parser_meta = {.outer_l4_type = faulty ? DOCA_FLOW_L4_META_NONE : DOCA_FLOW_L4_META_TCP},
      .outer = {.l4_type_ext = DOCA_FLOW_L4_TYPE_EXT_TCP}};
  EXPECT_EQ(through(filled({.match = match}), {Tuple().frame()}).empty(), !faulty);
}

RULE_CASE_F(Flow, AnEntryWithAFieldThatItsPipeIgnores, "flow.ignored-field",
            .says = {"outer.ipv4.dst_ip=0.0.0.9"}) {
  add(pipe({.match = {.outer = ipv4(UINT32_MAX, faulty ? 0 : UINT32_MAX)}}), {.outer = ipv4(1, 9)});
}

RULE_CASE_F(Flow, PipesThatLeadToEachOther, "flow.loop") {
  doca_flow_pipe* const first = filled({.match = {.outer = ipv4(9, 0)}});
  const doca_flow_fwd back = to_pipe(filled({.forward = faulty ? to_pipe(first) : to_port(1)}));
  ASSERT_OK(doca_flow_pipe_update_miss(first, &back));
  EXPECT_EQ(through(first, {Tuple().frame()}).empty(), faulty);
}

RULE_CASE_F(WithFlow, CountingWithNoCounters, "flow.resources") {
  start(true, faulty ? 0 : 1);
  filled({.monitor = {.counter_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED}});
}

RULE_CASE_F(Flow, AddingAKeyTwice, "flow.entry-failed") {
  doca_flow_pipe* const made = pipe({.match = {.outer = ipv4(UINT32_MAX, 0)}});
  add(made, {.outer = ipv4(1, 0)});
  add(made, {.outer = ipv4(faulty ? 1 : 2, 0)});
  EXPECT_EQ(told.back().status,
            faulty ? DOCA_FLOW_ENTRY_STATUS_ERROR : DOCA_FLOW_ENTRY_STATUS_SUCCESS);
}

}  // namespace
}  // namespace softdpu::test
