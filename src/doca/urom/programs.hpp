// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <doca_compat.h>

/// The whole of doca_urom_daemon and doca_urom_worker. They are in the library because a process
/// has one place on the fabric and one log, and plugins reach both through the library.
extern "C" {
DOCA_STABLE int softdpu_urom_daemon_main(int argc, char** argv);
DOCA_STABLE int softdpu_urom_worker_main(int argc, char** argv);
}
