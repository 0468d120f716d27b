// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/control/server.hpp"

#include "doca/comch/data/endpoint_list.hpp"
#include "doca/comch/profile_limits.hpp"

namespace softdpu::comch {

/// Takes the channels that clients open. It runs on the service thread alone.
class Server::Door {
 public:
  Door(const Server& server, Session::Settings settings)
      : server_(server), settings_(std::move(settings)) {}

  void operator()(std::unique_ptr<fabric::Channel> channel, ConstBytes bytes) {
    PrivateData private_data{};
    if (!private_data.read(bytes)) return;
    const fabric::Address client = channel->peer_address();
    const Key key{client.number, client.incarnation, private_data.client_serial};
    if (private_data.consumer_id == 0) return admit(std::move(channel), key, private_data);
    const auto found = sessions_.find(key);
    if (found == sessions_.end()) return;
    if (const auto session = found->second.lock())
      session->add_tx_channel(std::move(channel), private_data);
  }

 private:
  using Key = std::tuple<fabric::ProcessNumber, uint32_t, uint64_t>;

  void admit(std::unique_ptr<fabric::Channel> channel, const Key& key,
             const PrivateData& private_data) {
    std::erase_if(sessions_, [](const auto& entry) {
      const std::shared_ptr<Session> session = entry.second.lock();
      return !session || session->closed();
    });
    if (server_.state() == DOCA_CTX_STATE_STOPPING) return;
    if (sessions_.size() >= limits::max_clients.value()) return;
    const uint64_t serial = private_data.client_serial;
    const auto session = std::make_shared<Session>(settings_, client_port(serial), serial);
    sessions_[key] = session;
    session->accept(std::move(channel), private_data.size_limit);
  }

  const Server& server_;
  Session::Settings settings_;
  std::map<Key, std::weak_ptr<Session>> sessions_;
};

Result<std::unique_ptr<Server>> Server::create(core::Device& device, core::Representor& representor,
                                               std::string_view service) {
  SOFTDPU_TRY(check_name(service));
  if (representor.manager().id != device.info().id) {
    return misuse(rules::comch_representor_is_devices, "{} was listed by {}, not {}",
                  representor.name(), representor.manager().pci.text(), device.info().pci.text());
  }
  if (representor.function().id == device.info().id) {
    report("doca_comch_server_create",
           misuse(rules::comch_serves_a_host, "{} stands for the uplink {}, so no host can connect",
                  representor.name(), device.info().interface));
  }
  return std::make_unique<Server>(device, representor, service);
}

Server::Server(core::Device& device, core::Representor& representor, std::string_view service)
    : ControlContext(kind, device, service),
      representor_(representor),
      function_(representor.function().pci.text()) {}

Status Server::on_connections(StatusCallback connect, StatusCallback disconnect) {
  SOFTDPU_TRY(require_idle());
  on_connect_ = connect;
  on_disconnect_ = disconnect;
  return {};
}

Status Server::on_start() {
  listener_ =
      fabric::Listener::publish(server_port(function_, service()), Door(*this, open_mailbox()));
  if (listener_) return {};
  discard_mailbox();
  return misuse(rules::comch_name_is_free, "a server named \"{}\" already serves {}", service(),
                function_);
}

void Server::on_stop() {
  for (const auto& connection : connections_) connection->session()->begin_stop();
}

void Server::on_idle() {
  listener_.reset();
  for (const auto& connection : connections_) {
    connection->state = Connection::State::ended;
    connection->session()->close();
  }
  discard_mailbox();
}

bool Server::connected(const std::shared_ptr<Session>& session) {
  forget_old_connections();
  Connection& connection = *connections_.emplace_back(std::make_unique<Connection>(*this, session));
  connection.state = Connection::State::established;
  if (!on_connect_) return false;
  on_connect_(event_token<doca_comch_event_connection_status_changed>(),
              connection.handle_as<doca_comch_connection*>(), 1);
  return true;
}

bool Server::disconnected(Connection& connection, Connection::State) {
  if (!on_disconnect_) return false;
  on_disconnect_(event_token<doca_comch_event_connection_status_changed>(),
                 connection.handle_as<doca_comch_connection*>(), 1);
  return true;
}

/// The latest ended connections keep their handles, as other threads may not have heard yet.
void Server::forget_old_connections() {
  constexpr ptrdiff_t kept = 64;
  const auto ended = [](const auto& connection) {
    return connection->state == Connection::State::ended;
  };
  ptrdiff_t excess = -kept;
  for (const auto& connection : connections_) excess += ended(connection);
  std::erase_if(connections_,
                [&](const auto& connection) { return ended(connection) && excess-- > 0; });
}

void Server::expect_no_endpoints(Call where) const {
  for (const auto& connection : connections_) connection->expect_no_endpoints(where);
}

Status Server::disconnect(Connection& connection) {
  SOFTDPU_TRY(require_own(connection));
  Session& session = *connection.session();
  if (const uint32_t started = session.started_endpoints; started != 0) {
    return endpoints_of(session, true)
        .explain(misuse(rules::comch_connection_is_unused,
                        "{} has {} started producers or consumers", connection.name(), started));
  }
  connection.expect_no_endpoints("doca_comch_server_disconnect");
  if (session.has_backlog()) return DOCA_ERROR_AGAIN;
  connection.state = Connection::State::ended;
  session.close();
  return {};
}

}  // namespace softdpu::comch
