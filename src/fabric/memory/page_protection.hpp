// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <optional>

#include "base/util/address_range.hpp"

namespace softdpu::fabric {

/// Whether every page of the range is mapped. Touches none of them.
bool is_mapped(AddressRange range);

/// The first address in `range` that this process may not read, or with `writing` may not write.
/// Empty if there is none, or if there is no /proc to ask. It changes no byte; before Linux 6.11,
/// it faults in a range of up to 1 MiB.
std::optional<uint64_t> first_protected_address(AddressRange range, bool writing);

}  // namespace softdpu::fabric
