// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <nvme/types.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>

/// What NVMe over Fabrics puts on the wire, as far as <nvme/types.h> does not define it.
namespace softdpu::nvmf {

static_assert(std::endian::native == std::endian::little, "the wire's integers are used in place");

using Bytes = std::span<const std::byte>;

/// Copies a record out of plain bytes. What they do not cover is zero.
template <class Record>
Record load(Bytes bytes) {
  static_assert(std::is_trivially_copyable_v<Record>);
  Record record{};
  std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof record),
              reinterpret_cast<std::byte*>(&record));
  return record;
}

template <class Record>
Bytes bytes_of(const Record& record) {
  static_assert(std::is_trivially_copyable_v<Record>);
  return {reinterpret_cast<const std::byte*>(&record), sizeof record};
}

/// The controller id with which a host asks for a new controller.
constexpr uint16_t any_controller = 0xffff;
/// The unit of Identify's transfer limit, where CAP.MPSMIN is 0.
constexpr uint32_t page_size = 4096;

/// Says where a command's data is: in the host's memory, or after the command in its capsule.
struct Sgl {
  enum Type : uint8_t { in_capsule = 0x01, keyed = 0x40, keyed_to_invalidate = 0x4f };

  static Sgl of_capsule(uint32_t length) { return {0, length | uint64_t{in_capsule} << 56}; }
  static Sgl of_memory(uint64_t address, uint32_t length, uint32_t key) {
    return {address, length | uint64_t{key} << 24 | uint64_t{keyed} << 56};
  }

  uint8_t type() const { return packed >> 56; }
  bool is_keyed() const { return type() == keyed || type() == keyed_to_invalidate; }
  uint32_t length() const { return packed & (is_keyed() ? 0xff'ffff : 0xffff'ffff); }
  uint32_t key() const { return static_cast<uint32_t>(packed >> 24); }

  uint64_t address;  ///< or the offset into the capsule's data
  uint64_t packed;
};

struct Command {
  /// The bits of `flags`.
  static constexpr uint8_t fused = 0x03, uses_sgl = 0x40, pointer_kind = 0xc0;

  bool is_fabrics() const { return opcode == nvme_admin_fabrics; }
  uint8_t fabrics_type() const { return nsid & 0xff; }
  bool is_connect() const { return is_fabrics() && fabrics_type() == nvme_fabrics_type_connect; }
  /// Which way the data goes, as an nvme_data_tfr. Every opcode has it in its low bits.
  unsigned direction() const { return (is_fabrics() ? fabrics_type() : opcode) & 3U; }

  uint64_t first_block() const { return cdw10 | uint64_t{cdw11} << 32; }
  uint32_t block_count() const { return (cdw12 & 0xffff) + 1; }

  uint8_t opcode;
  uint8_t flags = uses_sgl;
  uint16_t id;
  uint32_t nsid;
  uint64_t reserved;
  uint64_t metadata;
  Sgl sgl;
  uint32_t cdw10, cdw11, cdw12, cdw13, cdw14, cdw15;
};
static_assert(sizeof(Command) == 64);

/// Read, Write or Write Zeroes.
inline Command block_command(uint8_t opcode, uint32_t nsid, uint64_t first, uint32_t count) {
  return {.opcode = opcode,
          .nsid = nsid,
          .cdw10 = static_cast<uint32_t>(first),
          .cdw11 = static_cast<uint32_t>(first >> 32),
          .cdw12 = count - 1};
}

/// A status code, with its type in the second byte. A peer may send values that are not named here.
enum class Status : uint16_t {
  success = NVME_SC_SUCCESS,
  invalid_opcode = NVME_SC_INVALID_OPCODE,
  invalid_field = NVME_SC_INVALID_FIELD,
  data_transfer_error = NVME_SC_DATA_XFER_ERROR,
  internal_error = NVME_SC_INTERNAL,
  invalid_namespace = NVME_SC_INVALID_NS,
  sequence_error = NVME_SC_CMD_SEQ_ERROR,
  invalid_sgl_length = NVME_SC_SGL_INVALID_DATA,
  invalid_sgl_type = NVME_SC_SGL_INVALID_TYPE,
  invalid_sgl_offset = NVME_SC_SGL_INVALID_OFFSET,
  write_protected = NVME_SC_NS_WRITE_PROTECTED,
  lba_out_of_range = NVME_SC_LBA_RANGE,
  capacity_exceeded = NVME_SC_CAP_EXCEEDED,
  namespace_not_ready = NVME_SC_NS_NOT_READY,
  too_many_event_requests = 0x100 | NVME_SC_ASYNC_LIMIT,
  invalid_log_page = 0x100 | NVME_SC_INVALID_LOG_PAGE,
  feature_not_saveable = 0x100 | NVME_SC_FEATURE_NOT_SAVEABLE,
  feature_not_changeable = 0x100 | NVME_SC_FEATURE_NOT_CHANGEABLE,
  connect_bad_format = 0x100 | NVME_SC_CONNECT_FORMAT,
  connect_busy = 0x100 | NVME_SC_CONNECT_CTRL_BUSY,
  connect_bad_parameter = 0x100 | NVME_SC_CONNECT_INVALID_PARAM,
  connect_bad_host = 0x100 | NVME_SC_CONNECT_INVALID_HOST,
  write_fault = 0x200 | NVME_SC_WRITE_FAULT,
  read_error = 0x200 | NVME_SC_READ_ERROR,
};

/// As in "LBA out of range (NVMe status 0x80)".
std::string describe(Status status);

struct Completion {
  Status status() const { return static_cast<Status>(status_and_phase >> 1 & 0x7ff); }

  uint64_t result;
  uint16_t sq_head, sq_id, command_id, status_and_phase;
};
static_assert(sizeof(Completion) == 16);

/// The result of a Connect that has a bad parameter: where it is, in the command or in its data.
enum class BadParameter : uint32_t {
  queue_id = 42,
  queue_size = 44,
  host_id = 1 << 16 | offsetof(nvmf_connect_data, hostid),
  controller_id = 1 << 16 | offsetof(nvmf_connect_data, cntlid),
  subsystem_nqn = 1 << 16 | offsetof(nvmf_connect_data, subsysnqn),
  host_nqn = 1 << 16 | offsetof(nvmf_connect_data, hostnqn),
};

}  // namespace softdpu::nvmf
