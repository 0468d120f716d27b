/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * DOCA Eth: a queue that sends Ethernet frames, through the port's egress pipes if it has any.
 * doca_eth_txq_cpu_data_path.h has its tasks.
 */
#ifndef DOCA_ETH_TXQ_H_
#define DOCA_ETH_TXQ_H_

#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>
#include <doca_types.h>

SOFTDPU_BEGIN_C

struct doca_ctx;
struct doca_dev;
struct doca_devinfo;
struct doca_eth_txq;

enum doca_eth_txq_type { DOCA_ETH_TXQ_TYPE_REGULAR = 0 };
enum doca_eth_txq_data_path_type {
  DOCA_ETH_TXQ_DATA_PATH_TYPE_CPU = 0,
  DOCA_ETH_TXQ_DATA_PATH_TYPE_GPU,
};

/**
 * Creates an idle send queue on `dev`, which can have `max_burst_size` tasks submitted at once. The
 * caller frees it with doca_eth_txq_destroy(). Returns DOCA_ERROR_INVALID_VALUE unless the size is
 * from 1 to 32,768.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_create(struct doca_dev* dev, uint32_t max_burst_size,
                                                   struct doca_eth_txq** eth_txq);

/** Destroys a send queue. Returns DOCA_ERROR_BAD_STATE unless the queue is idle. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_destroy(struct doca_eth_txq* eth_txq);

/** Returns the queue as a context, to connect to a progress engine, start and stop. */
DOCA_EXPERIMENTAL struct doca_ctx* doca_eth_txq_as_doca_ctx(struct doca_eth_txq* eth_txq);

/* Settings of an idle queue. */

/**
 * Sets the type of the queue. Returns DOCA_ERROR_BAD_STATE unless the queue is idle, and
 * DOCA_ERROR_INVALID_VALUE for any type but DOCA_ETH_TXQ_TYPE_REGULAR.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_set_type(struct doca_eth_txq* eth_txq,
                                                     enum doca_eth_txq_type type);

/**
 * Sets how many tasks can be submitted at once; a submission beyond that gives DOCA_ERROR_AGAIN.
 * Returns DOCA_ERROR_BAD_STATE unless the queue is idle, and DOCA_ERROR_INVALID_VALUE unless the
 * size is from 1 to 32,768.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_set_max_burst_size(struct doca_eth_txq* eth_txq,
                                                               uint32_t max_burst_size);

/**
 * Sets how many buffers the list of a send task may have; the default is 1. Returns
 * DOCA_ERROR_BAD_STATE unless the queue is idle, and DOCA_ERROR_INVALID_VALUE unless the number is
 * from 1 to 16.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_set_max_send_buf_list_len(
    struct doca_eth_txq* eth_txq, uint32_t max_send_buf_list_len);

/**
 * Sets how many 32-bit words of metadata each task has; the default is 0. Word 0 becomes Flow's
 * `pkt_meta`. Returns DOCA_ERROR_BAD_STATE unless the queue is idle, and DOCA_ERROR_INVALID_VALUE
 * above 1.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_set_metadata_num(struct doca_eth_txq* eth_txq,
                                                             uint8_t metadata_num);

/**
 * Sets the MSS that large send (LSO) tasks start with: the most bytes of payload in each frame. The
 * default is 1,500. Returns DOCA_ERROR_BAD_STATE unless the queue is idle, and
 * DOCA_ERROR_INVALID_VALUE unless `mss` is from 1 to 16,128.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_set_mss(struct doca_eth_txq* eth_txq, uint16_t mss);

/**
 * Sets how many bytes of headers a large send (LSO) task may have; the default is 74. Returns
 * DOCA_ERROR_BAD_STATE unless the queue is idle, and DOCA_ERROR_INVALID_VALUE above 256.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_set_max_lso_header_size(struct doca_eth_txq* eth_txq,
                                                                    uint16_t max_lso_header_size);

/**
 * Chooses whether the outer IPv4 checksum is filled in, for tasks that set no offload flags of
 * their own. The default is off. Returns DOCA_ERROR_BAD_STATE unless the queue is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_set_l3_chksum_offload(struct doca_eth_txq* eth_txq,
                                                                  uint8_t enable_l3_chksum);

/**
 * Chooses whether the outer TCP or UDP checksum is filled in, for tasks that set no offload flags
 * of their own. The default is off. Returns DOCA_ERROR_BAD_STATE unless the queue is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_set_l4_chksum_offload(struct doca_eth_txq* eth_txq,
                                                                  uint8_t enable_l4_chksum);

#if SOFTDPU_DOCA_MINOR >= 2
/**
 * Gives the send queue an id, which it keeps until it stops.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the queue is running, DOCA_ERROR_ALREADY_EXIST if the queue
 * already has an id, and DOCA_ERROR_IN_USE if another of the device's send queues has this id.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_apply_queue_id(struct doca_eth_txq* eth_txq,
                                                           uint16_t queue_id);
#endif

/**
 * Gets the send queue's id. A queue that has no id yet takes the lowest that is free. Returns
 * DOCA_ERROR_BAD_STATE unless the queue is running.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_get_flow_queue_id(struct doca_eth_txq* eth_txq,
                                                              uint16_t* flow_queue_id);

/**
 * Tells whether a device has a type of send queue. Returns DOCA_SUCCESS for the regular type on the
 * CPU data path, and DOCA_ERROR_NOT_SUPPORTED for all others.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_eth_txq_cap_is_type_supported(const struct doca_devinfo* devinfo, enum doca_eth_txq_type type,
                                   enum doca_eth_txq_data_path_type data_path_type);

/** Tells whether a device can fill in IPv4 checksums. Returns DOCA_SUCCESS for every device. */
DOCA_EXPERIMENTAL doca_error_t
doca_eth_txq_cap_is_l3_chksum_offload_supported(const struct doca_devinfo* devinfo);

/**
 * Tells whether a device can fill in TCP and UDP checksums. Returns DOCA_SUCCESS for every device.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_eth_txq_cap_is_l4_chksum_offload_supported(const struct doca_devinfo* devinfo);

/**
 * Gets how a device can send a frame at a set time. softdpu cannot, so the result is always
 * DOCA_ETH_WAIT_ON_TIME_TYPE_NONE.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_cap_get_wait_on_time_offload_supported(
    const struct doca_devinfo* devinfo, enum doca_eth_wait_on_time_type* wait_on_time_mode);

/**
 * Gets the largest burst size of a send queue, which is 32,768 for any list length and header size.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_cap_get_max_burst_size(
    const struct doca_devinfo* devinfo, uint32_t max_send_buf_list_len,
    uint16_t max_lso_header_size, uint32_t* max_burst_size);

/** Gets the most buffers that the list of a send task can have, which is 16. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_cap_get_max_send_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_send_buf_list_len);

/** Gets the most bytes of headers that a large send (LSO) can have, which is 256. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_cap_get_max_lso_header_size(
    const struct doca_devinfo* devinfo, uint16_t* max_lso_header_size);

/** Gets the longest payload of a large send (LSO), which is 256 KiB. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_cap_get_max_lso_msg_size(
    const struct doca_devinfo* devinfo, uint32_t* max_lso_msg_size);

/** Gets the most words of metadata that a send task can have, which is 1. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_cap_get_max_metadata_num(
    const struct doca_devinfo* devinfo, uint8_t* max_metadata_num);

SOFTDPU_END_C

#endif
