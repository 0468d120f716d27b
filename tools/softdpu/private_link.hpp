// SPDX-License-Identifier: Apache-2.0
#pragma once

namespace softdpu::command {

/// Makes /opt/mellanox/doca lead to this install, for this process and its descendants alone. They
/// keep their user, and the rest of /opt. Call it before any thread starts. Throws, with the cause
/// and a way round it, where the kernel refuses.
void link_sdk_privately();

}  // namespace softdpu::command
