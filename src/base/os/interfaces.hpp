// SPDX-License-Identifier: Apache-2.0
#pragma once

namespace softdpu {

/// Whether one of this machine's network interfaces has `address`: an in_addr for AF_INET, and an
/// in6_addr for AF_INET6. Throws if they cannot be listed.
bool an_interface_has(int family, const void* address);

}  // namespace softdpu
