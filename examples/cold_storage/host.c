/* SPDX-License-Identifier: Apache-2.0 */
/* The host's half: it exports the file, and only waits. */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common.h"

/* Gives the file's bytes, with as many zeros behind them. */
static char* read_with_room(const char* path, size_t* size) {
  FILE* file = fopen(path, "rb");
  struct stat facts;
  if (!file || fstat(fileno(file), &facts) != 0) fail("cannot open %s: %s", path, strerror(errno));
  if (!S_ISREG(facts.st_mode) || facts.st_size == 0) fail("%s is empty, or is not a file", path);
  *size = facts.st_size;
  char* memory = calloc(2, *size);
  if (!memory) fail("there is no memory for two copies of %s", path);
  if (fread(memory, 1, *size, file) != *size) fail("cannot read all of %s", path);
  fclose(file);
  return memory;
}

int run_host(int peer, const char* path, const char* copy_path) {
  size_t size;
  char* memory = read_with_room(path, &size);
  struct doca_dev* dev = open_first_device();
  struct doca_mmap* mmap = start_mmap(dev, memory, 2 * size, DOCA_ACCESS_FLAG_PCI_READ_WRITE);
  const void* export;
  size_t export_size;
  MUST(doca_mmap_export_pci(mmap, dev, &export, &export_size));

  char done;
  if (write(peer, export, export_size) < 0 || read(peer, &done, 1) != 1)
    fail("the DPU side has ended");
  MUST(doca_mmap_destroy(mmap));
  MUST(doca_dev_close(dev));

  if (memcmp(memory, memory + size, size) != 0) fail("the copy differs from the file");
  FILE* copy = fopen(copy_path, "wb");
  if (!copy || fwrite(memory + size, 1, size, copy) != size || fclose(copy) != 0)
    fail("cannot write %s: %s", copy_path, strerror(errno));
  printf("all %zu bytes came back\n", size);
  free(memory);
  return EXIT_SUCCESS;
}
