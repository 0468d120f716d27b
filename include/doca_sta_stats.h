/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * STA's execution units (EUs) and counters.
 *
 * Each added device has a completion EU and a transmit EU, and one more EU serves all back ends.
 * Any thread may read counters. A call copies their current values into an array that the object
 * owns, so only one thread at a time may read the counters of one object. Look a counter up by its
 * name: the names are softdpu's own, and more may be added.
 */
#ifndef DOCA_STA_STATS_H_
#define DOCA_STA_STATS_H_

#include <stdbool.h>
#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_sta_handle.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

/** The work that an execution unit does. */
enum dpa_sta_eu_type {
  DOCA_STA_EU_TYPE_UNKNOWN = 0,
  DOCA_STA_EU_COMP, /**< Completion: receives capsules. */
  DOCA_STA_EU_TX,   /**< Transmit: transfers data and sends responses. */
  DOCA_STA_EU_BEQ,  /**< Back-end queue: submits commands to the back ends. */
  DOCA_STA_EU_MAX   /**< Every type, for doca_sta_eu_reset_stats_type(). */
};

/** The state of an execution unit. All the units of an STA context have one state. */
enum dpa_sta_eu_state {
  DOCA_STA_EU_STATE_IDLE = 0, /**< The context has never been started. */
  DOCA_STA_EU_STATE_STOPPING,
  DOCA_STA_EU_STATE_STARTED,
  DOCA_STA_EU_STATE_SUSPENDED, /**< The engine has had a fatal error. */
  DOCA_STA_EU_STATE_STOPPED
};

/** One counter of an execution unit, a back-end queue or a namespace. */
struct doca_sta_eu_ctr_entry {
  const char* name;    /**< The name of the counter. */
  const uint64_t* val; /**< The value, as of the last call that read it. */
};

/**
 * Fills `eu_handle_arr` with the STA context's execution units, in the order of their ids, and sets
 * `*arr_size` to their number. The array must have doca_sta_get_max_num_eus_available() entries.
 * The handles are valid until the context is destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_eu_handle(const struct doca_sta* sta,
                                                      struct doca_sta_eu_handle** eu_handle_arr,
                                                      uint32_t* arr_size);

/** Gets the execution unit's name, such as `beq`, `comp0` or `tx0`. The unit owns the text. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_eu_name(const struct doca_sta_eu_handle* eu_handle,
                                                    const char** name);

/** Gets the execution unit's type: completion, transmit or back-end queue. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_eu_type(const struct doca_sta_eu_handle* eu_handle,
                                                    enum dpa_sta_eu_type* type);

/** Gets the execution unit's id, which is unique in its STA context. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_eu_id(const struct doca_sta_eu_handle* eu_handle,
                                                  uint16_t* eu_id);

/**
 * Gets the index of the execution unit's device, counted from 0 in the order of doca_sta_add_dev().
 * For the back-end unit, this is 0.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_eu_port(const struct doca_sta_eu_handle* eu_handle,
                                                    uint16_t* port);

/** Gets the execution unit's state, which follows that of its STA context. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_eu_state(const struct doca_sta_eu_handle* eu_handle,
                                                     enum dpa_sta_eu_state* state);

/**
 * Lists the connected QPs of a completion execution unit in `arr`, and sets `*arr_size` to the
 * number listed. Other types of unit have none. If `arr` is NULL, the QPs are only counted.
 *
 * On entry, `*arr_size` is the number of entries in `arr`. 0 means that `arr` has
 * doca_sta_get_max_num_connected_qp_per_eu() entries.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_eu_connect_qp_stats(
    struct doca_sta_eu_handle* eu_handle, struct doca_sta_qp_handle** arr, uint16_t* arr_size);

/**
 * Gets the counters of an execution unit. The counters are copied into an array that the unit owns,
 * and that the next call for this unit overwrites. Look a counter up by its name, since more may be
 * added.
 *
 * - DOCA_STA_EU_COMP has `capsules`, `transport_errors` and `staging_waits`. Each capsule is also
 *   counted in one of `offloaded_reads`, `offloaded_writes`, `offloaded_flushes`,
 *   `non_offloaded_reads`, `non_offloaded_writes`, `non_offloaded_others` and `invalid_capsules`.
 * - DOCA_STA_EU_TX has `responses`, `rdma_reads`, `rdma_writes`, `rdma_read_bytes` and
 *   `rdma_written_bytes`.
 * - DOCA_STA_EU_BEQ has `submitted`, `completed`, `errors` and `timeouts`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_eu_stats(struct doca_sta_eu_handle* eu_handle,
                                                     const struct doca_sta_eu_ctr_entry** entries,
                                                     uint16_t* num_entries);

/** Sets all the counters of one execution unit to 0. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_eu_reset_stats_handle(struct doca_sta_eu_handle* eu_handle);

/**
 * Sets the counters of every execution unit of the type `eu_type` to 0. DOCA_STA_EU_MAX selects all
 * types. The counters of back-end queues and namespaces are not reset.
 *
 * Returns DOCA_ERROR_INVALID_VALUE for DOCA_STA_EU_TYPE_UNKNOWN or a value outside the enum.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_eu_reset_stats_type(struct doca_sta* sta,
                                                            enum dpa_sta_eu_type eu_type);

/**
 * Gets the counters of a back-end queue: `submitted`, `completed`, `errors` and `timeouts`. The
 * counters are copied into an array that the queue owns, and that the next call for this queue
 * overwrites. Look a counter up by its name, since more may be added.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the queue is not one of `be_handle`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_be_queue_stats(
    struct doca_sta_be_handle* be_handle, struct doca_sta_be_q_handle* be_q_handle,
    const struct doca_sta_eu_ctr_entry** entries, uint16_t* num_entries);

/**
 * Gets named values that describe a back-end queue, in an array that the queue owns. `eu_id` is the
 * execution unit that serves the queue, and `depth` is its number of entries. `direct` is 1 if the
 * queue is from softdpu/nvme.h, whose controller the engine runs itself, and otherwise 0.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_be_queue_mapping_info(
    const struct doca_sta_be_q_handle* be_q_handle, const struct doca_sta_eu_ctr_entry** entries,
    uint16_t* num_entries);

/**
 * Gets the counters of a namespace's offloaded commands. `reads`, `writes`, `flushes`, `read_bytes`
 * and `written_bytes` count those that succeeded, and `errors` those that failed. The counters are
 * copied into an array that the namespace owns, and that the next call for this namespace
 * overwrites. Look a counter up by its name, since more may be added.
 *
 * Returns DOCA_ERROR_INVALID_VALUE if the namespace is not one of `subs_handle`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_ns_stats(struct doca_sta_subs_handle* subs_handle,
                                                     struct doca_sta_ns_handle* ns_handle,
                                                     const struct doca_sta_eu_ctr_entry** entries,
                                                     uint16_t* num_entries);

SOFTDPU_END_C

#endif
