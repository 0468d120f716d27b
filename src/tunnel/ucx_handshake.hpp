// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "tunnel/carrier.hpp"
#include "tunnel/conversation.hpp"

namespace softdpu::tunnel {

/// Connects UCX to the far side, which makes the same call. It turns to TCP if both machines have
/// RDMA devices that do not reach each other. Throws with the cause if there can be no link.
std::unique_ptr<Carrier> connect_ucx(const Socket& socket, Conversation& conversation);

}  // namespace softdpu::tunnel
