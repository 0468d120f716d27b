// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/address_handle.hpp"

#include <arpa/inet.h>
#include <netinet/ip.h>

#include <bit>
#include <numeric>

namespace softdpu::verbs::device {
namespace {

constexpr uint8_t infiniband_transport = 0x1b;  // as a GRH's next header

/// Over IPv4, the GRH's place holds the IP header in its second half.
struct Ipv4Grh {
  alignas(ibv_grh) std::array<uint8_t, 20> unused;
  iphdr ip;
};

uint16_t checksum_of(const iphdr& header) {
  const auto words = std::bit_cast<std::array<uint16_t, sizeof header / 2>>(header);
  return ~(1 + (std::accumulate(words.begin(), words.end(), 0U) - 1) % 0xffff);
}

uint32_t ipv4_in(const Gid& gid) { return std::bit_cast<std::array<uint32_t, 4>>(gid)[3]; }

ibv_gid gid_for(uint32_t ipv4) {
  return std::bit_cast<ibv_gid>(std::array<uint32_t, 4>{0, 0, htonl(0xffff), ipv4});
}

DatagramPath checked_path(const ibv_ah_attr& attributes) {
  check_path(attributes);
  const ibv_global_route& route = attributes.grh;
  const Gid destination = std::to_array(route.dgid.raw);
  const std::optional<DeviceInfo> owner = profile().owner_of(destination);
  return {destination,         route.flow_label & 0xfffff,
          route.sgid_index,    route.hop_limit,
          route.traffic_class, owner ? std::optional(owner->node) : std::nullopt};
}

}  // namespace

ibv_grh DatagramPath::grh(const DeviceInfo& source, uint32_t length) const {
  constexpr uint32_t udp = 8, transport = 12, datagram = 8, crc = 4;
  const uint32_t following =
      (is_roce_v2() ? udp : 0) + transport + datagram + (length + 3) / 4 * 4 + crc;
  if (!is_ipv4()) {
    return {.version_tclass_flow = htonl(6U << 28 | traffic_class << 20 | flow_label),
            .paylen = htons(following),
            .next_hdr = is_roce_v2() ? uint8_t{IPPROTO_UDP} : infiniband_transport,
            .hop_limit = hop_limit,
            .sgid = std::bit_cast<ibv_gid>(source.gid(gid_index)),
            .dgid = std::bit_cast<ibv_gid>(destination)};
  }
  iphdr ip{.ihl = sizeof ip / 4,
           .version = 4,
           .tos = traffic_class,
           .tot_len = htons(sizeof ip + following),
           .frag_off = htons(IP_DF),
           .ttl = hop_limit,
           .protocol = IPPROTO_UDP,
           .saddr = std::bit_cast<uint32_t>(source.ipv4()),
           .daddr = ipv4_in(destination)};
  ip.check = checksum_of(ip);
  return std::bit_cast<ibv_grh>(Ipv4Grh{.ip = ip});
}

uint8_t DatagramPath::packet_type() const {
  constexpr uint8_t over_ipv6 = 1, over_ipv4 = 2, has_udp = 8;
  return is_roce_v2() ? has_udp | (is_ipv4() ? over_ipv4 : over_ipv6) : 0;
}

AddressHandle::AddressHandle(Pd& pd, const ibv_ah_attr& attributes)
    : ibv_ah{pd.context, &pd, 0},
      path(checked_path(attributes)),
      uses_pd(&pd.users, "an address handle") {}

ibv_ah_attr path_to_sender(const DeviceInfo& device, uint8_t port, const ibv_wc& completion,
                           const ibv_grh* grh) {
  if (!grh || !(completion.wc_flags & IBV_WC_GRH))
    refuse(EINVAL, rules::verbs_sender_is_known, "the completion has no GRH");
  Ipv4Grh over_ipv4{};
  std::memcpy(&over_ipv4, grh, sizeof over_ipv4);  // programs pass any address
  const auto plain = std::bit_cast<ibv_grh>(over_ipv4);
  const iphdr& ip = over_ipv4.ip;
  const uint32_t first_word = ntohl(plain.version_tclass_flow);
  const bool is_ipv4 = first_word >> 28 != 6;

  ibv_ah_attr path{.sl = completion.sl, .is_global = 1, .port_num = port};
  path.grh = is_ipv4 ? ibv_global_route{gid_for(ip.saddr), 0, 0, ip.ttl, ip.tos}
                     : ibv_global_route{plain.sgid, first_word & 0xfffff, 0, plain.hop_limit,
                                        static_cast<uint8_t>(first_word >> 20)};
  const Gid own = std::bit_cast<Gid>(is_ipv4 ? gid_for(ip.daddr) : plain.dgid);
  if (!is_gid_of(device, own)) {
    refuse(EINVAL, rules::verbs_sender_is_known, "the GRH is addressed to {}, and not to {}",
           gid_text(own), device.name);
  }
  const bool is_roce_v2 = is_ipv4 || plain.next_hdr == IPPROTO_UDP;
  path.grh.sgid_index = (protocol::is_mapped_ipv4(own) ? 2 : 0) + is_roce_v2;
  return path;
}

}  // namespace softdpu::verbs::device
