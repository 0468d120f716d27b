// SPDX-License-Identifier: Apache-2.0
// Finds the fields of the headers that a program has described.

#include "wire/packet.hpp"

namespace softdpu::wire {
namespace {

using After = CustomHeader::Arc::After;

/// Empty if `bytes` end before the number does.
std::optional<uint32_t> sampled_number(Octets bytes, const CustomHeader::Number& number) {
  const size_t end = size_t{number.offset} + number.length;
  if (end > 8 * bytes.size()) return std::nullopt;
  uint32_t value = 0;
  for (size_t bit = number.offset; bit < end; ++bit)
    value = value << 1 | (bytes[bit / 8] >> (7 - bit % 8) & 1);
  return value;
}

/// The header or option that `bytes` start with; empty unless they have all of it.
Octets measured(Octets bytes, const CustomHeader::Length& length) {
  const std::optional<uint32_t> units = sampled_number(bytes, length.field);
  const uint64_t size = length.fixed / 8 + uint64_t{units.value_or(0)} * length.multiplier;
  return units && size <= bytes.size() ? bytes.first(size) : Octets{};
}

Octets option_in(Octets bytes, const CustomHeader& header, uint32_t type) {
  Octets rest = bytes.subspan(std::min<size_t>(header.options_offset / 8, bytes.size()));
  for (Octets option; !(option = measured(rest, header.option_length)).empty();
       rest = rest.subspan(option.size())) {
    if (sampled_number(option, header.option_type) == type) return option;
  }
  return {};
}

/// The offset of what follows the arc's header, if the frame takes that arc.
std::optional<size_t> end_of_arc(const Packet& packet, Layer layer, const CustomHeader::Arc& arc) {
  if (arc.after == After::ethernet) {
    const Header type = in(layer, Header::eth_type);
    if (!packet.has(type) || get16(packet.at(type)) != arc.value) return std::nullopt;
    return packet.offset_of(type) + 2;
  }
  if (arc.after == After::udp || arc.after == After::tcp) {
    const Header l4 = in(layer, arc.after == After::udp ? Header::udp : Header::tcp);
    if (!packet.has(l4) || get16(packet.at(l4) + 2) != arc.value) return std::nullopt;
    return packet.offset_of(l4) + (arc.after == After::udp ? 8 : 4 * (packet.at(l4)[12] >> 4));
  }
  const Header ip = in(layer, arc.after == After::ip     ? Header::ip_protocol
                              : arc.after == After::ipv4 ? Header::ipv4
                                                         : Header::ipv6);
  if (!packet.has(ip) || packet.is_fragment(layer) ||
      *packet.at(in(layer, Header::ip_protocol)) != arc.value)
    return std::nullopt;
  return packet.end_of_ip_header(layer);
}

}  // namespace

void Packet::find_samples() {
  places_[static_cast<size_t>(Header::sampled)] = sampled_place;
  clear<sampler_count>(&bytes_[sampled_place]);
  for (const Layer layer : {Layer::outer, Layer::inner}) {
    const auto other =
        layer == Layer::outer ? CustomHeader::Layers::inner : CustomHeader::Layers::outer;
    for (const CustomHeader& header : *custom_headers_) {
      std::optional<size_t> start;
      for (const CustomHeader::Arc& arc : header.arcs)
        start = start ? start : end_of_arc(*this, layer, arc);
      if (!start || *start > size()) continue;
      const Octets whole = measured(frame().subspan(*start), header.length);
      for (const CustomHeader::Sampler& sampler : header.samplers) {
        const Octets part =
            sampler.option_type ? option_in(whole, header, *sampler.option_type) : whole;
        if (sampler.layers == other || has(Header::sample + sampler.slot) ||
            size_t{sampler.offset} + sampler.length > 8 * part.size())
          continue;
        places_[static_cast<size_t>(Header::sample + sampler.slot)] =
            static_cast<uint16_t>(part.data() - bytes_.data() + sampler.start() / 8);
        bytes_[sampled_place + sampler.slot] = 1;
      }
    }
  }
}

}  // namespace softdpu::wire
