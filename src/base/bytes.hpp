#pragma once

#include <cstddef>
#include <cstring>
#include <span>

namespace softdpu {

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;

/// As memmove, for payloads of any size.
void move_bytes(void* to, const void* from, size_t count);

/// As memcpy, but a word or two is moved without a call, which would cost more than the copy.
inline void copy_bytes(std::byte* to, const std::byte* from, size_t count) {
  constexpr size_t word = 8;
  if (count - word <= word) {
    std::memcpy(to, from, word);
    std::memcpy(to + count - word, from + count - word, word);
  } else if (count != 0) {
    move_bytes(to, from, count);
  }
}

}  // namespace softdpu
