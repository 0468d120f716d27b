/* SPDX-License-Identifier: Apache-2.0 */
/* Eth: a queue that receives the frames which a Flow pipe sends it by RSS. */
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

/** Makes an idle REGULAR queue, for up to `max_burst_size` frames at once. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_create(struct doca_dev* dev, uint32_t max_burst_size,
                                                   uint32_t max_packet_size,
                                                   struct doca_eth_rxq** eth_rxq);
/** Refused unless the queue is idle, and has its buffers back. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_destroy(struct doca_eth_rxq* eth_rxq);
/** The same object as a context, to connect, start and stop. NULL for a bad handle. */
DOCA_EXPERIMENTAL struct doca_ctx* doca_eth_rxq_as_doca_ctx(struct doca_eth_rxq* eth_rxq);

/* These are BAD_STATE unless the queue is idle. */

/** REGULAR fills the program's tasks; MANAGED_MEMPOOL has events, with buffers of its own. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_type(struct doca_eth_rxq* eth_rxq,
                                                     enum doca_eth_rxq_type type);
/** Replaces what doca_eth_rxq_create() was given. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_max_burst_size(struct doca_eth_rxq* eth_rxq,
                                                               uint32_t max_burst_size);
/** A managed queue drops longer frames. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_max_packet_size(struct doca_eth_rxq* eth_rxq,
                                                                uint32_t max_packet_size);
/** The longest list that a task may have; 1 by default. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_max_recv_buf_list_len(
    struct doca_eth_rxq* eth_rxq, uint32_t max_recv_buf_list_len);
/** The memory that a managed queue cuts into buffers. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_pkt_buf(struct doca_eth_rxq* eth_rxq,
                                                        struct doca_mmap* mmap,
                                                        uint32_t mmap_offset, uint32_t mmap_len);
/** Room in a managed buffer before its frame. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_packet_headroom(struct doca_eth_rxq* eth_rxq,
                                                                uint16_t head_size);
/** Room in a managed buffer after its frame. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_packet_tailroom(struct doca_eth_rxq* eth_rxq,
                                                                uint16_t tail_size);
/** How many words of metadata come with a frame. The first is Flow's `pkt_meta`. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_metadata_num(struct doca_eth_rxq* eth_rxq,
                                                             uint8_t metadata_num);
/** Whether Flow's mark comes with a frame. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_flow_tag(struct doca_eth_rxq* eth_rxq,
                                                         uint8_t enable_flow_tag);
/** Whether the RSS hash comes with a frame. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_rx_hash(struct doca_eth_rxq* eth_rxq,
                                                        uint8_t enable_rx_hash);
/** Whether its time of arrival comes with a frame, in nanoseconds since 1970. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_timestamp(struct doca_eth_rxq* eth_rxq,
                                                          uint8_t enable_timestamp);

/* These are BAD_STATE unless it is running. */

#if SOFTDPU_DOCA_MINOR >= 1
/** Gives the queue the id by which RSS names it. ALREADY_EXIST the second time; IN_USE if the id is
 * taken. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_apply_queue_id(struct doca_eth_rxq* eth_rxq,
                                                           uint16_t queue_id);
#endif
/** The queue's id. One that has none takes the lowest that is free. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_get_flow_queue_id(struct doca_eth_rxq* eth_rxq,
                                                              uint16_t* flow_queue_id);
/** How long a card may put off waking the program. softdpu never does. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_set_notification_moderation(
    struct doca_eth_rxq* eth_rxq, uint16_t period_usec, uint16_t comp_count);

/** A size for doca_eth_rxq_set_pkt_buf(). NOT_SUPPORTED for a REGULAR queue. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_estimate_packet_buf_size(
    enum doca_eth_rxq_type type, uint32_t rate, uint16_t pkt_max_time, uint32_t max_packet_size,
    uint32_t max_burst_size, uint8_t log_max_lro_pkt_sz, uint16_t head_size, uint16_t tail_size,
    uint32_t* buf_size);

/** SUCCESS for REGULAR and MANAGED_MEMPOOL on the CPU, and otherwise NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t
doca_eth_rxq_cap_is_type_supported(const struct doca_devinfo* devinfo, enum doca_eth_rxq_type type,
                                   enum doca_eth_rxq_data_path_type data_path_type);
/** The most that its setter accepts. */
DOCA_EXPERIMENTAL doca_error_t
doca_eth_rxq_cap_get_max_burst_size(const struct doca_devinfo* devinfo, uint32_t* max_burst_size);
/** The most that its setter accepts. */
DOCA_EXPERIMENTAL doca_error_t
doca_eth_rxq_cap_get_max_packet_size(const struct doca_devinfo* devinfo, uint32_t* max_packet_size);
/** The most that its setter accepts. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_cap_get_max_recv_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_recv_buf_list_len);
/** The most that its setter accepts. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_cap_get_max_metadata_num(
    const struct doca_devinfo* devinfo, uint8_t* max_metadata_num);
/** The most that its setter accepts. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_cap_get_max_packet_headroom(
    const struct doca_devinfo* devinfo, uint16_t* max_packet_headroom);
/** The most that its setter accepts. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_rxq_cap_get_max_packet_tailroom(
    const struct doca_devinfo* devinfo, uint16_t* max_packet_tailroom);

SOFTDPU_END_C

#endif
