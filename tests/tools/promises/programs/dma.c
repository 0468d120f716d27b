/* SPDX-License-Identifier: Apache-2.0 */
/* `dma export TEXT` shares two pages through the file `descriptor`, with TEXT in the first. It
 * makes no further DOCA call, and prints the second page at SIGTERM. `dma copy` prints the first
 * page, and writes it to the second in capitals. `dma repeat` copies a page of its own as
 * many times as each line of its input says. */

#include <ctype.h>
#include <signal.h>

#include <doca_buf.h>
#include <doca_buf_inventory.h>
#include <doca_ctx.h>
#include <doca_dma.h>
#include <doca_mmap.h>
#include <doca_pe.h>

#include "common.h"

enum { PAGE = 4096 };
static char memory[2 * PAGE];

static struct doca_mmap* register_memory(struct doca_dev* device, uint32_t permissions) {
  struct doca_mmap* map;
  CHECK(doca_mmap_create(&map));
  CHECK(doca_mmap_add_dev(map, device));
  CHECK(doca_mmap_set_permissions(map, permissions));
  CHECK(doca_mmap_set_memrange(map, memory, sizeof memory));
  CHECK(doca_mmap_start(map));
  return map;
}

static void export(const char* text) {
  sigset_t ending;
  sigemptyset(&ending);
  sigaddset(&ending, SIGTERM);
  sigprocmask(SIG_BLOCK, &ending, NULL);

  strncpy(memory, text, PAGE - 1);
  struct doca_dev* device = device_with("ens1f0np0");
  const void* descriptor;
  size_t length;
  CHECK(doca_mmap_export_pci(register_memory(device, DOCA_ACCESS_FLAG_PCI_READ_WRITE), device,
                             &descriptor, &length));
  FILE* file = fopen("descriptor", "w");
  if (!file || fwrite(descriptor, length, 1, file) != 1 || fclose(file) != 0) exit(EXIT_FAILURE);
  puts("exported");
  fflush(stdout);
  sigwait(&ending, &(int){0});
  printf("host has <%s>\n", memory + PAGE);
}

static void on_end(struct doca_dma_task_memcpy* task, union doca_data own, union doca_data shared) {
  (void)own, (void)shared;
  CHECK(doca_task_get_status(doca_dma_task_memcpy_as_task(task)));
}

static struct doca_pe* engine;
static struct doca_dma* dma;
static struct doca_buf_inventory* inventory;

static void copy_page(struct doca_mmap* from_map, char* from, struct doca_mmap* to_map, char* to) {
  struct doca_buf *source, *destination;
  struct doca_dma_task_memcpy* task;
  CHECK(doca_buf_inventory_buf_get_by_data(inventory, from_map, from, PAGE, &source));
  CHECK(doca_buf_inventory_buf_get_by_addr(inventory, to_map, to, PAGE, &destination));
  CHECK(doca_dma_task_memcpy_alloc_init(dma, source, destination, (union doca_data){0}, &task));
  CHECK(doca_task_submit(doca_dma_task_memcpy_as_task(task)));
  while (!doca_pe_progress(engine)) continue;
  doca_task_free(doca_dma_task_memcpy_as_task(task));
  CHECK(doca_buf_dec_refcount(source, NULL));
  CHECK(doca_buf_dec_refcount(destination, NULL));
}

static void start_dma(struct doca_dev* device) {
  CHECK(doca_buf_inventory_create(4, &inventory));
  CHECK(doca_buf_inventory_start(inventory));
  CHECK(doca_pe_create(&engine));
  CHECK(doca_dma_create(device, &dma));
  CHECK(doca_dma_task_memcpy_set_conf(dma, on_end, on_end, 2));
  CHECK(doca_pe_connect_ctx(engine, doca_dma_as_ctx(dma)));
  CHECK(doca_ctx_start(doca_dma_as_ctx(dma)));
}

static void copy(void) {
  char descriptor[512];
  FILE* file = fopen("descriptor", "r");
  const size_t length = file ? fread(descriptor, 1, sizeof descriptor, file) : 0;
  struct doca_dev* device = device_with("p0");
  struct doca_mmap *own = register_memory(device, DOCA_ACCESS_FLAG_LOCAL_READ_WRITE), *hosts;
  void* far;
  CHECK(doca_mmap_create_from_export(NULL, descriptor, length, device, &hosts));
  CHECK(doca_mmap_get_memrange(hosts, &far, &(size_t){0}));
  start_dma(device);

  copy_page(hosts, far, own, memory);
  printf("DPU has <%s>\n", memory);
  for (char* letter = memory; *letter; ++letter) *letter = (char)toupper(*letter);
  copy_page(own, memory, hosts, (char*)far + PAGE);
}

static void repeat(void) {
  struct doca_dev* device = device_with("p0");
  struct doca_mmap* own = register_memory(device, DOCA_ACCESS_FLAG_LOCAL_READ_WRITE);
  start_dma(device);
  for (int count; scanf("%d", &count) == 1; fflush(stdout)) {
    for (int i = 0; i < count; ++i) copy_page(own, memory, own, memory + PAGE);
    printf("copied %d\n", count);
  }
}

int main(int argc, char** argv) {
  if (argc == 3)
    export(argv[2]);
  else if (strcmp(argv[1], "repeat") == 0)
    repeat();
  else
    copy();
}
