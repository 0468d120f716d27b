// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <chrono>
#include <cstdint>

/// The engine's limits. They are our own choice: a card's are not published.
namespace softdpu::sta::limits {

inline constexpr uint32_t devices = 8;
inline constexpr uint32_t execution_units = 1 + 2 * devices;
inline constexpr uint32_t io_contexts = 256;
inline constexpr uint32_t subsystems = 256;
inline constexpr uint32_t namespaces_per_subsystem = 1024;
inline constexpr uint32_t back_ends = 256;
inline constexpr uint32_t queues_per_back_end = 16;

inline constexpr uint32_t qps_per_device = 512;
inline constexpr uint32_t queue_size = 128;
inline constexpr uint32_t io_size = 1 << 20;
inline constexpr uint32_t in_capsule_data = 4096;

/// A host may reuse a queue entry before we learn that it has the response, so there are spares.
inline constexpr uint32_t commands_per_qp = queue_size + 32;

/// The commands of one device that the program may hold. Beyond `passed_up_freely` a connection
/// gets only its first, so that none can keep another from being heard.
inline constexpr uint32_t passed_up_freely = 512;
inline constexpr uint32_t passed_up = passed_up_freely + qps_per_device;

/// Staging memory is shared out in the same way.
inline constexpr uint32_t staging = 32 << 20;
inline constexpr uint32_t staged_freely = staging / 2;
inline constexpr uint32_t staged_per_qp = 4 * io_size;

/// A back-end queue takes no new command while it holds this much for commands that nobody awaits,
/// or for those that have timed out. The first is more than a killed host's few queues leave.
inline constexpr uint32_t abandoned_per_queue = staging / 4 * 3;
inline constexpr uint32_t overdue_per_queue = staged_per_qp;

/// How long a host may sit on staging memory, moving nothing, while another can get none.
inline constexpr std::chrono::seconds host_patience{2};

inline constexpr uint32_t unread_events = 1024;

}  // namespace softdpu::sta::limits
