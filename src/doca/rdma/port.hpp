// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_rdma.h>

#include <cstdint>

#include "base/api/status.hpp"

namespace softdpu::rdma {

/// What a device's port can do: the lesser of what verbs reports and what the profile allows.
/// Capability queries answer from it and setters enforce it.
class Port {
 public:
  /// A DOCA device is one port, so the first of its verbs device.
  static constexpr uint8_t number = 1;

  /// Throws Failure if the device does not answer.
  explicit Port(ibv_context* device);

  const char* device_name() const;

  /// Zeroes for an unused entry.
  Result<ibv_gid> gid(uint32_t index) const;

  uint32_t max_send_queue_size = 0;
  uint32_t max_receive_queue_size = 0;
  uint32_t max_completions = 0;
  uint32_t max_send_list = 0;
  uint32_t max_receive_list = 0;
  uint32_t max_message_size = 0;
  uint32_t gid_count = 0;
  uint8_t reads_served = 0;  // reads and atomics that one connection may have under way
  uint8_t reads_issued = 0;
  uint16_t lid = 0;
  ibv_mtu mtu = IBV_MTU_1024;
  bool ethernet = true;
  bool atomics = false;
  /// Whether a queue pair on a shared receive queue is known to say when it has taken its last.
  bool announces_last_receive = false;

 private:
  ibv_context* device_;
};

/// False with --system-rdma.
bool on_software_device();

/// For a verbs or rdma_cm call that failed with `error`. `doing` completes "cannot ...".
[[gnu::cold, gnu::noinline]] Status device_refused(const Port& port, const char* doing, int error);

/// Reads from a descriptor that the provider made will now fail rather than wait.
void make_nonblocking(int descriptor);

/// Takes and acknowledges all the events of such a channel.
void discard_events(ibv_comp_channel& channel);

}  // namespace softdpu::rdma
