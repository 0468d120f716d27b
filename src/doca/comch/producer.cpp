#include "doca/comch/producer.hpp"

#include "fabric/poll_set.hpp"

namespace softdpu::comch {

Result<std::unique_ptr<Producer>> Producer::create(const Connection& connection) {
  SOFTDPU_TRY(connection.require_established());
  const Result<uint32_t> id = connection.session()->take_id(Session::Role::producer);
  SOFTDPU_TRY(id);
  return std::make_unique<Producer>(connection.owner().nic(), connection.session(), *id);
}

Producer::Producer(std::shared_ptr<core::Nic> nic, std::shared_ptr<Link> link, uint32_t id)
    : Context(kind),
      sends(*this, fabric::profile().limits.comch_max_data_tasks),
      nic_(std::move(nic)),
      id_(id),
      link_(std::move(link)) {}

Status Producer::on_start() {
  SOFTDPU_TRY(link_->require_place(Link::Role::producer, *this));
  if (on_dpa()) {
    SOFTDPU_TRY(dpa_side.start(*link_));
  } else {
    lanes_.open(*link_, id(), engine()->agents(), core::ringer_of(bell()));
  }
  ++link_->started_endpoints;
  return {};
}

void Producer::on_idle() {
  dpa_side.stop();
  lanes_.clear();
  --link_->started_endpoints;
}

[[gnu::flatten]] Status Producer::send(SendTask& task) {
  for (;;) {  // again if the route has closed, since its consumer may have been restarted
    const Result<Lane*> found = lanes_.to(task.consumer_id);
    SOFTDPU_TRY(found);
    Lane* lane = *found;
    if (has_faults_ && lane->route->spare_credit() > 0 && link_->breaks_at_send()) [[unlikely]] {
      complete(task, DOCA_ERROR_CONNECTION_RESET);
      return {};
    }
    Status sent = lane->route->send(task, *lane);
    if (sent.ok()) [[likely]] {
      ++lane->in_flight;
      note_poll(true);
    } else if (sent.code() == DOCA_ERROR_AGAIN) {
      // Programs retry with no progress call, so each retry stands in for one.
      note_poll(engine()->agents()->poll());
    }
    if (sent.code() != DOCA_ERROR_NOT_FOUND) return sent;
  }
}

void Producer::withdraw(SendTask& task) {
  Lane& lane = *task.routing.lane;
  lane.route->withdraw(task);
  --lane.in_flight;
}

[[gnu::flatten]] void Producer::poll() {
  for (Lane& lane : lanes_) {
    if (!lane.news.load(std::memory_order_relaxed)) continue;
    core::TaskList<SendTask> ended;
    lane.route->collect(lane, ended);
    lane.in_flight -= ended.size();
    while (SendTask* task = ended.pop_front()) complete_with(*task, task->outcome);
  }
}

bool Producer::arm() {
  for (const Lane& lane : lanes_) {
    if (lane.route->has_news(lane)) return true;
  }
  return false;
}

}  // namespace softdpu::comch
