// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <cstring>
#include <span>

#include "doca/comch/profile_limits.hpp"
#include "doca/comch/rules.hpp"
#include "profile/profile.hpp"

namespace softdpu::comch {

/// The few bytes that travel beside a message. Programs cast them to structures.
class Immediate {
 public:
  static constexpr uint32_t capacity = 256;

  /// What the capability query answers.
  static uint32_t limit() {
    const uint32_t wanted = limits::max_immediate_length.value();
    return wanted < capacity ? wanted : capacity;
  }

  static Status require_settable(uint32_t length) {
    if (length <= limit()) return {};
    return misuse(rules::comch_setting_fits, "{} bytes of immediate data; the limit is {}", length,
                  limit());
  }

  /// For the program's bytes.
  Status assign_checked(const void* data, uint32_t length) {
    if (length != 0 && !data) {
      return misuse(rules::argument_not_null, "{} bytes of immediate data are at NULL", length);
    }
    if (length != 0 && length > limit()) {
      return misuse(rules::comch_immediate_fits,
                    "the immediate data has {} bytes; the device's limit is {}", length, limit());
    }
    assign({static_cast<const std::byte*>(data), length});
    return {};
  }

  /// At most `capacity` bytes, which may be these very ones.
  void assign(std::span<const std::byte> from) {
    size_ = static_cast<uint32_t>(from.size());
    if (size_ != 0) std::memmove(bytes_.data(), from.data(), size_);
  }
  void clear() { size_ = 0; }

  uint32_t size() const { return size_; }
  std::span<const std::byte> bytes() const { return std::as_bytes(std::span(bytes_).first(size_)); }

  /// Null when there is none.
  uint8_t* data() { return size_ != 0 ? bytes_.data() : nullptr; }

 private:
  alignas(std::max_align_t) std::array<uint8_t, capacity> bytes_;
  uint32_t size_ = 0;
};

}  // namespace softdpu::comch
