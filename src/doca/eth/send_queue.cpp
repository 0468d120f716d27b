// SPDX-License-Identifier: Apache-2.0
#include "doca/eth/send_queue.hpp"

#include "doca/core/engine/notifier.hpp"

namespace softdpu::eth {

void Send::reset(core::Buffer* list, doca_gather_list* front) {
  const auto& queue = owner<SendQueue>();
  packet = list;
  headers = front;
  metadata = 0;
  mss = queue.mss;
  offloads = (queue.fills_l3_checksums ? DOCA_ETH_TXQ_OL_FLAGS_L3_CSUM : 0) |
             (queue.fills_l4_checksums ? DOCA_ETH_TXQ_OL_FLAGS_L4_CSUM : 0);
}

Status Send::validate() {
  const auto& queue = owner<SendQueue>();
  if (batch_) batch_->fill(*this);
  SOFTDPU_TRY(queue.map(input, packet, core::Use::read));
  const size_t least = is_large_ ? 1 : wire::shortest_frame,
               most = is_large_ ? longest_large_send : wire::longest_frame;
  if (input.length() < least || input.length() > most)
    return misuse(rules::eth_frame_fits, "the data has {} bytes, but must have from {} to {}",
                  input.length(), least, most);
  if (!is_large_) return {};
  SOFTDPU_TRY(segment_sizes.require(mss));
  header_bytes_.clear();
  for (const doca_gather_list* part = headers; part; part = part->next) {
    if (part->len > queue.max_header_size - header_bytes_.size())
      return misuse(rules::eth_frame_fits,
                    "the headers are longer than the {} bytes that {} allows",
                    queue.max_header_size, queue.name());
    if (!part->addr && part->len != 0)
      return misuse(rules::eth_frame_fits, "{} bytes of the headers are at NULL", part->len);
    const auto* const bytes = static_cast<const uint8_t*>(part->addr);
    header_bytes_.insert(header_bytes_.end(), bytes, bytes + part->len);
  }
  return {};
}

Status Send::post(uint32_t flags) {
  auto& queue = owner<SendQueue>();
  // A batch is taken whole, or not at all.
  const size_t coming = !batch_ ? 1 : index_ == 0 ? batch_->size() : 0;
  if (queue.in_queue_ != 0 && coming != 0 && queue.in_queue_ + coming > queue.max_burst_size)
    return DOCA_ERROR_AGAIN;
  SOFTDPU_TRY(validate());
  queue.waiting_.push_back(*this);
  ++queue.in_queue_;
  if (flags & DOCA_TASK_SUBMIT_FLAG_FLUSH) queue.flush();
  return {};
}

Result<std::unique_ptr<SendQueue>> SendQueue::create(const core::Device& device,
                                                     uint32_t burst_size) {
  SOFTDPU_TRY(burst_sizes.require(burst_size));
  return std::make_unique<SendQueue>(device, burst_size);
}

Status SendQueue::on_start() {
  wakes_ = waker();
  port_ = open_port();
  wire::Hub& hub = wire::Hub::get();
  const Lock lock(hub.mutex());
  reader_.emplace(&hub);
  hub.add(*this);
  return {};
}

void SendQueue::on_stop() {
  while (Send* task = sent_.pop_front()) complete(*task);
  while (Send* task = waiting_.pop_front()) complete(*task, flushed);
  in_queue_ = 0;
  segment_.reset();
}

void SendQueue::on_idle() {
  {
    wire::Hub& hub = wire::Hub::get();
    const Lock lock(hub.mutex());
    hub.remove(*this);
    reader_.reset();
  }
  id_.reset();
  held_id_.reset();
  port_.reset();
}

Result<uint16_t> SendQueue::take_id(std::optional<uint16_t> id) {
  return held_id_.emplace(*port_, id).value();
}

Status SendQueue::transmit(const Send& task) {
  const wire::Octets front = task.header_bytes_;
  if (!segment_) {
    payload_.resize(task.input.length());
    core::MmapHold hold;
    SOFTDPU_TRY(task.input.read(0, std::as_writable_bytes(std::span(payload_)), &hold, *reader_));
    segment_ = wire::Segment{front.size()};
  }
  wire::Hub& hub = wire::Hub::get();
  wire::Packet& packet = port_->outgoing();
  wire::Segment& segment = *segment_;
  for (auto left = wire::Octets(payload_).subspan(segment.offset); !left.empty();
       ++segment.number) {
    // With its headers, one large send can be far more than the wire keeps for a slow reader.
    if (hub.is_output_congested()) return DOCA_ERROR_AGAIN;
    const wire::Octets part =
        task.is_large_ ? left.first(std::min<size_t>(left.size(), task.mss)) : left;
    left = left.subspan(part.size());
    uint8_t* const frame = packet.reset(front.size() + part.size()).data();
    std::copy_n(part.data(), part.size(), std::copy_n(front.data(), front.size(), frame));
    segment.is_last = left.empty();
    if (task.is_large_) wire::fit_headers(packet, segment);
    wire::fill_checksums(packet, {(task.offloads & DOCA_ETH_TXQ_OL_FLAGS_L3_CSUM) != 0,
                                  (task.offloads & DOCA_ETH_TXQ_OL_FLAGS_L4_CSUM) != 0});
    port_->transmit(metadata_count != 0 ? std::optional(task.metadata) : std::nullopt);
    segment.offset += static_cast<uint32_t>(part.size());
  }
  return {};
}

void SendQueue::flush() {
  if (in_queue_ == 0) return;
  wire::Hub& hub = wire::Hub::get();
  Lock lock(hub.mutex());
  hub.tick();
  while (!waiting_.empty() && !hub.is_output_congested()) {
    Send& task = *waiting_.front();
    if (task.cancelled()) reader_->cancel();
    Status outcome = task.cancelled() ? Status{} : transmit(task);
    if (outcome.code() == DOCA_ERROR_AGAIN) break;  // for the wire, or for the owner of an import
    segment_.reset();
    if (!outcome.ok()) task.fail(std::move(outcome));
    sent_.push_back(*waiting_.pop_front());
  }
  hub.flush();
  if (hub.is_output_congested()) return;
  lock.unlock();
  for (; Send* task = sent_.pop_front(); --in_queue_) complete(*task);
}

bool SendQueue::arm() {
  wire::Hub& hub = wire::Hub::get();
  flush();
  const Lock lock(hub.mutex());
  return in_queue_ != 0 && !hub.is_output_congested();
}

void SendQueue::resume_output() { wakes_->notify_under_lock(); }

SendBatch::SendBatch(std::vector<core::Task*> sends, uint32_t& taken)
    : TaskBatch(kind, std::move(sends)),
      packets(size()),
      headers(size()),
      task_data(size()),
      metadata(size()),
      taken_(++taken),
      statuses_(size()) {
  for (core::Task* each : tasks()) {
    auto& task = static_cast<Send&>(*each);
    task.reset(nullptr, nullptr);
    task.batch_ = this;
    task.index_ = mss.size();
    mss.push_back(task.mss);
    offloads.push_back(task.offloads);
  }
}

void SendBatch::fill(Send& task) const {
  const size_t index = task.index_;
  task.packet = handles::find<core::Buffer>(to_handle(packets[index]));
  task.headers = headers[index];
  task.metadata = metadata[index];
  task.mss = mss[index];
  task.offloads = offloads[index];
}

void SendBatch::call_back() {
  std::ranges::transform(tasks(), statuses_.begin(), &core::Task::status);
  const bool has_failed = status() != DOCA_SUCCESS;
  auto* const self = handle_as<doca_task_batch*>();
  const SendQueue& owner = queue();
  if (is_large()) {
    owner.large_send_batches.callbacks[has_failed](self, size(), owner.user_data, user_data,
                                                   task_data.data(), packets.data(), headers.data(),
                                                   statuses_.data());
  } else {
    owner.send_batches.callbacks[has_failed](self, size(), owner.user_data, user_data,
                                             task_data.data(), packets.data(), statuses_.data());
  }
}

}  // namespace softdpu::eth
