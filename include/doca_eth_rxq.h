/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * DOCA Eth: a queue that receives Ethernet frames. It gets the frames that a Flow pipe forwards to
 * its queue id by RSS. doca_eth_rxq_cpu_data_path.h has its tasks and events.
 */
#ifndef DOCA_ETH_RXQ_H_
#define DOCA_ETH_RXQ_H_

#include <stdint.h>

#include <doca_compat.h>
#include <doca_error.h>

SOFTDPU_BEGIN_C

struct doca_ctx;
struct doca_dev;
struct doca_devinfo;
struct doca_eth_rxq;
struct doca_mmap;

enum doca_eth_rxq_type {
  DOCA_ETH_RXQ_TYPE_CYCLIC = 0,
  DOCA_ETH_RXQ_TYPE_MANAGED_MEMPOOL,
  DOCA_ETH_RXQ_TYPE_REGULAR,
};
enum doca_eth_rxq_data_path_type {
  DOCA_ETH_RXQ_DATA_PATH_TYPE_CPU = 0,
  DOCA_ETH_RXQ_DATA_PATH_TYPE_GPU,
};

/**
 * Creates an idle receive queue of the type DOCA_ETH_RXQ_TYPE_REGULAR on `dev`. The caller frees it
 * with doca_eth_rxq_destroy().
 *
 * Returns DOCA_ERROR_INVALID_VALUE unless `max_burst_size` is from 1 to 32,768 and
 * `max_packet_size` from 1 to 16,384.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_create(struct doca_dev* dev, uint32_t max_burst_size,
                                                   uint32_t max_packet_size,
                                                   struct doca_eth_rxq** eth_rxq);

/**
 * Destroys a receive queue. Returns DOCA_ERROR_BAD_STATE unless the queue is idle, and
 * DOCA_ERROR_IN_USE while the program still holds any of its managed buffers.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_destroy(struct doca_eth_rxq* eth_rxq);

/** Returns the queue as a context, to connect to a progress engine, start and stop. */
DOCA_EXPERIMENTAL struct doca_ctx* doca_eth_rxq_as_doca_ctx(struct doca_eth_rxq* eth_rxq);

/* Settings of an idle queue. */

/**
 * Sets the type of the queue. DOCA_ETH_RXQ_TYPE_REGULAR fills the buffers of the program's tasks.
 * DOCA_ETH_RXQ_TYPE_MANAGED_MEMPOOL fills buffers of its own, and delivers them in events.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the queue is idle, and DOCA_ERROR_INVALID_VALUE for any other
 * type.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_type(struct doca_eth_rxq* eth_rxq,
                                                     enum doca_eth_rxq_type type);

/**
 * Sets how many tasks a regular queue can have submitted at once, or how many frames can wait in a
 * managed queue. Returns DOCA_ERROR_BAD_STATE unless the queue is idle, and
 * DOCA_ERROR_INVALID_VALUE unless the size is from 1 to 32,768.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_max_burst_size(struct doca_eth_rxq* eth_rxq,
                                                               uint32_t max_burst_size);

/**
 * Sets the size of a managed queue's buffers, in bytes; the queue drops longer frames. A regular
 * queue is limited only by the buffers of its tasks. Returns DOCA_ERROR_BAD_STATE unless the queue
 * is idle, and DOCA_ERROR_INVALID_VALUE unless the size is from 1 to 16,384.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_max_packet_size(struct doca_eth_rxq* eth_rxq,
                                                                uint32_t max_packet_size);

/**
 * Sets how many buffers the list of a receive task may have; the default is 1. Returns
 * DOCA_ERROR_BAD_STATE unless the queue is idle, and DOCA_ERROR_INVALID_VALUE unless the number is
 * from 1 to 16.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_max_recv_buf_list_len(
    struct doca_eth_rxq* eth_rxq, uint32_t max_recv_buf_list_len);

/**
 * Sets the memory that a managed queue divides into buffers: `mmap_len` bytes at `mmap_offset` in
 * `mmap`. The mmap stays the caller's. It must have the queue's device and be started before the
 * queue starts, which is when the range is checked. Returns DOCA_ERROR_BAD_STATE unless the queue
 * is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_pkt_buf(struct doca_eth_rxq* eth_rxq,
                                                        struct doca_mmap* mmap,
                                                        uint32_t mmap_offset, uint32_t mmap_len);

/**
 * Sets how many bytes a managed buffer has free before its frame; the default is 0. With any
 * headroom, the queue starts only if packet size, headroom and tailroom add up to at most 8,192.
 * Returns DOCA_ERROR_BAD_STATE unless the queue is idle, and DOCA_ERROR_INVALID_VALUE above 8,192.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_packet_headroom(struct doca_eth_rxq* eth_rxq,
                                                                uint16_t head_size);

/**
 * Sets how many bytes a managed buffer has free after its frame; the default is 0. With any
 * tailroom, the queue starts only if packet size, headroom and tailroom add up to at most 8,192.
 * Returns DOCA_ERROR_BAD_STATE unless the queue is idle, and DOCA_ERROR_INVALID_VALUE above 8,192.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_packet_tailroom(struct doca_eth_rxq* eth_rxq,
                                                                uint16_t tail_size);

/**
 * Sets how many 32-bit words of metadata come with each frame; the default is 0. Word 0 is Flow's
 * `pkt_meta`. Returns DOCA_ERROR_BAD_STATE unless the queue is idle, and DOCA_ERROR_INVALID_VALUE
 * above 1.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_metadata_num(struct doca_eth_rxq* eth_rxq,
                                                             uint8_t metadata_num);

/**
 * Chooses whether each frame comes with its flow tag, which is Flow's `mark`. The default is off.
 * Returns DOCA_ERROR_BAD_STATE unless the queue is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_flow_tag(struct doca_eth_rxq* eth_rxq,
                                                         uint8_t enable_flow_tag);

/**
 * Chooses whether each frame comes with its RSS hash. The default is off. Returns
 * DOCA_ERROR_BAD_STATE unless the queue is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_rx_hash(struct doca_eth_rxq* eth_rxq,
                                                        uint8_t enable_rx_hash);

/**
 * Chooses whether each frame comes with its time of arrival, in nanoseconds of Unix time. The
 * default is off. Returns DOCA_ERROR_BAD_STATE unless the queue is idle.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_timestamp(struct doca_eth_rxq* eth_rxq,
                                                          uint8_t enable_timestamp);

/* Calls on a running queue. */

#if SOFTDPU_DOCA_MINOR >= 1
/**
 * Gives the queue the id by which Flow's RSS forwards name it. The queue keeps the id until it
 * stops.
 *
 * Returns DOCA_ERROR_BAD_STATE unless the queue is running, DOCA_ERROR_ALREADY_EXIST if the queue
 * already has an id, and DOCA_ERROR_IN_USE if another of the device's receive queues, DPDK's
 * included, has this id.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_apply_queue_id(struct doca_eth_rxq* eth_rxq,
                                                           uint16_t queue_id);
#endif

/**
 * Gets the id by which Flow's RSS forwards name the queue. A queue that has no id yet takes the
 * lowest that is free. Returns DOCA_ERROR_BAD_STATE unless the queue is running.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_get_flow_queue_id(struct doca_eth_rxq* eth_rxq,
                                                              uint16_t* flow_queue_id);

/**
 * Sets how long a card may delay a notification. This has no effect in softdpu, which always
 * notifies at once. Returns DOCA_ERROR_BAD_STATE unless the queue is running.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_notification_moderation(
    struct doca_eth_rxq* eth_rxq, uint16_t period_usec, uint16_t comp_count);

/**
 * Estimates the `mmap_len` that doca_eth_rxq_set_pkt_buf() needs. The estimate has room for
 * `max_burst_size` frames, or for 1,024 if that is more, and also for the frames that arrive at
 * `rate` MB/s in `pkt_max_time` microseconds. `log_max_lro_pkt_sz` is ignored.
 *
 * Returns DOCA_ERROR_NOT_SUPPORTED unless `type` is DOCA_ETH_RXQ_TYPE_MANAGED_MEMPOOL. Returns
 * DOCA_ERROR_INVALID_VALUE if the packet size or burst size is out of range, or if the estimate
 * does not fit in 32 bits.
 */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_estimate_packet_buf_size(
    enum doca_eth_rxq_type type, uint32_t rate, uint16_t pkt_max_time, uint32_t max_packet_size,
    uint32_t max_burst_size, uint8_t log_max_lro_pkt_sz, uint16_t head_size, uint16_t tail_size,
    uint32_t* buf_size);

/**
 * Tells whether a device has a type of receive queue. Returns DOCA_SUCCESS for the regular and
 * managed types on the CPU data path, and DOCA_ERROR_NOT_SUPPORTED for all others.
 */
DOCA_EXPERIMENTAL doca_error_t
doca_eth_rxq_cap_is_type_supported(const struct doca_devinfo* devinfo, enum doca_eth_rxq_type type,
                                   enum doca_eth_rxq_data_path_type data_path_type);

/** Gets the largest burst size of a receive queue, which is 32,768. */
DOCA_EXPERIMENTAL doca_error_t
doca_eth_rxq_cap_get_max_burst_size(const struct doca_devinfo* devinfo, uint32_t* max_burst_size);

/** Gets the largest packet size of a receive queue, which is 16,384 bytes. */
DOCA_EXPERIMENTAL doca_error_t
doca_eth_rxq_cap_get_max_packet_size(const struct doca_devinfo* devinfo, uint32_t* max_packet_size);

/** Gets the most buffers that the list of a receive task can have, which is 16. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_cap_get_max_recv_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_recv_buf_list_len);

/** Gets the most words of metadata that can come with a received frame, which is 1. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_cap_get_max_metadata_num(
    const struct doca_devinfo* devinfo, uint8_t* max_metadata_num);

/** Gets the largest headroom of a managed buffer, which is 8,192 bytes. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_cap_get_max_packet_headroom(
    const struct doca_devinfo* devinfo, uint16_t* max_packet_headroom);

/** Gets the largest tailroom of a managed buffer, which is 8,192 bytes. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_cap_get_max_packet_tailroom(
    const struct doca_devinfo* devinfo, uint16_t* max_packet_tailroom);

SOFTDPU_END_C

#endif
