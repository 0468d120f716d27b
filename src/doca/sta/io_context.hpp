// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_sta_io_non_offload.h>

#include "doca/sta/main_context.hpp"

namespace softdpu::sta {

class DisconnectTask final : public Task {
 public:
  static constexpr Kind kind{"disconnect task", &Task::kind};

  explicit DisconnectTask(core::TaskPoolBase& pool) : Task(kind, pool) {}
  void init(Connection& connection) { connection_ = connection; }

 private:
  Status post(uint32_t) override;
  void conclude() override;

  Ref<Connection> connection_;
};

/// Fetches the data of a command that was passed up, or answers it.
class CommandTask final : public Task {
 public:
  static constexpr Kind kind{"non-offload task", &Task::kind};

  explicit CommandTask(core::TaskPoolBase& pool) : Task(kind, pool) {}
  void init(Connection& connection, Token token, Service service, const nvme::Completion& response);

 private:
  Status post(uint32_t) override;
  void conclude() override;

  Ref<Connection> connection_;
  Token token_ = Token::none;
  Service service_ = Service::respond;
  nvme::Completion response_{};
};

/// A doca_sta_io: where one of the program's threads hears from the engine about its connections.
/// The main context outlives it, and keeps its engine running for as long as this one is started.
class IoContext final : public core::Context {
 public:
  static constexpr Kind kind{"STA I/O context", &Context::kind};

  static Result<std::unique_ptr<IoContext>> create(MainContext& main);
  explicit IoContext(MainContext& main)
      : Context(kind), main_(main), sta_engine_(main.sta_engine()) {}
  Status prepare_destroy();

  Status require_own(const Connection& connection) const {
    return require_same(connection, connection.context, *this);
  }

  Result<Connection*> allocate(const core::Device& device);
  Status accept(Connection& connection, const core::Device& device, verbs::CmOwned<rdma_cm_id>& id,
                const void* private_data, uint32_t size, Subsystem* subsystem);
  Status confirm_established(const Connection& connection) const;
  Status join(Subsystem& subsystem, Connection& connection);
  Status set_last_entry(Connection& connection, uint16_t last_entry);
  Status destroy(Connection& connection);

  Tasks<DisconnectTask> disconnects{*this};
  Tasks<CommandTask> responses{*this}, fetches{*this};
  Listener<doca_sta_event_transport_err> on_transport_error;
  doca_sta_io_non_offload_cb_t on_command = nullptr;
  doca_data on_command_data{};

 private:
  friend class CommandTask;
  friend class DisconnectTask;

  Status on_start() override;
  void on_stop() override;
  void on_idle() override;
  void poll() override;
  bool deliver_event() override;
  bool arm() override { return mailbox_.has_events() || !answered_.empty(); }

  bool tell(const PassedCommand& passed) const;
  bool tell(const TransportError& error) const { return on_transport_error.tell(error); }
  void release_answered();

  MainContext& main_;
  Engine& sta_engine_;
  IoMailbox mailbox_;
  std::vector<Connection*> connections_;
  /// Released by the next poll(), which comes only once their tasks' callbacks have returned.
  std::vector<std::pair<Ref<Connection>, Token>> answered_;
};

}  // namespace softdpu::sta
