/* SPDX-License-Identifier: Apache-2.0 */
/* STA execution units (EUs) and counters.
 *
 * Each added device has a completion EU and a transmit EU, and there is one for the back ends.
 * Any thread may read counters. A call copies their present values into an array that the object
 * owns, so let one thread at a time read those of an object. Find a counter by its name: the names
 * are those of softdpu, and more may be added.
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

enum dpa_sta_eu_type {
  DOCA_STA_EU_TYPE_UNKNOWN = 0,
  DOCA_STA_EU_COMP, /* receives capsules */
  DOCA_STA_EU_TX,   /* moves data and responds */
  DOCA_STA_EU_BEQ,  /* drives the back ends' queues */
  DOCA_STA_EU_MAX   /* all of them */
};

enum dpa_sta_eu_state {
  DOCA_STA_EU_STATE_IDLE = 0, /* never started */
  DOCA_STA_EU_STATE_STOPPING,
  DOCA_STA_EU_STATE_STARTED,
  DOCA_STA_EU_STATE_SUSPENDED, /* after a fatal error */
  DOCA_STA_EU_STATE_STOPPED
};

struct doca_sta_eu_ctr_entry {
  const char* name;
  const uint64_t* val;
};

/** The array has doca_sta_get_max_num_eus_available() slots. `*arr_size` becomes those used. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_eu_handle(const struct doca_sta* sta,
                                                      struct doca_sta_eu_handle** eu_handle_arr,
                                                      uint32_t* arr_size);
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_eu_name(const struct doca_sta_eu_handle* eu_handle,
                                                    const char** name);
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_eu_type(const struct doca_sta_eu_handle* eu_handle,
                                                    enum dpa_sta_eu_type* type);
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_eu_id(const struct doca_sta_eu_handle* eu_handle,
                                                  uint16_t* eu_id);
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_eu_port(const struct doca_sta_eu_handle* eu_handle,
                                                    uint16_t* port);
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_eu_state(const struct doca_sta_eu_handle* eu_handle,
                                                     enum dpa_sta_eu_state* state);

/**
 * The connected QPs of a completion EU. `*arr_size` becomes their number; with a NULL `arr`, that
 * is all. Otherwise `arr` has doca_sta_get_max_num_connected_qp_per_eu() slots, or, if `*arr_size`
 * is not 0 on entry, that many at most are filled.
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_eu_connect_qp_stats(
    struct doca_sta_eu_handle* eu_handle, struct doca_sta_qp_handle** arr, uint16_t* arr_size);

/**
 * COMP: "capsules", each of which is also counted in one of "offloaded_reads", "offloaded_writes",
 *       "offloaded_flushes", "non_offloaded_reads", "non_offloaded_writes", "non_offloaded_others"
 *       and "invalid_capsules"; then "transport_errors" and "staging_waits".
 * TX:   "responses", "rdma_reads", "rdma_writes", "rdma_read_bytes", "rdma_written_bytes".
 * BEQ:  "submitted", "completed", "errors", "timeouts".
 */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_eu_stats(struct doca_sta_eu_handle* eu_handle,
                                                     const struct doca_sta_eu_ctr_entry** entries,
                                                     uint16_t* num_entries);
DOCA_EXPERIMENTAL doca_error_t doca_sta_eu_reset_stats_handle(struct doca_sta_eu_handle* eu_handle);
DOCA_EXPERIMENTAL doca_error_t doca_sta_eu_reset_stats_type(struct doca_sta* sta,
                                                            enum dpa_sta_eu_type eu_type);

/** "submitted", "completed", "errors", "timeouts". */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_be_queue_stats(
    struct doca_sta_be_handle* be_handle, struct doca_sta_be_q_handle* be_q_handle,
    const struct doca_sta_eu_ctr_entry** entries, uint16_t* num_entries);
/** "eu_id", "depth", and "direct", which is 1 if the engine drives the controller itself. */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_be_queue_mapping_info(
    const struct doca_sta_be_q_handle* be_q_handle, const struct doca_sta_eu_ctr_entry** entries,
    uint16_t* num_entries);

/** Offloaded commands that succeeded: "reads", "writes", "flushes", "read_bytes" and
 * "written_bytes". Those that did not: "errors". */
DOCA_EXPERIMENTAL doca_error_t doca_sta_get_ns_stats(struct doca_sta_subs_handle* subs_handle,
                                                     struct doca_sta_ns_handle* ns_handle,
                                                     const struct doca_sta_eu_ctr_entry** entries,
                                                     uint16_t* num_entries);

SOFTDPU_END_C

#endif
