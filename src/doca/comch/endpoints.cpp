#include "doca/comch/endpoints.hpp"
#include "fabric/poll_set.hpp"

namespace softdpu::comch {
namespace {

std::function<void()> ringer_of(std::shared_ptr<core::Bell> bell) {
  return [bell = std::move(bell)] { bell->ring_under_lock(); };
}

}  // namespace

Result<std::unique_ptr<ConnectionProducer>> ConnectionProducer::create(
    const Connection& connection) {
  SOFTDPU_TRY(connection.require_established());
  const Result<uint32_t> id = connection.session()->take_id(Session::Role::producer);
  SOFTDPU_TRY(id);
  return std::make_unique<ConnectionProducer>(connection.owner().nic(), connection.session(), *id);
}

ConnectionProducer::ConnectionProducer(std::shared_ptr<core::Nic> nic, std::shared_ptr<Link> link,
                                       uint32_t id)
    : Producer(kind, std::move(nic), id), link_(std::move(link)) {}

Status ConnectionProducer::on_start() {
  SOFTDPU_TRY(link_->require_place(Link::Role::producer, *this));
  if (on_dpa()) {
    SOFTDPU_TRY(dpa_side.start(*link_));
  } else {
    lanes_.open(*link_, id(), engine()->agents(), ringer_of(bell()));
  }
  ++link_->started_endpoints;
  return {};
}

void ConnectionProducer::on_idle() {
  dpa_side.stop();
  lanes_.clear();
  --link_->started_endpoints;
}

[[gnu::flatten]] Status ConnectionProducer::send(SendTask& task) {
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

bool ConnectionProducer::withdraw(SendTask& task) {
  Lane& lane = *task.routing.lane;
  lane.route->withdraw(task);
  --lane.in_flight;
  return true;
}

[[gnu::flatten]] void ConnectionProducer::poll() {
  for (Lane& lane : lanes_) {
    if (!lane.news.load(std::memory_order_relaxed)) continue;
    core::TaskList<SendTask> ended;
    lane.route->collect(lane, ended);
    lane.in_flight -= ended.size();
    while (SendTask* task = ended.pop_front()) complete_with(*task, task->outcome);
  }
}

bool ConnectionProducer::arm() {
  for (const Lane& lane : lanes_) {
    if (lane.route->has_news(lane)) return true;
  }
  return false;
}

Result<std::unique_ptr<ConnectionConsumer>> ConnectionConsumer::create(const Connection& connection,
                                                                       core::Mmap& mmap) {
  SOFTDPU_TRY(connection.require_established());
  if (mmap.imported()) return misuse(rules::comch_mmap_is_local, "{} is an import", mmap.name());
  const Result<uint32_t> id = connection.session()->take_id(Session::Role::consumer);
  SOFTDPU_TRY(id);
  return std::make_unique<ConnectionConsumer>(connection.owner().nic(), connection.session(), *id,
                                              &mmap);
}

ConnectionConsumer::ConnectionConsumer(std::shared_ptr<core::Nic> nic, std::shared_ptr<Link> link,
                                       uint32_t id, core::Mmap* mmap)
    : Consumer(kind, std::move(nic), id, mmap), link_(std::move(link)) {}

Status ConnectionConsumer::on_start() {
  SOFTDPU_TRY(link_->require_place(Link::Role::consumer, *this));
  if (on_dpa()) {
    SOFTDPU_TRY(dpa_side.start(*link_));
  } else {
    inlet_ = std::make_shared<Inlet>(engine()->agents(), ringer_of(bell()), immediate_length());
    inlet_->open(link_->announce_consumer(id(), immediate_length()));
  }
  ++link_->started_endpoints;
  if (!engine() || link_->is_local()) return {};
  become_running();
  return DOCA_ERROR_IN_PROGRESS;
}

void ConnectionConsumer::on_stop() {
  if (inlet_) inlet_->close();
  dpa_side.stop();
  link_->expire_consumer(id());
}

void ConnectionConsumer::on_idle() {
  inlet_.reset();
  --link_->started_endpoints;
}

Status ConnectionConsumer::post(ReceiveTask& task) {
  inlet_->post(task);
  return {};
}

bool ConnectionConsumer::withdraw(ReceiveTask& task) {
  inlet_->withdraw(task);
  return true;
}

[[gnu::flatten]] void ConnectionConsumer::poll() {
  if (!inlet_ || !inlet_->may_have_news()) return;
  core::TaskList<ReceiveTask> ended;
  const bool open = inlet_->collect(ended);
  while (ReceiveTask* task = ended.pop_front()) finish(*task);
  if (!open) request_stop();
}

}  // namespace softdpu::comch
