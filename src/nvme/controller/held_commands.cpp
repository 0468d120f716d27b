// SPDX-License-Identifier: Apache-2.0
#include "nvme/controller/held_commands.hpp"

#include "base/api/settings.hpp"
#include "base/inject/faults.hpp"
#include "base/os/thread.hpp"

namespace softdpu::nvme {

std::unique_ptr<HeldCommands> HeldCommands::if_needed() {
  const bool is_needed = settings().chaos_seed || faults::has_rule_for(FaultRule::Subject::drive);
  return is_needed ? std::make_unique<HeldCommands>() : nullptr;
}

HeldCommands::~HeldCommands() {
  if (!alarm_thread_.joinable()) return;
  {
    const Lock lock(mutex_);
    quitting_ = true;
  }
  alarm_changed_.notify_one();
  alarm_thread_.join();
}

void HeldCommands::add(Operation& operation, const Submission& command) {
  const bool flushes = operation.type() == Operation::Type::flush;
  const char* const kind = flushes                                     ? "flush"
                           : operation.type() == Operation::Type::read ? "read"
                                                                       : "write";
  const DriveFault fault =
      DriveFault::of(kind, {command.nsid, command.lba, flushes ? 0 : command.blocks()});
  if (fault.effect.drive == DriveEffect::hang) operation.give_up_turn();
  const Clock::time_point late = Clock::now() + (chaos_ ? chaos_.lateness() : Clock::duration{});
  held_.push_back({&operation, fault, std::max(fault.due(), late)});
}

void HeldCommands::abort() {
  for (Held& each : held_) each = {each.operation, {{.drive = DriveEffect::hang}}, {}};
}

void HeldCommands::release(const std::shared_ptr<EventFd>& wake,
                           const std::function<void(Operation&)>& begin) {
  if (held_.empty()) return;
  const Clock::time_point now = Clock::now();
  Clock::time_point next = Clock::time_point::max();
  std::erase_if(held_, [&](const Held& each) {
    Operation& operation = *each.operation;
    // A write that waited for its turn on a thread could take the last one from the write before
    // it.
    const bool is_behind =
        each.fault.effect.drive == DriveEffect::none && operation.is_behind_a_write();
    if (each.due > now || is_behind) {
      next = std::min(next, each.due > now ? each.due : now + std::chrono::milliseconds(1));
      return false;
    }
    if (const StatusCode failure = each.fault.strike()) operation.fail_unstarted(failure);
    begin(operation);
    return true;
  });
  if (!wake || next == Clock::time_point::max()) return;
  if (!alarm_thread_.joinable())
    alarm_thread_ = start_thread("softdpu-nvme", [this, wake] { ring_when_due(*wake); });
  const Lock lock(mutex_);
  if (next >= alarm_) return;
  alarm_ = next;
  alarm_changed_.notify_one();
}

void HeldCommands::ring_when_due(const EventFd& wake) {
  for (Lock lock(mutex_); !quitting_;) {
    const Clock::time_point now = Clock::now(),
                            until = std::min(alarm_, now + std::chrono::hours(1));
    if (now < until) {
      alarm_changed_.wait_until(
          lock, until, [&]() SOFTDPU_REQUIRES(mutex_) { return quitting_ || alarm_ < until; });
    } else {
      alarm_ = Clock::time_point::max();
      wake.raise();
    }
  }
}

}  // namespace softdpu::nvme
