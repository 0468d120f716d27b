#include <sched.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "cases.hpp"
#include "engines/work.hpp"
#include "harness/supervisor.hpp"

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
    Case{"bare-cache-line", 2, bare_cache_line, "a cache line's round trip"},
    Case{"bare-ring", 2, bare_ring, "a message through a ring in shared memory"},
    Case{"bare-writev", 2, bare_writev, "a process_vm_writev to a sleeping owner"},
    Case{"bare-memcpy", 1, bare_memcpy, "a memcpy"},
    Case{"bare-threads", 1, bare_threads, "starting and joining 256 threads"},
};

void print_usage() {
  std::puts(R"(usage: softdpu-bench CASE [OPTION...]

Times one case, and prints its figures as JSON.

  --size BYTES    of a message, a multiple of 8 (8)
  --window N      messages in flight (32)
  --flush-every N submits for each that has the FLUSH flag (1)
  --idle N        idle connections beside a Comch or RDMA case's busy one (0)
  --cores A,B     for the two processes (0,1)
  --share-cores   let each process use both

  --two-nodes     put the processes on nodes 1 and 2
  --fabrics DIR   and on the fabrics DIR/0 and DIR/1, which a tunnel joins
  --seconds S     to time, after a fifth as long of warm-up (1)
  --verify        time nothing, and check every byte
  --batches N     windows of messages to verify, or blocks to count (32)
  --spoil         send a wrong byte, which --verify must find

Cases, and the operation that each times:)");
  for (const Case& each : all_cases) std::printf("  %-20s %s\n", each.name, each.operation);
}

size_t parse_count(const std::string& option, std::string_view text, size_t least, size_t most) {
  size_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value < least || value > most) {
    fail(option + " takes a whole number from " + std::to_string(least) + " to " +
         std::to_string(most) + ", not '" + std::string(text) + "'");
  }
  return value;
}

Seconds parse_seconds(const std::string& text) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (*end == '\0' && value > 0 && value <= 3600) return Seconds(value);
  fail("--seconds takes a number above 0 and up to 3600, not '" + text + "'");
}

std::array<size_t, 2> parse_cores(const std::string& text) {
  const size_t comma = text.find(',');
  if (comma == std::string::npos) fail("--cores takes two cores, as in 0,1, not '" + text + "'");
  return {parse_count("--cores", text.substr(0, comma), 0, CPU_SETSIZE - 1),
          parse_count("--cores", text.substr(comma + 1), 0, CPU_SETSIZE - 1)};
}

Settings parse_settings(std::span<char*> words) {
  Settings settings;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string option = words[i];
    const auto value = [&] {
      if (++i == words.size()) fail(option + " needs a value");
      return std::string(words[i]);
    };
    if (option == "--size") {
      settings.size = parse_count(option, value(), 8, 1 << 30);
    } else if (option == "--window") {
      settings.window = parse_count(option, value(), 1, 4096);
    } else if (option == "--flush-every") {
      settings.flush_every = parse_count(option, value(), 1, 4096);
    } else if (option == "--idle") {
      settings.idle_connections = parse_count(option, value(), 0, 16000);
    } else if (option == "--cores") {
      settings.cores = parse_cores(value());
    } else if (option == "--share-cores") {
      settings.share_cores = true;
    } else if (option == "--two-nodes") {
      settings.on_two_nodes = true;
    } else if (option == "--fabrics") {
      settings.fabrics = value();
    } else if (option == "--seconds") {
      settings.duration = parse_seconds(value());
    } else if (option == "--verify") {
      settings.verify = true;
    } else if (option == "--batches") {
      settings.batches = parse_count(option, value(), 1, 1 << 20);
    } else if (option == "--spoil") {
      settings.spoil = true;
    } else {
      fail("unknown option '" + option + "'; see --help");
    }
  }
  if (settings.size % 8 != 0) fail("--size must be a multiple of 8");
  return settings;
}

}  // namespace
}  // namespace softdpu::bench

int main(int count, char** words) {
  using namespace softdpu::bench;
  const std::string name = count > 1 ? words[1] : "--help";
  if (name == "--help") {
    print_usage();
    return 0;
  }
  const auto* chosen = std::find_if(all_cases.begin(), all_cases.end(),
                                    [&](const Case& c) { return c.name == name; });
  if (chosen == all_cases.end()) fail("there is no case '" + name + "'; see --help");
  return supervise(*chosen, parse_settings({words + 2, words + count}));
}
