/* SPDX-License-Identifier: Apache-2.0 */
/* Flow's connection tracking: a pipe whose entries are connections, each with a 5-tuple for either
 * direction. The program fills it; it follows no TCP state. */
#ifndef DOCA_FLOW_CT_H_
#define DOCA_FLOW_CT_H_

#include <doca_bitfield.h>
#include <doca_dev.h>
#include <doca_flow.h>

SOFTDPU_BEGIN_C

struct doca_flow_ct_cfg;

#define DOCA_FLOW_CT_ACTION_HANDLE_INVALID (UINT32_MAX)
/** The mark that a connection set, from the mbuf's `hash.fdir.hi`. */
#define DOCA_FLOW_CT_MARK_FROM_DPDK(mark) (mark)

/** All but NO_AGING and NO_COUNTER tune a card, and change nothing here. */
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

/** An entry's IPV6 flags say which member counts. */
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

/** The values for one of the pipe's templates, or the handle of shared ones. */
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

/** Follows the entry callback for a removal. The entry can still be read and queried. */
typedef void (*doca_flow_ct_entry_finalize_cb)(struct doca_flow_pipe* pipe, void* entry,
                                               uint16_t queue, void* usr_ctx);
/** Runs inside doca_flow_ct_entries_process(), for an entry with STATS_UPDATES that has had frames.
 */
typedef void (*doca_flow_ct_stats_update_cb)(struct doca_flow_pipe* pipe, void* priv_data,
                                             struct doca_flow_resource_query* stats_origin,
                                             struct doca_flow_resource_query* stats_reply);
typedef void (*doca_flow_ct_pipe_iterate_cb)(uint16_t pipe_queue, struct doca_flow_pipe* pipe,
                                             struct doca_flow_pipe_entry* entry,
                                             void* iterate_usr_ctx);

/* The library. */

/** Every device is. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_ct_cap_is_dev_supported(const struct doca_devinfo* devinfo);
/** Makes a configuration for doca_flow_ct_init(), which copies it. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_create(struct doca_flow_ct_cfg** cfg);
/** May follow doca_flow_ct_init() at once. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_destroy(struct doca_flow_ct_cfg* cfg);
/** Of enum doca_flow_ct_flags. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_flags(struct doca_flow_ct_cfg* cfg,
                                                          uint32_t flags);
/** How many queues change connections: 1 by default. They are numbered after Flow's pipe queues. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_queues(struct doca_flow_ct_cfg* cfg,
                                                           uint32_t n_queues);
/** A card's queues for shared actions. Ours change at once. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_ctrl_queues(struct doca_flow_ct_cfg* cfg,
                                                                uint32_t n_ctrl_queues);
/** How many changes a queue holds before some must be processed; 512 by default. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_queue_depth(struct doca_flow_ct_cfg* cfg,
                                                                uint32_t queue_depth);
/** A pipe holds `n_total` connections, or if that is 0, the sum of the others. Memory is taken only
 * as they come. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_connections(struct doca_flow_ct_cfg* cfg,
                                                                uint32_t n_ipv4, uint32_t n_ipv6,
                                                                uint32_t n_total);
/** How many shared actions a pipe may have. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_user_actions(struct doca_flow_ct_cfg* cfg,
                                                                 uint32_t n_user_actions);
/** The size of what doca_flow_ct_entry_get_priv_data() gives: up to 65,535. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_entry_private_data_size(
    struct doca_flow_ct_cfg* cfg, uint32_t entry_priv_data_size);
/** For the entries that have ENTRY_FINALIZE. May be NULL. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_entry_finalize_cb(
    struct doca_flow_ct_cfg* cfg, doca_flow_ct_entry_finalize_cb entry_finalize_cb);
/** For the entries that have STATS_UPDATES. May be NULL. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_status_update_cb(
    struct doca_flow_ct_cfg* cfg, doca_flow_ct_stats_update_cb stats_update_cb);
/** Sizes a card's tables. Ours need no such bound. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_max_connections_per_zone(
    struct doca_flow_ct_cfg* cfg, uint32_t max_connections_per_zone);
/** Sizes a card's pool of counters. Each of our directions has one. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_counter_asymmetric(
    struct doca_flow_ct_cfg* cfg, uint32_t n_counter_asymmetric);
/** Sizes a card's list of recent connections. doca_flow_ct_entry_prepare() searches them all. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_dup_filter_size(struct doca_flow_ct_cfg* cfg,
                                                                    uint32_t dup_filter_sz);
/** Where a card looks for aged connections. We do so in doca_flow_aging_handle(). */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_aging_core(struct doca_flow_ct_cfg* cfg,
                                                               uint32_t aging_core);
/** How often a card reads its counters. Ours are always current. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_aging_query_delay(struct doca_flow_ct_cfg* cfg,
                                                                      uint32_t aging_query_delay_s);
/** The form that DOCA 3.0 has. */
DOCA_STABLE doca_error_t softdpu_flow_ct_cfg_set_direction_3_0(
    struct doca_flow_ct_cfg* cfg, bool direction, bool match_inner,
    struct doca_flow_meta* zone_match_mask, struct doca_flow_meta* meta_modify_mask);
#if SOFTDPU_DOCA_MINOR == 0
SOFTDPU_LINKED_AS(doca_flow_ct_cfg_set_direction, softdpu_flow_ct_cfg_set_direction_3_0);
#else
/** For the reply if `direction` is true: which headers have its tuple, which bits of one word of
 * metadata are its zone, and which its actions set. The masks may be NULL. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_direction(
    struct doca_flow_ct_cfg* cfg, bool direction, bool match_inner,
    struct doca_flow_meta* zone_match_mask, struct doca_flow_ct_meta* meta_modify_mask);
#endif
/** Comes after doca_flow_init(), and before any port starts. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_init(const struct doca_flow_ct_cfg* cfg);
/** No more CT pipes can be made. Does nothing if CT is not initialised. */
DOCA_EXPERIMENTAL void doca_flow_ct_destroy(void);
/** Gives handles by which entries choose a forward other than their pipe's, whose handle is 0. A
 * port has up to 255. BAD_STATE once it has a CT pipe. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_fwd_register(struct doca_flow_port* port,
                                                         uint32_t fwd_count,
                                                         struct doca_flow_fwd fwd[],
                                                         uint32_t fwd_handle[]);

/* Zones. */

/** Where the zone starts, as a bit offset of "meta.data". */
DOCA_EXPERIMENTAL uint32_t doca_flow_ct_meta_get_zone_offset(bool is_reply);
/** Sets the zone's bits, as a mask. */
DOCA_EXPERIMENTAL void doca_flow_ct_meta_mask_prepare(struct doca_flow_meta* meta, bool is_reply);
/** As doca_flow_ct_meta_set_match_zone(). */
DOCA_EXPERIMENTAL void doca_flow_ct_meta_prepare(struct doca_flow_meta* meta, uint32_t zone,
                                                 bool is_reply);
/** Puts `zone` in its bits, and leaves the others. */
DOCA_EXPERIMENTAL void doca_flow_ct_meta_set_match_zone(struct doca_flow_meta* meta, uint32_t zone,
                                                        bool is_reply);

/* Connections. How a change went is told to Flow's entry callback, once for both directions. */

/** Finds the connection that has the tuple `match_origin`. If there is none, it gives a new entry
 * under ALLOC_ON_MISS, and else NULL. FULL if the pipe is. The hashes are not needed. */
DOCA_EXPERIMENTAL doca_error_t
doca_flow_ct_entry_prepare(uint16_t queue, struct doca_flow_pipe* pipe, uint32_t flags,
                           struct doca_flow_ct_match* match_origin, uint32_t hash_origin,
                           struct doca_flow_ct_match* match_reply, uint32_t hash_reply,
                           struct doca_flow_pipe_entry** entry, bool* conn_found);
/** Frees an entry that was prepared, and not added. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_entry_prepare_rollback(
    uint16_t queue, struct doca_flow_pipe* pipe, struct doca_flow_pipe_entry* entry);
/** Gives a prepared entry the directions that `flags` name. A NULL reply is the origin reversed. A
 * timeout of 0 is none. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_add_entry(
    uint16_t queue, struct doca_flow_pipe* pipe, uint32_t flags,
    struct doca_flow_ct_match* match_origin, struct doca_flow_ct_match* match_reply,
    const struct doca_flow_ct_actions* actions_origin,
    const struct doca_flow_ct_actions* actions_reply, uint32_t fwd_handle_origin,
    uint32_t fwd_handle_reply, uint32_t timeout_s, void* usr_ctx,
    struct doca_flow_pipe_entry* entry);
/** Adds the one direction that `flags` name, and the entry lacks. If the entry's addition has yet
 * to be processed, one callback tells of both. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_entry_add_dir(
    uint16_t queue, struct doca_flow_pipe* pipe, uint32_t flags, struct doca_flow_ct_match* match,
    const struct doca_flow_ct_actions* actions, uint32_t fwd_handle,
    struct doca_flow_pipe_entry* entry);
/** Replaces the timeout, and the actions and forward of each direction that `flags` name or that
 * has actions here. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_update_entry(
    uint16_t queue, struct doca_flow_pipe* pipe, uint32_t flags, struct doca_flow_pipe_entry* entry,
    const struct doca_flow_ct_actions* actions_origin,
    const struct doca_flow_ct_actions* actions_reply, uint32_t fwd_handle_origin,
    uint32_t fwd_handle_reply, uint32_t timeout_s);
/** Removes both directions. The handle lasts until the callbacks for this have returned. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_rm_entry(uint16_t queue, struct doca_flow_pipe* pipe,
                                                     uint32_t flags,
                                                     struct doca_flow_pipe_entry* entry);
/** The form that DOCA 3.0 and 3.1 have. */
DOCA_STABLE doca_error_t softdpu_flow_ct_get_entry_3_0(uint16_t queue, struct doca_flow_pipe* pipe,
                                                       uint32_t flags,
                                                       struct doca_flow_pipe_entry* entry,
                                                       struct doca_flow_ct_match* match_origin,
                                                       struct doca_flow_ct_match* match_reply,
                                                       uint64_t* entry_flags);
#if SOFTDPU_DOCA_MINOR < 2
SOFTDPU_LINKED_AS(doca_flow_ct_get_entry, softdpu_flow_ct_get_entry_3_0);
#else
/** Reads an entry back, with our own hashes of its tuples. Any result may be NULL. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_get_entry(
    uint16_t queue, struct doca_flow_pipe* pipe, uint32_t flags, struct doca_flow_pipe_entry* entry,
    struct doca_flow_ct_match* match_origin, struct doca_flow_ct_match* match_reply,
    uint64_t* entry_flags, uint32_t* hash_origin, uint32_t* hash_reply);
/** Has each connection that the pipe has now passed to `cb`, inside later calls of
 * doca_flow_ct_entries_process() on that connection's queue. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_pipe_iterate(struct doca_flow_pipe* pipe,
                                                         doca_flow_ct_pipe_iterate_cb cb,
                                                         void* iterate_usr_ctx);
#endif
/** Reads the counters that the entry asked for, and the Unix time of its last frame or change. A
 * shared counter is given for both directions. Any result may be NULL. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_query_entry(
    uint16_t queue, struct doca_flow_pipe* pipe, uint32_t flags, struct doca_flow_pipe_entry* entry,
    struct doca_flow_resource_query* stats_origin, struct doca_flow_resource_query* stats_reply,
    uint64_t* last_hit_s);
/** Runs the callbacks of a queue: all of them, if `max_processed_entries` is 0. It need never wait.
 * `queue_room` may be NULL. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_entries_process(struct doca_flow_port* port,
                                                            uint16_t pipe_queue, uint32_t min_room,
                                                            uint32_t max_processed_entries,
                                                            uint32_t* queue_room);
/** A small number that names the entry until it is removed; UINT32_MAX on failure. */
DOCA_EXPERIMENTAL uint32_t doca_flow_ct_entry_get_conn_id(uint16_t queue,
                                                          struct doca_flow_pipe* pipe,
                                                          struct doca_flow_pipe_entry* entry);
/** Zeroed bytes for the program, which last as long as the entry; NULL if it asked for none. */
DOCA_EXPERIMENTAL void* doca_flow_ct_entry_get_priv_data(uint16_t queue,
                                                         struct doca_flow_pipe* pipe,
                                                         struct doca_flow_pipe_entry* entry);
/** The reverse of doca_flow_ct_entry_get_conn_id(). Either result may be NULL. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_entry_get_by_id(uint16_t queue,
                                                            struct doca_flow_pipe* pipe,
                                                            uint32_t conn_id,
                                                            struct doca_flow_pipe_entry** entry,
                                                            void** priv_data);

/* Shared actions. They change at once. */

/** Makes all of them, or none. EMPTY beyond the number of user actions. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_actions_add_shared(
    uint16_t ctrl_queue, struct doca_flow_pipe* pipe, const struct doca_flow_ct_actions actions[],
    uint32_t nb_actions, uint32_t actions_handles[]);
/** The connections that use them change with them. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_actions_update_shared(
    uint16_t ctrl_queue, struct doca_flow_pipe* pipe, const struct doca_flow_ct_actions actions[],
    uint32_t nb_actions, uint32_t actions_handles[]);
/** Ends the handles. Connections that use the actions keep them. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_actions_rm_shared(uint16_t ctrl_queue,
                                                              struct doca_flow_pipe* pipe,
                                                              uint32_t actions_handles[],
                                                              uint32_t nb_actions);

/* An aging plugin works on a card's own counter ids, so all of this is NOT_SUPPORTED. */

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

/** NOT_SUPPORTED. doca_flow_aging_handle() reports aged connections. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_cfg_set_aging_plugin_ops(
    struct doca_flow_ct_cfg* cfg, struct doca_flow_ct_aging_ops* aging_ops);
/** NOT_SUPPORTED: it gives UINT32_MAX. */
DOCA_EXPERIMENTAL uint32_t doca_flow_ct_entry_get_aging_conn_id(uint16_t queue,
                                                                struct doca_flow_pipe* pipe,
                                                                struct doca_flow_pipe_entry* entry);
/** NOT_SUPPORTED. */
DOCA_EXPERIMENTAL void doca_flow_ct_aging_conn_timeout(struct doca_flow_ct_aging_ctx* ctx,
                                                       uint32_t* aging_conn_ids, uint32_t n);
/** NOT_SUPPORTED. */
DOCA_EXPERIMENTAL void doca_flow_ct_aging_conn_update(
    struct doca_flow_ct_aging_ctx* ctx, struct doca_flow_ct_aging_conn_update_info* info,
    uint32_t n);
/** NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_aging_counter_query(
    struct doca_flow_ct_aging_ctx* ctx, struct doca_flow_ct_aging_counter* ctrs, uint32_t n);
/** NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_aging_counter_state_get(
    struct doca_flow_ct_aging_ctx* ctx, struct doca_flow_ct_aging_counter_state* ctrs, uint32_t n);
/** NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t doca_flow_ct_aging_counter_state_set(
    struct doca_flow_ct_aging_ctx* ctx, struct doca_flow_ct_aging_counter_state* ctrs, uint32_t n);

SOFTDPU_END_C

#endif
