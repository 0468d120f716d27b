// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_rdma.h>

#include <memory>
#include <optional>
#include <span>

#include "doca/core/memory/blob.hpp"
#include "doca/rdma/address.hpp"
#include "doca/rdma/port.hpp"
#include "doca/rdma/request.hpp"
#include "doca/rdma/settings.hpp"
#include "verbs/cm_provider.hpp"
#include "verbs/provider.hpp"

namespace softdpu::rdma {

class Context;

/// What doca_rdma_export() tells the peer.
struct Description {
  static constexpr core::BlobFormat format{core::BlobKind::rdma_connection, 1};
  enum class Link : uint8_t { software, roce, infiniband };

  std::array<uint8_t, 16> gid;
  uint32_t qp_number;
  uint32_t first_psn;
  uint16_t lid;
  Link link;
  uint8_t grh;
  uint8_t mtu;  // an ibv_mtu
  uint8_t reads_served;
  uint16_t permissions;
};

/// A doca_rdma_connection: a queue pair, and how far it has got in meeting its peer.
/// Its context's Transport owns it and runs its send queue.
class Connection final : public Object, public Linked {
 public:
  static constexpr Kind kind{"RDMA connection"};

  enum class Phase : uint8_t {
    unjoined,   // exported, or about to be given to the connection manager
    calling,    // a client's, until the server answers
    requested,  // a server's, until the program answers
    accepted,
    established,
    failed,  // before it was established
  };

  /// Takes a new queue pair.
  Connection(Context& context, uint32_t id, verbs::Owned<ibv_qp> queue_pair)
      : Object(kind), context_(context), id_(id), qp_(std::move(queue_pair)) {}
  ~Connection() override;

  Context& context() const { return context_; }
  uint32_t id() const { return id_; }
  uint32_t qp_number() const { return qp_number_; }

  /// "connection 0 of RDMA context #1 (peer 192.0.2.1 port 13579)", for messages.
  std::string describe() const;

  Status require_phase(Phase wanted) const;
  bool takes_work() const { return phase == Phase::established || phase == Phase::accepted; }

  /// The export flow. join() gives the MTU that the two ends agreed on.
  Result<std::span<const std::byte>> export_description();
  Result<ibv_mtu> join(const void* description, size_t size);

  /// The connection manager's flow: what to offer the peer, and joining what `cm_id` has learnt.
  rdma_conn_param offer() const;
  Result<rdma_conn_param> join_through_manager();
  void tell_peer_of_end();

  Result<Address*> peer_address() const;

  Phase phase = Phase::unjoined;
  doca_data user_data{};
  std::optional<uint32_t> peer_permissions;  // known in the export flow

  verbs::CmOwned<rdma_cm_id> cm_id;
  Address::Use server;              // where a client called
  std::unique_ptr<Address> client;  // who called a server
  bool bridged = false;             // `cm_id` reports to the program's own event channel
  bool announced = false;           // the program knows that it is established
  bool peer_left = false;
  bool source_is_bound = false;  // a client's, on its second try

 private:
  friend class Transport;

  Status initialise();
  Description own_description(const ibv_gid& gid) const;
  Status check_compatible(const Description& peer) const;

  Context& context_;
  const uint32_t id_;
  verbs::Owned<ibv_qp> qp_;  // null once it is shut
  const uint32_t qp_number_ = qp_->qp_num;
  uint32_t first_psn_ = 0;
  std::optional<uint32_t> receives_from_;  // the queue pair of a join() that got half-way
  std::optional<core::Blob<Description>> exported_;

  RequestQueue sends_;
  uint32_t unsignalled_ = 0;  // the last of those that are posted
  bool unflushed_ = false;    // it is in its transport's list of those
  uint16_t next_index_ = 0;
  bool awaits_credit_ = false;  // it is in its transport's list of those waiting for a credit
  bool broken_ = false;
  std::atomic<bool> takes_no_more_receives_{false};  // set by whoever reads the device's events
  bool explained_ = false;                           // a failure has been reported
};

}  // namespace softdpu::rdma
