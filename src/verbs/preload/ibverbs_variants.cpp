// SPDX-License-Identifier: Apache-2.0
// The libibverbs functions that are another form of one of the device's.

#include <cstddef>
#include <cstring>

#include "verbs/device/port.hpp"
#include "verbs/preload/forwarding.hpp"

// <infiniband/verbs.h> hides these exports behind macros.
#undef ibv_query_port
#undef ibv_reg_mr
#undef ibv_reg_mr_iova

namespace softdpu::verbs::preload {

// Programs built with old headers pass a struct that ends before port_cap_flags2.
SOFTDPU_INTERPOSE int ibv_query_port(ibv_context* context, uint8_t port,
                                     _compat_ibv_port_attr* attributes) {
  return verbs_get_ctx(context)->query_port(context, port,
                                            reinterpret_cast<ibv_port_attr*>(attributes),
                                            offsetof(ibv_port_attr, port_cap_flags2));
}

SOFTDPU_INTERPOSE ibv_mr* ibv_reg_mr_iova(ibv_pd* pd, void* address, size_t length, uint64_t iova,
                                          int access) {
  return software().reg_mr_iova2(pd, address, length, iova, static_cast<unsigned>(access));
}

SOFTDPU_INTERPOSE ibv_mr* ibv_reg_mr(ibv_pd* pd, void* address, size_t length, int access) {
  return ibv_reg_mr_iova(pd, address, length, reinterpret_cast<uintptr_t>(address), access);
}

SOFTDPU_INTERPOSE ibv_ah* ibv_create_ah_from_wc(ibv_pd* pd, ibv_wc* completion, ibv_grh* grh,
                                                uint8_t port) {
  ibv_ah_attr path{};
  if (software().init_ah_from_wc(pd->context, port, completion, grh, &path) != 0) return nullptr;
  return software().create_ah(pd, &path);
}

// The index is the kernel's, for netlink, where any number would name another device or none.
SOFTDPU_INTERPOSE int ibv_get_device_index(ibv_device*) { return -1; }

SOFTDPU_INTERPOSE int ibv_get_pkey_index(ibv_context* context, uint8_t port, __be16 pkey) {
  __be16 only_one = 0;
  if (software().query_pkey(context, port, 0, &only_one) != 0) return -1;
  return pkey == only_one ? 0 : fail(ENOENT, -1);
}

SOFTDPU_INTERPOSE int _ibv_query_gid_ex(ibv_context* context, uint32_t port, uint32_t index,
                                        ibv_gid_entry* entry, uint32_t flags, size_t entry_size) {
  if (flags != 0 || entry_size < sizeof *entry || port > UINT8_MAX) return EINVAL;
  ibv_gid gid{};
  if (software().query_gid(context, static_cast<uint8_t>(port), static_cast<int>(index), &gid)) {
    return EINVAL;
  }
  if (gid.global.interface_id == 0) return ENODATA;
  const ibv_gid_type type =
      device::is_roce_v2_gid(index) ? IBV_GID_TYPE_ROCE_V2 : IBV_GID_TYPE_ROCE_V1;
  *entry = {gid, index, port, type, loopback_interface};
  return 0;
}

SOFTDPU_INTERPOSE ssize_t _ibv_query_gid_table(ibv_context* context, ibv_gid_entry* entries,
                                               size_t room, uint32_t flags, size_t entry_size) {
  if (flags != 0 || entry_size < sizeof *entries) return -EINVAL;
  ibv_gid_entry entry{};
  uint32_t count = 0;
  // The entries in use come first, and an empty one always follows them.
  for (; ibv_query_gid_ex(context, device::only_port, count, &entry, 0) == 0; ++count) {
    if (count == room) return -EINVAL;
    std::memcpy(reinterpret_cast<char*>(entries) + count * entry_size, &entry, sizeof entry);
  }
  return count;
}

// Private to rdma-core, whose ibv_devinfo imports it. It numbers the types as sysfs does.
SOFTDPU_INTERPOSE int ibv_query_gid_type(ibv_context* context, uint8_t port, unsigned index,
                                         int* type) {
  constexpr int roce_v2 = 1;
  ibv_gid_entry entry{};
  const int error = ibv_query_gid_ex(context, port, index, &entry, 0);
  if (error != 0 && error != ENODATA) return fail(error, -1);
  *type = error == 0 && entry.gid_type == IBV_GID_TYPE_ROCE_V2 ? roce_v2 : 0;
  return 0;
}

// Only the last bytes of a write are sure to land last.
SOFTDPU_INTERPOSE int ibv_query_qp_data_in_order(ibv_qp*, ibv_wr_opcode, uint32_t) { return 0; }

// No page is pinned, so fork() needs no preparation.
SOFTDPU_INTERPOSE int ibv_fork_init() { return 0; }
SOFTDPU_INTERPOSE ibv_fork_status ibv_is_fork_initialized() { return IBV_FORK_UNNEEDED; }

}  // namespace softdpu::verbs::preload
