// SPDX-License-Identifier: Apache-2.0
#include "doca/sta/io_context.hpp"

#include <algorithm>

#include "doca/sta/rules.hpp"

namespace softdpu::sta {
namespace {

using Phase = Connection::Phase;

constexpr uint32_t longest_reply = 196;  // the connection manager's limit on private data

Status wrong_phase(const Connection& connection) {
  constexpr std::array names{"has not been accepted", "is accepted and not disconnected",
                             "is being disconnected", "is disconnected"};
  return misuse(rules::sta_qp_is_in_phase, "{} {}", connection.name(),
                names[static_cast<size_t>(connection.phase)]);
}

Status bind(Connection& connection, Subsystem& subsystem) {
  if (std::count(subsystem.ports.begin(), subsystem.ports.end(), &connection.port) == 0) {
    return misuse(rules::sta_objects_belong_together, "{} is on {}, which was not added to {}",
                  connection.name(), connection.port.name(), subsystem.name());
  }
  if (connection.subsystem) SOFTDPU_TRY(require_same(connection, *connection.subsystem, subsystem));
  connection.subsystem = &subsystem;
  return {};
}

}  // namespace

Status DisconnectTask::post(uint32_t) {
  const Result<Connection*> connection = require_live<Connection>(connection_.handle());
  SOFTDPU_TRY(connection);
  auto& context = owner<IoContext>();
  context.sta_engine_.change()->relay->close(**connection);
  if ((*connection)->phase != Phase::disconnected) (*connection)->phase = Phase::disconnecting;
  context.complete(*this);  // behind the tasks that closing has failed
  return {};
}

void DisconnectTask::conclude() {
  if (Connection* connection = connection_.get()) connection->phase = Phase::disconnected;
}

void CommandTask::init(Connection& connection, Token token, Service service,
                       const nvme::Completion& response) {
  connection_ = connection;
  token_ = token;
  service_ = service;
  response_ = response;
}

Status CommandTask::post(uint32_t) {
  const Result<Connection*> connection = require_live<Connection>(connection_.handle());
  SOFTDPU_TRY(connection);
  return owner<IoContext>().sta_engine_.change()->relay->serve(**connection, token_, service_,
                                                               response_, *this);
}

void CommandTask::conclude() {
  if (service_ != Service::fetch) owner<IoContext>().answered_.emplace_back(connection_, token_);
}

Result<std::unique_ptr<IoContext>> IoContext::create(MainContext& main) {
  const Engine::Access state = main.sta_engine().read();
  if (state->io_contexts >= main.max_io_contexts()) {
    return misuse(rules::sta_has_room, "{} has its {} I/O contexts", main.name(),
                  state->io_contexts);
  }
  auto context = std::make_unique<IoContext>(main);
  ++state->io_contexts;
  return context;
}

Status IoContext::prepare_destroy() {
  SOFTDPU_TRY(Context::prepare_destroy(rules::sta_object_is_unused));
  if (!connections_.empty()) {
    return misuse(rules::sta_object_is_unused, "{} still has {} QPs", name(), connections_.size());
  }
  --sta_engine_.read()->io_contexts;
  return {};
}

Status IoContext::on_start() {
  const char* missing = !on_command               ? "non-offload callback"
                        : !responses.configured() ? "write-send task callbacks"
                        : !fetches.configured()   ? "read task callbacks"
                                                  : nullptr;
  if (missing) return misuse(rules::sta_is_set_up, "{} has no {}", name(), missing);
  const Engine::Access state = sta_engine_.read();
  if (state->phase != DOCA_STA_EU_STATE_STARTED)
    return misuse(rules::sta_is_set_up, "{} is not running", main_.name());
  shared_queue();
  mailbox_.connect(waker());
  ++state->running_io_contexts;
  return {};
}

void IoContext::on_stop() {
  const Engine::Access state = sta_engine_.change();
  for (Connection* connection : connections_) {
    state->relay->close(*connection);
    connection->phase = Phase::disconnected;
  }
}

void IoContext::on_idle() {
  mailbox_.clear();
  answered_.clear();
  const Engine::Access state = sta_engine_.change();
  for (Connection* connection : connections_) state->relay->release_all(*connection);
  --state->running_io_contexts;
}

void IoContext::release_answered() {
  const Engine::Access state = sta_engine_.change();
  for (const auto& [reference, token] : answered_) {
    if (Connection* connection = reference.get()) state->relay->release(*connection, token);
  }
  answered_.clear();
}

void IoContext::poll() {
  if (!answered_.empty()) release_answered();
}

bool IoContext::deliver_event() {
  const auto deliver = [this](const auto& facts) {
    const Connection* connection = handles::find<Connection>(facts.qp);
    return connection && connection->phase == Phase::accepted && tell(facts);
  };
  for (IoEvent event; mailbox_.take(event);) {
    if (std::visit(deliver, event)) return true;
  }
  return false;
}

bool IoContext::tell(const PassedCommand& passed) const {
  on_command(spell<doca_sta_qp_handle*>(passed.qp), on_command_data,
             reinterpret_cast<const uint8_t*>(passed.command),
             reinterpret_cast<uint8_t*>(passed.payload), passed.length, passed.payload_valid,
             doca_data{.u64 = static_cast<uint64_t>(passed.token)});
  return true;
}

Result<Connection*> IoContext::allocate(const core::Device& device) {
  SOFTDPU_TRY(require_running());
  const Engine::Access state = sta_engine_.change();
  const Result<Port*> port = main_.port_of(*state, device);
  SOFTDPU_TRY(port);
  const std::optional<uint16_t> slot = (*port)->vacant_slot();
  if (!slot)
    return misuse(rules::sta_has_room, "{} has {} QPs", (*port)->name(), limits::qps_per_device);
  auto made =
      std::make_unique<Connection>(*this, mailbox_, **port, *slot, ++state->connections_made);
  Connection* connection = connections_.emplace_back(made.get());
  (*port)->connections[*slot] = connection;
  handles::adopt(std::move(made));
  return connection;
}

Status IoContext::accept(Connection& connection, const core::Device& device,
                         verbs::CmOwned<rdma_cm_id>& id, const void* private_data, uint32_t size,
                         Subsystem* subsystem) {
  SOFTDPU_TRY(require_own(connection));
  if (connection.phase != Phase::allocated) return wrong_phase(connection);
  if (&connection.port.nic() != device.nic().get()) {
    return misuse(rules::sta_objects_belong_together, "{} is on {}, not on {}", connection.name(),
                  connection.port.name(), device.info().name);
  }
  if (size > longest_reply || (size != 0 && !private_data)) {
    return misuse(rules::sta_value_is_valid, "the private data is {} bytes at {}; a reply holds {}",
                  size, private_data, longest_reply);
  }
  const Engine::Access state = sta_engine_.change();
  if (state->failed)
    return misuse(rules::sta_is_set_up, "the engine of {} has failed", main_.name());
  if (subsystem) SOFTDPU_TRY(bind(connection, *subsystem));
  Status accepted = connection.accept(id, {static_cast<const std::byte*>(private_data), size});
  if (!accepted.ok()) state->relay->close(connection);
  connection.phase = accepted.ok() ? Phase::accepted : Phase::disconnected;
  return accepted;
}

// The queue pair was ready before the accept was sent, so there is nothing left to do.
Status IoContext::confirm_established(const Connection& connection) const {
  SOFTDPU_TRY(require_own(connection));
  return connection.phase == Phase::allocated ? wrong_phase(connection) : Status{};
}

Status IoContext::join(Subsystem& subsystem, Connection& connection) {
  SOFTDPU_TRY(require_own(connection));
  const Engine::Access state = sta_engine_.read();
  return bind(connection, subsystem);
}

Status IoContext::set_last_entry(Connection& connection, uint16_t last_entry) {
  SOFTDPU_TRY(require_own(connection));
  if (last_entry == 0 || last_entry >= limits::queue_size) {
    return misuse(rules::sta_value_is_valid, "the SQ size is {}; counted from 0, it may be 1 to {}",
                  last_entry, limits::queue_size - 1);
  }
  const Engine::Access state = sta_engine_.read();
  connection.last_entry = last_entry;
  return {};
}

Status IoContext::destroy(Connection& connection) {
  SOFTDPU_TRY(require_own(connection));
  if (connection.phase == Phase::accepted || connection.phase == Phase::disconnecting)
    return wrong_phase(connection);
  {
    const Engine::Access state = sta_engine_.change();
    if (!idle()) {
      state->relay->close(connection);
      state->relay->release_all(connection);
    }
    connection.port.connections[connection.slot] = nullptr;
  }
  std::erase(connections_, &connection);
  // Outside the lock, as its id waits for the program's acknowledgements.
  handles::destroy(connection);
  return {};
}

}  // namespace softdpu::sta
