// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/comch/control/control.hpp"
#include "fabric/process/listener.hpp"

namespace softdpu::comch {

class Server final : public ControlContext {
 public:
  static constexpr Kind kind{"Comch server", &ControlContext::kind};
  using StatusCallback = api::Required<doca_comch_event_connection_status_changed_cb_t>;

  static bool runs_on(const DeviceInfo& device) { return !device.represents.empty(); }
  static Result<std::unique_ptr<Server>> create(core::Device& device,
                                                core::Representor& representor,
                                                std::string_view service);

  Server(core::Device& device, core::Representor& representor, std::string_view service);

  Ref<core::Representor> representor() const { return representor_; }
  Status on_connections(StatusCallback connect, StatusCallback disconnect);
  Status disconnect(Connection& connection);

 private:
  class Door;

  Status on_start() override;
  void on_stop() override;
  void on_idle() override;
  void expect_no_endpoints(Call where) const override;
  bool connected(const std::shared_ptr<Session>& session) override;
  bool disconnected(Connection& connection, Connection::State before) override;
  void forget_old_connections();

  Ref<core::Representor> representor_;
  std::string function_;  // its PCI address
  doca_comch_event_connection_status_changed_cb_t on_connect_ = nullptr;
  doca_comch_event_connection_status_changed_cb_t on_disconnect_ = nullptr;
  std::vector<std::unique_ptr<Connection>> connections_;  // oldest first
  std::unique_ptr<fabric::Listener> listener_;            // while started
};

}  // namespace softdpu::comch
