#include "doca/comch/consumer.hpp"

#include "doca/core/memory_rules.hpp"

namespace softdpu::comch {

Result<std::unique_ptr<Consumer>> Consumer::create(const Connection& connection, core::Mmap& mmap) {
  SOFTDPU_TRY(connection.require_established());
  if (mmap.imported()) return misuse(rules::comch_mmap_is_local, "{} is an import", mmap.name());
  const Result<uint32_t> id = connection.session()->take_id(Session::Role::consumer);
  SOFTDPU_TRY(id);
  return std::make_unique<Consumer>(connection.owner().nic(), connection.session(), *id, &mmap);
}

Consumer::Consumer(std::shared_ptr<core::Nic> nic, std::shared_ptr<Link> link, uint32_t id,
                   core::Mmap* mmap)
    : Context(kind),
      receives(*this, fabric::profile().limits.comch_max_data_tasks),
      nic_(std::move(nic)),
      mmap_(mmap),
      id_(id),
      link_(std::move(link)) {}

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

Status Consumer::on_start() {
  SOFTDPU_TRY(link_->require_place(Link::Role::consumer, *this));
  if (on_dpa()) {
    SOFTDPU_TRY(dpa_side.start(*link_));
  } else {
    inlet_ =
        std::make_shared<Inlet>(engine()->agents(), core::ringer_of(bell()), immediate_length());
    inlet_->open(link_->announce_consumer(id(), immediate_length()));
  }
  ++link_->started_endpoints;
  if (!engine() || link_->is_local()) return {};
  become_running();
  return DOCA_ERROR_IN_PROGRESS;
}

void Consumer::on_stop() {
  if (inlet_) inlet_->close();
  dpa_side.stop();
  link_->expire_consumer(id());
}

void Consumer::on_idle() {
  inlet_.reset();
  --link_->started_endpoints;
}

[[gnu::flatten]] void Consumer::poll() {
  if (!inlet_ || !inlet_->may_have_news()) return;
  core::TaskList<ReceiveTask> ended;
  const bool open = inlet_->collect(ended);
  while (ReceiveTask* task = ended.pop_front()) finish(*task);
  if (!open) request_stop();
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
