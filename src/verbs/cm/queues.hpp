// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "verbs/cm/id.hpp"

/// The verbs objects that the connection manager makes for an id, and keeps in its public fields
/// for the helpers of <rdma/rdma_verbs.h>. Functions return 0 or an errno value.
namespace softdpu::verbs::rdmacm {

/// Fills in the protection domain, completion queues and SRQ that `attributes` leaves out.
int create_qp(Id& id, ibv_qp_init_attr_ex& attributes);
int create_qp(Id& id, ibv_pd* pd, ibv_qp_init_attr& attributes);
void destroy_qp(Id& id);

int create_srq(Id& id, ibv_pd* pd, ibv_srq_init_attr& attributes);
int create_srq(Id& id, ibv_srq_init_attr_ex& attributes);
void destroy_srq(Id& id);

}  // namespace softdpu::verbs::rdmacm
