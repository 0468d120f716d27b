// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <rdma/rdma_cma.h>

#include <map>
#include <memory>
#include <optional>
#include <span>

#include "verbs/cm/devices.hpp"
#include "verbs/cm/events.hpp"
#include "verbs/cm/link.hpp"
#include "verbs/cm/port.hpp"

namespace softdpu::verbs::rdmacm {

/// The type of queue pair that a port space is for; empty if the space is not offered.
inline std::optional<ibv_qp_type> qp_type_in(int space) {
  if (space == RDMA_PS_TCP || space == RDMA_PS_IB) return IBV_QPT_RC;
  return space == RDMA_PS_UDP ? std::optional(IBV_QPT_UD) : std::nullopt;
}

/// An rdma_cm_id: its addresses, its options, and the steps from binding to disconnecting.
///
/// Only the program's threads use it, so only its groups have a lock: as with librdmacm, the
/// program orders its own calls, and an event orders what came before its cause. Methods return 0
/// or an errno value.
class Id : public rdma_cm_id {
 public:
  /// With no channel the id is synchronous: each call waits for its own event.
  Id(EventChannel* events, void* user_context, rdma_port_space space);
  /// Waits until the id's events have been acknowledged. Leaves its queue pair alone.
  ~Id();
  Id(const Id&) = delete;
  Id& operator=(const Id&) = delete;

  static Id& of(rdma_cm_id* id) { return *static_cast<Id*>(id); }

  /// Takes the next event, and does on this thread what must be done before the program sees it.
  static int next_event(EventChannel& events, rdma_cm_event*& result);
  static void acknowledge(rdma_cm_event* taken);

  int migrate(EventChannel* events);
  int set_option(int level, int name, std::span<const std::byte> value);
  int set_local_ece(const ibv_ece& ece);
  int get_remote_ece(ibv_ece& ece) const;

  int bind(const sockaddr& address);
  int resolve_address(const sockaddr* from, const sockaddr& to);
  int resolve_route();
  int listen();
  /// Waits for a request on a synchronous listener.
  int next_request(rdma_cm_id*& result);

  int connect(const rdma_conn_param* parameters);
  int accept(const rdma_conn_param* parameters);
  int reject(RejectReason reason, const void* data, uint8_t size);
  int establish();
  int notify(ibv_event_type type);
  int disconnect();

  enum class Membership { send_only, full, attached };
  int join(const sockaddr& address, Membership membership, void* user_context);
  int leave(const sockaddr& address);
  /// For a queue pair that is about to be destroyed.
  void detach_from_groups();

  /// Fills in what takes a queue pair to `attributes.qp_state`.
  int qp_attributes(ibv_qp_attr& attributes, int& mask) const;
  /// Takes a new one as far as it can go before there is a peer.
  int start_qp(ibv_qp* made) const;

  uint16_t source_port() const { return source_.port; }
  uint16_t destination_port() const { return destination_.port; }

  /// What next_request() makes each new id's queue pair from.
  std::optional<ibv_qp_init_attr> request_qp;
  const forks::Birth birth;

 private:
  enum class Phase { idle, bound, listening, address_resolved, route_resolved, linked };

  void prepare(Event& taken);
  /// A synchronous id waits for the event that ends its call, and returns that event's error.
  int complete();
  void release_event();

  int bind(IpAddress address);
  int claim_port(IpAddress& address);
  void use_device(size_t index);
  void set_ends(const IpAddress& source, const IpAddress& destination);
  void set_path();

  /// Fills in our side of a request or reply, from the program's parameters and the queue pair.
  int fill(ConnectionParams& params, const rdma_conn_param* parameters, uint8_t data_size) const;
  int describe(const Link::Agreement& agreement, ibv_qp_attr& attributes, int& mask) const;
  int move_qp(ibv_qp* moved, ibv_qp_state state, const Link::Agreement& agreement) const;
  int ready_qp(ibv_qp* moved, const Link::Agreement& agreement) const;
  int fail_qp() const;
  Link::Agreement agreement() const { return link_ ? link_->agreement() : Link::Agreement{}; }

  using Groups = std::map<IpAddress::Bytes, Membership>;
  bool is_for_datagrams() const { return qp_type == IBV_QPT_UD; }
  static int describe_for_datagrams(ibv_qp_attr& attributes, int& mask);
  void show_destination(Event& taken, const ibv_gid& gid, uint32_t qp_number) const;
  void attach_to_group(Event& taken);
  void detach(Groups::value_type& group);

  std::shared_ptr<Mailbox> mailbox_;
  bool synchronous_ = false;
  Phase phase_ = Phase::idle;
  IpAddress source_, destination_;
  SharedDevice device_{};
  ibv_sa_path_rec path_{};
  std::unique_ptr<Port> port_;
  std::shared_ptr<Link> link_;

  uint8_t type_of_service_ = 0;
  uint8_t ack_timeout_ = 19;  // Linux's, for RoCE
  bool reuse_address_ = false;
  bool ipv6_only_ = false;
  ibv_ece ece_{};

  Mutex groups_mutex_;  // one thread may take a group's event while another joins the next
  Groups groups_ SOFTDPU_GUARDED_BY(groups_mutex_);
};

}  // namespace softdpu::verbs::rdmacm
