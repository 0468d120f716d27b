/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * DOCA Flow: pipes of matches and actions that steer the frames of a port.
 *
 * A program calls doca_flow_init(), starts its ports, creates pipes and adds entries to them.
 * Changes to entries go through pipe queues, and doca_flow_entries_process() reports their results.
 */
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
/**
 * When a change to an entry takes effect. A change with DOCA_FLOW_WAIT_FOR_BATCH waits until its
 * queue is processed, or until a later change on that queue has DOCA_FLOW_NO_WAIT.
 */
enum doca_flow_flags_type { DOCA_FLOW_NO_WAIT = 0, DOCA_FLOW_WAIT_FOR_BATCH = 1 << 0 };
#else
/** Sets the bits of `flag` in `flags`. */
#define DOCA_FLOW_FLAGS_SET(flags, flag) ((flags) |= (flag))

/** Clears the bits of `flag` in `flags`. */
#define DOCA_FLOW_FLAGS_UNSET(flags, flag) ((flags) &= ~(flag))

/** Tests whether `flags` has any bit of `flag`. */
#define DOCA_FLOW_FLAGS_IS_SET(flags, flag) (((flags) & (flag)) != 0)

/**
 * When a change to an entry takes effect. A change with only DOCA_FLOW_ENTRY_FLAGS_WAIT_FOR_BATCH
 * waits until its queue is processed, or until a later change on that queue does not wait.
 */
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

/**
 * The entry callback, which reports that an entry was added, updated or removed, or has aged. It
 * runs inside one of the program's calls on `pipe_queue`. `user_ctx` is the pointer that the entry
 * was added with.
 */
typedef void (*doca_flow_entry_process_cb)(struct doca_flow_pipe_entry* entry, uint16_t pipe_queue,
                                           enum doca_flow_entry_status status,
                                           enum doca_flow_entry_op op, void* user_ctx);

/**
 * The pipe callback, which reports that a pipe is congested or has been resized. `user_ctx` is the
 * pointer from doca_flow_pipe_cfg_set_user_ctx().
 */
typedef void (*doca_flow_pipe_process_cb)(struct doca_flow_pipe* pipe,
                                          enum doca_flow_pipe_status status,
                                          enum doca_flow_pipe_op op, void* user_ctx);

/**
 * Reports that a shared resource is no longer bound, because the pipe or port `bindable_obj` has
 * been destroyed.
 */
typedef void (*doca_flow_shared_resource_unbind_cb)(enum doca_flow_shared_resource_type type,
                                                    uint32_t shared_resource_id,
                                                    void* bindable_obj);

/** Tells the program a pipe's new size, inside doca_flow_pipe_resize(). */
typedef doca_error_t (*doca_flow_pipe_resize_nr_entries_changed_cb)(void* pipe_user_ctx,
                                                                    uint32_t nr_entries);

/**
 * Runs for each entry of a pipe that is being resized. If it returns DOCA_SUCCESS, the entry's user
 * context becomes `*new_entry_user_ctx`.
 */
typedef doca_error_t (*doca_flow_pipe_resize_entry_relocate_cb)(void* pipe_user_ctx,
                                                                uint16_t pipe_queue,
                                                                void* entry_user_ctx,
                                                                void** new_entry_user_ctx);

/* The library. */

#if SOFTDPU_DOCA_MINOR >= 3
/**
 * Creates a configuration for doca_flow_init(). The caller frees it with doca_flow_cfg_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_create(struct doca_flow_cfg** cfg);
#endif

/** Destroys a library configuration. doca_flow_init() keeps its own copy. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_destroy(struct doca_flow_cfg* cfg);

/**
 * Sets how many queues each port has for changing entries. There is no default: doca_flow_init()
 * needs at least 1. Only one thread at a time may use a queue.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_pipe_queues(struct doca_flow_cfg* cfg,
                                                             uint16_t pipe_queues);

/**
 * Sets how many unprocessed changes a pipe queue holds. The default is 128, which 0 also chooses.
 * Returns DOCA_ERROR_INVALID_VALUE above 1,024.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_queue_depth(struct doca_flow_cfg* cfg,
                                                             uint32_t queue_depth);

/**
 * Sets the mode from words with commas between them, such as "vnf,hws". The default is "vnf".
 * Besides "vnf" and "switch", only "expert" and, before DOCA 3.2, "isolated" have an effect; other
 * words are accepted.
 *
 * Returns DOCA_ERROR_NOT_SUPPORTED for "remote_vnf". Returns DOCA_ERROR_INVALID_VALUE unless there
 * is exactly one of "vnf" and "switch".
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_mode_args(struct doca_flow_cfg* cfg,
                                                           const char* mode_args);
#if SOFTDPU_DOCA_MINOR >= 2
/**
 * Chooses whether counters, meters and shared resources belong to the library, which is the
 * default, or to each port. DOCA_FLOW_RESOURCE_MODE_PORT goes with
 * doca_flow_port_cfg_set_nr_resources() and doca_flow_port_shared_resource_get().
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_resource_mode(struct doca_flow_cfg* cfg,
                                                               enum doca_flow_resource_mode mode);
#endif

/**
 * Sets how many non-shared counters all entries may have together; the default is 0. Entries beyond
 * the number still work in softdpu, with the warning `flow.resources`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_nr_counters(struct doca_flow_cfg* cfg,
                                                             uint32_t nr_counters);

/**
 * Sets how many non-shared meters all entries may have together; the default is 0. Entries beyond
 * the number still work in softdpu, with the warning `flow.resources`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_nr_meters(struct doca_flow_cfg* cfg,
                                                           uint32_t nr_meters);

/**
 * Gives the library `nr_shared_resource` shared resources of one type, with ids from 0. The default
 * is none. Returns DOCA_ERROR_INVALID_VALUE for an unknown type.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_cfg_set_nr_shared_resource(struct doca_flow_cfg* cfg, uint32_t nr_shared_resource,
                                     enum doca_flow_shared_resource_type type);

/** Sizes the ACL tables of a card. softdpu accepts the value, which has no effect. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_nr_acl_collisions(struct doca_flow_cfg* cfg,
                                                                   uint8_t nr_acl_collisions);

/**
 * Sets the entry callback, which reports the result of each addition, update and removal, and each
 * entry that has aged. `cb` may be NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_cb_entry_process(struct doca_flow_cfg* cfg,
                                                                  doca_flow_entry_process_cb cb);

/**
 * Sets the pipe callback, which reports that a resizable pipe is congested or has been resized.
 * `cb` may be NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_cb_pipe_process(struct doca_flow_cfg* cfg,
                                                                 doca_flow_pipe_process_cb cb);

/**
 * Sets the callback that runs for each shared resource whose pipe or port is destroyed; see
 * doca_flow_shared_resources_bind(). `cb` may be NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_cb_shared_resource_unbind(
    struct doca_flow_cfg* cfg, doca_flow_shared_resource_unbind_cb cb);

/**
 * Copies the Toeplitz key that RSS uses on all ports. Returns DOCA_ERROR_INVALID_VALUE unless
 * `rss_key_len` is 40.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_rss_key(struct doca_flow_cfg* cfg,
                                                         const uint8_t* rss_key,
                                                         uint32_t rss_key_len);

/**
 * Copies the RSS configuration for frames that miss, on each port whose default miss is RSS and
 * that has no configuration from doca_flow_port_cfg_set_rss_cfg(). Returns DOCA_ERROR_INVALID_VALUE
 * unless the RSS configuration has an array of 1 to 65,535 queues.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_default_rss(
    struct doca_flow_cfg* cfg, const struct doca_flow_resource_rss_cfg* rss);

/**
 * Copies the program's own fields into the configuration. After doca_flow_init(), every match and
 * every set of actions that the program passes must be large enough to hold its defined fields.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_cfg_set_definitions(struct doca_flow_cfg* cfg, const struct doca_flow_definitions* defs);
#if SOFTDPU_DOCA_MINOR >= 1
/**
 * Attaches the settings for a card's tuning tool. They have no effect in softdpu, where `softdpu
 * flow` can inspect any program.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_cfg_set_tune_cfg(struct doca_flow_cfg* cfg,
                                                          struct doca_flow_tune_cfg* tune_cfg);

/**
 * Creates a configuration for doca_flow_cfg_set_tune_cfg(). The caller frees it with
 * doca_flow_tune_cfg_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_tune_cfg_create(struct doca_flow_tune_cfg** cfg);

/** Destroys a tuning configuration. doca_flow_cfg_set_tune_cfg() keeps no reference to it. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_tune_cfg_destroy(struct doca_flow_tune_cfg* cfg);

/** Sets how much a card's tuning tool may learn. softdpu accepts the value, which has no effect. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_tune_cfg_set_profile(struct doca_flow_tune_cfg* cfg,
                                                              enum doca_flow_tune_profile profile);
#endif

/**
 * Initialises Flow with a copy of `cfg`. Call it before any port starts.
 *
 * Returns DOCA_ERROR_BAD_STATE if Flow is already initialised, and DOCA_ERROR_INVALID_VALUE if the
 * number of pipe queues is 0.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_init(struct doca_flow_cfg* cfg);

/**
 * Stops the ports that are still running, and frees the library's resources. doca_flow_init() may
 * then be called again. Does nothing if Flow is not initialised.
 */
DOCA_EXPERIMENTAL void doca_flow_destroy(void);

/* Ports. */

/**
 * Creates a configuration for doca_flow_port_start(). The caller frees it with
 * doca_flow_port_cfg_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_create(struct doca_flow_port_cfg** cfg);

/** Destroys a port configuration. doca_flow_port_start() keeps no reference to it. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_destroy(struct doca_flow_port_cfg* cfg);

/**
 * Sets the number by which forwards and `parser_meta.port_id` name the port. Every port needs an id
 * of its own; there is no default.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_set_port_id(struct doca_flow_port_cfg* cfg,
                                                              uint16_t port_id);

/**
 * Sets the device whose port is started. The device must still be open at doca_flow_port_start().
 * With a NULL `dev` and no representor, the port is the DPDK port that has this configuration's
 * port id.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_set_dev(struct doca_flow_port_cfg* cfg,
                                                          struct doca_dev* dev);

/**
 * Makes the port that of the representor `dev`, whatever device is also set. In switch mode, the
 * port of the representor's device must be started first.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_set_dev_rep(struct doca_flow_port_cfg* cfg,
                                                              struct doca_dev_rep* dev);

/** Passes arguments to a card's driver. softdpu accepts any text, which has no effect. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_set_devargs(struct doca_flow_port_cfg* cfg,
                                                              const char* devargs);

/** Sets how many bytes doca_flow_port_priv_data() provides. The default is 0. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_set_priv_data_size(struct doca_flow_port_cfg* cfg,
                                                                     uint16_t priv_data_size);

/**
 * Sets the memory that a card reserves for the actions of entries. softdpu checks `size` but does
 * not count that memory. Returns DOCA_ERROR_INVALID_VALUE unless `size` is 0, or a power of two
 * that is at least 64.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_port_cfg_set_actions_mem_size(struct doca_flow_port_cfg* cfg, uint32_t size);
#if SOFTDPU_DOCA_MINOR >= 2
/**
 * Sets how many resources of one type the port has under DOCA_FLOW_RESOURCE_MODE_PORT, shared and
 * non-shared together. The default is 0. Returns DOCA_ERROR_INVALID_VALUE for an unknown type.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_set_nr_resources(struct doca_flow_port_cfg* cfg,
                                                                   enum doca_flow_resource type,
                                                                   uint32_t nr_resources);
#endif

/**
 * Copies the RSS configuration for frames that miss while the port's default miss is RSS. It takes
 * the place of doca_flow_cfg_set_default_rss() for this port. Returns DOCA_ERROR_INVALID_VALUE
 * unless the RSS configuration has an array of 1 to 65,535 queues.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_set_rss_cfg(
    struct doca_flow_port_cfg* cfg, const struct doca_flow_resource_rss_cfg* rss_cfg);

/**
 * Turns off sequence number offload on the port. Its IPsec actions then neither number frames nor
 * check for replays, whatever their `sn_en` says.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_port_cfg_set_ipsec_sn_offload_disable(struct doca_flow_port_cfg* cfg);

/**
 * Sets the state in which the port starts; the default is DOCA_FLOW_PORT_OPERATION_STATE_ACTIVE. If
 * several programs have the port, the one whose state comes first in the enum gets the frames. An
 * unconnected port gets none. Returns DOCA_ERROR_INVALID_VALUE for an unknown state.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_cfg_set_operation_state(
    struct doca_flow_port_cfg* cfg, enum doca_flow_port_operation_state state);

/**
 * Sets the core on which a card's driver refreshes counters. This has no effect in softdpu, whose
 * counters are always current.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_port_cfg_set_service_threads_core(struct doca_flow_port_cfg* cfg, uint32_t core);

/**
 * Sets how often a card's driver refreshes counters. This has no effect in softdpu, whose counters
 * are always current.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_port_cfg_set_service_threads_cycle(struct doca_flow_port_cfg* cfg, uint32_t cycle_ms);

/**
 * Starts a port, whose frames then go through Flow's pipes. The handle lasts until
 * doca_flow_port_stop() or doca_flow_destroy().
 *
 * Returns DOCA_ERROR_BAD_STATE before doca_flow_init(). Returns DOCA_ERROR_ALREADY_EXIST if this
 * program has already started the id, device or representor, or if another program has the port in
 * the same operation state. Returns DOCA_ERROR_INVALID_VALUE if `cfg` has no id, if it names no
 * open device, representor or DPDK port, or if in switch mode a representor comes before its
 * device.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_start(const struct doca_flow_port_cfg* cfg,
                                                    struct doca_flow_port** port);

/**
 * Stops a port, and destroys it with its pipes and their entries. The entry callback does not run.
 * In switch mode, stopping a device's port also stops and destroys the ports of its representors.
 * If another program shares the port, that program takes over the frames.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_stop(struct doca_flow_port* port);

/**
 * Lets the pipes of `port` forward to `pair_port` in vnf mode. Call it once for each direction; in
 * DOCA 3.0 one call pairs both. A forward between unpaired ports still works in softdpu, with the
 * warning `flow.unpaired`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_pair(struct doca_flow_port* port,
                                                   struct doca_flow_port* pair_port);

/**
 * Returns the port that holds the pipes of the switch to which `port` belongs, or of the first
 * switch if `port` is NULL. Returns NULL in vnf mode, and if no port has started.
 */
DOCA_EXPERIMENTAL struct doca_flow_port* doca_flow_port_switch_get(
    const struct doca_flow_port* port);

/**
 * Returns the port's private data, whose size doca_flow_port_cfg_set_priv_data_size() chose. The
 * bytes start as zeros, and the port frees them when it stops.
 */
DOCA_EXPERIMENTAL uint8_t* doca_flow_port_priv_data(struct doca_flow_port* port);

/**
 * Changes the operation state of a started port, which decides whether this program or another gets
 * the port's frames. In switch mode the whole switch changes.
 *
 * Returns DOCA_ERROR_ALREADY_EXIST if another program has the port in `state`, unless that is
 * DOCA_FLOW_PORT_OPERATION_STATE_UNCONNECTED. Returns DOCA_ERROR_INVALID_VALUE for an unknown
 * state.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_operation_state_modify(
    struct doca_flow_port* port, enum doca_flow_port_operation_state state);
#if SOFTDPU_DOCA_MINOR >= 2
/**
 * Chooses what happens to a frame that misses an ingress pipe with no `fwd_miss`, or that finds no
 * root pipe. By default the kernel gets the frame. In switch mode the choice covers the whole
 * switch. `is_shared` is ignored. Returns DOCA_ERROR_INVALID_VALUE for an unknown `miss`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_update_default_miss(
    struct doca_flow_port* port, enum doca_flow_port_default_miss miss, bool is_shared);
#endif

/**
 * Destroys all the port's pipes and their entries, without running the entry callback. In switch
 * mode the pipes belong to the device's port, so pass that one. Does nothing if `port` is NULL.
 */
DOCA_EXPERIMENTAL void doca_flow_port_pipes_flush(struct doca_flow_port* port);

/** Prints the port's pipes, with all their entries, to `f` in the format of `softdpu flow show`. */
DOCA_EXPERIMENTAL void doca_flow_port_pipes_dump(struct doca_flow_port* port, FILE* f);

/**
 * Calculates the tunnel entropy for a packet with the addresses, protocol and ports in `header`.
 * The result is a CRC-16 of those fields, in network byte order.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_calc_entropy(struct doca_flow_port* port,
                                                           struct doca_flow_entropy_format* header,
                                                           uint16_t* entropy);

/* Pipes. */

/**
 * Creates a configuration for a pipe on `port`. Its setters copy the structs and strings that they
 * are given. The caller frees it with doca_flow_pipe_cfg_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_create(struct doca_flow_pipe_cfg** cfg,
                                                         struct doca_flow_port* port);

/** Destroys a pipe configuration. doca_flow_pipe_create() keeps its own copy. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_destroy(struct doca_flow_pipe_cfg* cfg);

/** Sets the name by which softdpu's messages, `softdpu flow` and `--fault` refer to the pipe. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_name(struct doca_flow_pipe_cfg* cfg,
                                                           const char* name);

/** Sets a remark that `softdpu flow show` prints with the pipe. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_label(struct doca_flow_pipe_cfg* cfg,
                                                            const char* label);

/**
 * Sets the type of the pipe; the default is DOCA_FLOW_PIPE_BASIC. Each type has its own function
 * for adding entries. Returns DOCA_ERROR_INVALID_VALUE for an unknown type.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_type(struct doca_flow_pipe_cfg* cfg,
                                                           enum doca_flow_pipe_type type);

/**
 * Chooses whether the pipe is for frames that arrive, which is the default, or for frames that
 * leave. Returns DOCA_ERROR_INVALID_VALUE for an unknown domain.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_domain(struct doca_flow_pipe_cfg* cfg,
                                                             enum doca_flow_pipe_domain domain);

/**
 * Tells a card's driver from which side the pipe's frames come. This has no effect in softdpu,
 * whose pipes take frames from either side.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_dir_info(
    struct doca_flow_pipe_cfg* cfg, enum doca_flow_direction_info dir_info);

/**
 * Chooses whether the pipe is a root, at which a port's ingress or egress frames start. If there
 * are several roots for one direction, the oldest is used. A root in a secure domain is used only
 * if the direction has no other.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_is_root(struct doca_flow_pipe_cfg* cfg,
                                                              bool is_root);

/**
 * Sets how many entries the pipe holds. The default is 8,192, which 0 also chooses. Memory is
 * allocated only as entries are added. A hash pipe needs a power of two, or any number up to 254 if
 * it only floods.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_nr_entries(struct doca_flow_pipe_cfg* cfg,
                                                                 uint32_t nr_entries);

/**
 * Copies the pipe's match and its mask; either may be NULL.
 *
 * With no mask, a field of zero is ignored, a field of all ones comes from each entry, and any
 * other value is constant. With a mask, only the masked bits count, and a field of zero comes from
 * each entry too.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_pipe_cfg_set_match(struct doca_flow_pipe_cfg* cfg, const struct doca_flow_match* match,
                             const struct doca_flow_match* match_mask);

/**
 * Copies the pipe's action templates, of which each entry chooses one. Each array has `nr_actions`
 * elements; any array, and any element, may be NULL. A field of all ones takes its value from each
 * entry.
 *
 * Returns DOCA_ERROR_INVALID_VALUE for more than 32 templates or an invalid action, and
 * DOCA_ERROR_NOT_SUPPORTED for a field or action that softdpu lacks.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_actions(
    struct doca_flow_pipe_cfg* cfg, struct doca_flow_actions* const* actions,
    struct doca_flow_actions* const* actions_masks,
    struct doca_flow_action_descs* const* action_descs, size_t nr_actions);

/**
 * Copies the counter, meter and aging time that each entry of the pipe has. A value of all ones
 * comes from each entry. NULL means no monitor.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_monitor(
    struct doca_flow_pipe_cfg* cfg, const struct doca_flow_monitor* monitor);

/**
 * Copies the lists of an ordered-list pipe. An entry chooses a list by the list's `idx`.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if a list is NULL, has more than 64 elements or has an invalid
 * element, and DOCA_ERROR_NOT_SUPPORTED for a field or action that softdpu lacks.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_ordered_lists(
    struct doca_flow_pipe_cfg* cfg, struct doca_flow_ordered_list* const* ordered_lists,
    size_t nr_ordered_lists);

/**
 * Sets the algorithms by which a hash pipe may choose an entry, as bits of `enum
 * doca_flow_pipe_hash_map_algorithm`. The default is DOCA_FLOW_PIPE_HASH_MAP_ALGORITHM_HASH. A
 * forward that names no algorithm uses the lowest bit that is set.
 *
 * Returns DOCA_ERROR_NOT_SUPPORTED for DOCA_FLOW_PIPE_HASH_MAP_ALGORITHM_SELECT_ENABLED, and
 * DOCA_ERROR_INVALID_VALUE for 0 or an unknown bit.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_pipe_cfg_set_hash_map_algorithm(struct doca_flow_pipe_cfg* cfg, uint32_t algorithm_flags);

/** Chooses whether the pipe has a miss counter, for doca_flow_resource_query_pipe_miss(). */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_miss_counter(struct doca_flow_pipe_cfg* cfg,
                                                                   bool miss_counter);

/** Chooses whether the pipe reports congestion, and can grow with doca_flow_pipe_resize(). */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_is_resizable(struct doca_flow_pipe_cfg* cfg,
                                                                   bool is_resizable);

/**
 * Sets how full, in percent, a resizable pipe is when the pipe callback reports
 * DOCA_FLOW_PIPE_OP_CONGESTION_REACHED. The default is 100. The callback runs inside the call that
 * adds the entry, and not again until the pipe has been resized. Returns DOCA_ERROR_INVALID_VALUE
 * above 100.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_congestion_level_threshold(
    struct doca_flow_pipe_cfg* cfg, uint8_t congestion_level_threshold);

/**
 * Declares that `pipe_queue` will not change this pipe, so that a resize does not wait for that
 * queue to be processed. Each call excludes one more queue.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_excluded_queue(struct doca_flow_pipe_cfg* cfg,
                                                                     uint16_t pipe_queue);

/** Sets the pointer that the pipe callback and the resize callbacks are given. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_cfg_set_user_ctx(struct doca_flow_pipe_cfg* cfg,
                                                               void* user_ctx);

/**
 * Creates a pipe, which matches nothing until it has an entry. `fwd` is where matching frames go;
 * NULL leaves that to each entry. `fwd_miss` is where other frames go; NULL means the port's
 * default miss. The pipe lasts until doca_flow_pipe_destroy(), or until its port is flushed or
 * stopped.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if a forward names a port, pipe or shared resource that does not
 * exist, if `fwd_miss` goes to a port, if a hash pipe has an invalid size, or if an LPM pipe is a
 * root or has no IP address of all ones in its match. Returns DOCA_ERROR_BAD_STATE for a CT pipe
 * before doca_flow_ct_init().
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_create(const struct doca_flow_pipe_cfg* cfg,
                                                     const struct doca_flow_fwd* fwd,
                                                     const struct doca_flow_fwd* fwd_miss,
                                                     struct doca_flow_pipe** pipe);

/**
 * Destroys a pipe and its entries, without running the entry callback. Frames that are still
 * forwarded to the pipe are dropped. Does nothing if `pipe` is NULL.
 */
DOCA_EXPERIMENTAL void doca_flow_pipe_destroy(struct doca_flow_pipe* pipe);

/**
 * Changes at once where frames go that miss the pipe. NULL means the port's default miss. Returns
 * DOCA_ERROR_INVALID_VALUE if `fwd_miss` goes to a port, or names a pipe or shared resource that
 * does not exist.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_update_miss(struct doca_flow_pipe* pipe,
                                                          const struct doca_flow_fwd* fwd_miss);

/**
 * Grows a resizable pipe, if need be, to a power of two at which it is at most
 * `new_congestion_level` percent full. Either callback may be NULL.
 *
 * `nr_entries_changed_cb` runs inside this call, which returns its result. `entry_relocation_cb`
 * runs for each entry when that entry's queue is next processed. Once every queue that is not
 * excluded has been processed, the pipe callback reports DOCA_FLOW_PIPE_OP_RESIZED.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the pipe is not resizable or is being resized, or if the
 * level is not from 1 to 100.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_pipe_resize(struct doca_flow_pipe* pipe, uint8_t new_congestion_level,
                      doca_flow_pipe_resize_nr_entries_changed_cb nr_entries_changed_cb,
                      doca_flow_pipe_resize_entry_relocate_cb entry_relocation_cb);

/**
 * Calculates the hash that a hash pipe gives to a frame with the fields in `match`. The frame's
 * slot is the hash modulo the pipe's number of entries. The hash differs from a card's. Returns
 * DOCA_ERROR_INVALID_VALUE for another type of pipe.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_calc_hash(struct doca_flow_pipe* pipe,
                                                        const struct doca_flow_match* match,
                                                        uint32_t* hash);

/** Prints the pipe, with all its entries, to `f` in the format of `softdpu flow show`. */
DOCA_EXPERIMENTAL void doca_flow_pipe_dump(struct doca_flow_pipe* pipe, FILE* f);

/**
 * Gets the target for a forward of the type DOCA_FLOW_FWD_TARGET. The target is never freed.
 * Returns DOCA_ERROR_INVALID_VALUE unless `type` is DOCA_FLOW_TARGET_KERNEL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_get_target(enum doca_flow_target_type type,
                                                    struct doca_flow_target** target);

/* Entries. */

#if SOFTDPU_DOCA_MINOR >= 3
/**
 * Adds an entry to a basic pipe. `match`, `actions`, `monitor` and `fwd` give the values that the
 * pipe left changeable; any of them, and `entry`, may be NULL. `action_idx` chooses one of the
 * pipe's action templates.
 *
 * The entry callback reports the result, with `usr_ctx`, when `pipe_queue` is processed. If the
 * queue is full, this call first processes half of it. A duplicate key or a full pipe is reported
 * to the callback as DOCA_FLOW_ENTRY_STATUS_ERROR.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the pipe has another type, or if the queue, the action
 * template or a shared resource does not exist, or if the forward is invalid.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_basic_add_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_match* match,
    uint8_t action_idx, const struct doca_flow_actions* actions,
    const struct doca_flow_monitor* monitor, const struct doca_flow_fwd* fwd, uint32_t flags,
    void* usr_ctx, struct doca_flow_pipe_entry** entry);

/**
 * Replaces the actions, monitor and forward of an entry of a basic pipe. `action_idx` chooses one
 * of the pipe's action templates. Only values that the pipe left changeable are replaced. The entry
 * keeps its match and its counter's totals, and also its forward if `fwd` is NULL. Its aging starts
 * again. The entry callback reports DOCA_FLOW_ENTRY_OP_UPD when `pipe_queue` is processed.
 *
 * Returns DOCA_ERROR_AGAIN if the queue is full. Returns DOCA_ERROR_INVALID_VALUE if the pipe has
 * another type, or if the entry is in another pipe or is being removed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_basic_update_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, uint8_t action_idx,
    const struct doca_flow_actions* actions, const struct doca_flow_monitor* monitor,
    const struct doca_flow_fwd* fwd, uint32_t flags, struct doca_flow_pipe_entry* entry);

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
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_control_add_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_match* match,
    const struct doca_flow_match* match_mask, const struct doca_flow_match_condition* condition,
    const struct doca_flow_actions* actions, const struct doca_flow_actions* actions_mask,
    const struct doca_flow_action_descs* action_descs, const struct doca_flow_monitor* monitor,
    uint32_t priority, const struct doca_flow_fwd* fwd, void* usr_ctx,
    struct doca_flow_pipe_entry** entry);
#endif
#if SOFTDPU_DOCA_MINOR >= 2
/**
 * Adds a prefix to an LPM pipe. `match` has the IP address, and `match_mask` the mask of the
 * prefix. The longest prefix that matches a frame wins. `action_idx` chooses one of the pipe's
 * action templates. `actions`, `monitor`, `fwd` and `entry` may be NULL.
 *
 * The entry callback reports the result, with `usr_ctx`, when `pipe_queue` is processed. If the
 * queue is full, this call first processes half of it.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the mask is not that of a prefix, if the pipe has another
 * type, if the queue, the action template or a shared resource does not exist, or if the forward is
 * invalid.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_lpm_add_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_match* match,
    const struct doca_flow_match* match_mask, uint8_t action_idx,
    const struct doca_flow_actions* actions, const struct doca_flow_monitor* monitor,
    const struct doca_flow_fwd* fwd, uint32_t flags, void* usr_ctx,
    struct doca_flow_pipe_entry** entry);
#endif

/**
 * Replaces the actions, monitor and forward of an entry of an LPM pipe, using the action template
 * that the entry was added with. Only values that the pipe left changeable are replaced. The entry
 * keeps its match and its counter's totals, and also its forward if `fwd` is NULL. Its aging starts
 * again. The entry callback reports DOCA_FLOW_ENTRY_OP_UPD when `pipe_queue` is processed.
 *
 * Returns DOCA_ERROR_AGAIN if the queue is full. Returns DOCA_ERROR_INVALID_VALUE if the pipe has
 * another type, or if the entry is in another pipe or is being removed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_lpm_update_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_actions* actions,
    const struct doca_flow_monitor* monitor, const struct doca_flow_fwd* fwd, uint32_t flags,
    struct doca_flow_pipe_entry* entry);
#if SOFTDPU_DOCA_MINOR >= 2
/**
 * Adds a rule to an ACL pipe. Of the rules that match a frame, the one with the lowest `priority`
 * wins. `match_mask` has the masks of the IP addresses. For a TCP or UDP port, `match` has the
 * first number of a range and `match_mask` the last; 0 in `match_mask` matches any port.
 * `action_idx` chooses one of the pipe's action templates. `actions`, `fwd` and `entry` may be
 * NULL.
 *
 * The entry callback reports the result, with `usr_ctx`, when `pipe_queue` is processed. If the
 * queue is full, this call first processes half of it.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if a range ends before it starts, if the pipe has another type,
 * if the queue or the action template does not exist, or if the forward is invalid.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_acl_add_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_match* match,
    const struct doca_flow_match* match_mask, uint8_t action_idx,
    const struct doca_flow_actions* actions, uint32_t priority, const struct doca_flow_fwd* fwd,
    uint32_t flags, void* usr_ctx, struct doca_flow_pipe_entry** entry);
#endif
#if SOFTDPU_DOCA_MINOR >= 1
/**
 * Replaces the actions, monitor and forward of an entry of an ACL pipe, using the action template
 * that the entry was added with. Only values that the pipe left changeable are replaced. The entry
 * keeps its match and its counter's totals, and also its forward if `fwd` is NULL. Its aging starts
 * again. The entry callback reports DOCA_FLOW_ENTRY_OP_UPD when `pipe_queue` is processed.
 *
 * Returns DOCA_ERROR_AGAIN if the queue is full. Returns DOCA_ERROR_INVALID_VALUE if the pipe has
 * another type, or if the entry is in another pipe or is being removed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_acl_update_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, const struct doca_flow_actions* actions,
    const struct doca_flow_monitor* monitor, const struct doca_flow_fwd* fwd, uint32_t flags,
    struct doca_flow_pipe_entry* entry);
#endif

/**
 * Fills the slot `idx` of an ordered-list pipe. `ordered_list->idx` chooses one of the pipe's
 * lists, and the elements give the values that the list left changeable. `fwd` and `entry` may be
 * NULL.
 *
 * The entry callback reports the result, with `user_ctx`, when `pipe_queue` is processed. If the
 * queue is full, this call first processes half of it.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if `idx` is not below the pipe's number of entries, if the pipe
 * has another type, if the queue, the list or a shared resource does not exist, or if the forward
 * is invalid.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_ordered_list_add_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, uint32_t idx,
    const struct doca_flow_ordered_list* ordered_list, const struct doca_flow_fwd* fwd,
    uint32_t flags, void* user_ctx, struct doca_flow_pipe_entry** entry);
#if SOFTDPU_DOCA_MINOR >= 2
/**
 * Fills the slot `entry_index` of a hash pipe. Frames that are mapped to an empty slot miss.
 * `action_idx` chooses one of the pipe's action templates. `actions`, `monitor`, `fwd` and `entry`
 * may be NULL.
 *
 * The entry callback reports the result, with `usr_ctx`, when `pipe_queue` is processed. If the
 * queue is full, this call first processes half of it. A slot that is already filled is reported to
 * the callback as DOCA_FLOW_ENTRY_STATUS_ERROR.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if `entry_index` is not below the pipe's number of entries, if
 * the pipe has another type, if the queue, the action template or a shared resource does not exist,
 * or if the forward is invalid.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_hash_add_entry(
    uint16_t pipe_queue, struct doca_flow_pipe* pipe, uint32_t entry_index, uint8_t action_idx,
    const struct doca_flow_actions* actions, const struct doca_flow_monitor* monitor,
    const struct doca_flow_fwd* fwd, uint32_t flags, void* usr_ctx,
    struct doca_flow_pipe_entry** entry);
#endif

/**
 * Removes an entry from its pipe. The entry callback reports DOCA_FLOW_ENTRY_OP_DEL when
 * `pipe_queue` is processed, which happens inside this call if the queue becomes full. `entry`
 * stays valid until that callback has returned.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the queue does not exist, or if the entry is already being
 * removed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_pipe_remove_entry(uint16_t pipe_queue, uint32_t flags,
                                                           struct doca_flow_pipe_entry* entry);

/**
 * Returns the result of the entry's last change, which is DOCA_FLOW_ENTRY_STATUS_IN_PROCESS until
 * that change has been processed.
 */
DOCA_EXPERIMENTAL enum doca_flow_entry_status doca_flow_pipe_entry_get_status(
    struct doca_flow_pipe_entry* entry);

/**
 * Makes the waiting changes of `pipe_queue` take effect, and runs the entry callback for up to
 * `max_processed_entries` of them, or for all if that is 0. It also does this queue's part of any
 * resize. softdpu never has to wait, so `timeout` is ignored.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the port has no such queue.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_entries_process(struct doca_flow_port* port,
                                                         uint16_t pipe_queue, uint64_t timeout,
                                                         uint32_t max_processed_entries);

/**
 * Runs the entry callback with DOCA_FLOW_ENTRY_OP_AGED for entries of `queue` that have matched no
 * frame for their aging time: for up to `max_entries` of them, or for all if that is 0. An entry is
 * reported once, and goes on matching until the program removes it. `quota` is ignored.
 *
 * Returns how many entries were reported, or -1 if there are no more or the queue does not exist.
 */
DOCA_EXPERIMENTAL int doca_flow_aging_handle(struct doca_flow_port* port, uint16_t queue,
                                             uint64_t quota, uint64_t max_entries);

/* Counters and shared resources. */

/**
 * Reads the counter of an entry, whether shared or not. For an entry of an ordered-list pipe,
 * `query_stats` must have room for one result for each counter in the list. Returns
 * DOCA_ERROR_INVALID_VALUE if the entry has no counter.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_resource_query_entry(
    struct doca_flow_pipe_entry* entry, struct doca_flow_resource_query* query_stats);

/**
 * Reads how many frames and bytes have missed the pipe. Returns DOCA_ERROR_INVALID_VALUE unless
 * doca_flow_pipe_cfg_set_miss_counter() gave the pipe a miss counter.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_resource_query_pipe_miss(
    struct doca_flow_pipe* pipe, struct doca_flow_resource_query* query_stats);

/**
 * Configures one of the library's shared resources from a copy of `cfg`. Entries that already use
 * the resource change with it, and a counter keeps its totals. Every type but a counter must be
 * configured before an entry uses it.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if `cfg` is invalid, if `id` is not below the number from
 * doca_flow_cfg_set_nr_shared_resource(), or under DOCA_FLOW_RESOURCE_MODE_PORT; DOCA 3.2 only
 * warns in that mode. Returns DOCA_ERROR_BAD_STATE before doca_flow_init().
 */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_shared_resource_set_cfg(enum doca_flow_shared_resource_type type, uint32_t id,
                                  struct doca_flow_shared_resource_cfg* cfg);

/**
 * Binds the library's shared resources whose ids are in `res_array` to `bindable_obj`, which is a
 * port, a pipe or NULL. The unbind callback runs for each resource when that port or pipe is
 * destroyed. In softdpu, any pipe can use a shared resource, bound or not.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if an id is out of range, or under DOCA_FLOW_RESOURCE_MODE_PORT;
 * DOCA 3.2 only warns in that mode. Returns DOCA_ERROR_BAD_STATE before doca_flow_init().
 */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_shared_resources_bind(enum doca_flow_shared_resource_type type, uint32_t* res_array,
                                uint32_t res_array_len, void* bindable_obj);

/**
 * Reads the library's shared counters, or the latest sequence numbers of its IPsec SAs. Both arrays
 * have `array_len` elements.
 *
 * Returns DOCA_ERROR_NOT_SUPPORTED for other types of resource. Returns DOCA_ERROR_INVALID_VALUE if
 * an id is out of range, if an SA is not configured, or under DOCA_FLOW_RESOURCE_MODE_PORT; DOCA
 * 3.2 reads the first port's resources in that mode. Returns DOCA_ERROR_BAD_STATE before
 * doca_flow_init().
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_shared_resources_query(
    enum doca_flow_shared_resource_type type, uint32_t* res_array,
    struct doca_flow_resource_query* query_results_array, uint32_t array_len);
#if SOFTDPU_DOCA_MINOR >= 2
/**
 * Allocates one of the port's resources as a shared resource, under DOCA_FLOW_RESOURCE_MODE_PORT.
 * Give the id back with doca_flow_port_shared_resource_put(). Returns DOCA_ERROR_EMPTY if all the
 * resources from doca_flow_port_cfg_set_nr_resources() are in use, and DOCA_ERROR_INVALID_VALUE
 * under DOCA_FLOW_RESOURCE_MODE_SYSTEM.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_shared_resource_get(
    struct doca_flow_port* port, enum doca_flow_shared_resource_type type, uint32_t* id);

/**
 * Frees an id from doca_flow_port_shared_resource_get(). Entries that use the resource keep it.
 * Returns DOCA_ERROR_INVALID_VALUE if the id is not allocated, or under
 * DOCA_FLOW_RESOURCE_MODE_SYSTEM.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_shared_resource_put(
    struct doca_flow_port* port, enum doca_flow_shared_resource_type type, uint32_t id);

/**
 * Configures one of the port's shared resources from a copy of `cfg`. Entries that already use the
 * resource change with it, and a counter keeps its totals. Every type but a counter must be
 * configured before an entry uses it.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if `cfg` is invalid, if the id is not allocated, or under
 * DOCA_FLOW_RESOURCE_MODE_SYSTEM.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_shared_resource_set_cfg(
    struct doca_flow_port* port, enum doca_flow_shared_resource_type type, uint32_t id,
    struct doca_flow_shared_resource_cfg* cfg);

/**
 * Reads the port's shared counters, or the latest sequence numbers of its IPsec SAs. Both arrays
 * have `array_len` elements.
 *
 * Returns DOCA_ERROR_NOT_SUPPORTED for other types of resource. Returns DOCA_ERROR_INVALID_VALUE if
 * an id is not allocated, if an SA is not configured, or under DOCA_FLOW_RESOURCE_MODE_SYSTEM.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_port_shared_resources_query(
    struct doca_flow_port* port, enum doca_flow_shared_resource_type type, uint32_t* res_array,
    struct doca_flow_resource_query* query_results_array, uint32_t array_len);
#endif

/* Tunnels. */

/**
 * Declares the Geneve options that the port's pipes can match, in place of any earlier ones. Call
 * it before creating those pipes. The caller frees `parser` with
 * doca_flow_parser_geneve_opt_destroy().
 *
 * Returns DOCA_ERROR_INVALID_VALUE unless there are 1 to 8 options of up to 31 words each, whose
 * masks select at most 7 words of data in all.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_parser_geneve_opt_create(
    const struct doca_flow_port* port, const struct doca_flow_parser_geneve_opt_cfg tlv_list[],
    uint8_t nb_options, struct doca_flow_parser** parser);

/**
 * Destroys a Geneve parser, and withdraws its options from pipes that are created later. Pipes that
 * already match the options go on doing so. The options of a newer parser stay.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_parser_geneve_opt_destroy(struct doca_flow_parser* parser);

/**
 * Packs the fields of an MPLS label stack entry into `mpls`, in network byte order. Returns
 * DOCA_ERROR_INVALID_VALUE unless `label` fits in 20 bits and `traffic_class` in 3.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_mpls_label_encode(uint32_t label, uint8_t traffic_class,
                                                           uint8_t ttl, bool bottom_of_stack,
                                                           struct doca_flow_header_mpls* mpls);

/** Unpacks the fields of an MPLS label stack entry. Any of the result pointers may be NULL. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_mpls_label_decode(const struct doca_flow_header_mpls* mpls,
                                                           uint32_t* label, uint8_t* traffic_class,
                                                           uint8_t* ttl, bool* bottom_of_stack);

SOFTDPU_END_C

#endif
