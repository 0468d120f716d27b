// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

#include "base/os/wait.hpp"
#include "doca/sta/capsule.hpp"
#include "doca/sta/mailbox.hpp"
#include "doca/sta/staging.hpp"
#include "doca/sta/task.hpp"

namespace softdpu::sta {

class BackEndQueue;
class Connection;
struct Namespace;

/// The memory of a command that the RDMA device reads and writes.
struct alignas(cache_line) CommandBuffers {
  static constexpr size_t capsule_size = sizeof(nvme::Submission) + limits::in_capsule_data;

  nvme::Completion response;
  alignas(cache_line) std::array<std::byte, capsule_size> capsule;
};

/// A place for one of a host's commands, from the posting of its receive to its response.
///
///   receiving -> [waiting] -> [fetching] -> [backlogged] -> at_drive -> responding -> receiving
///                          `-> passed_up [<-> fetching] -> responding -> answered -> receiving
struct Command {
  enum class Stage : uint8_t {
    receiving,   // or unused, on a closed connection
    waiting,     // for staging memory, or for the program to hold fewer
    fetching,    // its data, from the host
    backlogged,  // until its back end has room, and has no abandoned write to its blocks
    at_drive,
    passed_up,
    responding,
    answered,  // the program may read it until its task's callback has returned
  };

  Connection* connection = nullptr;
  CommandBuffers* buffers = nullptr;
  Command* next = nullptr;
  uint8_t index = 0;
  Stage stage = Stage::receiving;
  Capsule capsule;
  Block block;

  // For an offloaded command. `space` becomes null if the namespace is removed.
  Namespace* space = nullptr;
  BackEndQueue* queue = nullptr;
  uint16_t drive_id = 0;
  Clock::time_point backlogged_since;

  // For one that was passed up.
  Token token = Token::none;
  Task* task = nullptr;

  ibv_sge capsule_sge{}, data_sge{}, response_sge{};
  ibv_recv_wr receive{};
  ibv_send_wr transfer{}, send{};

  std::byte* in_capsule_data() const { return buffers->capsule.data() + capsule.data.address; }
  bool data_is(DataPlace::Type type) const { return capsule.data.type == type; }
};

}  // namespace softdpu::sta
