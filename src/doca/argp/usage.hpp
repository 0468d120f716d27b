// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <string>

#include "doca/argp/grammar.hpp"

namespace softdpu::argp {

/// The help for one place in the tree of commands.
std::string usage_text(const Scope& scope, bool takes_dpdk_flags);

}  // namespace softdpu::argp
