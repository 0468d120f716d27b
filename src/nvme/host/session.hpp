// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>

#include "nvme/host/controller.hpp"
#include "nvme/host/shared_queue.hpp"

namespace softdpu::nvmf::host {

/// One connection to a namespace, for many threads.
struct Session {
  /// What makes it the same disk when it is connected to again.
  struct Identity {
    uint64_t blocks;
    uint32_t block_size;
    decltype(Uuid::bytes) uuid, nguid;

    bool operator==(const Identity&) const = default;
  };

  Session(const Destination& destination, std::optional<uint32_t> nsid)
      : controller(destination),
        space(controller.choose_namespace(nsid)),
        identity{space.blocks, space.block_size, controller.namespace_uuid(space.id).bytes,
                 space.nguid.bytes},
        longest_transfer(
            std::max(space.block_size, std::min(controller.max_transfer(), 128U << 10))),
        queue(std::move(
            controller.open_queues(1, std::min(controller.max_depth(), 48U), longest_transfer)
                .front())) {}

  Controller controller;
  const Namespace space;
  const Identity identity;
  const uint32_t longest_transfer;
  SharedQueue queue;
};

}  // namespace softdpu::nvmf::host
