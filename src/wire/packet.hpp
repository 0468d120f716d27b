// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstring>
#include <span>

#include "wire/custom_headers.hpp"

namespace softdpu::wire {

using Octets = std::span<const uint8_t>;

/// In bytes, without the FCS.
inline constexpr size_t shortest_frame = 14, longest_frame = 16384;

inline uint16_t get16(const uint8_t* at) { return static_cast<uint16_t>(at[0] << 8 | at[1]); }
inline uint32_t get32(const uint8_t* at) { return uint32_t{get16(at)} << 16 | get16(at + 2); }
inline void put16(uint8_t* at, size_t value) {
  at[0] = static_cast<uint8_t>(value >> 8);
  at[1] = static_cast<uint8_t>(value);
}
inline void put32(uint8_t* at, uint32_t value) {
  put16(at, value >> 16);
  put16(at + 2, value);
}

/// A frame that is being worked on, and where its headers are.
///
/// The parser finds a header only if its fixed part is all there. One that it has not found reads
/// as zeros and cannot be changed, so no field of any frame is out of bounds.
class Packet {
 public:
  Packet() = default;
  Packet(const Packet&) = delete;
  Packet& operator=(const Packet&) = delete;

  /// Starts a frame of at most `longest_frame` bytes, for the caller to fill in.
  std::span<uint8_t> reset(size_t length) {
    clear<blocks_end - meta_place>(&bytes_[meta_place]);
    facts().color = Color::green;
    start_ = usual_start;
    end_ = static_cast<uint16_t>(start_ + length);
    is_parsed_ = false;
    custom_headers_ = nullptr;
    return {data(), length};
  }
  void load(Octets frame) { std::memcpy(reset(frame.size()).data(), frame.data(), frame.size()); }
  void copy(const Packet& other);

  Octets frame() const { return {&bytes_[start_], size()}; }
  uint8_t* data() { return &bytes_[start_]; }
  size_t size() const { return end_ - start_; }

  /// Puts `added` bytes, for the caller to fill in, in place of `removed` at `offset`. Null if the
  /// frame would be too long. The headers must then be parsed again.
  uint8_t* splice(size_t offset, size_t removed, size_t added);

  /// Cuts the frame, or adds bytes for the caller to fill in. False if it would be too long.
  bool resize(size_t length);
  /// After changing the headers through data() or edit().
  void forget_headers() { is_parsed_ = false; }
  /// They must last while the frame is worked on.
  void look_for(const CustomHeaders& headers) {
    custom_headers_ = &headers;
    is_parsed_ = false;
  }

  /// Does nothing if the frame has not changed since.
  void parse() {
    if (!is_parsed_) find_headers();
  }
  /// Fills in Header::checks, which takes a pass over the frame.
  void verify();
  /// Fills in Header::time: 32 bits of seconds since 1970, and 32 of nanoseconds.
  void read_clock();
  /// Makes `slot` the Geneve option of this type that has at least that much data. A class of -1 is
  /// any.
  void find_geneve_option(Header slot, int option_class, uint8_t type, uint8_t words);

  bool has(Header header) const { return place(header) != 0; }
  const uint8_t* at(Header header) const { return &bytes_[place(header)]; }
  /// These two are for a header that the frame has.
  uint8_t* edit(Header header) { return &bytes_[place(header)]; }
  size_t offset_of(Header header) const { return place(header) - start_; }

  /// These two are offsets, for a layer that has IP. They are what its header says, and so may be
  /// beyond the frame.
  size_t end_of_ip_header(Layer layer) const;
  size_t end_of_ip_packet(Layer layer) const;

  /// Eight bytes of a header, in the CPU's order. They may run past its end.
  uint64_t word(Header header, unsigned offset) const {
    uint64_t value = 0;
    std::memcpy(&value, at(header) + offset, sizeof value);
    return value;
  }
  /// Changes the bits of `mask`, at an even offset, and mends the checksums that cover them.
  void store(Header header, unsigned offset, uint64_t mask, uint64_t value);

  Facts& facts() { return *reinterpret_cast<Facts*>(&bytes_[facts_place]); }
  bool is_fragment(Layer layer) const {
    const auto& found = *reinterpret_cast<const Facts*>(&bytes_[facts_place]);
    return (layer == Layer::outer ? found.outer : found.inner).is_fragment;
  }
  const Checks& checks(Layer layer) const {
    return reinterpret_cast<const Checks*>(&bytes_[checks_place])[layer == Layer::inner];
  }
  uint32_t meta(unsigned index) const { return get32(&bytes_[meta_place + 4 * index]); }
  void set_meta(unsigned index, uint32_t value) { put32(&bytes_[meta_place + 4 * index], value); }

  /// These work the checksum out anew, if the layer has one.
  void fill_ipv4_checksum(Layer layer);
  void fill_l4_checksum(Layer layer);

 private:
  class Parser;
  struct L4Checksum {
    uint8_t* field = nullptr;
    Header header{};
    bool is_udp = false, covers_addresses = true;
  };

  // Before the frame come the zeros of absent headers, the blocks, and room for more headers.
  static constexpr uint16_t meta_place = 144, facts_place = 192, checks_place = 224,
                            time_place = 232, sampled_place = 240, blocks_end = 248,
                            usual_start = 768;
  static_assert(sizeof(Facts) + sizeof(uint64_t) <= checks_place - facts_place);

  uint16_t place(Header header) const { return places_[static_cast<size_t>(header)]; }
  /// From the zeros of absent headers, as gcc makes a slow `rep stos` of a memset() of this size.
  template <size_t size>
  void clear(void* start) const {
    static_assert(size <= meta_place);
    std::memcpy(start, bytes_.data(), size);
  }
  void find_headers();
  void find_samples();
  void refill_checksums_around(uint16_t changed);
  Checks check(Layer layer);
  L4Checksum l4_checksum(Layer layer);
  /// What the IP header says comes from `header` on. Empty unless the frame has all of that.
  Octets ip_payload(Layer layer, Header header) const;
  uint16_t l4_sum(Layer layer, const L4Checksum& checksum) const;

  std::array<uint16_t, static_cast<size_t>(Header::count)> places_{};  // in `bytes_`; 0 if absent
  uint16_t start_ = usual_start, end_ = usual_start;
  bool is_parsed_ = false;
  const CustomHeaders* custom_headers_ = nullptr;
  alignas(8) std::array<uint8_t, usual_start + longest_frame + 160> bytes_{};
};

}  // namespace softdpu::wire
