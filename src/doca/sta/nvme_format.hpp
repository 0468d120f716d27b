// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <nvme/types.h>

#include <bit>
#include <cstddef>
#include <cstdint>

/// The parts of NVMe that libnvme does not define: queue entries, and the rings that hold them.
namespace softdpu::nvme {

static_assert(std::endian::native == std::endian::little, "entries are used as they are");

inline constexpr uint32_t page_size = 4096;

constexpr bool is_block_size(uint32_t size) {
  return std::has_single_bit(size) && size >= 512 && size <= page_size;
}

/// A completion's status field without its phase bit.
using StatusCode = uint16_t;

/// For a failure that a retry would only repeat.
constexpr StatusCode do_not_retry(StatusCode code) { return code | NVME_SC_DNR; }

struct Submission {
  uint8_t opcode;
  uint8_t flags;
  uint16_t command_id;
  uint32_t nsid;
  uint64_t reserved;
  uint64_t metadata;
  uint64_t prp1;  // these two hold the SGL descriptor in a capsule
  uint64_t prp2;
  uint64_t lba;
  uint16_t last_block;  // the number of blocks, counted from 0
  uint16_t control;
  uint32_t hints;
  uint64_t tags;

  static constexpr uint8_t fused_flags = 0x03, sgl_flags = 0xc0;

  uint32_t blocks() const { return last_block + 1U; }
};
static_assert(sizeof(Submission) == 64);

struct Completion {
  uint64_t result;
  uint16_t sq_head;
  uint16_t sq_id;
  uint16_t command_id;
  uint16_t status_and_phase;

  StatusCode status() const { return status_and_phase >> 1; }
};
static_assert(sizeof(Completion) == 16);

/// A queue pair in memory, as its host or its controller sees it. Positions count up for ever.
///
/// The host fills submissions, then release-stores the SQ doorbell; the controller acquires it. The
/// controller fills a completion, then release-stores its status; the host acquires that. The CQ
/// doorbell hands the entry back in the same way. The memory need only be aligned to 4 bytes.
struct Rings {
  std::byte* sq = nullptr;
  std::byte* cq = nullptr;
  uint32_t* sq_doorbell = nullptr;
  uint32_t* cq_doorbell = nullptr;
  uint32_t depth = 0;  // a power of two

  uint32_t index(uint32_t position) const { return position & (depth - 1); }

  void put(uint32_t position, const Submission& entry) const;
  Submission submission(uint32_t position) const;

  /// `entry` comes with its phase bit clear.
  void put(uint32_t position, const Completion& entry) const;
  /// False if the controller has not reached `position`.
  bool take(uint32_t position, Completion& entry) const;

  void ring(uint32_t& doorbell, uint32_t position) const;
  uint32_t read(uint32_t& doorbell) const;
};

}  // namespace softdpu::nvme
