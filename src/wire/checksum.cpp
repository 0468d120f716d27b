// SPDX-License-Identifier: Apache-2.0
#include "wire/checksum.hpp"

#include <netinet/in.h>

#include <algorithm>

namespace softdpu::wire {
namespace {

/// The bytes from `first` up to `end` of a header, as a mask for the word at `offset`.
uint64_t bytes_in_word(unsigned first, unsigned end, unsigned offset) {
  const auto below = [offset](unsigned place) {
    return place <= offset       ? 0
           : place >= offset + 8 ? ~uint64_t{0}
                                 : (uint64_t{1} << 8 * (place - offset)) - 1;
  };
  return below(end) & ~below(first);
}

void put_checksum(uint8_t* field, uint16_t sum, bool is_udp) {
  const uint16_t checksum = is_udp && sum == 0xffff ? sum : static_cast<uint16_t>(~sum);
  std::memcpy(field, &checksum, sizeof checksum);
}

size_t ipv4_header_length(const uint8_t* header) { return size_t{4} * (header[0] & 0xf); }

}  // namespace

uint16_t sum_of(Octets bytes) {
  uint64_t sum = 0;
  uint32_t word = 0;
  for (; bytes.size() >= sizeof word; bytes = bytes.subspan(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    sum += word;
  }
  word = 0;
  std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(&word));
  return fold(sum + word);
}

void mend_checksum(uint8_t* field, uint16_t before, uint16_t after, bool is_udp) {
  uint16_t checksum = 0;
  std::memcpy(&checksum, field, sizeof checksum);
  if (before == after || (is_udp && checksum == 0)) return;
  put_checksum(field, fold(uint64_t{0xffff} - checksum + (0xffff - before) + after), is_udp);
}

Packet::L4Checksum Packet::l4_checksum(Layer layer) {
  const Header tcp = in(layer, Header::tcp), udp = in(layer, Header::udp),
               icmp = in(layer, Header::icmp);
  if (has(tcp)) return {edit(tcp) + 16, tcp};
  if (has(udp)) return {edit(udp) + 6, udp, true};
  if (has(icmp)) return {edit(icmp) + 2, icmp, false, has(in(layer, Header::ipv6))};
  return {};
}

void Packet::store(Header header, unsigned offset, uint64_t mask, uint64_t value) {
  if (!has(header)) return;
  const uint64_t before = word(header, offset), after = (before & ~mask) | (value & mask);
  std::memcpy(edit(header) + offset, &after, sizeof after);
  if (header >= Header::meta) return;
  is_parsed_ = false;

  const bool is_inner = header >= in(Layer::inner, Header::eth) && header < Header::vxlan;
  const Layer layer = is_inner ? Layer::inner : Layer::outer;
  const L4Checksum l4 = l4_checksum(layer);
  uint64_t covered = 0;
  if (header == in(layer, Header::ipv4)) {
    mend_checksum(edit(header) + 10, fold(before & mask), fold(after & mask));
    covered = l4.covers_addresses ? bytes_in_word(12, 20, offset) : 0;
  } else if (header == in(layer, Header::ipv6)) {
    covered = bytes_in_word(8, 40, offset);
  } else if (header >= in(layer, Header::ports) && header <= in(layer, Header::bth)) {
    covered = mask;
  }
  if (l4.field)
    mend_checksum(l4.field, fold(before & mask & covered), fold(after & mask & covered), l4.is_udp);
  if (header >= Header::sample) return refill_checksums_around(place(header));
  if ((is_inner || header >= Header::vxlan) && get16(at(Header::udp) + 6) != 0)
    fill_l4_checksum(Layer::outer);
}

void Packet::refill_checksums_around(uint16_t changed) {
  for (const Layer layer : {Layer::inner, Layer::outer}) {
    const L4Checksum l4 = l4_checksum(layer);
    if (l4.field && place(l4.header) < changed && !(l4.is_udp && get16(l4.field) == 0))
      fill_l4_checksum(layer);
  }
}

Octets Packet::ip_payload(Layer layer, Header header) const {
  const size_t end = start_ + end_of_ip_packet(layer);
  return end > end_ || end < place(header) ? Octets{} : Octets{at(header), end - place(header)};
}

uint16_t Packet::l4_sum(Layer layer, const L4Checksum& checksum) const {
  const Octets covered = ip_payload(layer, checksum.header);
  if (!checksum.covers_addresses) return sum_of(covered);
  const Header ipv4 = in(layer, Header::ipv4);
  const bool is_ipv4 = has(ipv4);
  const Octets addresses =
      is_ipv4 ? Octets{at(ipv4) + 12, 8} : Octets{at(in(layer, Header::ipv6)) + 8, 32};
  const uint8_t protocol = is_ipv4 ? at(ipv4)[9] : *at(in(layer, Header::ipv6_protocol));
  return fold(uint64_t{sum_of(covered)} + sum_of(addresses) + htons(protocol) +
              htons(static_cast<uint16_t>(covered.size())));
}

void Packet::fill_ipv4_checksum(Layer layer) {
  const Header header = in(layer, Header::ipv4);
  if (!has(header) || place(header) + ipv4_header_length(at(header)) > end_) return;
  put16(edit(header) + 10, 0);
  put_checksum(edit(header) + 10, sum_of({at(header), ipv4_header_length(at(header))}), false);
}

void Packet::fill_l4_checksum(Layer layer) {
  const L4Checksum checksum = l4_checksum(layer);
  if (!checksum.field || is_fragment(layer) || ip_payload(layer, checksum.header).empty()) return;
  put16(checksum.field, 0);
  put_checksum(checksum.field, l4_sum(layer, checksum), checksum.is_udp);
}

Checks Packet::check(Layer layer) {
  const Header ipv4 = in(layer, Header::ipv4), ipv6 = in(layer, Header::ipv6);
  Checks found{};
  if (has(ipv4)) {
    const size_t length = ipv4_header_length(at(ipv4));
    found.ipv4_checksum_ok =
        length >= 20 && place(ipv4) + length <= end_ && sum_of({at(ipv4), length}) == 0xffff;
    found.l3_ok = length >= 20 && *at(ipv4) >> 4 == 4 && ip_payload(layer, ipv4).size() >= length;
  } else if (has(ipv6)) {
    found.l3_ok = *at(ipv6) >> 4 == 6 && !ip_payload(layer, ipv6).empty();
  }
  const L4Checksum l4 = l4_checksum(layer);
  if (!l4.field) return found;
  const size_t length = ip_payload(layer, l4.header).size();
  const size_t claimed = l4.header == in(layer, Header::tcp) ? size_t{4} * (at(l4.header)[12] >> 4)
                         : l4.is_udp                         ? get16(at(l4.header) + 4)
                                                             : 8;
  found.l4_checksum_ok =
      length != 0 && ((l4.is_udp && get16(l4.field) == 0) || l4_sum(layer, l4) == 0xffff);
  found.l4_ok = claimed <= length && claimed >= (l4.header == in(layer, Header::tcp) ? 20 : 8);
  return found;
}

void Packet::verify() {
  parse();
  const std::array<Checks, 2> both{check(Layer::outer), check(Layer::inner)};
  std::memcpy(&bytes_[checks_place], &both, sizeof both);
}

}  // namespace softdpu::wire
