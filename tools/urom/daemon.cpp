// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/programs.hpp"
#include "help/introduction.hpp"

constexpr const char* about =
    R"(UROM's service on the DPU side: finds plugins, and runs workers for the fabric's hosts.
UROM_PLUGIN_PATH lists the plugins' folders, separated by semicolons.

Example:
  UROM_PLUGIN_PATH=build/plugins softdpu run --side dpu -- doca_urom_daemon)";

int main(int argc, char** argv) {
  softdpu::help::introduce("doca_urom_daemon", about, argc, argv);
  return softdpu_urom_daemon_main(argc, argv);
}
