// SPDX-License-Identifier: Apache-2.0
// Entries and their queues, the other types of pipe, and switch mode.

#include <thread>

#include "fixture.hpp"

namespace softdpu::test {
namespace {

const doca_flow_match any_source{.outer = ipv4(UINT32_MAX, 0)};
const doca_flow_monitor own_counter{.counter_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED};

TEST_F(Flow, AnEntryWaitsIsUpdatedAndGoes) {
  doca_flow_pipe* const setting = pipe(
      {.match = any_source, .actions = {.outer = ipv4(UINT32_MAX, 0)}, .monitor = own_counter});
  const doca_flow_match match{.outer = ipv4(1, 0)};
  const doca_flow_actions first{.outer = ipv4(5, 0)}, second{.outer = ipv4(6, 0)};
  doca_flow_pipe_entry* entry = nullptr;
  ASSERT_OK(doca_flow_pipe_basic_add_entry(0, setting, &match, 0, &first, {}, {},
                                           DOCA_FLOW_ENTRY_FLAGS_WAIT_FOR_BATCH, {}, &entry));
  EXPECT_THAT(through(setting, {from(1)}), IsEmpty());
  EXPECT_EQ(doca_flow_pipe_entry_get_status(entry), DOCA_FLOW_ENTRY_STATUS_IN_PROCESS);
  process();
  EXPECT_THAT(through(setting, {from(1), from(2)}), ElementsAre(from(5)));
  ASSERT_OK(doca_flow_pipe_basic_update_entry(0, setting, 0, &second, {}, {}, 0, entry));
  EXPECT_THAT(through(setting, {from(1)}), ElementsAre(from(6)));
  EXPECT_EQ(frames_of(entry), 2U);
  ASSERT_OK(doca_flow_pipe_remove_entry(0, 0, entry));
  process();
  EXPECT_THAT(through(setting, {from(1)}), IsEmpty());
  ASSERT_OK(
      doca_flow_pipe_update_miss(setting, &static_cast<const doca_flow_fwd&>(to_pipe(filled({})))));
  EXPECT_THAT(through(setting, {from(1)}), ElementsAre(from(1)));

  doca_flow_resource_query missed{};
  ASSERT_OK(doca_flow_resource_query_pipe_miss(setting, &missed));
  EXPECT_EQ(missed.counter.total_bytes, 4 * from(1).size());
  EXPECT_EQ(told.at(1).operation, DOCA_FLOW_ENTRY_OP_UPD);
  EXPECT_EQ(told.at(2).operation, DOCA_FLOW_ENTRY_OP_DEL);
  EXPECT_REFUSED(doca_flow_pipe_remove_entry(0, 0, entry), DOCA_ERROR_INVALID_VALUE,
                 "handle.destroyed");
}

TEST_F(Flow, AnUpdateWithNoForwardKeepsThatOfAnUpdateThatStillWaits) {
  doca_flow_pipe* const choosing = pipe({.forward = {DOCA_FLOW_FWD_CHANGEABLE}});
  doca_flow_pipe_entry* const entry = add(choosing, {}, {}, {DOCA_FLOW_FWD_DROP});
  const doca_flow_fwd out = to_port(1);
  ASSERT_OK(doca_flow_pipe_basic_update_entry(0, choosing, 0, {}, {}, &out,
                                              DOCA_FLOW_ENTRY_FLAGS_WAIT_FOR_BATCH, entry));
  ASSERT_OK(doca_flow_pipe_basic_update_entry(0, choosing, 0, {}, {}, {}, 0, entry));
  EXPECT_THAT(through(choosing, {from(1)}), ElementsAre(from(1)));

  for (int queued = 2; queued < 128; ++queued)
    ASSERT_OK(doca_flow_pipe_basic_update_entry(0, choosing, 0, {}, {}, {}, 0, entry));
  EXPECT_EQ(doca_flow_pipe_basic_update_entry(0, choosing, 0, {}, {}, {}, 0, entry),
            DOCA_ERROR_AGAIN);
  process();
}

TEST_F(Flow, AnAclEntryKeepsItsRangeWhenItIsUpdated) {
  doca_flow_pipe* const acl =
      pipe({.type = DOCA_FLOW_PIPE_ACL, .forward = {DOCA_FLOW_FWD_CHANGEABLE}});
  doca_flow_match first{}, last{};
  first.outer.transport.dst_port = htons(4);
  last.outer.transport.dst_port = htons(5);
  const doca_flow_fwd drop{DOCA_FLOW_FWD_DROP}, out = to_port(1);
  doca_flow_pipe_entry* entry = nullptr;
  ASSERT_OK(doca_flow_pipe_acl_add_entry(0, acl, &first, &last, 0, {}, 0, &drop, 0, {}, &entry));
  ASSERT_OK(doca_flow_pipe_acl_update_entry(0, acl, {}, {}, &out, 0, entry));
  process();
  EXPECT_THAT(through(acl, {Tuple{1, 2, 3, 6}.frame(), from(1)}), ElementsAre(from(1)));
}

TEST_F(Flow, CallbacksKeepTheirOrderWhenOneProcessesItsOwnQueue) {
  doca_flow_pipe* const changing = pipe({.match = any_source});
  std::array<doca_flow_pipe_entry*, 2> entries{};
  for (const uint32_t index : {0, 1}) {
    const doca_flow_match match{.outer = ipv4(index, 0)};
    ASSERT_OK(
        doca_flow_pipe_basic_add_entry(0, changing, &match, 0, {}, {}, {}, 0, {}, &entries[index]));
  }
  when_told = [&] {
    if (told.size() != 1) return;
    EXPECT_OK(doca_flow_pipe_remove_entry(0, 0, entries[1]));
    process();
  };
  process();
  using testing::_, testing::FieldsAre;
  EXPECT_THAT(told, ElementsAre(FieldsAre(entries[0], _, DOCA_FLOW_ENTRY_OP_ADD, _),
                                FieldsAre(entries[1], _, DOCA_FLOW_ENTRY_OP_ADD, _),
                                FieldsAre(entries[1], _, DOCA_FLOW_ENTRY_OP_DEL, _)));
}

TEST_F(Flow, AQueueThatIsNeverEmptiedReportsEachEntryOnceAndInOrder) {
  std::vector<doca_flow_pipe_entry*> added(5000), reported;
  doca_flow_pipe* const growing = pipe({.match = any_source, .size = 1 << 24});
  for (uint32_t index = 0; index < added.size(); ++index) {
    const doca_flow_match match{.outer = ipv4(index, 0)};
    ASSERT_OK(
        doca_flow_pipe_basic_add_entry(0, growing, &match, 0, {}, {}, {}, 0, {}, &added[index]));
    if (index % 4 == 3) {
      ASSERT_OK(doca_flow_entries_process(ports[0], 0, 0, 3));
    }
  }
  process();

  std::ranges::transform(told, std::back_inserter(reported), &Told::entry);
  EXPECT_TRUE(reported == added);
  EXPECT_THAT(through(growing, {from(0), from(4999), from(5000)}),
              ElementsAre(from(0), from(4999)));
}

TEST_F(Flow, ABurstOfFramesOfAllLengthsKeepsItsBytesAndOrder) {
  Frames frames;
  for (size_t length = 60; length <= SOFTDPU_LONGEST_FRAME; length += 53)
    frames.push_back(from(length).append(length, static_cast<char>(length)).substr(0, length));

  EXPECT_TRUE(through(filled({}), frames) == frames);
}

TEST_F(Flow, ACallbackMayStopThePortWhoseQueueItRunsIn) {
  doca_flow_pipe* const doomed = pipe({.match = any_source});
  for (const uint32_t source : {1, 2, 3}) {
    const doca_flow_match match{.outer = ipv4(source, 0)};
    ASSERT_OK(doca_flow_pipe_basic_add_entry(0, doomed, &match, 0, {}, {}, {}, 0, {}, {}));
  }
  when_told = [this] { EXPECT_OK(doca_flow_port_stop(ports[0])); };
  process();
  EXPECT_EQ(told.size(), 1U);
}

TEST_F(Flow, EntriesChangeUnderTrafficFromManyQueues) {
  doca_flow_pipe* const changing = pipe({.match = any_source, .monitor = own_counter});
  doca_flow_pipe_entry* const steady = add(changing, {.outer = ipv4(1, 0)});
  const auto churn = [&](const std::stop_token& stop, uint16_t queue) {
    std::vector<doca_flow_pipe_entry*> entries(300);
    do {
      for (uint32_t index = 0; index < entries.size(); ++index) {
        const doca_flow_match match{.outer = ipv4(queue * 1000 + index, 0)};
        ASSERT_OK(doca_flow_pipe_basic_add_entry(queue, changing, &match, 0, {}, {}, {},
                                                 index % 2 + 1, {}, &entries[index]));
      }
      for (doca_flow_pipe_entry* entry : entries)
        ASSERT_OK(doca_flow_pipe_remove_entry(queue, DOCA_FLOW_ENTRY_FLAGS_WAIT_FOR_BATCH, entry));
      ASSERT_OK(doca_flow_entries_process(ports[0], queue, 0, 0));
      ASSERT_EQ(std::ranges::count(std::exchange(told, {}), DOCA_FLOW_ENTRY_STATUS_SUCCESS,
                                   &Told::status),
                600);
    } while (!stop.stop_requested());
  };
  const std::jthread one(churn, 2), other(churn, 3);
  const Frames frames(5000, from(1));
  EXPECT_TRUE(through(changing, frames) == frames);
  EXPECT_EQ(frames_of(steady), frames.size());
}

TEST_F(Flow, AHashPipeAgreesWithItsCalculatorAndCanFlood) {
  const auto make = [&](uint32_t algorithm) {
    doca_flow_pipe* const made =
        pipe({.type = DOCA_FLOW_PIPE_HASH,
              .mask = any_source,
              .actions = {.outer = ipv4(UINT32_MAX, 0)},
              .size = 4,
              .more = [=](doca_flow_pipe_cfg* cfg) {
                EXPECT_OK(doca_flow_pipe_cfg_set_hash_map_algorithm(cfg, algorithm));
              }});
    for (uint32_t slot = 0; slot < 4; ++slot) {
      const doca_flow_actions actions{.outer = ipv4(100 + slot, 0)};
      EXPECT_OK(doca_flow_pipe_hash_add_entry(0, made, slot, 0, &actions, {}, {}, 0, {}, {}));
    }
    process();
    return made;
  };
  doca_flow_pipe* const hashing = make(DOCA_FLOW_PIPE_HASH_MAP_ALGORITHM_HASH);
  Frames sent, expected;
  for (uint32_t source = 1; source <= 400; ++source) {
    const doca_flow_match match{.outer = ipv4(source, 0)};
    uint32_t hash = 0;
    ASSERT_OK(doca_flow_pipe_calc_hash(hashing, &match, &hash));
    sent.push_back(from(source));
    expected.push_back(from(100 + hash % 4));
  }
  EXPECT_TRUE(through(hashing, sent) == expected);
  for (uint32_t slot = 0; slot < 4; ++slot)
    EXPECT_NEAR(std::ranges::count(expected, from(100 + slot)), 100, 35);

  const Frames each{from(100), from(101), from(102), from(103)};
  EXPECT_EQ(through(make(DOCA_FLOW_PIPE_HASH_MAP_ALGORITHM_FLOODING), {from(1)}), each);
  EXPECT_EQ(through(make(DOCA_FLOW_PIPE_HASH_MAP_ALGORITHM_ROUND_ROBIN), Frames(4, from(1))), each);
  EXPECT_THAT(through(make(DOCA_FLOW_PIPE_HASH_MAP_ALGORITHM_IDENTITY), {from(6)}),
              ElementsAre(from(102)));

  doca_flow_fwd choosing{DOCA_FLOW_FWD_HASH_PIPE};
  choosing.hash_pipe = {
      make(DOCA_FLOW_PIPE_HASH_MAP_ALGORITHM_IDENTITY | DOCA_FLOW_PIPE_HASH_MAP_ALGORITHM_FLOODING),
      DOCA_FLOW_PIPE_HASH_MAP_ALGORITHM_FLOODING};
  EXPECT_EQ(through(choosing, {from(6)}), each);
  choosing.hash_pipe.algorithm = DOCA_FLOW_PIPE_HASH_MAP_ALGORITHM_IDENTITY;
  EXPECT_THAT(through(choosing, {from(6)}), ElementsAre(from(102)));
  choosing.hash_pipe.algorithm = DOCA_FLOW_PIPE_HASH_MAP_ALGORITHM_RANDOM;
  doca_flow_pipe* refused = nullptr;
  EXPECT_REFUSED(try_pipe({.forward = choosing}, &refused), DOCA_ERROR_INVALID_VALUE, "flow.value");
}

TEST_F(Flow, AListRunsInOrder) {
  doca_flow_monitor counter = own_counter;
  doca_flow_actions tag{.has_push = true};
  std::array<doca_flow_ordered_list_element, 3> elements{
      {{DOCA_FLOW_ORDERED_LIST_ELEMENT_MONITOR},
       {DOCA_FLOW_ORDERED_LIST_ELEMENT_ACTIONS},
       {DOCA_FLOW_ORDERED_LIST_ELEMENT_MONITOR}}};
  elements[0].monitor = elements[2].monitor = &counter;
  elements[1].actions = &tag;
  doca_flow_pipe_entry* entry = nullptr;
  const doca_flow_fwd into = into_list({elements.begin(), elements.end()}, &entry);

  EXPECT_THAT(through(into, {from(1)}), ElementsAre(from(1).insert(12, big_endian(0x81000000, 4))));

  std::array<doca_flow_resource_query, 2> counts{};
  ASSERT_OK(doca_flow_resource_query_entry(entry, counts.data()));
  EXPECT_EQ(counts[0].counter.total_bytes, from(1).size());
  EXPECT_EQ(counts[1].counter.total_bytes, from(1).size() + 4);
}

TEST_F(Flow, AListTranslatesThereAndBack) {
  doca_flow_nat64_action there{DOCA_FLOW_L3_TYPE_IP4}, back{DOCA_FLOW_L3_TYPE_IP6};
  doca_flow_actions change{
      .outer = {.l3_type = DOCA_FLOW_L3_TYPE_IP6, .ip6 = {{htonl(0x0064ff9b), 0, 0, htonl(9)}}}};
  std::vector<doca_flow_ordered_list_element> elements{{DOCA_FLOW_ORDERED_LIST_ELEMENT_NAT64},
                                                       {DOCA_FLOW_ORDERED_LIST_ELEMENT_ACTIONS},
                                                       {DOCA_FLOW_ORDERED_LIST_ELEMENT_NAT64}};
  elements[0].nat64 = &there;
  elements[1].actions = &change;
  elements[2].nat64 = &back;
  EXPECT_THAT(through(into_list(elements), {from(1)}), ElementsAre(from(9)));
}

TEST_F(Flow, AnLpmEntryKeepsItsPrefixWhenItIsUpdated) {
  doca_flow_pipe* const routes = pipe(
      {.type = DOCA_FLOW_PIPE_LPM, .match = any_source, .actions = {.outer = ipv4(UINT32_MAX, 0)}});
  const doca_flow_match prefix{.outer = ipv4(0x100, 0)}, mask{.outer = ipv4(0xffffff00, 0)},
      with_a_hole{.outer = ipv4(0xff00ff00, 0)};
  const doca_flow_actions first{.outer = ipv4(5, 0)}, second{.outer = ipv4(6, 0)};
  doca_flow_pipe_entry* entry = nullptr;
  EXPECT_REFUSED(
      doca_flow_pipe_lpm_add_entry(0, routes, &prefix, &with_a_hole, 0, &first, {}, {}, 0, {}, {}),
      DOCA_ERROR_INVALID_VALUE, "flow.value");
  ASSERT_OK(
      doca_flow_pipe_lpm_add_entry(0, routes, &prefix, &mask, 0, &first, {}, {}, 0, {}, &entry));
  ASSERT_OK(doca_flow_pipe_lpm_update_entry(0, routes, &second, {}, {}, 0, entry));
  process();
  EXPECT_THAT(through(routes, {from(0x1ff), from(0x200)}), ElementsAre(from(6)));
}

TEST_F(Flow, AnEntryThatFindsItsPipeFullFails) {
  doca_flow_pipe* const small = pipe({.match = any_source, .size = 2});
  for (const uint32_t source : {1, 2, 3}) add(small, {.outer = ipv4(source, 0)});
  expect_report("flow.entry-failed", "is full, with 2 entries");
  EXPECT_EQ(told.back().status, DOCA_FLOW_ENTRY_STATUS_ERROR);
  EXPECT_THAT(through(small, {from(1), from(2), from(3)}), ElementsAre(from(1), from(2)));
}

TEST_F(Flow, AnIdleEntryAgesOnceAndStillForwards) {
  doca_flow_pipe* const aging = pipe({.match = any_source, .monitor = {.aging_sec = UINT32_MAX}});
  std::array<doca_flow_pipe_entry*, 2> entries{};
  for (const uint32_t index : {0, 1}) {
    const doca_flow_match match{.outer = ipv4(1 + index, 0)};
    const doca_flow_monitor monitor{.aging_sec = 1 + 1000 * index};
    ASSERT_OK(doca_flow_pipe_basic_add_entry(0, aging, &match, 0, {}, &monitor, {}, 0, {},
                                             &entries[index]));
  }
  process();
  ASSERT_TRUE(patiently([&] { return doca_flow_aging_handle(ports[0], 0, 0, 0) == 1; }));
  EXPECT_EQ(told.back().entry, entries[0]);
  EXPECT_EQ(told.back().operation, DOCA_FLOW_ENTRY_OP_AGED);
  for (int round = 0; round < 2; ++round) EXPECT_EQ(doca_flow_aging_handle(ports[0], 0, 0, 0), -1);
  EXPECT_THAT(through(aging, {from(1)}), ElementsAre(from(1)));
}

TEST_F(Flow, ACongestedPipeIsResizedOnceEachQueueHasBeenProcessed) {
  doca_flow_pipe* const growing =
      pipe({.match = any_source, .size = 10, .more = [](doca_flow_pipe_cfg* cfg) {
              EXPECT_OK(doca_flow_pipe_cfg_set_is_resizable(cfg, true));
              EXPECT_OK(doca_flow_pipe_cfg_set_congestion_level_threshold(cfg, 80));
              EXPECT_OK(doca_flow_pipe_cfg_set_excluded_queue(cfg, 3));
            }});
  uint32_t source = 0;
  while (told_of_pipes.empty()) add(growing, {.outer = ipv4(++source, 0)});
  EXPECT_EQ(source, 8U);
  ASSERT_OK(doca_flow_pipe_resize(
      growing, 50,
      [](void*, uint32_t size) { return size == 16 ? DOCA_SUCCESS : DOCA_ERROR_UNEXPECTED; },
      nullptr));
  for (uint16_t queue = 0; queue < 3; ++queue) {
    EXPECT_EQ(told_of_pipes.size(), 1U);
    ASSERT_OK(doca_flow_entries_process(ports[0], queue, 0, 0));
  }
  EXPECT_THAT(told_of_pipes,
              ElementsAre(DOCA_FLOW_PIPE_OP_CONGESTION_REACHED, DOCA_FLOW_PIPE_OP_RESIZED));
  while (source < 12) add(growing, {.outer = ipv4(++source, 0)});
  EXPECT_THAT(through(growing, {from(12)}), ElementsAre(from(12)));
}

TEST_F(Flow, AResizeLetsTheProgramMoveEachEntrysContext) {
  std::array<int, 2> homes{1, 0};
  doca_flow_pipe* const growing =
      pipe({.size = 1, .more = [&](doca_flow_pipe_cfg* cfg) {
              EXPECT_OK(doca_flow_pipe_cfg_set_is_resizable(cfg, true));
              EXPECT_OK(doca_flow_pipe_cfg_set_user_ctx(cfg, &homes[1]));
            }});
  doca_flow_pipe_entry* entry = nullptr;
  ASSERT_OK(doca_flow_pipe_basic_add_entry(2, growing, {}, 0, {}, {}, {}, 0, homes.data(), &entry));
  ASSERT_OK(doca_flow_entries_process(ports[0], 2, 0, 0));
  const auto move = [](void* of_pipe, uint16_t queue, void* of_entry, void** moved) {
    *static_cast<int*>(*moved = of_pipe) += *static_cast<int*>(of_entry) * queue;
    return DOCA_SUCCESS;
  };

  ASSERT_OK(doca_flow_pipe_resize(growing, 50, nullptr, move));
  for (uint16_t queue = 0; queue < 4; ++queue)
    ASSERT_OK(doca_flow_entries_process(ports[0], queue, 0, 0));

  EXPECT_EQ(homes[1], 2);
  ASSERT_OK(doca_flow_pipe_remove_entry(2, 0, entry));
  ASSERT_OK(doca_flow_entries_process(ports[0], 2, 0, 0));
  EXPECT_EQ(told.back().context, &homes[1]);
}

TEST_F(Flow, AResizeThatAwaitsNoQueueEndsAtOnce) {
  doca_flow_pipe* const growing =
      pipe({.size = 10, .more = [](doca_flow_pipe_cfg* cfg) {
              EXPECT_OK(doca_flow_pipe_cfg_set_is_resizable(cfg, true));
              for (uint16_t queue = 0; queue < 4; ++queue)
                EXPECT_OK(doca_flow_pipe_cfg_set_excluded_queue(cfg, queue));
            }});

  EXPECT_OK(doca_flow_pipe_resize(growing, 50, nullptr, nullptr));

  EXPECT_THAT(told_of_pipes, ElementsAre(DOCA_FLOW_PIPE_OP_RESIZED));
}

TEST_F(Flow, AHairpinGoesThroughTheOtherPortsEgressPipes) {
  doca_flow_pipe* const egress =
      pipe({.match = {.meta = {htonl(3)}},
            .actions = {.outer = ipv4(9, 0)},
            .is_root = true,
            .port = 1,
            .more = [](doca_flow_pipe_cfg* cfg) {
              EXPECT_OK(doca_flow_pipe_cfg_set_domain(cfg, DOCA_FLOW_PIPE_DOMAIN_EGRESS));
            }});
  add(egress);
  process(1);
  EXPECT_THAT(through(filled({.actions = {.meta = {htonl(3)}}}), {from(1)}), ElementsAre(from(9)));
  EXPECT_THAT(through(filled({}), {from(1)}), ElementsAre(from(1)));
}

TEST_F(WithFlow, ASwitchTellsItsPortsApart) {
  const DevRep representor = representor_of(devices[0].get(), "pf0sf2");
  ASSERT_OK(init("switch"));
  ASSERT_OK(start_port(0, devices[0].get()));
  ASSERT_OK(start_port(2, nullptr, representor.get()));
  EXPECT_EQ(doca_flow_port_switch_get(ports[2]), ports[0]);
  EXPECT_EQ(doca_flow_port_switch_get(nullptr), ports[0]);
  PlainPort guest(devices[2].get(), nullptr);
  doca_flow_pipe* const root = pipe({.match = {.parser_meta = {.port_id = UINT16_MAX}},
                                     .actions = {.outer = ipv4(UINT32_MAX, 0)},
                                     .forward = to_port(UINT16_MAX),
                                     .is_root = true,
                                     .port = 2});
  add(root, {.parser_meta = {.port_id = 0}}, {.outer = ipv4(7, 0)}, to_port(2));
  add(root, {.parser_meta = {.port_id = 2}}, {.outer = ipv4(8, 0)}, to_port(2));

  guest.send(from(1));
  EXPECT_EQ(guest.receive(), from(8));
  ASSERT_EQ(run({launcher, "wire", "send", "p0", requests}).status, 0);
  EXPECT_EQ(guest.receive().substr(26, 4), big_endian(7, 4));
}

TEST_F(WithFlow, AFaultFailsAnEntry) {
  const Outcome outcome =
      run({launcher, "run", "--side", "dpu", "--fault", "entry=CHOOSE,nth=2", "--", LOAD_BALANCER});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("strikes CHOOSE"), HasSubstr("an entry: ")));
}

class FlowWithFaults : public testing::Test {
 protected:
  FlowWithFaults() {
    setenv("SOFTDPU_SIDE", "dpu", 1);
    setenv("SOFTDPU_FAULT",
           "frame=enp3s0f0s0,nth=1;frame=enp*,nth=2,delay=1s;frame=*,nth=3,corrupt=14", 1);
  }
};

TEST_F(FlowWithFaults, FramesAreLostDelayedAndCorrupted) {
  const Dev device = open_device(2), manager = open_device(0);
  PlainPort near(device.get(), nullptr),
      far(nullptr, representor_of(manager.get(), "pf0sf2").get());
  for (const uint32_t source : {1, 2, 3, 4}) far.send(from(source));
  const Frames came{near.receive(), near.receive(), near.receive()};
  EXPECT_THAT(came,
              testing::UnorderedElementsAre(from(3).replace(14, 1, "\xba"), from(4), from(2)));
  EXPECT_NE(came[0], from(2));
}

}  // namespace
}  // namespace softdpu::test
