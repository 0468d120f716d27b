// SPDX-License-Identifier: Apache-2.0
#include "verbs/device/completion_queue.hpp"

#include "base/check/report.hpp"
#include "fabric/progress/poll_set.hpp"
#include "verbs/device/rules.hpp"

namespace softdpu::verbs::device {
namespace {

uint32_t checked_cq_size(int entries) {
  require_within("the number of entries", entries, 1, max_cq_entries);
  return entries;
}

}  // namespace

Cq::Cq(ibv_context* context, int entries, void* cq_context, ibv_comp_channel* channel, int vector)
    : Extendable(
          {.context = context, .channel = channel, .cq_context = cq_context, .cqe = entries}),
      uses_channel_(
          channel ? &own(*static_cast<CompletionChannel*>(channel), "channel").users : nullptr,
          "a completion queue"),
      async_events_(Context::of(context).async_events()),
      poll_set_(std::make_shared<fabric::PollSet>()),
      entries_(checked_cq_size(entries)) {
  require_within("the completion vector", vector, 0, context->num_comp_vectors - 1);
}

int Cq::poll(std::span<ibv_wc> out) {
  const bool worked = size_.load(std::memory_order_relaxed) < out.size() && poll_set_->poll();
  size_t count = 0;
  if (size_.load(std::memory_order_relaxed) != 0) {
    const Lock lock(mutex_);
    for (; count < out.size() && !entries_.empty(); entries_.pop()) {
      const auto& [completion, slots] = entries_.front();
      out[count++] = completion;
      if (slots.freed) *slots.freed += slots.count;
    }
    size_.store(entries_.size(), std::memory_order_relaxed);
  }
  record_poll(worked || count > 0);
  return static_cast<int>(count);
}

void Cq::push(ibv_wc completion, bool solicited, SendSlots freed) {
  Lock lock(mutex_);
  if (entries_.full()) [[unlikely]]
    return overrun(completion.qp_num);
  Entry& entry = entries_.push();
  entry.completion = completion;
  entry.freed = freed;
  size_.store(entries_.size(), std::memory_order_relaxed);
  if (armed_ == Armed::no) [[likely]]
    return;
  if (armed_ == Armed::for_solicited && !solicited && completion.status == IBV_WC_SUCCESS) return;
  armed_ = Armed::no;
  poll_set_->resume();
  lock.unlock();
  notify();
}

void Cq::notify() { completion_events().push({static_cast<ibv_cq*>(this)}); }

void Cq::overrun(uint32_t qp_number) {
  if (std::exchange(overrun_, true)) return;
  report_as("the RDMA device", "IBV_EVENT_CQ_ERR",
            misuse(rules::verbs_cq_has_room,
                   "a completion of queue pair {:#x} was lost: all {} entries are in use",
                   qp_number, entries_.capacity()));
  async_events_->push({static_cast<ibv_cq*>(this), IBV_EVENT_CQ_ERR});
}

void Cq::purge(uint32_t qp_number) {
  const Lock lock(mutex_);
  for (uint32_t left = entries_.size(); left > 0; --left) {
    const Entry oldest = entries_.front();
    entries_.pop();
    if (oldest.completion.qp_num != qp_number) entries_.push(oldest);
  }
  size_.store(entries_.size(), std::memory_order_relaxed);
}

void Cq::request_notification(bool solicited_only) {
  if (!channel) return;
  Lock lock(mutex_);
  if (armed_ != Armed::for_any) armed_ = solicited_only ? Armed::for_solicited : Armed::for_any;
  lock.unlock();
  poll_set_->rest();
  lock.lock();
  if (armed_ == Armed::no) poll_set_->resume();  // it has fired already
}

void Cq::resize(int entries) {
  WorkQueue<Entry> resized(checked_cq_size(entries));
  const Lock lock(mutex_);
  require_within("the number of entries", entries, entries_.size(), max_cq_entries);
  for (; !entries_.empty(); entries_.pop()) resized.push(entries_.front());
  entries_ = std::move(resized);
  cqe = entries;
}

void Cq::prepare_destroy() {
  users.require_none("completion queue", "work queues");
  if (channel) completion_events().forget(static_cast<ibv_cq*>(this), "ibv_destroy_cq");
  async_events_->forget(static_cast<ibv_cq*>(this), "ibv_destroy_cq");
}

}  // namespace softdpu::verbs::device
