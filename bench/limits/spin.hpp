// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <sched.h>

namespace softdpu::bench {

/// Yields only after far longer than a hand-off takes, so that it also ends on a single core.
template <class Done>
void spin_until(Done done) {
  for (unsigned tries = 1; !done(); ++tries) {
    if (tries % 65536 == 0) sched_yield();
  }
}

}  // namespace softdpu::bench
