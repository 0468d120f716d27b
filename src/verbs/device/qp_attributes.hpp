// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

namespace softdpu::verbs::device {

/// The attributes that an ibv_modify_qp() call asks for, its new state among them.
/// Refuses a step that a queue pair of that type on RoCE cannot take.
ibv_qp_attr modified(ibv_qp_type type, const ibv_qp_attr& current, const ibv_qp_attr& wanted,
                     int mask);

const char* state_name(ibv_qp_state state);
const char* type_name(ibv_qp_type type);

}  // namespace softdpu::verbs::device
