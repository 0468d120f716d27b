// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/comch/control/connection.hpp"
#include "doca/comch/rules.hpp"
#include "doca/core/device/device.hpp"
#include "doca/core/engine/context.hpp"

namespace softdpu::comch {

/// What servers and clients share: settings, sending, and the delivery of their mailbox.
class ControlContext : public core::Context {
 public:
  static constexpr Kind kind{"Comch server or client", &Context::kind};
  using MessageCallback = api::Required<doca_comch_event_msg_recv_cb_t>;
  using ConsumerCallback = api::Required<doca_comch_event_consumer_cb_t>;

  static Status check_name(std::string_view name);

  const std::shared_ptr<core::Nic>& nic() const { return nic_; }
  Ref<core::Device> device() const { return device_; }

  uint32_t max_message_size() const { return max_message_size_; }
  Status set_max_message_size(uint32_t size);
  uint32_t receive_queue_size() const { return receive_queue_size_; }
  Status set_receive_queue_size(uint32_t size);
  Status on_message(MessageCallback callback);
  Status on_consumers(ConsumerCallback started, ConsumerCallback expired);

  Status require_own(const Connection& connection) const;
  Status prepare_destroy() const {
    SOFTDPU_TRY(Context::prepare_destroy(rules::comch_is_idle_to_destroy));
    expect_no_endpoints("destroying a Comch server or client");
    return {};
  }

  core::TaskPool<MessageTask> sends;

 protected:
  ControlContext(const Kind& kind, core::Device& device, std::string_view service);

  const std::string& service() const { return service_; }

  /// Makes the mailbox for one run, and returns what its sessions need.
  Session::Settings open_mailbox();

  /// Call once no session can be added. Closes those that the program never heard of.
  void discard_mailbox();

  virtual void expect_no_endpoints(Call where) const = 0;
  /// These say whether they called the program.
  virtual bool connected(const std::shared_ptr<Session>& session) = 0;
  virtual bool disconnected(Connection& connection, Connection::State before) = 0;

  /// For those two: delivers no further event until the context has changed state.
  void yield_to_state_change() { state_change_due_ = true; }

  /// The pointer that event callbacks are given. Nothing in the API reads it.
  template <class Event>
  Event* event_token() const {
    return handle_as<Event*>();
  }

 private:
  bool deliver_event() override;
  bool arm() override;
  bool deliver(ControlEvent& event);
  bool take_event();

  std::shared_ptr<core::Nic> nic_;
  Ref<core::Device> device_;
  std::string service_;
  uint32_t max_message_size_;
  uint32_t receive_queue_size_;
  doca_comch_event_msg_recv_cb_t on_message_ = nullptr;
  doca_comch_event_consumer_cb_t on_consumer_started_ = nullptr;
  doca_comch_event_consumer_cb_t on_consumer_expired_ = nullptr;

  std::shared_ptr<Mailbox> mailbox_;  // while started
  ControlEvent current_;
  bool state_change_due_ = false;
};

}  // namespace softdpu::comch
