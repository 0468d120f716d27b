// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdlib>

#include "doca/core/memory/buffer_stock.hpp"
#include "doca/urom/protocol.hpp"
#include "doca/urom/request.hpp"

namespace softdpu::urom {

/// A doca_urom_worker_cmd_task.
class CommandTask final : public Request<CommandTask, doca_urom_worker_cmd_task> {
 public:
  static constexpr Kind kind{"UROM command", &Task::kind};

  explicit CommandTask(core::TaskPoolBase& pool) : Request(pool) {}
  Status init(uint64_t plugin_id);

  core::Buffer* payload() const { return buffers_ ? buffers_->payload : nullptr; }
  core::Buffer* response() const { return answered_ ? buffers_->response : nullptr; }
  void* scratch() { return scratch_.data(); }

  /// Stores what the plugin packed after the header, `length` bytes of which are the data.
  /// False if that does not fit.
  bool take_response(ConstBytes packed, size_t length);

  uint64_t plugin = 0;

 private:
  /// Made at the task's first use, and again if the message size changes.
  struct Buffers {
    size_t message_size = 0;
    std::unique_ptr<void, void (*)(void*)> memory{nullptr, std::free};
    AddressRange response_room, payload_room;
    core::Mmap mmap;
    core::BufferStock stock;
    core::Buffer *response = nullptr, *payload = nullptr;
  };

  Status make_buffers(size_t message_size);
  void point_at(core::Buffer*& buffer, AddressRange room, size_t length);

  Status validate() override;
  Status post(uint32_t) override;
  bool try_cancel() override;

  std::unique_ptr<Buffers> buffers_;
  bool answered_ = false;
  alignas(std::max_align_t) std::array<std::byte, 32> scratch_{};
};

}  // namespace softdpu::urom
