/* SPDX-License-Identifier: Apache-2.0 */
/* Flow: pipes of matches and actions that steer a port's frames. */
#ifndef DOCA_FLOW_H_
#define DOCA_FLOW_H_

#include <stdio.h>
#include <stdlib.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>
#include <softdpu/flow_releases.h>
#include <softdpu/flow_types.h>

SOFTDPU_BEGIN_C

struct doca_dev;
struct doca_dev_rep;
struct doca_flow_cfg;
struct doca_flow_definitions;
struct doca_flow_parser;
struct doca_flow_pipe_cfg;
struct doca_flow_pipe_entry;
struct doca_flow_port;
struct doca_flow_port_cfg;
struct doca_flow_tune_cfg;

#if SOFTDPU_DOCA_MINOR < 3
/** An entry that waits takes effect with its queue's next that does not, or when the queue is
 * processed. */
enum doca_flow_flags_type { DOCA_FLOW_NO_WAIT = 0, DOCA_FLOW_WAIT_FOR_BATCH = 1 << 0 };
#else
#define DOCA_FLOW_FLAGS_SET(flags, flag) ((flags) |= (flag))
#define DOCA_FLOW_FLAGS_UNSET(flags, flag) ((flags) &= ~(flag))
#define DOCA_FLOW_FLAGS_IS_SET(flags, flag) (((flags) & (flag)) != 0)

/** An entry that waits takes effect with its queue's next that does not, or when the queue is
 * processed. */
enum doca_flow_entry_flags {
  DOCA_FLOW_ENTRY_FLAGS_NO_WAIT = 1 << 0,
  DOCA_FLOW_ENTRY_FLAGS_WAIT_FOR_BATCH = 1 << 1,
};
#endif
enum doca_flow_direction_info {
  DOCA_FLOW_DIRECTION_BIDIRECTIONAL = 0,
  DOCA_FLOW_DIRECTION_NETWORK_TO_HOST,
  DOCA_FLOW_DIRECTION_HOST_TO_NETWORK,
};
enum doca_flow_entry_op {
  DOCA_FLOW_ENTRY_OP_ADD,
  DOCA_FLOW_ENTRY_OP_DEL,
  DOCA_FLOW_ENTRY_OP_UPD,
  DOCA_FLOW_ENTRY_OP_AGED,
};
enum doca_flow_entry_status {
  DOCA_FLOW_ENTRY_STATUS_IN_PROCESS,
  DOCA_FLOW_ENTRY_STATUS_SUCCESS,
  DOCA_FLOW_ENTRY_STATUS_ERROR,
};
enum doca_flow_pipe_op {
  DOCA_FLOW_PIPE_OP_CONGESTION_REACHED,
  DOCA_FLOW_PIPE_OP_RESIZED,
  DOCA_FLOW_PIPE_OP_DESTROYED,
};
enum doca_flow_pipe_status { DOCA_FLOW_PIPE_STATUS_SUCCESS = 1, DOCA_FLOW_PIPE_STATUS_ERROR };
enum doca_flow_pipe_type {
  DOCA_FLOW_PIPE_BASIC,
  DOCA_FLOW_PIPE_CONTROL,
  DOCA_FLOW_PIPE_LPM,
  DOCA_FLOW_PIPE_CT,
  DOCA_FLOW_PIPE_ACL,
  DOCA_FLOW_PIPE_ORDERED_LIST,
  DOCA_FLOW_PIPE_HASH,
};
enum doca_flow_pipe_domain {
  DOCA_FLOW_PIPE_DOMAIN_DEFAULT = 0,
  DOCA_FLOW_PIPE_DOMAIN_SECURE_INGRESS,
  DOCA_FLOW_PIPE_DOMAIN_EGRESS,
  DOCA_FLOW_PIPE_DOMAIN_SECURE_EGRESS,
};
enum doca_flow_shared_resource_type {
  DOCA_FLOW_SHARED_RESOURCE_METER,
  DOCA_FLOW_SHARED_RESOURCE_COUNTER,
  DOCA_FLOW_SHARED_RESOURCE_RSS,
#if SOFTDPU_DOCA_MINOR < 2
  DOCA_FLOW_SHARED_RESOURCE_MIRROR,
#endif
  DOCA_FLOW_SHARED_RESOURCE_PSP,
  DOCA_FLOW_SHARED_RESOURCE_ENCAP,
  DOCA_FLOW_SHARED_RESOURCE_DECAP,
  DOCA_FLOW_SHARED_RESOURCE_IPSEC_SA,
};
enum doca_flow_resource {
  DOCA_FLOW_RESOURCE_METER,
  DOCA_FLOW_RESOURCE_COUNTER,
  DOCA_FLOW_RESOURCE_RSS,
  DOCA_FLOW_RESOURCE_PSP,
  DOCA_FLOW_RESOURCE_ENCAP,
  DOCA_FLOW_RESOURCE_DECAP,
  DOCA_FLOW_RESOURCE_IPSEC_SA,
};
enum doca_flow_resource_mode { DOCA_FLOW_RESOURCE_MODE_SYSTEM, DOCA_FLOW_RESOURCE_MODE_PORT };
enum doca_flow_port_operation_state {
  DOCA_FLOW_PORT_OPERATION_STATE_ACTIVE,
  DOCA_FLOW_PORT_OPERATION_STATE_ACTIVE_READY_TO_SWAP,
  DOCA_FLOW_PORT_OPERATION_STATE_STANDBY,
  DOCA_FLOW_PORT_OPERATION_STATE_UNCONNECTED,
};
enum doca_flow_port_default_miss {
  DOCA_FLOW_PORT_DEFAULT_MISS_KERNEL,
  DOCA_FLOW_PORT_DEFAULT_MISS_RSS,
  DOCA_FLOW_PORT_DEFAULT_MISS_DROP,
};
enum doca_flow_tune_profile { DOCA_FLOW_TUNE_PROFILE_NONE, DOCA_FLOW_TUNE_PROFILE_FULL };

/** Runs inside a call on `pipe_queue`, with the context that the entry was added with. */
typedef void (*doca_flow_entry_process_cb)(struct doca_flow_pipe_entry* entry, uint16_t pipe_queue,
                                           enum doca_flow_entry_status status,
                                           enum doca_flow_entry_op op, void* user_ctx);
typedef void (*doca_flow_pipe_process_cb)(struct doca_flow_pipe* pipe,
                                          enum doca_flow_pipe_status status,
                                          enum doca_flow_pipe_op op, void* user_ctx);
typedef void (*doca_flow_shared_resource_unbind_cb)(enum doca_flow_shared_resource_type type,
                                                    uint32_t shared_resource_id,
                                                    void* bindable_obj);
typedef doca_error_t (*doca_flow_pipe_resize_nr_entries_changed_cb)(void* pipe_user_ctx,
                                                                    uint32_t nr_entries);
typedef doca_error_t (*doca_flow_pipe_resize_entry_relocate_cb)(void* pipe_user_ctx,
                                                                uint16_t pipe_queue,
                                                                void* entry_user_ctx,
                                                                void** new_entry_user_ctx);

/* The library. */

#if SOFTDPU_DOCA_MINOR >= 3
/** Makes a configuration for doca_flow_init(), which copies it. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_create(struct doca_flow_cfg** cfg);
#endif
/** May follow doca_flow_init() at once. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_destroy(struct doca_flow_cfg* cfg);
/** How many queues each port has for changing entries. A queue is for one thread at a time. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_pipe_queues(struct doca_flow_cfg* cfg,
                                                             uint16_t pipe_queues);
/** How many changes a queue holds before some must be processed: up to 1,024, and 128 by default.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_queue_depth(struct doca_flow_cfg* cfg,
                                                             uint32_t queue_depth);
/** "vnf" or "switch", then words such as "hws" and "expert", with commas between. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_mode_args(struct doca_flow_cfg* cfg,
                                                           const char* mode_args);
#if SOFTDPU_DOCA_MINOR >= 2
/** Whether resources are counted for the library, as by default, or for each port. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_resource_mode(struct doca_flow_cfg* cfg,
                                                               enum doca_flow_resource_mode mode);
#endif
/** How many counters entries may have of their own. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_nr_counters(struct doca_flow_cfg* cfg,
                                                             uint32_t nr_counters);
/** How many meters entries may have of their own. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_nr_meters(struct doca_flow_cfg* cfg,
                                                           uint32_t nr_meters);
/** Shared resources of this type then have the ids below `nr_shared_resource`. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_cfg_set_nr_shared_resource(struct doca_flow_cfg* cfg, uint32_t nr_shared_resource,
                                     enum doca_flow_shared_resource_type type);
/** Sizes a card's ACL tables. Ours need no such bound. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_nr_acl_collisions(struct doca_flow_cfg* cfg,
                                                                   uint8_t nr_acl_collisions);
/** Who hears how each change of an entry went. May be NULL. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_cb_entry_process(struct doca_flow_cfg* cfg,
                                                                  doca_flow_entry_process_cb cb);
/** Who hears that a pipe is congested, or has been resized. May be NULL. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_cb_pipe_process(struct doca_flow_cfg* cfg,
                                                                 doca_flow_pipe_process_cb cb);
/** Who hears that a shared resource is no longer bound, as its pipe or port has gone. May be NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_cb_shared_resource_unbind(
    struct doca_flow_cfg* cfg, doca_flow_shared_resource_unbind_cb cb);
/** The Toeplitz key, of 40 bytes. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_rss_key(struct doca_flow_cfg* cfg,
                                                         const uint8_t* rss_key,
                                                         uint32_t rss_key_len);
/** The queues for frames that miss, for each port that names none of its own. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_default_rss(
    struct doca_flow_cfg* cfg, const struct doca_flow_resource_rss_cfg* rss);
/** Copies them. Every match and set of actions must then be large enough for their fields. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_cfg_set_definitions(struct doca_flow_cfg* cfg, const struct doca_flow_definitions* defs);
#if SOFTDPU_DOCA_MINOR >= 1
/** Checks its arguments. `softdpu flow` needs no profile to see a program. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_tune_cfg(struct doca_flow_cfg* cfg,
                                                          struct doca_flow_tune_cfg* tune_cfg);
/** Makes a configuration for doca_flow_cfg_set_tune_cfg(). */
DOCA_EXPERIMENTAL doca_error_t doca_flow_tune_cfg_create(struct doca_flow_tune_cfg** cfg);
/** May follow doca_flow_cfg_set_tune_cfg() at once. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_tune_cfg_destroy(struct doca_flow_tune_cfg* cfg);
/** How much a card's tuning tool may learn. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_tune_cfg_set_profile(struct doca_flow_tune_cfg* cfg,
                                                              enum doca_flow_tune_profile profile);
#endif
/** Comes before any port is started. BAD_STATE the second time. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_init(struct doca_flow_cfg* cfg);
/** Stops the ports that are left. doca_flow_init() may then be called again. */
DOCA_EXPERIMENTAL void doca_flow_destroy(void);

/* Ports. */

/** Makes a configuration for doca_flow_port_start(), which copies it. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_create(struct doca_flow_port_cfg** cfg);
/** May follow doca_flow_port_start() at once. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_destroy(struct doca_flow_port_cfg* cfg);
/** The number by which forwards and `parser_meta.port_id` name the port. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_set_port_id(struct doca_flow_port_cfg* cfg,
                                                              uint16_t port_id);
/** The port is this device's; for NULL, that of the DPDK port with the same id. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_set_dev(struct doca_flow_port_cfg* cfg,
                                                          struct doca_dev* dev);
/** The port is this representor. In switch mode, start its device's port first. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_set_dev_rep(struct doca_flow_port_cfg* cfg,
                                                              struct doca_dev_rep* dev);
/** Tunes a card's driver. Any text is accepted. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_set_devargs(struct doca_flow_port_cfg* cfg,
                                                              const char* devargs);
/** The size of what doca_flow_port_priv_data() gives. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_set_priv_data_size(struct doca_flow_port_cfg* cfg,
                                                                     uint16_t priv_data_size);
/** A card's memory for the entries' actions: 0, or a power of two from 64. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_port_cfg_set_actions_mem_size(struct doca_flow_port_cfg* cfg, uint32_t size);
#if SOFTDPU_DOCA_MINOR >= 2
/** How many of one resource the port has, under DOCA_FLOW_RESOURCE_MODE_PORT. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_set_nr_resources(struct doca_flow_port_cfg* cfg,
                                                                   enum doca_flow_resource type,
                                                                   uint32_t nr_resources);
#endif
/** The queues for frames that miss, under DOCA_FLOW_PORT_DEFAULT_MISS_RSS. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_set_rss_cfg(
    struct doca_flow_port_cfg* cfg, const struct doca_flow_resource_rss_cfg* rss_cfg);
/** The port's SAs neither number frames nor check for replays, whatever `sn_en` says. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_port_cfg_set_ipsec_sn_offload_disable(struct doca_flow_port_cfg* cfg);
/** The state that the port starts in; ACTIVE by default. Of the programs that have a port, the one
 * whose state comes first in the enum gets the frames. An UNCONNECTED one gets none. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_set_operation_state(
    struct doca_flow_port_cfg* cfg, enum doca_flow_port_operation_state state);
/** Where a card's driver refreshes counters. Ours need no refreshing. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_port_cfg_set_service_threads_core(struct doca_flow_port_cfg* cfg, uint32_t core);
/** How often a card's driver refreshes counters. Ours need no refreshing. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_port_cfg_set_service_threads_cycle(struct doca_flow_port_cfg* cfg, uint32_t cycle_ms);
/** Takes over the port's frames. ALREADY_EXIST if its id is taken, or another program has the port
 * in the same state. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_start(const struct doca_flow_port_cfg* cfg,
                                                    struct doca_flow_port** port);
/** Destroys the port and its pipes. No entry's callback runs. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_stop(struct doca_flow_port* port);
/** In vnf mode, lets `port` forward to `pair_port`. Call it once for each direction. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_pair(struct doca_flow_port* port,
                                                   struct doca_flow_port* pair_port);
/** The port that has the pipes of this port's switch; of the first switch, for NULL. */
DOCA_EXPERIMENTAL struct doca_flow_port* doca_flow_port_switch_get(
    const struct doca_flow_port* port);
/** Zeroed bytes for the program, which last until the port stops. */
DOCA_EXPERIMENTAL uint8_t* doca_flow_port_priv_data(struct doca_flow_port* port);
/** ALREADY_EXIST if another program has the port in that state, unless it is UNCONNECTED. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_operation_state_modify(
    struct doca_flow_port* port, enum doca_flow_port_operation_state state);
#if SOFTDPU_DOCA_MINOR >= 2
/** What becomes of a frame that misses a pipe with no `fwd_miss`. By default, the kernel gets it.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_update_default_miss(
    struct doca_flow_port* port, enum doca_flow_port_default_miss miss, bool is_shared);
#endif
/** Destroys the port's pipes. Does nothing for NULL. */
DOCA_EXPERIMENTAL void doca_flow_port_pipes_flush(struct doca_flow_port* port);
/** Prints the port's pipes as `softdpu flow show` does. */
DOCA_EXPERIMENTAL void doca_flow_port_pipes_dump(struct doca_flow_port* port, FILE* f);
/** The big-endian entropy that a card works out for a tunnel around such a packet. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_calc_entropy(struct doca_flow_port* port,
                                                           struct doca_flow_entropy_format* header,
                                                           uint16_t* entropy);

/* Pipes. */

/** Makes a configuration for a pipe of `port`. Its setters copy what they are given. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_create(struct doca_flow_pipe_cfg** cfg,
                                                         struct doca_flow_port* port);
/** May follow doca_flow_pipe_create() at once. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_destroy(struct doca_flow_pipe_cfg* cfg);
/** What findings and `softdpu flow` call the pipe. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_name(struct doca_flow_pipe_cfg* cfg,
                                                           const char* name);
/** A remark that `softdpu flow show` prints. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_label(struct doca_flow_pipe_cfg* cfg,
                                                            const char* label);
/** BASIC by default. Each type has its own function for adding entries. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_type(struct doca_flow_pipe_cfg* cfg,
                                                           enum doca_flow_pipe_type type);
/** Whether the pipe is for frames that come in, as by default, or go out. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_domain(struct doca_flow_pipe_cfg* cfg,
                                                             enum doca_flow_pipe_domain domain);
/** A hint for a card's driver. Our pipes take frames from either side. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_dir_info(
    struct doca_flow_pipe_cfg* cfg, enum doca_flow_direction_info dir_info);
/** A domain's frames start at its root. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_is_root(struct doca_flow_pipe_cfg* cfg,
                                                              bool is_root);
/** The most entries; 8,192 by default. Memory is taken only as they come. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_nr_entries(struct doca_flow_pipe_cfg* cfg,
                                                                 uint32_t nr_entries);
/** Either may be NULL. With a mask, only the fields and bits that it has count. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_pipe_cfg_set_match(struct doca_flow_pipe_cfg* cfg, const struct doca_flow_match* match,
                             const struct doca_flow_match* match_mask);
/** Templates, of which each entry picks one. Any array, and any element, may be NULL. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_actions(
    struct doca_flow_pipe_cfg* cfg, struct doca_flow_actions* const* actions,
    struct doca_flow_actions* const* actions_masks,
    struct doca_flow_action_descs* const* action_descs, size_t nr_actions);
/** The counter, meter and aging of each entry. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_monitor(
    struct doca_flow_pipe_cfg* cfg, const struct doca_flow_monitor* monitor);
/** The templates of an ordered-list pipe. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_ordered_lists(
    struct doca_flow_pipe_cfg* cfg, struct doca_flow_ordered_list* const* ordered_lists,
    size_t nr_ordered_lists);
/** The ways in which a hash pipe may pick an entry; HASH by default. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_pipe_cfg_set_hash_map_algorithm(struct doca_flow_pipe_cfg* cfg, uint32_t algorithm_flags);
/** Allows doca_flow_resource_query_pipe_miss(). */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_miss_counter(struct doca_flow_pipe_cfg* cfg,
                                                                   bool miss_counter);
/** Allows doca_flow_pipe_resize(). */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_is_resizable(struct doca_flow_pipe_cfg* cfg,
                                                                   bool is_resizable);
/** How full, in percent, a resizable pipe is when the pipe callback is told. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_congestion_level_threshold(
    struct doca_flow_pipe_cfg* cfg, uint8_t congestion_level_threshold);
/** A queue that will not change this pipe, and that a resize need not wait for. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_excluded_queue(struct doca_flow_pipe_cfg* cfg,
                                                                     uint16_t pipe_queue);
/** What the pipe callback is given. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_user_ctx(struct doca_flow_pipe_cfg* cfg,
                                                               void* user_ctx);
/** Either forward may be NULL. A pipe matches nothing until it has an entry. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_create(const struct doca_flow_pipe_cfg* cfg,
                                                     const struct doca_flow_fwd* fwd,
                                                     const struct doca_flow_fwd* fwd_miss,
                                                     struct doca_flow_pipe** pipe);
/** Destroys the pipe and its entries. No entry's callback runs. */
DOCA_EXPERIMENTAL void doca_flow_pipe_destroy(struct doca_flow_pipe* pipe);
/** Takes effect at once. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_update_miss(struct doca_flow_pipe* pipe,
                                                          const struct doca_flow_fwd* fwd_miss);
/** Grows the pipe until it is at most `new_congestion_level` percent full. It ends as each queue is
 * processed. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_pipe_resize(struct doca_flow_pipe* pipe, uint8_t new_congestion_level,
                      doca_flow_pipe_resize_nr_entries_changed_cb nr_entries_changed_cb,
                      doca_flow_pipe_resize_entry_relocate_cb entry_relocation_cb);
/** The hash that a hash pipe works out for such a frame. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_calc_hash(struct doca_flow_pipe* pipe,
                                                        const struct doca_flow_match* match,
                                                        uint32_t* hash);
/** Prints the pipe as `softdpu flow show` does. */
DOCA_EXPERIMENTAL void doca_flow_pipe_dump(struct doca_flow_pipe* pipe, FILE* f);
/** The target for a forward of type TARGET. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_get_target(enum doca_flow_target_type type,
                                                    struct doca_flow_target** target);

/* Entries. An entry's match, actions, monitor, forward and result may each be NULL. How a change
 * went is told to the entry callback, when its queue is processed. */

#if SOFTDPU_DOCA_MINOR >= 3
/** Gives the values that a basic pipe left to its entries. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_basic_add_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_match* match,
    uint8_t action_idx, const struct doca_flow_actions* actions,
    const struct doca_flow_monitor* monitor, const struct doca_flow_fwd* fwd, uint32_t flags,
    void* usr_ctx, struct doca_flow_pipe_entry** entry);
/** Replaces what an entry does. Its match and counter stay, and so does its forward for NULL. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_basic_update_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, uint8_t action_idx,
    const struct doca_flow_actions* actions, const struct doca_flow_monitor* monitor,
    const struct doca_flow_fwd* fwd, uint32_t flags, struct doca_flow_pipe_entry* entry);
/** An entry with a match and actions of its own. The lowest priority wins. Its callback runs inside
 * this call. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_control_add_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_match* match,
    const struct doca_flow_match* match_mask, const struct doca_flow_match_condition* condition,
    const struct doca_flow_actions* actions, const struct doca_flow_actions* actions_mask,
    const struct doca_flow_action_descs* action_descs, const struct doca_flow_monitor* monitor,
    uint32_t priority, const struct doca_flow_fwd* fwd, void* usr_ctx,
    struct doca_flow_pipe_entry** entry);
#endif
#if SOFTDPU_DOCA_MINOR >= 2
/** The mask gives the prefix. The longest wins. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_lpm_add_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_match* match,
    const struct doca_flow_match* match_mask, uint8_t action_idx,
    const struct doca_flow_actions* actions, const struct doca_flow_monitor* monitor,
    const struct doca_flow_fwd* fwd, uint32_t flags, void* usr_ctx,
    struct doca_flow_pipe_entry** entry);
#endif
/** As doca_flow_pipe_basic_update_entry(), with the entry's template. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_lpm_update_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_actions* actions,
    const struct doca_flow_monitor* monitor, const struct doca_flow_fwd* fwd, uint32_t flags,
    struct doca_flow_pipe_entry* entry);
#if SOFTDPU_DOCA_MINOR >= 2
/** A port's mask is the top of a range that starts at its value, or 0 for any. The lowest priority
 * wins. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_acl_add_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_match* match,
    const struct doca_flow_match* match_mask, uint8_t action_idx,
    const struct doca_flow_actions* actions, uint32_t priority, const struct doca_flow_fwd* fwd,
    uint32_t flags, void* usr_ctx, struct doca_flow_pipe_entry** entry);
#endif
#if SOFTDPU_DOCA_MINOR >= 1
/** As doca_flow_pipe_lpm_update_entry(), for an ACL's entry. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_acl_update_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_actions* actions,
    const struct doca_flow_monitor* monitor, const struct doca_flow_fwd* fwd, uint32_t flags,
    struct doca_flow_pipe_entry* entry);
#endif
/** Fills the slot `idx`, with the values that the pipe's list left to its entries. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_ordered_list_add_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, uint32_t idx,
    const struct doca_flow_ordered_list* ordered_list, const struct doca_flow_fwd* fwd,
    uint32_t flags, void* user_ctx, struct doca_flow_pipe_entry** entry);
#if SOFTDPU_DOCA_MINOR >= 2
/** Fills the slot `entry_index`. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_hash_add_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, uint32_t entry_index, uint8_t action_idx,
    const struct doca_flow_actions* actions, const struct doca_flow_monitor* monitor,
    const struct doca_flow_fwd* fwd, uint32_t flags, void* usr_ctx,
    struct doca_flow_pipe_entry** entry);
#endif
/** The handle lasts until the entry callback for this has returned. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_remove_entry(uint16_t pipe_queue, uint32_t flags,
                                                           struct doca_flow_pipe_entry* entry);
/** IN_PROCESS until the entry's last change has been processed. */
DOCA_EXPERIMENTAL enum doca_flow_entry_status doca_flow_pipe_entry_get_status(
    struct doca_flow_pipe_entry* entry);
/** Runs the callbacks of a queue's changes: all of them, if `max_processed_entries` is 0. It need
 * never wait. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_entries_process(struct doca_flow_port* port,
                                                         uint16_t pipe_queue, uint64_t timeout,
                                                         uint32_t max_processed_entries);
/** Tells the entry callback of this queue's entries that have aged. Gives their count, or -1 once
 * there are no more. */
DOCA_EXPERIMENTAL int doca_flow_aging_handle(struct doca_flow_port* port, uint16_t queue,
                                             uint64_t quota, uint64_t max_entries);

/* Counters and shared resources. */

/** Reads an entry's counter; for an ordered list, one result for each of its counters. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_resource_query_entry(
    struct doca_flow_pipe_entry* entry, struct doca_flow_resource_query* query_stats);
/** Reads the counter that doca_flow_pipe_cfg_set_miss_counter() asked for. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_resource_query_pipe_miss(
    struct doca_flow_pipe* pipe, struct doca_flow_resource_query* query_stats);
/** Sets up one of the library's shared resources. Entries that use it change with it. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_shared_resource_set_cfg(enum doca_flow_shared_resource_type type, uint32_t id,
                                  struct doca_flow_shared_resource_cfg* cfg);
/** Ties the library's shared resources to a port or a pipe; with NULL, to neither. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_shared_resources_bind(enum doca_flow_shared_resource_type type, uint32_t* res_array,
                                uint32_t res_array_len, void* bindable_obj);
/** Reads the library's shared counters, or the sequence numbers of its SAs. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_shared_resources_query(
    enum doca_flow_shared_resource_type type, uint32_t* res_array,
    struct doca_flow_resource_query* query_results_array, uint32_t array_len);
#if SOFTDPU_DOCA_MINOR >= 2
/** Takes one of the port's resources, to share. EMPTY if none is left. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_shared_resource_get(
    struct doca_flow_port* port, enum doca_flow_shared_resource_type type, uint32_t* id);
/** Gives it back. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_shared_resource_put(
    struct doca_flow_port* port, enum doca_flow_shared_resource_type type, uint32_t id);
/** Sets it up. Entries that use it change with it. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_shared_resource_set_cfg(
    struct doca_flow_port* port, enum doca_flow_shared_resource_type type, uint32_t id,
    struct doca_flow_shared_resource_cfg* cfg);
/** Reads the port's shared counters, or the sequence numbers of its SAs. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_shared_resources_query(
    struct doca_flow_port* port, enum doca_flow_shared_resource_type type, uint32_t* res_array,
    struct doca_flow_resource_query* query_results_array, uint32_t array_len);
#endif

/* Tunnels. */

/** Lets pipes match up to 8 Geneve options, with 7 words of data between them. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_parser_geneve_opt_create(
    const struct doca_flow_port* port, const struct doca_flow_parser_geneve_opt_cfg tlv_list[],
    uint8_t nb_options, struct doca_flow_parser** parser);
/** Pipes that match the options go on doing so. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_parser_geneve_opt_destroy(struct doca_flow_parser* parser);
/** INVALID_VALUE unless the label fits 20 bits, and the class 3. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_mpls_label_encode(uint32_t label, uint8_t traffic_class,
                                                           uint8_t ttl, bool bottom_of_stack,
                                                           struct doca_flow_header_mpls* mpls);
/** Any result may be NULL. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_mpls_label_decode(const struct doca_flow_header_mpls* mpls,
                                                           uint32_t* label, uint8_t* traffic_class,
                                                           uint8_t* ttl, bool* bottom_of_stack);

SOFTDPU_END_C

#endif
