// SPDX-License-Identifier: Apache-2.0
// An id's connection, and the states that it takes a queue pair through.

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "fabric/process/routes.hpp"
#include "verbs/cm/id.hpp"
#include "verbs/provider.hpp"

namespace softdpu::verbs::rdmacm {
namespace {

constexpr uint8_t most_retries = 7;
constexpr uint32_t psn_mask = 0xffffff;

int copy_private_data(PrivateData& to, const void* data, uint8_t size, uint8_t room) {
  if (!data) return 0;
  if (size > room) return EINVAL;
  std::memcpy(to.data(), data, size);
  return 0;
}

/// Leaves `depth` as it is when the program asks for the most.
bool choose_depth(uint8_t& depth, uint8_t asked, uint8_t limit) {
  static_assert(+RDMA_MAX_RESP_RES == +RDMA_MAX_INIT_DEPTH);
  depth = asked == RDMA_MAX_RESP_RES ? std::min(depth, limit) : asked;
  return depth <= limit;
}

}  // namespace

int Id::fill(ConnectionParams& params, const rdma_conn_param* parameters, uint8_t data_size) const {
  if (!qp && !parameters && (link_ || !is_for_datagrams())) return EINVAL;
  const rdma_conn_param asked = parameters
                                    ? *parameters
                                    : rdma_conn_param{.responder_resources = RDMA_MAX_RESP_RES,
                                                      .initiator_depth = RDMA_MAX_INIT_DEPTH,
                                                      .retry_count = most_retries,
                                                      .rnr_retry_count = most_retries};
  if (!choose_depth(params.responder_resources, asked.responder_resources,
                    device_.max_responder_resources) ||
      !choose_depth(params.initiator_depth, asked.initiator_depth, device_.max_initiator_depth)) {
    return EINVAL;
  }
  software_verbs().query_gid(qp ? qp->context : verbs, only_port, source_.gid_index(), &params.gid);
  params.qp_num = qp ? qp->qp_num : asked.qp_num;
  params.srq = qp ? qp->srq != nullptr : asked.srq != 0;
  params.flow_control = asked.flow_control != 0;
  params.rnr_retry_count = std::min(asked.rnr_retry_count, most_retries);
  if (!link_)
    params.retry_count = std::min(asked.retry_count, most_retries);  // the request's holds
  params.ece = ece_;
  return copy_private_data(params.data, asked.private_data, asked.private_data_len, data_size);
}

int Id::connect(const rdma_conn_param* parameters) {
  if (phase_ != Phase::route_resolved) return EINVAL;
  fabric::join_own_node();
  Request request{.source = source_,
                  .destination = destination_.canonical(),
                  .space = static_cast<uint16_t>(ps),
                  .to_node = destination_.node().value_or(settings().node)};
  request.params.responder_resources = device_.max_responder_resources;
  request.params.initiator_depth = device_.max_initiator_depth;
  request.params.first_psn =
      static_cast<uint32_t>(Clock::now().time_since_epoch().count()) & psn_mask;
  const uint8_t room = is_for_datagrams() ? look_up_data_size : request_data_size;
  if (const int error = fill(request.params, parameters, room)) return error;

  link_ = Link::create();
  phase_ = Phase::linked;
  link_->request(mailbox_, request);
  return complete();
}

int Id::accept(const rdma_conn_param* parameters) {
  Link::Agreement agreed = agreement();
  if (!agreed.theirs) return EINVAL;
  const uint8_t room = is_for_datagrams() ? answer_data_size : reply_data_size;
  if (const int error = fill(agreed.ours, parameters, room)) return error;
  if (is_for_datagrams()) {
    release_event();
    return link_->accept(mailbox_, agreed.ours);
  }
  if (const int error = qp ? ready_qp(qp, agreed) : 0) return error;
  if (const int error = link_->accept(mailbox_, agreed.ours)) {
    fail_qp();
    return error;
  }
  return complete();
}

int Id::reject(RejectReason reason, const void* data, uint8_t size) {
  PrivateData padded{};
  const uint8_t room = is_for_datagrams() ? answer_data_size : reject_data_size;
  if (!link_ || copy_private_data(padded, data, size, room) != 0) return EINVAL;
  return link_->reject(reason, padded);
}

int Id::establish() { return link_ && !qp ? link_->establish() : EINVAL; }

int Id::notify(ibv_event_type type) {
  return link_ && type == IBV_EVENT_COMM_EST ? link_->assume_established() : EINVAL;
}

int Id::disconnect() {
  if (const int error = fail_qp()) return error;
  if (!link_) return phase_ == Phase::listening ? 0 : EINVAL;
  return link_->disconnect() ? complete() : 0;
}

int Id::set_local_ece(const ibv_ece& ece) {
  if (qp || ece.vendor_id == 0 || ece.comp_mask != 0) return EINVAL;
  ece_ = ece;
  return 0;
}

int Id::get_remote_ece(ibv_ece& ece) const {
  if (qp) return EINVAL;
  ece = agreement().theirs.value_or(ConnectionParams{}).ece;
  return 0;
}

int Id::qp_attributes(ibv_qp_attr& attributes, int& mask) const {
  return describe(agreement(), attributes, mask);
}

int Id::describe(const Link::Agreement& agreement, ibv_qp_attr& attributes, int& mask) const {
  if (!verbs) return EINVAL;
  const ConnectionParams& ours = agreement.ours;
  attributes = {.qp_state = attributes.qp_state};
  attributes.port_num = only_port;
  if (is_for_datagrams()) return describe_for_datagrams(attributes, mask);
  if (attributes.qp_state == IBV_QPS_INIT) {
    mask = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS;
    if (link_) attributes.qp_access_flags = IBV_ACCESS_REMOTE_WRITE;
    if (ours.responder_resources > 0) {
      attributes.qp_access_flags |= IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC;
    }
    return 0;
  }
  if (!agreement.theirs) return EINVAL;
  const ConnectionParams& theirs = *agreement.theirs;
  if (attributes.qp_state == IBV_QPS_RTR) {
    mask = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
           IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    attributes.ah_attr = {.grh = {.dgid = theirs.gid,
                                  .flow_label = theirs.qp_num % 0xfffff + 1,
                                  .sgid_index = source_.gid_index(),
                                  .hop_limit = path_.hop_limit,
                                  .traffic_class = type_of_service_},
                          .is_global = 1,
                          .port_num = only_port};
    attributes.path_mtu = device_.mtu;
    attributes.dest_qp_num = theirs.qp_num;
    attributes.rq_psn = theirs.first_psn;
    attributes.max_dest_rd_atomic = ours.responder_resources;
    return 0;
  }
  if (attributes.qp_state != IBV_QPS_RTS) return EINVAL;
  mask = IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
         IBV_QP_MAX_QP_RD_ATOMIC;
  attributes.sq_psn = ours.first_psn;
  attributes.timeout = ack_timeout_;
  attributes.retry_cnt = ours.retry_count;
  attributes.rnr_retry = theirs.rnr_retry_count;  // the receiver says how long to wait for it
  attributes.max_rd_atomic = ours.initiator_depth;
  return 0;
}

int Id::start_qp(ibv_qp* made) const {
  return is_for_datagrams() ? ready_qp(made, {}) : move_qp(made, IBV_QPS_INIT, agreement());
}

int Id::move_qp(ibv_qp* moved, ibv_qp_state state, const Link::Agreement& agreement) const {
  ibv_qp_attr attributes{.qp_state = state};
  int mask = 0;
  if (const int error = describe(agreement, attributes, mask)) return error;
  return software_verbs().modify_qp(moved, &attributes, mask);
}

// INIT again, since the access flags depend on the agreement.
int Id::ready_qp(ibv_qp* moved, const Link::Agreement& agreement) const {
  for (const ibv_qp_state state : {IBV_QPS_INIT, IBV_QPS_RTR, IBV_QPS_RTS}) {
    if (const int error = move_qp(moved, state, agreement)) return error;
  }
  return 0;
}

int Id::fail_qp() const {
  ibv_qp_attr attributes{.qp_state = IBV_QPS_ERR};
  return qp ? software_verbs().modify_qp(qp, &attributes, IBV_QP_STATE) : 0;
}

}  // namespace softdpu::verbs::rdmacm
