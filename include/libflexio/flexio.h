/* SPDX-License-Identifier: Apache-2.0 */
/* The part of FlexIO that DOCA DPA programs use: reading the execution units (EUs) that a
 * resources file gives to an application. */
#ifndef LIBFLEXIO_FLEXIO_H_
#define LIBFLEXIO_FLEXIO_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <doca_compat.h>
#include <libflexio/flexio_ver.h>

SOFTDPU_BEGIN_C

typedef enum flexio_status { FLEXIO_STATUS_SUCCESS = 0, FLEXIO_STATUS_FAILED = 1 } flexio_status;

struct flexio_resource;

/** Reads the entry for the application `key` from the `size` bytes of a resources file. They need
 * no terminator, and are not kept. A failure prints its line and cause. */
DOCA_STABLE flexio_status flexio_resources_create(const char* key, const void* buffer, size_t size,
                                                  struct flexio_resource** resource);

/** Frees the object, and the list that flexio_resources_get_eus() gave. */
DOCA_STABLE flexio_status flexio_resources_destroy(struct flexio_resource* resource);

/** How many EU groups, and how many single EUs, the application has; -1 for a bad handle. */
DOCA_STABLE int flexio_resources_get_eugs_num(struct flexio_resource* resource);
DOCA_STABLE int flexio_resources_get_eus_num(struct flexio_resource* resource);

/** The ids of its single EUs, in the file's order; NULL for a bad handle. */
DOCA_STABLE uint32_t* flexio_resources_get_eus(struct flexio_resource* resource);

SOFTDPU_END_C

#endif /* LIBFLEXIO_FLEXIO_H_ */
