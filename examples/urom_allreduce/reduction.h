/* SPDX-License-Identifier: Apache-2.0 */
/* One worker's part in an allreduce: it sums one slice of every rank's input. */
#ifndef UROM_ALLREDUCE_REDUCTION_H_
#define UROM_ALLREDUCE_REDUCTION_H_

#include <doca_urom_plugin.h>

#include "shared.h"
#include "transport.h"

struct reduction;

/* NULL if there is no memory. */
struct reduction* reduction_create(struct urom_worker_ctx* ctx, ucp_worker_h worker,
                                   const struct allreduce_command* command);
/* After a failure, only once the UCX worker will make no more progress. */
void reduction_destroy(struct reduction* reduction);

/* Never blocks. IN_PROGRESS until this rank's output is complete. */
doca_error_t reduction_advance(struct reduction* reduction);
struct allreduce_response reduction_slice(const struct reduction* reduction);

#endif
