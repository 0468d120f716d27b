// SPDX-License-Identifier: Apache-2.0
#include "doca/core/device/capability.hpp"
#include "profile/card.hpp"

namespace softdpu::core {

doca_error_t cap::supported(Call function, const doca_devinfo* devinfo, bool yes) {
  return api::call(
      function,
      [yes](const DevInfo&) { return Status(yes ? DOCA_SUCCESS : DOCA_ERROR_NOT_SUPPORTED); },
      devinfo);
}

doca_error_t cap::supported(Call function, const doca_devinfo* devinfo, Card card) {
  const auto ask = [card](const DevInfo&) {
    return Status(offers_features_of(card) ? DOCA_SUCCESS : DOCA_ERROR_NOT_SUPPORTED);
  };
  return api::call(function, ask, devinfo);
}

}  // namespace softdpu::core
