// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/comch/control/control.hpp"
#include "fabric/process/listener.hpp"

namespace softdpu::comch {

class Client final : public ControlContext {
 public:
  static constexpr Kind kind{"Comch client", &ControlContext::kind};

  static bool runs_on(const DeviceInfo& device);
  static Result<std::unique_ptr<Client>> create(core::Device& device, std::string_view service);

  Client(core::Device& device, std::string_view service) : ControlContext(kind, device, service) {}

  Result<Connection*> connection() const;

 private:
  Status on_start() override;
  void on_stop() override { connection_->session()->begin_stop(); }
  void on_idle() override;
  void expect_no_endpoints(Call where) const override {
    if (connection_) connection_->expect_no_endpoints(where);
  }
  bool connected(const std::shared_ptr<Session>& session) override;
  bool disconnected(Connection& connection, Connection::State before) override;
  Status no_server() const;

  std::unique_ptr<Connection> connection_;      // of the present run, or the last
  std::unique_ptr<fabric::Listener> listener_;  // for the server's consumers, while started
};

}  // namespace softdpu::comch
