// SPDX-License-Identifier: Apache-2.0
// What rdma-core has gained since release 44, up to 65. Programs bring their own copy of it, as
// conda's do, so these are defined whichever headers we are built with. Newer headers declare the
// same names with types that older ones lack.

#include <unistd.h>

#include <cstdlib>

#include "verbs/link_rate.hpp"
#include "verbs/preload/forwarding.hpp"

namespace softdpu::verbs::preload {

/// ibv_mr_init_attr, as far as we read it.
struct RegionWanted {
  enum : uint64_t { has_iova = 1 << 0, has_address = 1 << 1, has_buffer = 1 << 5 };
  size_t length;
  int access;
  uint64_t mask, iova;
  void* address;
};

SOFTDPU_INTERPOSE_RENAMED(ibv_mr*, ibv_reg_mr_ex, (ibv_pd * pd, const RegionWanted* wanted)) {
  if (wanted->mask & ~(wanted->has_iova | wanted->has_address | wanted->has_buffer))
    return fail(EOPNOTSUPP, nullptr);
  if (!(wanted->mask & wanted->has_address)) return fail(EINVAL, nullptr);
  const uint64_t iova =
      wanted->mask & wanted->has_iova ? wanted->iova : reinterpret_cast<uintptr_t>(wanted->address);
  return software().reg_mr_iova2(pd, wanted->address, wanted->length, iova, wanted->access);
}

// A buffer's handle is its address.

SOFTDPU_INTERPOSE_RENAMED(void*, ibv_alloc_buf, (ibv_pd*, size_t size, void** buffer)) {
  const int error = posix_memalign(buffer, getpagesize(), size);
  return error == 0 ? *buffer : fail(error, nullptr);
}

SOFTDPU_INTERPOSE_RENAMED(void, ibv_free_buf, (void* buffer)) { std::free(buffer); }

SOFTDPU_INTERPOSE_RENAMED(ibv_mr*, ibv_reg_buf_mr,
                          (ibv_pd * pd, void*, void* address, size_t length, int access)) {
  return software().reg_mr_iova2(pd, address, length, reinterpret_cast<uintptr_t>(address), access);
}

SOFTDPU_INTERPOSE_RENAMED(int, ibv_export_buf_dmabuf_fd, ()) { return fail(ENODATA, -1); }

SOFTDPU_INTERPOSE_RENAMED(int, ibv_query_port_speed,
                          (ibv_context * context, uint32_t port, uint64_t* speed)) {
  ibv_port_attr attributes{};
  if (port > UINT8_MAX) return EINVAL;
  if (const int error = software().query_port(context, port, &attributes)) return error;
  *speed = LinkRate{attributes.active_width, attributes.active_speed}.megabits() / 100;
  return 0;
}

// What the device does not offer.

SOFTDPU_INTERPOSE_RENAMED(void*, ibv_alloc_dmah, ()) { return fail(EOPNOTSUPP, nullptr); }
SOFTDPU_INTERPOSE_RENAMED(void*, ibv_create_comp_cntr, ()) { return fail(EOPNOTSUPP, nullptr); }
SOFTDPU_INTERPOSE_RENAMED(int, _ibv_query_comp_cntr_caps, ()) {
  return fail(EOPNOTSUPP, EOPNOTSUPP);
}
SOFTDPU_INTERPOSE_RENAMED(int, rdma_resolve_addrinfo, ()) { return fail(EOPNOTSUPP, -1); }
SOFTDPU_INTERPOSE_RENAMED(int, rdma_query_addrinfo, ()) { return fail(EOPNOTSUPP, -1); }
SOFTDPU_INTERPOSE_RENAMED(int, rdma_write_cm_event, ()) { return fail(EOPNOTSUPP, -1); }

}  // namespace softdpu::verbs::preload
