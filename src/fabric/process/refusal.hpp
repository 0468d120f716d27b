// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "base/api/status.hpp"
#include "fabric/process/address.hpp"

namespace softdpu::fabric {

/// For a channel that ended without being accepted: why the living process at `address` could not
/// take it, if it lacked a resource or is of another version. Success if that was not the cause.
Status refusal_by(Address address);

}  // namespace softdpu::fabric
