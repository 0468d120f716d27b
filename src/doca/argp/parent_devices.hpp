// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_dev.h>

namespace softdpu::argp {

/// For a device that was opened only as a representor's parent. Some programs never close it, and
/// others close it after the representor. So it stays open, and is closed at exit if it still is.
void close_at_exit(doca_dev* parent);

}  // namespace softdpu::argp
