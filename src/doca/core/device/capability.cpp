#include "doca/core/device/capability.hpp"

namespace softdpu::core {

doca_error_t cap::supported(Call function, const doca_devinfo* devinfo, bool yes) {
  return api::call(
      function,
      [yes](const DevInfo&) { return Status(yes ? DOCA_SUCCESS : DOCA_ERROR_NOT_SUPPORTED); },
      devinfo);
}

}  // namespace softdpu::core
