/* SPDX-License-Identifier: Apache-2.0 */
/* Flow: the functions whose parameters differ between releases. Programs include doca_flow.h.
 * Each earlier form has a link name of its own, and does what the function of 3.3 does. */
#ifndef SOFTDPU_FLOW_RELEASES_H_
#define SOFTDPU_FLOW_RELEASES_H_

#include <doca_error.h>
#include <softdpu/flow_types.h>

SOFTDPU_BEGIN_C

struct doca_flow_cfg;
struct doca_flow_pipe_entry;

/* Declares `name` as another name of the function `linked`. */
#define SOFTDPU_LINKED_AS(name, linked) DOCA_EXPERIMENTAL __typeof__(linked) name __asm__(#linked)

/** These also tell the library whose numbers and defaults the program has. */
DOCA_STABLE doca_error_t softdpu_flow_cfg_create_3_0(struct doca_flow_cfg** cfg);
DOCA_STABLE doca_error_t softdpu_flow_cfg_create_3_1(struct doca_flow_cfg** cfg);
DOCA_STABLE doca_error_t softdpu_flow_cfg_create_3_2(struct doca_flow_cfg** cfg);

/** The actions name their template. */
DOCA_STABLE doca_error_t softdpu_flow_pipe_lpm_add_entry_3_0(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_match* match,
    const struct doca_flow_match* match_mask, const struct doca_flow_actions* actions,
    const struct doca_flow_monitor* monitor, const struct doca_flow_fwd* fwd, uint32_t flags,
    void* usr_ctx, struct doca_flow_pipe_entry** entry);
/** The actions name their template. */
DOCA_STABLE doca_error_t softdpu_flow_pipe_hash_add_entry_3_0(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, uint32_t entry_index,
    const struct doca_flow_actions* actions, const struct doca_flow_monitor* monitor,
    const struct doca_flow_fwd* fwd, uint32_t flags, void* usr_ctx,
    struct doca_flow_pipe_entry** entry);
/** The entry has no actions. */
DOCA_STABLE doca_error_t softdpu_flow_pipe_acl_add_entry_3_0(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_match* match,
    const struct doca_flow_match* match_mask, uint32_t priority, const struct doca_flow_fwd* fwd,
    uint32_t flags, void* usr_ctx, struct doca_flow_pipe_entry** entry);
/** The priority comes second. */
DOCA_STABLE doca_error_t softdpu_flow_pipe_control_add_entry_3_0(
    uint16_t pipe_queue, uint32_t priority, struct doca_flow_pipe* pipe,
    const struct doca_flow_match* match, const struct doca_flow_match* match_mask,
    const struct doca_flow_match_condition* condition, const struct doca_flow_actions* actions,
    const struct doca_flow_actions* actions_mask, const struct doca_flow_action_descs* action_descs,
    const struct doca_flow_monitor* monitor, const struct doca_flow_fwd* fwd, void* usr_ctx,
    struct doca_flow_pipe_entry** entry);
/** The earlier name of doca_flow_pipe_basic_add_entry(). */
DOCA_STABLE doca_error_t softdpu_flow_pipe_add_entry_3_2(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_match* match,
    uint8_t action_idx, const struct doca_flow_actions* actions,
    const struct doca_flow_monitor* monitor, const struct doca_flow_fwd* fwd, uint32_t flags,
    void* usr_ctx, struct doca_flow_pipe_entry** entry);
/** The earlier name of doca_flow_pipe_basic_update_entry(). */
DOCA_STABLE doca_error_t softdpu_flow_pipe_update_entry_3_2(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, uint8_t action_idx,
    const struct doca_flow_actions* actions, const struct doca_flow_monitor* monitor,
    const struct doca_flow_fwd* fwd, uint32_t flags, struct doca_flow_pipe_entry* entry);

#if SOFTDPU_DOCA_MINOR == 0
SOFTDPU_LINKED_AS(doca_flow_cfg_create, softdpu_flow_cfg_create_3_0);
#elif SOFTDPU_DOCA_MINOR == 1
SOFTDPU_LINKED_AS(doca_flow_cfg_create, softdpu_flow_cfg_create_3_1);
#elif SOFTDPU_DOCA_MINOR == 2
SOFTDPU_LINKED_AS(doca_flow_cfg_create, softdpu_flow_cfg_create_3_2);
SOFTDPU_LINKED_AS(doca_flow_pipe_add_entry, softdpu_flow_pipe_add_entry_3_2);
SOFTDPU_LINKED_AS(doca_flow_pipe_update_entry, softdpu_flow_pipe_update_entry_3_2);
#endif

#if SOFTDPU_DOCA_MINOR < 2
/** Gives the values that a basic pipe left to its entries. The actions name their template. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_add_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_match* match,
    const struct doca_flow_actions* actions, const struct doca_flow_monitor* monitor,
    const struct doca_flow_fwd* fwd, uint32_t flags, void* usr_ctx,
    struct doca_flow_pipe_entry** entry);
/** Replaces what an entry does. Its match and counter stay, and so does its forward for NULL. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_update_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_actions* actions,
    const struct doca_flow_monitor* monitor, const struct doca_flow_fwd* fwd, uint32_t flags,
    struct doca_flow_pipe_entry* entry);
SOFTDPU_LINKED_AS(doca_flow_pipe_lpm_add_entry, softdpu_flow_pipe_lpm_add_entry_3_0);
SOFTDPU_LINKED_AS(doca_flow_pipe_hash_add_entry, softdpu_flow_pipe_hash_add_entry_3_0);
SOFTDPU_LINKED_AS(doca_flow_pipe_acl_add_entry, softdpu_flow_pipe_acl_add_entry_3_0);
#endif

#if SOFTDPU_DOCA_MINOR < 3
SOFTDPU_LINKED_AS(doca_flow_pipe_control_add_entry, softdpu_flow_pipe_control_add_entry_3_0);
#endif

SOFTDPU_END_C

#endif
