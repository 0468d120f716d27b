/* SPDX-License-Identifier: Apache-2.0 */
/* What clients and DPUs share: their messages, and some set-up. */

#ifndef KV_CLUSTER_COMMON_H_
#define KV_CLUSTER_COMMON_H_

#include <doca_buf.h>
#include <doca_buf_inventory.h>
#include <doca_comch.h>
#include <doca_ctx.h>
#include <doca_dev.h>
#include <doca_mmap.h>
#include <doca_pe.h>
#include <stdbool.h>
#include <stdint.h>

#define SERVICE_NAME "kv"

enum { KEY_SIZE = 32, VALUE_SIZE = 984, LONGEST_EXPORT = 1024, MOST_NODES = 7 };

/* A client's first message is the export of its VALUE_SIZE bytes. The others are requests, and each
 * is answered by one byte: an outcome. The values go by DMA. */
enum operation { PUT, GET };
struct request {
  uint32_t operation;
  char key[KEY_SIZE];
};
enum outcome { DONE, NO_SUCH_KEY, STORE_FULL, TOO_FEW_COPIES, DMA_FAILED };

__attribute__((noreturn, format(printf, 1, 2))) void fail(const char* format, ...);
void require_success(doca_error_t result, const char* call);
#define MUST(call) require_success(call, #call)

struct doca_dev* open_first_device(void);
struct doca_mmap* start_mmap(struct doca_dev* dev, void* memory, size_t size, uint32_t access);

/* Delivers one callback, or sleeps until there may be one. */
void progress_or_sleep(struct doca_pe* pe);
enum doca_ctx_states state_of(const struct doca_ctx* ctx);

/* The callback of a Comch message's task. A lost peer shows up as an event or a state. */
void free_message_task(struct doca_comch_task_send* task, union doca_data task_data,
                       union doca_data ctx_data);

/* The three commands. */
__attribute__((noreturn)) void serve(unsigned node, unsigned node_count);
void put_values(const char* prefix, unsigned count);
void check_values(void);

#endif
