// SPDX-License-Identifier: Apache-2.0
#include "base/util/bytes.hpp"

#include <algorithm>
#include <cstdint>

namespace softdpu {

// Above 2 KiB glibc copies with `rep movsb`. On AMD's Zen 3 that is twenty times slower if `to` is
// 1 to 31 bytes further into its page than `from`, as a large malloc'd buffer is than a ring.
void move_many_bytes(void* to, const void* from, size_t count) {
  constexpr size_t step = safe_move_size;
  constexpr size_t page = 4096;
  const uintptr_t ahead = reinterpret_cast<uintptr_t>(to) - reinterpret_cast<uintptr_t>(from);
  const bool is_slow = ahead % page > 0 && ahead % page < 32;
  const bool must_go_backwards = ahead < count;
  if (!is_slow || must_go_backwards) [[likely]] {
    std::memmove(to, from, count);
    return;
  }
  for (size_t done = 0; done < count; done += step) {
    std::memmove(static_cast<std::byte*>(to) + done, static_cast<const std::byte*>(from) + done,
                 std::min(step, count - done));
  }
}

}  // namespace softdpu
