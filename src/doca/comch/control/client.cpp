// SPDX-License-Identifier: Apache-2.0
#include "doca/comch/control/client.hpp"

namespace softdpu::comch {

bool Client::runs_on(const DeviceInfo& device) {
  for (const DeviceInfo& manager : profile().devices) {
    for (const uint16_t represented : manager.represents) {
      if (represented == device.id) return true;
    }
  }
  return false;
}

Result<std::unique_ptr<Client>> Client::create(core::Device& device, std::string_view service) {
  SOFTDPU_TRY(check_name(service));
  return std::make_unique<Client>(device, service);
}

Result<Connection*> Client::connection() const {
  if (idle()) return misuse(rules::comch_client_is_started, "{} is idle", name());
  return connection_.get();
}

Status Client::no_server() const {
  std::string servers;
  for (const std::string& port : fabric::list_published(server_port_prefix)) {
    const auto [function, server] = parse_server_port(port);
    servers += fmt::format("{}\"{}\" for {}", servers.empty() ? "" : ", ", server, function);
  }
  const DeviceInfo& device = nic()->info();
  return misuse(rules::comch_server_exists, "no server named \"{}\" serves {}{}; {}{}", service(),
                device.pci.text(), device.side == Side::dpu ? ", a device of the DPU side" : "",
                servers.empty() ? "no server is running" : "the running servers are " + servers,
                fabric::elsewhere_than_own_node(server_port(device.pci.text(), service())));
}

Status Client::on_start() {
  const std::string port = server_port(nic()->info().pci.text(), service());
  const std::optional<fabric::Address> server = fabric::await_published(port);
  if (!server) return no_server();

  static std::atomic<uint64_t> clients{0};
  const PrivateData private_data{++clients, 0, max_message_size()};
  const auto session = std::make_shared<Session>(open_mailbox(), port, private_data.client_serial);
  auto listener =
      fabric::Listener::open(client_port(private_data.client_serial),
                             [session](std::unique_ptr<fabric::Channel> channel, ConstBytes bytes) {
                               if (PrivateData consumer{}; consumer.read(bytes))
                                 session->add_tx_channel(std::move(channel), consumer);
                             });
  auto channel = fabric::Channel::open(*server, port, private_data.bytes());
  if (!channel) {
    discard_mailbox();
    return no_server();
  }
  connection_ = std::make_unique<Connection>(*this, session);
  listener_ = std::move(listener);
  session->connect(std::move(channel));
  return DOCA_ERROR_IN_PROGRESS;
}

void Client::on_idle() {
  listener_.reset();
  connection_->state = Connection::State::ended;
  connection_->session()->close();
  discard_mailbox();
}

bool Client::connected(const std::shared_ptr<Session>&) {
  connection_->state = Connection::State::established;
  become_running();
  yield_to_state_change();
  return false;
}

bool Client::disconnected(Connection&, Connection::State before) {
  if (before == Connection::State::connecting) {
    report(
        "doca_pe_progress",
        misuse(rules::comch_server_accepts,
               "the server \"{}\" did not take {}; it has stopped, or is full", service(), name()));
  }
  request_stop();
  yield_to_state_change();
  return false;
}

}  // namespace softdpu::comch
