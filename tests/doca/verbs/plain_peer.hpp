// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>

#include "support/peer.hpp"

/// Processes that know only rdma-core. Each swaps queue pair addresses with its parent, and meets
/// it once connected.
namespace softdpu::test {

inline constexpr size_t plain_size = 3000, plain_rounds = 40;

/// Gives an ibv_sge of its memory, and takes one of the parent's. When told, it checks that its own
/// holds pattern 1 and the parent's pattern 2, and writes pattern 3 over the parent's.
extern const Role plain_one_sided;
/// Sends messages of many sizes, and expects each to come back.
extern const Role plain_pinger;

}  // namespace softdpu::test
