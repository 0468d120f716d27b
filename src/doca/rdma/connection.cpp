// SPDX-License-Identifier: Apache-2.0
#include "doca/rdma/connection.hpp"

#include <arpa/inet.h>
#include <sys/random.h>

#include <algorithm>
#include <cstring>
#include <future>

#include "base/os/thread.hpp"
#include "doca/rdma/context.hpp"
#include "doca/rdma/rules.hpp"

namespace softdpu::rdma {
namespace {

// Timers are in the units of the InfiniBand specification.
constexpr uint8_t ack_timeout = 17;       // 0.5 s, so a silent peer is given up after about 4 s
constexpr uint8_t transport_retries = 6;  // Soft-RoCE takes 7 to mean for ever
constexpr uint8_t rnr_delay = 12;         // 0.64 ms
constexpr uint8_t hop_limit = 64;
constexpr uint32_t psn_mask = 0xffffff;

/// Random, so that a late packet of an earlier connection is not taken for one of this.
uint32_t choose_first_psn() {
  uint32_t psn = 0;
  if (getrandom(&psn, sizeof psn, GRND_NONBLOCK) < 0) return 0;
  return psn & psn_mask;
}

const char* link_name(Description::Link link) {
  switch (link) {
    case Description::Link::software: return "softdpu's own device";
    case Description::Link::roce: return "a RoCE device";
    case Description::Link::infiniband: return "an InfiniBand device";
  }
  return "an unknown device";
}

const char* phase_name(Connection::Phase phase) {
  switch (phase) {
    case Connection::Phase::unjoined: return "waiting for doca_rdma_connect()";
    case Connection::Phase::calling: return "waiting for its server";
    case Connection::Phase::requested: return "waiting to be accepted";
    case Connection::Phase::accepted: return "accepted";
    case Connection::Phase::established: return "established";
    case Connection::Phase::failed: return "over";
  }
  return "";
}

std::string gid_text(const void* gid) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(AF_INET6, gid, text.data(), text.size());
}

/// Destroying an id waits until its events are acknowledged, and a program that disconnects is
/// likely to be holding one. Nor can it be put off: the program may destroy its event channel next.
void destroy_programs_id(verbs::CmOwned<rdma_cm_id> id) {
  constexpr auto time_to_leave_channel = std::chrono::milliseconds(10);
  std::promise<void> begun, done;
  const std::future<void> has_begun = begun.get_future(), is_done = done.get_future();
  start_thread("softdpu-bridge", [id = std::move(id), begun = std::move(begun),
                                  done = std::move(done)]() mutable {
    begun.set_value();
    id.reset();
    done.set_value();
  }).detach();
  has_begun.wait();
  is_done.wait_for(time_to_leave_channel);
}

}  // namespace

Connection::~Connection() {
  try {
    if (bridged) destroy_programs_id(std::move(cm_id));
  } catch (const std::exception&) {
    // With no thread to be had, the id has been destroyed on this one.
  }
}

std::string Connection::describe() const {
  std::string text = fmt::format("connection {} of {}", id_, context_.name());
  if (const Address* peer = server ? *server : client.get()) {
    text += fmt::format(" (peer {})", peer->describe());
  }
  return text;
}

Status Connection::require_phase(Phase wanted) const {
  if (phase == wanted) return {};
  return misuse(rules::rdma_connection_is_in_phase, "{} is {}", describe(), phase_name(phase));
}

Result<Address*> Connection::peer_address() const {
  if (Address* peer = server ? *server : client.get()) return peer;
  return misuse(rules::rdma_connection_has_address, "{} came from doca_rdma_export()", describe());
}

Status Connection::initialise() {
  ibv_qp_attr attributes{};
  attributes.qp_state = IBV_QPS_INIT;
  attributes.port_num = Port::number;
  attributes.qp_access_flags = context_.settings().verbs_access();
  const int error = verbs::verbs().modify_qp(
      qp_.get(), &attributes, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
  return error ? device_refused(context_.port(), "initialise a queue pair", error) : Status{};
}

Description Connection::own_description(const ibv_gid& gid) const {
  const Port& port = context_.port();
  const Settings& settings = context_.settings();
  Description own{.qp_number = qp_number_,
                  .first_psn = first_psn_,
                  .lid = port.lid,
                  .link = on_software_device() ? Description::Link::software
                          : port.ethernet      ? Description::Link::roce
                                               : Description::Link::infiniband,
                  .grh = settings.grh,
                  .mtu = static_cast<uint8_t>(settings.mtu),
                  .reads_served = port.reads_served,
                  .permissions = static_cast<uint16_t>(settings.permissions)};
  std::memcpy(own.gid.data(), gid.raw, own.gid.size());
  return own;
}

void Connection::tell_peer_of_end() {
  if (!cm_id || !takes_work()) return;
  // Only an established id can disconnect, and the client's word of that may still be on its way.
  if (phase == Phase::accepted) verbs::cm().notify(cm_id.get(), IBV_EVENT_COMM_EST);
  verbs::cm().disconnect(cm_id.get());  // fails if the peer has gone first, which is as good
}

Result<std::span<const std::byte>> Connection::export_description() {
  const uint32_t index = context_.settings().gid_index;
  const Result<ibv_gid> gid = context_.port().gid(index);
  SOFTDPU_TRY(gid);
  if (gid->global.subnet_prefix == 0 && gid->global.interface_id == 0) {
    return misuse(rules::rdma_gid_exists, "GID {} of {} is not in use", index,
                  context_.port().device_name());
  }
  first_psn_ = choose_first_psn();
  exported_.emplace(own_description(*gid));
  return std::span(static_cast<const std::byte*>(exported_->data()), exported_->size());
}

Status Connection::check_compatible(const Description& peer) const {
  const Description own = own_description({});
  if (peer.link != own.link) {
    return misuse(rules::rdma_description_is_usable, "the peer is on {}, and {} is on {}",
                  link_name(peer.link), context_.name(), link_name(own.link));
  }
  if (peer.mtu < IBV_MTU_256 || peer.mtu > IBV_MTU_4096) {
    return misuse(rules::rdma_description_is_usable, "the peer's MTU code is {}", peer.mtu);
  }
  if (peer.grh != own.grh) {
    return misuse(rules::rdma_description_is_usable, "only {} has GRH enabled",
                  own.grh ? context_.name() : "the peer");
  }
  return {};
}

Result<ibv_mtu> Connection::join(const void* description, size_t size) {
  SOFTDPU_TRY(require_phase(Phase::unjoined));
  const Result<Description> peer = core::unseal<Description>(description, size);
  if (!peer.ok()) return Status(rules::rdma_description_is_usable, peer.status().breach()->found);
  SOFTDPU_TRY(check_compatible(*peer));
  const Port& port = context_.port();
  const Settings& settings = context_.settings();

  ibv_qp_attr attributes{};
  attributes.qp_state = IBV_QPS_RTR;
  attributes.path_mtu = std::min(settings.mtu, static_cast<ibv_mtu>(peer->mtu));
  attributes.dest_qp_num = peer->qp_number;
  attributes.rq_psn = peer->first_psn;
  attributes.max_dest_rd_atomic = port.reads_served;
  attributes.min_rnr_timer = rnr_delay;
  ibv_ah_attr& path = attributes.ah_attr;
  path.dlid = peer->lid;
  path.sl = settings.service_level;
  path.port_num = Port::number;
  path.is_global = settings.grh;
  path.grh.sgid_index = settings.gid_index;
  path.grh.hop_limit = hop_limit;
  std::memcpy(path.grh.dgid.raw, peer->gid.data(), peer->gid.size());
  // An earlier call may have got this far, and the peer's connection to us must not be lost.
  if (receives_from_ != peer->qp_number) {
    const int error = verbs::verbs().modify_qp(
        qp_.get(), &attributes,
        IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
            IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
    if (error != 0) {
      return misuse(rules::rdma_peer_is_addressable, "{} cannot reach {} from its GID {}: {}",
                    port.device_name(), gid_text(peer->gid.data()), settings.gid_index,
                    std::strerror(error));
    }
    receives_from_ = peer->qp_number;
  }
  attributes.qp_state = IBV_QPS_RTS;
  attributes.sq_psn = first_psn_;
  attributes.timeout = ack_timeout;
  attributes.retry_cnt = transport_retries;
  attributes.rnr_retry = settings.rnr_retry_count;
  attributes.max_rd_atomic = std::min(port.reads_issued, peer->reads_served);
  const int error =
      verbs::verbs().modify_qp(qp_.get(), &attributes,
                               IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
                                   IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC);
  if (error != 0) return device_refused(port, "ready a queue pair to send", error);
  peer_permissions = peer->permissions;
  phase = Phase::established;
  announced = true;
  return attributes.path_mtu;
}

rdma_conn_param Connection::offer() const {
  return {.responder_resources = context_.port().reads_served,
          .initiator_depth = context_.port().reads_issued,
          .retry_count = transport_retries,
          .rnr_retry_count = context_.settings().rnr_retry_count,
          .srq = 1,
          .qp_num = qp_number_};
}

Result<rdma_conn_param> Connection::join_through_manager() {
  rdma_conn_param params = offer();
  for (const ibv_qp_state state : {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS}) {
    ibv_qp_attr attributes{};
    attributes.qp_state = state;
    int mask = 0;
    int error = verbs::cm().init_qp_attr(cm_id.get(), &attributes, &mask) == 0 ? 0 : errno;
    if (state == IBV_QPS_INIT) {
      attributes.qp_access_flags = context_.settings().verbs_access();
    } else if (state == IBV_QPS_RTR) {
      attributes.min_rnr_timer = rnr_delay;
      params.responder_resources =
          std::min(params.responder_resources, attributes.max_dest_rd_atomic);
      attributes.max_dest_rd_atomic = params.responder_resources;
    } else {
      attributes.timeout = ack_timeout;
      attributes.retry_cnt = transport_retries;
      attributes.rnr_retry = params.rnr_retry_count;
      params.initiator_depth = std::min(params.initiator_depth, attributes.max_rd_atomic);
      attributes.max_rd_atomic = params.initiator_depth;
    }
    if (error == 0) error = verbs::verbs().modify_qp(qp_.get(), &attributes, mask);
    if (error != 0) {
      return misuse(rules::rdma_attempt_succeeds, "the queue pair of {} cannot be readied: {}",
                    describe(), std::strerror(error));
    }
  }
  return params;
}

}  // namespace softdpu::rdma
