// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "dpacc/options.hpp"

namespace softdpu::dpacc {

/// Writes the archive, or throws Error and leaves any earlier one as it was.
void build(const Options& options);

}  // namespace softdpu::dpacc
