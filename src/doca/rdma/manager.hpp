// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "base/os/wait.hpp"
#include "doca/rdma/transport.hpp"

namespace softdpu::rdma {

/// Makes a context's connections through rdma_cm, and keeps what the program has yet to be told.
/// It moves the queue pairs itself, so they stay in the protection domain of the program's device.
///
/// It belongs to the engine's thread, and every call needs the transport's lock.
class Manager {
 public:
  struct Notice {
    enum class Type { request, established, failure, disconnection } type;
    Ref<Connection> connection;
  };

  Manager(Context& context, Transport& transport);
  ~Manager();
  Manager(const Manager&) = delete;
  Manager& operator=(const Manager&) = delete;

  Status listen(uint16_t port);
  Status stop_listening(uint16_t port);
  void stop_listening() { listeners_.clear(); }

  Status call(const Address& server, doca_data user_data);
  Status accept(Connection& connection, const void* private_data, uint8_t length);
  Status reject(Connection& connection);

  /// Takes over the id of a request that the program's own listener received.
  Result<Connection*> adopt(rdma_cm_id* id);

  /// An accepted connection is known to work. Does nothing to any other.
  void establish(Connection& connection);

  /// Tells the peer of a connection that the transport has released.
  void end(Connection& connection);

  /// Whether to read_events() now. That is a system call, which polling must rarely make.
  /// `busy` says that the last poll found completions. Needs no lock.
  bool is_due(bool busy);
  /// Makes it due: the program is going to sleep, or has woken.
  void hasten() { hastened_ = true; }
  void read_events();

  bool has_notice() const { return !notices_.empty(); }
  std::optional<Notice> take_notice();

 private:
  using Id = verbs::CmOwned<rdma_cm_id>;

  Id make_id(void* owner) const;
  Id listen_on(int family, uint16_t port) const;
  Status check_device(const rdma_cm_id& id) const;
  int resolve(Connection& connection, sockaddr* source) const;
  bool resolve_from_own_address(Connection& connection) const;
  Result<Connection*> open_for_request(rdma_cm_id& id);
  void handle_request(Id id);
  void handle(Connection& connection, rdma_cm_event_type event, int status);
  Status take_next_step(Connection& connection, rdma_cm_event_type event);
  void fail(Connection& connection, const Status& why);
  void lose_peer(Connection& connection);

  Context& context_;
  Transport& transport_;
  verbs::CmOwned<rdma_event_channel> channel_;
  std::map<uint16_t, std::array<Id, 2>> listeners_;  // for IPv4 and, if the system has it, IPv6
  std::deque<Notice> notices_;

  Clock::time_point last_read_;
  uint32_t busy_polls_ = 0;
  bool busy_since_read_ = false;
  bool hastened_ = false;
};

}  // namespace softdpu::rdma
