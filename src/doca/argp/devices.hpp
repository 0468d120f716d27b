// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_argp.h>

#include <functional>

#include "doca/argp/request.hpp"

namespace softdpu::argp {

/// How a device that a flag names gets opened.
struct DeviceOpener {
  doca_argp_dev_open_cb_t callback = nullptr;  // null for doca_dev_open()
  void* context = nullptr;
};

/// Opens what a DEVICE or DEVICE_REP flag names, and gives its context to `deliver`, which then
/// owns it. A range of representors is delivered one by one.
Status open_devices(const Step& step, const DeviceOpener& opener,
                    const std::function<Status(void* context)>& deliver);

}  // namespace softdpu::argp
