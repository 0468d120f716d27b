/* SPDX-License-Identifier: Apache-2.0 */
/* A DMA context that copies within one range of memory. There is no bug here. */
#pragma once

#include <doca_buf.h>
#include <doca_buf_inventory.h>
#include <doca_ctx.h>
#include <doca_dma.h>
#include <doca_mmap.h>
#include <doca_pe.h>
#include <unistd.h>

#include "common.h"

enum { MAX_COPIES = 8 };

struct copier {
  struct doca_dev* dev;
  struct doca_mmap* mmap;
  struct doca_buf_inventory* inventory;
  struct doca_pe* pe;
  struct doca_dma* dma;
};

static inline void copier_start(struct copier* copier, void* memory, size_t size,
                                doca_dma_task_memcpy_completion_cb_t on_success,
                                doca_dma_task_memcpy_completion_cb_t on_error) {
  copier->dev = open_device(doca_dma_cap_task_memcpy_is_supported);
  CHECK(doca_mmap_create(&copier->mmap));
  CHECK(doca_mmap_add_dev(copier->mmap, copier->dev));
  CHECK(doca_mmap_set_memrange(copier->mmap, memory, size));
  CHECK(doca_mmap_set_permissions(
      copier->mmap, DOCA_ACCESS_FLAG_LOCAL_READ_WRITE | DOCA_ACCESS_FLAG_PCI_READ_ONLY));
  CHECK(doca_mmap_start(copier->mmap));
  CHECK(doca_buf_inventory_create(2 * MAX_COPIES, &copier->inventory));
  CHECK(doca_buf_inventory_start(copier->inventory));
  CHECK(doca_pe_create(&copier->pe));
  CHECK(doca_dma_create(copier->dev, &copier->dma));
  CHECK(doca_dma_task_memcpy_set_conf(copier->dma, on_success, on_error, MAX_COPIES));
  CHECK(doca_pe_connect_ctx(copier->pe, doca_dma_as_ctx(copier->dma)));
  CHECK(doca_ctx_start(doca_dma_as_ctx(copier->dma)));
}

static inline struct doca_task* new_copy(struct copier* copier, void* to, void* from, size_t size) {
  struct doca_buf *source, *destination;
  struct doca_dma_task_memcpy* copy;
  const union doca_data unused = {0};

  CHECK(doca_buf_inventory_buf_get_by_data(copier->inventory, copier->mmap, from, size, &source));
  CHECK(
      doca_buf_inventory_buf_get_by_addr(copier->inventory, copier->mmap, to, size, &destination));
  CHECK(doca_dma_task_memcpy_alloc_init(copier->dma, source, destination, unused, &copy));
  return doca_dma_task_memcpy_as_task(copy);
}

/* Frees the task and its buffers. */
static inline void free_copy(struct doca_dma_task_memcpy* copy) {
  CHECK(doca_buf_dec_refcount((struct doca_buf*)doca_dma_task_memcpy_get_src(copy), NULL));
  CHECK(doca_buf_dec_refcount(doca_dma_task_memcpy_get_dst(copy), NULL));
  doca_task_free(doca_dma_task_memcpy_as_task(copy));
}

static inline void copier_poll(struct copier* copier) {
  if (!doca_pe_progress(copier->pe)) usleep(100);
}

/* Returns once no copy is in flight. */
static inline void copier_wait(struct copier* copier) {
  for (;;) {
    size_t in_flight;
    CHECK(doca_pe_get_num_inflight_tasks(copier->pe, &in_flight));
    if (in_flight == 0) return;
    copier_poll(copier);
  }
}

static inline void copier_stop(struct copier* copier) {
  struct doca_ctx* ctx = doca_dma_as_ctx(copier->dma);
  const doca_error_t result = doca_ctx_stop(ctx);
  if (result != DOCA_ERROR_IN_PROGRESS) check(result, "doca_ctx_stop");
  for (;;) {
    enum doca_ctx_states state;
    CHECK(doca_ctx_get_state(ctx, &state));
    if (state == DOCA_CTX_STATE_IDLE) break;
    copier_poll(copier);
  }
  CHECK(doca_dma_destroy(copier->dma));
  CHECK(doca_pe_destroy(copier->pe));
  CHECK(doca_buf_inventory_destroy(copier->inventory));
  CHECK(doca_mmap_destroy(copier->mmap));
  CHECK(doca_dev_close(copier->dev));
}
