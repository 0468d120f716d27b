// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_comch.h>

#include <vector>

#include "doca/core/engine/task.hpp"

namespace softdpu::comch {

class Connection;

/// A control message to send. It keeps a copy, since programs reuse their buffers at once.
class MessageTask final : public core::Task {
 public:
  static constexpr Kind kind{"Comch send task", &Task::kind};
  using Opaque = doca_comch_task_send;

  explicit MessageTask(core::TaskPoolBase& pool) : Task(kind, pool) {}
  Status init(Connection& peer, const void* bytes, uint32_t length);

  std::vector<std::byte> message;
  Ref<Connection> connection;

 private:
  Status post(uint32_t flags) override;
  bool try_cancel() override;
  void conclude() override;
};

}  // namespace softdpu::comch
