#pragma once

#include <cstddef>
#include <cstring>
#include <span>

namespace softdpu {

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;

/// As memmove, for payloads of any size.
void move_bytes(void* to, const void* from, size_t count);

}  // namespace softdpu
