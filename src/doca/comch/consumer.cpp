#include "doca/comch/consumer.hpp"

#include "doca/core/memory_rules.hpp"

namespace softdpu::comch {

Status ReceiveTask::init(core::Buffer* destination) {
  buffer = destination;
  producer_id = 0;
  immediate.clear();
  return owner<Consumer>().require_own(destination);
}

Status ReceiveTask::aim(Scatter& scatter, const core::Buffer* list, bool wary) const {
  if (!list && buffer.was_set()) return handles::explain(buffer.handle(), core::Buffer::kind);
  SOFTDPU_TRY(scatter.aim(list, owner<Consumer>().nic(), core::Use::write, wary));
  return owner<Consumer>().require_own(list);
}

Status ReceiveTask::validate() const {
  Scatter trial;
  return aim(trial, buffer.get(), false);
}

[[gnu::flatten]] Status ReceiveTask::launch(uint32_t) {
  const core::Buffer* list = buffer.get();
  SOFTDPU_TRY(aim(room, list, flight_watch().closely()));
  immediate.clear();
  producer_id = length = 0;
  ended = false;
  flight_watch().add(list, core::FlightWatch::Role::destination);
  return owner<Consumer>().post(*this);
}

bool ReceiveTask::withdraw() { return owner<Consumer>().withdraw(*this); }

Consumer::Consumer(const Kind& kind, std::shared_ptr<core::Nic> nic, uint32_t id, core::Mmap* mmap)
    : Context(kind),
      receives(*this, fabric::profile().limits.comch_max_data_tasks),
      nic_(std::move(nic)),
      mmap_(mmap),
      id_(id) {}

Status Consumer::set_immediate_length(uint32_t length) {
  SOFTDPU_TRY(require_idle());
  SOFTDPU_TRY(Immediate::require_settable(length));
  immediate_length_ = length;
  return {};
}

Status Consumer::require_own(const core::Buffer* list) const {
  if (!list || !mmap_.was_set()) return {};
  for (const core::Buffer& member : list->list()) {
    if (member.is_in(mmap_)) continue;
    return misuse(rules::comch_buffer_is_in_mmap, "{} is not in the mmap of {}", member.name(),
                  name());
  }
  return {};
}

void Consumer::finish(ReceiveTask& task) {
  if (task.outcome.ok() && task.length != 0) {
    core::Buffer* list = task.buffer.get();
    if (list && list->references() != 0 && list->shape().tail_room >= task.length) [[likely]] {
      list->grow(task.length);
    } else {
      task.outcome = misuse(rules::buffer_outlives_task,
                            "its buffer was released or changed while it was posted");
    }
  }
  if (!task.outcome.ok()) {
    task.producer_id = 0;
    task.immediate.clear();
  }
  complete_with(task, task.outcome);
}

}  // namespace softdpu::comch
