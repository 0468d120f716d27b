// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/object.hpp"
#include "doca/sta/direct_drive.hpp"
#include "nvme/controller/background.hpp"
#include "nvme/controller/held_commands.hpp"
#include "nvme/controller/queue_memory.hpp"
#include "nvme/controller/read_batch.hpp"

namespace softdpu::nvme {

class Controller;

/// The controller's end of an I/O queue pair. One thread at a time runs it: STA's, if that has it.
class Queue final : public Object, public sta::DirectDrive {
 public:
  static constexpr Kind kind{"NVMe queue"};

  Queue(Controller& controller, QueueMemory memory);
  ~Queue() override;

  softdpu_nvme_queue_layout layout() const { return memory_.layout(); }
  Status require_unclaimed() const;
  Status prepare_destroy();

  void process() override;
  void abort_unstarted() override;
  std::optional<uint32_t> block_size(uint32_t nsid) const override;

 private:
  bool has_taken_commands() const override { return sq_head_ != 0; }

  void start_new_commands();
  void run_batch();
  void begin(Operation& operation);
  Background& background_for(const Operation& operation);
  void send_to_background(Operation& operation);
  bool take_back();
  void post(Operation& operation);

  Controller& controller_;
  QueueMemory memory_;
  uint32_t sq_head_ = 0, cq_tail_ = 0;
  std::vector<Operation> operations_;
  std::vector<Operation*> spare_;
  ReadBatch batch_;  // empty between calls
  const std::unique_ptr<HeldCommands> held_ = HeldCommands::if_needed();
  /// Made on first need. Writes wait for their turn and syncs for their file's lock, so each kind
  /// has threads of its own. Those take work in order, so the oldest write is never kept waiting.
  std::unique_ptr<Background> reads_, writes_, syncs_;
  uint32_t in_background_ = 0;
};

}  // namespace softdpu::nvme
