// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

#include <string>

#include "profile/profile.hpp"

namespace softdpu::verbs::device {

/// The attributes that an ibv_modify_qp() call asks for, its new state among them.
/// Refuses a step that a queue pair of that type on RoCE cannot take.
ibv_qp_attr modified(ibv_qp_type type, const ibv_qp_attr& current, const ibv_qp_attr& wanted,
                     int mask);

/// Refuses a path that does not leave from one of the port's GIDs.
void check_path(const ibv_ah_attr& path);

bool is_gid_of(const DeviceInfo& device, const Gid& gid);

const char* state_name(ibv_qp_state state);
const char* type_name(ibv_qp_type type);
std::string gid_text(const Gid& gid);

}  // namespace softdpu::verbs::device
