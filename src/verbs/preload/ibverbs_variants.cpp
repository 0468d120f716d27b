// The libibverbs functions that are another form of one of the device's.

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "verbs/preload/forwarding.hpp"

// <infiniband/verbs.h> hides these exports behind macros.
#undef ibv_query_port
#undef ibv_reg_mr
#undef ibv_reg_mr_iova

namespace softdpu::verbs::preload {
namespace {

int query_port(ibv_context* context, uint32_t port, ibv_port_attr& attributes) {
  if (port > UINT8_MAX) return EINVAL;
  return software().query_port(context, static_cast<uint8_t>(port), &attributes);
}

}  // namespace

// Programs built with old headers pass a struct that ends before port_cap_flags2.
SOFTDPU_INTERPOSE int ibv_query_port(ibv_context* context, uint8_t port,
                                     _compat_ibv_port_attr* attributes) {
  ibv_port_attr whole{};
  const int error = query_port(context, port, whole);
  if (error == 0) std::memcpy(attributes, &whole, offsetof(ibv_port_attr, port_cap_flags2));
  return error;
}

SOFTDPU_INTERPOSE ibv_mr* ibv_reg_mr_iova(ibv_pd* pd, void* address, size_t length, uint64_t iova,
                                          int access) {
  return software().reg_mr_iova2(pd, address, length, iova, static_cast<unsigned>(access));
}

SOFTDPU_INTERPOSE ibv_mr* ibv_reg_mr(ibv_pd* pd, void* address, size_t length, int access) {
  return ibv_reg_mr_iova(pd, address, length, reinterpret_cast<uintptr_t>(address), access);
}

SOFTDPU_INTERPOSE int ibv_get_device_index(ibv_device* device) {
  int count = 0;
  ibv_device** const list = software().get_device_list(&count);
  if (!list) return -1;
  const auto index = static_cast<int>(std::find(list, list + count, device) - list);
  software().free_device_list(list);
  return index < count ? index : -1;
}

SOFTDPU_INTERPOSE int ibv_get_pkey_index(ibv_context* context, uint8_t port, __be16 pkey) {
  __be16 entry = 0;
  for (int index = 0; software().query_pkey(context, port, index, &entry) == 0; ++index) {
    if (entry == pkey) return index;
  }
  return fail(ENOENT, -1);
}

SOFTDPU_INTERPOSE int _ibv_query_gid_ex(ibv_context* context, uint32_t port, uint32_t index,
                                        ibv_gid_entry* entry, uint32_t flags, size_t entry_size) {
  if (flags != 0 || entry_size < sizeof *entry || port > UINT8_MAX) return EINVAL;
  ibv_gid gid{};
  if (software().query_gid(context, static_cast<uint8_t>(port), static_cast<int>(index), &gid)) {
    return EINVAL;
  }
  constexpr uint32_t loopback_interface = 1;  // in every network namespace
  *entry = {gid, index, port, IBV_GID_TYPE_ROCE_V2, loopback_interface};
  return 0;
}

SOFTDPU_INTERPOSE ssize_t _ibv_query_gid_table(ibv_context* context, ibv_gid_entry* entries,
                                               size_t room, uint32_t flags, size_t entry_size) {
  constexpr uint32_t only_port = 1;
  ibv_port_attr port{};
  if (const int error = query_port(context, only_port, port)) return -error;
  if (room < static_cast<size_t>(port.gid_tbl_len)) return -EINVAL;
  for (int index = 0; index < port.gid_tbl_len; ++index) {
    auto* entry =
        reinterpret_cast<ibv_gid_entry*>(reinterpret_cast<char*>(entries) + index * entry_size);
    if (const int error = _ibv_query_gid_ex(context, only_port, index, entry, flags, entry_size)) {
      return -error;
    }
  }
  return port.gid_tbl_len;
}

// Private to rdma-core, whose ibv_devinfo imports it. It numbers the types as sysfs does.
SOFTDPU_INTERPOSE int ibv_query_gid_type(ibv_context* context, uint8_t port, unsigned index,
                                         int* type) {
  constexpr int roce_v2 = 1;
  ibv_gid_entry entry{};
  if (const int error = ibv_query_gid_ex(context, port, index, &entry, 0)) return fail(error, -1);
  *type = roce_v2;
  return 0;
}

// Only the last bytes of a write are sure to land last.
SOFTDPU_INTERPOSE int ibv_query_qp_data_in_order(ibv_qp*, ibv_wr_opcode, uint32_t) { return 0; }

// No page is pinned, so fork() needs no preparation.
SOFTDPU_INTERPOSE int ibv_fork_init() { return 0; }
SOFTDPU_INTERPOSE ibv_fork_status ibv_is_fork_initialized() { return IBV_FORK_UNNEEDED; }

}  // namespace softdpu::verbs::preload
