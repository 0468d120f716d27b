// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/core/device/device.hpp"
#include "doca/core/engine/context.hpp"
#include "doca/rdma/tasks.hpp"
#include "doca/rdma/transport.hpp"

namespace softdpu::dpa {
class Completion;
}

namespace softdpu::rdma {

class DpaPath;
class Manager;

/// A doca_rdma. From start until it is idle again it has a Transport, fed by its tasks or by a
/// DpaPath, and from the first use of rdma_cm a Manager.
class Context final : public core::Context, private Transport::Sink {
 public:
  static constexpr Kind kind{"RDMA context", &core::Context::kind};

  struct Callbacks {
    doca_rdma_connection_request_cb_t request = nullptr;
    doca_rdma_connection_established_cb_t established = nullptr;
    doca_rdma_connection_failure_cb_t failure = nullptr;
    doca_rdma_connection_disconnection_cb_t disconnection = nullptr;
  };

  explicit Context(const core::Device& device);
  ~Context() override;

  const core::Nic& nic() const { return *nic_; }
  const Port& port() const { return port_; }
  const Settings& settings() const { return settings_; }
  Transport& transport() const { return *transport_; }

  // In settings.cpp.
  Status set_send_queue_size(uint32_t size);
  Status set_receive_queue_size(uint32_t size);
  Result<uint32_t> receive_queue_size() const;
  Status set_send_list_length(uint32_t length);
  Status set_receive_list_length(uint32_t length);
  Status set_transport_type(doca_rdma_transport_type type) const;
  Status set_mtu(doca_mtu_size mtu);
  doca_mtu_size mtu() const;
  Status set_permissions(uint32_t permissions);
  Status set_grh(uint8_t enabled);
  Status set_gid_index(uint32_t index);
  Status set_service_level(uint32_t level);
  Status set_resolve_timeout(uint16_t milliseconds);
  Status set_max_connections(uint16_t count);
  Status set_rnr_retry_count(uint8_t count);
  Status set_callbacks(const Callbacks& callbacks);
  Status attach_completion(dpa::Completion& completion);

  Result<doca_dpa_dev_rdma_t> dpa_handle() const;

  Result<Connection*> export_connection(const void*& description, size_t& size);
  Status connect(api::Required<const void*> description, size_t size, Connection& connection);
  Status disconnect(Connection& connection);

  Status listen(uint16_t port);
  Status stop_listening(uint16_t port);
  Status call(const Address& server, doca_data connection_data);
  Status accept(const void* private_data, uint8_t length, Connection& connection);
  Status reject(Connection& connection);
  Result<Connection*> adopt(rdma_cm_id& id);
  Status confirm(Connection& connection);

  Status require_own(const Connection& connection) const {
    return &connection.context() == this ? Status{} : not_own(connection);
  }

  core::TaskPool<ReceiveTask> receives{*this};
  core::TaskPool<SendTask> sends{*this};
  core::TaskPool<SendImmediateTask> immediate_sends{*this};
  core::TaskPool<ReadTask> reads{*this};
  core::TaskPool<WriteTask> writes{*this};
  core::TaskPool<WriteImmediateTask> immediate_writes{*this};
  core::TaskPool<CompareSwapTask> compare_swaps{*this};
  core::TaskPool<FetchAddTask> fetch_adds{*this};
  core::TaskPool<EventGetTask> event_gets{*this};
  core::TaskPool<EventSetTask> event_sets{*this};
  core::TaskPool<EventAddTask> event_adds{*this};

 private:
  Status on_start() override;
  void on_stop() override;
  void on_idle() override;
  void flush() override { transport_->flush(); }
  void poll() override;
  bool deliver_event() override;
  bool arm() override;
  void clear_notification() override;
  bool can_run_on_dpa() const override { return true; }
  void finished(Request& request, Connection* connection, const ibv_wc& completion) override;

  void wake_for_failure() override;
  Status start_on_dpa();
  [[gnu::cold, gnu::noinline]] void stop_for_failure();
  [[gnu::noinline]] void read_events();
  [[gnu::noinline]] bool deliver_notice();
  [[gnu::cold, gnu::noinline]] void hold_early_receive(Task& task, Connection* connection);
  void release_early_receives();
  template <class Action>
  auto manage(Action action);
  Status require_dpa(const Rule& rule) const;
  Status require_callbacks(bool to_listen) const;
  [[gnu::cold, gnu::noinline]] Status not_own(const Connection& connection) const;

  const std::shared_ptr<core::Nic> nic_;
  const Port port_;
  Settings settings_;
  bool mtu_is_chosen_ = false;
  ibv_mtu agreed_mtu_ = IBV_MTU_4096;  // the least of this run's exported connections
  Callbacks callbacks_;
  Ref<dpa::Completion> completion_;

  std::unique_ptr<DpaPath> dpa_path_;
  std::unique_ptr<Manager> manager_;
  std::unique_ptr<Transport> transport_;  // its connections' ids must go before the manager

  /// Messages can outrun the manager. These wait, in order, for an established callback.
  core::TaskList<Task> early_receives_;
};

}  // namespace softdpu::rdma
