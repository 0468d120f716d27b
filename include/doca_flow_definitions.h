/* SPDX-License-Identifier: Apache-2.0 */
/* Flow: fields that a program adds to its matches and actions. It passes a larger struct that
 * starts with ours, wherever the API takes one. */
#ifndef DOCA_FLOW_DEFINITIONS_H_
#define DOCA_FLOW_DEFINITIONS_H_

#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>

SOFTDPU_BEGIN_C

struct doca_flow_definitions;
struct doca_flow_definitions_cfg;

/** Makes a configuration for doca_flow_definitions_create(). It has no settings. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_definitions_cfg_create(struct doca_flow_definitions_cfg** defs_cfg);
/** May follow doca_flow_definitions_create() at once. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_definitions_cfg_destroy(struct doca_flow_definitions_cfg* defs_cfg);
/** Makes an empty set, for doca_flow_cfg_set_definitions(). */
DOCA_EXPERIMENTAL doca_error_t doca_flow_definitions_create(
    const struct doca_flow_definitions_cfg* defs_cfg, struct doca_flow_definitions** defs);
/** May follow doca_flow_cfg_set_definitions() at once. */
DOCA_EXPERIMENTAL void doca_flow_definitions_destroy(struct doca_flow_definitions* defs);
/** Says where the program's struct has a field, as a big-endian number. The name is "match.packet."
 * or "actions.packet.", and then one such as "tunnel.psp.dw6". */
DOCA_EXPERIMENTAL doca_error_t doca_flow_definitions_add_field(struct doca_flow_definitions* defs,
                                                               const char* field_opcode_str,
                                                               uint32_t field_offset,
                                                               uint32_t field_length);

SOFTDPU_END_C

#endif
