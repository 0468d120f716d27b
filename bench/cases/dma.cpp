// SPDX-License-Identifier: Apache-2.0
#include "cases.hpp"
#include "doca/copier.hpp"
#include "harness/one_sided.hpp"

namespace softdpu::bench {

void dma_sleeping(Run& run) {
  const Device device(run.leads() ? Side::dpu : Side::host);
  const Layout layout(run.settings);
  if (run.leads()) {
    const Buffers remote(device, layout, run.receive());
    Copier copier(run, device, remote);
    measure_writes(run, [&](uint64_t count) { copier.copy(count); });
  } else {
    const Memory memory(layout);
    const Buffers buffers(device, memory, DOCA_ACCESS_FLAG_PCI_READ_WRITE);
    run.send(buffers.describe(doca_mmap_export_pci, device));
    undergo_writes(run, memory);
  }
}

void dma_local(Run& run) {
  const Device device(Side::dpu);
  const Memory memory{Layout(run.settings)};
  const Buffers destinations(device, memory);
  Copier copier(run, device, destinations);
  size_t batch = 0;
  run.measure([&](uint64_t count) {
    copier.copy(count);
    if (run.settings.verify) check_batch(run, memory, batch++);
  });
}

}  // namespace softdpu::bench
