// SPDX-License-Identifier: Apache-2.0
#include "cases.hpp"
#include "doca/comch_link.hpp"
#include "doca/rdma_link.hpp"

namespace softdpu::bench {
namespace {

/// A send completes only when its bytes are in the receiver's buffer, so the sender can time it.
template <class Transport>
void stream_over(Run& run) {
  const Device device(run);
  Transport link(run, device, Traffic::leader_to_follower);
  if (run.leads()) {
    uint64_t sent = 0;
    run.measure([&](uint64_t count) {
      link.sender.send_all(count);
      sent += count;
    });
    link.meet();
    run.send(std::to_string(sent));
  } else {
    link.meet();
    const uint64_t sent = std::stoull(run.receive());
    while (link.receiver.received() < sent) device.poll();
    if (link.receiver.received() != sent) fail("more messages came than were sent");
  }
}

}  // namespace

void comch_stream(Run& run) { stream_over<ComchLink>(run); }
void rdma_stream(Run& run) { stream_over<RdmaLink>(run); }

}  // namespace softdpu::bench
