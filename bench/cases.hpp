// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "flow/workload.hpp"
#include "harness/run.hpp"

/// Both processes of a case run its function. main.cpp says what each one times.
namespace softdpu::bench {

void comch_ping(Run& run);
void rdma_ping(Run& run);
void comch_stream(Run& run);
void rdma_stream(Run& run);
void comch_count(Run& run);
void rdma_count(Run& run);
void rdma_write_polling(Run& run);
void rdma_write_sleeping(Run& run);
void dma_sleeping(Run& run);
void dma_local(Run& run);
void dpa_ping(Run& run);
void dpa_rpc(Run& run);
void dpa_launch_burst(Run& run);
void rdma_register(Run& run);
void urom_ping(Run& run);
void idle_process(Run& run);
void flow_traffic(Run& run, Table table);
template <Table table>
void flow_case(Run& run) {
  flow_traffic(run, table);
}
void flow_esp(Run& run);
void flow_add(Run& run);
void flow_idle(Run& run);
void bare_insert(Run& run);

// The machine's limits, which do not use softdpu.
void bare_cache_line(Run& run);
void bare_ring(Run& run);
void bare_writev(Run& run);
void bare_memcpy(Run& run);
void bare_threads(Run& run);

}  // namespace softdpu::bench
