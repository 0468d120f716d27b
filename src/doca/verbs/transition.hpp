// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

#include "doca/verbs/attributes.hpp"

namespace softdpu::doca_verbs {

/// All that doca_verbs_qp_modify() has set on a queue pair.
struct Connection {
  QpSettings settings;
  Path path;
};

/// One change of a queue pair: how it will be, and what to give ibv_modify_qp() for that.
struct Transition {
  /// Takes the fields of `wanted` that the DOCA_VERBS_QP_ATTR_* bits of `mask` name.
  static Result<Transition> plan(const Connection& now, const QpSettings& wanted, int mask);

  Connection next;
  ibv_qp_attr attributes{};
  int mask = IBV_QP_STATE;
};

doca_verbs_qp_state state_of(ibv_qp_state state);

}  // namespace softdpu::doca_verbs
