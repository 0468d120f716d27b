/* SPDX-License-Identifier: Apache-2.0 */
/* Sends four records to a journal by DMA, through one staging buffer, and prints the journal.
 * It has a bug, which docs/debugging/tutorial.md finds and -DFIXED mends. */
#include "copier.h"

enum { RECORD_COUNT = 4, RECORD_SIZE = 16 };

static const char* const records[RECORD_COUNT] = {"begin", "debit", "credit", "commit"};

static struct {
  char staging[RECORD_SIZE];
  char journal[RECORD_COUNT][RECORD_SIZE];
} memory;

static void on_end(struct doca_dma_task_memcpy* copy, union doca_data task_data,
                   union doca_data ctx_data) {
  (void)task_data, (void)ctx_data;
  CHECK(doca_task_get_status(doca_dma_task_memcpy_as_task(copy)));
  free_copy(copy);
}

int main(void) {
  struct copier copier;
  copier_start(&copier, &memory, sizeof memory, on_end, on_end);

  for (int i = 0; i < RECORD_COUNT; i++) {
    snprintf(memory.staging, RECORD_SIZE, "%s", records[i]);
    CHECK(doca_task_submit(new_copy(&copier, memory.journal[i], memory.staging, RECORD_SIZE)));
#ifdef FIXED
    copier_wait(&copier);
#endif
  }
  copier_wait(&copier);
  copier_stop(&copier);

  printf("journal:");
  for (int i = 0; i < RECORD_COUNT; i++) printf(" %s", memory.journal[i]);
  printf("\n");
  return EXIT_SUCCESS;
}
