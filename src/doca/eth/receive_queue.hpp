// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_eth_rxq_cpu_data_path.h>

#include "doca/core/memory/buffer_stock.hpp"
#include "doca/eth/queue.hpp"
#include "wire/receive_queue.hpp"

namespace softdpu::eth {

inline constexpr Range<uint32_t> packet_sizes{"the packet size", 1, wire::longest_frame};
inline constexpr Range<uint16_t> rooms{"the room", 0, 8192};

class ReceiveQueue;

/// What the card says of each frame of a task or an event.
struct Arrivals {
  void record(std::span<const wire::Received> frames);

  const ReceiveQueue& queue;
  std::vector<uint32_t> metadata{0}, flow_tags{0}, hashes{0};
  std::vector<uint64_t> timestamps{0};
  std::vector<uint8_t> l3_ok{0}, l4_ok{0};
};

class ReceiveTask final : public core::Task {
 public:
  static constexpr Kind kind{"Ethernet receive task", &Task::kind};
  static constexpr bool callback_ends_stop = true;
  using Opaque = doca_eth_rxq_task_recv;

  explicit ReceiveTask(core::TaskPoolBase& pool);
  void init(core::Buffer* list) { packet = list; }
  Status fill(const wire::Received& received);

  Ref<core::Buffer> packet;
  Arrivals arrivals;

 private:
  Status post(uint32_t flags) override;
  Status validate() override;
  void conclude() override;
  bool may_give_again() const override { return true; }

  size_t length_ = 0;
};

/// The event of a managed queue, for one frame or a batch.
struct ReceiveEvent final : Object {
  static constexpr Kind kind{"Ethernet receive event"};

  explicit ReceiveEvent(const ReceiveQueue& queue) : Object(kind), arrivals{queue} {}

  Arrivals arrivals;
  doca_error_t status = DOCA_SUCCESS;
};

/// A doca_eth_rxq. Frames wait in the port's queue, and are copied to the program's buffers as it
/// progresses.
class ReceiveQueue final : public Queue {
 public:
  static constexpr Kind kind{"Ethernet receive queue", &Context::kind};
  using FrameHandler = doca_eth_rxq_event_managed_recv_handler_cb_t;
  using BatchHandler = doca_eth_rxq_event_batch_managed_recv_handler_cb_t;

  static Result<std::unique_ptr<ReceiveQueue>> create(const core::Device& device,
                                                      uint32_t burst_size, uint32_t packet_size);
  static Result<uint32_t> estimate_memory(doca_eth_rxq_type type, uint32_t megabytes_per_second,
                                          uint16_t microseconds, uint32_t packet_size,
                                          uint32_t burst_size, uint16_t headroom,
                                          uint16_t tailroom);

  ReceiveQueue(const core::Device& device, uint32_t burst_size, uint32_t packet_size)
      : Queue(kind, device, burst_size), max_packet_size(packet_size) {}
  Status prepare_destroy() const;

  Status set_type(doca_eth_rxq_type type);
  Status set_memory(core::Mmap& mmap, uint32_t offset, uint32_t length);
  Status register_frames(doca_data data, api::Required<FrameHandler> on_success,
                         api::Required<FrameHandler> on_error);
  Status register_batches(doca_event_batch_events_number most, doca_event_batch_events_number least,
                          doca_data data, api::Required<BatchHandler> on_success,
                          api::Required<BatchHandler> on_error);

  uint32_t max_packet_size;
  uint16_t headroom = 0, tailroom = 0;
  bool gives_flow_tags = false, gives_hashes = false, gives_timestamps = false;
  core::TaskPool<ReceiveTask> tasks{*this};

 private:
  friend class ReceiveTask;
  static constexpr size_t largest_batch = 128;

  /// The buffers of a batch, which the program may keep after the callback.
  struct PacketArray {
    bool is_in_use() const;

    std::array<doca_buf*, largest_batch + 1> handles{};  // ends in null
    std::vector<std::pair<core::Buffer*, uint32_t>> with_releases;
  };

  Status on_start() override;
  void on_stop() override;
  void on_idle() override;
  void flush() override;
  void poll() override;
  bool deliver_event() override;
  bool arm() override;
  Result<uint16_t> take_id(std::optional<uint16_t> id) override { return frames_->take_id(id); }

  Status stock_buffers();
  Status fill_array(PacketArray& array, std::span<const wire::Received> frames);
  void call_handler(PacketArray& array);

  bool is_managed_ = false;
  std::optional<wire::ReceiveQueue> frames_;  // while it runs
  std::vector<wire::Received> taken_{largest_batch};

  core::TaskList<ReceiveTask> posted_;
  size_t posted_count_ = 0, unflushed_count_ = 0;

  Ref<core::Mmap> mmap_;
  uint32_t memory_offset_ = 0, memory_length_ = 0;
  std::optional<core::BufferStock> stock_;
  std::deque<PacketArray> arrays_;
  Callbacks<FrameHandler> frame_handlers_{};
  Callbacks<BatchHandler> batch_handlers_{};
  doca_data event_data_{};
  size_t least_frames_ = 1, most_frames_ = 1;
  ReceiveEvent event_{*this};
};

}  // namespace softdpu::eth
