// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule port_is_free{"port.taken", DOCA_ERROR_ALREADY_EXIST,
                                   "programs share a port only in different operation states; use "
                                   "another state, device or --node"};
inline constexpr Rule queue_id_is_free{"port.queue-id", DOCA_ERROR_IN_USE,
                                       "each receive queue of a device, DPDK's included, needs an "
                                       "id of its own, and so does each send queue"};

}  // namespace softdpu::rules
