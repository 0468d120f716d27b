#include "doca/comch/endpoints.hpp"

namespace softdpu::comch {

Result<std::unique_ptr<ConnectionProducer>> ConnectionProducer::create(
    const Connection& connection) {
  SOFTDPU_TRY(connection.require_established());
  const Result<uint32_t> id = connection.session()->take_id(Session::Role::producer);
  SOFTDPU_TRY(id);
  return std::make_unique<ConnectionProducer>(connection, *id);
}

ConnectionProducer::ConnectionProducer(const Connection& connection, uint32_t id)
    : Producer(kind, connection.owner().nic(), id), session_(connection.session()) {}

Status ConnectionProducer::on_start() {
  ++session_->started_endpoints;
  return {};
}

void ConnectionProducer::on_idle() {
  lanes_.clear();
  --session_->started_endpoints;
}

Lane* ConnectionProducer::find_lane(uint32_t consumer_id) {
  for (Lane& lane : lanes_) {
    if (lane.route->consumer_id() == consumer_id && !lane.route->closed()) return &lane;
  }
  return nullptr;
}

Result<Lane*> ConnectionProducer::add_lane(uint32_t consumer_id) {
  lanes_.remove_if([](const Lane& lane) { return lane.in_flight == 0 && lane.route->closed(); });
  Result<std::shared_ptr<Route>> route = session_->route_to(consumer_id);
  SOFTDPU_TRY(route);
  (*route)->serve(*engine());
  Lane& lane = lanes_.emplace_back();
  lane.route = std::move(*route);
  lane.producer_id = id();
  lane.notifier = engine()->notifier().get();
  return &lane;
}

Status ConnectionProducer::send(SendTask& task) {
  for (;;) {  // again if the route has closed, since its consumer may have been restarted
    Lane* lane = find_lane(task.consumer_id);
    if (!lane) [[unlikely]] {
      Result<Lane*> added = add_lane(task.consumer_id);
      SOFTDPU_TRY(added);
      lane = *added;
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

void ConnectionProducer::poll() {
  for (Lane& lane : lanes_) {
    if (!lane.news.load(std::memory_order_relaxed)) continue;
    core::TaskList<SendTask> ended;
    lane.route->collect(lane, ended);
    lane.in_flight -= ended.size();
    while (SendTask* task = ended.pop_front()) fail(*task, task->outcome);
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
  return std::make_unique<ConnectionConsumer>(connection, *id, mmap);
}

ConnectionConsumer::ConnectionConsumer(const Connection& connection, uint32_t id, core::Mmap& mmap)
    : Consumer(kind, connection.owner().nic(), id, &mmap), session_(connection.session()) {}

Status ConnectionConsumer::on_start() {
  inlet_ = std::make_shared<Inlet>(*engine(), immediate_length());
  inlet_->open(session_->announce_consumer(id(), immediate_length()));
  ++session_->started_endpoints;
  become_running();
  return DOCA_ERROR_IN_PROGRESS;
}

void ConnectionConsumer::on_stop() {
  inlet_->close();
  session_->expire_consumer(id());
}

void ConnectionConsumer::on_idle() {
  inlet_.reset();
  --session_->started_endpoints;
}

Status ConnectionConsumer::post(ReceiveTask& task) {
  inlet_->post(task);
  return {};
}

bool ConnectionConsumer::withdraw(ReceiveTask& task) {
  inlet_->withdraw(task);
  return true;
}

void ConnectionConsumer::poll() {
  if (!inlet_->may_have_news()) return;
  core::TaskList<ReceiveTask> ended;
  const bool open = inlet_->collect(ended);
  while (ReceiveTask* task = ended.pop_front()) finish(*task);
  if (!open) request_stop();
}

}  // namespace softdpu::comch
