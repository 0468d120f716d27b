// SPDX-License-Identifier: Apache-2.0
// libmlx5's functions that take one of our objects. Its others take what only these could make.

#include "verbs/preload/forwarding.hpp"

namespace softdpu::verbs::preload {
namespace {

template <class Result>
Result refuse_vendor_call(const char* function, Result result) {
  softdpu_verbs_tables()->refuse_vendor_call(function);
  return fail(EOPNOTSUPP, result);
}

}  // namespace

// Asking is how a program avoids the rest, and is no mistake.
SOFTDPU_INTERPOSE bool mlx5dv_is_supported() { return false; }
SOFTDPU_INTERPOSE int mlx5dv_query_device() { return fail(EOPNOTSUPP, EOPNOTSUPP); }
SOFTDPU_INTERPOSE int _mlx5dv_query_port() { return fail(EOPNOTSUPP, EOPNOTSUPP); }
SOFTDPU_INTERPOSE int mlx5dv_get_data_direct_sysfs_path() { return fail(EOPNOTSUPP, EOPNOTSUPP); }

// UCX asks in this way.
SOFTDPU_INTERPOSE void* mlx5dv_open_device() {
  softdpu_verbs_tables()->refuse_vendor_device(__func__);
  return fail(EOPNOTSUPP, nullptr);
}

// clang-format off
#define SOFTDPU_MLX5DV_OBJECTS(X) \
  X(create_cq) X(create_qp) X(create_wq) X(create_mkey) X(qp_ex_from_ibv_qp_ex) X(alloc_dm) \
  X(alloc_var) X(create_flow_matcher) X(create_steering_anchor) X(create_flow_action_esp) \
  X(create_flow_action_modify_header) X(create_flow_action_packet_reformat) \
  X(crypto_login_create) X(dek_create) X(pp_alloc) X(reg_dmabuf_mr) \
  X(sched_node_create) X(sched_leaf_create) X(devx_obj_create) X(devx_umem_reg) \
  X(devx_umem_reg_ex) X(devx_alloc_uar) X(devx_alloc_msi_vector) X(devx_create_cmd_comp) \
  X(devx_create_event_channel) X(devx_create_eq) X(dr_domain_create) \
  X(dr_action_create_dest_ibv_qp) \
  X(devx_obj_import) X(devx_umem_import) X(var_import)
#define SOFTDPU_MLX5DV_STATUSES(X) \
  X(init_obj) X(set_context_attr) X(get_clock_info) X(map_ah_to_qp) X(crypto_login) \
  X(crypto_login_query_state) X(crypto_logout) X(query_qp_lag_port) X(modify_qp_lag_port) \
  X(modify_qp_udp_sport) X(modify_qp_sched_elem) X(dci_stream_id_reset) X(reserved_qpn_alloc) \
  X(reserved_qpn_dealloc) X(vfio_get_events_fd) X(vfio_process_events) X(devx_general_cmd) \
  X(devx_query_eqn) X(devx_cq_query) X(devx_cq_modify) X(devx_qp_query) X(devx_qp_modify) \
  X(devx_srq_query) X(devx_srq_modify)
// clang-format on

#define SOFTDPU_REFUSE_OBJECT(name) \
  SOFTDPU_INTERPOSE void* mlx5dv_##name() { return refuse_vendor_call(__func__, nullptr); }
#define SOFTDPU_REFUSE_STATUS(name) \
  SOFTDPU_INTERPOSE int mlx5dv_##name() { return refuse_vendor_call(__func__, EOPNOTSUPP); }
SOFTDPU_MLX5DV_OBJECTS(SOFTDPU_REFUSE_OBJECT)
SOFTDPU_MLX5DV_STATUSES(SOFTDPU_REFUSE_STATUS)

}  // namespace softdpu::verbs::preload
