/* SPDX-License-Identifier: Apache-2.0 */
/* Loads a library by its bare name, which only this program's RUNPATH leads to. Then it lists the
 * RDMA devices through a function of its own that loads libibverbs on demand. */

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

void* ibv_get_device_list(int* count) {
  void* (*list)(int*) = NULL;
  *(void**)&list = dlsym(dlopen("libibverbs.so.1", RTLD_NOW), "ibv_get_device_list");
  return list(count);
}

int main(int argc, char** argv) {
  int count = 0;
  if (argc != 2 || !dlopen(argv[1], RTLD_NOW)) return 1;
  /* An unrelated call must leave the loader's error alone. */
  if (dlopen("libnone.so", RTLD_NOW) || access("/", F_OK) != 0 || !dlerror()) return 2;
  ibv_get_device_list(&count);
  printf("%d devices\n", count);
  return 0;
}
