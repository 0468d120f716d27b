// SPDX-License-Identifier: Apache-2.0
#include "wire/rss.hpp"

#include <bit>

namespace softdpu::wire {
namespace {

class Toeplitz {
 public:
  explicit Toeplitz(const RssKey& key) : key_(key) {}

  /// At most 36 bytes in all.
  void add(const uint8_t* bytes, size_t count) {
    for (; count != 0; --count, ++done_) {
      const uint64_t window = uint64_t{get32(&key_[done_])} << 8 | key_[done_ + 4];
      for (unsigned bits = *bytes++; bits != 0; bits &= bits - 1)
        hash_ ^= static_cast<uint32_t>(window >> (std::countr_zero(bits) + 1));
    }
  }

  /// A source of `size` bytes, and the destination that follows it.
  void add_ends(const uint8_t* source, size_t size, Rss::Ends ends, bool is_symmetric) {
    const uint8_t* destination = source + size;
    if (is_symmetric && ends == Rss::both && std::memcmp(source, destination, size) > 0)
      std::swap(source, destination);
    if (ends & Rss::source) add(source, size);
    if (ends & Rss::destination) add(destination, size);
  }

  uint32_t hash() const { return hash_; }

 private:
  const RssKey& key_;
  size_t done_ = 0;
  uint32_t hash_ = 0;
};

}  // namespace

uint32_t Rss::hash_of(const Packet& packet) const {
  const bool has_inner =
      packet.has(in(Layer::inner, Header::ipv4)) || packet.has(in(Layer::inner, Header::ipv6));
  const Layer used = has_inner ? layer : Layer::outer;
  Toeplitz toeplitz(key);
  const auto add = [&](Header header, size_t offset, size_t size, Ends ends) {
    if (packet.has(in(used, header)))
      toeplitz.add_ends(packet.at(in(used, header)) + offset, size, ends, is_symmetric);
  };
  add(Header::ipv4, 12, 4, ipv4);
  add(Header::ipv6, 8, 16, ipv6);
  // All the fragments of a packet go to one queue.
  if (packet.is_fragment(used)) return toeplitz.hash();
  add(Header::udp, 0, 2, udp);
  add(Header::tcp, 0, 2, tcp);
  if (esp && packet.has(Header::esp)) toeplitz.add(packet.at(Header::esp), 4);
  return toeplitz.hash();
}

}  // namespace softdpu::wire
