// SPDX-License-Identifier: Apache-2.0
// Meters, RSS, and the resources that pipes share.

#include "fixture.hpp"

namespace softdpu::test {
namespace {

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

TEST_F(WithFlow, RssGivesTheToeplitzHashWithTheMetadata) {
  start();
  PlainPort queue(devices[2].get(), nullptr, 5);
  std::array<uint16_t, 1> ids{5};
  const doca_flow_fwd rss = to_queues({DOCA_FLOW_RSS_IPV4 | DOCA_FLOW_RSS_UDP, 0, ids.data(), 1});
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

TEST_F(Flow, ASharedSymmetricRssGivesBothDirectionsOneHash) {
  PlainPort queue(devices[2].get(), nullptr, 5);
  uint16_t id = 5;
  doca_flow_shared_resource_cfg cfg{};
  cfg.rss_cfg = {DOCA_FLOW_RSS_IPV4 | DOCA_FLOW_RSS_UDP, 0, &id, 1,
                 DOCA_FLOW_RSS_HASH_FUNCTION_SYMMETRIC_TOEPLITZ};
  ASSERT_OK(doca_flow_shared_resource_set_cfg(DOCA_FLOW_SHARED_RESOURCE_RSS, 3, &cfg));
  doca_flow_fwd shared{DOCA_FLOW_FWD_RSS};
  shared.rss_type = DOCA_FLOW_RESOURCE_TYPE_SHARED;
  shared.shared_rss_id = 3;
  doca_flow_pipe* const spreading = filled({.forward = shared});
  const auto hash_of = [&](const Tuple& tuple) {
    EXPECT_THAT(through(spreading, {tuple.frame()}), IsEmpty());
    EXPECT_EQ(queue.receive(), tuple.frame());
    return queue.last.hash;
  };
  EXPECT_EQ(hash_of({1, 2, 4, 3}), hash_of({2, 1, 3, 4}));
  EXPECT_NE(hash_of({1, 2, 4, 3}), hash_of({1, 2, 4, 5}));
}

struct FlowBinding : WithFlow {
  using Bindings = std::vector<std::pair<uint32_t, void*>>;  // counters, and their owners
  static inline Bindings unbound;

  FlowBinding() {
    unbound.clear();
    before_init = [](doca_flow_cfg* cfg) {
      EXPECT_OK(doca_flow_cfg_set_cb_shared_resource_unbind(
          cfg, [](doca_flow_shared_resource_type type, uint32_t id, void* owner) {
            EXPECT_EQ(type, DOCA_FLOW_SHARED_RESOURCE_COUNTER);
            unbound.emplace_back(id, owner);
          }));
    };
  }
  static void bind(const Bindings& bindings) {
    for (auto [id, owner] : bindings)
      EXPECT_OK(doca_flow_shared_resources_bind(DOCA_FLOW_SHARED_RESOURCE_COUNTER, &id, 1, owner));
  }
};

TEST_F(FlowBinding, EndsWithItsPipeOrPort) {
  start();
  doca_flow_pipe *const destroyed = filled({}), *const flushed = filled({});
  const Bindings bound{{1, destroyed}, {2, flushed}, {3, ports[0]}};
  bind(bound);

  doca_flow_pipe_destroy(destroyed);
  EXPECT_EQ(unbound.size(), 1U);
  doca_flow_port_pipes_flush(ports[0]);
  EXPECT_EQ(unbound.size(), 2U);
  ASSERT_OK(doca_flow_port_stop(ports[0]));
  EXPECT_EQ(unbound, bound);
}

TEST_F(FlowBinding, OfARepresentorEndsWithItsSwitch) {
  const DevRep representor = representor_of(devices[0].get(), "pf0sf2");
  ASSERT_OK(init("switch"));
  ASSERT_OK(start_port(0, devices[0].get()));
  ASSERT_OK(start_port(1, nullptr, representor.get()));
  const Bindings bound{{1, ports[0]}, {2, ports[1]}};
  bind(bound);

  ASSERT_OK(doca_flow_port_stop(ports[0]));

  EXPECT_THAT(unbound, testing::UnorderedElementsAreArray(bound));
}

TEST_F(WithFlow, APortGivesOutSharedResourcesOnlyInItsResourceMode) {
  constexpr auto counter = DOCA_FLOW_SHARED_RESOURCE_COUNTER;
  const auto start_in = [this](doca_flow_resource_mode mode) {
    before_init = [mode](doca_flow_cfg* cfg) {
      EXPECT_OK(doca_flow_cfg_set_resource_mode(cfg, mode));
    };
    ASSERT_OK(init("vnf,hws"));
    ASSERT_OK(start_port(0, devices[2].get()));
  };
  before_port_start = [](doca_flow_port_cfg* cfg) {
    EXPECT_OK(doca_flow_port_cfg_set_nr_resources(cfg, DOCA_FLOW_RESOURCE_COUNTER, 1));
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

TEST_F(WithFlow, APortsOwnResourcesAreSetUpUsedAndQueried) {
  before_init = [](doca_flow_cfg* cfg) {
    EXPECT_OK(doca_flow_cfg_set_resource_mode(cfg, DOCA_FLOW_RESOURCE_MODE_PORT));
  };
  before_port_start = [](doca_flow_port_cfg* cfg) {
    for (const auto type : {DOCA_FLOW_RESOURCE_COUNTER, DOCA_FLOW_RESOURCE_METER})
      EXPECT_OK(doca_flow_port_cfg_set_nr_resources(cfg, type, 8));
  };
  start();
  uint32_t meter = 0, counter = 0;
  ASSERT_OK(doca_flow_port_shared_resource_get(ports[0], DOCA_FLOW_SHARED_RESOURCE_METER, &meter));
  ASSERT_OK(
      doca_flow_port_shared_resource_get(ports[0], DOCA_FLOW_SHARED_RESOURCE_COUNTER, &counter));
  doca_flow_shared_resource_cfg cfg{
      .meter_cfg = {.limit_type = DOCA_FLOW_METER_LIMIT_TYPE_PACKETS, .cbs = 2}};
  ASSERT_OK(doca_flow_port_shared_resource_set_cfg(ports[0], DOCA_FLOW_SHARED_RESOURCE_METER, meter,
                                                   &cfg));
  doca_flow_pipe* const green =
      filled({.match = {.parser_meta = {.meter_color = DOCA_FLOW_METER_COLOR_GREEN}}});
  const doca_flow_monitor both{.meter_type = DOCA_FLOW_RESOURCE_TYPE_SHARED,
                               .shared_meter = {meter},
                               .counter_type = DOCA_FLOW_RESOURCE_TYPE_SHARED,
                               .shared_counter = {counter}};

  EXPECT_EQ(through(filled({.monitor = both, .forward = to_pipe(green)}), Frames(5, from(1))),
            Frames(2, from(1)));

  doca_flow_resource_query count{};
  ASSERT_OK(doca_flow_port_shared_resources_query(ports[0], DOCA_FLOW_SHARED_RESOURCE_COUNTER,
                                                  &counter, &count, 1));
  EXPECT_EQ(count.counter.total_pkts, 5U);
}

TEST_F(WithFlow, AMissGoesToThePortsQueuesOnlyWhileItsDefaultSaysSo) {
  uint16_t id = 5;
  before_port_start = [&id](doca_flow_port_cfg* cfg) {
    const doca_flow_resource_rss_cfg rss{DOCA_FLOW_RSS_IPV4, 0, &id, 1};
    EXPECT_OK(doca_flow_port_cfg_set_rss_cfg(cfg, &rss));
  };
  start();
  PlainPort queue(devices[2].get(), nullptr, id);
  doca_flow_pipe* const missing = filled({.match = {.outer = ipv4(9, 0)}});
  for (const auto miss : {DOCA_FLOW_PORT_DEFAULT_MISS_KERNEL, DOCA_FLOW_PORT_DEFAULT_MISS_RSS,
                          DOCA_FLOW_PORT_DEFAULT_MISS_DROP}) {
    ASSERT_OK(doca_flow_port_update_default_miss(ports[0], miss, false));
    EXPECT_THAT(through(missing, {from(1)}), IsEmpty());
    EXPECT_EQ(queue.poll(), miss == DOCA_FLOW_PORT_DEFAULT_MISS_RSS ? from(1) : "") << miss;
  }
}

}  // namespace
}  // namespace softdpu::test
