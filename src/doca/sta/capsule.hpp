// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>
#include <span>

#include "doca/sta/nvme_format.hpp"

/// Reading a host's command capsule. These are pure functions, and take any bytes at all.
namespace softdpu::sta {

/// Where a command's data is.
struct DataPlace {
  enum class Type : uint8_t { none, in_capsule, keyed };

  Type type = Type::none;
  bool invalidate = false;  // the response should invalidate `key`
  uint32_t length = 0;      // from 1 to limits::io_size, unless there is no data
  uint32_t key = 0;
  uint64_t address = 0;  // the host's, or an offset from the start of the capsule
};

/// Why a command fails.
struct Fault {
  static constexpr uint16_t nowhere = 0xffff;

  nvme::StatusCode status;
  uint16_t location = nowhere;  // the offset of the field in the command
};

struct Capsule {
  nvme::Submission command{};  // zero where the capsule was cut short
  DataPlace data;              // none if there is a fault; in-capsule data lies within the capsule
  std::optional<Fault> fault;

  /// Read, Write or Flush, and not fused.
  bool is_offloadable() const;
  /// The QID, if this is a Fabrics Connect.
  std::optional<uint16_t> connect_queue_id() const;
};

/// Nothing if there is not even a command id to answer.
std::optional<Capsule> parse_capsule(std::span<const std::byte> bytes);

/// Checks that an offloadable command's data is as long as its blocks.
std::optional<Fault> check_data_length(const Capsule& capsule, uint32_t block_size);

}  // namespace softdpu::sta
