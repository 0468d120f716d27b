// SPDX-License-Identifier: Apache-2.0
#include "wire/packet.hpp"

#include <netinet/in.h>

#include "base/os/clocks.hpp"

namespace softdpu::wire {

void Packet::copy(const Packet& other) {
  load(other.frame());
  std::memcpy(&bytes_[meta_place], &other.bytes_[meta_place], blocks_end - meta_place);
  custom_headers_ = other.custom_headers_;
}

bool Packet::resize(size_t length) {
  if (length > longest_frame) return false;
  is_parsed_ = false;
  if (start_ + length > usual_start + longest_frame) {
    std::memmove(&bytes_[usual_start], data(), size());
    start_ = usual_start;
  }
  end_ = static_cast<uint16_t>(start_ + length);
  return true;
}

void Packet::read_clock() {
  constexpr std::chrono::seconds second(1);
  const std::chrono::nanoseconds now = time_on(CLOCK_REALTIME);
  places_[static_cast<size_t>(Header::time)] = time_place;
  put32(&bytes_[time_place], now / second);
  put32(&bytes_[time_place + 4], (now % second).count());
}

size_t Packet::end_of_ip_header(Layer layer) const {
  const Header ipv4 = in(layer, Header::ipv4), ipv6 = in(layer, Header::ipv6),
               last = in(layer, Header::ipv6_protocol);
  if (has(ipv4)) return offset_of(ipv4) + size_t{4} * (*at(ipv4) & 0xf);
  size_t end = offset_of(ipv6) + 40;
  for (uint8_t type = at(ipv6)[6]; end <= offset_of(last);) {
    const uint8_t* const extension = frame().data() + end;
    end += type == IPPROTO_FRAGMENT ? 8 : size_t{8} * (extension[1] + 1);
    type = *extension;
  }
  return end;
}

size_t Packet::end_of_ip_packet(Layer layer) const {
  const Header ipv4 = in(layer, Header::ipv4), ipv6 = in(layer, Header::ipv6);
  return has(ipv4) ? offset_of(ipv4) + get16(at(ipv4) + 2)
                   : offset_of(ipv6) + 40 + get16(at(ipv6) + 4);
}

uint8_t* Packet::splice(size_t offset, size_t removed, size_t added) {
  const size_t kept = size() - offset - removed, length = offset + added + kept;
  if (length > longest_frame) return nullptr;
  is_parsed_ = false;
  if (end_ < blocks_end + length) {  // the room in front is used up
    const auto later = static_cast<uint16_t>(usual_start + length - end_);
    std::memmove(data() + later, data(), size());
    start_ += later;
    end_ += later;
  }
  std::memmove(&bytes_[end_ - length], data(), offset);
  start_ = static_cast<uint16_t>(end_ - length);
  return data() + offset;
}

}  // namespace softdpu::wire
