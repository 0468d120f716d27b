// SPDX-License-Identifier: Apache-2.0
#include "flow/frame.hpp"

#include <netinet/in.h>

namespace softdpu::bench {
namespace {

Frame build_frame(const Lookup& lookup, uint32_t next_hop, uint32_t place) {
  Frame frame{};
  const auto put = [&](size_t at, size_t size, uint64_t value) {
    for (; size-- > 0; value >>= 8) frame.bytes[at + size] = static_cast<uint8_t>(value);
  };
  const auto checksum = [&](size_t from, size_t to, uint32_t sum) {
    for (size_t at = from; at < to; at += 2) sum += frame.bytes[at] << 8 | frame.bytes[at + 1];
    return (0xffff - sum % 0xffff) % 0xffff;
  };
  constexpr size_t ip_at = 14, l4_at = Frame::ports_at, l4_size = Frame::size - l4_at;
  const FiveTuple& tuple = lookup.tuple;

  put(0, 6, 0x020000000000 | next_hop);
  put(6, 6, 0x060000000001);
  put(12, 2, 0x0800);
  put(ip_at, 4, 0x45000000 | (Frame::size - ip_at));
  put(ip_at + 8, 1, 64);
  put(Frame::protocol_at, 1, tuple.protocol);
  put(Frame::source_at, 4, tuple.source);
  put(Frame::destination_at, 4, tuple.destination);
  put(ip_at + 10, 2, checksum(ip_at, l4_at, 0));
  put(l4_at, 2, tuple.source_port);
  put(l4_at + 2, 2, tuple.destination_port);
  put(Frame::place_at, 4, place);
  put(Frame::result_at, 4, lookup.result);

  const bool is_tcp = tuple.protocol == IPPROTO_TCP;
  is_tcp ? put(l4_at + 12, 4, 0x5010ffff) : put(l4_at + 4, 2, l4_size);
  const uint32_t sum = checksum(Frame::source_at, Frame::size, tuple.protocol + l4_size);
  is_tcp ? put(l4_at + 16, 2, sum) : put(l4_at + 6, 2, sum == 0 ? 0xffff : sum);
  return frame;
}

}  // namespace

Frame Frame::before(Table table, const Lookup& lookup, uint32_t place) {
  return build_frame(lookup, table == Table::none || table == Table::ct ? lookup.result : 0, place);
}

Frame Frame::after(Table table, Lookup lookup, uint32_t place) {
  if (table == Table::exact) lookup.tuple.source = lookup.result;
  return build_frame(lookup, table == Table::exact ? 0 : lookup.result, place);
}

}  // namespace softdpu::bench
