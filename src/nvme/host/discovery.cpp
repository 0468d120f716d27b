// SPDX-License-Identifier: Apache-2.0
#include "nvme/host/discovery.hpp"

#include <fmt/format.h>

namespace softdpu::nvmf::host {
namespace {

constexpr uint64_t most_records = 65536;
constexpr int most_attempts = 10;

/// The start of the log; nvmf_discovery_log ends in an array that C++ cannot hold by value.
struct LogHeader {
  uint64_t generation, records;
};

template <class Record>
Record read_record(Controller& discovery, uint64_t index) {
  std::array<std::byte, sizeof(nvmf_disc_log_entry)> bytes{};
  discovery.read_log(NVME_LOG_LID_DISCOVER, index * bytes.size(), bytes);
  return load<Record>(bytes);
}

/// The header is as long as an entry, so it is record 0.
std::vector<nvmf_disc_log_entry> read_entries(Controller& discovery) {
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    const auto header = read_record<LogHeader>(discovery, 0);
    std::vector<nvmf_disc_log_entry> entries(std::min(header.records, most_records));
    for (size_t i = 0; i < entries.size(); ++i) {
      entries[i] = read_record<nvmf_disc_log_entry>(discovery, i + 1);
    }
    if (read_record<LogHeader>(discovery, 0).generation == header.generation) return entries;
  }
  throw std::runtime_error(
      "the target's discovery log keeps changing; name a subsystem with --nqn");
}

}  // namespace

std::vector<std::string> discover(Destination destination) {
  destination.subsystem_nqn = NVME_DISC_SUBSYS_NAME;
  Controller discovery(destination);
  std::vector<std::string> nqns;
  for (const nvmf_disc_log_entry& entry : read_entries(discovery)) {
    const std::string nqn(text_of(entry.subnqn));
    const bool is_here = entry.subtype == NVME_NQN_NVME && entry.trtype == NVMF_TRTYPE_RDMA &&
                         text_of(entry.trsvcid) == std::to_string(destination.address.port());
    if (is_here && std::ranges::find(nqns, nqn) == nqns.end()) nqns.push_back(nqn);
  }
  if (nqns.empty()) {
    throw std::runtime_error(
        fmt::format("target {} offers no subsystem to this host, {}; is the host allowed?",
                    destination.address.text(), destination.host_nqn));
  }
  return nqns;
}

Destination with_subsystem(Destination destination) {
  if (!destination.subsystem_nqn.empty()) return destination;
  const std::vector<std::string> nqns = discover(destination);
  if (nqns.size() > 1) {
    std::string message = "choose a subsystem with --nqn; the target has";
    for (const std::string& nqn : nqns) message += "\n  " + printable(nqn);
    throw std::runtime_error(message);
  }
  destination.subsystem_nqn = nqns.front();
  return destination;
}

}  // namespace softdpu::nvmf::host
