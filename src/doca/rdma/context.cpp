// SPDX-License-Identifier: Apache-2.0
#include "doca/rdma/context.hpp"

#include <algorithm>

#include "doca/core/engine/progress_engine.hpp"
#include "doca/dpa/completion.hpp"
#include "doca/rdma/dpa_path.hpp"
#include "doca/rdma/manager.hpp"
#include "doca/rdma/rules.hpp"

namespace softdpu::rdma {

Context::Context(const core::Device& device)
    : core::Context(kind), nic_(device.nic()), port_(nic_->context()) {
  settings_.mtu = port_.mtu;
  settings_.send_queue_size = std::min(settings_.send_queue_size, port_.max_send_queue_size);
  settings_.receive_queue_size =
      std::min(settings_.receive_queue_size, port_.max_receive_queue_size);
}

Context::~Context() = default;

Status Context::not_own(const Connection& connection) const {
  return misuse(rules::rdma_connection_is_own, "{} was given {}", name(), connection.describe());
}

Status Context::on_start() {
  agreed_mtu_ = settings_.mtu;
  if (on_dpa()) return start_on_dpa();
  uint64_t send_tasks = 0;
  for (const core::TaskPoolBase* pool : std::initializer_list<const core::TaskPoolBase*>{
           &sends, &immediate_sends, &reads, &writes, &immediate_writes, &compare_swaps,
           &fetch_adds, &event_gets, &event_sets, &event_adds}) {
    send_tasks += pool->capacity();
  }
  Transport::Sink& sink = *this;
  auto transport =
      std::make_unique<Transport>(*this, Transport::Demand{send_tasks, receives.capacity()}, sink);
  engine()->watch(transport->descriptor());
  transport_ = std::move(transport);
  return {};
}

Status Context::start_on_dpa() {
  dpa::Completion* completion = completion_.get();
  if (completion_.was_set() && !completion) {
    return handles::explain(completion_.handle(), dpa::Completion::kind);
  }
  auto path = std::make_unique<DpaPath>(*this);
  auto transport = std::make_unique<Transport>(*this, path->demand(), *path);
  SOFTDPU_TRY(path->open(*transport, completion));
  transport_ = std::move(transport);
  dpa_path_ = std::move(path);
  return {};
}

void Context::on_stop() {
  if (dpa_path_) dpa_path_->close();
  const Lock locked(transport_->mutex());
  if (manager_) manager_->stop_listening();
  transport_->stop();
  while (Task* task = early_receives_.pop_front()) complete(*task);
}

void Context::on_idle() {
  if (!dpa_path_) engine()->unwatch(transport_->descriptor());
  transport_.reset();
  manager_.reset();
  dpa_path_.reset();
}

Result<doca_dpa_dev_rdma_t> Context::dpa_handle() const {
  SOFTDPU_TRY(require_dpa(rules::rdma_data_path_matches));
  SOFTDPU_TRY(require_running());
  return dpa_path_->handle_as<doca_dpa_dev_rdma_t>();
}

[[gnu::flatten]] void Context::finished(Request& request, Connection* connection,
                                        const ibv_wc& completion) {
  Task& task = Task::of(request);
  if (completion.status != IBV_WC_SUCCESS) [[unlikely]]
    return complete(task, DOCA_ERROR_IO_FAILED);
  if (request.is_receive) {
    static_cast<ReceiveTask&>(task).take_message(completion, connection);
    if ((connection && !connection->announced) || !early_receives_.empty()) [[unlikely]]
      return hold_early_receive(task, connection);
  }
  complete(task);
}

void Context::hold_early_receive(Task& task, Connection* connection) {
  if (manager_ && connection && !connection->announced) manager_->establish(*connection);
  early_receives_.push_back(task);
}

void Context::release_early_receives() {
  while (Task* task = early_receives_.front()) {
    const Connection* connection = task->connection.get();
    if (connection && !connection->announced) return;
    complete(*early_receives_.pop_front());
  }
}

[[gnu::flatten]] void Context::poll() {
  if (!running()) return;
  const bool busy = !dpa_path_ && transport_->poll();
  if (transport_->has_failed()) [[unlikely]]
    return stop_for_failure();
  if (manager_ && manager_->is_due(busy)) read_events();
}

void Context::wake_for_failure() { engine()->notifier()->notify(); }

void Context::stop_for_failure() {
  const Lock locked(transport_->mutex());
  transport_->drain();  // which reports it
  request_stop();
}

void Context::read_events() {
  const Lock locked(transport_->mutex());
  manager_->read_events();
}

bool Context::deliver_event() {
  return manager_ && manager_->has_notice() && running() && deliver_notice();
}

bool Context::deliver_notice() {
  Lock locked(transport_->mutex());
  const std::optional<Manager::Notice> notice = manager_->take_notice();
  if (!notice) return false;
  Connection& connection = *notice->connection.get();
  auto* const handle = connection.handle_as<doca_rdma_connection*>();
  std::unique_ptr<Connection> failed;  // its place is free already, for the callback to try again
  doca_rdma_connection_established_cb_t callback = nullptr;
  switch (notice->type) {
    case Manager::Notice::Type::request:
      locked.unlock();
      callbacks_.request(handle, user_data);
      return true;
    case Manager::Notice::Type::established:
      connection.announced = true;
      release_early_receives();
      callback = callbacks_.established;
      break;
    case Manager::Notice::Type::failure:
      failed = transport_->release(connection);
      manager_->end(connection);
      callback = callbacks_.failure;
      break;
    case Manager::Notice::Type::disconnection: callback = callbacks_.disconnection; break;
  }
  locked.unlock();
  if (!callback) return deliver_event();  // a bridge may go without callbacks
  callback(handle, connection.user_data, user_data);
  return true;
}

bool Context::arm() {
  if (!running()) return false;
  if (!dpa_path_) {
    transport_->arm();
    transport_->drain();
  }
  if (manager_) manager_->hasten();
  return transport_->has_failed() || (manager_ && manager_->has_notice());
}

void Context::clear_notification() {
  if (idle()) return;
  if (!dpa_path_) transport_->clear();
  if (manager_) manager_->hasten();
}

Result<Connection*> Context::export_connection(const void*& description, size_t& size) {
  SOFTDPU_TRY(require_running());
  const Lock locked(transport_->mutex());
  Result<Connection*> opened = transport_->open();
  SOFTDPU_TRY(opened);
  const auto bytes = (*opened)->export_description();
  if (!bytes.ok()) {
    transport_->release(**opened);
    return bytes.status();
  }
  description = bytes->data();
  size = bytes->size();
  return opened;
}

Status Context::connect(api::Required<const void*> description, size_t size,
                        Connection& connection) {
  SOFTDPU_TRY(require_running());
  SOFTDPU_TRY(require_own(connection));
  Lock locked(transport_->mutex());
  const Result<ibv_mtu> mtu = connection.join(description, size);
  SOFTDPU_TRY(mtu);
  agreed_mtu_ = std::min(agreed_mtu_, *mtu);
  locked.unlock();
  if (early_receives_.empty()) return {};
  release_early_receives();  // they came after an attempt that failed half-way
  rearm();
  return {};
}

Status Context::disconnect(Connection& connection) {
  {
    const Lock locked(transport_->mutex());
    if (!dpa_path_) transport_->flush();
    const std::unique_ptr<Connection> released = transport_->release(connection);
    if (released && manager_) manager_->end(*released);
  }
  release_early_receives();
  if (engine()) rearm();
  return {};
}

/// Runs `action(manager)`, with the lock held.
template <class Action>
auto Context::manage(Action action) {
  using Outcome = decltype(action(*manager_));
  if (Status state = require_running(); !state.ok()) return Outcome(std::move(state));
  if (!engine()) {
    return Outcome(misuse(rules::rdma_manager_has_engine, "{} has no progress engine", name()));
  }
  Lock locked(transport_->mutex());
  if (!manager_) manager_ = std::make_unique<Manager>(*this, *transport_);
  Outcome outcome = action(*manager_);
  locked.unlock();
  rearm();
  return outcome;
}

Status Context::require_callbacks(bool to_listen) const {
  if (callbacks_.established && (callbacks_.request || !to_listen)) return {};
  return misuse(rules::rdma_callbacks_are_set, "{} has no {} callback", name(),
                callbacks_.established ? "request" : "connection");
}

Status Context::listen(uint16_t port) {
  return manage([&](Manager& manager) -> Status {
    SOFTDPU_TRY(require_callbacks(true));
    return manager.listen(port);
  });
}

Status Context::stop_listening(uint16_t port) {
  if (state() == DOCA_CTX_STATE_STOPPING) return {};  // the stop has done it
  return manage([&](Manager& manager) { return manager.stop_listening(port); });
}

Status Context::call(const Address& server, doca_data connection_data) {
  if (server.type() == DOCA_RDMA_ADDR_TYPE_GID && !port_.ethernet) {
    return misuse(rules::rdma_setting_is_supported,
                  "on InfiniBand, call the server's IPoIB address and not its GID {}",
                  server.text());
  }
  return manage([&](Manager& manager) -> Status {
    SOFTDPU_TRY(require_callbacks(false));
    return manager.call(server, connection_data);
  });
}

Status Context::accept(const void* private_data, uint8_t length, Connection& connection) {
  SOFTDPU_TRY(require_own(connection));
  return manage([&](Manager& manager) { return manager.accept(connection, private_data, length); });
}

Status Context::reject(Connection& connection) {
  return manage([&](Manager& manager) { return manager.reject(connection); });
}

Result<Connection*> Context::adopt(rdma_cm_id& id) {
  return manage([&](Manager& manager) { return manager.adopt(&id); });
}

Status Context::confirm(Connection& connection) {
  SOFTDPU_TRY(require_own(connection));
  return manage([&](Manager& manager) {
    manager.establish(connection);
    return connection.require_phase(Connection::Phase::established);
  });
}

}  // namespace softdpu::rdma
