// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/core/engine/context.hpp"
#include "doca/dpa/completion.hpp"

namespace softdpu::comch {

/// The power of two that `wanted` becomes. It may be 1 to `most`; `what` is a plural.
Result<uint32_t> rounded_count(const char* what, uint32_t wanted, uint32_t most);

/// For an endpoint whose data path must be on a DPA: BAD_STATE unless it is.
Result<dpa::Home> home_of(const core::Context& endpoint);

/// INVALID_VALUE unless `completion` belongs to the base context that `endpoint` is on.
Status require_same_base(const core::Context& endpoint, const dpa::Completion& completion);

}  // namespace softdpu::comch
