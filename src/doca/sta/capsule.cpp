// SPDX-License-Identifier: Apache-2.0
#include "doca/sta/capsule.hpp"

#include <algorithm>
#include <cstring>

#include "doca/sta/limits.hpp"

namespace softdpu::sta {
namespace {

using nvme::Submission;

constexpr uint16_t sgl_address_at = 24, sgl_length_at = 32, sgl_type_at = 39;
constexpr uint8_t sgl_in_capsule = 0x01, sgl_keyed = 0x40, sgl_keyed_invalidate = 0x4f;

/// The low bits of an opcode, or of a Fabrics command's type, say which way its data goes.
enum class Direction : uint8_t { none, from_host, to_host, both };

uint8_t fabrics_type(const Submission& command) { return static_cast<uint8_t>(command.nsid); }

Direction direction_of(const Submission& command) {
  const uint8_t code =
      command.opcode == nvme_admin_fabrics ? fabrics_type(command) : command.opcode;
  return static_cast<Direction>(code & 3);
}

Fault fault_at(uint16_t location, nvme::StatusCode status) {
  return {nvme::do_not_retry(status), location};
}

std::optional<Fault> find_in_capsule(const Submission& command, size_t present, DataPlace& data) {
  const uint64_t offset = command.prp1;
  const auto length = static_cast<uint32_t>(command.prp2);
  if (length == 0) return std::nullopt;
  if (direction_of(command) != Direction::from_host) {
    return fault_at(sgl_type_at, NVME_SC_SGL_INVALID_TYPE);
  }
  if (offset > present) return fault_at(sgl_address_at, NVME_SC_SGL_INVALID_OFFSET);
  if (length > present - offset) return fault_at(sgl_length_at, NVME_SC_SGL_INVALID_DATA);
  data = {
      .type = DataPlace::Type::in_capsule, .length = length, .address = sizeof command + offset};
  return std::nullopt;
}

std::optional<Fault> find_keyed(const Submission& command, bool invalidate, DataPlace& data) {
  const uint64_t address = command.prp1;
  const uint32_t length = command.prp2 & 0xffffff;
  if (length == 0) return std::nullopt;
  if (length > limits::io_size) return fault_at(sgl_length_at, NVME_SC_INVALID_FIELD);
  if (length - 1 > UINT64_MAX - address) return fault_at(sgl_length_at, NVME_SC_SGL_INVALID_DATA);
  data = {.type = DataPlace::Type::keyed,
          .invalidate = invalidate,
          .length = length,
          .key = static_cast<uint32_t>(command.prp2 >> 24),
          .address = address};
  return std::nullopt;
}

/// `present` is the number of bytes after the command.
std::optional<Fault> find_data(const Submission& command, size_t present, DataPlace& data) {
  const bool blank = command.prp1 == 0 && command.prp2 == 0;
  if (blank || direction_of(command) == Direction::none) return std::nullopt;
  const uint8_t pointer_type = command.flags & Submission::sgl_flags;
  if (pointer_type == 0 || pointer_type == Submission::sgl_flags) {  // PRPs, or reserved
    return fault_at(offsetof(Submission, flags), NVME_SC_INVALID_FIELD);
  }
  switch (command.prp2 >> 56) {
    case sgl_in_capsule: return find_in_capsule(command, present, data);
    case sgl_keyed: return find_keyed(command, false, data);
    case sgl_keyed_invalidate: return find_keyed(command, true, data);
    default: return fault_at(sgl_type_at, NVME_SC_SGL_INVALID_TYPE);
  }
}

}  // namespace

bool Capsule::is_offloadable() const {
  return (command.flags & Submission::fused_flags) == 0 &&
         (command.opcode == nvme_cmd_read || command.opcode == nvme_cmd_write ||
          command.opcode == nvme_cmd_flush);
}

std::optional<uint16_t> Capsule::connect_queue_id() const {
  if (command.opcode != nvme_admin_fabrics || fabrics_type(command) != nvme_fabrics_type_connect) {
    return std::nullopt;
  }
  return static_cast<uint16_t>(command.lba >> 16);  // bytes 42 and 43
}

std::optional<Capsule> parse_capsule(std::span<const std::byte> bytes) {
  if (bytes.size() < offsetof(Submission, nsid)) return std::nullopt;
  Capsule capsule;
  std::memcpy(&capsule.command, bytes.data(), std::min(bytes.size(), sizeof(Submission)));
  if (bytes.size() < sizeof(Submission)) {
    capsule.fault = fault_at(Fault::nowhere, NVME_SC_INVALID_FIELD);
  } else {
    capsule.fault = find_data(capsule.command, bytes.size() - sizeof(Submission), capsule.data);
  }
  return capsule;
}

std::optional<Fault> check_data_length(const Capsule& capsule, uint32_t block_size) {
  if (capsule.command.opcode == nvme_cmd_flush) return std::nullopt;
  const uint64_t length = uint64_t{capsule.command.blocks()} * block_size;
  if (length == capsule.data.length) return std::nullopt;
  return fault_at(sgl_length_at, NVME_SC_SGL_INVALID_DATA);
}

}  // namespace softdpu::sta
