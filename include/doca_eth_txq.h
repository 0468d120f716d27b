/* SPDX-License-Identifier: Apache-2.0 */
/* Eth: a queue that sends frames, through the port's egress pipes if it has any. */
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

/** Makes an idle queue, for up to `max_burst_size` tasks at once. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_create(struct doca_dev* dev, uint32_t max_burst_size,
                                                   struct doca_eth_txq** eth_txq);
/** Refused unless the queue is idle. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_destroy(struct doca_eth_txq* eth_txq);
/** The same object as a context, to connect, start and stop. NULL for a bad handle. */
DOCA_EXPERIMENTAL struct doca_ctx* doca_eth_txq_as_doca_ctx(struct doca_eth_txq* eth_txq);

/* These are BAD_STATE unless the queue is idle. */

/** There is only REGULAR. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_set_type(struct doca_eth_txq* eth_txq,
                                                     enum doca_eth_txq_type type);
/** Replaces what doca_eth_txq_create() was given. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_set_max_burst_size(struct doca_eth_txq* eth_txq,
                                                               uint32_t max_burst_size);
/** The longest list that a task may have; 1 by default. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_set_max_send_buf_list_len(
    struct doca_eth_txq* eth_txq, uint32_t max_send_buf_list_len);
/** How many words of metadata a task has. The first becomes Flow's `pkt_meta`. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_set_metadata_num(struct doca_eth_txq* eth_txq,
                                                             uint8_t metadata_num);
/** The payload in each frame of a large send, unless its task says otherwise; 1,500 by default. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_set_mss(struct doca_eth_txq* eth_txq, uint16_t mss);
/** The longest headers of a large send; 74 by default. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_set_max_lso_header_size(struct doca_eth_txq* eth_txq,
                                                                    uint16_t max_lso_header_size);
/** Whether new tasks have the IPv4 checksum filled in. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_set_l3_chksum_offload(struct doca_eth_txq* eth_txq,
                                                                  uint8_t enable_l3_chksum);
/** Whether new tasks have the TCP or UDP checksum filled in. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_set_l4_chksum_offload(struct doca_eth_txq* eth_txq,
                                                                  uint8_t enable_l4_chksum);

#if SOFTDPU_DOCA_MINOR >= 2
/** Gives a running queue its id. ALREADY_EXIST the second time; IN_USE if the id is taken. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_apply_queue_id(struct doca_eth_txq* eth_txq,
                                                           uint16_t queue_id);
#endif
/** A running queue's id. One that has none takes the lowest that is free. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_get_flow_queue_id(struct doca_eth_txq* eth_txq,
                                                              uint16_t* flow_queue_id);

/** SUCCESS for the CPU, and otherwise NOT_SUPPORTED. */
DOCA_EXPERIMENTAL doca_error_t
doca_eth_txq_cap_is_type_supported(const struct doca_devinfo* devinfo, enum doca_eth_txq_type type,
                                   enum doca_eth_txq_data_path_type data_path_type);
/** SUCCESS on every device. */
DOCA_EXPERIMENTAL doca_error_t
doca_eth_txq_cap_is_l3_chksum_offload_supported(const struct doca_devinfo* devinfo);
/** SUCCESS on every device. */
DOCA_EXPERIMENTAL doca_error_t
doca_eth_txq_cap_is_l4_chksum_offload_supported(const struct doca_devinfo* devinfo);
/** Always NONE: a frame cannot be sent at a set time. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_cap_get_wait_on_time_offload_supported(
    const struct doca_devinfo* devinfo, enum doca_eth_wait_on_time_type* wait_on_time_mode);
/** The most that its setter accepts. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_cap_get_max_burst_size(
    const struct doca_devinfo* devinfo, uint32_t max_send_buf_list_len,
    uint16_t max_lso_header_size, uint32_t* max_burst_size);
/** The most that its setter accepts. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_cap_get_max_send_buf_list_len(
    const struct doca_devinfo* devinfo, uint32_t* max_send_buf_list_len);
/** The most that its setter accepts. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_cap_get_max_lso_header_size(
    const struct doca_devinfo* devinfo, uint16_t* max_lso_header_size);
/** The longest payload of a large send. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_cap_get_max_lso_msg_size(
    const struct doca_devinfo* devinfo, uint32_t* max_lso_msg_size);
/** The most that its setter accepts. */
DOCA_EXPERIMENTAL doca_error_t doca_eth_txq_cap_get_max_metadata_num(
    const struct doca_devinfo* devinfo, uint8_t* max_metadata_num);

SOFTDPU_END_C

#endif
