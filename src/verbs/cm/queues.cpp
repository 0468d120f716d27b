// SPDX-License-Identifier: Apache-2.0
#include "verbs/cm/queues.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "verbs/provider.hpp"

namespace softdpu::verbs::rdmacm {
namespace {

/// One direction's completion queue and its channel, in an id's fields.
struct Completions {
  ibv_cq*& cq;
  ibv_comp_channel*& channel;

  int supply(ibv_cq*& wanted, Id& id, ibv_context* context, uint32_t entries) const {
    if (wanted) return cq && cq != wanted ? EINVAL : 0;
    if (!cq && entries > 0) {
      const Verbs& api = software_verbs();
      if (!channel) channel = api.create_comp_channel(context);
      if (!channel) return errno;
      cq = api.create_cq(context, static_cast<int>(entries), static_cast<rdma_cm_id*>(&id), channel,
                         0);
      if (!cq) return errno;
    }
    wanted = cq;
    return 0;
  }

  void destroy() const {
    if (cq) software_verbs().destroy_cq(std::exchange(cq, nullptr));
    if (channel) software_verbs().destroy_comp_channel(std::exchange(channel, nullptr));
  }
};

Completions sends_of(Id& id) { return {id.send_cq, id.send_cq_channel}; }
Completions receives_of(Id& id) { return {id.recv_cq, id.recv_cq_channel}; }

// Not ibv_create_qp_ex(), which would import ibv_create_qp.
ibv_qp* new_qp(ibv_qp_init_attr_ex& attributes) {
  ibv_context* const context = attributes.pd->context;
  return verbs_get_ctx(context)->create_qp_ex(context, &attributes);
}

int attach_new_qp(Id& id, ibv_qp_init_attr_ex& attributes) {
  ibv_context* const context = attributes.pd->context;
  const ibv_qp_cap& cap = attributes.cap;
  int error = sends_of(id).supply(attributes.send_cq, id, context, cap.max_send_wr);
  if (error == 0) error = receives_of(id).supply(attributes.recv_cq, id, context, cap.max_recv_wr);
  if (error != 0) return error;
  ibv_qp* const qp = new_qp(attributes);
  if (!qp) return errno;
  error = id.start_qp(qp);
  if (error != 0) {
    software_verbs().destroy_qp(qp);
    return error;
  }
  id.qp = qp;
  id.pd = qp->pd;
  return 0;
}

}  // namespace

int create_qp(Id& id, ibv_qp_init_attr_ex& attributes) {
  if (id.qp || !id.verbs) return EINVAL;
  if (!(attributes.comp_mask & IBV_QP_INIT_ATTR_PD) || !attributes.pd) attributes.pd = id.pd;
  attributes.comp_mask |= IBV_QP_INIT_ATTR_PD;
  if (!attributes.srq) attributes.srq = id.srq;
  const int error = attach_new_qp(id, attributes);
  if (error != 0) destroy_qp(id);
  return error;
}

int create_qp(Id& id, ibv_pd* pd, ibv_qp_init_attr& attributes) {
  // The extended struct begins with the plain one's members.
  constexpr size_t shared = offsetof(ibv_qp_init_attr_ex, comp_mask);
  ibv_qp_init_attr_ex extended{.comp_mask = IBV_QP_INIT_ATTR_PD, .pd = pd};
  std::memcpy(&extended, &attributes, shared);
  const int error = create_qp(id, extended);
  if (error == 0) std::memcpy(&attributes, &extended, shared);
  return error;
}

void destroy_qp(Id& id) {
  id.detach_from_groups();
  if (id.qp) software_verbs().destroy_qp(std::exchange(id.qp, nullptr));
  sends_of(id).destroy();
  receives_of(id).destroy();
}

int create_srq(Id& id, ibv_pd* pd, ibv_srq_init_attr& attributes) {
  if (id.srq || !id.verbs) return EINVAL;
  id.srq = software_verbs().create_srq(pd ? pd : id.pd, &attributes);
  if (!id.srq) return errno;
  id.pd = id.srq->pd;
  return 0;
}

int create_srq(Id& id, ibv_srq_init_attr_ex& attributes) {
  const auto given = [&](uint32_t member) { return (attributes.comp_mask & member) != 0; };
  if (!given(IBV_SRQ_INIT_ATTR_TYPE)) return EINVAL;
  if (attributes.srq_type != IBV_SRQT_BASIC) return EOPNOTSUPP;
  ibv_srq_init_attr plain{attributes.srq_context, attributes.attr};
  const int error = create_srq(id, given(IBV_SRQ_INIT_ATTR_PD) ? attributes.pd : nullptr, plain);
  attributes.attr = plain.attr;
  return error;
}

void destroy_srq(Id& id) {
  if (id.srq) software_verbs().destroy_srq(std::exchange(id.srq, nullptr));
}

}  // namespace softdpu::verbs::rdmacm
