// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "doca/urom/daemon/child.hpp"

namespace softdpu::urom {

/// The variable that lets a worker load these plugins, if one is built with AddressSanitizer, whose
/// runtime must be in a process from its start. Otherwise none.
Words sanitizer_preload(const Words& plugins);

}  // namespace softdpu::urom
