/* SPDX-License-Identifier: Apache-2.0 */
/* Starts EAL with its arguments, and prints the CPUs on which each lcore may run. */

#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>

#include <rte_eal.h>
#include <rte_launch.h>
#include <rte_lcore.h>

static int print_cpus(void* unused) {
  (void)unused;
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return -1;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) printf("lcore %u on CPU %d\n", rte_lcore_id(), cpu);
  }
  return 0;
}

int main(int argc, char** argv) {
  if (rte_eal_init(argc, argv) < 0) {
    puts("EAL did not start");
    return 1;
  }
  rte_eal_mp_remote_launch(print_cpus, NULL, CALL_MAIN);
  rte_eal_mp_wait_lcore();
  return rte_eal_cleanup();
}
