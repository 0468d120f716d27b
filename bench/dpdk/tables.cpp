// SPDX-License-Identifier: Apache-2.0
#include "dpdk/tables.hpp"

#include <netinet/in.h>

#include <bit>

namespace softdpu::bench {
namespace {

RTE_ACL_RULE_DEF(AclRule, 5);

}  // namespace

RteLpm::RteLpm(const std::vector<TableRule>& rules) {
  const rte_lpm_config config{.max_rules = 1, .number_tbl8s = 1};
  lpm_.reset(rte_lpm_create("routes", SOCKET_ID_ANY, &config));
  if (!lpm_) fail("cannot make an rte_lpm");
  // rte_lpm_add() searches all earlier rules of that length, so its time grows with their square.
  // This fills the table as it would; no prefix is longer than 24 bits.
  for (size_t index = 0; index < rules.size(); ++index) {
    const TableRule& rule = rules[index];
    const int length = std::popcount(rule.destination_mask());
    for (uint32_t at = rule.first.destination >> 8; at <= rule.last.destination >> 8; ++at) {
      rte_lpm_tbl_entry& entry = lpm_->tbl24[at];
      if (entry.depth > length) continue;
      entry.next_hop = result_of(index);
      entry.depth = length;
      entry.valid = 1;
    }
  }
}

void RteLpm::look_up(std::span<const uint8_t*> frames, uint32_t* results) const {
  std::array<uint32_t, Generator::burst> addresses;
  for (size_t index = 0; index < frames.size(); ++index)
    addresses[index] = ntohl(word_at(frames[index] + Frame::destination_at));
  rte_lpm_lookup_bulk(lpm_.get(), addresses.data(), results, frames.size());
  for (uint32_t& result : std::span(results, frames.size()))
    result = result & RTE_LPM_LOOKUP_SUCCESS ? result & 0xffffff : 0;
}

RteAcl::RteAcl(const std::vector<TableRule>& rules) {
  const rte_acl_param size{"rules", SOCKET_ID_ANY, sizeof(AclRule),
                           static_cast<uint32_t>(rules.size())};
  acl_.reset(rte_acl_create(&size));
  if (!acl_) fail("cannot make an rte_acl");
  for (size_t index = 0; index < rules.size(); ++index) {
    const TableRule& rule = rules[index];
    const auto length = [](uint32_t mask) { return static_cast<uint32_t>(std::popcount(mask)); };
    const AclRule added{
        {1, static_cast<int32_t>(rules.size() - index), result_of(index)},
        {{{.u8 = rule.first.protocol}, {.u8 = UINT8_MAX}},
         {{.u32 = rule.first.source}, {.u32 = length(rule.source_mask())}},
         {{.u32 = rule.first.destination}, {.u32 = length(rule.destination_mask())}},
         {{.u16 = rule.first.source_port}, {.u16 = rule.last.source_port}},
         {{.u16 = rule.first.destination_port}, {.u16 = rule.last.destination_port}}}};
    if (rte_acl_add_rules(acl_.get(), reinterpret_cast<const rte_acl_rule*>(&added), 1) != 0)
      fail("rte_acl refused a rule");
  }
  const rte_acl_config fields{1,
                              5,
                              {{RTE_ACL_FIELD_TYPE_BITMASK, 1, 0, 0, Frame::protocol_at},
                               {RTE_ACL_FIELD_TYPE_MASK, 4, 1, 1, Frame::source_at},
                               {RTE_ACL_FIELD_TYPE_MASK, 4, 2, 2, Frame::destination_at},
                               {RTE_ACL_FIELD_TYPE_RANGE, 2, 3, 3, Frame::ports_at},
                               {RTE_ACL_FIELD_TYPE_RANGE, 2, 4, 3, Frame::ports_at + 2}}};
  if (rte_acl_build(acl_.get(), &fields) != 0) fail("rte_acl cannot build its tries");
}

void RteAcl::look_up(std::span<const uint8_t*> frames, uint32_t* results) const {
  rte_acl_classify(acl_.get(), frames.data(), results, frames.size(), 1);
}

}  // namespace softdpu::bench
