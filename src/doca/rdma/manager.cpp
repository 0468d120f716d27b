// SPDX-License-Identifier: Apache-2.0
#include "doca/rdma/manager.hpp"

#include <netinet/in.h>

#include <cerrno>
#include <cstring>

#include "base/api/rules.hpp"
#include "base/check/report.hpp"
#include "doca/core/device/device_facts.hpp"
#include "doca/core/engine/progress_engine.hpp"
#include "doca/rdma/context.hpp"
#include "doca/rdma/rules.hpp"

namespace softdpu::rdma {
namespace {

using Phase = Connection::Phase;

constexpr auto idle_read_interval = std::chrono::microseconds(200);
constexpr auto busy_read_interval = std::chrono::milliseconds(10);
constexpr uint32_t busy_polls_per_clock = 64;
constexpr int listen_backlog = 1024;
constexpr int rejected_by_program = 28;  // InfiniBand's "consumer reject"
constexpr const char* in_manager = "RDMA connection manager";

template <class Socket>
sockaddr* as_socket(Socket& socket) {
  return reinterpret_cast<sockaddr*>(&socket);
}

const char* why_attempt_ended(rdma_cm_event_type event, int status) {
  switch (event) {
    case RDMA_CM_EVENT_ADDR_ERROR: return "no RDMA device reaches that address";
    case RDMA_CM_EVENT_ROUTE_ERROR: return "there is no route to that address";
    case RDMA_CM_EVENT_REJECTED:
      return status == rejected_by_program ? "the peer rejected it"
                                           : "nothing listens there, or the peer has given up";
    case RDMA_CM_EVENT_DEVICE_REMOVAL: return "the device was removed";
    case RDMA_CM_EVENT_DISCONNECTED: return "the peer left";
    default: return "the peer does not answer";
  }
}

}  // namespace

Manager::Manager(Context& context, Transport& transport)
    : context_(context), transport_(transport), channel_(verbs::cm().create_event_channel()) {
  if (!channel_) throw Failure(device_refused(context.port(), "open rdma_cm", errno));
  make_nonblocking(channel_->fd);
  context_.engine()->watch(channel_->fd);
}

Manager::~Manager() { context_.engine()->unwatch(channel_->fd); }

Manager::Id Manager::make_id(void* owner) const {
  rdma_cm_id* id = nullptr;
  if (verbs::cm().create_id(channel_.get(), &id, owner, RDMA_PS_TCP) != 0) {
    throw Failure(device_refused(context_.port(), "make an rdma_cm id", errno));
  }
  return Id(id);
}

/// Null, with errno set, if it fails.
Manager::Id Manager::listen_on(int family, uint16_t port) const {
  Id id = make_id(nullptr);
  sockaddr_in ipv4{.sin_family = AF_INET, .sin_port = htons(port)};
  sockaddr_in6 ipv6{.sin6_family = AF_INET6, .sin6_port = htons(port)};
  int yes = 1;
  verbs::cm().set_option(id.get(), RDMA_OPTION_ID, RDMA_OPTION_ID_AFONLY, &yes, sizeof yes);
  // Or connections accepted earlier would keep the port from being listened on again.
  verbs::cm().set_option(id.get(), RDMA_OPTION_ID, RDMA_OPTION_ID_REUSEADDR, &yes, sizeof yes);
  if (verbs::cm().bind_addr(id.get(), family == AF_INET ? as_socket(ipv4) : as_socket(ipv6)) != 0 ||
      verbs::cm().listen(id.get(), listen_backlog) != 0) {
    const int error = errno;
    id.reset();
    errno = error;
  }
  return id;
}

Status Manager::listen(uint16_t port) {
  if (listeners_.contains(port)) {
    return misuse(rules::rdma_port_is_usable, "{} listens on port {} already", context_.name(),
                  port);
  }
  Id ipv4 = listen_on(AF_INET, port);
  if (!ipv4) {
    return misuse(rules::rdma_port_is_usable, "{} cannot listen on port {}: {}", context_.name(),
                  port, errno == EADDRNOTAVAIL ? "the port is in use" : std::strerror(errno));
  }
  listeners_[port] = {std::move(ipv4), listen_on(AF_INET6, port)};
  return {};
}

Status Manager::stop_listening(uint16_t port) {
  if (listeners_.erase(port) != 0) return {};
  return misuse(rules::rdma_port_is_usable, "{} does not listen on port {}", context_.name(), port);
}

Status Manager::call(const Address& server, doca_data user_data) {
  Id id = make_id(nullptr);
  const Result<Connection*> opened = transport_.open();
  SOFTDPU_TRY(opened);
  Connection& connection = **opened;
  id->context = &connection;
  connection.cm_id = std::move(id);
  connection.server = server.use();
  connection.user_data = user_data;
  connection.phase = Phase::calling;

  if (resolve(connection, nullptr) != 0) {
    Status why = misuse(rules::rdma_attempt_succeeds, "{} cannot call {}: {}", context_.name(),
                        server.describe(), std::strerror(errno));
    transport_.release(connection);
    return why;
  }
  return {};
}

int Manager::resolve(Connection& connection, sockaddr* source) const {
  sockaddr_storage destination = (*connection.server)->socket();
  return verbs::cm().resolve_addr(connection.cm_id.get(), source, as_socket(destination),
                                  context_.settings().resolve_timeout_ms);
}

/// For when the routing table has chosen another NIC than the program did. False if nothing is
/// left to try.
bool Manager::resolve_from_own_address(Connection& connection) const {
  const auto own = core::ipv4_address(context_.nic().info());
  if (std::exchange(connection.source_is_bound, true) || !own.ok() ||
      (*connection.server)->socket().ss_family != AF_INET)
    return false;
  sockaddr_in source{.sin_family = AF_INET};
  std::memcpy(&source.sin_addr, own->data(), sizeof source.sin_addr);
  connection.cm_id = make_id(&connection);
  return resolve(connection, as_socket(source)) == 0;
}

Status Manager::check_device(const rdma_cm_id& id) const {
  const std::string_view name = verbs::verbs().get_device_name(id.verbs->device);
  if (on_software_device() || name == context_.port().device_name()) return {};
  return misuse(rules::rdma_attempt_succeeds, "the peer is reached through {}, but {} is on {}",
                name, context_.name(), context_.port().device_name());
}

Result<Connection*> Manager::open_for_request(rdma_cm_id& id) {
  SOFTDPU_TRY(check_device(id));
  Result<Connection*> opened = transport_.open();
  SOFTDPU_TRY(opened);
  (*opened)->client = std::make_unique<Address>(id.route.addr.dst_storage);
  (*opened)->phase = Phase::requested;
  return opened;
}

void Manager::handle_request(Id id) {
  const Result<Connection*> opened = open_for_request(*id);
  if (!opened.ok()) {
    verbs::cm().reject(id.get(), nullptr, 0);
    report(in_manager, misuse(rules::rdma_request_can_be_served, "a request was rejected: {}",
                              opened.status().breach()->found));
    return;
  }
  id->context = *opened;
  (*opened)->cm_id = std::move(id);
  notices_.push_back({Notice::Type::request, *opened});
}

Result<Connection*> Manager::adopt(rdma_cm_id* id) {
  if (!verbs::is_on_providers_device(*id)) {
    return misuse(rules::rdma_id_is_ours, "the id is not on an RDMA device that softdpu uses");
  }
  Result<Connection*> opened = open_for_request(*id);
  SOFTDPU_TRY(opened);
  (*opened)->cm_id.reset(id);
  (*opened)->bridged = true;
  return opened;
}

Status Manager::accept(Connection& connection, const void* private_data, uint8_t length) {
  if (!private_data && length != 0) {
    return misuse(rules::argument_not_null, "{} bytes of private data are at NULL", length);
  }
  if (connection.phase == Phase::failed) {
    return misuse(rules::rdma_attempt_succeeds, "the client of {} has given up",
                  connection.describe());
  }
  SOFTDPU_TRY(connection.require_phase(Phase::requested));
  Result<rdma_conn_param> params = connection.join_through_manager();
  Status status = params.status();
  if (params.ok()) {
    params->private_data = private_data;
    params->private_data_len = length;
    if (verbs::cm().accept(connection.cm_id.get(), &*params) == 0) {
      connection.phase = Phase::accepted;
      return {};
    }
    status = misuse(rules::rdma_attempt_succeeds, "{} cannot be accepted: {}",
                    connection.describe(), std::strerror(errno));
  }
  verbs::cm().reject(connection.cm_id.get(), nullptr, 0);
  fail(connection, {});
  return status;
}

Status Manager::reject(Connection& connection) {
  if (connection.phase != Phase::failed) SOFTDPU_TRY(connection.require_phase(Phase::requested));
  if (const auto released = transport_.release(connection)) end(*released);
  return {};
}

void Manager::establish(Connection& connection) {
  if (connection.phase != Phase::accepted) return;
  connection.phase = Phase::established;
  notices_.push_back({Notice::Type::established, connection});
}

void Manager::end(Connection& connection) {
  if (!connection.cm_id) return;
  if (connection.phase == Phase::requested) verbs::cm().reject(connection.cm_id.get(), nullptr, 0);
  connection.tell_peer_of_end();
}

bool Manager::is_due(bool busy) {
  if (std::exchange(hastened_, false)) return true;
  busy_since_read_ |= busy;
  if (busy && ++busy_polls_ % busy_polls_per_clock != 0) return false;
  return Clock::now() - last_read_ >= (busy_since_read_ ? busy_read_interval : idle_read_interval);
}

[[gnu::noinline]] void Manager::read_events() {
  last_read_ = Clock::now();
  busy_since_read_ = false;
  for (rdma_cm_event* read = nullptr; verbs::cm().get_cm_event(channel_.get(), &read) == 0;) {
    // Acknowledged first, since handling it may destroy its id.
    const rdma_cm_event event = *read;
    verbs::cm().ack_cm_event(read);
    if (event.event == RDMA_CM_EVENT_CONNECT_REQUEST) {
      handle_request(Id(event.id));
    } else if (event.id->context) {
      handle(*static_cast<Connection*>(event.id->context), event.event, event.status);
    }
  }
}

void Manager::handle(Connection& connection, rdma_cm_event_type event, int status) {
  if (connection.phase == Phase::failed) return;
  switch (event) {
    case RDMA_CM_EVENT_ADDR_RESOLVED:
    case RDMA_CM_EVENT_ROUTE_RESOLVED:
    case RDMA_CM_EVENT_CONNECT_RESPONSE:
      if (const Status step = take_next_step(connection, event); !step.ok()) fail(connection, step);
      return;
    case RDMA_CM_EVENT_ESTABLISHED: return establish(connection);
    case RDMA_CM_EVENT_TIMEWAIT_EXIT:
    case RDMA_CM_EVENT_ADDR_CHANGE: return;
    default:
      if (connection.takes_work()) lose_peer(connection);
      if (connection.phase == Phase::established) return;
      fail(connection, misuse(rules::rdma_attempt_succeeds, "{} was not established: {}",
                              connection.describe(), why_attempt_ended(event, status)));
  }
}

Status Manager::take_next_step(Connection& connection, rdma_cm_event_type event) {
  rdma_cm_id* id = connection.cm_id.get();
  int result = 0;
  if (event == RDMA_CM_EVENT_ADDR_RESOLVED) {
    if (Status wrong = check_device(*id); !wrong.ok())
      return resolve_from_own_address(connection) ? Status{} : wrong;
    result = verbs::cm().resolve_route(id, context_.settings().resolve_timeout_ms);
  } else if (event == RDMA_CM_EVENT_ROUTE_RESOLVED) {
    rdma_conn_param params = connection.offer();
    result = verbs::cm().connect(id, &params);
  } else {
    SOFTDPU_TRY(connection.join_through_manager());
    result = verbs::cm().establish(id);
    if (result == 0) {
      connection.phase = Phase::accepted;
      establish(connection);
    }
  }
  if (result == 0) return {};
  return misuse(rules::rdma_attempt_succeeds, "{} was not established: {}", connection.describe(),
                std::strerror(errno));
}

void Manager::fail(Connection& connection, const Status& why) {
  report(in_manager, why);
  transport_.shut(connection);
  connection.phase = Phase::failed;
  notices_.push_back({Notice::Type::failure, connection});
}

void Manager::lose_peer(Connection& connection) {
  if (std::exchange(connection.peer_left, true)) return;
  transport_.shut(connection);  // completes what the peer sent first, which may establish it
  verbs::cm().disconnect(connection.cm_id.get());
  if (connection.phase == Phase::established) {
    notices_.push_back({Notice::Type::disconnection, connection});
  }
}

std::optional<Manager::Notice> Manager::take_notice() {
  while (!notices_.empty()) {
    const Notice notice = notices_.front();
    notices_.pop_front();
    Connection* connection = notice.connection.get();
    if (!connection) continue;
    if (notice.type != Notice::Type::request || connection->phase != Phase::failed) return notice;
    transport_.release(*connection);  // the client came and went unseen
  }
  return std::nullopt;
}

}  // namespace softdpu::rdma
