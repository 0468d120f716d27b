// SPDX-License-Identifier: Apache-2.0
// What programs rely on, though only a card's behaviour promises it.

#include <cstring>
#include <set>

#include "fixture.hpp"

namespace softdpu::test {
namespace {

TEST_F(Flow, PipesAndEntriesPointAtBytesThatTellThemApart) {
  std::set<uint64_t> ids;
  const auto add_id = [&ids](const void* handle) {
    uint64_t id = 0;
    std::memcpy(&id, handle, sizeof id);
    ids.insert(id);
  };
  doca_flow_pipe* const by_source = pipe({.match = {.outer = ipv4(UINT32_MAX, 0)}});
  doca_flow_pipe_entry* entry = nullptr;
  add_id(by_source);
  add_id(filled({}));
  for (uint32_t source = 1; source <= 10; ++source)
    add_id(entry = add(by_source, {.outer = ipv4(source, 0)}));
  EXPECT_EQ(ids.size(), 12U);

  const auto remove = [](void* handle) {
    return doca_flow_pipe_remove_entry(0, 0, static_cast<doca_flow_pipe_entry*>(handle));
  };
  EXPECT_REFUSED(remove(&ids), DOCA_ERROR_INVALID_VALUE, "handle.unknown");
  EXPECT_REFUSED(remove(by_source), DOCA_ERROR_INVALID_VALUE, "handle.wrong-type");
  EXPECT_OK(remove(entry));
  process();
  EXPECT_REFUSED(remove(entry), DOCA_ERROR_INVALID_VALUE, "handle.destroyed");
}

TEST_F(Flow, TheTtlAndTheProtocolMatchInEitherVersionOfIp) {
  const auto over_ipv6 = [](uint8_t hop_limit, uint8_t protocol) {
    return std::string(12, 2) + big_endian(0x86dd, 2) + big_endian(0x60000000, 4) +
           big_endian(20 << 16 | protocol << 8 | hop_limit, 4) + std::string(32 + 20, 1);
  };
  const Frames wanted{Tuple{.ttl = 9}.frame(), over_ipv6(9, IPPROTO_UDP)},
      others{Tuple{}.frame(), Tuple{.is_tcp = true, .ttl = 9}.frame(), over_ipv6(64, IPPROTO_UDP),
             over_ipv6(9, IPPROTO_TCP)};
  doca_flow_match as_ipv4{.outer = {.l3_type = DOCA_FLOW_L3_TYPE_IP4}},
      as_ipv6{.outer = {.l3_type = DOCA_FLOW_L3_TYPE_IP6}};
  as_ipv4.outer.ip4.ttl = as_ipv6.outer.ip6.hop_limit = 9;
  as_ipv4.outer.ip4.next_proto = as_ipv6.outer.ip6.next_proto = IPPROTO_UDP;

  EXPECT_EQ(through(filled({.match = as_ipv4}), others + wanted), wanted);
  EXPECT_EQ(through(filled({.match = as_ipv6}), others + wanted), wanted);
}

}  // namespace
}  // namespace softdpu::test
