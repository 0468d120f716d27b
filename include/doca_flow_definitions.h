/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * DOCA Flow: fields that a program adds to its matches and actions. The program declares a larger
 * struct that starts with `struct doca_flow_match` or `struct doca_flow_actions`, and passes it
 * wherever the API takes that type.
 */
#ifndef DOCA_FLOW_DEFINITIONS_H_
#define DOCA_FLOW_DEFINITIONS_H_

#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>

SOFTDPU_BEGIN_C

struct doca_flow_definitions;
struct doca_flow_definitions_cfg;

/**
 * Creates a configuration for doca_flow_definitions_create(); it has no settings. The caller frees
 * it with doca_flow_definitions_cfg_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_definitions_cfg_create(struct doca_flow_definitions_cfg** defs_cfg);

/**
 * Destroys a definitions configuration. doca_flow_definitions_create() keeps no reference to it.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_definitions_cfg_destroy(struct doca_flow_definitions_cfg* defs_cfg);

/**
 * Creates an empty set of field definitions, for doca_flow_cfg_set_definitions(). The caller frees
 * it with doca_flow_definitions_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_definitions_create(
    const struct doca_flow_definitions_cfg* defs_cfg, struct doca_flow_definitions** defs);

/** Destroys a set of field definitions. doca_flow_cfg_set_definitions() keeps its own copy. */
DOCA_EXPERIMENTAL void doca_flow_definitions_destroy(struct doca_flow_definitions* defs);

/**
 * Declares that the program's match or actions struct holds a field as a big-endian number of
 * `field_length` bytes, at byte `field_offset`. `field_opcode_str` is "match.packet." or
 * "actions.packet.", followed by a name such as "tunnel.psp.dw6".
 *
 * Returns DOCA_ERROR_NOT_SUPPORTED for a field that softdpu lacks, or cannot use in that struct.
 * Returns DOCA_ERROR_INVALID_VALUE for another prefix, for an offset inside DOCA's own struct or
 * above 4,096, for a length too small for the field or above 16, and if the field is already
 * defined or overlaps another.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_definitions_add_field(struct doca_flow_definitions* defs,
                                                               const char* field_opcode_str,
                                                               uint32_t field_offset,
                                                               uint32_t field_length);

SOFTDPU_END_C

#endif
