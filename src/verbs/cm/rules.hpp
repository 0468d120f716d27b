// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"

namespace softdpu::rules {

inline constexpr Rule cm_address_is_local{
    "cm.address-not-local", DOCA_SUCCESS,
    "use an address that `softdpu devices` shows; another machine needs a tunnel or --system-rdma"};
inline constexpr Rule cm_events_are_acknowledged{
    "cm.event-not-acknowledged", DOCA_SUCCESS,
    "call rdma_ack_cm_event() on each of an id's events before destroying or migrating it"};

}  // namespace softdpu::rules
