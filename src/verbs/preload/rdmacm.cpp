// SPDX-License-Identifier: Apache-2.0
// librdmacm's functions.

#include "verbs/preload/forwarding.hpp"

namespace softdpu::verbs::preload {

SOFTDPU_INTERPOSE rdma_event_channel* rdma_create_event_channel() {
  return manager().create_event_channel();
}

SOFTDPU_INTERPOSE void rdma_destroy_event_channel(rdma_event_channel* channel) {
  manager().destroy_event_channel(channel);
}

SOFTDPU_INTERPOSE int rdma_get_cm_event(rdma_event_channel* channel, rdma_cm_event** event) {
  return manager().get_cm_event(channel, event);
}

SOFTDPU_INTERPOSE int rdma_ack_cm_event(rdma_cm_event* event) {
  return manager().ack_cm_event(event);
}

SOFTDPU_INTERPOSE const char* rdma_event_str(rdma_cm_event_type type) {
  return manager().event_str(type);
}

SOFTDPU_INTERPOSE int rdma_create_id(rdma_event_channel* channel, rdma_cm_id** id, void* context,
                                     rdma_port_space space) {
  return manager().create_id(channel, id, context, space);
}

SOFTDPU_INTERPOSE int rdma_destroy_id(rdma_cm_id* id) { return manager().destroy_id(id); }

SOFTDPU_INTERPOSE int rdma_migrate_id(rdma_cm_id* id, rdma_event_channel* channel) {
  return manager().migrate_id(id, channel);
}

SOFTDPU_INTERPOSE int rdma_set_option(rdma_cm_id* id, int level, int name, void* value,
                                      size_t size) {
  return manager().set_option(id, level, name, value, size);
}

SOFTDPU_INTERPOSE __be16 rdma_get_src_port(rdma_cm_id* id) { return manager().get_src_port(id); }

SOFTDPU_INTERPOSE __be16 rdma_get_dst_port(rdma_cm_id* id) { return manager().get_dst_port(id); }

SOFTDPU_INTERPOSE ibv_context** rdma_get_devices(int* count) {
  return manager().get_devices(count);
}

SOFTDPU_INTERPOSE void rdma_free_devices(ibv_context** list) { manager().free_devices(list); }

SOFTDPU_INTERPOSE int rdma_getaddrinfo(const char* node, const char* service,
                                       const rdma_addrinfo* hints, rdma_addrinfo** result) {
  return manager().getaddrinfo(node, service, hints, result);
}

SOFTDPU_INTERPOSE void rdma_freeaddrinfo(rdma_addrinfo* list) { manager().freeaddrinfo(list); }

SOFTDPU_INTERPOSE int rdma_bind_addr(rdma_cm_id* id, sockaddr* address) {
  return manager().bind_addr(id, address);
}

SOFTDPU_INTERPOSE int rdma_resolve_addr(rdma_cm_id* id, sockaddr* from, sockaddr* to,
                                        int timeout_ms) {
  return manager().resolve_addr(id, from, to, timeout_ms);
}

SOFTDPU_INTERPOSE int rdma_resolve_route(rdma_cm_id* id, int timeout_ms) {
  return manager().resolve_route(id, timeout_ms);
}

SOFTDPU_INTERPOSE int rdma_listen(rdma_cm_id* id, int backlog) {
  return manager().listen(id, backlog);
}

SOFTDPU_INTERPOSE int rdma_connect(rdma_cm_id* id, rdma_conn_param* parameters) {
  return manager().connect(id, parameters);
}

SOFTDPU_INTERPOSE int rdma_accept(rdma_cm_id* id, rdma_conn_param* parameters) {
  return manager().accept(id, parameters);
}

SOFTDPU_INTERPOSE int rdma_reject(rdma_cm_id* id, const void* data, uint8_t size) {
  return manager().reject(id, data, size);
}

SOFTDPU_INTERPOSE int rdma_reject_ece(rdma_cm_id* id, const void* data, uint8_t size) {
  return manager().reject_ece(id, data, size);
}

SOFTDPU_INTERPOSE int rdma_establish(rdma_cm_id* id) { return manager().establish(id); }

SOFTDPU_INTERPOSE int rdma_notify(rdma_cm_id* id, ibv_event_type type) {
  return manager().notify(id, type);
}

SOFTDPU_INTERPOSE int rdma_disconnect(rdma_cm_id* id) { return manager().disconnect(id); }

SOFTDPU_INTERPOSE int rdma_set_local_ece(rdma_cm_id* id, ibv_ece* ece) {
  return manager().set_local_ece(id, ece);
}

SOFTDPU_INTERPOSE int rdma_get_remote_ece(rdma_cm_id* id, ibv_ece* ece) {
  return manager().get_remote_ece(id, ece);
}

SOFTDPU_INTERPOSE int rdma_create_qp(rdma_cm_id* id, ibv_pd* pd, ibv_qp_init_attr* attributes) {
  return manager().create_qp(id, pd, attributes);
}

SOFTDPU_INTERPOSE int rdma_create_qp_ex(rdma_cm_id* id, ibv_qp_init_attr_ex* attributes) {
  return manager().create_qp_ex(id, attributes);
}

SOFTDPU_INTERPOSE void rdma_destroy_qp(rdma_cm_id* id) { manager().destroy_qp(id); }

SOFTDPU_INTERPOSE int rdma_init_qp_attr(rdma_cm_id* id, ibv_qp_attr* attributes, int* mask) {
  return manager().init_qp_attr(id, attributes, mask);
}

SOFTDPU_INTERPOSE int rdma_create_srq(rdma_cm_id* id, ibv_pd* pd, ibv_srq_init_attr* attributes) {
  return manager().create_srq(id, pd, attributes);
}

SOFTDPU_INTERPOSE int rdma_create_srq_ex(rdma_cm_id* id, ibv_srq_init_attr_ex* attributes) {
  return manager().create_srq_ex(id, attributes);
}

SOFTDPU_INTERPOSE void rdma_destroy_srq(rdma_cm_id* id) { manager().destroy_srq(id); }

SOFTDPU_INTERPOSE int rdma_create_ep(rdma_cm_id** id, rdma_addrinfo* where, ibv_pd* pd,
                                     ibv_qp_init_attr* attributes) {
  return manager().create_ep(id, where, pd, attributes);
}

SOFTDPU_INTERPOSE void rdma_destroy_ep(rdma_cm_id* id) { manager().destroy_ep(id); }

SOFTDPU_INTERPOSE int rdma_get_request(rdma_cm_id* listener, rdma_cm_id** request) {
  return manager().get_request(listener, request);
}

SOFTDPU_INTERPOSE int rdma_join_multicast(rdma_cm_id* id, sockaddr* group, void* context) {
  return manager().join_multicast(id, group, context);
}

SOFTDPU_INTERPOSE int rdma_leave_multicast(rdma_cm_id* id, sockaddr* group) {
  return manager().leave_multicast(id, group);
}

SOFTDPU_INTERPOSE int rdma_join_multicast_ex(rdma_cm_id* id, rdma_cm_join_mc_attr_ex* attributes,
                                             void* context) {
  return manager().join_multicast_ex(id, attributes, context);
}

// librdmacm's sockets would look inside our ids. With none made, its other r* calls are harmless.
SOFTDPU_INTERPOSE int rsocket(int, int, int) { return fail(EOPNOTSUPP, -1); }

}  // namespace softdpu::verbs::preload
