// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_sta_stats.h>

#include <array>
#include <span>
#include <string>

#include "base/api/object.hpp"

namespace softdpu::sta {

class Engine;

enum class ReceiveCount {
  capsules,
  offloaded_reads,
  offloaded_writes,
  offloaded_flushes,
  non_offloaded_reads,
  non_offloaded_writes,
  non_offloaded_others,
  invalid_capsules,
  transport_errors,
  staging_waits
};
inline constexpr std::array receive_count_names{"capsules",
                                                "offloaded_reads",
                                                "offloaded_writes",
                                                "offloaded_flushes",
                                                "non_offloaded_reads",
                                                "non_offloaded_writes",
                                                "non_offloaded_others",
                                                "invalid_capsules",
                                                "transport_errors",
                                                "staging_waits"};

enum class TransmitCount {
  responses,
  rdma_reads,
  rdma_writes,
  rdma_read_bytes,
  rdma_written_bytes
};
inline constexpr std::array transmit_count_names{"responses", "rdma_reads", "rdma_writes",
                                                 "rdma_read_bytes", "rdma_written_bytes"};

enum class DriveCount { submitted, completed, errors, timeouts };
inline constexpr std::array drive_count_names{"submitted", "completed", "errors", "timeouts"};

enum class MappingFact { eu_id, depth, direct };
inline constexpr std::array mapping_fact_names{"eu_id", "depth", "direct"};

enum class NamespaceCount { reads, writes, flushes, read_bytes, written_bytes, errors };
inline constexpr std::array namespace_count_names{"reads",      "writes",        "flushes",
                                                  "read_bytes", "written_bytes", "errors"};

/// Named numbers, under the engine's lock. The program reads a copy, so it never races the engine.
class Counters {
 public:
  explicit Counters(std::span<const char* const> names) : count_(names.size()) {
    for (size_t i = 0; i < count_; ++i) entries_.at(i) = {names[i], &shown_[i]};
  }
  Counters(const Counters&) = delete;
  Counters& operator=(const Counters&) = delete;

  template <class Name>
  requires std::is_enum_v<Name> uint64_t& operator[](Name name) {
    return live_[static_cast<size_t>(name)];
  }

  void reset() { live_ = {}; }

  void show(const doca_sta_eu_ctr_entry*& entries, uint16_t& count) {
    shown_ = live_;
    entries = entries_.data();
    count = count_;
  }

 private:
  static constexpr size_t most = receive_count_names.size();

  std::array<uint64_t, most> live_{}, shown_{};
  std::array<doca_sta_eu_ctr_entry, most> entries_{};
  uint16_t count_;
};

/// What a card runs on a DPA core. Here it is one stage of the engine's thread, and its counters.
struct ExecutionUnit final : Object {
  static constexpr Kind kind{"execution unit"};

  ExecutionUnit(Engine& engine, dpa_sta_eu_type type, uint16_t id, uint16_t port, std::string label,
                std::span<const char* const> names)
      : Object(kind),
        engine(engine),
        type(type),
        id(id),
        port(port),
        label(std::move(label)),
        counters(names) {}

  Engine& engine;
  const dpa_sta_eu_type type;
  const uint16_t id;
  const uint16_t port;
  const std::string label;
  Counters counters;
};

}  // namespace softdpu::sta
