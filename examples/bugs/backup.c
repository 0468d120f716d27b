/* SPDX-License-Identifier: Apache-2.0 */
/* Backs up four blocks by DMA, in memory that the DPU may read, and carries on if a copy fails.
 * It has a bug, which docs/debugging/tutorial.md finds and -DFIXED mends. */
#include "copier.h"

enum { BLOCK_COUNT = 4, BLOCK_SIZE = 512 };

static struct {
  char blocks[BLOCK_COUNT][BLOCK_SIZE];
  char backups[BLOCK_COUNT][BLOCK_SIZE];
} memory;

static int copied;

static void on_copied(struct doca_dma_task_memcpy* copy, union doca_data task_data,
                      union doca_data ctx_data) {
  (void)task_data, (void)ctx_data;
  copied++;
  free_copy(copy);
}

static void on_error(struct doca_dma_task_memcpy* copy, union doca_data task_data,
                     union doca_data ctx_data) {
  (void)task_data, (void)ctx_data;
  const doca_error_t status = doca_task_get_status(doca_dma_task_memcpy_as_task(copy));
  fprintf(stderr, "a copy failed: %s\n", doca_error_get_name(status));
#ifdef FIXED
  free_copy(copy);
#endif
}

int main(void) {
  struct copier copier;
  copier_start(&copier, &memory, sizeof memory, on_copied, on_error);

  const void* description; /* a whole service would send this to its DPU side */
  size_t description_size;
  CHECK(doca_mmap_export_pci(copier.mmap, copier.dev, &description, &description_size));

  for (int i = 0; i < BLOCK_COUNT; i++) {
    CHECK(doca_task_submit(new_copy(&copier, memory.backups[i], memory.blocks[i], BLOCK_SIZE)));
  }
  copier_wait(&copier);

  fprintf(stderr, "copied %d of %d blocks; stopping\n", copied, BLOCK_COUNT);
  copier_stop(&copier);
  fprintf(stderr, "stopped\n");
  return EXIT_SUCCESS;
}
