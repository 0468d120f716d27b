// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <arpa/inet.h>
#include <doca_flow.h>
#include <gmock/gmock.h>
#include <softdpu/port.h>

#include <functional>
#include <optional>
#include <span>

#include "support/command.hpp"
#include "support/doca_memory.hpp"
#include "support/eventually.hpp"

namespace softdpu::test {

using Frames = Words;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline const std::string launcher = SOFTDPU_SDK_DIR "/bin/softdpu";
inline const std::string requests = SOFTDPU_SOURCE_DIR "/examples/flow_load_balancer/requests.pcap";

inline std::string big_endian(uint64_t value, size_t size) {
  std::string bytes;
  while (size-- > 0) bytes += static_cast<char>(value >> 8 * size);
  return bytes;
}

/// A UDP or TCP frame over IPv4.
struct Tuple {
  std::string frame() const {
    const auto checksum = [](const std::string& bytes) {
      uint32_t sum = 0;
      for (size_t at = 0; at < bytes.size(); ++at)
        sum += static_cast<uint8_t>(bytes[at]) << (at % 2 ? 0 : 8);
      return big_endian(sum % 0xffff == 0 ? 0 : 0xffff - sum % 0xffff, 2);
    };
    const std::string ends = big_endian(source, 4) + big_endian(destination, 4),
                      protocol(1, is_tcp ? 6 : 17);
    std::string l4 = big_endian(source_port, 2) + big_endian(destination_port, 2) +
                     (is_tcp ? big_endian(1, 8) + big_endian(0x50020100, 4) + big_endian(0, 4)
                             : big_endian(12 << 16, 4)) +
                     "data";
    const std::string l4_checksum =
        checksum(ends + '\0' + protocol + big_endian(l4.size(), 2) + l4);
    l4.replace(is_tcp ? 16 : 6, 2,
               !is_tcp && l4_checksum == big_endian(0, 2) ? "\xff\xff" : l4_checksum);
    const std::string ip =
        big_endian(0x45000000 + 20 + l4.size(), 4) + big_endian(ttl, 5) + protocol;
    return big_endian(0x020000000002, 6) + big_endian(0x020000000001, 6) + big_endian(0x0800, 2) +
           ip + checksum(ip + ends) + ends + l4;
  }

  uint32_t source = 1, destination = 2;
  uint16_t source_port = 3, destination_port = 4;
  bool is_tcp = false;
  uint8_t ttl = 64;
};

inline std::string from(uint32_t source) { return Tuple{source}.frame(); }

inline doca_flow_header_format ipv4(uint32_t source, uint32_t destination) {
  return {.l3_type = DOCA_FLOW_L3_TYPE_IP4, .ip4 = {htonl(source), htonl(destination)}};
}

inline doca_flow_fwd to_port(uint16_t id) {
  doca_flow_fwd forward{DOCA_FLOW_FWD_PORT};
  forward.port_id = id;
  return forward;
}
inline doca_flow_fwd to_pipe(doca_flow_pipe* pipe) {
  doca_flow_fwd forward{DOCA_FLOW_FWD_PIPE};
  forward.next_pipe = pipe;
  return forward;
}

inline doca_flow_fwd to_queues(const doca_flow_resource_rss_cfg& rss) {
  doca_flow_fwd forward{DOCA_FLOW_FWD_RSS};
  forward.rss_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED;
  forward.rss = rss;
  return forward;
}

inline doca_flow_action_desc descriptor(doca_flow_action_type type, doca_flow_desc_field source,
                                        doca_flow_desc_field destination, uint32_t width) {
  return {type, {{source, destination, width}}};
}

/// What doca_flow_pipe_dump() or doca_flow_port_pipes_dump() writes.
template <class Object>
std::string dumped(void (*dump)(Object*, FILE*), Object* object) {
  const std::string path = scratch() / "dump";
  FILE* const file = std::fopen(path.c_str(), "w");
  dump(object, file);
  std::fclose(file);
  return read_file(path);
}

inline DevRep representor_of(doca_dev* manager, const std::string& interface) {
  doca_devinfo_rep** list = nullptr;
  uint32_t count = 0;
  doca_dev_rep* found = nullptr;
  EXPECT_OK(doca_devinfo_rep_create_list(manager, DOCA_DEVINFO_REP_FILTER_NET, &list, &count));
  for (doca_devinfo_rep* each : std::span(list, count)) {
    std::array<char, DOCA_DEVINFO_IFACE_NAME_SIZE> name{};
    EXPECT_OK(doca_devinfo_rep_get_iface_name(each, name.data(), name.size()));
    if (name.data() != interface) continue;
    EXPECT_OK(doca_dev_rep_open(each, &found));
  }
  EXPECT_OK(doca_devinfo_rep_destroy_list(list));
  return DevRep(found);
}

/// A port with one queue, outside Flow.
class PlainPort {
 public:
  PlainPort(doca_dev* device, doca_dev_rep* representor, uint16_t queue = 0) {
    EXPECT_OK(softdpu_port_open(device, representor, &port_));
    EXPECT_OK(softdpu_port_queue_create(port_, queue, 1 << 16, SOFTDPU_LONGEST_FRAME, &queue_));
    EXPECT_OK(softdpu_port_set_rss(port_, 1, nullptr, false));
  }
  ~PlainPort() {
    EXPECT_OK(softdpu_port_queue_destroy(queue_));
    EXPECT_OK(softdpu_port_close(port_));
  }
  PlainPort(const PlainPort&) = delete;
  PlainPort& operator=(const PlainPort&) = delete;

  void send(const std::string& bytes) const {
    const softdpu_frame frame{bytes.data(), static_cast<uint32_t>(bytes.size())};
    EXPECT_TRUE(eventually([&] { return softdpu_port_send(port_, &frame, 1) == 1; }));
  }
  /// Empty if none has come.
  std::string poll() {
    if (softdpu_port_queue_receive(queue_, &last, 1) == 0) return "";
    return {static_cast<const char*>(last.data), last.length};
  }
  /// Empty if none comes.
  std::string receive() {
    std::string frame;
    return eventually([&] { return !(frame = poll()).empty(); }) ? frame : "";
  }

  softdpu_frame last{};

 private:
  softdpu_port* port_ = nullptr;
  softdpu_port_queue* queue_ = nullptr;
};

struct PipeRecipe {
  doca_flow_pipe_type type = DOCA_FLOW_PIPE_BASIC;
  doca_flow_match match{};
  std::optional<doca_flow_match> mask{};
  doca_flow_actions actions{};
  std::vector<doca_flow_action_desc> descriptors{};
  doca_flow_monitor monitor{};
  doca_flow_fwd forward = to_port(1), miss{};
  uint32_t size = 0;
  bool is_root = false;
  uint16_t port = 0;
  std::function<void(doca_flow_pipe_cfg*)> more = [](doca_flow_pipe_cfg*) {};
};

/// Flow on two sub-functions, whose representors are the far ends.
class WithFlow : public testing::Test {
 protected:
  struct Told {
    doca_flow_pipe_entry* entry;
    doca_flow_entry_status status;
    doca_flow_entry_op operation;
    void* context;
  };
  static inline thread_local std::vector<Told> told;
  static inline std::function<void()> when_told;
  static inline std::vector<doca_flow_pipe_op> told_of_pipes;

  enum class Sides { dpu, both };

  explicit WithFlow(Sides sides = Sides::dpu) {
    setenv("SOFTDPU_SIDE", sides == Sides::dpu ? "dpu" : "both", 1);
    const uint32_t of_host = sides == Sides::dpu ? 0 : 2;
    for (uint32_t index = 0; index < devices.size(); ++index)
      devices[index] = open_device(of_host + index);
  }
  ~WithFlow() override { doca_flow_destroy(); }

  doca_error_t init(const char* mode, uint32_t resources = 1 << 20) const {
    doca_flow_cfg* cfg = nullptr;
    EXPECT_OK(doca_flow_cfg_create(&cfg));
    EXPECT_OK(doca_flow_cfg_set_pipe_queues(cfg, 4));
    EXPECT_OK(doca_flow_cfg_set_mode_args(cfg, mode));
    EXPECT_OK(doca_flow_cfg_set_nr_counters(cfg, resources));
    EXPECT_OK(doca_flow_cfg_set_nr_meters(cfg, resources));
    for (const auto type : {DOCA_FLOW_SHARED_RESOURCE_METER, DOCA_FLOW_SHARED_RESOURCE_COUNTER,
                            DOCA_FLOW_SHARED_RESOURCE_PSP, DOCA_FLOW_SHARED_RESOURCE_IPSEC_SA,
                            DOCA_FLOW_SHARED_RESOURCE_RSS, DOCA_FLOW_SHARED_RESOURCE_ENCAP,
                            DOCA_FLOW_SHARED_RESOURCE_DECAP})
      EXPECT_OK(doca_flow_cfg_set_nr_shared_resource(cfg, 4, type));
    EXPECT_OK(doca_flow_cfg_set_cb_entry_process(
        cfg, [](doca_flow_pipe_entry* entry, uint16_t, doca_flow_entry_status status,
                doca_flow_entry_op operation, void* context) {
          told.push_back({entry, status, operation, context});
          if (when_told) when_told();
        }));
    EXPECT_OK(doca_flow_cfg_set_cb_pipe_process(
        cfg, [](doca_flow_pipe*, doca_flow_pipe_status, doca_flow_pipe_op operation, void*) {
          told_of_pipes.push_back(operation);
        }));
    before_init(cfg);
    const doca_error_t outcome = doca_flow_init(cfg);
    after_init();
    EXPECT_OK(doca_flow_cfg_destroy(cfg));
    return outcome;
  }

  doca_error_t start_port(uint16_t id, doca_dev* device, doca_dev_rep* representor = nullptr) {
    doca_flow_port_cfg* cfg = nullptr;
    EXPECT_OK(doca_flow_port_cfg_create(&cfg));
    EXPECT_OK(doca_flow_port_cfg_set_port_id(cfg, id));
    EXPECT_OK(doca_flow_port_cfg_set_operation_state(cfg, state));
    EXPECT_OK(device ? doca_flow_port_cfg_set_dev(cfg, device)
                     : doca_flow_port_cfg_set_dev_rep(cfg, representor));
    before_port_start(cfg);
    const doca_error_t outcome = doca_flow_port_start(cfg, &ports.at(id));
    EXPECT_OK(doca_flow_port_cfg_destroy(cfg));
    return outcome;
  }

  void start(bool pairs = true, uint32_t resources = 1 << 20) {
    ASSERT_OK(init("vnf,hws", resources));
    for (const uint16_t id : {0, 1}) {
      ASSERT_OK(start_port(id, devices[2 + id].get()));
      far[id].emplace(nullptr,
                      representor_of(devices[id].get(), id == 0 ? "pf0sf2" : "pf1sf3").get());
    }
    if (!pairs) return;
    ASSERT_OK(doca_flow_port_pair(ports[0], ports[1]));
  }

  doca_error_t try_pipe(PipeRecipe recipe, doca_flow_pipe** pipe) const {
    doca_flow_pipe_cfg* cfg = nullptr;
    doca_flow_action_descs descriptors{static_cast<uint8_t>(recipe.descriptors.size()),
                                       recipe.descriptors.data()};
    EXPECT_OK(doca_flow_pipe_cfg_create(&cfg, ports[recipe.port]));
    EXPECT_OK(doca_flow_pipe_cfg_set_name(cfg, recipe.is_root ? "ROOT" : "PIPE"));
    EXPECT_OK(doca_flow_pipe_cfg_set_is_root(cfg, recipe.is_root));
    EXPECT_OK(doca_flow_pipe_cfg_set_nr_entries(cfg, recipe.size));
    EXPECT_OK(doca_flow_pipe_cfg_set_miss_counter(cfg, true));
    EXPECT_OK(
        doca_flow_pipe_cfg_set_match(cfg, &recipe.match, recipe.mask ? &*recipe.mask : nullptr));
    EXPECT_OK(doca_flow_pipe_cfg_set_monitor(cfg, &recipe.monitor));
    recipe.more(cfg);
    doca_error_t outcome = doca_flow_pipe_cfg_set_type(cfg, recipe.type);
    if (outcome == DOCA_SUCCESS)
      outcome = doca_flow_pipe_cfg_set_actions(cfg, std::array{&recipe.actions}.data(), nullptr,
                                               std::array{&descriptors}.data(), 1);
    if (outcome == DOCA_SUCCESS)
      outcome = doca_flow_pipe_create(cfg, &recipe.forward, &recipe.miss, pipe);
    EXPECT_OK(doca_flow_pipe_cfg_destroy(cfg));
    return outcome;
  }
  doca_flow_pipe* pipe(const PipeRecipe& recipe) const {
    doca_flow_pipe* made = nullptr;
    EXPECT_OK(try_pipe(recipe, &made));
    return made;
  }

  void process(uint16_t port = 0) const {
    EXPECT_OK(doca_flow_entries_process(ports[port], 0, 0, 0));
  }
  doca_flow_pipe_entry* add(doca_flow_pipe* to, const doca_flow_match& match = {},
                            const doca_flow_actions& actions = {},
                            const doca_flow_fwd& forward = {}) const {
    doca_flow_pipe_entry* entry = nullptr;
    EXPECT_OK(doca_flow_pipe_basic_add_entry(0, to, &match, 0, &actions, nullptr, &forward, 0,
                                             nullptr, &entry));
    process();
    return entry;
  }
  /// With one entry.
  doca_flow_pipe* filled(const PipeRecipe& recipe) const {
    doca_flow_pipe* const made = pipe(recipe);
    add(made);
    return made;
  }

  /// Into an ordered list pipe that has one entry, with these elements.
  doca_flow_fwd into_list(std::vector<doca_flow_ordered_list_element> elements,
                          doca_flow_pipe_entry** entry = nullptr) const {
    constexpr uint32_t slot = 7;
    doca_flow_ordered_list list{0, static_cast<uint32_t>(elements.size()), elements.data()};
    doca_flow_pipe* const lists =
        pipe({.type = DOCA_FLOW_PIPE_ORDERED_LIST, .more = [&](doca_flow_pipe_cfg* cfg) {
                EXPECT_OK(doca_flow_pipe_cfg_set_ordered_lists(cfg, std::array{&list}.data(), 1));
              }});
    EXPECT_OK(doca_flow_pipe_ordered_list_add_entry(0, lists, slot, &list, {}, 0, {}, entry));
    process();
    doca_flow_fwd into{DOCA_FLOW_FWD_ORDERED_LIST_PIPE};
    into.ordered_list_pipe = {lists, slot};
    return into;
  }

  /// What comes out of port 1 for these. A marker, which a root of our own forwards, tells when
  /// that is all.
  Frames through(const doca_flow_fwd& first, const Frames& frames) {
    const std::string marker = std::string(12, 2) + "\x88\xb5the end";
    doca_flow_pipe* const root =
        pipe({.type = DOCA_FLOW_PIPE_CONTROL, .forward = {}, .is_root = true});
    const doca_flow_match of_marker{.outer = {.eth = {.type = htons(0x88b5)}}};
    const doca_flow_fwd out = to_port(1);
    EXPECT_OK(doca_flow_pipe_control_add_entry(1, root, &of_marker, {}, {}, {}, {}, {}, {}, 0, &out,
                                               {}, {}));
    EXPECT_OK(
        doca_flow_pipe_control_add_entry(1, root, {}, {}, {}, {}, {}, {}, {}, 1, &first, {}, {}));
    told.resize(told.size() - 2);
    for (const std::string& frame : frames + Frames{marker}) far[0]->send(frame);
    Frames came;
    for (std::string frame; !(frame = far[1]->receive()).empty() && frame != marker;)
      came.push_back(frame);
    doca_flow_pipe_destroy(root);
    return came;
  }
  Frames through(doca_flow_pipe* first, const Frames& frames) {
    return through(to_pipe(first), frames);
  }

  static uint64_t frames_of(doca_flow_pipe_entry* entry) {
    doca_flow_resource_query query{};
    EXPECT_OK(doca_flow_resource_query_entry(entry, &query));
    return query.counter.total_pkts;
  }

  std::function<void(doca_flow_cfg*)> before_init = [](doca_flow_cfg*) {};
  std::function<void()> after_init = [] {};
  std::function<void(doca_flow_port_cfg*)> before_port_start = [](doca_flow_port_cfg*) {};
  doca_flow_port_operation_state state = DOCA_FLOW_PORT_OPERATION_STATE_ACTIVE;
  std::array<Dev, 4> devices;
  std::array<doca_flow_port*, 3> ports{};
  std::array<std::optional<PlainPort>, 2> far;
};

class Flow : public WithFlow {
 protected:
  void SetUp() override { start(); }
};

}  // namespace softdpu::test
