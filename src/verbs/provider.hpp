// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

#include <functional>
#include <memory>
#include <string>

#include "fabric/memory/remote_memory.hpp"

/// The seam. DOCA's libraries reach RDMA only through verbs() and the inline functions of
/// <infiniband/verbs.h>, so they run on our device or the system's alike.
namespace softdpu::verbs {

// clang-format off
#define SOFTDPU_VERBS_FUNCTIONS(X) \
  X(get_device_list) X(free_device_list) X(get_device_name) X(get_device_guid) \
  X(open_device) X(close_device) X(query_device) X(query_gid) X(query_pkey) \
  X(get_async_event) X(ack_async_event) \
  X(alloc_pd) X(dealloc_pd) X(reg_mr_iova2) X(dereg_mr) \
  X(create_comp_channel) X(destroy_comp_channel) \
  X(create_cq) X(resize_cq) X(destroy_cq) X(get_cq_event) X(ack_cq_events) \
  X(create_srq) X(modify_srq) X(query_srq) X(destroy_srq) \
  X(create_qp) X(modify_qp) X(query_qp) X(destroy_qp) \
  X(qp_to_qp_ex) X(rereg_mr) X(create_ah) X(init_ah_from_wc) X(destroy_ah) \
  X(attach_mcast) X(detach_mcast)
// clang-format on

/// libibverbs' functions, without their ibv_ prefix, and what verbs cannot say.
struct Verbs {
#define SOFTDPU_DECLARE(name) decltype(&::ibv_##name) name;
  SOFTDPU_VERBS_FUNCTIONS(SOFTDPU_DECLARE)
#undef SOFTDPU_DECLARE
  int (*query_port)(ibv_context* context, uint8_t port, ibv_port_attr* attributes);

  /// Registers memory and has `on_store` run after each remote write or atomic to it, on any
  /// thread. Null on a system device, whose waiters must poll.
  ibv_mr* (*reg_watched_mr)(ibv_pd* pd, void* address, size_t length, unsigned access,
                            std::function<void()> on_store);

  /// Registers memory that another process holds, at that process's addresses. Null on a system
  /// device.
  ibv_mr* (*reg_foreign_mr)(ibv_pd* pd, std::shared_ptr<fabric::RemoteMemory> memory,
                            uint64_t address, size_t length, unsigned access);

  /// The caller will report a queue pair's failures in its own terms, so the device must not.
  /// `on_stall` is told of a send that has waited long for a receive, on any thread, with the queue
  /// pair locked. Null on a system device.
  void (*take_qp_findings)(ibv_qp* qp, std::function<void(uint64_t wr_id)> on_stall);

  /// The caller counts the domain's regions against RLIMIT_MEMLOCK, so the device must not. Null on
  /// a system device.
  void (*leave_pd_to_library)(ibv_pd* pd);
  /// Why the peer refused an access, and what its key is for. Null on a system device.
  std::string (*explain_refusal)(ibv_qp* qp);
};

/// The device that this process uses, chosen at the first call. Throws if it cannot be loaded.
const Verbs& verbs();

const Verbs& software_verbs();

/// Whether libsoftdpu_verbs.so is loaded, which takes the program's own calls to our device.
bool is_preloaded();

/// Owns a verbs object of this process's provider.
struct Release {
  void operator()(ibv_context* context) const { verbs().close_device(context); }
  void operator()(ibv_pd* pd) const { verbs().dealloc_pd(pd); }
  void operator()(ibv_mr* mr) const { verbs().dereg_mr(mr); }
  void operator()(ibv_comp_channel* channel) const { verbs().destroy_comp_channel(channel); }
  void operator()(ibv_cq* cq) const { verbs().destroy_cq(cq); }
  void operator()(ibv_srq* srq) const { verbs().destroy_srq(srq); }
  void operator()(ibv_qp* qp) const { verbs().destroy_qp(qp); }
};
template <class Object>
using Owned = std::unique_ptr<Object, Release>;

}  // namespace softdpu::verbs
