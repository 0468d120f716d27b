// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <rdma/rdma_cma.h>
#include <rdma/rdma_verbs.h>

#include <memory>

/// The connection manager's half of the seam that provider.hpp describes.
///
/// A system CM wants an id's QP on `id->verbs`, the context that it opened for the address's
/// device. Ours takes a QP of any of our devices with any id. Both take a QP that the caller moves
/// itself: init_qp_attr(), `qp_num` in the parameters, and establish() after CONNECT_RESPONSE.
namespace softdpu::verbs {

// clang-format off
#define SOFTDPU_CM_FUNCTIONS(X) \
  X(create_event_channel) X(destroy_event_channel) X(get_cm_event) X(ack_cm_event) X(event_str) \
  X(create_id) X(destroy_id) X(migrate_id) X(set_option) X(get_src_port) X(get_dst_port) \
  X(get_devices) X(free_devices) X(getaddrinfo) X(freeaddrinfo) \
  X(bind_addr) X(resolve_addr) X(resolve_route) X(listen) \
  X(connect) X(accept) X(reject) X(establish) X(notify) X(disconnect) \
  X(create_qp) X(create_qp_ex) X(destroy_qp) X(init_qp_attr) \
  X(create_srq) X(create_srq_ex) X(destroy_srq) \
  X(create_ep) X(destroy_ep) X(get_request) \
  X(reject_ece) X(set_local_ece) X(get_remote_ece) \
  X(join_multicast) X(join_multicast_ex) X(leave_multicast)
// clang-format on

/// librdmacm's functions, without their rdma_ prefix.
struct Cm {
#define SOFTDPU_DECLARE(name) decltype(&::rdma_##name) name;
  SOFTDPU_CM_FUNCTIONS(SOFTDPU_DECLARE)
#undef SOFTDPU_DECLARE
};

/// The connection manager that goes with verbs(). Throws if it cannot be loaded.
const Cm& cm();

const Cm& software_cm();

/// Whether an id that the program gives us is on a device of verbs(), and so was made by cm().
bool is_on_providers_device(const rdma_cm_id& id);

/// Owns an object of this process's connection manager. Releasing an event acknowledges it, which
/// destroying or migrating its id waits for. An id's QP is not the id's to destroy.
struct CmRelease {
  void operator()(rdma_event_channel* channel) const { cm().destroy_event_channel(channel); }
  void operator()(rdma_cm_id* id) const { cm().destroy_id(id); }
  void operator()(rdma_cm_event* event) const { cm().ack_cm_event(event); }
  void operator()(rdma_addrinfo* list) const { cm().freeaddrinfo(list); }
};
template <class Object>
using CmOwned = std::unique_ptr<Object, CmRelease>;

}  // namespace softdpu::verbs
