// SPDX-License-Identifier: Apache-2.0
// Connection tracking.

#include <doca_flow_ct.h>

#include <thread>

#include "scapy.hpp"
#include "support/rule_case.hpp"

namespace softdpu::test {
namespace {

constexpr uint16_t ct_queue = 4;  // after the fixture's pipe queues
constexpr uint32_t at_once = DOCA_FLOW_CT_ENTRY_FLAGS_NO_WAIT,
                   origin_only = at_once | DOCA_FLOW_CT_ENTRY_FLAGS_DIR_ORIGIN,
                   both_ways = origin_only | DOCA_FLOW_CT_ENTRY_FLAGS_DIR_REPLY,
                   counted = both_ways | DOCA_FLOW_CT_ENTRY_FLAGS_COUNTER_ORIGIN |
                             DOCA_FLOW_CT_ENTRY_FLAGS_COUNTER_REPLY;

doca_flow_ct_match match_of(const Tuple& tuple, uint32_t zone = 0) {
  return {{{{htons(tuple.source_port), htons(tuple.destination_port)},
            htonl(tuple.source),
            htonl(tuple.destination),
            htonl(zone),
            static_cast<uint8_t>(tuple.is_tcp ? IPPROTO_TCP : IPPROTO_UDP)}}};
}

Tuple reply_to(const Tuple& tuple) {
  return {tuple.destination, tuple.source, tuple.destination_port, tuple.source_port, tuple.is_tcp};
}

doca_flow_ct_actions translation_to(const Tuple& tuple) {
  doca_flow_ct_actions actions{};
  actions.resource_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED;
  actions.data.ip4 = {htonl(tuple.source), htonl(tuple.destination)};
  actions.data.l4_port = {htons(tuple.source_port), htons(tuple.destination_port)};
  return actions;
}

struct ConnectionRecipe {
  doca_flow_ct_match origin = match_of({});
  uint32_t flags = counted;
  std::optional<doca_flow_ct_match> reply{};
  doca_flow_ct_actions of_origin{}, of_reply{};
  uint32_t forward = 0, timeout = 0;
  uint16_t queue = ct_queue;
};

class FlowCt : public WithFlow {
 protected:
  void start_tracking(const std::function<void(doca_flow_ct_cfg*)>& more = [](doca_flow_ct_cfg*) {
  }) {
    after_init = [&more] {
      doca_flow_ct_cfg* cfg = nullptr;
      ASSERT_OK(doca_flow_ct_cfg_create(&cfg));
      EXPECT_OK(doca_flow_ct_cfg_set_queues(cfg, 3));
      EXPECT_OK(doca_flow_ct_cfg_set_user_actions(cfg, 1));
      more(cfg);
      EXPECT_OK(doca_flow_ct_init(cfg));
      EXPECT_OK(doca_flow_ct_cfg_destroy(cfg));
    };
    start();
  }
  /// Its template translates both addresses and both ports.
  void make_pipe() {
    doca_flow_actions actions{.outer = ipv4(UINT32_MAX, UINT32_MAX)};
    actions.outer.l4_type_ext = DOCA_FLOW_L4_TYPE_EXT_TRANSPORT;
    actions.outer.transport = {UINT16_MAX, UINT16_MAX};
    ct = pipe({.type = DOCA_FLOW_PIPE_CT, .actions = actions});
  }

  doca_flow_pipe_entry* prepared(doca_flow_ct_match match, uint16_t queue = ct_queue) const {
    doca_flow_pipe_entry* entry = nullptr;
    bool was_found = true;
    EXPECT_OK(doca_flow_ct_entry_prepare(queue, ct, DOCA_FLOW_CT_ENTRY_FLAGS_ALLOC_ON_MISS, &match,
                                         0, nullptr, 0, &entry, &was_found));
    EXPECT_FALSE(was_found);
    return entry;
  }
  doca_error_t try_adding(doca_flow_pipe_entry* entry, ConnectionRecipe recipe) const {
    return doca_flow_ct_add_entry(
        recipe.queue, ct, recipe.flags, &recipe.origin, recipe.reply ? &*recipe.reply : nullptr,
        &recipe.of_origin, &recipe.of_reply, recipe.forward, 0, recipe.timeout, nullptr, entry);
  }
  doca_flow_pipe_entry* connect(const ConnectionRecipe& recipe) const {
    doca_flow_pipe_entry* const entry = prepared(recipe.origin, recipe.queue);
    EXPECT_OK(try_adding(entry, recipe));
    process_ct(recipe.queue);
    return entry;
  }
  void process_ct(uint16_t queue = ct_queue, uint32_t most = 0) const {
    EXPECT_OK(doca_flow_ct_entries_process(ports[0], queue, 0, most, nullptr));
  }
  std::pair<uint64_t, uint64_t> frames_each_way(doca_flow_pipe_entry* entry) const {
    doca_flow_resource_query origin{}, reply{};
    EXPECT_OK(doca_flow_ct_query_entry(ct_queue, ct, 0, entry, &origin, &reply, nullptr));
    return {origin.counter.total_pkts, reply.counter.total_pkts};
  }

  doca_flow_pipe* ct = nullptr;
};

const std::string request = Tuple{}.frame(), answer = reply_to({}).frame();

TEST_F(FlowCt, AConnectionTakesBothDirectionsAndNothingElse) {
  start_tracking();
  make_pipe();
  const time_t before = time(nullptr);
  doca_flow_pipe_entry* const entry = connect({});
  EXPECT_THAT(through(ct, {request, Tuple{.is_tcp = true}.frame(), Tuple{1, 2, 4, 3}.frame(),
                           answer, request}),
              ElementsAre(request, answer, request));
  EXPECT_EQ(frames_each_way(entry), std::pair(2UL, 1UL));
  uint64_t last_hit = 0;
  ASSERT_OK(doca_flow_ct_query_entry(ct_queue, ct, 0, entry, nullptr, nullptr, &last_hit));
  EXPECT_THAT(last_hit, AllOf(testing::Ge(before - 1), testing::Le(time(nullptr) + 1)));

  doca_flow_ct_match seen = match_of(reply_to({}));
  doca_flow_pipe_entry* found = nullptr;
  bool was_found = false;
  ASSERT_OK(doca_flow_ct_entry_prepare(ct_queue, ct, 0, &seen, 0, nullptr, 0, &found, &was_found));
  EXPECT_TRUE(was_found && found == entry);

  ASSERT_OK(doca_flow_ct_rm_entry(ct_queue, ct, at_once, entry));
  process_ct();
  EXPECT_THAT(through(ct, {request, answer}), IsEmpty());
  EXPECT_THAT(told, ElementsAre(testing::FieldsAre(entry, DOCA_FLOW_ENTRY_STATUS_SUCCESS,
                                                   DOCA_FLOW_ENTRY_OP_ADD, testing::_),
                                testing::FieldsAre(entry, DOCA_FLOW_ENTRY_STATUS_SUCCESS,
                                                   DOCA_FLOW_ENTRY_OP_DEL, testing::_)));
}

TEST_F(FlowCt, ADumpHasEachDirectionWithItsFramesAndActions) {
  start_tracking();
  make_pipe();
  connect({.of_origin = translation_to({5, 6, 7, 8})});
  through(ct, {Tuple{}.frame()});
  EXPECT_THAT(
      dumped(doca_flow_pipe_dump, ct),
      AllOf(testing::ContainsRegex(" 1 +46  origin, protocol 17 from 0.0.0.1:3 to 0.0.0.2:4 "
                                   "-> set outer.ipv4.src_ip=0.0.0.5 .*dst_port=8, port 1\n"),
            HasSubstr(" 0  reply, protocol 17 from 0.0.0.2:4 to 0.0.0.1:3 -> port 1\n")));
}

TEST_F(FlowCt, OneBatchMayRemoveAConnectionAndUseItsTupleAgain) {
  start_tracking();
  make_pipe();
  ASSERT_OK(doca_flow_ct_rm_entry(ct_queue, ct, 0, connect({})));
  doca_flow_pipe_entry* const second = connect({.flags = counted & ~at_once});
  EXPECT_EQ(doca_flow_pipe_entry_get_status(second), DOCA_FLOW_ENTRY_STATUS_SUCCESS);
  through(ct, {answer});
  EXPECT_EQ(frames_each_way(second).second, 1U);
}

TEST_F(FlowCt, ProcessingGoesOnUntilTheQueueHasTheRoomThatIsAskedFor) {
  start_tracking(
      [](doca_flow_ct_cfg* cfg) { EXPECT_OK(doca_flow_ct_cfg_set_queue_depth(cfg, 8)); });
  make_pipe();
  for (uint32_t source = 10; source < 17; ++source)
    ASSERT_OK(try_adding(prepared(match_of({source})), {.origin = match_of({source})}));

  for (const auto& [min_room, expected] : {std::pair(0U, 2U), {5U, 5U}, {2U, 6U}, {512U, 8U}}) {
    uint32_t room = 0;
    ASSERT_OK(doca_flow_ct_entries_process(ports[0], ct_queue, min_room, 1, &room));
    EXPECT_EQ(room, expected) << "for " << min_room;
    EXPECT_EQ(told.size(), expected - 1);
  }
}

TEST_F(FlowCt, TranslatesByItsOwnActionsOrSharedOnes) {
  start_tracking();
  make_pipe();
  const Tuple inside{.is_tcp = true}, outside{9, 2, 900, 4, true}, moved{8, 2, 800, 4, true};
  doca_flow_ct_actions values = translation_to(outside), shared{DOCA_FLOW_RESOURCE_TYPE_SHARED};
  ASSERT_OK(doca_flow_ct_actions_add_shared(0, ct, &values, 1, &shared.action_handle));
  uint32_t second = 0;
  EXPECT_EQ(doca_flow_ct_actions_add_shared(0, ct, &values, 1, &second), DOCA_ERROR_EMPTY);
  doca_flow_pipe_entry* const entry = connect({.origin = match_of(inside),
                                               .reply = match_of(reply_to(outside)),
                                               .of_origin = shared,
                                               .of_reply = translation_to(reply_to(inside))});
  EXPECT_THAT(through(ct, {inside.frame(), reply_to(outside).frame()}),
              ElementsAre(outside.frame(), reply_to(inside).frame()));

  values = translation_to(moved);
  ASSERT_OK(doca_flow_ct_actions_update_shared(0, ct, &values, 1, &shared.action_handle));
  ASSERT_OK(doca_flow_ct_actions_rm_shared(0, ct, &shared.action_handle, 1));
  EXPECT_THAT(through(ct, {inside.frame()}), ElementsAre(moved.frame()));
  ASSERT_OK(doca_flow_ct_update_entry(ct_queue, ct, origin_only, entry, nullptr, nullptr, 0, 0, 0));
  process_ct();
  EXPECT_THAT(through(ct, {inside.frame(), reply_to(outside).frame()}),
              ElementsAre(inside.frame(), reply_to(inside).frame()));
}

TEST_F(FlowCt, ZonesKeepEqualTuplesApartAndActionsSetMetadata) {
  start_tracking([](doca_flow_ct_cfg* cfg) {
    doca_flow_meta zone{.u32 = {0, htonl(0xff00)}};
    doca_flow_ct_meta modified{{.pkt_meta = htonl(0xff)}, 0xffffff};
    for (const bool is_reply : {false, true})
      EXPECT_OK(doca_flow_ct_cfg_set_direction(cfg, is_reply, false, &zone, &modified));
  });
  EXPECT_EQ(doca_flow_ct_meta_get_zone_offset(false), 72U);
  doca_flow_meta mask{};
  doca_flow_ct_meta_mask_prepare(&mask, false);
  EXPECT_EQ(mask.u32[1], htonl(0xff00));
  const doca_flow_match tagged{.meta = {.pkt_meta = htonl(0x34), .mark = htonl(7)}};
  ct = pipe({.type = DOCA_FLOW_PIPE_CT, .forward = to_pipe(filled({.match = tagged}))});
  doca_flow_ct_actions tagging{};
  tagging.resource_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED;
  tagging.data.meta = {{.pkt_meta = htonl(0x1234)}, htonl(7)};
  doca_flow_pipe_entry* const in_one = connect({.origin = match_of({}, 0x100)});
  doca_flow_pipe_entry* const in_two =
      connect({.origin = match_of({}, 0x200), .of_origin = tagging});

  doca_flow_actions zoning{};
  doca_flow_ct_meta_prepare(&zoning.meta, 2, false);
  EXPECT_THAT(through(filled({.actions = zoning, .forward = to_pipe(ct)}), {request}),
              ElementsAre(request));
  EXPECT_THAT(through(ct, {request}), IsEmpty());
  EXPECT_EQ(frames_each_way(in_one).first, 0U);
  EXPECT_EQ(frames_each_way(in_two).first, 1U);
}

TEST_F(FlowCt, ADirectionMayBeIpv6InsideATunnelAndComeLater) {
  start_tracking([](doca_flow_ct_cfg* cfg) {
    EXPECT_OK(doca_flow_ct_cfg_set_direction(cfg, true, true, nullptr, nullptr));
  });
  make_pipe();
  const Frames frames = scapy({"OUTER/U(4789)/VXLAN(flags=8, vni=7)/E/B()/UDP(sport=4, dport=3)",
                               "E/B()/UDP(sport=4, dport=3)"});
  doca_flow_pipe_entry* const entry =
      connect({.flags = origin_only | DOCA_FLOW_CT_ENTRY_FLAGS_COUNTER_SHARED});
  EXPECT_THAT(through(ct, frames), IsEmpty());
  doca_flow_ct_match reply{.ipv6 = {{htons(4), htons(3)},
                                    {htonl(0xfd000000), 0, 0, htonl(1)},
                                    {htonl(0xfd000000), 0, 0, htonl(2)},
                                    0,
                                    IPPROTO_UDP}};
  constexpr uint32_t flags =
      DOCA_FLOW_CT_ENTRY_FLAGS_DIR_REPLY | DOCA_FLOW_CT_ENTRY_FLAGS_IPV6_REPLY;
  ASSERT_OK(doca_flow_ct_entry_add_dir(ct_queue, ct, flags, &reply, nullptr, 0, entry));
  EXPECT_THAT(through(ct, frames), IsEmpty()) << "it waits for its queue";
  process_ct();
  EXPECT_THAT(through(ct, frames + Frames{request}), ElementsAre(frames[0], request));
  EXPECT_EQ(frames_each_way(entry), std::pair(2UL, 2UL));

  doca_flow_ct_match read{};
  uint64_t read_flags = 0;
  ASSERT_OK(doca_flow_ct_get_entry(ct_queue, ct, 0, entry, nullptr, &read, &read_flags, nullptr,
                                   nullptr));
  EXPECT_THAT(read.ipv6.dst_ip, testing::ElementsAreArray(reply.ipv6.dst_ip));
  EXPECT_EQ(read_flags & flags, flags);
}

TEST_F(FlowCt, OneCallbackTellsOfTwoDirectionsThatAreProcessedTogether) {
  start_tracking();
  make_pipe();
  doca_flow_pipe_entry* const entry = prepared(match_of({}));
  doca_flow_ct_match reply = match_of(reply_to({}));
  ASSERT_OK(try_adding(entry, {.flags = origin_only}));
  ASSERT_OK(doca_flow_ct_entry_add_dir(ct_queue, ct, DOCA_FLOW_CT_ENTRY_FLAGS_DIR_REPLY, &reply,
                                       nullptr, 0, entry));
  process_ct();
  EXPECT_EQ(told.size(), 1U);
  EXPECT_THAT(through(ct, {request, answer}), ElementsAre(request, answer));
}

TEST_F(FlowCt, AConnectionChoosesARegisteredForward) {
  start_tracking();
  doca_flow_fwd drop{DOCA_FLOW_FWD_DROP};
  uint32_t handle = 0;
  ASSERT_OK(doca_flow_ct_fwd_register(ports[0], 1, &drop, &handle));
  make_pipe();
  connect({.forward = handle});
  EXPECT_THAT(through(ct, {request, answer}), ElementsAre(answer));
  EXPECT_REFUSED(doca_flow_ct_fwd_register(ports[0], 1, &drop, &handle), DOCA_ERROR_BAD_STATE,
                 "flow.value");
  EXPECT_REFUSED(try_adding(prepared(match_of({7})), {.forward = 2}), DOCA_ERROR_INVALID_VALUE,
                 "flow.value");
}

TEST_F(FlowCt, AnIdleConnectionAgesOnceAndIsFinalized) {
  static uint64_t final_frames = 0;
  start_tracking([](doca_flow_ct_cfg* cfg) {
    EXPECT_OK(doca_flow_ct_cfg_set_entry_finalize_cb(cfg, [](doca_flow_pipe* pipe, void* entry,
                                                             uint16_t queue, void*) {
      EXPECT_EQ(told.back().operation, DOCA_FLOW_ENTRY_OP_DEL);
      doca_flow_resource_query origin{};
      EXPECT_OK(doca_flow_ct_query_entry(queue, pipe, 0, static_cast<doca_flow_pipe_entry*>(entry),
                                         &origin, nullptr, nullptr));
      final_frames = origin.counter.total_pkts;
    }));
  });
  make_pipe();
  connect({.origin = match_of({7})});
  connect({.origin = match_of({8}), .timeout = 3600});
  doca_flow_pipe_entry* const entry =
      connect({.flags = counted | DOCA_FLOW_CT_ENTRY_FLAGS_ENTRY_FINALIZE, .timeout = 1});
  through(ct, {request});
  told.clear();
  ASSERT_TRUE(eventually([&] { return doca_flow_aging_handle(ports[0], ct_queue, 0, 0) == 1; }));
  EXPECT_EQ(doca_flow_aging_handle(ports[0], ct_queue, 0, 0), -1);
  EXPECT_EQ(doca_flow_aging_handle(ports[0], ct_queue, 0, 0), -1);
  EXPECT_THAT(told, ElementsAre(testing::FieldsAre(entry, DOCA_FLOW_ENTRY_STATUS_SUCCESS,
                                                   DOCA_FLOW_ENTRY_OP_AGED, testing::_)));
  EXPECT_THAT(through(ct, {request}), ElementsAre(request));
  ASSERT_OK(doca_flow_ct_rm_entry(ct_queue, ct, 0, entry));
  process_ct();
  EXPECT_EQ(final_frames, 2U);
}

TEST_F(FlowCt, AnIterationGivesEachConnectionOnceInPortions) {
  start_tracking(
      [](doca_flow_ct_cfg* cfg) { EXPECT_OK(doca_flow_ct_cfg_set_connections(cfg, 4, 1, 0)); });
  make_pipe();
  std::vector<doca_flow_pipe_entry*> entries, visited;
  for (uint32_t source = 10; source < 14; ++source)
    entries.push_back(connect({.origin = match_of({source})}));
  doca_flow_pipe_entry* spare = prepared(match_of({}));
  doca_flow_ct_match another = match_of({99});
  EXPECT_EQ(doca_flow_ct_entry_prepare(ct_queue, ct, DOCA_FLOW_CT_ENTRY_FLAGS_ALLOC_ON_MISS,
                                       &another, 0, nullptr, 0, &spare, nullptr),
            DOCA_ERROR_FULL);
  ASSERT_OK(doca_flow_ct_entry_prepare_rollback(ct_queue, ct, spare));
  prepared(another);

  ASSERT_OK(doca_flow_ct_pipe_iterate(
      ct,
      [](uint16_t, doca_flow_pipe*, doca_flow_pipe_entry* entry, void* list) {
        static_cast<std::vector<doca_flow_pipe_entry*>*>(list)->push_back(entry);
      },
      &visited));
  process_ct(ct_queue, 2);
  EXPECT_THAT(visited, ElementsAre(entries[0], entries[1]));
  ASSERT_OK(doca_flow_ct_rm_entry(ct_queue, ct, 0, entries[2]));
  process_ct();
  process_ct();
  EXPECT_THAT(visited, ElementsAre(entries[0], entries[1], entries[3]));
}

TEST_F(FlowCt, ReportsCountersWithThePrivateData) {
  start_tracking([](doca_flow_ct_cfg* cfg) {
    EXPECT_OK(doca_flow_ct_cfg_set_entry_private_data_size(cfg, sizeof(uint64_t)));
    EXPECT_OK(doca_flow_ct_cfg_set_status_update_cb(
        cfg, [](doca_flow_pipe*, void* data, doca_flow_resource_query*,
                doca_flow_resource_query* reply) {
          *static_cast<uint64_t*>(data) += reply->counter.total_bytes;
        }));
  });
  make_pipe();
  doca_flow_pipe_entry *const entry = connect(
                                  {.flags = counted | DOCA_FLOW_CT_ENTRY_FLAGS_STATS_UPDATES}),
                              *named = nullptr;
  through(ct, {answer, answer});
  process_ct();
  process_ct();
  void* data = nullptr;
  ASSERT_OK(doca_flow_ct_entry_get_by_id(
      ct_queue, ct, doca_flow_ct_entry_get_conn_id(ct_queue, ct, entry), &named, &data));
  EXPECT_EQ(named, entry);
  ASSERT_EQ(data, doca_flow_ct_entry_get_priv_data(ct_queue, ct, entry));
  EXPECT_EQ(*static_cast<uint64_t*>(data), 2 * answer.size());
}

TEST_F(FlowCt, ConnectionsChangeUnderTrafficFromManyQueues) {
  start_tracking();
  make_pipe();
  doca_flow_pipe_entry* const steady = connect({});
  const auto churn = [&](const std::stop_token& stop, uint16_t queue) {
    std::vector<doca_flow_pipe_entry*> entries(600);
    do {
      for (uint32_t index = 0; index < entries.size(); ++index) {
        const doca_flow_ct_match match = match_of({queue * 1000U + index});
        ASSERT_OK(try_adding(
            entries[index] = prepared(match, queue),
            {.origin = match, .of_reply = translation_to({}), .timeout = 3600, .queue = queue}));
      }
      for (doca_flow_pipe_entry* entry : entries)
        ASSERT_OK(doca_flow_ct_rm_entry(queue, ct, 0, entry));
      process_ct(queue);
      ASSERT_EQ(std::ranges::count(std::exchange(told, {}), DOCA_FLOW_ENTRY_STATUS_SUCCESS,
                                   &Told::status),
                1200);
    } while (!stop.stop_requested());
  };
  const std::jthread one(churn, ct_queue + 1), other(churn, ct_queue + 2);
  const Frames frames(3000, request);
  EXPECT_TRUE(through(ct, frames) == frames);
  EXPECT_EQ(frames_each_way(steady).first, frames.size());
}

RULE_CASE_F(FlowCt, AddingAConnectionWhoseReplyIsTaken, "flow.entry-failed",
            .says = {"from 0.0.0.2:4 to 0.0.0.1:3"}) {
  start_tracking();
  make_pipe();
  connect({});
  const doca_flow_ct_match reply = match_of(reply_to({faulty ? 1U : 7U}));
  connect({.origin = match_of({7}), .reply = reply});
  EXPECT_EQ(told.back().status == DOCA_FLOW_ENTRY_STATUS_ERROR, faulty);
  EXPECT_EQ(through(ct, {request, answer, Tuple{7}.frame()}).size(), faulty ? 2U : 3U);
}

RULE_CASE_F(FlowCt, UsingAPipeQueueForAConnection, "flow.value", .says = {"start at 4"}) {
  start_tracking();
  make_pipe();
  EXPECT_EQ(try_adding(prepared(match_of({})), {.queue = faulty ? uint16_t{0} : ct_queue}) !=
                DOCA_SUCCESS,
            faulty);
}

RULE_CASE_F(FlowCt, MakingACtPipeWithoutCt, "flow.initialised") {
  faulty ? start() : start_tracking();
  EXPECT_EQ(try_pipe({.type = DOCA_FLOW_PIPE_CT}, &ct) != DOCA_SUCCESS, faulty);
}

}  // namespace
}  // namespace softdpu::test
