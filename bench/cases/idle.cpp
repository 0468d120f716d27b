#include <unistd.h>
#include <ctime>
#include <fstream>
#include "cases.hpp"
#include "doca/comch_link.hpp"
#include "doca/copier.hpp"
#include "doca/dpa_link.hpp"

namespace softdpu::bench {
namespace {

Seconds cpu_time_of_all_threads() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

uint64_t resident_bytes() {
  uint64_t mapped_pages = 0, resident_pages = 0;
  if (!(std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages)) {
    fail("cannot read /proc/self/statm");
  }
  return resident_pages * sysconf(_SC_PAGESIZE);
}

void measure_idleness(Run& run, const Device& device) {
  device.sleep_for(run.settings.duration / 5);
  const auto start = Clock::now();
  const Seconds used_before = cpu_time_of_all_threads();
  device.sleep_for(run.settings.duration);
  run.figures().cpu_share = (cpu_time_of_all_threads() - used_before) / (Clock::now() - start);
  run.figures().resident_bytes = resident_bytes();
}

}  // namespace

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
  measure_idleness(run, device);
  run.meet();
  use_everything(1);  // it was still connected
}

}  // namespace softdpu::bench
