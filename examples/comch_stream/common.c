/* SPDX-License-Identifier: Apache-2.0 */
#include "common.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void fail(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("comch_stream: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  exit(EXIT_FAILURE);
}

void require_success(doca_error_t result, const char* call) {
  if (result != DOCA_SUCCESS) fail("%s gave %s", call, doca_error_get_name(result));
}

void tally_add(struct tally* tally, const void* bytes, size_t length) {
  const uint8_t* next = bytes;
  for (size_t i = 0; i < length; ++i) {
    tally->checksum = (tally->checksum + next[i] + 1) * 0x9e3779b97f4a7c15;
    tally->checksum ^= tally->checksum >> 32;
  }
  tally->done += length;

  /* A terminal gets one line that is redrawn; a log gets a line for each quarter. */
  static const char bar[] = "########################################";
  const int width = sizeof bar - 1;
  const bool terminal = isatty(STDOUT_FILENO);
  const int percent = tally->size != 0 ? (int)(tally->done * 100 / tally->size) : 100;
  const int step = terminal ? 1 : 25;
  if (percent / step == tally->percent_shown / step) return;
  tally->percent_shown = percent;
  printf("[%-*.*s] %3d%% of %.1f MiB%c", width, percent * width / 100, bar, percent,
         (double)tally->size / (1 << 20), terminal && percent < 100 ? '\r' : '\n');
  fflush(stdout);
}

void chunks_create(struct chunks* chunks, struct doca_dev* dev) {
  const size_t size = (size_t)CHUNK_SIZE * CHUNKS_IN_FLIGHT;
  chunks->memory = malloc(size);
  if (!chunks->memory) fail("out of memory");
  MUST(doca_mmap_create(&chunks->mmap));
  MUST(doca_mmap_add_dev(chunks->mmap, dev));
  MUST(doca_mmap_set_permissions(chunks->mmap, DOCA_ACCESS_FLAG_PCI_READ_WRITE));
  MUST(doca_mmap_set_memrange(chunks->mmap, chunks->memory, size));
  MUST(doca_mmap_start(chunks->mmap));
  MUST(doca_buf_inventory_create(CHUNKS_IN_FLIGHT, &chunks->inventory));
  MUST(doca_buf_inventory_start(chunks->inventory));
  for (size_t i = 0; i < CHUNKS_IN_FLIGHT; ++i) {
    MUST(doca_buf_inventory_buf_get_by_addr(chunks->inventory, chunks->mmap,
                                            chunks->memory + i * CHUNK_SIZE, CHUNK_SIZE,
                                            &chunks->bufs[i]));
  }
}

void chunks_destroy(struct chunks* chunks) {
  for (size_t i = 0; i < CHUNKS_IN_FLIGHT; ++i) MUST(doca_buf_dec_refcount(chunks->bufs[i], NULL));
  MUST(doca_buf_inventory_destroy(chunks->inventory));
  MUST(doca_mmap_destroy(chunks->mmap));
  free(chunks->memory);
}

struct doca_dev* open_device(doca_error_t (*is_suitable)(const struct doca_devinfo*)) {
  struct doca_devinfo** list = NULL;
  struct doca_dev* dev = NULL;
  uint32_t count = 0;
  MUST(doca_devinfo_create_list(&list, &count));
  for (uint32_t i = 0; i < count && !dev; ++i) {
    if (is_suitable(list[i]) == DOCA_SUCCESS) MUST(doca_dev_open(list[i], &dev));
  }
  MUST(doca_devinfo_destroy_list(list));
  return dev;
}

void progress_or_sleep(struct doca_pe* pe) {
  if (doca_pe_progress(pe)) return;
  struct pollfd handle = {.events = POLLIN};
  MUST(doca_pe_get_notification_handle(pe, &handle.fd));
  MUST(doca_pe_request_notification(pe));
  if (poll(&handle, 1, -1) < 0 && errno != EINTR) fail("cannot poll: %s", strerror(errno));
  MUST(doca_pe_clear_notification(pe, handle.fd));
}

enum doca_ctx_states state_of(const struct doca_ctx* ctx) {
  enum doca_ctx_states state = DOCA_CTX_STATE_IDLE;
  MUST(doca_ctx_get_state(ctx, &state));
  return state;
}

void stop_context(struct doca_ctx* ctx, struct doca_pe* pe) {
  const doca_error_t result = doca_ctx_stop(ctx);
  if (result != DOCA_ERROR_IN_PROGRESS) require_success(result, "doca_ctx_stop");
  while (state_of(ctx) != DOCA_CTX_STATE_IDLE) progress_or_sleep(pe);
}

void free_note_task(struct doca_comch_task_send* task, union doca_data task_data,
                    union doca_data ctx_data) {
  (void)task_data;
  (void)ctx_data;
  doca_task_free(doca_comch_task_send_as_task(task));
}
