// SPDX-License-Identifier: Apache-2.0
#include "base/os/tsan.hpp"
#include "doca/flow/api/defined_pipe.hpp"

namespace softdpu::flow {

void DefinedPipe::tell(doca_flow_pipe_op operation) const {
  const tsan::InProgram programs;
  if (const auto callback = home().library.settings.on_pipe)
    callback(handle_as<doca_flow_pipe*>(), DOCA_FLOW_PIPE_STATUS_SUCCESS, operation,
             settings_.user_context);
}

Status DefinedPipe::resize(uint8_t percent, doca_flow_pipe_resize_nr_entries_changed_cb on_size,
                           doca_flow_pipe_resize_entry_relocate_cb on_move) {
  Lock lock(pipes_mutex());
  if (!settings_.is_resizable || !queues_to_resize_.empty())
    return misuse(rules::flow_value_is_valid, "{} is {}", title(),
                  settings_.is_resizable ? "being resized" : "not resizable");
  if (percent < 1 || percent > 100)
    return misuse(rules::flow_value_is_valid, "the congestion level is {}%", percent);
  const uint64_t needed =
      std::bit_ceil(std::max<uint64_t>(entries().size() * 100 / percent, shape.capacity));
  const uint32_t size = shape.capacity =
      static_cast<uint32_t>(std::min<uint64_t>(needed, 1U << 31));
  for (uint16_t queue = 0; queue < home().library.settings.queues; ++queue) {
    if (!settings_.excluded_queues.contains(queue)) queues_to_resize_.insert(queue);
  }
  home().resizes += !queues_to_resize_.empty();
  on_move_ = on_move;
  const bool awaits_no_queue = queues_to_resize_.empty();
  is_known_congested_ &= !awaits_no_queue;
  const Ref<Pipe> self = *this;  // which the callback may destroy
  lock.unlock();
  const doca_error_t answer = [&] {
    const tsan::InProgram programs;
    return on_size ? on_size(settings_.user_context, size) : DOCA_SUCCESS;
  }();
  if (awaits_no_queue && self.get()) tell(DOCA_FLOW_PIPE_OP_RESIZED);
  return answer;
}

void DefinedPipe::go_on_resizing(Ref<Pipe> pipe, uint16_t queue) {
  Lock lock(pipes_mutex());
  auto* const self = static_cast<DefinedPipe*>(pipe.get());
  if (!self || !self->queues_to_resize_.contains(queue)) return;
  const doca_flow_pipe_resize_entry_relocate_cb on_move = self->on_move_;
  void* const pipe_context = self->settings_.user_context;
  std::vector<Ref<Entry>> moved;
  for (const auto& entry : self->entries()) {
    if (on_move && entry->queue == queue) moved.emplace_back(*entry);
  }
  for (const Ref<Entry>& entry : moved) {
    if (!entry.get()) continue;
    void* context = entry.get()->user_context;
    lock.unlock();
    const bool has_moved = [&] {
      const tsan::InProgram programs;
      return on_move(pipe_context, queue, context, &context) == DOCA_SUCCESS;
    }();
    lock.lock();
    if (has_moved && entry.get()) entry.get()->user_context = context;
  }
  if (!pipe.get() || self->queues_to_resize_.erase(queue) == 0 || self->is_being_resized()) return;
  --self->home().resizes;
  self->is_known_congested_ = false;
  lock.unlock();
  self->tell(DOCA_FLOW_PIPE_OP_RESIZED);
}

}  // namespace softdpu::flow
