// SPDX-License-Identifier: Apache-2.0
// Random pipelines and traffic, against a model that tries each entry in turn, and against
// Open vSwitch.

#include <random>
#include <sstream>

#include "fixture.hpp"
#include "open_vswitch.hpp"

namespace softdpu::test {
namespace {

constexpr int out = -1, dropped = -2;

struct ModelEntry {
  bool matches(const Tuple& frame) const {
    return ((frame.source ^ source) & source_mask) == 0 &&
           ((frame.destination ^ destination) & destination_mask) == 0 &&
           first_port <= frame.destination_port && frame.destination_port <= last_port &&
           is_tcp.value_or(frame.is_tcp) == frame.is_tcp;
  }

  uint32_t source = 0, source_mask = 0, destination = 0, destination_mask = 0;
  uint16_t first_port = 0, last_port = UINT16_MAX;
  std::optional<bool> is_tcp;
  uint32_t priority = 0, new_source = 0;
  int next = out;
  uint64_t hits = 0;
  doca_flow_pipe_entry* handle = nullptr;
};

struct ModelPipe {
  std::vector<ModelEntry> entries;
  int miss = dropped;
  doca_flow_pipe* handle = nullptr;
};

std::string dotted(uint32_t address) { return inet_ntoa({htonl(address)}); }

/// Pipe N is table N + 1, and table 0 leads to the last.
std::string as_openflow(const std::vector<ModelPipe>& pipes) {
  const auto action = [](int target) {
    return target == out       ? "output:2"
           : target == dropped ? ""
                               : "resubmit(," + std::to_string(target + 1) + ")";
  };
  std::ostringstream rules;
  rules << "actions=" << action(static_cast<int>(pipes.size()) - 1) << '\n';
  for (size_t table = 1; table <= pipes.size(); ++table) {
    const ModelPipe& pipe = pipes[table - 1];
    rules << "table=" << table << ",priority=0,actions=" << action(pipe.miss) << '\n';
    for (const ModelEntry& entry : pipe.entries) {
      // OpenFlow's priorities have 16 bits, and the highest wins.
      const auto priority = std::ranges::count_if(
          pipe.entries, [&](const ModelEntry& other) { return other.priority >= entry.priority; });
      const auto add_rule = [&](const std::string& protocol) {
        rules << "table=" << table << ",priority=" << priority << ',' << protocol
              << ",nw_src=" << dotted(entry.source) << '/' << dotted(entry.source_mask)
              << ",nw_dst=" << dotted(entry.destination) << '/' << dotted(entry.destination_mask)
              << ",actions=mod_nw_src:" << dotted(entry.new_source) << ',' << action(entry.next)
              << '\n';
      };
      if (!entry.is_tcp.has_value()) {
        add_rule("ip");
        continue;
      }
      for (unsigned port = entry.first_port; port <= entry.last_port; ++port)
        add_rule((*entry.is_tcp ? "tcp,tp_dst=" : "udp,tp_dst=") + std::to_string(port));
    }
  }
  return rules.str();
}

class FlowModel : public Flow {
 protected:
  /// From few enough values that entries are hit, and overlap.
  uint32_t some_address() { return static_cast<uint32_t>(dice() & 0x03000103) | 0x08000000; }
  uint32_t some_prefix() {
    return std::array<uint32_t, 6>{
        0, 0xfe000000, 0xff000000, 0xffffff00, 0xfffffffe, UINT32_MAX}[dice() % 6];
  }
  int some_target() {
    return static_cast<int>(dice() % (2 * model.size() + 2)) % static_cast<int>(model.size() + 2) -
           2;
  }

  doca_flow_fwd forward_to(int target) const {
    return target == out       ? to_port(1)
           : target == dropped ? doca_flow_fwd{DOCA_FLOW_FWD_DROP}
                               : to_pipe(model[target].handle);
  }

  void add_random_entry(ModelPipe& to, doca_flow_pipe_type type, uint32_t number) {
    ModelEntry entry{.source = some_address(),
                     .destination = some_address(),
                     .priority = number * 7 % 40,
                     .new_source = some_address(),
                     .next = dice() % 2 ? out : some_target()};
    entry.source_mask = type == DOCA_FLOW_PIPE_BASIC ? 0xff0000ff
                        : type == DOCA_FLOW_PIPE_LPM ? 0
                                                     : some_prefix();
    entry.destination_mask = type == DOCA_FLOW_PIPE_BASIC ? 0 : some_prefix();
    doca_flow_match match{.outer = ipv4(entry.source_mask ? entry.source : 0,
                                        entry.destination_mask ? entry.destination : 0)},
        mask{.outer = ipv4(entry.source_mask, entry.destination_mask)};
    const auto has_same_key = [&](const ModelEntry& other) {
      return other.destination_mask == entry.destination_mask &&
             other.matches({entry.source, entry.destination});
    };
    if ((type == DOCA_FLOW_PIPE_BASIC || type == DOCA_FLOW_PIPE_LPM) &&
        std::ranges::any_of(to.entries, has_same_key))
      return;
    const doca_flow_actions actions{.outer = ipv4(entry.new_source, 0)};
    const doca_flow_fwd forward = forward_to(entry.next);
    const uint32_t flags =
        dice() % 2 ? DOCA_FLOW_ENTRY_FLAGS_NO_WAIT : DOCA_FLOW_ENTRY_FLAGS_WAIT_FOR_BATCH;
    if (type == DOCA_FLOW_PIPE_BASIC) {
      EXPECT_OK(doca_flow_pipe_basic_add_entry(0, to.handle, &match, 0, &actions, {}, &forward,
                                               flags, {}, &entry.handle));
    } else if (type == DOCA_FLOW_PIPE_LPM) {
      entry.priority = ~entry.destination_mask;
      EXPECT_OK(doca_flow_pipe_lpm_add_entry(0, to.handle, &match, &mask, 0, &actions, {}, &forward,
                                             flags, {}, &entry.handle));
    } else if (type == DOCA_FLOW_PIPE_CONTROL) {
      match.outer.eth.type = htons(0x0800);
      mask.outer.eth.type = UINT16_MAX;
      EXPECT_OK(doca_flow_pipe_control_add_entry(0, to.handle, &match, &mask, {}, &actions, {}, {},
                                                 &counted, entry.priority, &forward, {},
                                                 &entry.handle));
    } else {
      entry.is_tcp = dice() % 2;
      entry.first_port = 1 + dice() % 4;
      entry.last_port = entry.first_port + dice() % 3;
      match.outer.l4_type_ext =
          *entry.is_tcp ? DOCA_FLOW_L4_TYPE_EXT_TCP : DOCA_FLOW_L4_TYPE_EXT_UDP;
      match.outer.transport = {0, htons(entry.first_port)};
      mask.outer.transport = {0, htons(entry.last_port)};
      EXPECT_OK(doca_flow_pipe_acl_add_entry(0, to.handle, &match, &mask, 0, &actions,
                                             entry.priority, &forward, flags, {}, &entry.handle));
    }
    to.entries.push_back(entry);
  }

  void add_random_pipe() {
    const auto type = std::array{DOCA_FLOW_PIPE_BASIC, DOCA_FLOW_PIPE_LPM, DOCA_FLOW_PIPE_CONTROL,
                                 DOCA_FLOW_PIPE_ACL}[dice() % 4];
    ModelPipe made{.miss = some_target()};
    if (made.miss == out) made.miss = dropped;
    PipeRecipe recipe{.type = type,
                      .match = {.outer = ipv4(type == DOCA_FLOW_PIPE_LPM ? 0 : UINT32_MAX,
                                              type == DOCA_FLOW_PIPE_BASIC ? 0 : UINT32_MAX)},
                      .actions = {.outer = ipv4(UINT32_MAX, 0)},
                      .monitor = counted,
                      .forward = {DOCA_FLOW_FWD_CHANGEABLE},
                      .miss = forward_to(made.miss)};
    if (type == DOCA_FLOW_PIPE_BASIC) recipe.mask = {.outer = ipv4(0xff0000ff, 0)};
    made.handle = pipe(recipe);
    for (uint32_t number = 0; number < 40; ++number) add_random_entry(made, type, number);
    std::erase_if(made.entries, [&](const ModelEntry& entry) {
      return dice() % 3 == 0 && doca_flow_pipe_remove_entry(0, 0, entry.handle) == DOCA_SUCCESS;
    });
    process();
    model.push_back(made);
  }

  /// Makes that seed's pipeline, and gives its traffic.
  std::vector<Tuple> generate(unsigned seed) {
    for (const ModelPipe& old : std::exchange(model, {})) doca_flow_pipe_destroy(old.handle);
    dice.seed(seed);
    while (model.size() < 5) add_random_pipe();
    std::vector<Tuple> traffic(200);
    for (Tuple& frame : traffic) {
      frame = {some_address(), some_address(), static_cast<uint16_t>(dice()),
               static_cast<uint16_t>(dice() % 8), dice() % 2 == 0};
    }
    return traffic;
  }

  std::optional<Tuple> predict(Tuple frame) {
    int next = static_cast<int>(model.size()) - 1;
    while (next >= 0) {
      ModelEntry* best = nullptr;
      for (ModelEntry& entry : model[next].entries) {
        if (entry.matches(frame) && (!best || entry.priority < best->priority)) best = &entry;
      }
      next = best ? best->next : model[next].miss;
      if (!best) continue;
      ++best->hits;
      frame.source = best->new_source;
    }
    return next == out ? std::optional(frame) : std::nullopt;
  }

  const doca_flow_monitor counted{.counter_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED};
  std::mt19937 dice;
  std::vector<ModelPipe> model;
};

TEST_F(FlowModel, RandomPipelinesAgreeWithIt) {
  size_t forwarded = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    Frames sent, expected;
    for (const Tuple& frame : generate(seed)) {
      sent.push_back(frame.frame());
      if (const std::optional<Tuple> result = predict(frame)) expected.push_back(result->frame());
    }

    ASSERT_TRUE(through(model.back().handle, sent) == expected) << "seed " << seed;

    forwarded += expected.size();
    for (const ModelPipe& each : model) {
      for (const ModelEntry& entry : each.entries)
        ASSERT_EQ(frames_of(entry.handle), entry.hits) << "seed " << seed;
    }
  }
  EXPECT_GT(forwarded, 2000U);
}

TEST_F(FlowModel, RandomPipelinesAgreeWithOpenVswitch) {
  OpenVswitch other;
  size_t forwarded = 0, lost = 0;
  for (unsigned seed = 0; seed < 12; ++seed) {
    Frames sent;
    for (const Tuple& frame : generate(seed)) sent.push_back(frame.frame());

    const Frames came = through(model.back().handle, sent);

    ASSERT_TRUE(came == other.through(as_openflow(model), sent)) << "seed " << seed;
    forwarded += came.size();
    lost += sent.size() - came.size();
  }
  EXPECT_GT(forwarded, 500U);
  EXPECT_GT(lost, 200U);
}

}  // namespace
}  // namespace softdpu::test
