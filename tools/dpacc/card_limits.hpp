// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <vector>

#include "dpacc/assembly.hpp"

namespace softdpu::dpacc {

/// Warns of what the app's sources do that a card cannot, but for the rules in `allowed`.
void warn_of_card_limits(const std::vector<Assembly>& sources, const Words& allowed);

}  // namespace softdpu::dpacc
