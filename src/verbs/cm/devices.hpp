// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

#include <memory>

#include "verbs/device/port.hpp"

namespace softdpu::verbs::rdmacm {

using device::only_port;

/// A device as the connection manager holds it: every id on it shares the context and, unless the
/// program brings its own, the protection domain. They last as long as the process.
struct SharedDevice {
  ibv_context* context;
  ibv_pd* pd;
  ibv_mtu mtu;
  uint8_t max_responder_resources;
  uint8_t max_initiator_depth;
};

/// Opens the visible device at `index`, the first time. Throws if there is none.
SharedDevice shared_device(size_t index);

/// The contexts of them all, and then a null. Stores how many there are, unless `count` is null.
std::unique_ptr<ibv_context*[]> list_shared_devices(int* count);

}  // namespace softdpu::verbs::rdmacm
