/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * RDMA from DPA code, on a context whose data path is on the DPA.
 *
 * Posts never block, and the operations of one connection run in order. `connection_id` comes from
 * doca_rdma_connection_get_id(), and is the user data of the operation's completion element.
 * `flags` holds doca_dpa_dev_submit_flag bits.
 */
#ifndef DOCA_DPA_DEV_RDMA_H_
#define DOCA_DPA_DEV_RDMA_H_

#include <doca_dpa_dev.h>
#include <doca_dpa_dev_buf.h>
#include <doca_dpa_dev_sync_event.h>

SOFTDPU_BEGIN_C

/** From doca_rdma_get_dpa_handle(). */
typedef uint64_t doca_dpa_dev_rdma_t;

/**
 * Posts an RDMA read of `length` bytes, from the peer's `src_addr` to the local `dst_addr`. The
 * call does not block. The result goes to the attached completion context, unless it is a success
 * and `flags` has DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS. An invalid range or mmap handle gives
 * an error element, and ends the connection.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_read(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                                   doca_dpa_dev_mmap_t dst_mmap_handle,
                                                   uint64_t dst_addr,
                                                   doca_dpa_dev_mmap_t src_mmap_handle,
                                                   uint64_t src_addr, size_t length,
                                                   uint32_t flags);
/**
 * Posts an RDMA read of the whole of the peer's source buffer into a local buffer. The destination
 * buffer must be at least as long as the source. The call does not block. The result goes to the
 * attached completion context, unless it is a success and `flags` has
 * DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS. An invalid range or mmap handle gives an error
 * element, and ends the connection.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_buf_read(doca_dpa_dev_rdma_t rdma,
                                                       uint32_t connection_id,
                                                       doca_dpa_dev_buf_t dst_buf_handle,
                                                       doca_dpa_dev_buf_t src_buf_handle,
                                                       uint32_t flags);

/**
 * Posts an RDMA write of `length` bytes, from the local `src_addr` to the peer's `dst_addr`. Leave
 * the source unchanged until the operation completes. The call does not block. The result goes to
 * the attached completion context, unless it is a success and `flags` has
 * DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS. An invalid range or mmap handle gives an error
 * element, and ends the connection.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_write(
    doca_dpa_dev_rdma_t rdma, uint32_t connection_id, doca_dpa_dev_mmap_t dst_mmap_handle,
    uint64_t dst_addr, doca_dpa_dev_mmap_t src_mmap_handle, uint64_t src_addr, size_t length,
    uint32_t flags);
/**
 * Posts an RDMA write of a whole local buffer to the peer's buffer. The destination buffer must be
 * at least as long as the source. Leave the source unchanged until the operation completes. The
 * call does not block. The result goes to the attached completion context, unless it is a success
 * and `flags` has DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS. An invalid range or mmap handle gives
 * an error element, and ends the connection.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_buf_write(doca_dpa_dev_rdma_t rdma,
                                                        uint32_t connection_id,
                                                        doca_dpa_dev_buf_t dst_buf_handle,
                                                        doca_dpa_dev_buf_t src_buf_handle,
                                                        uint32_t flags);

/**
 * Posts an RDMA write of `length` bytes, from the local `src_addr` to the peer's `dst_addr`, which
 * then completes one of the peer's receives with `immediate`. Leave the source unchanged until the
 * operation completes. The call does not block. The result goes to the attached completion context,
 * unless it is a success and `flags` has DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS. An invalid
 * range or mmap handle gives an error element, and ends the connection.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_write_imm(
    doca_dpa_dev_rdma_t rdma, uint32_t connection_id, doca_dpa_dev_mmap_t dst_mmap_handle,
    uint64_t dst_addr, doca_dpa_dev_mmap_t src_mmap_handle, uint64_t src_addr, size_t length,
    uint32_t immediate, uint32_t flags);
/**
 * Posts an RDMA write of a whole local buffer to the peer's buffer, which then completes one of the
 * peer's receives with `immediate`. The destination buffer must be at least as long as the source.
 * Leave the source unchanged until the operation completes. The call does not block. The result
 * goes to the attached completion context, unless it is a success and `flags` has
 * DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS. An invalid range or mmap handle gives an error
 * element, and ends the connection.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_buf_write_imm(doca_dpa_dev_rdma_t rdma,
                                                            uint32_t connection_id,
                                                            doca_dpa_dev_buf_t dst_buf_handle,
                                                            doca_dpa_dev_buf_t src_buf_handle,
                                                            uint32_t immediate, uint32_t flags);

/**
 * Posts a send of the `length` bytes at `addr`. If the peer has no receive posted, the message
 * waits for one. Leave the source unchanged until the operation completes. The call does not block.
 * The result goes to the attached completion context, unless it is a success and `flags` has
 * DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS. An invalid range or mmap handle gives an error
 * element, and ends the connection.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_send(doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
                                                   doca_dpa_dev_mmap_t mmap_handle, uint64_t addr,
                                                   size_t length, uint32_t flags);
/**
 * Posts a send of a whole buffer. If the peer has no receive posted, the message waits for one.
 * Leave the source unchanged until the operation completes. The call does not block. The result
 * goes to the attached completion context, unless it is a success and `flags` has
 * DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS. An invalid range or mmap handle gives an error
 * element, and ends the connection.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_buf_send(doca_dpa_dev_rdma_t rdma,
                                                       uint32_t connection_id,
                                                       doca_dpa_dev_buf_t send_buf_handle,
                                                       uint32_t flags);

/**
 * Posts a send of the `length` bytes at `addr`, together with the value `immediate`. If the peer
 * has no receive posted, the message waits for one. Leave the source unchanged until the operation
 * completes. The call does not block. The result goes to the attached completion context, unless it
 * is a success and `flags` has DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS. An invalid range or mmap
 * handle gives an error element, and ends the connection.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_send_imm(doca_dpa_dev_rdma_t rdma,
                                                       uint32_t connection_id,
                                                       doca_dpa_dev_mmap_t mmap_handle,
                                                       uint64_t addr, size_t length,
                                                       uint32_t immediate, uint32_t flags);
/**
 * Posts a send of a whole buffer, together with the value `immediate`. If the peer has no receive
 * posted, the message waits for one. Leave the source unchanged until the operation completes. The
 * call does not block. The result goes to the attached completion context, unless it is a success
 * and `flags` has DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS. An invalid range or mmap handle gives
 * an error element, and ends the connection.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_buf_send_imm(doca_dpa_dev_rdma_t rdma,
                                                           uint32_t connection_id,
                                                           doca_dpa_dev_buf_t send_buf_handle,
                                                           uint32_t immediate, uint32_t flags);

/**
 * Posts an atomic addition of `value` to the peer's 64-bit word at `dst_addr`, which must be
 * aligned to 8 bytes. The word's old value is not returned. The call does not block. The result
 * goes to the attached completion context, unless it is a success and `flags` has
 * DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS. An invalid range or mmap handle gives an error
 * element, and ends the connection.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_atomic_fetch_add(doca_dpa_dev_rdma_t rdma,
                                                               uint32_t connection_id,
                                                               doca_dpa_dev_mmap_t dst_mmap_handle,
                                                               uint64_t dst_addr, uint64_t value,
                                                               uint32_t flags);
/**
 * Posts an atomic addition of `value` to the 64-bit word at the start of the peer's buffer, which
 * must be aligned to 8 bytes and at least that long. The word's old value is not returned. The call
 * does not block. The result goes to the attached completion context, unless it is a success and
 * `flags` has DOCA_DPA_DEV_SUBMIT_FLAG_OPTIMIZE_REPORTS. An invalid range or mmap handle gives an
 * error element, and ends the connection.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_buf_atomic_fetch_add(
    doca_dpa_dev_rdma_t rdma, uint32_t connection_id, doca_dpa_dev_buf_t dst_buf_handle,
    uint64_t value, uint32_t flags);

/**
 * Posts a receive, with the `length` bytes at `addr` as room for one message from any connection of
 * the context. A write with immediate uses up a receive but none of its room. An invalid range or
 * mmap handle gives a DOCA_DPA_DEV_COMP_RECV_ERR element. Posting more receives than the receive
 * queue's size works, with a warning.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_receive(doca_dpa_dev_rdma_t rdma,
                                                      doca_dpa_dev_mmap_t mmap_handle,
                                                      uint64_t addr, size_t length);
/**
 * Posts a receive, with the whole buffer as room for one message from any connection of the
 * context. A write with immediate uses up a receive but none of its room. An invalid range or mmap
 * handle gives a DOCA_DPA_DEV_COMP_RECV_ERR element. Posting more receives than the receive queue's
 * size works, with a warning.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_post_buf_receive(doca_dpa_dev_rdma_t rdma,
                                                          doca_dpa_dev_buf_t receive_buf_handle);

/**
 * Says that the kernel has finished with `num_acked` completed receives. It posts no new receive,
 * and softdpu does not need the call. Acknowledging more receives than have completed gets a
 * warning.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_receive_ack(doca_dpa_dev_rdma_t rdma, uint32_t num_acked);

/**
 * Returns the position of the completed operation, from 0 and modulo 2^16. Receives are counted for
 * the whole context. Other operations, signals included, are counted for each connection.
 */
DOCA_EXPERIMENTAL uint32_t
doca_dpa_dev_rdma_completion_get_wr_index(doca_dpa_dev_completion_element_t comp_element);

/**
 * Sets a peer's sync event to `count`, without blocking. The update lands after the connection's
 * earlier operations. It adds no completion element unless it fails.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_signal_set(
    doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
    doca_dpa_dev_sync_event_remote_net_t remote_sync_event, uint64_t count);
/**
 * Adds `count` to a peer's sync event, atomically and without blocking. The update lands after the
 * connection's earlier operations. It adds no completion element unless it fails.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_rdma_signal_add(
    doca_dpa_dev_rdma_t rdma, uint32_t connection_id,
    doca_dpa_dev_sync_event_remote_net_t remote_sync_event, uint64_t count);

SOFTDPU_END_C

#endif
