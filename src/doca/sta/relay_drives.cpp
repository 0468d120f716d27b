// SPDX-License-Identifier: Apache-2.0
// An offloaded command's time at its back end.

#include <algorithm>

#include "base/check/report.hpp"
#include "doca/sta/relay.hpp"
#include "doca/sta/rules.hpp"

namespace softdpu::sta {
namespace {

constexpr const char* in_engine = "the STA engine";
constexpr nvme::StatusCode timed_out = NVME_SC_INTERNAL;

void count_success(Counters& counters, const Capsule& capsule) {
  switch (capsule.command.opcode) {
    case nvme_cmd_read:
      ++counters[NamespaceCount::reads];
      counters[NamespaceCount::read_bytes] += capsule.data.length;
      break;
    case nvme_cmd_write:
      ++counters[NamespaceCount::writes];
      counters[NamespaceCount::written_bytes] += capsule.data.length;
      break;
    default: ++counters[NamespaceCount::flushes];
  }
}

template <class Test>
bool any_queue(const Topology& topology, Test test) {
  return std::any_of(topology.back_ends.begin(), topology.back_ends.end(),
                     [&](const BackEnd* back_end) {
                       return std::any_of(back_end->queues.begin(), back_end->queues.end(), test);
                     });
}

}  // namespace

bool Relay::must_poll() const {
  return any_queue(topology_, [](const BackEndQueue* queue) {
    return !queue->direct() && queue->awaited() != 0;
  });
}

Clock::time_point Relay::next_deadline() const {
  const bool timed = out_of_staging_ || any_queue(topology_, [](const BackEndQueue* queue) {
                       return queue->outstanding() != 0;
                     });
  return timed ? next_check_ : Clock::time_point::max();
}

void Relay::count(BackEndQueue& queue, DriveCount what) {
  ++queue.counters[what];
  ++topology_.drive_unit.counters[what];
}

void Relay::send_to_drive(Command& command) {
  if (!command.space) return fail_offloaded(command, nvme::do_not_retry(NVME_SC_INVALID_NS));
  BackEnd& back_end = command.space->back_end;
  if (BackEndQueue* queue = back_end.backlog.empty() ? back_end.choose_queue() : nullptr) {
    return submit(command, *queue);
  }
  command.stage = Stage::backlogged;
  command.backlogged_since = now_;
  back_end.backlog.push(command);
}

void Relay::submit(Command& command, BackEndQueue& queue) {
  if (command.space->unconfirmed && !queue.confirms(*command.space)) [[unlikely]]
    return refuse_unconfirmed(command, *queue.direct());
  if (queue.back_end.could_undo(command)) [[unlikely]] {
    command.stage = Stage::backlogged;
    command.backlogged_since = now_;
    return queue.back_end.fenced.push(command);
  }
  queue.submit(command, staging_, now_);
  count(queue, DriveCount::submitted);
}

void Relay::refuse_unconfirmed(Command& command, const DirectDrive& drive) {
  Namespace& space = *command.space;
  const Status agreement = drive.check_block_size(space.drive_nsid, space.block_size);
  if (!agreement.ok() && !std::exchange(space.mismatch_reported, true))
    report(in_engine, agreement);
  fail_offloaded(command, nvme::do_not_retry(NVME_SC_INVALID_NS));
}

void Relay::retry_fenced(BackEnd& back_end) {
  Fifo<Command> fenced = std::exchange(back_end.fenced, {});
  while (Command* write = fenced.pop())
    (back_end.could_undo(*write) ? back_end.fenced : back_end.backlog).push(*write);
}

bool Relay::serve_drive(BackEnd& back_end) {
  if (!back_end.fenced.empty()) [[unlikely]]
    retry_fenced(back_end);
  bool worked = false;
  while (!back_end.backlog.empty()) {
    if (BackEndQueue* queue = back_end.choose_queue()) {
      submit(*back_end.backlog.pop(), *queue);
    } else if (!back_end.has_open_queue()) {
      fail_offloaded(*back_end.backlog.pop(), NVME_SC_NS_NOT_READY);
    } else {
      break;
    }
    worked = true;
  }
  for (BackEndQueue* queue : back_end.queues) {
    if (queue->outstanding() == 0) continue;
    queue->notify_drive();
    worked |= reap(*queue);
  }
  return worked;
}

bool Relay::reap(BackEndQueue& queue) {
  size_t taken = 0;
  for (nvme::Completion completion{}; taken < queue.entries().size() && queue.take(completion);
       ++taken) {
    BackEndQueue::Entry* entry = queue.find(completion.command_id);
    if (!entry) [[unlikely]] {
      count(queue, DriveCount::errors);
      report(in_engine,
             misuse(rules::sta_drive_behaves, "{} completed command {}, which it does not have",
                    queue.name(), completion.command_id));
      topology_.mailbox.post_unless_full(UnitError{topology_.drive_unit.handle()});
      continue;
    }
    count(queue, DriveCount::completed);
    if (completion.status() != NVME_SC_SUCCESS) count(queue, DriveCount::errors);
    if (entry->command) {
      drive_answered(*entry->command, completion);
    } else {
      give_back(queue.reclaim(*entry));
    }
    queue.vacate(*entry);
  }
  if (taken != 0) queue.acknowledge();
  return taken != 0;
}

void Relay::drive_answered(Command& command, const nvme::Completion& completion) {
  if (completion.status() != NVME_SC_SUCCESS) [[unlikely]] {
    return fail_offloaded(command, completion.status(), completion.result);
  }
  count_success(command.space->counters, command.capsule);
  const bool reads = command.capsule.command.opcode == nvme_cmd_read;
  if (!reads) give_back(detach_block(command));
  respond(command,
          {.result = completion.result,
           .sq_id = command.connection->queue_id,
           .command_id = command.capsule.command.command_id},
          reads);
}

void Relay::fail_offloaded(Command& command, nvme::StatusCode status, uint64_t result) {
  if (command.space) ++command.space->counters[NamespaceCount::errors];
  respond_with_fault(command, {status}, DOCA_STA_CQE_NOTIF_NVME_COMP_ERR, result);
}

void Relay::expire(BackEndQueue& queue) {
  if (queue.awaited() == 0) return;
  size_t expired = 0;
  for (BackEndQueue::Entry& entry : queue.entries()) {
    if (!entry.busy || entry.overdue || now_ - entry.since < drive_timeout_) continue;
    if (Command* command = entry.command) {
      queue.abandon(entry, detach_block(*command));
      fail_offloaded(*command, timed_out);
    }
    queue.mark_overdue(entry);
    count(queue, DriveCount::timeouts);
    ++expired;
  }
  if (expired == 0) return;
  report(in_engine, misuse(rules::sta_drive_behaves, "{} has held {} of its commands for {} ms",
                           queue.name(), expired, drive_timeout_.count()));
  topology_.mailbox.post(DriveTimeout{queue.back_end.handle(), queue.handle()});
}

void Relay::expire_waiting(Fifo<Command>& waiting) {
  while (!waiting.empty() && now_ - waiting.front()->backlogged_since >= drive_timeout_) {
    fail_offloaded(*waiting.pop(), timed_out);
  }
}

void Relay::withdraw(const Namespace& space) {
  topology_.each_connection([&](Connection& connection) {
    for (Command& command : connection.commands) {
      if (command.space != &space || command.stage == Stage::at_drive) continue;
      command.space = nullptr;
      if (command.stage != Stage::backlogged) continue;  // it fails once its data has come
      space.back_end.remove_waiting(command);
      send_to_drive(command);
    }
  });
}

void Relay::forget(BackEndQueue& queue) {
  for (BackEndQueue::Entry& entry : queue.entries()) give_back(queue.reclaim(entry));
}

}  // namespace softdpu::sta
