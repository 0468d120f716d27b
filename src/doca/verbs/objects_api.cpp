// SPDX-License-Identifier: Apache-2.0
#include <doca_verbs.h>

#include "base/api/api.hpp"
#include "doca/verbs/eth_queues.hpp"
#include "doca/verbs/queue_pair.hpp"
#include "doca/verbs/shared_receive_queue.hpp"

using namespace softdpu;
using namespace softdpu::doca_verbs;

doca_error_t doca_verbs_context_create(doca_devinfo* devinfo, uint32_t flags,
                                       doca_verbs_context** context) {
  return api::get(__func__, context, &Context::create, devinfo, flags);
}

doca_error_t doca_verbs_context_destroy(doca_verbs_context* context) {
  return api::destroy<Context>(__func__, context);
}

doca_error_t doca_verbs_pd_create(doca_verbs_context* context, doca_verbs_pd** pd) {
  return api::get(
      __func__, pd, [](Context& on) { return std::make_unique<Pd>(on); }, context);
}

doca_error_t doca_verbs_pd_destroy(doca_verbs_pd* pd) { return api::destroy<Pd>(__func__, pd); }

doca_error_t doca_verbs_pd_as_doca_dev(doca_verbs_pd* pd, doca_dev** dev) {
  return api::get(__func__, dev, &Pd::open_device, pd);
}

doca_error_t doca_verbs_comp_channel_create(doca_verbs_context* context,
                                            doca_verbs_comp_channel** channel) {
  return api::get(
      __func__, channel, [](Context& on) { return std::make_unique<Channel>(on); }, context);
}

doca_error_t doca_verbs_comp_channel_destroy(doca_verbs_comp_channel* channel) {
  return api::destroy<Channel>(__func__, channel);
}

int doca_verbs_comp_channel_get_handle(const doca_verbs_comp_channel* channel) {
  return api::value(
      __func__, -1, [](const Channel& of) { return of.get()->fd; }, channel);
}

doca_error_t doca_verbs_get_cq_event(doca_verbs_comp_channel* channel, doca_verbs_cq** cq,
                                     void** cq_context) {
  return api::get(__func__, cq, &Channel::next_event, channel, cq_context);
}

doca_error_t doca_verbs_cq_create(doca_verbs_context* context, doca_verbs_cq_attr* attr,
                                  doca_verbs_cq** cq) {
  return api::get(__func__, cq, &Cq::create, context, attr);
}

doca_error_t doca_verbs_cq_destroy(doca_verbs_cq* cq) { return api::destroy<Cq>(__func__, cq); }

uint32_t doca_verbs_cq_get_cqn(const doca_verbs_cq* cq) {
  return api::value(__func__, 0U, &Cq::number, cq);
}

doca_error_t doca_verbs_req_notify_cq(doca_verbs_cq* cq, int solicited_only) {
  return api::call(__func__, &Cq::request_notification, cq, solicited_only);
}

void doca_verbs_ack_cq_events(doca_verbs_cq* cq, unsigned int count) {
  api::call(__func__, &Cq::acknowledge_events, cq, count);
}

void doca_verbs_cq_get_wq(doca_verbs_cq*, void**, uint32_t*, uint8_t*) {
  api::not_supported(__func__, rings);
}

void doca_verbs_cq_get_dbr_addr(doca_verbs_cq*, uint64_t**, uint32_t**, uint32_t**) {
  api::not_supported(__func__, rings);
}

doca_error_t doca_verbs_srq_create(doca_verbs_context* context, doca_verbs_srq_init_attr* attr,
                                   doca_verbs_srq** srq) {
  return api::get(__func__, srq, &Srq::create, context, attr);
}

doca_error_t doca_verbs_srq_destroy(doca_verbs_srq* srq) {
  return api::destroy<Srq>(__func__, srq);
}

uint32_t doca_verbs_srq_get_srqn(const doca_verbs_srq* srq) {
  return api::value(__func__, 0U, &Srq::number, srq);
}

doca_error_t doca_verbs_srq_get_dpa_handle(doca_verbs_srq* srq, doca_dpa* dpa,
                                           doca_dpa_dev_verbs_srq_t* handle) {
  return api::get(__func__, handle, &Srq::use_on_dpa, srq, dpa);
}

void doca_verbs_srq_get_wq(const doca_verbs_srq*, void**, uint32_t*, uint32_t*) {
  api::not_supported(__func__, rings);
}

void* doca_verbs_srq_get_dbr_addr(const doca_verbs_srq*) {
  api::not_supported(__func__, rings);
  return nullptr;
}

doca_error_t doca_verbs_qp_create(doca_verbs_context* context, doca_verbs_qp_init_attr* attr,
                                  doca_verbs_qp** qp) {
  return api::get(__func__, qp, &QueuePair::create, context, attr);
}

doca_error_t doca_verbs_qp_destroy(doca_verbs_qp* qp) {
  return api::destroy<QueuePair>(__func__, qp);
}

doca_error_t doca_verbs_qp_modify(doca_verbs_qp* qp, doca_verbs_qp_attr* attr, int mask) {
  return api::call(__func__, &QueuePair::modify, qp, attr, mask);
}

doca_error_t doca_verbs_qp_query(doca_verbs_qp* qp, doca_verbs_qp_attr* attr,
                                 doca_verbs_qp_init_attr* init_attr) {
  return api::call(__func__, &QueuePair::query, qp, attr, init_attr);
}

uint32_t doca_verbs_qp_get_qpn(const doca_verbs_qp* qp) {
  return api::value(__func__, 0U, &QueuePair::number, qp);
}

doca_error_t doca_verbs_qp_get_dpa_handle(doca_verbs_qp* qp, doca_dpa* dpa,
                                          doca_dpa_dev_verbs_qp_t* handle) {
  return api::get(__func__, handle, &QueuePair::dpa_handle, qp, dpa);
}

void doca_verbs_qp_get_wq(const doca_verbs_qp*, void**, uint32_t*, void**, uint32_t*, uint32_t*) {
  api::not_supported(__func__, rings);
}

void* doca_verbs_qp_get_dbr_addr(const doca_verbs_qp*) {
  api::not_supported(__func__, rings);
  return nullptr;
}

void* doca_verbs_qp_get_uar_addr(const doca_verbs_qp*) {
  api::not_supported(__func__, rings);
  return nullptr;
}

doca_error_t doca_verbs_eth_sq_create(doca_verbs_context* context,
                                      doca_verbs_eth_sq_init_attr* attr, doca_verbs_eth_sq** sq) {
  return api::get(__func__, sq, &EthResource<EthSendQueue>::create, context, attr);
}

doca_error_t doca_verbs_eth_sq_destroy(doca_verbs_eth_sq* sq) {
  return api::destroy<EthResource<EthSendQueue>>(__func__, sq);
}

doca_error_t doca_verbs_eth_sq_get_dpa_handle(doca_verbs_eth_sq* sq, doca_dpa* dpa,
                                              doca_dpa_dev_verbs_eth_sq_t* handle) {
  return api::get(__func__, handle, &EthResource<EthSendQueue>::dpa_handle, sq, dpa);
}

doca_error_t doca_verbs_eth_rq_create(doca_verbs_context* context,
                                      doca_verbs_eth_rq_init_attr* attr, doca_verbs_eth_rq** rq) {
  return api::get(__func__, rq, &EthResource<EthReceiveQueue>::create, context, attr);
}

doca_error_t doca_verbs_eth_rq_destroy(doca_verbs_eth_rq* rq) {
  return api::destroy<EthResource<EthReceiveQueue>>(__func__, rq);
}

doca_error_t doca_verbs_eth_rq_get_dpa_handle(doca_verbs_eth_rq* rq, doca_dpa* dpa,
                                              doca_dpa_dev_verbs_eth_rq_t* handle) {
  return api::get(__func__, handle, &EthResource<EthReceiveQueue>::dpa_handle, rq, dpa);
}
