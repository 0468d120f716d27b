// SPDX-License-Identifier: Apache-2.0
#include "cases.hpp"
#include "harness/memory.hpp"

namespace softdpu::bench {

void bare_memcpy(Run& run) {
  const Layout layout(run.settings, 1);
  const Memory from(layout), to(layout);
  uint64_t copied = 0;
  run.measure([&](uint64_t count) {
    for (const uint64_t goal = copied + count; copied < goal; ++copied) {
      if (run.settings.verify) run.fill(from.slot(0), copied);
      std::memcpy(to.start(), from.start(), layout.size);
      asm volatile("" : : "r"(to.start()) : "memory");  // or the compiler may drop the copy
      if (run.settings.verify) run.check(to.slot(0), copied);
    }
  });
}

}  // namespace softdpu::bench
