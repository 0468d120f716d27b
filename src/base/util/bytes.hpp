// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstring>
#include <span>

namespace softdpu {

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;

/// Up to this size, glibc's memmove has no slow case.
inline constexpr size_t safe_move_size = 2048;
[[gnu::noinline]] void move_many_bytes(void* to, const void* from, size_t count);

/// As memmove, for payloads of any size.
inline void move_bytes(void* to, const void* from, size_t count) {
  count > safe_move_size ? move_many_bytes(to, from, count) : void(std::memmove(to, from, count));
}

}  // namespace softdpu
