// SPDX-License-Identifier: Apache-2.0
#include "cases.hpp"
#include "doca/comch_link.hpp"
#include "doca/copier.hpp"
#include "doca/dpa_link.hpp"
#include "harness/usage.hpp"

namespace softdpu::bench {

void idle_process(Run& run) {
  const Device device(run);
  ComchLink comch(run, device, Traffic::both_ways);
  RdmaLink rdma(run, device, Traffic::both_ways);
  DpaLink dpa(run, device);

  // Each side copies to the other's memory.
  const Memory memory{Layout(run.settings)};
  const Buffers exported(device, memory, DOCA_ACCESS_FLAG_PCI_READ_WRITE);
  run.send(exported.describe(doca_mmap_export_pci, device));
  const Buffers imported(device, memory.layout, run.receive());
  Copier copier(run, device, imported);

  const auto use_everything = [&](size_t batch) {
    const size_t count = run.settings.window;
    for (Link* link : std::array<Link*, 2>{&comch, &rdma}) {
      if (run.leads()) link->ping(count);
      run.leads() ? link->meet() : link->answer_pings();
    }
    if (run.leads()) dpa.ping(count);
    copier.copy(count);
    run.meet();
    if (run.settings.verify) check_batch(run, memory, batch);
    run.figures().operations += count;
  };
  use_everything(0);
  measure_idleness(run, [&](Seconds duration) { device.sleep_for(duration); });
  run.meet();
  use_everything(1);  // it was still connected
}

}  // namespace softdpu::bench
