// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>

#include "nvme/host/controller.hpp"
#include "nvme/target/target.hpp"

/// The subcommands, once their options are parsed. A failure is an exception.
namespace softdpu::nvmf::tool {

struct Pattern {
  std::string_view name;
  bool random, reads, writes;
};
/// The names are fio's.
constexpr std::array<Pattern, 6> patterns{{{"randread", true, true, false},
                                           {"read", false, true, false},
                                           {"randwrite", true, false, true},
                                           {"write", false, false, true},
                                           {"randrw", true, true, true},
                                           {"rw", false, true, true}}};

struct HostOptions {
  host::Destination destination{Address::parse("127.0.0.1")};
  std::optional<uint32_t> nsid;
  uint64_t offset = 0;
  std::optional<uint64_t> length;
  std::string file = "-";
  bool json = false;
};

struct BenchOptions {
  Pattern pattern = patterns.front();
  std::optional<uint32_t> read_percent;
  std::optional<uint32_t> block_size;
  uint16_t depth = 32, queues = 1;
  Clock::duration duration = std::chrono::seconds(10);
  bool verify = false;
};

struct ExportOptions {
  std::string socket;
  bool read_only = false;
};

void serve(target::Settings settings, bool verbose);
void identify(const HostOptions& options);
void read_namespace(const HostOptions& options);
void write_namespace(const HostOptions& options);
void bench(const HostOptions& options, const BenchOptions& shape);

/// False if it has failed, and said why.
bool export_by_nbd(const HostOptions& options, const ExportOptions& how);

/// To the standard output, at once. Throws if that fails.
void print(const std::string& text);

}  // namespace softdpu::nvmf::tool
