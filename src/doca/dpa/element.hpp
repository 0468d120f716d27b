// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_dpa_dev.h>

#include <cstdint>

#include "base/api/object.hpp"

namespace softdpu::dpa {

/// The operation behind a send completion, as ConnectX hardware numbers it.
enum class Opcode : uint8_t {
  nop = 0x00,
  write = 0x08,
  write_with_immediate = 0x09,
  send = 0x0a,
  send_with_immediate = 0x0b,
  read = 0x10,
  fetch_add = 0x12,
};

/// The cause of an error completion, likewise.
enum class Syndrome : uint8_t {
  none = 0x00,
  local_length = 0x01,
  local_queue_operation = 0x02,
  local_protection = 0x04,
  flushed = 0x05,
  bad_response = 0x10,
  local_access = 0x11,
  remote_invalid_request = 0x12,
  remote_access = 0x13,
  remote_operation = 0x14,
  retries_exceeded = 0x15,
  receiver_not_ready = 0x16,
  remote_aborted = 0x22,
};

/// One entry of a completion context.
struct Element {
  doca_dpa_dev_completion_type_t type = DOCA_DPA_DEV_COMP_SEND;
  uint32_t user_data = 0;
  uint32_t immediate = 0;  // as the kernel should see it
  uint32_t received_bytes = 0;
  uint32_t qpn = 0;
  uint32_t srqn = 0;
  uint32_t vendor_syndrome = 0;
  uint16_t wr_index = 0;  // the request's position in its queue; also the WQE counter
  Opcode opcode = Opcode::nop;
  Syndrome syndrome = Syndrome::none;
  uint64_t timestamp = 0;  // the completion context fills this in, unless the source has

  // For a Comch message: who keeps the rest of it, and where.
  Handle keeper = Handle::null;
  uint32_t place = 0;
};

/// The DPA's clock, for timestamps and the intrinsics.
uint64_t nanoseconds_now();

/// The entry behind what doca_dpa_dev_get_completion() stored. For the body of a device call.
Result<Element> find_element(doca_dpa_dev_completion_element_t handle);

}  // namespace softdpu::dpa
