#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule port_is_free{
    "port.taken", DOCA_ERROR_ALREADY_EXIST,
    "one program at a time has a port; use another device, or another --node"};
inline constexpr Rule queue_id_is_free{"port.queue-id", DOCA_ERROR_IN_USE,
                                       "each receive queue of a device, DPDK's included, needs an "
                                       "id of its own, and so does each send queue"};

}  // namespace softdpu::rules
