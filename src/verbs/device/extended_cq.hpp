// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <infiniband/verbs.h>

namespace softdpu::verbs::device {

/// Makes a completion queue that can also be read with ibv_start_poll() and its siblings.
ibv_cq_ex* create_extended_cq(ibv_context* context, const ibv_cq_init_attr_ex& init);

}  // namespace softdpu::verbs::device
