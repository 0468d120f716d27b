/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * DOCA Flow's connection tracking (CT): a pipe whose entries are connections, each with a 5-tuple
 * for its origin direction and another for its reply. The program fills the pipe, which follows no
 * TCP state.
 *
 * Before DOCA 3.3, a NULL `pipe` in these functions means the first CT pipe.
 */
#ifndef DOCA_FLOW_CT_H_
#define DOCA_FLOW_CT_H_

#include <doca_bitfield.h>
#include <doca_dev.h>
#include <doca_flow.h>

SOFTDPU_BEGIN_C

struct doca_flow_ct_cfg;

#define DOCA_FLOW_CT_ACTION_HANDLE_INVALID (UINT32_MAX)

/** Gives the mark that a connection's actions set, from the `hash.fdir.hi` of a received mbuf. */
#define DOCA_FLOW_CT_MARK_FROM_DPDK(mark) (mark)

/**
 * The options of CT. Only DOCA_FLOW_CT_FLAG_NO_AGING and DOCA_FLOW_CT_FLAG_NO_COUNTER have an
 * effect in softdpu; the others tune a card.
 */
enum doca_flow_ct_flags {
  DOCA_FLOW_CT_FLAG_STATS = 1 << 0,
  DOCA_FLOW_CT_FLAG_WORKER_STATS = 1 << 1,
  DOCA_FLOW_CT_FLAG_NO_AGING = 1 << 2,
  DOCA_FLOW_CT_FLAG_ASYMMETRIC_TUNNEL = 1 << 3,
  DOCA_FLOW_CT_FLAG_NO_COUNTER = 1 << 4,
#if SOFTDPU_DOCA_MINOR < 3
  DOCA_FLOW_CT_FLAG_WIRE_TO_WIRE = 1 << 5,
#else
  DOCA_FLOW_CT_FLAG_ORIGIN_WIRE = 1 << 5,
  DOCA_FLOW_CT_FLAG_REPLY_WIRE = 1 << 8,
#endif
  DOCA_FLOW_CT_FLAG_DUP_FILTER_UDP_ONLY = 1 << 6,
#if SOFTDPU_DOCA_MINOR >= 2
  DOCA_FLOW_CT_FLAG_ITERATOR = 1 << 7,
#endif
};

enum doca_flow_ct_entry_flags {
  DOCA_FLOW_CT_ENTRY_FLAGS_NO_WAIT = 1 << 0,
  DOCA_FLOW_CT_ENTRY_FLAGS_DIR_ORIGIN = 1 << 1,
  DOCA_FLOW_CT_ENTRY_FLAGS_DIR_REPLY = 1 << 2,
  DOCA_FLOW_CT_ENTRY_FLAGS_IPV6_ORIGIN = 1 << 3,
  DOCA_FLOW_CT_ENTRY_FLAGS_IPV6_REPLY = 1 << 4,
  DOCA_FLOW_CT_ENTRY_FLAGS_COUNTER_ORIGIN = 1 << 5,
  DOCA_FLOW_CT_ENTRY_FLAGS_COUNTER_REPLY = 1 << 6,
  DOCA_FLOW_CT_ENTRY_FLAGS_COUNTER_SHARED = 1 << 7,
  DOCA_FLOW_CT_ENTRY_FLAGS_ENTRY_FINALIZE = 1 << 8,
  DOCA_FLOW_CT_ENTRY_FLAGS_ALLOC_ON_MISS = 1 << 9,
  DOCA_FLOW_CT_ENTRY_FLAGS_DUP_FILTER_ORIGIN = 1 << 10,
  DOCA_FLOW_CT_ENTRY_FLAGS_DUP_FILTER_REPLY = 1 << 11,
  DOCA_FLOW_CT_ENTRY_FLAGS_STATS_UPDATES = 1 << 12,
};

struct doca_flow_ct_match4 {
  struct doca_flow_header_l4_port l4_port;
  doca_be32_t src_ip;
  doca_be32_t dst_ip;
  doca_be32_t metadata; /**< The zone, which is compared under the direction's zone mask. */
  uint8_t next_proto;
};

struct doca_flow_ct_match6 {
  struct doca_flow_header_l4_port l4_port;
  doca_be32_t src_ip[4];
  doca_be32_t dst_ip[4];
  doca_be32_t metadata;
  uint8_t next_proto;
};

/**
 * The 5-tuple and zone of one direction. The entry's flag DOCA_FLOW_CT_ENTRY_FLAGS_IPV6_ORIGIN or
 * DOCA_FLOW_CT_ENTRY_FLAGS_IPV6_REPLY chooses the member `ipv6`.
 */
struct doca_flow_ct_match {
  union {
    struct doca_flow_ct_match4 ipv4;
    struct doca_flow_ct_match6 ipv6;
  };
};

struct doca_flow_ct_meta {
  struct doca_flow_meta flow;
  doca_be32_t mark;
};

/** The values for one of the pipe's action templates, or the handle of a shared action. */
struct doca_flow_ct_actions {
  enum doca_flow_resource_type resource_type;
  union {
    uint32_t action_handle;
    struct {
      uint8_t action_idx;
#if SOFTDPU_DOCA_MINOR == 0
      struct doca_flow_meta meta;
      doca_be32_t later_mark;
#else
      struct doca_flow_ct_meta meta;
#endif
      struct doca_flow_header_l4_port l4_port;
      union {
        struct doca_flow_ct_ip4 ip4;
        struct doca_flow_ct_ip6 ip6;
      };
    } data;
  };
};

/**
 * Runs after the entry callback has reported the removal of a connection that was added with
 * DOCA_FLOW_CT_ENTRY_FLAGS_ENTRY_FINALIZE. The entry can still be read and queried.
 */
typedef void (*doca_flow_ct_entry_finalize_cb)(struct doca_flow_pipe* pipe, void* entry,
                                               uint16_t queue, void* usr_ctx);

/**
 * Runs inside doca_flow_ct_entries_process() for each connection that was added with
 * DOCA_FLOW_CT_ENTRY_FLAGS_STATS_UPDATES, and has had frames since its last report.
 */
typedef void (*doca_flow_ct_stats_update_cb)(struct doca_flow_pipe* pipe, void* priv_data,
                                             struct doca_flow_resource_query* stats_origin,
                                             struct doca_flow_resource_query* stats_reply);

/** Runs once for each connection of an iteration, inside doca_flow_ct_entries_process(). */
typedef void (*doca_flow_ct_pipe_iterate_cb)(uint16_t pipe_queue, struct doca_flow_pipe* pipe,
                                             struct doca_flow_pipe_entry* entry,
                                             void* iterate_usr_ctx);

/* The library. */

/** Tells whether a device supports CT. Returns DOCA_SUCCESS for every device. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_ct_cap_is_dev_supported(const struct doca_devinfo* devinfo);

/**
 * Creates a configuration for doca_flow_ct_init(). The caller frees it with
 * doca_flow_ct_cfg_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_create(struct doca_flow_ct_cfg** cfg);

/** Destroys a CT configuration. doca_flow_ct_init() keeps its own copy. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_destroy(struct doca_flow_ct_cfg* cfg);

/** Sets CT's options, as bits of `enum doca_flow_ct_flags`. The default is none. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_flags(struct doca_flow_ct_cfg* cfg,
                                                          uint32_t flags);

/**
 * Sets how many queues each port has for changing connections; the default is 1. CT's queues are
 * numbered after Flow's pipe queues, so with 2 pipe queues the first CT queue is 2.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_queues(struct doca_flow_ct_cfg* cfg,
                                                           uint32_t n_queues);

/**
 * Sets how many queues a card has for changing shared actions. This has no effect in softdpu, where
 * shared actions change at once.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_ctrl_queues(struct doca_flow_ct_cfg* cfg,
                                                                uint32_t n_ctrl_queues);

/** Sets how many unprocessed changes a CT queue holds. The default is 512, which 0 also chooses. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_queue_depth(struct doca_flow_ct_cfg* cfg,
                                                                uint32_t queue_depth);

/**
 * Sets how many connections a CT pipe holds: `n_total`, or `n_ipv4` plus `n_ipv6` if `n_total` is
 * 0. IPv4 and IPv6 are not counted apart. The default is 2,097,152, and memory is allocated only as
 * connections are added.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the number is 0, or does not fit in 32 bits.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_connections(struct doca_flow_ct_cfg* cfg,
                                                                uint32_t n_ipv4, uint32_t n_ipv6,
                                                                uint32_t n_total);

/** Sets how many shared actions a CT pipe may have. The default is 0. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_user_actions(struct doca_flow_ct_cfg* cfg,
                                                                 uint32_t n_user_actions);

/**
 * Sets how many bytes doca_flow_ct_entry_get_priv_data() provides for each connection. The default
 * is 0. Returns DOCA_ERROR_INVALID_VALUE above 65,535.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_entry_private_data_size(
    struct doca_flow_ct_cfg* cfg, uint32_t entry_priv_data_size);

/**
 * Sets the callback that runs as a connection with DOCA_FLOW_CT_ENTRY_FLAGS_ENTRY_FINALIZE is
 * removed. The callback may be NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_entry_finalize_cb(
    struct doca_flow_ct_cfg* cfg, doca_flow_ct_entry_finalize_cb entry_finalize_cb);

/**
 * Sets the callback that reports the counters of connections with
 * DOCA_FLOW_CT_ENTRY_FLAGS_STATS_UPDATES. The callback may be NULL.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_status_update_cb(
    struct doca_flow_ct_cfg* cfg, doca_flow_ct_stats_update_cb stats_update_cb);

/**
 * Sizes a card's table for each zone. This has no effect in softdpu, which does not count
 * connections by zone.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_max_connections_per_zone(
    struct doca_flow_ct_cfg* cfg, uint32_t max_connections_per_zone);

/**
 * Sizes a card's pool of counters. This has no effect in softdpu, where every direction of a
 * connection can have a counter.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_counter_asymmetric(
    struct doca_flow_ct_cfg* cfg, uint32_t n_counter_asymmetric);

/**
 * Sizes a card's filter for duplicate connections. This has no effect in softdpu, where
 * doca_flow_ct_entry_prepare() searches all connections.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_dup_filter_size(struct doca_flow_ct_cfg* cfg,
                                                                    uint32_t dup_filter_sz);

/**
 * Sets the core on which a card's driver looks for aged connections. This has no effect in softdpu,
 * which looks for them inside doca_flow_aging_handle().
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_aging_core(struct doca_flow_ct_cfg* cfg,
                                                               uint32_t aging_core);

/**
 * Sets how often a card's driver reads the counters for aging. This has no effect in softdpu, whose
 * counters are always current.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_aging_query_delay(struct doca_flow_ct_cfg* cfg,
                                                                      uint32_t aging_query_delay_s);

/**
 * Implements doca_flow_ct_cfg_set_direction() for DOCA 3.0, where the modify mask is a `struct
 * doca_flow_meta`. Programs use the DOCA name.
 */
DOCA_STABLE doca_error_t softdpu_flow_ct_cfg_set_direction_3_0(
    struct doca_flow_ct_cfg* cfg, bool direction, bool match_inner,
    struct doca_flow_meta* zone_match_mask, struct doca_flow_meta* meta_modify_mask);
#if SOFTDPU_DOCA_MINOR == 0
/**
 * Configures the origin direction, or the reply direction if `direction` is true. `match_inner`
 * chooses whether the direction's 5-tuple is read from a frame's inner headers. `zone_match_mask`
 * has the bits of metadata that hold the zone, and `meta_modify_mask` the bits that the direction's
 * actions set. Either mask may be NULL.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the zone mask has bits in more than one word.
 */
SOFTDPU_LINKED_AS(doca_flow_ct_cfg_set_direction, softdpu_flow_ct_cfg_set_direction_3_0);
#else
/**
 * Configures the origin direction, or the reply direction if `direction` is true. `match_inner`
 * chooses whether the direction's 5-tuple is read from a frame's inner headers. `zone_match_mask`
 * has the bits of metadata that hold the zone, and `meta_modify_mask` the bits that the direction's
 * actions set. Either mask may be NULL.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the zone mask has bits in more than one word.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_direction(
    struct doca_flow_ct_cfg* cfg, bool direction, bool match_inner,
    struct doca_flow_meta* zone_match_mask, struct doca_flow_ct_meta* meta_modify_mask);
#endif

/**
 * Initialises CT with a copy of `cfg`. Call it after doca_flow_init(), and before any port starts.
 *
 * Returns DOCA_ERROR_BAD_STATE at any other time, and if CT is already initialised. Returns
 * DOCA_ERROR_INVALID_VALUE if there are no CT queues, or more than 65,535 queues together with
 * Flow's.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_init(const struct doca_flow_ct_cfg* cfg);

/**
 * Ends CT, so that no more CT pipes can be created. Existing CT pipes go on working. Does nothing
 * if CT is not initialised.
 */
DOCA_EXPERIMENTAL void doca_flow_ct_destroy(void);

/**
 * Registers `fwd_count` forwards on a port, and stores a handle for each in `fwd_handle`. A
 * direction of a connection chooses its forward by handle; the handle 0 is the CT pipe's own
 * forward.
 *
 * Returns DOCA_ERROR_BAD_STATE if the port already has a CT pipe. Returns DOCA_ERROR_INVALID_VALUE
 * if a forward is invalid, if `fwd_count` is 0, or if the port would have more than 255.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_fwd_register(struct doca_flow_port* port,
                                                         uint32_t fwd_count,
                                                         struct doca_flow_fwd fwd[],
                                                         uint32_t fwd_handle[]);

/* Zones. */

/**
 * Returns the offset of the origin's or the reply's zone, in bits, for an action descriptor on the
 * field "meta.data". Returns 0 if CT is not initialised.
 */
DOCA_EXPERIMENTAL uint32_t doca_flow_ct_meta_get_zone_offset(bool is_reply);

/**
 * Sets all the bits of `meta` that hold the origin's or the reply's zone, to make a mask. Other
 * bits are unchanged. CT must be initialised.
 */
DOCA_EXPERIMENTAL void doca_flow_ct_meta_mask_prepare(struct doca_flow_meta* meta, bool is_reply);

/**
 * Stores `zone` in the bits of `meta` that hold the origin's or the reply's zone. Other bits are
 * unchanged. CT must be initialised.
 */
DOCA_EXPERIMENTAL void doca_flow_ct_meta_prepare(struct doca_flow_meta* meta, uint32_t zone,
                                                 bool is_reply);

/**
 * Stores `zone` in the bits of a match's `meta` that hold the origin's or the reply's zone. Other
 * bits are unchanged. CT must be initialised.
 */
DOCA_EXPERIMENTAL void doca_flow_ct_meta_set_match_zone(struct doca_flow_meta* meta, uint32_t zone,
                                                        bool is_reply);

/* Connections. */

/**
 * Looks for a connection that has the tuple `match_origin` in either direction, and stores it in
 * `entry`. If there is none, `entry` gets a new entry when `flags` has
 * DOCA_FLOW_CT_ENTRY_FLAGS_ALLOC_ON_MISS, and NULL otherwise. `conn_found`, which may be NULL,
 * tells whether the connection existed. `match_reply` and the hashes are ignored.
 *
 * Pass a new entry to doca_flow_ct_add_entry() or doca_flow_ct_entry_prepare_rollback().
 *
 * Returns DOCA_ERROR_FULL if the pipe has no room for a new entry. Returns DOCA_ERROR_INVALID_VALUE
 * if `pipe` is not a CT pipe or `queue` is not a CT queue.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_ct_entry_prepare(uint16_t queue, struct doca_flow_pipe* pipe, uint32_t flags,
                           struct doca_flow_ct_match* match_origin, uint32_t hash_origin,
                           struct doca_flow_ct_match* match_reply, uint32_t hash_reply,
                           struct doca_flow_pipe_entry** entry, bool* conn_found);

/**
 * Frees a new entry from doca_flow_ct_entry_prepare() that the program will not add. Returns
 * DOCA_ERROR_INVALID_VALUE if the entry has been added, or is not in `pipe`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_entry_prepare_rollback(
    uint16_t queue, struct doca_flow_pipe* pipe, struct doca_flow_pipe_entry* entry);

/**
 * Adds a prepared entry to its pipe, with the directions that `flags` names. A NULL `match_reply`
 * is the origin's tuple reversed, NULL actions change nothing, and a `timeout_s` of 0 turns aging
 * off. The forward handles are 0, or come from doca_flow_ct_fwd_register().
 *
 * The connection matches frames at once with DOCA_FLOW_CT_ENTRY_FLAGS_NO_WAIT, and otherwise once
 * `queue` is processed. Flow's entry callback reports the result once for both directions, with
 * `usr_ctx`; a duplicate tuple has the status DOCA_FLOW_ENTRY_STATUS_ERROR.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if `flags` names no direction, if the entry has already been
 * added, if `queue` is not a CT queue, or if a forward handle, action template or shared action
 * does not exist.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_add_entry(
    uint16_t queue, struct doca_flow_pipe* pipe, uint32_t flags,
    struct doca_flow_ct_match* match_origin, struct doca_flow_ct_match* match_reply,
    const struct doca_flow_ct_actions* actions_origin,
    const struct doca_flow_ct_actions* actions_reply, uint32_t fwd_handle_origin,
    uint32_t fwd_handle_reply, uint32_t timeout_s, void* usr_ctx,
    struct doca_flow_pipe_entry* entry);

/**
 * Gives a connection that was added with one direction its other direction, which `flags` names.
 * Flow's entry callback reports another addition; if the first addition has not been processed yet,
 * one callback reports both.
 *
 * Returns DOCA_ERROR_BAD_STATE if the entry has only been prepared or is being removed. Returns
 * DOCA_ERROR_INVALID_VALUE unless `flags` names exactly one direction, which the connection lacks.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_entry_add_dir(
    uint16_t queue, struct doca_flow_pipe* pipe, uint32_t flags, struct doca_flow_ct_match* match,
    const struct doca_flow_ct_actions* actions, uint32_t fwd_handle,
    struct doca_flow_pipe_entry* entry);

/**
 * Replaces a connection's timeout, and the actions and forward of each direction that `flags` names
 * or whose actions are not NULL. Counter flags in `flags` are added to the connection's. The new
 * actions and forwards take effect at once, and Flow's entry callback reports the update when
 * `queue` is processed.
 *
 * Returns DOCA_ERROR_BAD_STATE if the entry has only been prepared or is being removed. Returns
 * DOCA_ERROR_INVALID_VALUE if `queue` is not a CT queue, or if a forward handle, action template or
 * shared action does not exist.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_update_entry(
    uint16_t queue, struct doca_flow_pipe* pipe, uint32_t flags, struct doca_flow_pipe_entry* entry,
    const struct doca_flow_ct_actions* actions_origin,
    const struct doca_flow_ct_actions* actions_reply, uint32_t fwd_handle_origin,
    uint32_t fwd_handle_reply, uint32_t timeout_s);

/**
 * Removes both directions of a connection. When `queue` is processed, Flow's entry callback runs,
 * and then the finalize callback if the connection asked for it. `entry` stays valid until they
 * have returned.
 *
 * Returns DOCA_ERROR_BAD_STATE if the entry has only been prepared or is being removed. Returns
 * DOCA_ERROR_INVALID_VALUE if `queue` is not a CT queue.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_rm_entry(uint16_t queue, struct doca_flow_pipe* pipe,
                                                     uint32_t flags,
                                                     struct doca_flow_pipe_entry* entry);

/**
 * Implements doca_flow_ct_get_entry() for DOCA 3.0 and 3.1, where the call gives no hashes.
 * Programs use the DOCA name.
 */
DOCA_STABLE doca_error_t softdpu_flow_ct_get_entry_3_0(uint16_t queue, struct doca_flow_pipe* pipe,
                                                       uint32_t flags,
                                                       struct doca_flow_pipe_entry* entry,
                                                       struct doca_flow_ct_match* match_origin,
                                                       struct doca_flow_ct_match* match_reply,
                                                       uint64_t* entry_flags);
#if SOFTDPU_DOCA_MINOR < 2
/**
 * Reads back the tuples and flags of a connection. From DOCA 3.2 on it also gives a hash of each
 * tuple, which differs from a card's. Any result pointer may be NULL; `queue` and `flags` are
 * ignored. Returns DOCA_ERROR_INVALID_VALUE if the entry is not in `pipe`.
 */
SOFTDPU_LINKED_AS(doca_flow_ct_get_entry, softdpu_flow_ct_get_entry_3_0);
#else
/**
 * Reads back the tuples and flags of a connection. From DOCA 3.2 on it also gives a hash of each
 * tuple, which differs from a card's. Any result pointer may be NULL; `queue` and `flags` are
 * ignored. Returns DOCA_ERROR_INVALID_VALUE if the entry is not in `pipe`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_get_entry(
    uint16_t queue, struct doca_flow_pipe* pipe, uint32_t flags, struct doca_flow_pipe_entry* entry,
    struct doca_flow_ct_match* match_origin, struct doca_flow_ct_match* match_reply,
    uint64_t* entry_flags, uint32_t* hash_origin, uint32_t* hash_reply);

/**
 * Starts an iteration over the connections that the pipe has now, in place of any unfinished one.
 * `cb` runs once for each, inside later calls of doca_flow_ct_entries_process() on that
 * connection's queue. Connections that are removed before their turn are left out. Returns
 * DOCA_ERROR_INVALID_VALUE if `pipe` is not a CT pipe.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_pipe_iterate(struct doca_flow_pipe* pipe,
                                                         doca_flow_ct_pipe_iterate_cb cb,
                                                         void* iterate_usr_ctx);
#endif

/**
 * Reads a connection's counters, and the Unix time in seconds of its last frame or change. A
 * direction with no counter reads as zero. A shared counter is the sum of both directions, and is
 * given for both. Any result pointer may be NULL; `queue` and `flags` are ignored. Returns
 * DOCA_ERROR_INVALID_VALUE if the entry is not in `pipe`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_query_entry(
    uint16_t queue, struct doca_flow_pipe* pipe, uint32_t flags, struct doca_flow_pipe_entry* entry,
    struct doca_flow_resource_query* stats_origin, struct doca_flow_resource_query* stats_reply,
    uint64_t* last_hit_s);

/**
 * Makes the waiting changes of a CT queue take effect, and runs the entry callback for up to
 * `max_processed_entries` of them, or for all if that is 0. It goes past that limit as far as it
 * must to leave room for `min_room` changes. It then runs the callbacks of any iteration, up to the
 * same limit, and of counter updates. `queue_room`, which may be NULL, gets how many more changes
 * the queue holds. The call never waits.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the port has no such queue.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_entries_process(struct doca_flow_port* port,
                                                            uint16_t pipe_queue, uint32_t min_room,
                                                            uint32_t max_processed_entries,
                                                            uint32_t* queue_room);

/**
 * Returns a small number that identifies the connection in its pipe until it is removed, for
 * doca_flow_ct_entry_get_by_id(). Returns UINT32_MAX if the entry is not in `pipe`.
 */
DOCA_EXPERIMENTAL uint32_t doca_flow_ct_entry_get_conn_id(uint16_t queue,
                                                          struct doca_flow_pipe* pipe,
                                                          struct doca_flow_pipe_entry* entry);

/**
 * Returns a connection's private data, whose size doca_flow_ct_cfg_set_entry_private_data_size()
 * chose. The bytes start as zeros, and are freed with the entry. Returns NULL if the size is 0, or
 * if the entry is not in `pipe`.
 */
DOCA_EXPERIMENTAL void* doca_flow_ct_entry_get_priv_data(uint16_t queue,
                                                         struct doca_flow_pipe* pipe,
                                                         struct doca_flow_pipe_entry* entry);

/**
 * Finds the connection that has an id from doca_flow_ct_entry_get_conn_id(), and its private data.
 * Either result pointer may be NULL. Returns DOCA_ERROR_INVALID_VALUE if the pipe has no such
 * connection.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_entry_get_by_id(uint16_t queue,
                                                            struct doca_flow_pipe* pipe,
                                                            uint32_t conn_id,
                                                            struct doca_flow_pipe_entry** entry,
                                                            void** priv_data);

/* Shared actions. */

/**
 * Creates `nb_actions` shared actions, which connections can use at once, and stores a handle for
 * each in `actions_handles`. On failure it creates none. `ctrl_queue` is ignored.
 *
 * Returns DOCA_ERROR_EMPTY if the pipe would have more than doca_flow_ct_cfg_set_user_actions()
 * allows, and DOCA_ERROR_INVALID_VALUE if an action template does not exist.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_actions_add_shared(
    uint16_t ctrl_queue, struct doca_flow_pipe* pipe, const struct doca_flow_ct_actions actions[],
    uint32_t nb_actions, uint32_t actions_handles[]);

/**
 * Replaces the values of the shared actions in `actions_handles`. Connections that use them change
 * at once. `ctrl_queue` is ignored.
 *
 * Returns DOCA_ERROR_INVALID_VALUE at the first handle or action template that does not exist; the
 * actions before it have then been replaced.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_actions_update_shared(
    uint16_t ctrl_queue, struct doca_flow_pipe* pipe, const struct doca_flow_ct_actions actions[],
    uint32_t nb_actions, uint32_t actions_handles[]);

/**
 * Frees the handles of shared actions, skipping any DOCA_FLOW_CT_ACTION_HANDLE_INVALID. Connections
 * that use the actions keep them. `ctrl_queue` is ignored.
 *
 * Returns DOCA_ERROR_INVALID_VALUE at the first handle that does not exist; the handles before it
 * have then been freed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_actions_rm_shared(uint16_t ctrl_queue,
                                                              struct doca_flow_pipe* pipe,
                                                              uint32_t actions_handles[],
                                                              uint32_t nb_actions);

/* Aging plugins. They work on a card's own counter ids, so softdpu does not support them. */

struct doca_flow_ct_aging_ctx {
  uint32_t n_total_conns;
  uint32_t n_total_counters;
  void* user_ctx;
};

union doca_flow_ct_aging_conn {
  uint32_t v;
  struct {
    uint32_t valid : 1, ctr_origin : 1, ctr_reply : 1, ctr_shared : 1, is_tcp : 1,
        conn_version : 11, timeout : 16;
  };
};

struct doca_flow_ct_aging_conn_event {
  enum doca_flow_entry_op op;
  uint32_t aging_conn_id;
  union doca_flow_ct_aging_conn conn;
};

struct doca_flow_ct_aging_conn_update_info {
  uint32_t aging_conn_id;
  union doca_flow_ct_aging_conn conn_info;
  uint32_t ctr_origin_id;
  uint32_t ctr_reply_id;
};

struct doca_flow_ct_aging_counter {
  uint32_t ctr_id;
  uint16_t last_hit_s;
  uint64_t total_bytes;
  uint64_t total_pkts;
};

struct doca_flow_ct_aging_counter_state {
  uint32_t ctr_id;
  bool inuse;
};

struct doca_flow_ct_aging_ops {
  doca_error_t (*aging_init_cb)(struct doca_flow_ct_aging_ctx* ctx);
  void (*aging_shutdown_cb)(struct doca_flow_ct_aging_ctx* ctx);
  void (*conn_sync_cb)(struct doca_flow_ct_aging_ctx* ctx,
                       struct doca_flow_ct_aging_conn_event* conn, uint32_t n);
  void (*aging_timer_cb)(struct doca_flow_ct_aging_ctx* ctx, uint64_t current_time_s);
};

/**
 * Always returns DOCA_ERROR_NOT_SUPPORTED, because softdpu has no aging plugins. Use
 * doca_flow_aging_handle() to find aged connections.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_aging_plugin_ops(
    struct doca_flow_ct_cfg* cfg, struct doca_flow_ct_aging_ops* aging_ops);

/** This call is not supported, because softdpu has no aging plugins. Always returns UINT32_MAX. */
DOCA_EXPERIMENTAL uint32_t doca_flow_ct_entry_get_aging_conn_id(uint16_t queue,
                                                                struct doca_flow_pipe* pipe,
                                                                struct doca_flow_pipe_entry* entry);

/** This call is not supported, because softdpu has no aging plugins. No connection times out. */
DOCA_EXPERIMENTAL void doca_flow_ct_aging_conn_timeout(struct doca_flow_ct_aging_ctx* ctx,
                                                       uint32_t* aging_conn_ids, uint32_t n);

/** This call is not supported, because softdpu has no aging plugins. No connection changes. */
DOCA_EXPERIMENTAL void doca_flow_ct_aging_conn_update(
    struct doca_flow_ct_aging_ctx* ctx, struct doca_flow_ct_aging_conn_update_info* info,
    uint32_t n);

/**
 * Always returns DOCA_ERROR_NOT_SUPPORTED, because softdpu has no aging plugins. Use
 * doca_flow_ct_query_entry() to read a connection's counters.
 */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_aging_counter_query(
    struct doca_flow_ct_aging_ctx* ctx, struct doca_flow_ct_aging_counter* ctrs, uint32_t n);

/** Always returns DOCA_ERROR_NOT_SUPPORTED, because softdpu has no aging plugins. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_aging_counter_state_get(
    struct doca_flow_ct_aging_ctx* ctx, struct doca_flow_ct_aging_counter_state* ctrs, uint32_t n);

/** Always returns DOCA_ERROR_NOT_SUPPORTED, because softdpu has no aging plugins. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_aging_counter_state_set(
    struct doca_flow_ct_aging_ctx* ctx, struct doca_flow_ct_aging_counter_state* ctrs, uint32_t n);

SOFTDPU_END_C

#endif
