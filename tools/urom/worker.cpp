// SPDX-License-Identifier: Apache-2.0
#include "doca/urom/programs.hpp"
#include "help/introduction.hpp"

constexpr const char* about =
    R"(Runs UROM plugins. Only doca_urom_daemon starts it, under SOFTDPU_UROM_WRAPPER if that is set.

Example, which runs each doca_urom_worker under gdb:
  SOFTDPU_UROM_WRAPPER='gdb -ex run --args' softdpu run --side dpu -- doca_urom_daemon)";

int main(int argc, char** argv) {
  if (softdpu::help::introduce("doca_urom_worker", about, argc, argv)) return EXIT_SUCCESS;
  return softdpu_urom_worker_main(argc, argv);
}
