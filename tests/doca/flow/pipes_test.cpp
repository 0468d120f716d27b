// SPDX-License-Identifier: Apache-2.0
// Entries and their queues, the other types of pipe, resources, and switch mode.

#include <thread>

#include "fixture.hpp"

namespace softdpu::test {
namespace {

const doca_flow_match any_source{.outer = ipv4(UINT32_MAX, 0)};
const doca_flow_monitor own_counter{.counter_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED};

std::string from(uint32_t source) { return Tuple{source}.frame(); }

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
  EXPECT_THAT(told, ElementsAre(FieldsAre(entries[0], _, DOCA_FLOW_ENTRY_OP_ADD),
                                FieldsAre(entries[1], _, DOCA_FLOW_ENTRY_OP_ADD),
                                FieldsAre(entries[1], _, DOCA_FLOW_ENTRY_OP_DEL)));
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
  doca_flow_ordered_list list{0, elements.size(), elements.data()};
  doca_flow_fwd into{DOCA_FLOW_FWD_ORDERED_LIST_PIPE};
  into.ordered_list_pipe = {
      pipe({.type = DOCA_FLOW_PIPE_ORDERED_LIST,
            .more =
                [&](doca_flow_pipe_cfg* cfg) {
                  EXPECT_OK(doca_flow_pipe_cfg_set_ordered_lists(cfg, std::array{&list}.data(), 1));
                }}),
      7};
  doca_flow_pipe_entry* entry = nullptr;
  ASSERT_OK(doca_flow_pipe_ordered_list_add_entry(0, into.ordered_list_pipe.pipe, 7, &list, {}, 0,
                                                  {}, &entry));
  process();

  EXPECT_THAT(through(into, {from(1)}), ElementsAre(from(1).insert(12, big_endian(0x81000000, 4))));

  std::array<doca_flow_resource_query, 2> counts{};
  ASSERT_OK(doca_flow_resource_query_entry(entry, counts.data()));
  EXPECT_EQ(counts[0].counter.total_bytes, from(1).size());
  EXPECT_EQ(counts[1].counter.total_bytes, from(1).size() + 4);
}

TEST_F(Flow, MetersColourAndDrop) {
  const Frames frames(10, from(1));
  EXPECT_EQ(through(filled({.monitor = {.meter_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED,
                                        .non_shared_meter = {DOCA_FLOW_METER_LIMIT_TYPE_BYTES, 0,
                                                             3 * from(1).size()}}}),
                    frames)
                .size(),
            3U);

  doca_flow_shared_resource_cfg shared{
      .meter_cfg = {.limit_type = DOCA_FLOW_METER_LIMIT_TYPE_PACKETS, .cbs = 2, .rfc2697 = {5}}};
  ASSERT_OK(doca_flow_shared_resource_set_cfg(DOCA_FLOW_SHARED_RESOURCE_METER, 1, &shared));
  doca_flow_pipe* const yellow =
      filled({.match = {.parser_meta = {.meter_color = DOCA_FLOW_METER_COLOR_YELLOW}}});
  const doca_flow_monitor both{.meter_type = DOCA_FLOW_RESOURCE_TYPE_SHARED,
                               .shared_meter = {1},
                               .counter_type = DOCA_FLOW_RESOURCE_TYPE_SHARED,
                               .shared_counter = {2}};
  EXPECT_EQ(through(filled({.monitor = both, .forward = to_pipe(yellow)}), frames).size(), 5U);
  uint32_t id = 2;
  doca_flow_resource_query count{};
  ASSERT_OK(doca_flow_shared_resources_query(DOCA_FLOW_SHARED_RESOURCE_COUNTER, &id, &count, 1));
  EXPECT_EQ(count.counter.total_pkts, frames.size());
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

TEST_F(WithFlow, RssGivesTheToeplitzHashWithTheMetadata) {
  start();
  PlainPort queue(devices[2].get(), nullptr, 5);
  std::array<uint16_t, 1> ids{5};
  doca_flow_fwd rss{DOCA_FLOW_FWD_RSS};
  rss.rss_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED;
  rss.rss = {DOCA_FLOW_RSS_IPV4 | DOCA_FLOW_RSS_UDP, 0, ids.data(), 1};
  // A lone bit picks the 32 bits of the key that start there: here from its bits 0 and 64.
  const std::string frame = Tuple{0x80000000, 0, 0x8000, 0}.frame();
  EXPECT_THAT(through(filled({.actions = {.meta = {.pkt_meta = htonl(7), .mark = htonl(9)}},
                              .forward = rss}),
                      {frame}),
              IsEmpty());
  EXPECT_EQ(queue.receive(), frame);
  EXPECT_EQ(queue.last.hash, 0x2cc681d1 ^ 0xfca28319);
  EXPECT_EQ(queue.last.metadata, 7U);
  EXPECT_EQ(queue.last.mark, 9U);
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

TEST_F(WithFlow, APortGivesOutSharedResourcesOnlyInItsResourceMode) {
  constexpr auto counter = DOCA_FLOW_SHARED_RESOURCE_COUNTER;
  const auto start_in = [this](doca_flow_resource_mode mode) {
    before_init = [mode](doca_flow_cfg* cfg) {
      EXPECT_OK(doca_flow_cfg_set_resource_mode(cfg, mode));
    };
    ASSERT_OK(init("vnf,hws"));
    doca_flow_port_cfg* cfg = nullptr;
    ASSERT_OK(doca_flow_port_cfg_create(&cfg));
    EXPECT_OK(doca_flow_port_cfg_set_port_id(cfg, 0));
    EXPECT_OK(doca_flow_port_cfg_set_dev(cfg, devices[2].get()));
    EXPECT_OK(doca_flow_port_cfg_set_nr_resources(cfg, DOCA_FLOW_RESOURCE_COUNTER, 1));
    EXPECT_OK(doca_flow_port_start(cfg, ports.data()));
    EXPECT_OK(doca_flow_port_cfg_destroy(cfg));
  };
  uint32_t id = 0;

  start_in(DOCA_FLOW_RESOURCE_MODE_SYSTEM);
  EXPECT_REFUSED(doca_flow_port_shared_resource_get(ports[0], counter, &id),
                 DOCA_ERROR_INVALID_VALUE, "flow.value");
  doca_flow_destroy();

  start_in(DOCA_FLOW_RESOURCE_MODE_PORT);
  ASSERT_OK(doca_flow_port_shared_resource_get(ports[0], counter, &id));
  EXPECT_OK(doca_flow_port_shared_resource_put(ports[0], counter, id));
}

}  // namespace
}  // namespace softdpu::test
