// SPDX-License-Identifier: Apache-2.0
#include "harness/command_line.hpp"

#include <sched.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace softdpu::bench {
namespace {

void print_usage(std::span<const Case> cases) {
  std::printf("usage: %s CASE [OPTION...]\n", program_invocation_short_name);
  std::puts(R"(
Times one case, and prints its figures as JSON.

  --size BYTES    of a message, a multiple of 8 (8)
  --window N      messages in flight (32)
  --flush-every N submits for each that has the FLUSH flag (1)
  --idle N        idle connections beside a Comch or RDMA case's busy one (0)
  --entries N     in a Flow pipe, or its peer's table (1000)
  --sockets DIR   where an outside forwarder has the memif sockets 0 and 1
  --cores A,B     for the two processes (0,1)
  --share-cores   let each process use both

  --two-nodes     put the processes on nodes 1 and 2
  --fabrics DIR   and on the fabrics DIR/0 and DIR/1, which a tunnel joins
  --seconds S     to time, after a fifth as long of warm-up (1)
  --verify        time nothing, and check every byte
  --batches N     windows of messages to verify, or blocks to count (32)
  --spoil         send a wrong byte, which --verify must find

Cases, and the operation that each times:)");
  for (const Case& each : cases) std::printf("  %-20s %s\n", each.name, each.operation);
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
    } else if (option == "--entries") {
      settings.entries = parse_count(option, value(), 1, 4'000'000);
    } else if (option == "--sockets") {
      settings.sockets = value();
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

int run_command(std::span<const Case> cases, std::span<char*> words) {
  const std::string name = words.size() > 1 ? words[1] : "--help";
  if (name == "--help") {
    print_usage(cases);
    return 0;
  }
  const auto chosen =
      std::find_if(cases.begin(), cases.end(), [&](const Case& c) { return c.name == name; });
  if (chosen == cases.end()) fail("there is no case '" + name + "'; see --help");
  return supervise(*chosen, parse_settings(words.subspan(2)));
}

}  // namespace softdpu::bench
