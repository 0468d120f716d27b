// SPDX-License-Identifier: Apache-2.0
#include "doca/eth/receive_queue.hpp"

#include "doca/core/engine/notifier.hpp"
#include "doca/core/memory/memory_rules.hpp"

namespace softdpu::eth {
namespace {

size_t stride_of(uint32_t packet_size, uint16_t headroom, uint16_t tailroom) {
  return (size_t{packet_size} + headroom + tailroom + cache_line - 1) / cache_line * cache_line;
}

}  // namespace

void Arrivals::record(std::span<const wire::Received> frames) {
  const auto collect = [frames](auto& values, auto value_of) {
    values.resize(frames.size());
    std::ranges::transform(frames, values.begin(), value_of);
  };
  collect(metadata, [](const wire::Received& each) { return each.meta[0]; });
  collect(flow_tags, &wire::Received::mark);
  collect(hashes, &wire::Received::hash);
  collect(timestamps, &wire::Received::timestamp);
  collect(l3_ok, [](const wire::Received& each) { return each.checks.l3_ok; });
  collect(l4_ok, [](const wire::Received& each) { return each.checks.l4_ok; });
}

ReceiveTask::ReceiveTask(core::TaskPoolBase& pool)
    : Task(kind, pool), arrivals{owner<ReceiveQueue>()} {}

Status ReceiveTask::validate() {
  return owner<ReceiveQueue>().map(output, packet, core::Use::write);
}

Status ReceiveTask::post(uint32_t flags) {
  auto& queue = owner<ReceiveQueue>();
  if (queue.posted_count_ == queue.max_burst_size) return DOCA_ERROR_AGAIN;
  SOFTDPU_TRY(validate());
  length_ = 0;
  queue.posted_.push_back(*this);
  ++queue.posted_count_;
  ++queue.unflushed_count_;
  if (flags & DOCA_TASK_SUBMIT_FLAG_FLUSH) queue.flush();
  return {};
}

Status ReceiveTask::fill(const wire::Received& received) {
  if (cancelled()) return {};
  if (received.frame.size() > output.length())
    return misuse(rules::eth_frame_fits,
                  "a frame of {} bytes has come, and the task has room for {}",
                  received.frame.size(), output.length());
  core::MmapHold hold;
  SOFTDPU_TRY(output.write(0, std::as_bytes(std::span(received.frame)), &hold));
  length_ = received.frame.size();
  arrivals.record({&received, 1});
  return {};
}

void ReceiveTask::conclude() {
  if (outcome().ok()) output.append(length_);
}

Result<std::unique_ptr<ReceiveQueue>> ReceiveQueue::create(const core::Device& device,
                                                           uint32_t burst_size,
                                                           uint32_t packet_size) {
  SOFTDPU_TRY(burst_sizes.require(burst_size));
  SOFTDPU_TRY(packet_sizes.require(packet_size));
  return std::make_unique<ReceiveQueue>(device, burst_size, packet_size);
}

Result<uint32_t> ReceiveQueue::estimate_memory(doca_eth_rxq_type type,
                                               uint32_t megabytes_per_second, uint16_t microseconds,
                                               uint32_t packet_size, uint32_t burst_size,
                                               uint16_t headroom, uint16_t tailroom) {
  if (type != DOCA_ETH_RXQ_TYPE_MANAGED_MEMPOOL) return DOCA_ERROR_NOT_SUPPORTED;
  SOFTDPU_TRY(burst_sizes.require(burst_size));
  SOFTDPU_TRY(packet_sizes.require(packet_size));
  // A forwarder holds several batches until they have been sent.
  const uint64_t frames = std::max<uint64_t>(burst_size, 8 * largest_batch) +
                          uint64_t{megabytes_per_second} * microseconds / packet_size;
  const uint64_t size = frames * stride_of(packet_size, headroom, tailroom);
  SOFTDPU_TRY(Range<uint64_t>{"the estimate", 0, UINT32_MAX}.require(size));
  return static_cast<uint32_t>(size);
}

Status ReceiveQueue::prepare_destroy() const {
  SOFTDPU_TRY(Context::prepare_destroy());
  return stock_ ? stock_->require_all_back(*this) : Status{};
}

Status ReceiveQueue::set_type(doca_eth_rxq_type type) {
  SOFTDPU_TRY(require_idle());
  if (type != DOCA_ETH_RXQ_TYPE_MANAGED_MEMPOOL && type != DOCA_ETH_RXQ_TYPE_REGULAR)
    return misuse(rules::eth_setting_is_valid, "the CPU has no queue of type {}",
                  static_cast<int>(type));
  is_managed_ = type == DOCA_ETH_RXQ_TYPE_MANAGED_MEMPOOL;
  return {};
}

Status ReceiveQueue::set_memory(core::Mmap& mmap, uint32_t offset, uint32_t length) {
  SOFTDPU_TRY(require_idle());
  mmap_ = mmap;
  memory_offset_ = offset;
  memory_length_ = length;
  return {};
}

Status ReceiveQueue::register_frames(doca_data data, api::Required<FrameHandler> on_success,
                                     api::Required<FrameHandler> on_error) {
  SOFTDPU_TRY(require_idle());
  frame_handlers_ = {on_success, on_error};
  event_data_ = data;
  return {};
}

Status ReceiveQueue::register_batches(doca_event_batch_events_number most,
                                      doca_event_batch_events_number least, doca_data data,
                                      api::Required<BatchHandler> on_success,
                                      api::Required<BatchHandler> on_error) {
  SOFTDPU_TRY(require_idle());
  SOFTDPU_TRY(
      Range<int>{"the enumerator for the most events", 0, DOCA_EVENT_BATCH_EVENTS_NUMBER_128}
          .require(most));
  SOFTDPU_TRY(
      Range<int>{"the enumerator for the fewest events, which comes second,", 0, most}.require(
          least));
  batch_handlers_ = {on_success, on_error};
  event_data_ = data;
  least_frames_ = size_t{1} << least;
  most_frames_ = size_t{1} << most;
  return {};
}

Status ReceiveQueue::stock_buffers() {
  const core::Mmap* const mmap = mmap_.get();
  if (!mmap) return misuse(rules::eth_queue_is_configured, "{} has no packet memory", name());
  if (!frame_handlers_[0] == !batch_handlers_[0] || tasks.configured())
    return misuse(rules::eth_queue_is_configured,
                  "{} must have either frame events or batch events, and no tasks", name());
  if (headroom + tailroom != 0)
    SOFTDPU_TRY(Range<uint32_t>{"the packet size, with its rooms,", 0, rooms.most}.require(
        max_packet_size + headroom + tailroom));
  const AddressRange memory{mmap->range().start + memory_offset_, memory_length_};
  SOFTDPU_TRY(core::Buffer::require_placement(*mmap, memory, memory));
  if (!mmap->registration(*nic_)) return mmap->explain_unregistered(*nic_);
  const size_t count = memory.length / stride_of(max_packet_size, headroom, tailroom);
  SOFTDPU_TRY(
      Range<size_t>{"the number of frames that fit the packet memory", least_frames_, UINT32_MAX}
          .require(count));
  if (stock_) SOFTDPU_TRY(stock_->require_all_back(*this));
  arrays_.clear();
  return stock_.emplace().add(count);
}

Status ReceiveQueue::on_start() {
  if (is_managed_) {
    SOFTDPU_TRY(stock_buffers());
  } else if (!tasks.configured() || frame_handlers_[0] || batch_handlers_[0]) {
    return misuse(rules::eth_queue_is_configured,
                  "{} is REGULAR, so it must have tasks and no events", name());
  }
  using Shape = wire::ReceiveQueue::Shape;
  frames_.emplace(open_port(),
                  is_managed_
                      ? Shape{std::max<size_t>(max_burst_size, most_frames_), true, max_packet_size}
                      : Shape{0, false},
                  [waker = waker()] { waker->notify_under_lock(); });
  return {};
}

void ReceiveQueue::on_stop() {
  while (ReceiveTask* task = posted_.pop_front()) complete(*task, flushed);
  posted_count_ = unflushed_count_ = 0;
}

void ReceiveQueue::on_idle() {
  frames_.reset();
  id_.reset();
}

void ReceiveQueue::flush() {
  if (unflushed_count_ != 0) frames_->add_room(std::exchange(unflushed_count_, 0));
}

void ReceiveQueue::poll() {
  if (posted_count_ == 0) return;
  for (const wire::Received& received : std::span(taken_).first(frames_->take(taken_))) {
    ReceiveTask& task = *posted_.pop_front();
    --posted_count_;
    complete(task, task.fill(received));
  }
}

bool ReceiveQueue::arm() {
  return running() && (!is_managed_ || stock_->available() >= least_frames_) &&
         frames_->has_at_least(least_frames_);
}

bool ReceiveQueue::PacketArray::is_in_use() const {
  return std::ranges::any_of(
      with_releases, [](const auto& each) { return each.first->releases() == each.second; });
}

bool ReceiveQueue::deliver_event() {
  if (!is_managed_ || !running() ||
      std::min<size_t>(frames_->size(), stock_->available()) < least_frames_)
    return false;
  const std::span room =
      std::span(taken_).first(std::min<size_t>(most_frames_, stock_->available()));
  const std::span frames = room.first(frames_->take(room));
  // A single frame's array is done with when its callback returns.
  const auto spare = std::ranges::find_if(
      arrays_, [this](const PacketArray& each) { return frame_handlers_[0] || !each.is_in_use(); });
  PacketArray& array = spare == arrays_.end() ? arrays_.emplace_back() : *spare;
  event_.arrivals.record(frames);
  const Status filled = fill_array(array, frames);
  event_.status = filled.ok() ? DOCA_SUCCESS : report(name().c_str(), filled);
  if (event_.status != DOCA_SUCCESS) request_stop();
  call_handler(array);
  return true;
}

Status ReceiveQueue::fill_array(PacketArray& array, std::span<const wire::Received> frames) {
  array.with_releases.clear();
  array.handles[0] = nullptr;
  core::Mmap* const mmap = mmap_.get();
  if (!mmap || !mmap->started()) return core::mmap_has_stopped();
  const size_t stride = stride_of(max_packet_size, headroom, tailroom);
  // Frames may be waiting for a buffer while the program has armed its engine.
  static constexpr softdpu_buf_owner lender{
      nullptr, [](void* queue) { static_cast<ReceiveQueue*>(queue)->rearm(); }};
  core::Sgl room;
  for (const wire::Received& received : frames) {
    const uint64_t start = mmap->range().start + memory_offset_ + stock_->next_index() * stride;
    core::Buffer& buffer = stock_->take(*mmap, {start, headroom + received.frame.size() + tailroom},
                                        {start + headroom, 0});
    array.handles[array.with_releases.size()] = buffer.handle_as<doca_buf*>();
    array.with_releases.emplace_back(&buffer, buffer.releases());
    Status copied = room.map(buffer, *nic_, core::Use::write);
    if (copied.ok()) copied = room.write(0, std::as_bytes(std::span(received.frame)), nullptr);
    if (!copied.ok()) {
      for (const auto& [taken, releases] : std::exchange(array.with_releases, {}))
        SOFTDPU_TRY(taken->drop_reference(nullptr, CodeAddress::none));
      array.handles[0] = nullptr;
      return copied;
    }
    buffer.grow(received.frame.size());
    SOFTDPU_TRY(buffer.set_owner(lender, this));
  }
  array.handles[frames.size()] = nullptr;
  return {};
}

void ReceiveQueue::call_handler(PacketArray& array) {
  const bool has_failed = event_.status != DOCA_SUCCESS;
  if (frame_handlers_[0])
    return frame_handlers_[has_failed](event_.handle_as<doca_eth_rxq_event_managed_recv*>(),
                                       array.handles[0], event_data_);
  batch_handlers_[has_failed](event_.handle_as<doca_eth_rxq_event_batch_managed_recv*>(),
                              static_cast<uint16_t>(array.with_releases.size()), event_data_,
                              event_.status, has_failed ? nullptr : array.handles.data());
}

}  // namespace softdpu::eth
