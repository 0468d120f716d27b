// SPDX-License-Identifier: Apache-2.0
// What the device does not offer. Each answers as rdma-core does for a driver that lacks it.

#include "verbs/preload/forwarding.hpp"

namespace softdpu::verbs::preload {
namespace {

std::nullptr_t no_object() { return fail(EOPNOTSUPP, nullptr); }
int refuse() { return fail(EOPNOTSUPP, EOPNOTSUPP); }

}  // namespace

// The devices have no neighbours to ask.

SOFTDPU_INTERPOSE int ibv_resolve_eth_l2_from_gid(ibv_context*, ibv_ah_attr*, uint8_t*, uint16_t*) {
  return fail(EOPNOTSUPP, -EOPNOTSUPP);
}

// Objects shared through the kernel. As none can be imported, there is none to give back.

SOFTDPU_INTERPOSE ibv_context* ibv_import_device(int) { return no_object(); }
SOFTDPU_INTERPOSE ibv_pd* ibv_import_pd(ibv_context*, uint32_t) { return no_object(); }
SOFTDPU_INTERPOSE ibv_mr* ibv_import_mr(ibv_pd*, uint32_t) { return no_object(); }
SOFTDPU_INTERPOSE ibv_dm* ibv_import_dm(ibv_context*, uint32_t) { return no_object(); }
SOFTDPU_INTERPOSE void ibv_unimport_pd(ibv_pd*) {}
SOFTDPU_INTERPOSE void ibv_unimport_mr(ibv_mr*) {}
SOFTDPU_INTERPOSE void ibv_unimport_dm(ibv_dm*) {}
SOFTDPU_INTERPOSE ibv_mr* ibv_reg_dmabuf_mr(ibv_pd*, uint64_t, size_t, uint64_t, int, int) {
  return no_object();
}

// Vendors' options.

SOFTDPU_INTERPOSE int ibv_query_ece(ibv_qp*, ibv_ece*) { return refuse(); }
SOFTDPU_INTERPOSE int ibv_set_ece(ibv_qp*, ibv_ece*) { return refuse(); }
SOFTDPU_INTERPOSE ibv_context* verbs_open_device(ibv_device*, void*) { return no_object(); }

}  // namespace softdpu::verbs::preload
