// SPDX-License-Identifier: Apache-2.0
#include "cases.hpp"
#include "engines/work.hpp"
#include "harness/command_line.hpp"

namespace softdpu::bench {
namespace {

constexpr std::array all_cases{
    Case{"comch-ping", 2, comch_ping, "a round trip between Comch producers and consumers"},
    Case{"rdma-ping", 2, rdma_ping, "a round trip by DOCA RDMA send"},
    Case{"comch-stream", 2, comch_stream, "a message from a producer to a polling consumer"},
    Case{"rdma-stream", 2, rdma_stream, "a DOCA RDMA send to a polling receiver"},
    Case{"comch-count", 1, comch_count, "nothing: blocks of Comch messages, for callgrind"},
    Case{"rdma-count", 1, rdma_count, "nothing: blocks of DOCA RDMA sends, for callgrind"},
    Case{"rdma-write-polling", 2, rdma_write_polling, "a DOCA RDMA write to a polling owner"},
    Case{"rdma-write-sleeping", 2, rdma_write_sleeping, "a DOCA RDMA write to a sleeping owner"},
    Case{"dma-sleeping", 2, dma_sleeping, "a DMA copy to a sleeping owner"},
    Case{"dma-local", 1, dma_local, "a DMA copy within the process"},
    Case{"dpa-ping", 2, dpa_ping, "an 8-byte round trip between DPA threads"},
    Case{"dpa-rpc", 1, dpa_rpc, "an RPC"},
    Case{"dpa-launch-burst", 1, dpa_launch_burst, "a launch of 256 ranks, in a burst of a window"},
    Case{"rdma-register", 2, rdma_register, "an mmap's start, export for RDMA and destruction"},
    Case{"urom-ping", 2, urom_ping, "a UROM command and its notification"},
    Case{"idle", 2, idle_process, "nothing: it reports CPU use and resident memory"},
    Case{"flow-forward", 2, flow_case<Table::none>, "a frame through a Flow pipe of one entry"},
    Case{"flow-exact", 2, flow_case<Table::exact>, "a frame through a 5-tuple pipe"},
    Case{"flow-lpm", 2, flow_case<Table::lpm>, "a frame through an LPM pipe"},
    Case{"flow-acl", 2, flow_case<Table::acl>, "a frame through an ACL pipe"},
    Case{"flow-ct", 2, flow_case<Table::ct>, "a frame through a CT pipe"},
    Case{"flow-esp", 2, flow_esp, "a frame with 1,400 bytes of payload, encrypted as ESP"},
    Case{"flow-add", 2, flow_add, "adding an entry to a 5-tuple pipe, in batches"},
    Case{"flow-idle", 2, flow_idle, "nothing: it reports a Flow program's CPU use"},
    Case{"deflate", 1, engine_case<deflate_work, Way::polling>, "a deflate task"},
    Case{"deflate-sleeping", 1, engine_case<deflate_work, Way::sleeping>,
         "the same, asleep between completions"},
    Case{"inflate", 1, engine_case<inflate_work, Way::polling>, "an inflate task"},
    Case{"lz4", 1, engine_case<lz4_work, Way::polling>, "an LZ4 block task"},
    Case{"sha256", 1, engine_case<sha256_work, Way::polling>, "a SHA-256 task"},
    Case{"aes-gcm", 1, engine_case<aes_gcm_work, Way::polling>, "an AES-256-GCM encrypt task"},
    Case{"ec", 1, engine_case<erasure_coding_work, Way::polling>,
         "a task that codes 10 + 4 blocks"},
    Case{"bare-deflate", 1, engine_case<deflate_work, Way::bare>, "ISA-L's deflate, CRC and Adler"},
    Case{"bare-inflate", 1, engine_case<inflate_work, Way::bare>, "ISA-L's inflate, CRC and Adler"},
    Case{"bare-lz4", 1, engine_case<lz4_work, Way::bare>, "liblz4's decoding, a CRC and an XXH32"},
    Case{"bare-sha256", 1, engine_case<sha256_work, Way::bare>, "OpenSSL's SHA-256"},
    Case{"bare-aes-gcm", 1, engine_case<aes_gcm_work, Way::bare>, "OpenSSL's AES-256-GCM"},
    Case{"bare-ec", 1, engine_case<erasure_coding_work, Way::bare>,
         "ISA-L's coding of 10 + 4 blocks"},
    Case{"bare-insert", 1, bare_insert, "inserting a 5-tuple into Flow's hash table"},
    Case{"bare-cache-line", 2, bare_cache_line, "a cache line's round trip"},
    Case{"bare-ring", 2, bare_ring, "a message through a ring in shared memory"},
    Case{"bare-writev", 2, bare_writev, "a process_vm_writev to a sleeping owner"},
    Case{"bare-memcpy", 1, bare_memcpy, "a memcpy"},
    Case{"bare-threads", 1, bare_threads, "starting and joining 256 threads"},
};

}  // namespace
}  // namespace softdpu::bench

int main(int count, char** words) {
  return softdpu::bench::run_command(softdpu::bench::all_cases, {words, words + count});
}
