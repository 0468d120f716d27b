/* SPDX-License-Identifier: Apache-2.0 */
/* DOCA Verbs: queue pairs, their completion queues, and Ethernet queues for kernels.
 *
 * The CPU posts and polls through <doca_verbs_bridge.h>, and kernels through
 * <doca_dpa_dev_verbs.h>. A setter only stores its value; the call that takes the attributes checks
 * and copies them. A NULL or dead handle gives INVALID_VALUE, or zero from a function that returns
 * no code. */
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
 * Opens a device. The context is the caller's, and may outlive the list of devices. INVALID_VALUE
 * unless `flags` is DOCA_VERBS_CONTEXT_CREATE_FLAGS_NONE.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_context_create(struct doca_devinfo* devinfo,
                                                         uint32_t flags,
                                                         struct doca_verbs_context** context);
/** Closes the device, unless it was imported. IN_USE while anything that was made on it exists. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_context_destroy(struct doca_verbs_context* context);
/** Makes a protection domain, which is the caller's. NO_MEMORY if the device has no more. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_pd_create(struct doca_verbs_context* context,
                                                    struct doca_verbs_pd** pd);
/**
 * Frees the domain, unless it was imported. IN_USE while it has a queue; if it was not imported,
 * also while it has a memory region or an open doca_dev.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_pd_destroy(struct doca_verbs_pd* pd);
/**
 * A device whose mmaps and DPA contexts work in this domain. The caller closes it with
 * doca_dev_close(), once for each call, before the domain is destroyed.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_pd_as_doca_dev(struct doca_verbs_pd* pd,
                                                         struct doca_dev** dev);

/* A device's limits */

/** Gives a copy of the device's limits, which the caller frees. It may outlive the context. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_query_device(struct doca_verbs_context* context,
                                                       struct doca_verbs_device_attr** attr);
/** Frees what doca_verbs_query_device() gave. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_device_attr_free(struct doca_verbs_device_attr* attr);
/** How many queue pairs the device can have. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_qp(const struct doca_verbs_device_attr* attr);
/** The largest `sq_wr`, `rq_wr` or `wr_num`. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_qp_wr(const struct doca_verbs_device_attr* attr);
/** The most SGEs in one request of a queue pair or an Ethernet queue. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_sge(const struct doca_verbs_device_attr* attr);
/** How many completion queues the device can have. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_cq(const struct doca_verbs_device_attr* attr);
/** The largest `cq_size`. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_cqe(const struct doca_verbs_device_attr* attr);
/** How many memory regions the device can have. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_mr(const struct doca_verbs_device_attr* attr);
/** How many protection domains the device can have. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_pd(const struct doca_verbs_device_attr* attr);
/** How many address handles the device can have. This library uses none. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_ah(const struct doca_verbs_device_attr* attr);
/** How many shared receive queues the device can have. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_srq(const struct doca_verbs_device_attr* attr);
/** The largest `srq_wr`. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_srq_wr(const struct doca_verbs_device_attr* attr);
/** The most SGEs in one receive of a shared receive queue. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_device_attr_get_max_srq_sge(const struct doca_verbs_device_attr* attr);
/** The length of the partition key table. */
DOCA_EXPERIMENTAL uint16_t
doca_verbs_device_attr_get_max_pkeys(const struct doca_verbs_device_attr* attr);
/** The largest `max_dest_rd_atomic`. */
DOCA_EXPERIMENTAL uint8_t
doca_verbs_device_attr_get_max_qp_rd_atom(const struct doca_verbs_device_attr* attr);
/** The largest `max_rd_atomic`. */
DOCA_EXPERIMENTAL uint8_t
doca_verbs_device_attr_get_max_qp_init_rd_atom(const struct doca_verbs_device_attr* attr);
/** The rate of free-running timestamps, in kHz. They count nanoseconds. */
DOCA_EXPERIMENTAL uint32_t doca_verbs_device_attr_get_ts_free_running_clock_frequency(
    const struct doca_verbs_device_attr* attr);
/** SUCCESS for DOCA_VERBS_QP_TYPE_RC, and NOT_SUPPORTED for any other type. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_device_attr_get_is_qp_type_supported(
    const struct doca_verbs_device_attr* attr, uint32_t qp_type);
/** SUCCESS for the default mode, and NOT_SUPPORTED for any other. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_device_attr_get_is_send_dbr_mode_supported(
    const struct doca_verbs_device_attr* attr, enum doca_verbs_qp_send_dbr_mode mode);
/** NOT_SUPPORTED: received data never comes inside a completion entry. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_device_attr_get_is_cqe_inline_supported(const struct doca_verbs_device_attr* attr);
/**
 * SUCCESS for each DOCA_VERBS_TS_SOURCE_* value. NOT_SUPPORTED for any other, and on the system's
 * devices, which have no Ethernet queues here.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_device_attr_get_is_eth_sq_ts_source_type_supported(
    const struct doca_verbs_device_attr* attr, uint8_t ts_source_type);

/* Completion channels and queues */

/** Makes a channel for the events of completion queues. It is the caller's. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_comp_channel_create(
    struct doca_verbs_context* context, struct doca_verbs_comp_channel** channel);
/** Frees the channel and closes its descriptor. IN_USE while a completion queue has it. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_comp_channel_destroy(struct doca_verbs_comp_channel* channel);
/**
 * A descriptor that is readable while an event waits; -1 for a bad handle. It stays the channel's.
 */
DOCA_EXPERIMENTAL int doca_verbs_comp_channel_get_handle(
    const struct doca_verbs_comp_channel* channel);
/**
 * Waits for an event, and gives its queue and that queue's `cq_context`. AGAIN if the descriptor is
 * non-blocking and there is none, or if a signal interrupts the wait.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_get_cq_event(struct doca_verbs_comp_channel* channel,
                                                       struct doca_verbs_cq** cq,
                                                       void** cq_context);
/**
 * Makes the attributes of a completion queue, with their defaults. They are the caller's to
 * destroy.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_create(struct doca_verbs_cq_attr** attr);
/** Frees the attributes. What was made from them is not affected. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_destroy(struct doca_verbs_cq_attr* attr);
/** How many entries the queue holds; required. It is rounded up to a power of two. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_cq_size(struct doca_verbs_cq_attr* attr,
                                                              uint32_t cq_size);
/** The size of an entry in a card's ring. It has no effect. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_entry_size(
    struct doca_verbs_cq_attr* attr, enum doca_verbs_cq_entry_size entry_size);
/** A value of the program's own, which doca_verbs_get_cq_event() gives back. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_cq_context(struct doca_verbs_cq_attr* attr,
                                                                 void* cq_context);
/** Where the queue's events go. By default it has none. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_comp_channel(
    struct doca_verbs_cq_attr* attr, struct doca_verbs_comp_channel* comp_channel);
/** Creation answers NOT_SUPPORTED for DOCA_VERBS_CQ_ENABLE_OVERRUN. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_cq_overrun(
    struct doca_verbs_cq_attr* attr, enum doca_verbs_cq_overrun cq_overrun);
/** Asks for a ring of one entry. Creation answers NOT_SUPPORTED unless this is 0. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_cq_collapsed(struct doca_verbs_cq_attr* attr,
                                                                   uint8_t cq_collapsed);
/** Asks to read the ring itself. Creation answers NOT_SUPPORTED unless this is 0. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_external_datapath_en(
    struct doca_verbs_cq_attr* attr, uint8_t external_datapath_en);
/**
 * Where a card would put the ring. Nothing is written there, and the umem may be destroyed once the
 * queue exists.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_external_umem(struct doca_verbs_cq_attr* attr,
                                                                    struct doca_umem* umem,
                                                                    uint64_t offset);
/**
 * Where a card would put the doorbell record. Nothing is written there, and the umem may be
 * destroyed once the queue exists.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_external_dbr_umem(
    struct doca_verbs_cq_attr* attr, struct doca_umem* umem, uint64_t offset);
/**
 * The doorbell page that a card would use. It has no effect, and may be destroyed once the queue
 * exists.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_attr_set_external_uar(struct doca_verbs_cq_attr* attr,
                                                                   struct doca_uar* external_uar);
/**
 * Makes a completion queue, which is the caller's. INVALID_VALUE for a size out of range, or a
 * channel of another context.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_create(struct doca_verbs_context* context,
                                                    struct doca_verbs_cq_attr* attr,
                                                    struct doca_verbs_cq** cq);
/** Frees the queue. IN_USE while a queue pair has it. Acknowledge all its events first. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_cq_destroy(struct doca_verbs_cq* cq);
/** A number that no other completion queue of this process has. */
DOCA_EXPERIMENTAL uint32_t doca_verbs_cq_get_cqn(const struct doca_verbs_cq* cq);
/**
 * Asks for one event, at the next entry; with `solicited_only`, at the next that is solicited or
 * has failed. INVALID_VALUE if the queue has no channel.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_req_notify_cq(struct doca_verbs_cq* cq,
                                                        int solicited_only);
/** Acknowledges that many of the events that doca_verbs_get_cq_event() gave for this queue. */
DOCA_EXPERIMENTAL void doca_verbs_ack_cq_events(struct doca_verbs_cq* cq, unsigned int count);
/**
 * Refused, as softdpu has no completion ring: it prints the rule hardware.not-modelled, and stores
 * nothing.
 */
DOCA_EXPERIMENTAL void doca_verbs_cq_get_wq(struct doca_verbs_cq* cq, void** cq_buf,
                                            uint32_t* cq_num_entries, uint8_t* cq_entry_size);
/**
 * Refused, as softdpu has no doorbell record: it prints the rule hardware.not-modelled, and stores
 * nothing.
 */
DOCA_EXPERIMENTAL void doca_verbs_cq_get_dbr_addr(struct doca_verbs_cq* cq, uint64_t** uar_db_reg,
                                                  uint32_t** ci_dbr, uint32_t** arm_dbr);

/* Shared receive queues */

/**
 * Makes the attributes of a shared receive queue, with their defaults. They are the caller's to
 * destroy.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_srq_init_attr_create(struct doca_verbs_srq_init_attr** attr);
/** Frees the attributes. What was made from them is not affected. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_srq_init_attr_destroy(struct doca_verbs_srq_init_attr* attr);
/** The domain of the memory that receives name; required. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_srq_init_attr_set_pd(struct doca_verbs_srq_init_attr* attr, struct doca_verbs_pd* pd);
/** The protection domain, or NULL. */
DOCA_EXPERIMENTAL struct doca_verbs_pd* doca_verbs_srq_init_attr_get_pd(
    const struct doca_verbs_srq_init_attr* attr);
/** How many receives it holds; required. It is rounded up to a power of two. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_srq_init_attr_set_srq_wr(struct doca_verbs_srq_init_attr* attr, uint32_t srq_wr);
/** How many receives were asked for. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_srq_init_attr_get_srq_wr(const struct doca_verbs_srq_init_attr* attr);
/** The most SGEs in one receive. The default is 1. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_init_attr_set_receive_max_sges(
    struct doca_verbs_srq_init_attr* attr, uint32_t receive_max_sges);
/** The most SGEs in one receive. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_srq_init_attr_get_receive_max_sges(const struct doca_verbs_srq_init_attr* attr);
/** How a card would lay the queue out. Both types take receives in the order posted. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_init_attr_set_type(
    struct doca_verbs_srq_init_attr* attr, enum doca_verbs_srq_type type);
/** The layout; a linked list by default. */
DOCA_EXPERIMENTAL enum doca_verbs_srq_type doca_verbs_srq_init_attr_get_type(
    const struct doca_verbs_srq_init_attr* attr);
/**
 * Where a card would put the ring. Nothing is written there, and the umem may be destroyed once the
 * queue exists.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_init_attr_set_external_umem(
    struct doca_verbs_srq_init_attr* attr, struct doca_umem* umem, uint64_t offset);
/** Gives the umem for the ring, or NULL, and the offset in it. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_init_attr_get_external_umem(
    const struct doca_verbs_srq_init_attr* attr, struct doca_umem** umem, uint64_t* offset);
/**
 * Makes a shared receive queue, which is the caller's. Its first use decides whether the CPU or
 * kernels post to it. INVALID_VALUE for an attribute that is missing or out of range.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_create(struct doca_verbs_context* context,
                                                     struct doca_verbs_srq_init_attr* attr,
                                                     struct doca_verbs_srq** srq);
/** Frees the queue, and drops its receives. IN_USE while a queue pair has it. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_destroy(struct doca_verbs_srq* srq);
/** The number that a kernel finds in the completions of this queue's receives. */
DOCA_EXPERIMENTAL uint32_t doca_verbs_srq_get_srqn(const struct doca_verbs_srq* srq);
/** What kernels of `dpa` call the queue, until it is destroyed. BAD_STATE if the CPU uses it. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_srq_get_dpa_handle(struct doca_verbs_srq* srq,
                                                             struct doca_dpa* dpa,
                                                             doca_dpa_dev_verbs_srq_t* handle);
/**
 * Refused, as softdpu has no work ring: it prints the rule hardware.not-modelled, and stores
 * nothing.
 */
DOCA_EXPERIMENTAL void doca_verbs_srq_get_wq(const struct doca_verbs_srq* srq, void** srq_buf,
                                             uint32_t* srq_num_entries, uint32_t* rwqe_size_bytes);
/**
 * Refused, as softdpu has no doorbell record: it prints the rule hardware.not-modelled, and returns
 * NULL.
 */
DOCA_EXPERIMENTAL void* doca_verbs_srq_get_dbr_addr(const struct doca_verbs_srq* srq);

/* What a queue pair is made with */

/**
 * Makes the attributes of a new queue pair, with their defaults. They are the caller's to destroy.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_create(struct doca_verbs_qp_init_attr** attr);
/** Frees the attributes. What was made from them is not affected. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_destroy(struct doca_verbs_qp_init_attr* attr);
/** The domain of the memory that the queue pair may reach; required. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_pd(struct doca_verbs_qp_init_attr* attr,
                                                              struct doca_verbs_pd* pd);
/** The protection domain, or NULL. */
DOCA_EXPERIMENTAL struct doca_verbs_pd* doca_verbs_qp_init_attr_get_pd(
    const struct doca_verbs_qp_init_attr* attr);
/** The transport. Creation answers NOT_SUPPORTED for all but DOCA_VERBS_QP_TYPE_RC. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_qp_type(struct doca_verbs_qp_init_attr* attr, uint32_t qp_type);
/** The transport; RC by default. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_qp_type(const struct doca_verbs_qp_init_attr* attr);
/** The send queue's depth, which is rounded up to a power of two. 0, the default, means none. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_sq_wr(struct doca_verbs_qp_init_attr* attr, uint32_t sq_wr);
/** The send queue's depth. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_sq_wr(const struct doca_verbs_qp_init_attr* attr);
/** The receive queue's depth, which is rounded up to a power of two. 0, the default, means none. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_rq_wr(struct doca_verbs_qp_init_attr* attr, uint32_t rq_wr);
/** The receive queue's depth. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_rq_wr(const struct doca_verbs_qp_init_attr* attr);
/** The most SGEs in one send request. The default is 1. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_send_max_sges(
    struct doca_verbs_qp_init_attr* attr, uint32_t send_max_sges);
/** The most SGEs in one send request. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_send_max_sges(const struct doca_verbs_qp_init_attr* attr);
/** The most SGEs in one receive. The default is 1. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_receive_max_sges(
    struct doca_verbs_qp_init_attr* attr, uint32_t receive_max_sges);
/** The most SGEs in one receive. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_receive_max_sges(const struct doca_verbs_qp_init_attr* attr);
/** The most bytes that a request with IBV_SEND_INLINE may carry. The default is 0. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_max_inline_data(
    struct doca_verbs_qp_init_attr* attr, uint32_t max_inline_data);
/** The most bytes in an inline request. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_max_inline_data(const struct doca_verbs_qp_init_attr* attr);
/** If not 0, each send request of the CPU's brings a completion, signalled or not. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_sq_sig_all(struct doca_verbs_qp_init_attr* attr, int sq_sig_all);
/** Whether every send request brings a completion. */
DOCA_EXPERIMENTAL int doca_verbs_qp_init_attr_get_sq_sig_all(
    const struct doca_verbs_qp_init_attr* attr);
/** Where the CPU's send requests complete. A send queue needs this, or a DPA completion context. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_send_cq(
    struct doca_verbs_qp_init_attr* attr, struct doca_verbs_cq* send_cq);
/** The completion queue for sends, or NULL. */
DOCA_EXPERIMENTAL struct doca_verbs_cq* doca_verbs_qp_init_attr_get_send_cq(
    const struct doca_verbs_qp_init_attr* attr);
/** Where the CPU's receives complete. A receive queue needs this, or a DPA completion context. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_receive_cq(
    struct doca_verbs_qp_init_attr* attr, struct doca_verbs_cq* receive_cq);
/** The completion queue for receives, or NULL. */
DOCA_EXPERIMENTAL struct doca_verbs_cq* doca_verbs_qp_init_attr_get_receive_cq(
    const struct doca_verbs_qp_init_attr* attr);
/** Gives the queue pair to kernels, whose sends complete here. It must be started by creation. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_send_dpa_completion(
    struct doca_verbs_qp_init_attr* attr, struct doca_dpa_completion* send_dpa_completion);
/**
 * Gives the queue pair to kernels, whose receives complete here. It must be started by creation.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_receive_dpa_completion(
    struct doca_verbs_qp_init_attr* attr, struct doca_dpa_completion* receive_dpa_completion);
/** Takes receives from this queue. `rq_wr` is then ignored. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_srq(struct doca_verbs_qp_init_attr* attr,
                                                               struct doca_verbs_srq* srq);
/** The shared receive queue, or NULL. */
DOCA_EXPERIMENTAL struct doca_verbs_srq* doca_verbs_qp_init_attr_get_srq(
    const struct doca_verbs_qp_init_attr* attr);
/** What a kernel finds as the user data of the queue pair's completions. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_user_index(struct doca_verbs_qp_init_attr* attr, uint32_t user_index);
/** The user data of DPA completions. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_init_attr_get_user_index(const struct doca_verbs_qp_init_attr* attr);
/** A value of the program's own, which doca_verbs_qp_query() gives back. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_qp_context(struct doca_verbs_qp_init_attr* attr, void* qp_context);
/** The program's own value. */
DOCA_EXPERIMENTAL void* doca_verbs_qp_init_attr_get_qp_context(
    const struct doca_verbs_qp_init_attr* attr);
/**
 * Says that the CPU will not post. With no DPA completion context, creation answers NOT_SUPPORTED
 * unless this is 0.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_external_datapath_en(
    struct doca_verbs_qp_init_attr* attr, uint8_t external_datapath_en);
/**
 * Where a card would put the rings. Nothing is written there, and the umem may be destroyed once
 * the queue exists. Creation answers INVALID_VALUE if a card would need more room.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_external_umem(
    struct doca_verbs_qp_init_attr* attr, struct doca_umem* umem, uint64_t offset);
/** Gives the umem for the ring, or NULL, and the offset in it. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_get_external_umem(
    const struct doca_verbs_qp_init_attr* attr, struct doca_umem** umem, uint64_t* offset);
/**
 * Where a card would put the doorbell record. Nothing is written there, and the umem may be
 * destroyed once the queue exists. It needs 8 bytes.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_external_dbr_umem(
    struct doca_verbs_qp_init_attr* attr, struct doca_umem* umem, uint64_t offset);
/**
 * The doorbell page that a card would use. It has no effect, and may be destroyed once the queue
 * exists.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_external_uar(
    struct doca_verbs_qp_init_attr* attr, struct doca_uar* external_uar);
/** Gives the UAR, or NULL. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_get_external_uar(
    const struct doca_verbs_qp_init_attr* attr, struct doca_uar** uar);
/** Lets a card's queue pair post wait requests. Here each can, so it has no effect. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_core_direct_master(
    struct doca_verbs_qp_init_attr* attr, uint8_t core_direct_master);
/** Whether wait requests were asked for. */
DOCA_EXPERIMENTAL uint8_t
doca_verbs_qp_init_attr_get_core_direct_master(const struct doca_verbs_qp_init_attr* attr);
/** Creation answers NOT_SUPPORTED for all but DOCA_VERBS_QP_SEND_DBR_MODE_DBR_VALID. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_init_attr_set_send_dbr_mode(
    struct doca_verbs_qp_init_attr* attr, enum doca_verbs_qp_send_dbr_mode send_dbr_mode);
/** The doorbell mode. */
DOCA_EXPERIMENTAL enum doca_verbs_qp_send_dbr_mode doca_verbs_qp_init_attr_get_send_dbr_mode(
    const struct doca_verbs_qp_init_attr* attr);
/** Asks for data inside completion entries. Creation answers NOT_SUPPORTED unless this is 0. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_init_attr_set_cqe_inline(struct doca_verbs_qp_init_attr* attr, uint8_t cqe_inline);

/* The path to a peer */

/** Makes the attributes of a path, all 0. They are the caller's, and may outlive the context. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_create(struct doca_verbs_context* context,
                                                         struct doca_verbs_ah_attr** attr);
/** Frees the attributes. What was made from them is not affected. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_destroy(struct doca_verbs_ah_attr* attr);
/** The peer's GID. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_gid(struct doca_verbs_ah_attr* attr,
                                                          struct doca_verbs_gid gid);
/** Only IB_NO_GRH differs from the others: it leaves the GIDs out, which RoCE refuses. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_addr_type(
    struct doca_verbs_ah_attr* attr, enum doca_verbs_addr_type addr_type);
/** Which of the local port's GIDs to send from. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_sgid_index(struct doca_verbs_ah_attr* attr,
                                                                 uint8_t sgid_index);
/** The peer's LID, on InfiniBand. It must fit 16 bits. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_dlid(struct doca_verbs_ah_attr* attr,
                                                           uint32_t dlid);
/** The service level. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_sl(struct doca_verbs_ah_attr* attr,
                                                         uint8_t sl);
/** The highest rate to send at, as an ibv_rate. 0 is the port's own. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_static_rate(struct doca_verbs_ah_attr* attr,
                                                                  uint8_t static_rate);
/** How many routers a packet may cross. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_hop_limit(struct doca_verbs_ah_attr* attr,
                                                                uint8_t hop_limit);
/** The traffic class in each packet's IP header or GRH. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_ah_attr_set_traffic_class(struct doca_verbs_ah_attr* attr,
                                                                    uint8_t traffic_class);

/* What doca_verbs_qp_modify() changes */

/**
 * Makes the attributes of a change to a queue pair, with their defaults. They are the caller's to
 * destroy.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_create(struct doca_verbs_qp_attr** attr);
/** Frees the attributes. What was made from them is not affected. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_destroy(struct doca_verbs_qp_attr* attr);
/** The state to go to. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_next_state(
    struct doca_verbs_qp_attr* attr, enum doca_verbs_qp_state next_state);
/** The state to go to; after a query, the present one. */
DOCA_EXPERIMENTAL enum doca_verbs_qp_state doca_verbs_qp_attr_get_next_state(
    const struct doca_verbs_qp_attr* attr);
/** The state that the queue pair must be in for the change to be made. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_current_state(
    struct doca_verbs_qp_attr* attr, enum doca_verbs_qp_state current_state);
/** The state that was set, or that a query found. */
DOCA_EXPERIMENTAL enum doca_verbs_qp_state doca_verbs_qp_attr_get_current_state(
    const struct doca_verbs_qp_attr* attr);
/** The entry of the partition key table to use; for INIT. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_pkey_index(struct doca_verbs_qp_attr* attr,
                                                                 uint16_t pkey_index);
/** The partition key's index. */
DOCA_EXPERIMENTAL uint16_t doca_verbs_qp_attr_get_pkey_index(const struct doca_verbs_qp_attr* attr);
/** The device's port, counting from 1; for INIT. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_port_num(struct doca_verbs_qp_attr* attr,
                                                               uint16_t port_num);
/** The port's number. */
DOCA_EXPERIMENTAL uint16_t doca_verbs_qp_attr_get_port_num(const struct doca_verbs_qp_attr* attr);
/** Whether the peer may write through this queue pair; for INIT or later. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_attr_set_allow_remote_write(struct doca_verbs_qp_attr* attr, int allow_remote_write);
/** Whether the peer may write. */
DOCA_EXPERIMENTAL int doca_verbs_qp_attr_get_allow_remote_write(
    const struct doca_verbs_qp_attr* attr);
/** Whether the peer may read through this queue pair; for INIT or later. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_qp_attr_set_allow_remote_read(struct doca_verbs_qp_attr* attr, int allow_remote_read);
/** Whether the peer may read. */
DOCA_EXPERIMENTAL int doca_verbs_qp_attr_get_allow_remote_read(
    const struct doca_verbs_qp_attr* attr);
/** Any mode but NONE, the default, lets the peer use 8-byte atomics; for INIT or later. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_atomic_mode(
    struct doca_verbs_qp_attr* attr, enum doca_verbs_qp_atomic_mode atomic_mode);
/**
 * The path to the peer; for RTR. It stays the caller's, and is read by doca_verbs_qp_modify(), not
 * now.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_ah_attr(struct doca_verbs_qp_attr* attr,
                                                              struct doca_verbs_ah_attr* ah_attr);
/** The path that was set, or NULL. */
DOCA_EXPERIMENTAL struct doca_verbs_ah_attr* doca_verbs_qp_attr_get_ah_attr(
    const struct doca_verbs_qp_attr* attr);
/** The largest packet's payload, up to 4 KiB; for RTR. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_path_mtu(struct doca_verbs_qp_attr* attr,
                                                               enum doca_mtu_size path_mtu);
/** The path's MTU. */
DOCA_EXPERIMENTAL enum doca_mtu_size doca_verbs_qp_attr_get_path_mtu(
    const struct doca_verbs_qp_attr* attr);
/** The number of the peer's queue pair; for RTR. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_dest_qp_num(struct doca_verbs_qp_attr* attr,
                                                                  uint32_t dest_qp_num);
/** The number of the peer's queue pair. */
DOCA_EXPERIMENTAL uint32_t
doca_verbs_qp_attr_get_dest_qp_num(const struct doca_verbs_qp_attr* attr);
/** The first packet sequence number to expect; for RTR. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_rq_psn(struct doca_verbs_qp_attr* attr,
                                                             uint32_t rq_psn);
/** The first sequence number to expect. */
DOCA_EXPERIMENTAL uint32_t doca_verbs_qp_attr_get_rq_psn(const struct doca_verbs_qp_attr* attr);
/** How long the peer waits when no receive is posted, as a code from 0 to 31; for RTR or later. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_min_rnr_timer(struct doca_verbs_qp_attr* attr,
                                                                    uint16_t min_rnr_timer);
/** The code for the peer's wait after an RNR NAK. */
DOCA_EXPERIMENTAL uint16_t
doca_verbs_qp_attr_get_min_rnr_timer(const struct doca_verbs_qp_attr* attr);
/**
 * How many of the peer's reads and atomics may be under way; for RTR. Left out of the mask, it is
 * the device's limit.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_max_dest_rd_atomic(
    struct doca_verbs_qp_attr* attr, uint8_t max_dest_rd_atomic);
/** The first packet sequence number to send; for RTS. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_sq_psn(struct doca_verbs_qp_attr* attr,
                                                             uint32_t sq_psn);
/** The first sequence number to send. */
DOCA_EXPERIMENTAL uint32_t doca_verbs_qp_attr_get_sq_psn(const struct doca_verbs_qp_attr* attr);
/** The wait for an acknowledgement, as 4.096 us times 2 to this power, up to 31; for RTS. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_ack_timeout(struct doca_verbs_qp_attr* attr,
                                                                  uint16_t ack_timeout);
/** The exponent of the wait for an acknowledgement. */
DOCA_EXPERIMENTAL uint16_t
doca_verbs_qp_attr_get_ack_timeout(const struct doca_verbs_qp_attr* attr);
/** How often to send again after a timeout, up to 7; for RTS. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_retry_cnt(struct doca_verbs_qp_attr* attr,
                                                                uint16_t retry_cnt);
/** How often to send again after a timeout. */
DOCA_EXPERIMENTAL uint16_t doca_verbs_qp_attr_get_retry_cnt(const struct doca_verbs_qp_attr* attr);
/** How often to send again when the peer has no receive. 7, the most, is for ever; for RTS. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_rnr_retry(struct doca_verbs_qp_attr* attr,
                                                                uint16_t rnr_retry);
/** How often to send again after an RNR NAK. */
DOCA_EXPERIMENTAL uint16_t doca_verbs_qp_attr_get_rnr_retry(const struct doca_verbs_qp_attr* attr);
/**
 * How many reads and atomics this side may have under way; for RTS. Left out of the mask, it is the
 * device's limit.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_attr_set_max_rd_atomic(struct doca_verbs_qp_attr* attr,
                                                                    uint8_t max_rd_atomic);

/* Queue pairs */

/**
 * Makes a queue pair in the state RST, which is the caller's. INVALID_VALUE for an attribute that
 * is missing, out of range or of another context. NOT_SUPPORTED if it would complete on both the
 * CPU and the DPA. BAD_STATE if a DPA completion context is not started, or the shared receive
 * queue serves the other of the two.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_create(struct doca_verbs_context* context,
                                                    struct doca_verbs_qp_init_attr* attr,
                                                    struct doca_verbs_qp** qp);
/** Frees the queue pair, in any state. Its unfinished requests bring no completion. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_destroy(struct doca_verbs_qp* qp);
/**
 * Applies the attributes that the DOCA_VERBS_QP_ATTR_* bits of `mask` name. The states run from RST
 * through INIT and RTR to RTS, and each may go to ERR or RST. INVALID_VALUE, with no change, for
 * any other step, a mask that does not fit the step, or a value out of range.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_modify(struct doca_verbs_qp* qp,
                                                    struct doca_verbs_qp_attr* attr, int mask);
/**
 * Fills in the present state, all that has been set, and the sizes as they were rounded. The path
 * goes to the AH attributes that `attr` has, if it has any.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_query(struct doca_verbs_qp* qp,
                                                   struct doca_verbs_qp_attr* attr,
                                                   struct doca_verbs_qp_init_attr* init_attr);
/** The number that the peer sets as its `dest_qp_num`. */
DOCA_EXPERIMENTAL uint32_t doca_verbs_qp_get_qpn(const struct doca_verbs_qp* qp);
/**
 * What kernels of `dpa` call the queue pair, until it is destroyed. BAD_STATE if it has no DPA
 * completion context.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_qp_get_dpa_handle(struct doca_verbs_qp* qp,
                                                            struct doca_dpa* dpa,
                                                            doca_dpa_dev_verbs_qp_t* handle);
/**
 * Refused, as softdpu has no work rings: it prints the rule hardware.not-modelled, and stores
 * nothing.
 */
DOCA_EXPERIMENTAL void doca_verbs_qp_get_wq(const struct doca_verbs_qp* qp, void** sq_buf,
                                            uint32_t* sq_num_entries, void** rq_buf,
                                            uint32_t* rq_num_entries, uint32_t* rwqe_size_bytes);
/**
 * Refused, as softdpu has no doorbell record: it prints the rule hardware.not-modelled, and returns
 * NULL.
 */
DOCA_EXPERIMENTAL void* doca_verbs_qp_get_dbr_addr(const struct doca_verbs_qp* qp);
/**
 * Refused, as softdpu has no doorbell page: it prints the rule hardware.not-modelled, and returns
 * NULL.
 */
DOCA_EXPERIMENTAL void* doca_verbs_qp_get_uar_addr(const struct doca_verbs_qp* qp);

/* Ethernet send queues, which only kernels drive */

/**
 * Makes the attributes of an Ethernet send queue, with their defaults. They are the caller's to
 * destroy.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_sq_init_attr_create(struct doca_verbs_eth_sq_init_attr** attr);
/** Frees the attributes. What was made from them is not affected. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_sq_init_attr_destroy(struct doca_verbs_eth_sq_init_attr* attr);
/** The domain of the memory that holds the frames; required. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_pd(
    struct doca_verbs_eth_sq_init_attr* attr, struct doca_verbs_pd* pd);
/** How many requests the queue holds; required. It is rounded up to a power of two. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_sq_init_attr_set_wr_num(struct doca_verbs_eth_sq_init_attr* attr, uint32_t wr_num);
/** The most SGEs for one frame. The default is 1. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_max_sges(
    struct doca_verbs_eth_sq_init_attr* attr, uint32_t max_sges);
/** The queue's id among the port's send queues. The default is the lowest that is free. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_queue_id(
    struct doca_verbs_eth_sq_init_attr* attr, uint16_t queue_id);
/** The context whose kernels post to the queue; required. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_sq_init_attr_set_dpa(struct doca_verbs_eth_sq_init_attr* attr, struct doca_dpa* dpa);
/** Where the requests complete; required. It must be started by creation. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_dpa_completion(
    struct doca_verbs_eth_sq_init_attr* attr, struct doca_dpa_completion* dpa_completion);
/** The clock of the completions' timestamps: a DOCA_VERBS_TS_SOURCE_* value. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_ts_source_type(
    struct doca_verbs_eth_sq_init_attr* attr, uint8_t ts_source_type);
/** Says that the CPU will not post. It never does here, so this has no effect. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_init_attr_set_external_datapath_en(
    struct doca_verbs_eth_sq_init_attr* attr, uint8_t external_datapath_en);
/**
 * Makes a send queue on the device's port, which is the caller's. INVALID_VALUE for an attribute
 * that is missing or out of range. It also fails if the id is taken. NOT_SUPPORTED on the system's
 * devices.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_create(struct doca_verbs_context* context,
                                                        struct doca_verbs_eth_sq_init_attr* attr,
                                                        struct doca_verbs_eth_sq** sq);
/** Frees the queue and its id. Its unfinished requests bring no completion. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_destroy(struct doca_verbs_eth_sq* sq);
/**
 * What kernels of `dpa` call the queue, until it is destroyed. It fails if `dpa` has another base
 * context than the queue's.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_sq_get_dpa_handle(
    struct doca_verbs_eth_sq* sq, struct doca_dpa* dpa, doca_dpa_dev_verbs_eth_sq_t* handle);

/* Ethernet receive queues, which only kernels drive */

/**
 * Makes the attributes of an Ethernet receive queue, with their defaults. They are the caller's to
 * destroy.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_rq_init_attr_create(struct doca_verbs_eth_rq_init_attr** attr);
/** Frees the attributes. What was made from them is not affected. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_rq_init_attr_destroy(struct doca_verbs_eth_rq_init_attr* attr);
/** The domain of the memory that holds the frames; required. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_init_attr_set_pd(
    struct doca_verbs_eth_rq_init_attr* attr, struct doca_verbs_pd* pd);
/** How many requests the queue holds; required. It is rounded up to a power of two. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_rq_init_attr_set_wr_num(struct doca_verbs_eth_rq_init_attr* attr, uint32_t wr_num);
/** The most SGEs for one frame. The default is 1. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_init_attr_set_max_sges(
    struct doca_verbs_eth_rq_init_attr* attr, uint32_t max_sges);
/** The id by which Flow's RSS names the queue. The default is the lowest that is free. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_init_attr_set_queue_id(
    struct doca_verbs_eth_rq_init_attr* attr, uint16_t queue_id);
/** The context whose kernels post to the queue; required. */
DOCA_EXPERIMENTAL doca_error_t
doca_verbs_eth_rq_init_attr_set_dpa(struct doca_verbs_eth_rq_init_attr* attr, struct doca_dpa* dpa);
/** Where the requests complete; required. It must be started by creation. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_init_attr_set_dpa_completion(
    struct doca_verbs_eth_rq_init_attr* attr, struct doca_dpa_completion* dpa_completion);
/** The clock of the completions' timestamps: a DOCA_VERBS_TS_SOURCE_* value. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_init_attr_set_ts_source_type(
    struct doca_verbs_eth_rq_init_attr* attr, uint8_t ts_source_type);
/** Says that the CPU will not post. It never does here, so this has no effect. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_init_attr_set_external_datapath_en(
    struct doca_verbs_eth_rq_init_attr* attr, uint8_t external_datapath_en);
/**
 * Makes a receive queue on the device's port, which is the caller's. INVALID_VALUE for an attribute
 * that is missing or out of range. It also fails if the id is taken. NOT_SUPPORTED on the system's
 * devices.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_create(struct doca_verbs_context* context,
                                                        struct doca_verbs_eth_rq_init_attr* attr,
                                                        struct doca_verbs_eth_rq** rq);
/** Frees the queue and its id. Its unfinished requests bring no completion. */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_destroy(struct doca_verbs_eth_rq* rq);
/**
 * What kernels of `dpa` call the queue, until it is destroyed. It fails if `dpa` has another base
 * context than the queue's.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_eth_rq_get_dpa_handle(
    struct doca_verbs_eth_rq* rq, struct doca_dpa* dpa, doca_dpa_dev_verbs_eth_rq_t* handle);

SOFTDPU_END_C

#endif
