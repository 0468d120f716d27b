/* SPDX-License-Identifier: Apache-2.0 */
/* RDMA from DPA code, on a context whose data path is on the DPA. */
#ifndef DOCA_DPA_DEV_RDMA_H_
#define DOCA_DPA_DEV_RDMA_H_

#include <doca_dpa_dev.h>
#include <doca_dpa_dev_buf.h>
#include <doca_dpa_dev_sync_event.h>

SOFTDPU_BEGIN_C

/** From doca_rdma_get_dpa_handle(). */
typedef uint64_t doca_dpa_dev_rdma_t;

/*
 * Posts never block, and the operations of one connection run in order. `connection_id` is from
 * doca_rdma_connection_get_id(); `flags` holds DOCA_DPA_DEV_SUBMIT_FLAG_* bits. Each operation
 * adds an element to the attached completion context, with the connection's id as its user data,
 * unless it succeeds under OPTIMIZE_REPORTS. The `buf` forms move as many bytes as the source has.
 */

/** Copies the peer's memory to local memory. */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_read(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                                   doca_dpa_dev_mmap_t dst_mmap_handle,
                                                   uint64_t dst_addr,
                                                   doca_dpa_dev_mmap_t src_mmap_handle,
                                                   uint64_t src_addr, size_t length,
                                                   uint32_t flags);
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_buf_read(doca_dpa_dev_rdma_t rdma,
                                                       uint32_t connection_id,
                                                       doca_dpa_dev_buf_t dst_buf_handle,
                                                       doca_dpa_dev_buf_t src_buf_handle,
                                                       uint32_t flags);

/** Copies local memory to the peer's. */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_write(
    doca_dpa_dev_rdma_t rdma, uint32_t connection_id, doca_dpa_dev_mmap_t dst_mmap_handle,
    uint64_t dst_addr, doca_dpa_dev_mmap_t src_mmap_handle, uint64_t src_addr, size_t length,
    uint32_t flags);
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_buf_write(doca_dpa_dev_rdma_t rdma,
                                                        uint32_t connection_id,
                                                        doca_dpa_dev_buf_t dst_buf_handle,
                                                        doca_dpa_dev_buf_t src_buf_handle,
                                                        uint32_t flags);

/** A write that then completes one of the peer's receives with `immediate`. */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_write_imm(
    doca_dpa_dev_rdma_t rdma, uint32_t connection_id, doca_dpa_dev_mmap_t dst_mmap_handle,
    uint64_t dst_addr, doca_dpa_dev_mmap_t src_mmap_handle, uint64_t src_addr, size_t length,
    uint32_t immediate, uint32_t flags);
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_buf_write_imm(doca_dpa_dev_rdma_t rdma,
                                                            uint32_t connection_id,
                                                            doca_dpa_dev_buf_t dst_buf_handle,
                                                            doca_dpa_dev_buf_t src_buf_handle,
                                                            uint32_t immediate, uint32_t flags);

/** Sends a message to one of the peer's receives, waiting for one if there is none. */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_send(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                                   doca_dpa_dev_mmap_t mmap_handle, uint64_t addr,
                                                   size_t length, uint32_t flags);
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_buf_send(doca_dpa_dev_rdma_t rdma,
                                                       uint32_t connection_id,
                                                       doca_dpa_dev_buf_t send_buf_handle,
                                                       uint32_t flags);

/** A send that also carries `immediate`. */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_send_imm(doca_dpa_dev_rdma_t rdma,
                                                       uint32_t connection_id,
                                                       doca_dpa_dev_mmap_t mmap_handle,
                                                       uint64_t addr, size_t length,
                                                       uint32_t immediate, uint32_t flags);
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_buf_send_imm(doca_dpa_dev_rdma_t rdma,
                                                           uint32_t connection_id,
                                                           doca_dpa_dev_buf_t send_buf_handle,
                                                           uint32_t immediate, uint32_t flags);

/** Adds to an aligned 64-bit word of the peer's. What it held is not returned. */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_atomic_fetch_add(doca_dpa_dev_rdma_t rdma,
                                                               uint32_t connection_id,
                                                               doca_dpa_dev_mmap_t dst_mmap_handle,
                                                               uint64_t dst_addr, uint64_t value,
                                                               uint32_t flags);
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_buf_atomic_fetch_add(
    doca_dpa_dev_rdma_t rdma, uint32_t connection_id, doca_dpa_dev_buf_t dst_buf_handle,
    uint64_t value, uint32_t flags);

/** Offers room for one message from any connection. A write with immediate needs no room. */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_receive(doca_dpa_dev_rdma_t rdma,
                                                      doca_dpa_dev_mmap_t mmap_handle,
                                                      uint64_t addr, size_t length);
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_buf_receive(doca_dpa_dev_rdma_t rdma,
                                                          doca_dpa_dev_buf_t receive_buf_handle);

/** Says that the kernel is done with that many completed receives. It posts nothing. */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_receive_ack(doca_dpa_dev_rdma_t rdma, uint32_t num_acked);

/** The place of the completed operation in its queue, counting from 0 and modulo 2^16. */
DOCA_EXPERIMENTAL uint32_t
doca_dpa_dev_rdma_completion_get_wr_index(doca_dpa_dev_completion_element_t comp_element);

/** Change a peer's sync event, after the connection's earlier writes. They add no element. */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_signal_set(
    doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
    doca_dpa_dev_sync_event_remote_net_t remote_sync_event, uint64_t count);
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_signal_add(
    doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
    doca_dpa_dev_sync_event_remote_net_t remote_sync_event, uint64_t count);

SOFTDPU_END_C

#endif
