/* SPDX-License-Identifier: Apache-2.0 */
/* What the sender and the receiver share: their messages, and some set-up. */
#ifndef COMCH_STREAM_COMMON_H_
#define COMCH_STREAM_COMMON_H_

#include <doca_buf.h>
#include <doca_buf_inventory.h>
#include <doca_comch.h>
#include <doca_ctx.h>
#include <doca_dev.h>
#include <doca_mmap.h>
#include <doca_pe.h>
#include <stdbool.h>

#define SERVICE_NAME "comch_stream"

enum { CHUNK_SIZE = 256 * 1024, CHUNKS_IN_FLIGHT = 16 };

/* The control messages. The file itself goes from a producer to a consumer. */
enum note_kind {
  NOTE_SIZE,     /* from the sender, before the file */
  NOTE_CHECKSUM, /* from the sender, after it */
  NOTE_VERDICT,  /* from the receiver: 1 if the checksums agree */
};

struct note {
  uint64_t kind;
  uint64_t value;
};

/* How much of the file has passed. */
struct tally {
  uint64_t size;
  uint64_t done;
  uint64_t checksum;
  int percent_shown;
};

/* Adds the next bytes to the checksum and redraws the progress bar. */
void tally_add(struct tally* tally, const void* bytes, size_t length);

/* Registered memory, as empty buffers of one chunk each. */
struct chunks {
  char* memory;
  struct doca_mmap* mmap;
  struct doca_buf_inventory* inventory;
  struct doca_buf* bufs[CHUNKS_IN_FLIGHT];
};

void chunks_create(struct chunks* chunks, struct doca_dev* dev);
void chunks_destroy(struct chunks* chunks);

/* The first device that passes `is_suitable`; NULL if none does. */
struct doca_dev* open_device(doca_error_t (*is_suitable)(const struct doca_devinfo*));

/* Delivers one callback, or sleeps until there may be one. */
void progress_or_sleep(struct doca_pe* pe);

enum doca_ctx_states state_of(const struct doca_ctx* ctx);

/* Stops a context and waits until it is idle. */
void stop_context(struct doca_ctx* ctx, struct doca_pe* pe);

/* The callback of a control message's task. A lost peer shows up as an event or a state. */
void free_note_task(struct doca_comch_task_send* task, union doca_data task_data,
                    union doca_data ctx_data);

__attribute__((noreturn, format(printf, 1, 2))) void fail(const char* format, ...);

void require_success(doca_error_t result, const char* call);
#define MUST(call) require_success(call, #call)

/* These return the program's exit status. `copy_path` may be NULL. */
int send_file(const char* path);
int receive_file(const char* copy_path);

#endif
