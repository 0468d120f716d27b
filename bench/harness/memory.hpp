// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdlib>
#include <cstring>
#include <memory>

#include "harness/run.hpp"

namespace softdpu::bench {

/// Where the messages of a window lie. When timed they all share one buffer, as ucx_perftest's do.
/// In a verify pass each has its own.
struct Layout {
  Layout(const Settings& settings, size_t count)
      : slots(count), size(settings.size), stride(settings.verify ? settings.size : 0) {}
  explicit Layout(const Settings& settings) : Layout(settings, settings.window) {}

  size_t offset(size_t slot) const { return slot * stride; }
  size_t total() const { return offset(slots - 1) + size; }

  size_t slots, size, stride;
};

/// Plain malloc'd memory, with every page present.
class Memory {
 public:
  explicit Memory(const Layout& chosen)
      : layout(chosen), bytes_(static_cast<std::byte*>(std::malloc(chosen.total()))) {
    if (!bytes_) fail("out of memory");
    std::memset(bytes_.get(), 0x5a, layout.total());
  }

  const Layout layout;

  std::byte* start() const { return bytes_.get(); }
  std::span<std::byte> slot(size_t index) const {
    return {start() + layout.offset(index), layout.size};
  }

 private:
  struct Free {
    void operator()(std::byte* bytes) const { std::free(bytes); }
  };
  std::unique_ptr<std::byte, Free> bytes_;
};

/// Checks the messages of one batch of a verify pass, which fill the slots in order.
inline void check_batch(Run& run, const Memory& memory, size_t batch) {
  const size_t slots = memory.layout.slots;
  for (size_t slot = 0; slot < slots; ++slot) run.check(memory.slot(slot), batch * slots + slot);
}

}  // namespace softdpu::bench
