// SPDX-License-Identifier: Apache-2.0
// What a CT pipe tells the program as a queue is processed: an iteration, and changed counters.

#include "base/os/tsan.hpp"
#include "doca/flow/api/connection_pipe.hpp"

namespace softdpu::flow {

void ConnectionPipe::iterate(doca_flow_ct_pipe_iterate_cb callback, void* user_context) {
  const Lock lock(pipes_mutex());
  iterations_.clear();
  const std::span<Connection* const> all = connections->connections();
  for (auto each = all.rbegin(); each != all.rend(); ++each) {
    if (!(*each)->is_installed) continue;
    iterations_.try_emplace((*each)->queue, Iteration{callback, user_context, {}})
        .first->second.left.emplace_back(**each);
  }
}

void ConnectionPipe::report_on(Ref<Pipe> pipe, uint16_t queue, size_t most) {
  {
    const Lock lock(pipes_mutex());
    if (!pipe.get() || !pipe.get()->connections) return;
  }
  go_on_iterating(pipe, queue, most);
  report_counters(pipe, queue);
}

void ConnectionPipe::go_on_iterating(Ref<Pipe> pipe, uint16_t queue, size_t most) {
  while (most != 0) {
    Lock lock(pipes_mutex());
    auto* const self = static_cast<ConnectionPipe*>(pipe.get());
    if (!self || !self->iterations_.contains(queue)) return;
    auto& [callback, user_context, left] = self->iterations_.at(queue);
    const Ref<Connection> next = left.back();
    const auto call = std::bind_front(callback, queue, self->handle_as<doca_flow_pipe*>(),
                                      spell<doca_flow_pipe_entry*>(next.handle()), user_context);
    left.pop_back();
    if (left.empty()) self->iterations_.erase(queue);
    if (!next.get() || next.get()->is_leaving) continue;
    lock.unlock();
    --most;
    const tsan::InProgram programs;
    call();
  }
}

void ConnectionPipe::report_counters(Ref<Pipe> pipe, uint16_t queue) {
  Lock lock(pipes_mutex());
  auto* const self = static_cast<ConnectionPipe*>(pipe.get());
  if (!self || !self->tracking_.on_stats || !self->watched_.contains(queue)) return;
  const doca_flow_ct_stats_update_cb callback = self->tracking_.on_stats;
  std::vector<Ref<Connection>> changed;
  for (auto& [connection, reported] : self->watched_.at(queue)) {
    const uint64_t frames =
        connection->direction(false).tally.frames + connection->direction(true).tally.frames;
    if (std::exchange(reported, frames) != frames) changed.emplace_back(*connection);
  }
  for (const Ref<Connection>& each : changed) {
    if (!each.get()) continue;  // and if it is there, so is its pipe
    std::array<doca_flow_resource_query, 2> counters = self->counters_of(*each.get());
    void* const data = self->extras_of(*each.get()).private_data.data();
    lock.unlock();
    {
      const tsan::InProgram programs;
      callback(spell<doca_flow_pipe*>(pipe.handle()), data, &counters[0], &counters[1]);
    }
    lock.lock();
  }
}

}  // namespace softdpu::flow
