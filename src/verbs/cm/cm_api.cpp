// SPDX-License-Identifier: Apache-2.0
// The software connection manager's entry points, with librdmacm's conventions.

#include <arpa/inet.h>

#include <cerrno>

#include "verbs/cm/endpoints.hpp"
#include "verbs/cm/queues.hpp"
#include "verbs/cm_provider.hpp"
#include "verbs/device/entry.hpp"

namespace softdpu::verbs::rdmacm {
namespace entry {
namespace {

/// Turns the errno value that `body` returns, or its exception, into -1 and errno.
template <class Body>
int call(const char* function, Body body) {
  return rdma_seterrno(device::entry::status(function, body));
}

template <class Body>
int call(const char* function, rdma_cm_id* id, Body body) {
  if (!id) return rdma_seterrno(EINVAL);
  return call(function, [&] { return body(device::own(Id::of(id), "rdma_cm id")); });
}

EventChannel* events_of(rdma_event_channel* channel) {
  return channel ? &device::own(*static_cast<EventChannel*>(channel), "event channel") : nullptr;
}

// Events.

rdma_event_channel* rdma_create_event_channel() {
  return device::entry::object(__func__, &EventChannel::open_for_program);
}

void rdma_destroy_event_channel(rdma_event_channel* channel) {
  if (channel) call(__func__, [&] { events_of(channel)->close_for_program(); });
}

int rdma_get_cm_event(rdma_event_channel* channel, rdma_cm_event** event) {
  return call(__func__, [&] {
    return channel && event ? Id::next_event(*events_of(channel), *event) : EINVAL;
  });
}

int rdma_ack_cm_event(rdma_cm_event* event) {
  if (event) Id::acknowledge(event);
  return rdma_seterrno(event ? 0 : EINVAL);
}

const char* rdma_event_str(rdma_cm_event_type type) { return event_name(type); }

// Ids.

int rdma_create_id(rdma_event_channel* channel, rdma_cm_id** id, void* context,
                   rdma_port_space space) {
  return call(__func__, [&] {
    if (space == RDMA_PS_IPOIB) return EOPNOTSUPP;
    if (!id || !qp_type_in(space)) return EINVAL;
    *id = std::make_unique<Id>(events_of(channel), context, space).release();
    return 0;
  });
}

int rdma_destroy_id(rdma_cm_id* handle) {
  return call(__func__, handle, [](Id& id) {
    const std::unique_ptr<Id> owned(&id);
    return 0;
  });
}

int rdma_migrate_id(rdma_cm_id* handle, rdma_event_channel* channel) {
  return call(__func__, handle, [&](Id& id) { return id.migrate(events_of(channel)); });
}

int rdma_set_option(rdma_cm_id* handle, int level, int name, void* value, size_t size) {
  return call(__func__, handle, [&](Id& id) {
    return value ? id.set_option(level, name, {static_cast<std::byte*>(value), size}) : EINVAL;
  });
}

__be16 rdma_get_src_port(rdma_cm_id* id) { return htons(Id::of(id).source_port()); }
__be16 rdma_get_dst_port(rdma_cm_id* id) { return htons(Id::of(id).destination_port()); }

// Devices and addresses.

ibv_context** rdma_get_devices(int* count) {
  if (count) *count = 0;
  return device::entry::object(__func__, [&] { return list_shared_devices(count).release(); });
}

void rdma_free_devices(ibv_context** list) { const std::unique_ptr<ibv_context*[]> owned(list); }

int rdma_getaddrinfo(const char* node, const char* service, const rdma_addrinfo* hints,
                     rdma_addrinfo** result) {
  int outcome = -1;
  call(__func__, [&] {
    if (result) outcome = look_up(node, service, hints, *result);
    return result ? 0 : EINVAL;
  });
  return outcome;
}

void rdma_freeaddrinfo(rdma_addrinfo* list) { release(list); }

int rdma_bind_addr(rdma_cm_id* handle, sockaddr* address) {
  return call(__func__, handle, [&](Id& id) { return address ? id.bind(*address) : EINVAL; });
}

int rdma_resolve_addr(rdma_cm_id* handle, sockaddr* from, sockaddr* to, int /*timeout_ms*/) {
  return call(__func__, handle,
              [&](Id& id) { return to ? id.resolve_address(from, *to) : EINVAL; });
}

int rdma_resolve_route(rdma_cm_id* handle, int /*timeout_ms*/) {
  return call(__func__, handle, [](Id& id) { return id.resolve_route(); });
}

// Linux has requests beyond the backlog sent again, so keeping them all looks the same.
int rdma_listen(rdma_cm_id* handle, int /*backlog*/) {
  return call(__func__, handle, [](Id& id) { return id.listen(); });
}

// Connections.

int rdma_connect(rdma_cm_id* handle, rdma_conn_param* parameters) {
  return call(__func__, handle, [&](Id& id) { return id.connect(parameters); });
}

int rdma_accept(rdma_cm_id* handle, rdma_conn_param* parameters) {
  return call(__func__, handle, [&](Id& id) { return id.accept(parameters); });
}

int rdma_reject(rdma_cm_id* handle, const void* data, uint8_t size) {
  return call(__func__, handle,
              [&](Id& id) { return id.reject(RejectReason::by_program, data, size); });
}

int rdma_reject_ece(rdma_cm_id* handle, const void* data, uint8_t size) {
  return call(__func__, handle,
              [&](Id& id) { return id.reject(RejectReason::vendor_option, data, size); });
}

int rdma_establish(rdma_cm_id* handle) {
  return call(__func__, handle, [](Id& id) { return id.establish(); });
}

int rdma_notify(rdma_cm_id* handle, ibv_event_type type) {
  return call(__func__, handle, [&](Id& id) { return id.notify(type); });
}

int rdma_disconnect(rdma_cm_id* handle) {
  return call(__func__, handle, [](Id& id) { return id.disconnect(); });
}

int rdma_set_local_ece(rdma_cm_id* handle, ibv_ece* ece) {
  return call(__func__, handle, [&](Id& id) { return ece ? id.set_local_ece(*ece) : EINVAL; });
}

int rdma_get_remote_ece(rdma_cm_id* handle, ibv_ece* ece) {
  return call(__func__, handle, [&](Id& id) { return ece ? id.get_remote_ece(*ece) : EINVAL; });
}

// Queues.

int rdma_create_qp(rdma_cm_id* handle, ibv_pd* pd, ibv_qp_init_attr* attributes) {
  return call(__func__, handle,
              [&](Id& id) { return attributes ? create_qp(id, pd, *attributes) : EINVAL; });
}

int rdma_create_qp_ex(rdma_cm_id* handle, ibv_qp_init_attr_ex* attributes) {
  return call(__func__, handle,
              [&](Id& id) { return attributes ? create_qp(id, *attributes) : EINVAL; });
}

void rdma_destroy_qp(rdma_cm_id* id) { call(__func__, id, destroy_qp); }

int rdma_init_qp_attr(rdma_cm_id* handle, ibv_qp_attr* attributes, int* mask) {
  return call(__func__, handle, [&](Id& id) {
    return attributes && mask ? id.qp_attributes(*attributes, *mask) : EINVAL;
  });
}

int rdma_create_srq(rdma_cm_id* handle, ibv_pd* pd, ibv_srq_init_attr* attributes) {
  return call(__func__, handle,
              [&](Id& id) { return attributes ? create_srq(id, pd, *attributes) : EINVAL; });
}

int rdma_create_srq_ex(rdma_cm_id* handle, ibv_srq_init_attr_ex* attributes) {
  return call(__func__, handle,
              [&](Id& id) { return attributes ? create_srq(id, *attributes) : EINVAL; });
}

void rdma_destroy_srq(rdma_cm_id* id) { call(__func__, id, destroy_srq); }

// Endpoints.

int rdma_create_ep(rdma_cm_id** id, rdma_addrinfo* where, ibv_pd* pd,
                   ibv_qp_init_attr* attributes) {
  return call(__func__,
              [&] { return id && where ? create_endpoint(*where, pd, attributes, *id) : EINVAL; });
}

void rdma_destroy_ep(rdma_cm_id* id) {
  if (id->qp) entry::rdma_destroy_qp(id);
  entry::rdma_destroy_srq(id);
  entry::rdma_destroy_id(id);
}

int rdma_get_request(rdma_cm_id* listener, rdma_cm_id** request) {
  return call(__func__, listener,
              [&](Id& id) { return request ? id.next_request(*request) : EINVAL; });
}

// Multicast.

int rdma_join_multicast(rdma_cm_id* handle, sockaddr* group, void* context) {
  return call(__func__, handle, [&](Id& id) {
    return group ? id.join(*group, Id::Membership::full, context) : EINVAL;
  });
}

int rdma_join_multicast_ex(rdma_cm_id* handle, rdma_cm_join_mc_attr_ex* wanted, void* context) {
  return call(__func__, handle, [&](Id& id) {
    constexpr uint32_t both = RDMA_CM_JOIN_MC_ATTR_ADDRESS | RDMA_CM_JOIN_MC_ATTR_JOIN_FLAGS;
    if (wanted && wanted->comp_mask > both) return ENOTSUP;
    if (!wanted || wanted->comp_mask != both || !wanted->addr ||
        wanted->join_flags >= RDMA_MC_JOIN_FLAG_RESERVED)
      return EINVAL;
    const bool is_full = wanted->join_flags == RDMA_MC_JOIN_FLAG_FULLMEMBER;
    return id.join(*wanted->addr, is_full ? Id::Membership::full : Id::Membership::send_only,
                   context);
  });
}

int rdma_leave_multicast(rdma_cm_id* handle, sockaddr* group) {
  return call(__func__, handle, [&](Id& id) { return group ? id.leave(*group) : EINVAL; });
}

}  // namespace
}  // namespace entry
}  // namespace softdpu::verbs::rdmacm

namespace softdpu::verbs {

const Cm& software_cm() {
#define SOFTDPU_ENTRY(name) .name = rdmacm::entry::rdma_##name,
  static constexpr Cm table{SOFTDPU_CM_FUNCTIONS(SOFTDPU_ENTRY)};
#undef SOFTDPU_ENTRY
  return table;
}

}  // namespace softdpu::verbs
