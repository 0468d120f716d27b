/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * DOCA Verbs with rdma-core's types: importing its objects, and the CPU's data path. Run a program
 * that makes its own `ibv_` calls with `softdpu run --verbs` or `--system-rdma`.
 */
#ifndef DOCA_VERBS_BRIDGE_H_
#define DOCA_VERBS_BRIDGE_H_

#include <infiniband/verbs.h>
#include <stdint.h>

#include <doca_verbs.h>

SOFTDPU_BEGIN_C

/**
 * Opens a device from ibv_get_device_list() for DOCA Verbs. Free the context with
 * doca_verbs_context_destroy(). Returns DOCA_ERROR_INVALID_VALUE unless `flags` is
 * DOCA_VERBS_CONTEXT_CREATE_FLAGS_NONE, or if DOCA does not list the device, as when the program's
 * verbs calls do not reach softdpu.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_bridge_verbs_context_create(
    struct ibv_device* device, uint32_t flags, struct doca_verbs_context** context);
/**
 * Creates a DOCA Verbs context on a device that the program has opened. Keep `device` open until
 * doca_verbs_context_destroy(), which does not close it. Returns DOCA_ERROR_INVALID_VALUE unless
 * `flags` is DOCA_VERBS_CONTEXT_CREATE_FLAGS_NONE, or if DOCA does not list the device, as when the
 * program's verbs calls do not reach softdpu.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_bridge_verbs_context_import(
    struct ibv_context* device, uint32_t flags, struct doca_verbs_context** context);
/**
 * Wraps the program's protection domain for DOCA Verbs. Keep `domain` until
 * doca_verbs_pd_destroy(), which does not free it. Its context need not be imported yet. Returns
 * DOCA_ERROR_INVALID_VALUE if DOCA does not list the domain's device.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_bridge_verbs_pd_import(struct ibv_pd* domain,
                                                                 struct doca_verbs_pd** pd);
/** Returns the ibv_pd behind `pd`, for calls such as ibv_reg_mr(). Ownership does not change. */
DOCA_EXPERIMENTAL struct ibv_pd* doca_verbs_bridge_verbs_pd_get_ibv_pd(
    const struct doca_verbs_pd* pd);

/**
 * Posts a list of sends, writes, reads, atomics and waits to a queue pair that is in RTS or ERR.
 * The requests and their SGE lists may be reused at once, and the memory that they name once they
 * complete.
 *
 * Returns 0, or an error number with `*bad_wr` at the first request that was not posted: ENOMEM for
 * a full queue, and EINVAL for a bad request or a queue that kernels use.
 */
DOCA_EXPERIMENTAL int doca_verbs_bridge_post_send(struct doca_verbs_qp* qp, struct ibv_send_wr* wr,
                                                  struct ibv_send_wr** bad_wr);
/**
 * Posts a list of receives to a queue pair that has left RST and has its own receive queue. The
 * requests and their SGE lists may be reused at once, and the memory that they name once they
 * complete.
 *
 * Returns 0, or an error number with `*bad_wr` at the first request that was not posted: ENOMEM for
 * a full queue, and EINVAL for a bad request or a queue that kernels use.
 */
DOCA_EXPERIMENTAL int doca_verbs_bridge_post_recv(struct doca_verbs_qp* qp, struct ibv_recv_wr* wr,
                                                  struct ibv_recv_wr** bad_wr);
/**
 * Posts a list of receives to a shared receive queue, which kernels cannot use from then on. The
 * requests and their SGE lists may be reused at once, and the memory that they name once they
 * complete.
 *
 * Returns 0, or an error number with `*bad_wr` at the first request that was not posted: ENOMEM for
 * a full queue, and EINVAL for a bad request or a queue that kernels use.
 */
DOCA_EXPERIMENTAL int doca_verbs_bridge_post_srq_recv(struct doca_verbs_srq* srq,
                                                      struct ibv_recv_wr* wr,
                                                      struct ibv_recv_wr** bad_wr);

/**
 * Moves up to `num_entries` completions to `wc`, without blocking. Returns how many it moved, or a
 * negative number on failure.
 */
DOCA_EXPERIMENTAL int doca_verbs_bridge_poll_cq(struct doca_verbs_cq* cq, int num_entries,
                                                struct ibv_wc* wc);
/** Returns how many entries have been polled from the completion queue, modulo 2^32. */
DOCA_EXPERIMENTAL uint32_t doca_verbs_bridge_get_current_cq_ci(struct doca_verbs_cq* cq);
/**
 * Makes `wr` a wait request, leaving its `wr_id`, `next` and `send_flags` unchanged. Once posted,
 * the wait holds back the queue pair's later requests until `cq` has had `pi` entries in all,
 * polled or not. It completes with the opcode IBV_WC_DRIVER1. Destroying `cq` before then fails the
 * queue pair. Returns 0, or EINVAL for a bad argument.
 */
DOCA_EXPERIMENTAL int doca_verbs_bridge_set_wait_cq_pi_wr(struct doca_verbs_cq* cq, uint32_t pi,
                                                          struct ibv_send_wr* wr);

SOFTDPU_END_C

#endif
