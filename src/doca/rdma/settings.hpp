// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_rdma.h>

#include <cstdint>
#include "doca/core/memory/memory.hpp"

namespace softdpu::rdma {

/// What a program may choose while its context is idle.
struct Settings {
  static constexpr uint8_t retry_for_ever = 7;

  uint32_t send_queue_size = 128;
  uint32_t receive_queue_size = 1024;
  uint32_t send_list_length = 1;
  uint32_t receive_list_length = 1;
  uint32_t permissions = 0;
  uint32_t gid_index = 0;
  uint32_t service_level = 0;
  ibv_mtu mtu = IBV_MTU_1024;
  uint16_t resolve_timeout_ms = 5000;
  uint16_t max_connections = 1;
  uint8_t rnr_retry_count = retry_for_ever;
  bool grh = true;

  /// The permissions, as a queue pair takes them.
  unsigned verbs_access() const { return core::Permissions{permissions}.remote_verbs_access(); }
};

}  // namespace softdpu::rdma
