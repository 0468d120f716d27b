/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * The part of FlexIO that DOCA DPA programs use: reading the execution units (EUs) that a resources
 * file gives to an application.
 */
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

/**
 * Reads the entry of the application `key` from the text of a resources file, which is the `size`
 * bytes at `buffer`. The text needs no terminator, and is not kept. Free the result with
 * flexio_resources_destroy(). Returns FLEXIO_STATUS_FAILED, and prints the cause, if the text is
 * not valid or has no such application.
 */
DOCA_STABLE flexio_status flexio_resources_create(const char* key, const void* buffer, size_t size,
                                                  struct flexio_resource** resource);

/** Frees the resources, including the array that flexio_resources_get_eus() returned. */
DOCA_STABLE flexio_status flexio_resources_destroy(struct flexio_resource* resource);

/** Returns the number of EU groups that the application has, or -1 for a bad handle. */
DOCA_STABLE int flexio_resources_get_eugs_num(struct flexio_resource* resource);
/** Returns the number of single EUs that the application has, or -1 for a bad handle. */
DOCA_STABLE int flexio_resources_get_eus_num(struct flexio_resource* resource);

/**
 * Returns the ids of the application's single EUs, in the file's order. The array belongs to
 * `resource`, and has flexio_resources_get_eus_num() items.
 */
DOCA_STABLE uint32_t* flexio_resources_get_eus(struct flexio_resource* resource);

SOFTDPU_END_C

#endif /* LIBFLEXIO_FLEXIO_H_ */
