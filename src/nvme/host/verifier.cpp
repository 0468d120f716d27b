// SPDX-License-Identifier: Apache-2.0
#include "nvme/host/verifier.hpp"

#include <fmt/format.h>

#include <random>

namespace softdpu::nvmf::host {
namespace {

/// A stored format: a later release must still check what this one wrote. The mark is its version.
struct Sector {
  static constexpr uint64_t format_1 = 0x31'75'70'64'74'66'6f'73;  // "softdpu1"

  static Sector make(uint64_t offset, uint64_t tag) {
    Sector sector;
    sector.mark = sector.closing_mark = format_1;
    sector.offset = offset;
    sector.tag = tag;
    uint64_t word = (offset ^ std::rotl(tag, 32)) * 0xd6e8'feb8'6659'fd93;
    for (uint64_t& next : sector.filling) next = word += 0x9e37'79b9'7f4a'7c15;
    return sector;
  }
  bool is_stamped() const { return mark == format_1 || closing_mark == format_1; }

  uint64_t mark, offset;
  uint64_t tag;  ///< the run, and the write's version in the low byte
  std::array<uint64_t, 60> filling;
  uint64_t closing_mark;
};
static_assert(sizeof(Sector) == 512);

[[noreturn]] void report_difference(const Sector& found, const Sector& wanted) {
  const Bytes got = bytes_of(found), expected = bytes_of(wanted);
  const auto at = std::ranges::mismatch(got, expected).in1 - got.begin();
  const bool is_whole = std::ranges::equal(got, bytes_of(Sector::make(found.offset, found.tag)));
  std::string cause;
  if (is_whole && found.offset != wanted.offset) {
    cause = fmt::format("it holds the data of offset {}", found.offset);
  } else if (is_whole && found.tag >> 8 == wanted.tag >> 8) {
    cause = "it holds an earlier write of this run";
  } else if (is_whole) {
    cause =
        "it holds another run's data. If that one is running, give each an --offset and --length";
  } else {
    cause = fmt::format("byte {} is {:#04x}, not {:#04x}", wanted.offset + at,
                        static_cast<unsigned>(got[at]), static_cast<unsigned>(expected[at]));
  }
  throw std::runtime_error(
      fmt::format("verification failed in the sector at offset {}: {}", wanted.offset, cause));
}

uint64_t new_run() {
  std::random_device random;
  return (uint64_t{random()} << 32 | random()) << 8;
}

}  // namespace

Verifier::Verifier(Extent extent, uint32_t unit_size, bool writes)
    : extent_(extent),
      unit_size_(unit_size),
      writes_(writes),
      run_(new_run()),
      units_(static_cast<uint8_t*>(std::calloc(extent.length / unit_size, 1))) {
  if (!units_) throw_system_error("keep track of so many blocks; use a smaller --length");
}

void Verifier::fill(uint64_t unit, std::byte* data) {
  const uint8_t next = version(unit) % (busy - 1) + 1;
  units_.get()[unit] = next | busy;
  const uint64_t start = extent_.offset + unit * unit_size_;
  for (uint32_t at = 0; at < unit_size_; at += sizeof(Sector)) {
    const Sector sector = Sector::make(start + at, run_ | next);
    std::memcpy(data + at, &sector, sizeof sector);
  }
}

void Verifier::poison(std::byte* data) const {
  for (uint32_t at = 0; at < unit_size_; at += sizeof(Sector)) {
    const std::array<uint64_t, 2> impossible{Sector::format_1, UINT64_MAX};
    std::memcpy(data + at, impossible.data(), sizeof impossible);
  }
}

void Verifier::check(uint64_t unit, const std::byte* data) {
  if (writes_ && !is_written(unit)) {
    unchecked_ += unit_size_;
    return;
  }
  const uint64_t start = extent_.offset + unit * unit_size_;
  for (uint32_t at = 0; at < unit_size_; at += sizeof(Sector)) {
    Sector found;
    std::memcpy(&found, data + at, sizeof found);
    if (!writes_ && !found.is_stamped()) {
      unchecked_ += sizeof found;
      continue;
    }
    const Sector wanted = Sector::make(start + at, writes_ ? run_ | version(unit) : found.tag);
    if (std::memcmp(&found, &wanted, sizeof found) != 0) report_difference(found, wanted);
    verified_ += sizeof found;
  }
}

}  // namespace softdpu::nvmf::host
