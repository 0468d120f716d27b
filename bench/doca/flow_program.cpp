// SPDX-License-Identifier: Apache-2.0
#include "doca/flow_program.hpp"

#include <netinet/in.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "flow/frame.hpp"

namespace softdpu::bench {
namespace {

constexpr size_t entries_in_batch = 64;
constexpr uint16_t ct_queue = 1;

doca_dev* open_interface(const std::string& interface) {
  doca_devinfo** list = nullptr;
  uint32_t count = 0;
  MUST(doca_devinfo_create_list(&list, &count));
  doca_devinfo** const found = std::find_if(list, list + count, [&](const doca_devinfo* device) {
    std::array<char, DOCA_DEVINFO_IFACE_NAME_SIZE> name{};
    MUST(doca_devinfo_get_iface_name(device, name.data(), name.size()));
    return name.data() == interface;
  });
  if (found == list + count) fail("there is no device " + interface);
  doca_dev* device = nullptr;
  MUST(doca_dev_open(*found, &device));
  MUST(doca_devinfo_destroy_list(list));
  return device;
}

void count_completion(doca_flow_pipe_entry*, uint16_t, doca_flow_entry_status status,
                      doca_flow_entry_op, void* completed) {
  if (status != DOCA_FLOW_ENTRY_STATUS_SUCCESS) fail("an entry was refused");
  ++*static_cast<size_t*>(completed);
}

void set_tuple(doca_flow_header_format& header, const FiveTuple& tuple) {
  header.ip4.src_ip = htonl(tuple.source);
  header.ip4.dst_ip = htonl(tuple.destination);
  header.transport = {htons(tuple.source_port), htons(tuple.destination_port)};
}

}  // namespace

FlowProgram::FlowProgram(Table table, size_t entries)
    : table_(table), rules_(make_rules(table, entries)), entries_(rules_.size()) {
  setenv("SOFTDPU_SIDE", "dpu", 1);
  Owned<doca_flow_cfg, doca_flow_cfg_destroy> cfg;
  MUST(doca_flow_cfg_create(Into(cfg)));
  MUST(doca_flow_cfg_set_pipe_queues(cfg.get(), 1));
  MUST(doca_flow_cfg_set_mode_args(cfg.get(), "vnf,hws"));
  MUST(doca_flow_cfg_set_nr_counters(cfg.get(), rules_.size()));
  MUST(doca_flow_cfg_set_cb_entry_process(cfg.get(), count_completion));
  MUST(doca_flow_cfg_set_nr_shared_resource(cfg.get(), 1, DOCA_FLOW_SHARED_RESOURCE_IPSEC_SA));
  MUST(doca_flow_init(cfg.get()));
  Owned<doca_flow_ct_cfg, doca_flow_ct_cfg_destroy> ct;
  MUST(doca_flow_ct_cfg_create(Into(ct)));
  MUST(doca_flow_ct_cfg_set_connections(ct.get(), rules_.size(), 0, 0));
  MUST(doca_flow_ct_init(ct.get()));
  for (const uint16_t id : {0, 1}) {
    devices_[id].reset(open_interface("p" + std::to_string(id)));
    Owned<doca_flow_port_cfg, doca_flow_port_cfg_destroy> port;
    MUST(doca_flow_port_cfg_create(Into(port)));
    MUST(doca_flow_port_cfg_set_port_id(port.get(), id));
    MUST(doca_flow_port_cfg_set_dev(port.get(), devices_[id].get()));
    MUST(doca_flow_port_cfg_set_actions_mem_size(port.get(), 1U << 29));
    MUST(doca_flow_port_start(port.get(), &ports_[id]));
  }
  MUST(doca_flow_port_pair(ports_[0], ports_[1]));
}

FlowProgram::~FlowProgram() {
  for (const uint16_t id : {1, 0}) MUST(doca_flow_port_stop(ports_[id]));
  doca_flow_ct_destroy();
  doca_flow_destroy();
}

doca_flow_pipe* FlowProgram::create_pipe(doca_flow_pipe_type type, bool is_root,
                                         const doca_flow_match& match, doca_flow_actions* actions,
                                         const doca_flow_fwd& forward) const {
  Owned<doca_flow_pipe_cfg, doca_flow_pipe_cfg_destroy> cfg;
  MUST(doca_flow_pipe_cfg_create(Into(cfg), ports_[0]));
  MUST(doca_flow_pipe_cfg_set_name(cfg.get(), is_root ? "ROOT" : "TABLE"));
  MUST(doca_flow_pipe_cfg_set_type(cfg.get(), type));
  MUST(doca_flow_pipe_cfg_set_is_root(cfg.get(), is_root));
  MUST(doca_flow_pipe_cfg_set_nr_entries(cfg.get(), actions ? rules_.size() : 1));
  MUST(doca_flow_pipe_cfg_set_match(cfg.get(), &match, nullptr));
  if (actions) MUST(doca_flow_pipe_cfg_set_actions(cfg.get(), &actions, nullptr, nullptr, 1));
  const doca_flow_monitor counted{.counter_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED};
  if (table_ == Table::exact) MUST(doca_flow_pipe_cfg_set_monitor(cfg.get(), &counted));
  const doca_flow_fwd drop{DOCA_FLOW_FWD_DROP};
  doca_flow_pipe* pipe = nullptr;
  MUST(doca_flow_pipe_create(cfg.get(), &forward, &drop, &pipe));
  return pipe;
}

void FlowProgram::make_encrypting_pipe(std::array<uint32_t, 8> key) {
  doca_flow_shared_resource_cfg association{};
  association.ipsec_sa_cfg = {.key_cfg = {DOCA_FLOW_CRYPTO_KEY_256, key.data()},
                              .icv_len = DOCA_FLOW_CRYPTO_ICV_LENGTH_16};
  MUST(doca_flow_shared_resource_set_cfg(DOCA_FLOW_SHARED_RESOURCE_IPSEC_SA, 0, &association));
  actions_.has_crypto_encap = true;
  actions_.crypto_encap = {
      DOCA_FLOW_CRYPTO_REFORMAT_ENCAP, DOCA_FLOW_CRYPTO_HEADER_ESP_OVER_IPV4, 16, 16, {1}};
  actions_.crypto = {DOCA_FLOW_CRYPTO_ACTION_ENCRYPT, DOCA_FLOW_CRYPTO_RESOURCE_IPSEC_SA, {{true}}};
  doca_flow_fwd forward{DOCA_FLOW_FWD_PORT};
  forward.port_id = 1;
  pipe_ = create_pipe(DOCA_FLOW_PIPE_BASIC, true, {}, &actions_, forward);
}

void FlowProgram::make_pipe() {
  for (doca_flow_pipe* old : {root_, pipe_}) {
    if (old) doca_flow_pipe_destroy(old);
  }
  doca_flow_fwd forward{DOCA_FLOW_FWD_PORT};
  forward.port_id = 1;
  if (table_ == Table::none) {
    pipe_ = create_pipe(DOCA_FLOW_PIPE_BASIC, true, {}, nullptr, forward);
    return;
  }

  const doca_flow_match ipv4{.parser_meta = {.outer_l3_type = DOCA_FLOW_L3_META_IPV4}};
  match_ = table_ == Table::exact ? ipv4 : doca_flow_match{};
  match_.outer.l3_type = DOCA_FLOW_L3_TYPE_IP4;
  if (table_ != Table::lpm) match_.outer.l4_type_ext = DOCA_FLOW_L4_TYPE_EXT_TCP;
  mask_ = match_;
  set_tuple(match_.outer, table_ == Table::lpm
                              ? FiveTuple{.destination = UINT32_MAX}
                              : FiveTuple{UINT32_MAX, UINT32_MAX, UINT16_MAX, UINT16_MAX});
  if (table_ == Table::exact) {
    match_.outer.ip4.next_proto = UINT8_MAX;
    actions_.outer.l3_type = DOCA_FLOW_L3_TYPE_IP4;
    actions_.outer.ip4.src_ip = UINT32_MAX;
    pipe_ = create_pipe(DOCA_FLOW_PIPE_BASIC, true, match_, &actions_, forward);
    return;
  }

  std::ranges::fill(actions_.outer.eth.dst_mac, UINT8_MAX);
  pipe_ = table_ == Table::ct
              ? create_pipe(DOCA_FLOW_PIPE_CT, false, {}, nullptr, forward)
              : create_pipe(table_ == Table::lpm ? DOCA_FLOW_PIPE_LPM : DOCA_FLOW_PIPE_ACL, false,
                            match_, &actions_, forward);
  actions_.outer.eth = {.dst_mac = {2}};
  forward = {DOCA_FLOW_FWD_PIPE};
  forward.next_pipe = pipe_;
  root_ = create_pipe(DOCA_FLOW_PIPE_BASIC, true, ipv4, nullptr, forward);
  MUST(doca_flow_pipe_basic_add_entry(0, root_, nullptr, 0, nullptr, nullptr, nullptr,
                                      DOCA_FLOW_ENTRY_FLAGS_NO_WAIT, &completed_, nullptr));
  process(1);
}

void FlowProgram::add_connection(size_t index, bool waits) {
  const FiveTuple& tuple = rules_[index].first;
  doca_flow_ct_match match{};
  match.ipv4 = {{htons(tuple.source_port), htons(tuple.destination_port)},
                htonl(tuple.source),
                htonl(tuple.destination),
                0,
                tuple.protocol};
  MUST(doca_flow_ct_entry_prepare(ct_queue, pipe_, DOCA_FLOW_CT_ENTRY_FLAGS_ALLOC_ON_MISS, &match,
                                  0, nullptr, 0, &entries_[index], nullptr));
  const uint32_t flags = DOCA_FLOW_CT_ENTRY_FLAGS_DIR_ORIGIN | DOCA_FLOW_CT_ENTRY_FLAGS_DIR_REPLY |
                         DOCA_FLOW_CT_ENTRY_FLAGS_COUNTER_ORIGIN |
                         DOCA_FLOW_CT_ENTRY_FLAGS_COUNTER_REPLY |
                         (waits ? 0 : DOCA_FLOW_CT_ENTRY_FLAGS_NO_WAIT);
  constexpr uint32_t timeout = 3600;
  MUST(doca_flow_ct_add_entry(ct_queue, pipe_, flags, &match, nullptr, nullptr, nullptr, 0, 0,
                              timeout, &completed_, entries_[index]));
}

void FlowProgram::add_entry(size_t index, uint32_t flags) {
  if (table_ == Table::ct) return add_connection(index, flags != DOCA_FLOW_ENTRY_FLAGS_NO_WAIT);
  const TableRule& rule = rules_[index];
  doca_flow_pipe_entry** const entry = &entries_[index];
  const uint32_t result = htonl(result_of(index));
  if (table_ == Table::none) {
    MUST(doca_flow_pipe_basic_add_entry(0, pipe_, nullptr, 0, nullptr, nullptr, nullptr, flags,
                                        &completed_, entry));
    return;
  }
  if (table_ == Table::exact) {
    set_tuple(match_.outer, rule.first);
    match_.outer.ip4.next_proto = rule.first.protocol;
    actions_.outer.ip4.src_ip = result;
    MUST(doca_flow_pipe_basic_add_entry(0, pipe_, &match_, 0, &actions_, nullptr, nullptr, flags,
                                        &completed_, entry));
    return;
  }

  std::memcpy(&actions_.outer.eth.dst_mac[Frame::next_hop_at], &result, sizeof result);
  // An ACL's port mask is the top of a range, and 0 for any port.
  const auto top = [](uint16_t first, uint16_t last) { return first == 0 ? first : last; };
  set_tuple(match_.outer, rule.first);
  set_tuple(mask_.outer, {rule.source_mask(), rule.destination_mask(),
                          top(rule.first.source_port, rule.last.source_port),
                          top(rule.first.destination_port, rule.last.destination_port)});
  if (table_ == Table::lpm) {
    MUST(doca_flow_pipe_lpm_add_entry(0, pipe_, &match_, &mask_, 0, &actions_, nullptr, nullptr,
                                      flags, &completed_, entry));
    return;
  }
  match_.outer.l4_type_ext = mask_.outer.l4_type_ext =
      rule.first.protocol == IPPROTO_TCP ? DOCA_FLOW_L4_TYPE_EXT_TCP : DOCA_FLOW_L4_TYPE_EXT_UDP;
  MUST(doca_flow_pipe_acl_add_entry(0, pipe_, &match_, &mask_, 0, &actions_, index, nullptr, flags,
                                    &completed_, entry));
}

void FlowProgram::add_entries() {
  for (size_t first = 0; first < rules_.size(); first += entries_in_batch) {
    const size_t last = std::min(first + entries_in_batch, rules_.size()) - 1;
    for (size_t index = first; index < last; ++index)
      add_entry(index, DOCA_FLOW_ENTRY_FLAGS_WAIT_FOR_BATCH);
    add_entry(last, DOCA_FLOW_ENTRY_FLAGS_NO_WAIT);
    process(last + 1 - first);
  }
}

void FlowProgram::process(size_t count) {
  constexpr uint64_t patience_in_microseconds = 10'000'000;
  MUST(doca_flow_entries_process(ports_[0], 0, patience_in_microseconds, count));
  if (table_ == Table::ct) MUST(doca_flow_ct_entries_process(ports_[0], ct_queue, 0, 0, nullptr));
  if (std::exchange(completed_, 0) != count) fail("a batch of entries did not complete");
}

void FlowProgram::check_counters(uint64_t frames) const {
  const uint64_t rounds = frames / entries_.size();
  uint64_t counted = 0;
  for (doca_flow_pipe_entry* entry : entries_) {
    doca_flow_resource_query query{};
    MUST(table_ == Table::ct
             ? doca_flow_ct_query_entry(ct_queue, pipe_, 0, entry, &query, nullptr, nullptr)
             : doca_flow_resource_query_entry(entry, &query));
    const uint64_t hits = query.counter.total_pkts;
    if (hits < rounds || hits > rounds + 1 || query.counter.total_bytes != hits * Frame::size)
      fail("an entry counted " + std::to_string(hits) + " frames, not " + std::to_string(rounds));
    counted += hits;
  }
  if (counted != frames)
    fail(std::to_string(counted) + " of " + std::to_string(frames) + " frames were counted");
}

}  // namespace softdpu::bench
