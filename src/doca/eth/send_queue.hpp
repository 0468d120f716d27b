// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_eth_txq_cpu_data_path.h>

#include "doca/core/engine/task_batch.hpp"
#include "doca/eth/queue.hpp"
#include "wire/offload.hpp"
#include "wire/send_queue_id.hpp"

namespace softdpu::eth {

inline constexpr Range<uint16_t> segment_sizes{"the MSS", 1, wire::longest_frame - 256},
    header_sizes{"the size of the headers", 0, 256};
inline constexpr uint32_t longest_large_send = 256 << 10;

class SendBatch;

/// What the tasks for one frame and for a large send share.
class Send : public core::Task {
 public:
  static constexpr bool callback_ends_stop = true;

  Ref<core::Buffer> packet;
  doca_gather_list* headers = nullptr;
  uint32_t metadata = 0;
  uint16_t mss = 0, offloads = 0;

 protected:
  Send(const Kind& kind, core::TaskPoolBase& pool, bool is_large)
      : Task(kind, pool), is_large_(is_large) {}
  void reset(core::Buffer* list, doca_gather_list* front);

 private:
  friend class SendBatch;
  friend class SendQueue;

  Status post(uint32_t flags) override;
  Status validate() override;
  bool may_give_again() const override { return !batch_; }

  const bool is_large_;
  const SendBatch* batch_ = nullptr;  // whose arrays stand in for the fields above
  size_t index_ = 0;
  std::vector<uint8_t> header_bytes_;
};

struct SendTask final : Send {
  static constexpr Kind kind{"Ethernet send task", &Task::kind};
  using Opaque = doca_eth_txq_task_send;

  explicit SendTask(core::TaskPoolBase& pool) : Send(kind, pool, false) {}
  void init(core::Buffer* list) { reset(list, nullptr); }
};

struct LargeSendTask final : Send {
  static constexpr Kind kind{"Ethernet LSO task", &Task::kind};
  using Opaque = doca_eth_txq_task_lso_send;

  explicit LargeSendTask(core::TaskPoolBase& pool) : Send(kind, pool, true) {}
  void init(core::Buffer* list, doca_gather_list* front) { reset(list, front); }
};

/// A queue's batches of one type of task.
template <class T, class Callback>
struct BatchPool {
  core::TaskPool<T> tasks;
  uint32_t batch_size = 0, batches = 0, taken = 0;
  Callbacks<Callback> callbacks{};
};

/// A doca_eth_txq. Its frames go through the pipes on the program's thread, when they are flushed.
class SendQueue final : public Queue, wire::Hub::Member {
 public:
  static constexpr Kind kind{"Ethernet send queue", &Context::kind};

  static Result<std::unique_ptr<SendQueue>> create(const core::Device& device, uint32_t burst_size);
  SendQueue(const core::Device& device, uint32_t burst_size) : Queue(kind, device, burst_size) {}

  uint16_t mss = 1500, max_header_size = 74;
  bool fills_l3_checksums = false, fills_l4_checksums = false;
  core::TaskPool<SendTask> sends{*this};
  core::TaskPool<LargeSendTask> large_sends{*this};
  BatchPool<SendTask, doca_eth_txq_task_batch_send_completion_cb_t> send_batches{
      core::TaskPool<SendTask>(*this)};
  BatchPool<LargeSendTask, doca_eth_txq_task_batch_lso_send_completion_cb_t> large_send_batches{
      core::TaskPool<LargeSendTask>(*this)};

 private:
  friend class Send;

  Status on_start() override;
  void on_stop() override;
  void on_idle() override;
  void flush() override;
  void poll() override { flush(); }
  bool arm() override;
  Result<uint16_t> take_id(std::optional<uint16_t> id) override;

  void resume_output() override;

  /// AGAIN if the task is not over: the next call goes on with it.
  Status transmit(const Send& task);

  std::shared_ptr<wire::Port> port_;  // while it runs
  std::optional<wire::SendQueueId> held_id_;
  std::shared_ptr<core::ContextWaker> wakes_;
  core::TaskList<Send> waiting_;
  core::TaskList<Send> sent_;  // complete once their frames have left this process
  size_t in_queue_ = 0;
  std::vector<uint8_t> payload_;              // of the first waiting task
  std::optional<wire::Segment> segment_;      // its next frame, once `payload_` has been read
  std::optional<core::ImportReader> reader_;  // under the hub's lock
};

/// A doca_task_batch of sends.
class SendBatch final : public core::TaskBatch {
 public:
  static constexpr Kind kind{"Ethernet send batch", &TaskBatch::kind};

  /// `taken` counts it for as long as it exists.
  SendBatch(std::vector<core::Task*> sends, uint32_t& taken);
  ~SendBatch() override { --taken_; }

  /// Gives a task what the program has put in the arrays.
  void fill(Send& task) const;
  SendQueue& queue() const { return static_cast<SendQueue&>(context()); }
  bool is_large() const { return static_cast<const Send*>(tasks().front())->is_large_; }

  std::vector<doca_buf*> packets;
  std::vector<doca_gather_list*> headers;
  std::vector<doca_data> task_data;
  std::vector<uint32_t> metadata;
  std::vector<uint16_t> mss, offloads;

 private:
  void call_back() override;

  uint32_t& taken_;
  std::vector<doca_error_t> statuses_;
};

}  // namespace softdpu::eth
