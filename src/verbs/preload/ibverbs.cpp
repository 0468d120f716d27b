// SPDX-License-Identifier: Apache-2.0
// The libibverbs functions that are the device's own.

#include "verbs/preload/forwarding.hpp"

namespace softdpu::verbs::preload {

SOFTDPU_INTERPOSE ibv_device** ibv_get_device_list(int* count) {
  has_listed_devices.store(true, std::memory_order_relaxed);
  return software().get_device_list(count);
}

SOFTDPU_INTERPOSE void ibv_free_device_list(ibv_device** list) {
  software().free_device_list(list);
}

SOFTDPU_INTERPOSE const char* ibv_get_device_name(ibv_device* device) {
  return software().get_device_name(device);
}

SOFTDPU_INTERPOSE __be64 ibv_get_device_guid(ibv_device* device) {
  return software().get_device_guid(device);
}

SOFTDPU_INTERPOSE ibv_context* ibv_open_device(ibv_device* device) {
  return software().open_device(device);
}

SOFTDPU_INTERPOSE int ibv_close_device(ibv_context* context) {
  return software().close_device(context);
}

SOFTDPU_INTERPOSE int ibv_query_device(ibv_context* context, ibv_device_attr* attributes) {
  return software().query_device(context, attributes);
}

SOFTDPU_INTERPOSE int ibv_query_gid(ibv_context* context, uint8_t port, int index, ibv_gid* gid) {
  return software().query_gid(context, port, index, gid);
}

SOFTDPU_INTERPOSE int ibv_query_pkey(ibv_context* context, uint8_t port, int index, __be16* pkey) {
  return software().query_pkey(context, port, index, pkey);
}

SOFTDPU_INTERPOSE int ibv_get_async_event(ibv_context* context, ibv_async_event* event) {
  return software().get_async_event(context, event);
}

SOFTDPU_INTERPOSE void ibv_ack_async_event(ibv_async_event* event) {
  software().ack_async_event(event);
}

SOFTDPU_INTERPOSE ibv_pd* ibv_alloc_pd(ibv_context* context) {
  return software().alloc_pd(context);
}

SOFTDPU_INTERPOSE int ibv_dealloc_pd(ibv_pd* pd) { return software().dealloc_pd(pd); }

SOFTDPU_INTERPOSE ibv_mr* ibv_reg_mr_iova2(ibv_pd* pd, void* address, size_t length, uint64_t iova,
                                           unsigned access) {
  return software().reg_mr_iova2(pd, address, length, iova, access);
}

SOFTDPU_INTERPOSE int ibv_dereg_mr(ibv_mr* mr) { return software().dereg_mr(mr); }

SOFTDPU_INTERPOSE ibv_comp_channel* ibv_create_comp_channel(ibv_context* context) {
  return software().create_comp_channel(context);
}

SOFTDPU_INTERPOSE int ibv_destroy_comp_channel(ibv_comp_channel* channel) {
  return software().destroy_comp_channel(channel);
}

SOFTDPU_INTERPOSE ibv_cq* ibv_create_cq(ibv_context* context, int entries, void* cq_context,
                                        ibv_comp_channel* channel, int vector) {
  return software().create_cq(context, entries, cq_context, channel, vector);
}

SOFTDPU_INTERPOSE int ibv_resize_cq(ibv_cq* cq, int entries) {
  return software().resize_cq(cq, entries);
}

SOFTDPU_INTERPOSE int ibv_destroy_cq(ibv_cq* cq) { return software().destroy_cq(cq); }

SOFTDPU_INTERPOSE int ibv_get_cq_event(ibv_comp_channel* channel, ibv_cq** cq, void** cq_context) {
  return software().get_cq_event(channel, cq, cq_context);
}

SOFTDPU_INTERPOSE void ibv_ack_cq_events(ibv_cq* cq, unsigned count) {
  software().ack_cq_events(cq, count);
}

SOFTDPU_INTERPOSE ibv_srq* ibv_create_srq(ibv_pd* pd, ibv_srq_init_attr* attributes) {
  return software().create_srq(pd, attributes);
}

SOFTDPU_INTERPOSE int ibv_modify_srq(ibv_srq* srq, ibv_srq_attr* attributes, int mask) {
  return software().modify_srq(srq, attributes, mask);
}

SOFTDPU_INTERPOSE int ibv_query_srq(ibv_srq* srq, ibv_srq_attr* attributes) {
  return software().query_srq(srq, attributes);
}

SOFTDPU_INTERPOSE int ibv_destroy_srq(ibv_srq* srq) { return software().destroy_srq(srq); }

SOFTDPU_INTERPOSE ibv_qp* ibv_create_qp(ibv_pd* pd, ibv_qp_init_attr* attributes) {
  return software().create_qp(pd, attributes);
}

SOFTDPU_INTERPOSE int ibv_modify_qp(ibv_qp* qp, ibv_qp_attr* attributes, int mask) {
  return software().modify_qp(qp, attributes, mask);
}

SOFTDPU_INTERPOSE int ibv_query_qp(ibv_qp* qp, ibv_qp_attr* attributes, int mask,
                                   ibv_qp_init_attr* initial) {
  return software().query_qp(qp, attributes, mask, initial);
}

SOFTDPU_INTERPOSE int ibv_destroy_qp(ibv_qp* qp) { return software().destroy_qp(qp); }

SOFTDPU_INTERPOSE ibv_qp_ex* ibv_qp_to_qp_ex(ibv_qp* qp) { return software().qp_to_qp_ex(qp); }

SOFTDPU_INTERPOSE int ibv_rereg_mr(ibv_mr* mr, int flags, ibv_pd* pd, void* address, size_t length,
                                   int access) {
  return software().rereg_mr(mr, flags, pd, address, length, access);
}

SOFTDPU_INTERPOSE ibv_ah* ibv_create_ah(ibv_pd* pd, ibv_ah_attr* path) {
  return software().create_ah(pd, path);
}

SOFTDPU_INTERPOSE int ibv_init_ah_from_wc(ibv_context* context, uint8_t port, ibv_wc* completion,
                                          ibv_grh* grh, ibv_ah_attr* path) {
  return software().init_ah_from_wc(context, port, completion, grh, path);
}

SOFTDPU_INTERPOSE int ibv_destroy_ah(ibv_ah* handle) { return software().destroy_ah(handle); }

SOFTDPU_INTERPOSE int ibv_attach_mcast(ibv_qp* qp, const ibv_gid* group, uint16_t lid) {
  return software().attach_mcast(qp, group, lid);
}

SOFTDPU_INTERPOSE int ibv_detach_mcast(ibv_qp* qp, const ibv_gid* group, uint16_t lid) {
  return software().detach_mcast(qp, group, lid);
}

}  // namespace softdpu::verbs::preload
