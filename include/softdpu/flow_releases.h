/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * DOCA Flow: the functions whose parameters differ between releases. Programs include doca_flow.h.
 *
 * Each earlier form has a symbol of its own in the library, so one library serves programs that
 * were built for any release.
 */
#ifndef SOFTDPU_FLOW_RELEASES_H_
#define SOFTDPU_FLOW_RELEASES_H_

#include <doca_error.h>
#include <softdpu/flow_types.h>

SOFTDPU_BEGIN_C

struct doca_flow_cfg;
struct doca_flow_pipe_entry;

/** Declares the function `name`, with the type and the symbol of the function `linked`. */
#define SOFTDPU_LINKED_AS(name, linked) DOCA_EXPERIMENTAL __typeof__(linked) name __asm__(#linked)

/**
 * Implements doca_flow_cfg_create() for DOCA 3.0. The configuration tells the library to use that
 * release's enum values and defaults.
 */
DOCA_STABLE doca_error_t softdpu_flow_cfg_create_3_0(struct doca_flow_cfg** cfg);

/**
 * Implements doca_flow_cfg_create() for DOCA 3.1. The configuration tells the library to use that
 * release's enum values and defaults.
 */
DOCA_STABLE doca_error_t softdpu_flow_cfg_create_3_1(struct doca_flow_cfg** cfg);

/**
 * Implements doca_flow_cfg_create() for DOCA 3.2. The configuration tells the library to use that
 * release's enum values and defaults.
 */
DOCA_STABLE doca_error_t softdpu_flow_cfg_create_3_2(struct doca_flow_cfg** cfg);

/**
 * Implements doca_flow_pipe_lpm_add_entry() for DOCA 3.0 and 3.1, where the actions hold the index
 * of their template. Programs use the DOCA name.
 */
DOCA_STABLE doca_error_t softdpu_flow_pipe_lpm_add_entry_3_0(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_match* match,
    const struct doca_flow_match* match_mask, const struct doca_flow_actions* actions,
    const struct doca_flow_monitor* monitor, const struct doca_flow_fwd* fwd, uint32_t flags,
    void* usr_ctx, struct doca_flow_pipe_entry** entry);

/**
 * Implements doca_flow_pipe_hash_add_entry() for DOCA 3.0 and 3.1, where the actions hold the index
 * of their template. Programs use the DOCA name.
 */
DOCA_STABLE doca_error_t softdpu_flow_pipe_hash_add_entry_3_0(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, uint32_t entry_index,
    const struct doca_flow_actions* actions, const struct doca_flow_monitor* monitor,
    const struct doca_flow_fwd* fwd, uint32_t flags, void* usr_ctx,
    struct doca_flow_pipe_entry** entry);

/**
 * Implements doca_flow_pipe_acl_add_entry() for DOCA 3.0 and 3.1, where the call takes no actions.
 * Programs use the DOCA name.
 */
DOCA_STABLE doca_error_t softdpu_flow_pipe_acl_add_entry_3_0(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_match* match,
    const struct doca_flow_match* match_mask, uint32_t priority, const struct doca_flow_fwd* fwd,
    uint32_t flags, void* usr_ctx, struct doca_flow_pipe_entry** entry);

/**
 * Implements doca_flow_pipe_control_add_entry() for DOCA 3.0 to 3.2, where the priority is the
 * second parameter. Programs use the DOCA name.
 */
DOCA_STABLE doca_error_t softdpu_flow_pipe_control_add_entry_3_0(
    uint16_t pipe_queue, uint32_t priority, struct doca_flow_pipe* pipe,
    const struct doca_flow_match* match, const struct doca_flow_match* match_mask,
    const struct doca_flow_match_condition* condition, const struct doca_flow_actions* actions,
    const struct doca_flow_actions* actions_mask, const struct doca_flow_action_descs* action_descs,
    const struct doca_flow_monitor* monitor, const struct doca_flow_fwd* fwd, void* usr_ctx,
    struct doca_flow_pipe_entry** entry);

/**
 * Implements doca_flow_pipe_add_entry() for DOCA 3.2, which adds an entry to a basic pipe. Programs
 * use the DOCA name.
 */
DOCA_STABLE doca_error_t softdpu_flow_pipe_add_entry_3_2(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_match* match,
    uint8_t action_idx, const struct doca_flow_actions* actions,
    const struct doca_flow_monitor* monitor, const struct doca_flow_fwd* fwd, uint32_t flags,
    void* usr_ctx, struct doca_flow_pipe_entry** entry);

/**
 * Implements doca_flow_pipe_update_entry() for DOCA 3.2, which updates an entry of a basic pipe.
 * Programs use the DOCA name.
 */
DOCA_STABLE doca_error_t softdpu_flow_pipe_update_entry_3_2(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, uint8_t action_idx,
    const struct doca_flow_actions* actions, const struct doca_flow_monitor* monitor,
    const struct doca_flow_fwd* fwd, uint32_t flags, struct doca_flow_pipe_entry* entry);

#if SOFTDPU_DOCA_MINOR == 0
/**
 * Creates a configuration for doca_flow_init(). The caller frees it with doca_flow_cfg_destroy().
 */
SOFTDPU_LINKED_AS(doca_flow_cfg_create, softdpu_flow_cfg_create_3_0);
#elif SOFTDPU_DOCA_MINOR == 1
/**
 * Creates a configuration for doca_flow_init(). The caller frees it with doca_flow_cfg_destroy().
 */
SOFTDPU_LINKED_AS(doca_flow_cfg_create, softdpu_flow_cfg_create_3_1);
#elif SOFTDPU_DOCA_MINOR == 2
/**
 * Creates a configuration for doca_flow_init(). The caller frees it with doca_flow_cfg_destroy().
 */
SOFTDPU_LINKED_AS(doca_flow_cfg_create, softdpu_flow_cfg_create_3_2);

/**
 * Adds an entry to a basic pipe. `match`, `actions`, `monitor` and `fwd` give the values that the
 * pipe left changeable; any of them, and `entry`, may be NULL. `action_idx` chooses one of the
 * pipe's action templates: it is a parameter in DOCA 3.2, and a member of `actions` before that.
 *
 * The entry callback reports the result, with `usr_ctx`, when `pipe_queue` is processed. If the
 * queue is full, this call first processes half of it. A duplicate key or a full pipe is reported
 * to the callback as DOCA_FLOW_ENTRY_STATUS_ERROR.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the pipe has another type, or if the queue, the action
 * template or a shared resource does not exist, or if the forward is invalid.
 */
SOFTDPU_LINKED_AS(doca_flow_pipe_add_entry, softdpu_flow_pipe_add_entry_3_2);

/**
 * Replaces the actions, monitor and forward of an entry of a basic pipe. `action_idx` chooses one
 * of the pipe's action templates: it is a parameter in DOCA 3.2, and a member of `actions` before
 * that. Only values that the pipe left changeable are replaced. The entry keeps its match and its
 * counter's totals, and also its forward if `fwd` is NULL. Its aging starts again. The entry
 * callback reports DOCA_FLOW_ENTRY_OP_UPD when `pipe_queue` is processed.
 *
 * Returns DOCA_ERROR_AGAIN if the queue is full. Returns DOCA_ERROR_INVALID_VALUE if the pipe has
 * another type, or if the entry is in another pipe or is being removed.
 */
SOFTDPU_LINKED_AS(doca_flow_pipe_update_entry, softdpu_flow_pipe_update_entry_3_2);
#endif

#if SOFTDPU_DOCA_MINOR < 2
/**
 * Adds an entry to a basic pipe. `match`, `actions`, `monitor` and `fwd` give the values that the
 * pipe left changeable; any of them, and `entry`, may be NULL. `action_idx` chooses one of the
 * pipe's action templates: it is a parameter in DOCA 3.2, and a member of `actions` before that.
 *
 * The entry callback reports the result, with `usr_ctx`, when `pipe_queue` is processed. If the
 * queue is full, this call first processes half of it. A duplicate key or a full pipe is reported
 * to the callback as DOCA_FLOW_ENTRY_STATUS_ERROR.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the pipe has another type, or if the queue, the action
 * template or a shared resource does not exist, or if the forward is invalid.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_add_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_match* match,
    const struct doca_flow_actions* actions, const struct doca_flow_monitor* monitor,
    const struct doca_flow_fwd* fwd, uint32_t flags, void* usr_ctx,
    struct doca_flow_pipe_entry** entry);

/**
 * Replaces the actions, monitor and forward of an entry of a basic pipe. `action_idx` chooses one
 * of the pipe's action templates: it is a parameter in DOCA 3.2, and a member of `actions` before
 * that. Only values that the pipe left changeable are replaced. The entry keeps its match and its
 * counter's totals, and also its forward if `fwd` is NULL. Its aging starts again. The entry
 * callback reports DOCA_FLOW_ENTRY_OP_UPD when `pipe_queue` is processed.
 *
 * Returns DOCA_ERROR_AGAIN if the queue is full. Returns DOCA_ERROR_INVALID_VALUE if the pipe has
 * another type, or if the entry is in another pipe or is being removed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_update_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_actions* actions,
    const struct doca_flow_monitor* monitor, const struct doca_flow_fwd* fwd, uint32_t flags,
    struct doca_flow_pipe_entry* entry);

/**
 * Adds a prefix to an LPM pipe. `match` has the IP address, and `match_mask` the mask of the
 * prefix. The longest prefix that matches a frame wins. `actions->action_idx` chooses one of the
 * pipe's action templates; NULL `actions` choose template 0. `actions`, `monitor`, `fwd` and
 * `entry` may be NULL.
 *
 * The entry callback reports the result, with `usr_ctx`, when `pipe_queue` is processed. If the
 * queue is full, this call first processes half of it.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the mask is not that of a prefix, if the pipe has another
 * type, if the queue, the action template or a shared resource does not exist, or if the forward is
 * invalid.
 */
SOFTDPU_LINKED_AS(doca_flow_pipe_lpm_add_entry, softdpu_flow_pipe_lpm_add_entry_3_0);

/**
 * Fills the slot `entry_index` of a hash pipe. Frames that are mapped to an empty slot miss.
 * `actions->action_idx` chooses one of the pipe's action templates; NULL `actions` choose template
 * 0. `actions`, `monitor`, `fwd` and `entry` may be NULL.
 *
 * The entry callback reports the result, with `usr_ctx`, when `pipe_queue` is processed. If the
 * queue is full, this call first processes half of it. A slot that is already filled is reported to
 * the callback as DOCA_FLOW_ENTRY_STATUS_ERROR.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if `entry_index` is not below the pipe's number of entries, if
 * the pipe has another type, if the queue, the action template or a shared resource does not exist,
 * or if the forward is invalid.
 */
SOFTDPU_LINKED_AS(doca_flow_pipe_hash_add_entry, softdpu_flow_pipe_hash_add_entry_3_0);

/**
 * Adds a rule to an ACL pipe. Of the rules that match a frame, the one with the lowest `priority`
 * wins. `match_mask` has the masks of the IP addresses. For a TCP or UDP port, `match` has the
 * first number of a range and `match_mask` the last; 0 in `match_mask` matches any port. `fwd` and
 * `entry` may be NULL.
 *
 * The entry callback reports the result, with `usr_ctx`, when `pipe_queue` is processed. If the
 * queue is full, this call first processes half of it.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if a range ends before it starts, if the pipe has another type,
 * if the queue or the action template does not exist, or if the forward is invalid.
 */
SOFTDPU_LINKED_AS(doca_flow_pipe_acl_add_entry, softdpu_flow_pipe_acl_add_entry_3_0);
#endif

#if SOFTDPU_DOCA_MINOR < 3
/**
 * Adds an entry with its own match, actions, monitor and forward to a control pipe. Of the entries
 * that match a frame, the one with the lowest `priority` wins. Every pointer but `pipe` may be
 * NULL.
 *
 * The entry takes effect at once, and the entry callback runs inside this call, with `usr_ctx`. A
 * full pipe is reported to the callback as DOCA_FLOW_ENTRY_STATUS_ERROR.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the pipe has another type, if the queue or a shared resource
 * does not exist, or if the forward is invalid. Returns DOCA_ERROR_NOT_SUPPORTED for a field or
 * action that softdpu lacks.
 */
SOFTDPU_LINKED_AS(doca_flow_pipe_control_add_entry, softdpu_flow_pipe_control_add_entry_3_0);
#endif

SOFTDPU_END_C

#endif
