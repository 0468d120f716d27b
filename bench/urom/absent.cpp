// SPDX-License-Identifier: Apache-2.0
#include "cases.hpp"

void softdpu::bench::urom_ping(Run& run) {
  if (run.leads()) skip("this build has no UROM, which needs UCX's headers");
}
