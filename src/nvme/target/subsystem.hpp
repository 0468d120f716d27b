// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "nvme/fabrics/names.hpp"
#include "nvme/fabrics/private_data.hpp"
#include "nvme/fabrics/text.hpp"

namespace softdpu::nvmf::target {

struct Namespace {
  uint32_t id;
  std::string path;
  uint64_t blocks;
  uint32_t block_size;
  Uuid uuid;
};

/// What the engine has served of a namespace.
struct Traffic {
  uint64_t reads, writes, flushes, read_bytes, written_bytes, errors;
};

struct Limits {
  QueueLimits queues;
  uint32_t max_transfer;
  uint32_t capsule_size;  ///< the command and its data
};

/// All that the admin commands need to know. It holds no DOCA or RDMA object, so that they can be
/// tested on plain bytes.
struct Subsystem {
  const Namespace* find(uint32_t nsid) const {
    return nsid >= 1 && nsid <= namespaces.size() ? &namespaces[nsid - 1] : nullptr;
  }
  bool admits(const std::string& host_nqn) const {
    return allowed_hosts.empty() || std::ranges::count(allowed_hosts, host_nqn) > 0;
  }

  std::string nqn;
  std::vector<std::string> allowed_hosts;  ///< empty to allow all
  std::vector<Namespace> namespaces;       ///< their ids count from 1
  Limits limits;
  std::function<Traffic(uint32_t nsid)> traffic;
  /// Takes every namespace to the disk, and calls `done` later.
  std::function<void(std::function<void(Status)> done)> flush;
};

/// An I/O queue's tie to its controller. Either may end it; the drive's thread only reads it.
struct Attachment {
  std::atomic<bool> ended = false;
};

/// How a command ends.
struct Reply {
  Completion completion(uint16_t command_id, uint16_t queue_id, uint16_t sq_head = 0) const {
    // Sending the same command again would give the same error, unless the target itself failed.
    const bool is_final = status != Status::success && status != Status::internal_error &&
                          status != Status::connect_busy;
    const unsigned field = static_cast<unsigned>(status) | (is_final ? NVME_SC_DNR : 0);
    return {result, sq_head, queue_id, command_id, static_cast<uint16_t>(field << 1)};
  }

  Status status = Status::success;
  uint64_t result = 0;
  std::vector<std::byte> data;  ///< for the host
};

}  // namespace softdpu::nvmf::target
