// SPDX-License-Identifier: Apache-2.0
#include "verbs/system/system_provider.hpp"

#include <cstring>

#include "base/os/late_library.hpp"
#include "verbs/system/rules.hpp"

namespace softdpu::verbs {
namespace {

// librdmacm and the drivers import libibverbs' functions by name, so they would get our device.
void refuse_if_preloaded() {
  if (!is_preloaded()) return;
  throw Failure(
      misuse(rules::system_rdma_is_not_hidden,
             "SOFTDPU_RDMA is 'system', but libsoftdpu_verbs.so hides the system's devices"));
}

void require_a_device(const Verbs& table) {
  int count = 0;
  ibv_device** const list = table.get_device_list(&count);
  if (!list) {
    throw Failure(misuse(rules::system_rdma_has_device,
                         "the kernel's RDMA devices cannot be listed: {}", std::strerror(errno)));
  }
  table.free_device_list(list);
  if (count == 0) {
    throw Failure(misuse(rules::system_rdma_has_device, "this machine has no RDMA device"));
  }
}

// libibverbs gives every context this slot; the export of the same name fills an older struct.
int query_system_port(ibv_context* context, uint8_t port, ibv_port_attr* attributes) {
  return verbs_get_ctx(context)->query_port(context, port, attributes, sizeof *attributes);
}

Verbs load_verbs() {
  refuse_if_preloaded();
  const LateLibrary library("libibverbs.so.1", rules::system_rdma_is_installed);
  Verbs table{.query_port = query_system_port};
#define SOFTDPU_FIND(name) library.find("ibv_" #name, table.name);
  SOFTDPU_VERBS_FUNCTIONS(SOFTDPU_FIND)
#undef SOFTDPU_FIND
  require_a_device(table);
  return table;
}

Cm load_cm() {
  system_verbs();
  const LateLibrary library("librdmacm.so.1", rules::system_rdma_is_installed);
  Cm table{};
#define SOFTDPU_FIND(name) library.find("rdma_" #name, table.name);
  SOFTDPU_CM_FUNCTIONS(SOFTDPU_FIND)
#undef SOFTDPU_FIND
  return table;
}

}  // namespace

const Verbs& system_verbs() {
  static const Verbs table = load_verbs();
  return table;
}

const Cm& system_cm() {
  static const Cm table = load_cm();
  return table;
}

}  // namespace softdpu::verbs
