#include "cases.hpp"
#include "doca/dpa_link.hpp"

namespace softdpu::bench {

void dpa_ping(Run& run) {
  const Device device(run);
  DpaLink link(run, device);
  if (run.leads()) run.measure([&](uint64_t count) { link.ping(count); });
}

void dpa_rpc(Run& run) {
  const Device device(run);
  const Dpa dpa = start_dpa(device);
  uint64_t number = 0, batch = 0;
  const auto bytes = std::as_writable_bytes(std::span(&number, 1));
  run.measure([&](uint64_t count) {
    run.fill(bytes, ++batch);
    for (uint64_t i = 0; i < count; ++i) MUST(doca_dpa_rpc(dpa.get(), add_one, &number, number));
    number -= count;
    if (run.settings.verify) run.check(bytes, batch);
  });
}

}  // namespace softdpu::bench
