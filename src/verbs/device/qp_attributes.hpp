#pragma once

#include <infiniband/verbs.h>

namespace softdpu::verbs::device {

/// The attributes that an ibv_modify_qp() call asks for, its new state among them.
/// Refuses a step that a reliable connection on RoCE cannot take.
ibv_qp_attr modified(const ibv_qp_attr& current, const ibv_qp_attr& wanted, int mask);

/// Refuses a path that does not leave from one of the port's GIDs.
void check_path(const ibv_ah_attr& path);

const char* state_name(ibv_qp_state state);

}  // namespace softdpu::verbs::device
