// SPDX-License-Identifier: Apache-2.0
#include "cases.hpp"
#include "doca/rdma_link.hpp"

namespace softdpu::bench {

void rdma_register(Run& run) {
  const Device device(run);
  RdmaLink link(run, device, Traffic::leader_to_follower);
  if (run.leads()) {
    const Memory memory{Layout(run.settings, 1)};
    run.measure([&](uint64_t count) {
      for (uint64_t done = 0; done < count; ++done) {
        Buffers(device, memory, DOCA_ACCESS_FLAG_RDMA_WRITE)
            .describe(doca_mmap_export_rdma, device);
      }
      if (run.settings.verify) link.sender.send_all(count);  // other keys still work
    });
  }
  link.meet();
  const uint64_t sent =
      run.settings.verify && !run.leads() ? run.settings.batches * run.settings.window : 0;
  while (link.receiver.received() < sent) device.poll();
}

}  // namespace softdpu::bench
