// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

#include <string>

#include "profile/profile.hpp"
#include "verbs/link_rate.hpp"

/// The one port that each software device has, and its GIDs.
namespace softdpu::verbs::device {

inline constexpr uint8_t only_port = 1;
inline constexpr LinkRate port_rate{.width = 2, .speed = 64};  // four lanes of 50 Gb/s
inline constexpr ibv_rate path_rate = IBV_RATE_200_GBPS;
inline constexpr uint32_t port_capabilities = IBV_PORT_CM_SUP | IBV_PORT_IP_BASED_GIDS;
inline constexpr int gid_table_length = 8;  // as on a card, the last entries are empty

/// The table has each address twice: for RoCE v1, and then for v2.
inline bool is_roce_v2_gid(uint32_t index) { return index % 2 == 1; }

bool is_gid_of(const DeviceInfo& device, const Gid& gid);
std::string gid_text(const Gid& gid);

/// Refuses a path that does not leave from one of the port's GIDs.
void check_path(const ibv_ah_attr& path);

}  // namespace softdpu::verbs::device
