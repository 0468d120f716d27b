// SPDX-License-Identifier: Apache-2.0
#include "verbs/provider.hpp"

#include <link.h>
#include <algorithm>

#include "base/api/settings.hpp"
#include "verbs/cm_provider.hpp"
#include "verbs/system/system_provider.hpp"

namespace softdpu::verbs {

const Verbs& verbs() { return settings().system_rdma ? system_verbs() : software_verbs(); }

const Cm& cm() { return settings().system_rdma ? system_cm() : software_cm(); }

bool is_preloaded() {
  // Not dlopen(): at exit, that runs the constructors of libraries that have been finalised.
  const auto is_ours = [](dl_phdr_info* module, size_t, void*) -> int {
    return std::string_view(module->dlpi_name).ends_with("libsoftdpu_verbs.so");
  };
  return dl_iterate_phdr(is_ours, nullptr) != 0;
}

bool is_on_providers_device(const rdma_cm_id& id) {
  int count = 0;
  const std::unique_ptr<ibv_device*, void (*)(ibv_device**)> devices(
      verbs().get_device_list(&count), verbs().free_device_list);
  return id.verbs && devices &&
         std::count(devices.get(), devices.get() + count, id.verbs->device) != 0;
}

}  // namespace softdpu::verbs
