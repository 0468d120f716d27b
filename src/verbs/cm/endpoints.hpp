// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "verbs/cm/id.hpp"

/// rdma_cm's short way from a host's name to a synchronous id.
namespace softdpu::verbs::rdmacm {

/// Returns what rdma_getaddrinfo() does: 0, an EAI_ code, or -1 with errno set.
int look_up(const char* node, const char* service, const rdma_addrinfo* hints,
            rdma_addrinfo*& result);
void release(rdma_addrinfo* looked_up);

/// Returns 0 or an errno value.
int create_endpoint(const rdma_addrinfo& where, ibv_pd* pd, ibv_qp_init_attr* attributes,
                    rdma_cm_id*& result);

}  // namespace softdpu::verbs::rdmacm
