/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * DOCA Verbs: queue pairs, their completion queues, and Ethernet queues for kernels.
 *
 * The CPU posts and polls through doca_verbs_bridge.h, and kernels through doca_dpa_dev_verbs.h. A
 * setter only stores its value; the call that takes the attributes checks and copies them. A NULL
 * or dead handle gives DOCA_ERROR_INVALID_VALUE, or zero from a function that returns no code.
 */
#ifndef DOCA_VERBS_H_
#define DOCA_VERBS_H_

#include <stdint.h>

#include <doca_error.h>
#include <doca_types.h>
#include <softdpu/dpa_types.h>

SOFTDPU_BEGIN_C

struct doca_dev;
struct doca_devinfo;
struct doca_dpa;
struct doca_dpa_completion;
struct doca_uar;
struct doca_umem;

struct doca_verbs_ah_attr;
struct doca_verbs_comp_channel;
struct doca_verbs_context;
struct doca_verbs_cq;
struct doca_verbs_cq_attr;
struct doca_verbs_device_attr;
struct doca_verbs_eth_rq;
struct doca_verbs_eth_rq_init_attr;
struct doca_verbs_eth_sq;
struct doca_verbs_eth_sq_init_attr;
struct doca_verbs_pd;
struct doca_verbs_qp;
struct doca_verbs_qp_attr;
struct doca_verbs_qp_init_attr;
struct doca_verbs_srq;
struct doca_verbs_srq_init_attr;

#define DOCA_VERBS_CONTEXT_CREATE_FLAGS_NONE 0

/** A reliable connection, which is the only transport here. */
#define DOCA_VERBS_QP_TYPE_RC 0

/* The mask of doca_verbs_qp_modify(). */
#define DOCA_VERBS_QP_ATTR_ALLOW_REMOTE_WRITE (1 << 0)
#define DOCA_VERBS_QP_ATTR_ALLOW_REMOTE_READ (1 << 1)
#define DOCA_VERBS_QP_ATTR_PKEY_INDEX (1 << 2)
#define DOCA_VERBS_QP_ATTR_MIN_RNR_TIMER (1 << 3)
#define DOCA_VERBS_QP_ATTR_PORT_NUM (1 << 4)
#define DOCA_VERBS_QP_ATTR_NEXT_STATE (1 << 5)
#define DOCA_VERBS_QP_ATTR_CURRENT_STATE (1 << 6)
#define DOCA_VERBS_QP_ATTR_PATH_MTU (1 << 7)
#define DOCA_VERBS_QP_ATTR_RQ_PSN (1 << 8)
#define DOCA_VERBS_QP_ATTR_SQ_PSN (1 << 9)
#define DOCA_VERBS_QP_ATTR_DEST_QP_NUM (1 << 10)
#define DOCA_VERBS_QP_ATTR_ACK_TIMEOUT (1 << 11)
#define DOCA_VERBS_QP_ATTR_RETRY_CNT (1 << 12)
#define DOCA_VERBS_QP_ATTR_RNR_RETRY (1 << 13)
#define DOCA_VERBS_QP_ATTR_AH_ATTR (1 << 14)
#define DOCA_VERBS_QP_ATTR_ATOMIC_MODE (1 << 15)
#define DOCA_VERBS_QP_ATTR_MAX_QP_RD_ATOMIC (1 << 16)
#define DOCA_VERBS_QP_ATTR_MAX_DEST_RD_ATOMIC (1 << 17)

/* The clock of an Ethernet queue's timestamps. The default is the free-running one. */
#define DOCA_VERBS_TS_SOURCE_DEFAULT 0
#define DOCA_VERBS_TS_SOURCE_FREE_RUNNING 1
#define DOCA_VERBS_TS_SOURCE_REAL_TIME 2

/** A port's address, as ibv_query_gid() gives it. */
struct doca_verbs_gid {
  uint8_t raw[16];
};

/** Reset, initialised, ready to receive, ready to send, and failed. */
enum doca_verbs_qp_state {
  DOCA_VERBS_QP_STATE_RST = 0,
  DOCA_VERBS_QP_STATE_INIT = 1,
  DOCA_VERBS_QP_STATE_RTR = 2,
  DOCA_VERBS_QP_STATE_RTS = 3,
  DOCA_VERBS_QP_STATE_ERR = 4,
};

/** How packets name the peer: RoCE over IP, or InfiniBand with or without a GRH. */
enum doca_verbs_addr_type {
  DOCA_VERBS_ADDR_TYPE_IPv4 = 0,
  DOCA_VERBS_ADDR_TYPE_IPv6 = 1,
  DOCA_VERBS_ADDR_TYPE_IB_GRH = 2,
  DOCA_VERBS_ADDR_TYPE_IB_NO_GRH = 3,
};

/** Which atomics a queue pair serves. */
enum doca_verbs_qp_atomic_mode {
  DOCA_VERBS_QP_ATOMIC_MODE_NONE = 0,
  DOCA_VERBS_QP_ATOMIC_MODE_IB_SPEC = 1,
  DOCA_VERBS_QP_ATOMIC_MODE_UP_TO_8BYTES = 3,
};

/** Whether a card's send queue has a doorbell record. */
enum doca_verbs_qp_send_dbr_mode {
  DOCA_VERBS_QP_SEND_DBR_MODE_DBR_VALID = 0,
  DOCA_VERBS_QP_SEND_DBR_MODE_NO_DBR_EXT = 1,
};

/** How a card lays out a shared receive queue. */
enum doca_verbs_srq_type {
  DOCA_VERBS_SRQ_TYPE_LINKED_LIST = 0,
  DOCA_VERBS_SRQ_TYPE_CONTIGUOUS = 1,
};

/** Whether a full completion queue overwrites its entries. */
enum doca_verbs_cq_overrun {
  DOCA_VERBS_CQ_DISABLE_OVERRUN = 0,
  DOCA_VERBS_CQ_ENABLE_OVERRUN = 1,
};

/** The bytes in an entry of a card's completion ring. */
enum doca_verbs_cq_entry_size {
  DOCA_VERBS_CQ_ENTRY_SIZE_64 = 0,
  DOCA_VERBS_CQ_ENTRY_SIZE_128 = 1,
};

/* Contexts and protection domains */

/**
 * Opens a device for DOCA Verbs. The context may outlive the list of devices, and is freed with
 * doca_verbs_context_destroy(). Returns DOCA_ERROR_INVALID_VALUE unless `flags` is
 * DOCA_VERBS_CONTEXT_CREATE_FLAGS_NONE, and DOCA_ERROR_DRIVER if the device cannot be opened.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_context_create(struct doca_devinfo* devinfo,
                                                         uint32_t flags,
                                                         struct doca_verbs_context** context);
/**
 * Destroys the context, and closes its device unless that was imported. Returns DOCA_ERROR_IN_USE
 * while a protection domain, channel or queue that was created on it exists.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_context_destroy(struct doca_verbs_context* context);
/**
 * Creates a protection domain, which is freed with doca_verbs_pd_destroy(). Returns
 * DOCA_ERROR_NO_MEMORY if the device has no more.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_pd_create(struct doca_verbs_context* context,
                                                    struct doca_verbs_pd** pd);
/**
 * Destroys the protection domain. If it was imported, the program's own ibv_pd remains. Returns
 * DOCA_ERROR_IN_USE while a queue uses the domain, or while a domain that was not imported has a
 * memory region or a doca_dev that is still in use.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_pd_destroy(struct doca_verbs_pd* pd);
/**
 * Opens a doca_dev whose mmaps and DPA contexts work in this protection domain. Close it with
 * doca_dev_close(), once for each call, before destroying the domain.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_pd_as_doca_dev(struct doca_verbs_pd* pd,
                                                         struct doca_dev** dev);

/* A device's limits */

/**
 * Gets a copy of the device's limits, which may outlive the context. Free it with
 * doca_verbs_device_attr_free().
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_query_device(struct doca_verbs_context* context,
                                                       struct doca_verbs_device_attr** attr);
/** Frees the limits that doca_verbs_query_device() gave. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_device_attr_free(struct doca_verbs_device_attr* attr);
/** Returns how many queue pairs the device can have. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_qp(const struct doca_verbs_device_attr* attr);
/** Returns the greatest depth of a queue pair's queues, or of an Ethernet queue. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_qp_wr(const struct doca_verbs_device_attr* attr);
/** Returns the most SGEs in one request of a queue pair or an Ethernet queue. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_sge(const struct doca_verbs_device_attr* attr);
/** Returns how many completion queues the device can have. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_cq(const struct doca_verbs_device_attr* attr);
/** Returns the most entries that one completion queue can hold. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_cqe(const struct doca_verbs_device_attr* attr);
/** Returns how many memory regions the device can have. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_mr(const struct doca_verbs_device_attr* attr);
/** Returns how many protection domains the device can have. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_pd(const struct doca_verbs_device_attr* attr);
/** Returns how many address handles the device can have. DOCA Verbs uses none. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_ah(const struct doca_verbs_device_attr* attr);
/** Returns how many shared receive queues the device can have. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_srq(const struct doca_verbs_device_attr* attr);
/** Returns the greatest depth of a shared receive queue. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_srq_wr(const struct doca_verbs_device_attr* attr);
/** Returns the most SGEs in one receive of a shared receive queue. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_srq_sge(const struct doca_verbs_device_attr* attr);
/** Returns the length of the partition key table. */
DOCA_EXPERIMENTAL uint16_t
doca_verbs_device_attr_get_max_pkeys(const struct doca_verbs_device_attr* attr);
/** Returns the largest value for doca_verbs_qp_attr_set_max_dest_rd_atomic(). */
DOCA_EXPERIMENTAL uint8_t
doca_verbs_device_attr_get_max_qp_rd_atom(const struct doca_verbs_device_attr* attr);
/** Returns the largest value for doca_verbs_qp_attr_set_max_rd_atomic(). */
DOCA_EXPERIMENTAL uint8_t
doca_verbs_device_attr_get_max_qp_init_rd_atom(const struct doca_verbs_device_attr* attr);
/** Returns the rate of free-running timestamps in kHz. The timestamps count nanoseconds. */
DOCA_EXPERIMENTAL uint32_t doca_verbs_device_attr_get_ts_free_running_clock_frequency(
    const struct doca_verbs_device_attr* attr);
/**
 * Returns DOCA_SUCCESS for DOCA_VERBS_QP_TYPE_RC, and DOCA_ERROR_NOT_SUPPORTED for any other
 * transport.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_device_attr_get_is_qp_type_supported(
    const struct doca_verbs_device_attr* attr, uint32_t qp_type);
/**
 * Returns DOCA_SUCCESS for DOCA_VERBS_QP_SEND_DBR_MODE_DBR_VALID, and DOCA_ERROR_NOT_SUPPORTED for
 * any other doorbell mode.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_device_attr_get_is_send_dbr_mode_supported(
    const struct doca_verbs_device_attr* attr, enum doca_verbs_qp_send_dbr_mode mode);
/** Returns DOCA_ERROR_NOT_SUPPORTED, as received data never comes inside a completion entry. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_device_attr_get_is_cqe_inline_supported(const struct doca_verbs_device_attr* attr);
/**
 * Returns DOCA_SUCCESS if `ts_source_type` is a `DOCA_VERBS_TS_SOURCE_*` value. Returns
 * DOCA_ERROR_NOT_SUPPORTED for any other value, and under `--system-rdma`, where there are no
 * Ethernet queues.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_device_attr_get_is_eth_sq_ts_source_type_supported(
    const struct doca_verbs_device_attr* attr, uint8_t ts_source_type);

/* Completion channels and queues */

/**
 * Creates a channel that delivers the events of completion queues. Free it with
 * doca_verbs_comp_channel_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_comp_channel_create(
    struct doca_verbs_context* context, struct doca_verbs_comp_channel** channel);
/**
 * Destroys the channel and closes its file descriptor. Returns DOCA_ERROR_IN_USE while a completion
 * queue uses the channel.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_comp_channel_destroy(struct doca_verbs_comp_channel* channel);
/**
 * Returns a file descriptor that is readable while an event waits, or -1 for a bad handle. The
 * descriptor belongs to the channel: do not close it.
 */
DOCA_EXPERIMENTAL int doca_verbs_comp_channel_get_handle(
    const struct doca_verbs_comp_channel* channel);
/**
 * Waits for an event on the channel, and gets its completion queue and the `cq_context` of that
 * queue. Acknowledge the event with doca_verbs_ack_cq_events(). Returns DOCA_ERROR_AGAIN if a
 * signal interrupts the wait, or if the descriptor is non-blocking and there is no event.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_get_cq_event(struct doca_verbs_comp_channel* channel,
                                                       struct doca_verbs_cq** cq,
                                                       void** cq_context);
/**
 * Creates default attributes for doca_verbs_cq_create(). Free them with
 * doca_verbs_cq_attr_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_create(struct doca_verbs_cq_attr** attr);
/** Frees the attributes. Completion queues that were created from them are not affected. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_destroy(struct doca_verbs_cq_attr* attr);
/**
 * Sets how many entries the completion queue holds. It is required, and is rounded up to a power of
 * two.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_cq_size(struct doca_verbs_cq_attr* attr,
                                                              uint32_t cq_size);
/** Sets the size of an entry in a card's completion ring. It has no effect in softdpu. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_entry_size(
    struct doca_verbs_cq_attr* attr, enum doca_verbs_cq_entry_size entry_size);
/** Sets a value of the program's own, which doca_verbs_get_cq_event() gives back. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_cq_context(struct doca_verbs_cq_attr* attr,
                                                                 void* cq_context);
/** Sets the channel that gets the completion queue's events. By default there is none. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_comp_channel(
    struct doca_verbs_cq_attr* attr, struct doca_verbs_comp_channel* comp_channel);
/**
 * Sets whether a full completion queue overwrites its entries. doca_verbs_cq_create() returns
 * DOCA_ERROR_NOT_SUPPORTED for DOCA_VERBS_CQ_ENABLE_OVERRUN.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_cq_overrun(
    struct doca_verbs_cq_attr* attr, enum doca_verbs_cq_overrun cq_overrun);
/**
 * Sets whether the completion ring is collapsed to one entry. doca_verbs_cq_create() returns
 * DOCA_ERROR_NOT_SUPPORTED unless this is 0.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_cq_collapsed(struct doca_verbs_cq_attr* attr,
                                                                   uint8_t cq_collapsed);
/**
 * Sets whether the program reads the completion ring itself. doca_verbs_cq_create() returns
 * DOCA_ERROR_NOT_SUPPORTED unless this is 0.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_external_datapath_en(
    struct doca_verbs_cq_attr* attr, uint8_t external_datapath_en);
/**
 * Sets where a card would put the completion ring. softdpu writes nothing there, and `umem` may be
 * destroyed once the queue exists.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_external_umem(struct doca_verbs_cq_attr* attr,
                                                                    struct doca_umem* umem,
                                                                    uint64_t offset);
/**
 * Sets where a card would put the completion queue's doorbell record. softdpu writes nothing there,
 * and `umem` may be destroyed once the queue exists.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_external_dbr_umem(
    struct doca_verbs_cq_attr* attr, struct doca_umem* umem, uint64_t offset);
/**
 * Sets the doorbell page that a card would use for the completion queue. It has no effect in
 * softdpu, and `external_uar` may be destroyed once the queue exists.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_external_uar(struct doca_verbs_cq_attr* attr,
                                                                   struct doca_uar* external_uar);
/**
 * Creates a completion queue, which is freed with doca_verbs_cq_destroy(). Returns
 * DOCA_ERROR_INVALID_VALUE for a size out of range or a channel of another context, and
 * DOCA_ERROR_NOT_SUPPORTED if `attr` asks for overrun, a collapsed ring or an external data path.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_create(struct doca_verbs_context* context,
                                                    struct doca_verbs_cq_attr* attr,
                                                    struct doca_verbs_cq** cq);
/**
 * Destroys the completion queue. Acknowledge all its events first. Returns DOCA_ERROR_IN_USE while
 * a queue pair uses it.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_destroy(struct doca_verbs_cq* cq);
/** Returns the completion queue's number, which is unique in the process. */
DOCA_EXPERIMENTAL uint32_t doca_verbs_cq_get_cqn(const struct doca_verbs_cq* cq);
/**
 * Asks for one event on the completion queue's channel, when the next entry arrives. If
 * `solicited_only` is not 0, only an entry that is solicited or has failed counts. Returns
 * DOCA_ERROR_INVALID_VALUE if the queue has no channel.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_req_notify_cq(struct doca_verbs_cq* cq,
                                                        int solicited_only);
/** Acknowledges `count` events that doca_verbs_get_cq_event() gave for this completion queue. */
DOCA_EXPERIMENTAL void doca_verbs_ack_cq_events(struct doca_verbs_cq* cq, unsigned int count);
/**
 * Getting the completion ring is not supported, as softdpu has none. The call prints the rule
 * `hardware.not-modelled`, and stores nothing.
 */
DOCA_EXPERIMENTAL void doca_verbs_cq_get_wq(struct doca_verbs_cq* cq, void** cq_buf,
                                            uint32_t* cq_num_entries, uint8_t* cq_entry_size);
/**
 * Getting a completion queue's doorbell record is not supported, as softdpu has none. The call
 * prints the rule `hardware.not-modelled`, and stores nothing.
 */
DOCA_EXPERIMENTAL void doca_verbs_cq_get_dbr_addr(struct doca_verbs_cq* cq, uint64_t** uar_db_reg,
                                                  uint32_t** ci_dbr, uint32_t** arm_dbr);

/* Shared receive queues */

/**
 * Creates default attributes for doca_verbs_srq_create(). Free them with
 * doca_verbs_srq_init_attr_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_srq_init_attr_create(struct doca_verbs_srq_init_attr** attr);
/** Frees the attributes. Shared receive queues that were created from them are not affected. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_srq_init_attr_destroy(struct doca_verbs_srq_init_attr* attr);
/** Sets the protection domain of the memory that the queue's receives use. It is required. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_srq_init_attr_set_pd(struct doca_verbs_srq_init_attr* attr, struct doca_verbs_pd* pd);
/** Returns the protection domain, or NULL if none is set. */
DOCA_EXPERIMENTAL struct doca_verbs_pd* doca_verbs_srq_init_attr_get_pd(
    const struct doca_verbs_srq_init_attr* attr);
/**
 * Sets how many receives the shared receive queue holds. It is required, and is rounded up to a
 * power of two.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_srq_init_attr_set_srq_wr(struct doca_verbs_srq_init_attr* attr, uint32_t srq_wr);
/** Returns the number of receives that was set, before rounding. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_srq_init_attr_get_srq_wr(const struct doca_verbs_srq_init_attr* attr);
/** Sets the most SGEs in one receive. The default is 1. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_init_attr_set_receive_max_sges(
    struct doca_verbs_srq_init_attr* attr, uint32_t receive_max_sges);
/** Returns the most SGEs in one receive. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_srq_init_attr_get_receive_max_sges(const struct doca_verbs_srq_init_attr* attr);
/**
 * Sets how a card would lay out the shared receive queue. In softdpu both types use receives in the
 * order in which they were posted.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_init_attr_set_type(
    struct doca_verbs_srq_init_attr* attr, enum doca_verbs_srq_type type);
/** Returns the queue's layout, which is DOCA_VERBS_SRQ_TYPE_LINKED_LIST by default. */
DOCA_EXPERIMENTAL enum doca_verbs_srq_type doca_verbs_srq_init_attr_get_type(
    const struct doca_verbs_srq_init_attr* attr);
/**
 * Sets where a card would put the shared receive queue's ring. softdpu writes nothing there, and
 * `umem` may be destroyed once the queue exists.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_init_attr_set_external_umem(
    struct doca_verbs_srq_init_attr* attr, struct doca_umem* umem, uint64_t offset);
/** Gets the umem for the ring, or NULL if none is set, and the ring's offset in it. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_init_attr_get_external_umem(
    const struct doca_verbs_srq_init_attr* attr, struct doca_umem** umem, uint64_t* offset);
/**
 * Creates a shared receive queue, which is freed with doca_verbs_srq_destroy(). Its first use
 * decides whether the CPU or kernels post to it. Returns DOCA_ERROR_INVALID_VALUE for an attribute
 * that is missing, out of range or from another context.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_create(struct doca_verbs_context* context,
                                                     struct doca_verbs_srq_init_attr* attr,
                                                     struct doca_verbs_srq** srq);
/**
 * Destroys the shared receive queue and drops its receives. Returns DOCA_ERROR_IN_USE while a queue
 * pair uses it.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_destroy(struct doca_verbs_srq* srq);
/** Returns the queue's number, which kernels find in the completions of its receives. */
DOCA_EXPERIMENTAL uint32_t doca_verbs_srq_get_srqn(const struct doca_verbs_srq* srq);
/**
 * Gets the handle by which kernels of `dpa` post to the shared receive queue, until it is
 * destroyed. The CPU cannot use the queue after this call. Returns DOCA_ERROR_BAD_STATE if the CPU
 * uses it already, and DOCA_ERROR_INVALID_VALUE if it serves another base DPA context.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_get_dpa_handle(struct doca_verbs_srq* srq,
                                                             struct doca_dpa* dpa,
                                                             doca_dpa_dev_verbs_srq_t* handle);
/**
 * Getting a shared receive queue's work ring is not supported, as softdpu has none. The call prints
 * the rule `hardware.not-modelled`, and stores nothing.
 */
DOCA_EXPERIMENTAL void doca_verbs_srq_get_wq(const struct doca_verbs_srq* srq, void** srq_buf,
                                             uint32_t* srq_num_entries, uint32_t* rwqe_size_bytes);
/**
 * Getting a shared receive queue's doorbell record is not supported, as softdpu has none. The call
 * prints the rule `hardware.not-modelled`, and returns NULL.
 */
DOCA_EXPERIMENTAL void* doca_verbs_srq_get_dbr_addr(const struct doca_verbs_srq* srq);

/* What a queue pair is made with */

/**
 * Creates default attributes for doca_verbs_qp_create(). Free them with
 * doca_verbs_qp_init_attr_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_create(struct doca_verbs_qp_init_attr** attr);
/** Frees the attributes. Queue pairs that were created from them are not affected. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_destroy(struct doca_verbs_qp_init_attr* attr);
/** Sets the protection domain of the memory that the queue pair may reach. It is required. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_pd(struct doca_verbs_qp_init_attr* attr,
                                                              struct doca_verbs_pd* pd);
/** Returns the protection domain, or NULL if none is set. */
DOCA_EXPERIMENTAL struct doca_verbs_pd* doca_verbs_qp_init_attr_get_pd(
    const struct doca_verbs_qp_init_attr* attr);
/**
 * Sets the transport. doca_verbs_qp_create() returns DOCA_ERROR_NOT_SUPPORTED for any but
 * DOCA_VERBS_QP_TYPE_RC.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_qp_type(struct doca_verbs_qp_init_attr* attr, uint32_t qp_type);
/** Returns the transport, which is DOCA_VERBS_QP_TYPE_RC by default. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_qp_type(const struct doca_verbs_qp_init_attr* attr);
/**
 * Sets the depth of the send queue, which is rounded up to a power of two. With 0, the default, the
 * queue pair has no send queue.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_sq_wr(struct doca_verbs_qp_init_attr* attr, uint32_t sq_wr);
/** Returns the depth of the send queue. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_sq_wr(const struct doca_verbs_qp_init_attr* attr);
/**
 * Sets the depth of the receive queue, which is rounded up to a power of two. With 0, the default,
 * the queue pair has no receive queue of its own.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_rq_wr(struct doca_verbs_qp_init_attr* attr, uint32_t rq_wr);
/** Returns the depth of the receive queue. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_rq_wr(const struct doca_verbs_qp_init_attr* attr);
/** Sets the most SGEs in one send request. The default is 1. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_send_max_sges(
    struct doca_verbs_qp_init_attr* attr, uint32_t send_max_sges);
/** Returns the most SGEs in one send request. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_send_max_sges(const struct doca_verbs_qp_init_attr* attr);
/** Sets the most SGEs in one receive. The default is 1. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_receive_max_sges(
    struct doca_verbs_qp_init_attr* attr, uint32_t receive_max_sges);
/** Returns the most SGEs in one receive. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_receive_max_sges(const struct doca_verbs_qp_init_attr* attr);
/** Sets the most bytes that a request with IBV_SEND_INLINE may carry. The default is 0. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_max_inline_data(
    struct doca_verbs_qp_init_attr* attr, uint32_t max_inline_data);
/** Returns the most bytes that an inline request may carry. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_max_inline_data(const struct doca_verbs_qp_init_attr* attr);
/**
 * Sets whether every send request that the CPU posts has a completion, signalled or not. The
 * default is 0. It does not affect the requests of kernels.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_sq_sig_all(struct doca_verbs_qp_init_attr* attr, int sq_sig_all);
/** Returns whether every send request that the CPU posts has a completion. */
DOCA_EXPERIMENTAL int doca_verbs_qp_init_attr_get_sq_sig_all(
    const struct doca_verbs_qp_init_attr* attr);
/**
 * Sets the completion queue for the send requests that the CPU posts. A queue pair with a send
 * queue needs either this or a DPA completion context for sends.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_send_cq(
    struct doca_verbs_qp_init_attr* attr, struct doca_verbs_cq* send_cq);
/** Returns the completion queue for sends, or NULL if none is set. */
DOCA_EXPERIMENTAL struct doca_verbs_cq* doca_verbs_qp_init_attr_get_send_cq(
    const struct doca_verbs_qp_init_attr* attr);
/**
 * Sets the completion queue for the receives that the CPU posts. A queue pair that receives needs
 * either this or a DPA completion context for receives.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_receive_cq(
    struct doca_verbs_qp_init_attr* attr, struct doca_verbs_cq* receive_cq);
/** Returns the completion queue for receives, or NULL if none is set. */
DOCA_EXPERIMENTAL struct doca_verbs_cq* doca_verbs_qp_init_attr_get_receive_cq(
    const struct doca_verbs_qp_init_attr* attr);
/**
 * Sets the DPA completion context for send requests. Kernels then post to the queue pair, and the
 * CPU cannot. Start the completion context before calling doca_verbs_qp_create().
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_send_dpa_completion(
    struct doca_verbs_qp_init_attr* attr, struct doca_dpa_completion* send_dpa_completion);
/**
 * Sets the DPA completion context for receives. Kernels then post to the queue pair, and the CPU
 * cannot. Start the completion context before calling doca_verbs_qp_create().
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_receive_dpa_completion(
    struct doca_verbs_qp_init_attr* attr, struct doca_dpa_completion* receive_dpa_completion);
/** Makes the queue pair take its receives from `srq`. The receive queue's depth is then ignored. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_srq(struct doca_verbs_qp_init_attr* attr,
                                                               struct doca_verbs_srq* srq);
/** Returns the shared receive queue, or NULL if none is set. */
DOCA_EXPERIMENTAL struct doca_verbs_srq* doca_verbs_qp_init_attr_get_srq(
    const struct doca_verbs_qp_init_attr* attr);
/** Sets the value that kernels find as the user data of the queue pair's completions. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_user_index(struct doca_verbs_qp_init_attr* attr, uint32_t user_index);
/** Returns the user data of the queue pair's DPA completions. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_user_index(const struct doca_verbs_qp_init_attr* attr);
/** Sets a value of the program's own, which doca_verbs_qp_query() gives back. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_qp_context(struct doca_verbs_qp_init_attr* attr, void* qp_context);
/** Returns the value from doca_verbs_qp_init_attr_set_qp_context(), or NULL. */
DOCA_EXPERIMENTAL void* doca_verbs_qp_init_attr_get_qp_context(
    const struct doca_verbs_qp_init_attr* attr);
/**
 * Sets whether something other than the CPU posts to the queue pair. Only the DPA can, so
 * doca_verbs_qp_create() returns DOCA_ERROR_NOT_SUPPORTED if this is not 0 and there is no DPA
 * completion context.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_external_datapath_en(
    struct doca_verbs_qp_init_attr* attr, uint8_t external_datapath_en);
/**
 * Sets where a card would put the queue pair's rings. softdpu writes nothing there, and `umem` may
 * be destroyed once the queue exists. doca_verbs_qp_create() returns DOCA_ERROR_INVALID_VALUE if a
 * card would need more room.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_external_umem(
    struct doca_verbs_qp_init_attr* attr, struct doca_umem* umem, uint64_t offset);
/** Gets the umem for the rings, or NULL if none is set, and their offset in it. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_get_external_umem(
    const struct doca_verbs_qp_init_attr* attr, struct doca_umem** umem, uint64_t* offset);
/**
 * Sets where a card would put the queue pair's doorbell record, which needs 8 bytes. softdpu writes
 * nothing there, and `umem` may be destroyed once the queue exists.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_external_dbr_umem(
    struct doca_verbs_qp_init_attr* attr, struct doca_umem* umem, uint64_t offset);
/**
 * Sets the doorbell page that a card would use for the queue pair. It has no effect in softdpu, and
 * `external_uar` may be destroyed once the queue exists.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_external_uar(
    struct doca_verbs_qp_init_attr* attr, struct doca_uar* external_uar);
/** Gets the queue pair's doorbell page, or NULL if none is set. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_get_external_uar(
    const struct doca_verbs_qp_init_attr* attr, struct doca_uar** uar);
/**
 * Sets whether a card's queue pair may post wait requests. It has no effect in softdpu, where the
 * CPU may post them to any queue pair.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_core_direct_master(
    struct doca_verbs_qp_init_attr* attr, uint8_t core_direct_master);
/** Returns the value from doca_verbs_qp_init_attr_set_core_direct_master(), or 0. */
DOCA_EXPERIMENTAL uint8_t
doca_verbs_qp_init_attr_get_core_direct_master(const struct doca_verbs_qp_init_attr* attr);
/**
 * Sets whether the send queue has a doorbell record. doca_verbs_qp_create() returns
 * DOCA_ERROR_NOT_SUPPORTED for any mode but DOCA_VERBS_QP_SEND_DBR_MODE_DBR_VALID.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_send_dbr_mode(
    struct doca_verbs_qp_init_attr* attr, enum doca_verbs_qp_send_dbr_mode send_dbr_mode);
/** Returns the doorbell mode of the send queue. */
DOCA_EXPERIMENTAL enum doca_verbs_qp_send_dbr_mode doca_verbs_qp_init_attr_get_send_dbr_mode(
    const struct doca_verbs_qp_init_attr* attr);
/**
 * Sets whether received data comes inside completion entries. doca_verbs_qp_create() returns
 * DOCA_ERROR_NOT_SUPPORTED unless this is 0.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_cqe_inline(struct doca_verbs_qp_init_attr* attr, uint8_t cqe_inline);

/* The path to a peer */

/**
 * Creates address handle attributes, which describe the path to a peer and start as all 0. They may
 * outlive the context. Free them with doca_verbs_ah_attr_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_create(struct doca_verbs_context* context,
                                                         struct doca_verbs_ah_attr** attr);
/** Frees the attributes. Queue pairs that were connected with them are not affected. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_destroy(struct doca_verbs_ah_attr* attr);
/** Sets the peer's GID. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_gid(struct doca_verbs_ah_attr* attr,
                                                          struct doca_verbs_gid gid);
/**
 * Sets how packets address the peer. DOCA_VERBS_ADDR_TYPE_IB_NO_GRH leaves out the GIDs, which RoCE
 * refuses. softdpu treats the other types alike.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_addr_type(
    struct doca_verbs_ah_attr* attr, enum doca_verbs_addr_type addr_type);
/** Sets the index of the local port's GID that packets are sent from. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_sgid_index(struct doca_verbs_ah_attr* attr,
                                                                 uint8_t sgid_index);
/** Sets the peer's LID, for InfiniBand. It must fit in 16 bits. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_dlid(struct doca_verbs_ah_attr* attr,
                                                           uint32_t dlid);
/** Sets the service level. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_sl(struct doca_verbs_ah_attr* attr,
                                                         uint8_t sl);
/** Sets the highest rate to send at, as an ibv_rate. 0 means the port's own rate. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_static_rate(struct doca_verbs_ah_attr* attr,
                                                                  uint8_t static_rate);
/** Sets how many routers a packet may cross. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_hop_limit(struct doca_verbs_ah_attr* attr,
                                                                uint8_t hop_limit);
/** Sets the traffic class in each packet's IP header or GRH. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_traffic_class(struct doca_verbs_ah_attr* attr,
                                                                    uint8_t traffic_class);

/* What doca_verbs_qp_modify() changes */

/**
 * Creates default attributes for doca_verbs_qp_modify() or doca_verbs_qp_query(). Free them with
 * doca_verbs_qp_attr_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_create(struct doca_verbs_qp_attr** attr);
/**
 * Frees the attributes, but not their address handle attributes. Queue pairs that were modified
 * with them are not affected.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_destroy(struct doca_verbs_qp_attr* attr);
/** Sets the state to which doca_verbs_qp_modify() moves the queue pair. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_next_state(
    struct doca_verbs_qp_attr* attr, enum doca_verbs_qp_state next_state);
/** Returns the state to move to. After doca_verbs_qp_query() it is the current state. */
DOCA_EXPERIMENTAL enum doca_verbs_qp_state doca_verbs_qp_attr_get_next_state(
    const struct doca_verbs_qp_attr* attr);
/** Sets the state that the queue pair must be in for doca_verbs_qp_modify() to succeed. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_current_state(
    struct doca_verbs_qp_attr* attr, enum doca_verbs_qp_state current_state);
/** Returns the current state that was set, or that doca_verbs_qp_query() found. */
DOCA_EXPERIMENTAL enum doca_verbs_qp_state doca_verbs_qp_attr_get_current_state(
    const struct doca_verbs_qp_attr* attr);
/** Sets the index in the partition key table. The step from RST to INIT needs it. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_pkey_index(struct doca_verbs_qp_attr* attr,
                                                                 uint16_t pkey_index);
/** Returns the index in the partition key table. */
DOCA_EXPERIMENTAL uint16_t doca_verbs_qp_attr_get_pkey_index(const struct doca_verbs_qp_attr* attr);
/** Sets the device's port, counting from 1. The step from RST to INIT needs it. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_port_num(struct doca_verbs_qp_attr* attr,
                                                               uint16_t port_num);
/** Returns the port's number. */
DOCA_EXPERIMENTAL uint16_t doca_verbs_qp_attr_get_port_num(const struct doca_verbs_qp_attr* attr);
/**
 * Sets whether the peer may write through the queue pair. The step from RST to INIT needs it, and
 * later steps may change it.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_attr_set_allow_remote_write(struct doca_verbs_qp_attr* attr, int allow_remote_write);
/** Returns whether the peer may write through the queue pair. */
DOCA_EXPERIMENTAL int doca_verbs_qp_attr_get_allow_remote_write(
    const struct doca_verbs_qp_attr* attr);
/**
 * Sets whether the peer may read through the queue pair. The step from RST to INIT needs it, and
 * later steps may change it.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_attr_set_allow_remote_read(struct doca_verbs_qp_attr* attr, int allow_remote_read);
/** Returns whether the peer may read through the queue pair. */
DOCA_EXPERIMENTAL int doca_verbs_qp_attr_get_allow_remote_read(
    const struct doca_verbs_qp_attr* attr);
/**
 * Sets which atomics the peer may use, in any step to INIT, RTR or RTS. Every mode but the default,
 * DOCA_VERBS_QP_ATOMIC_MODE_NONE, allows 8-byte atomics.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_atomic_mode(
    struct doca_verbs_qp_attr* attr, enum doca_verbs_qp_atomic_mode atomic_mode);
/**
 * Sets the path to the peer. The step from INIT to RTR needs it. `ah_attr` stays the caller's, and
 * must exist until doca_verbs_qp_modify() has read it.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_ah_attr(struct doca_verbs_qp_attr* attr,
                                                              struct doca_verbs_ah_attr* ah_attr);
/** Returns the address handle attributes, or NULL if none are set. */
DOCA_EXPERIMENTAL struct doca_verbs_ah_attr* doca_verbs_qp_attr_get_ah_attr(
    const struct doca_verbs_qp_attr* attr);
/** Sets the largest payload of a packet, up to 4 KiB. The step from INIT to RTR needs it. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_path_mtu(struct doca_verbs_qp_attr* attr,
                                                               enum doca_mtu_size path_mtu);
/** Returns the path's MTU. */
DOCA_EXPERIMENTAL enum doca_mtu_size doca_verbs_qp_attr_get_path_mtu(
    const struct doca_verbs_qp_attr* attr);
/** Sets the number of the peer's queue pair. The step from INIT to RTR needs it. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_dest_qp_num(struct doca_verbs_qp_attr* attr,
                                                                  uint32_t dest_qp_num);
/** Returns the number of the peer's queue pair. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_attr_get_dest_qp_num(const struct doca_verbs_qp_attr* attr);
/** Sets the first packet sequence number to expect. The step from INIT to RTR needs it. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_rq_psn(struct doca_verbs_qp_attr* attr,
                                                             uint32_t rq_psn);
/** Returns the first packet sequence number to expect. */
DOCA_EXPERIMENTAL uint32_t doca_verbs_qp_attr_get_rq_psn(const struct doca_verbs_qp_attr* attr);
/**
 * Sets how long the peer waits to retry when no receive is posted, as a code from 0 to 31. The step
 * from INIT to RTR needs it, and later steps may change it.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_min_rnr_timer(struct doca_verbs_qp_attr* attr,
                                                                    uint16_t min_rnr_timer);
/** Returns the code for how long the peer waits after an RNR NAK. */
DOCA_EXPERIMENTAL uint16_t
doca_verbs_qp_attr_get_min_rnr_timer(const struct doca_verbs_qp_attr* attr);
/**
 * Sets how many of the peer's reads and atomics may be outstanding, in the step from INIT to RTR.
 * If the mask leaves it out, the device's limit applies.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_max_dest_rd_atomic(
    struct doca_verbs_qp_attr* attr, uint8_t max_dest_rd_atomic);
/** Sets the first packet sequence number to send. The step from RTR to RTS needs it. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_sq_psn(struct doca_verbs_qp_attr* attr,
                                                             uint32_t sq_psn);
/** Returns the first packet sequence number to send. */
DOCA_EXPERIMENTAL uint32_t doca_verbs_qp_attr_get_sq_psn(const struct doca_verbs_qp_attr* attr);
/**
 * Sets the wait for an acknowledgement to 4.096 us times 2 to the power `ack_timeout`, which may be
 * up to 31. The step from RTR to RTS needs it.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_ack_timeout(struct doca_verbs_qp_attr* attr,
                                                                  uint16_t ack_timeout);
/** Returns the exponent of the wait for an acknowledgement. */
DOCA_EXPERIMENTAL uint16_t
doca_verbs_qp_attr_get_ack_timeout(const struct doca_verbs_qp_attr* attr);
/**
 * Sets how many times a request is retried after a timeout, up to 7. The step from RTR to RTS needs
 * it.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_retry_cnt(struct doca_verbs_qp_attr* attr,
                                                                uint16_t retry_cnt);
/** Returns how many times a request is retried after a timeout. */
DOCA_EXPERIMENTAL uint16_t doca_verbs_qp_attr_get_retry_cnt(const struct doca_verbs_qp_attr* attr);
/**
 * Sets how many times a request is retried when the peer has no receive. The largest value, 7,
 * means for ever. The step from RTR to RTS needs it.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_rnr_retry(struct doca_verbs_qp_attr* attr,
                                                                uint16_t rnr_retry);
/** Returns how many times a request is retried after an RNR NAK. */
DOCA_EXPERIMENTAL uint16_t doca_verbs_qp_attr_get_rnr_retry(const struct doca_verbs_qp_attr* attr);
/**
 * Sets how many reads and atomics the queue pair may have outstanding, in the step to RTR or the
 * step from RTR to RTS. If the mask leaves it out, the device's limit applies.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_max_rd_atomic(struct doca_verbs_qp_attr* attr,
                                                                    uint8_t max_rd_atomic);

/* Queue pairs */

/**
 * Creates a queue pair in the state RST, which is freed with doca_verbs_qp_destroy().
 *
 * Returns DOCA_ERROR_INVALID_VALUE for an attribute that is missing, out of range or from another
 * context. Returns DOCA_ERROR_NOT_SUPPORTED if `attr` has both a completion queue and a DPA
 * completion context, or asks for a feature that softdpu lacks. Returns DOCA_ERROR_BAD_STATE if a
 * DPA completion context is not started, or if one of the queue pair and its shared receive queue
 * is for the CPU and the other for the DPA.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_create(struct doca_verbs_context* context,
                                                    struct doca_verbs_qp_init_attr* attr,
                                                    struct doca_verbs_qp** qp);
/** Destroys the queue pair, in any state. Its unfinished requests get no completion. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_destroy(struct doca_verbs_qp* qp);
/**
 * Applies the attributes that the `DOCA_VERBS_QP_ATTR_*` bits of `mask` name. A queue pair goes
 * from RST through INIT and RTR to RTS, may stay in INIT or RTS, and may go from any state to ERR
 * or RST. Returns DOCA_ERROR_INVALID_VALUE, and changes nothing, for any other step, a mask that
 * does not fit the step, or a value out of range.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_modify(struct doca_verbs_qp* qp,
                                                    struct doca_verbs_qp_attr* attr, int mask);
/**
 * Fills `attr` with the queue pair's current state and settings, and `init_attr` with what it was
 * created with, after rounding. If `attr` has address handle attributes, they receive the path.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_query(struct doca_verbs_qp* qp,
                                                   struct doca_verbs_qp_attr* attr,
                                                   struct doca_verbs_qp_init_attr* init_attr);
/**
 * Returns the queue pair's number, which the peer passes to doca_verbs_qp_attr_set_dest_qp_num().
 */
DOCA_EXPERIMENTAL uint32_t doca_verbs_qp_get_qpn(const struct doca_verbs_qp* qp);
/**
 * Gets the handle by which kernels of `dpa` post to the queue pair, until it is destroyed. Returns
 * DOCA_ERROR_BAD_STATE if the queue pair has no DPA completion context, and
 * DOCA_ERROR_INVALID_VALUE if `dpa` belongs to another base context.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_get_dpa_handle(struct doca_verbs_qp* qp,
                                                            struct doca_dpa* dpa,
                                                            doca_dpa_dev_verbs_qp_t* handle);
/**
 * Getting a queue pair's work rings is not supported, as softdpu has none. The call prints the rule
 * `hardware.not-modelled`, and stores nothing.
 */
DOCA_EXPERIMENTAL void doca_verbs_qp_get_wq(const struct doca_verbs_qp* qp, void** sq_buf,
                                            uint32_t* sq_num_entries, void** rq_buf,
                                            uint32_t* rq_num_entries, uint32_t* rwqe_size_bytes);
/**
 * Getting a queue pair's doorbell record is not supported, as softdpu has none. The call prints the
 * rule `hardware.not-modelled`, and returns NULL.
 */
DOCA_EXPERIMENTAL void* doca_verbs_qp_get_dbr_addr(const struct doca_verbs_qp* qp);
/**
 * Getting a queue pair's doorbell page is not supported, as softdpu has none. The call prints the
 * rule `hardware.not-modelled`, and returns NULL.
 */
DOCA_EXPERIMENTAL void* doca_verbs_qp_get_uar_addr(const struct doca_verbs_qp* qp);

/* Ethernet send queues, which only kernels drive */

/**
 * Creates default attributes for doca_verbs_eth_sq_create(). Free them with
 * doca_verbs_eth_sq_init_attr_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_sq_init_attr_create(struct doca_verbs_eth_sq_init_attr** attr);
/** Frees the attributes. Ethernet send queues that were created from them are not affected. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_sq_init_attr_destroy(struct doca_verbs_eth_sq_init_attr* attr);
/** Sets the protection domain of the memory that holds the frames. It is required. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_pd(
    struct doca_verbs_eth_sq_init_attr* attr, struct doca_verbs_pd* pd);
/**
 * Sets how many requests the send queue holds. It is required, and is rounded up to a power of two.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_sq_init_attr_set_wr_num(struct doca_verbs_eth_sq_init_attr* attr, uint32_t wr_num);
/** Sets the most SGEs for one frame. The default is 1. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_max_sges(
    struct doca_verbs_eth_sq_init_attr* attr, uint32_t max_sges);
/** Sets the queue's id among the port's send queues. The default is the lowest free id. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_queue_id(
    struct doca_verbs_eth_sq_init_attr* attr, uint16_t queue_id);
/** Sets the DPA context whose kernels post to the send queue. It is required. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_sq_init_attr_set_dpa(struct doca_verbs_eth_sq_init_attr* attr, struct doca_dpa* dpa);
/**
 * Sets the DPA completion context that gets the send queue's results. It is required, and must be
 * started before doca_verbs_eth_sq_create().
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_dpa_completion(
    struct doca_verbs_eth_sq_init_attr* attr, struct doca_dpa_completion* dpa_completion);
/**
 * Sets the clock of the completions' timestamps, as a `DOCA_VERBS_TS_SOURCE_*` value. The default
 * is the free-running clock.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_ts_source_type(
    struct doca_verbs_eth_sq_init_attr* attr, uint8_t ts_source_type);
/**
 * Sets whether something other than the CPU posts to the send queue. It has no effect in softdpu,
 * where only kernels can.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_external_datapath_en(
    struct doca_verbs_eth_sq_init_attr* attr, uint8_t external_datapath_en);
/**
 * Creates an Ethernet send queue on the device's port, which is freed with
 * doca_verbs_eth_sq_destroy().
 *
 * Returns DOCA_ERROR_INVALID_VALUE for an attribute that is missing, out of range or from another
 * context, DOCA_ERROR_IN_USE if the queue id is taken, DOCA_ERROR_BAD_STATE if the completion
 * context is not started, and DOCA_ERROR_NOT_SUPPORTED under `--system-rdma`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_create(struct doca_verbs_context* context,
                                                        struct doca_verbs_eth_sq_init_attr* attr,
                                                        struct doca_verbs_eth_sq** sq);
/** Destroys the send queue and frees its id. Its unfinished requests get no completion. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_destroy(struct doca_verbs_eth_sq* sq);
/**
 * Gets the handle by which kernels of `dpa` post to the send queue, until it is destroyed. Returns
 * DOCA_ERROR_INVALID_VALUE if `dpa` and the queue belong to different base contexts.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_get_dpa_handle(
    struct doca_verbs_eth_sq* sq, struct doca_dpa* dpa, doca_dpa_dev_verbs_eth_sq_t* handle);

/* Ethernet receive queues, which only kernels drive */

/**
 * Creates default attributes for doca_verbs_eth_rq_create(). Free them with
 * doca_verbs_eth_rq_init_attr_destroy().
 */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_rq_init_attr_create(struct doca_verbs_eth_rq_init_attr** attr);
/** Frees the attributes. Ethernet receive queues that were created from them are not affected. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_rq_init_attr_destroy(struct doca_verbs_eth_rq_init_attr* attr);
/** Sets the protection domain of the memory that holds the frames. It is required. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_init_attr_set_pd(
    struct doca_verbs_eth_rq_init_attr* attr, struct doca_verbs_pd* pd);
/**
 * Sets how many requests the receive queue holds. It is required, and is rounded up to a power of
 * two.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_rq_init_attr_set_wr_num(struct doca_verbs_eth_rq_init_attr* attr, uint32_t wr_num);
/** Sets the most SGEs for one frame. The default is 1. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_init_attr_set_max_sges(
    struct doca_verbs_eth_rq_init_attr* attr, uint32_t max_sges);
/** Sets the id by which Flow's RSS names the receive queue. The default is the lowest free id. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_init_attr_set_queue_id(
    struct doca_verbs_eth_rq_init_attr* attr, uint16_t queue_id);
/** Sets the DPA context whose kernels post to the receive queue. It is required. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_rq_init_attr_set_dpa(struct doca_verbs_eth_rq_init_attr* attr, struct doca_dpa* dpa);
/**
 * Sets the DPA completion context that gets the receive queue's results. It is required, and must
 * be started before doca_verbs_eth_rq_create().
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_init_attr_set_dpa_completion(
    struct doca_verbs_eth_rq_init_attr* attr, struct doca_dpa_completion* dpa_completion);
/**
 * Sets the clock of the completions' timestamps, as a `DOCA_VERBS_TS_SOURCE_*` value. The default
 * is the free-running clock.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_init_attr_set_ts_source_type(
    struct doca_verbs_eth_rq_init_attr* attr, uint8_t ts_source_type);
/**
 * Sets whether something other than the CPU posts to the receive queue. It has no effect in
 * softdpu, where only kernels can.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_init_attr_set_external_datapath_en(
    struct doca_verbs_eth_rq_init_attr* attr, uint8_t external_datapath_en);
/**
 * Creates an Ethernet receive queue on the device's port, which is freed with
 * doca_verbs_eth_rq_destroy().
 *
 * Returns DOCA_ERROR_INVALID_VALUE for an attribute that is missing, out of range or from another
 * context, DOCA_ERROR_IN_USE if the queue id is taken, DOCA_ERROR_BAD_STATE if the completion
 * context is not started, and DOCA_ERROR_NOT_SUPPORTED under `--system-rdma`.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_create(struct doca_verbs_context* context,
                                                        struct doca_verbs_eth_rq_init_attr* attr,
                                                        struct doca_verbs_eth_rq** rq);
/** Destroys the receive queue and frees its id. Its unfinished requests get no completion. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_destroy(struct doca_verbs_eth_rq* rq);
/**
 * Gets the handle by which kernels of `dpa` post to the receive queue, until it is destroyed.
 * Returns DOCA_ERROR_INVALID_VALUE if `dpa` and the queue belong to different base contexts.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_get_dpa_handle(
    struct doca_verbs_eth_rq* rq, struct doca_dpa* dpa, doca_dpa_dev_verbs_eth_rq_t* handle);

SOFTDPU_END_C

#endif
