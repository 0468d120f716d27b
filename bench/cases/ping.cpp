// SPDX-License-Identifier: Apache-2.0
#include "cases.hpp"
#include "doca/comch_link.hpp"
#include "doca/rdma_link.hpp"

namespace softdpu::bench {
namespace {

template <class Transport>
void ping_over(Run& run) {
  const Device device(run);
  Transport link(run, device, Traffic::both_ways);
  if (run.leads()) {
    run.measure([&](uint64_t count) { link.ping(count); });
    link.meet();
  } else {
    link.answer_pings();
  }
}

}  // namespace

void comch_ping(Run& run) { ping_over<ComchLink>(run); }
void rdma_ping(Run& run) { ping_over<RdmaLink>(run); }

}  // namespace softdpu::bench
