/* SPDX-License-Identifier: Apache-2.0 */
/* DOCA Verbs with rdma-core's types: its objects, and the CPU's data path.
 * Run a program that makes its own ibv_ calls with `softdpu run --verbs` or `--system-rdma`. */
#ifndef DOCA_VERBS_BRIDGE_H_
#define DOCA_VERBS_BRIDGE_H_

#include <infiniband/verbs.h>
#include <stdint.h>

#include <doca_verbs.h>

SOFTDPU_BEGIN_C

/**
 * As doca_verbs_context_create(), for a device of ibv_get_device_list(). It fails if DOCA does not
 * list that device, as when the program's verbs calls do not reach softdpu.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_bridge_verbs_context_create(
    struct ibv_device* device, uint32_t flags, struct doca_verbs_context** context);
/**
 * Borrows a device that the program has opened, and must keep open until the context is destroyed.
 * It fails as doca_verbs_bridge_verbs_context_create() does.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_bridge_verbs_context_import(
    struct ibv_context* device, uint32_t flags, struct doca_verbs_context** context);
/**
 * Borrows a protection domain, which must outlive `pd`. Its context need not be imported yet. It
 * fails if DOCA does not list the domain's device.
 */
DOCA_EXPERIMENTAL doca_error_t doca_verbs_bridge_verbs_pd_import(struct ibv_pd* domain,
                                                                 struct doca_verbs_pd** pd);
/** The domain, for ibv_reg_mr() and its like; NULL for a bad handle. It stays its owner's. */
DOCA_EXPERIMENTAL struct ibv_pd* doca_verbs_bridge_verbs_pd_get_ibv_pd(
    const struct doca_verbs_pd* pd);

/*
 * The posts take a list, as rdma-core's do, and return 0 or an error number, with `*bad_wr` at the
 * first request that was not taken: ENOMEM for a full queue, and EINVAL for a mistake, such as a
 * queue that kernels use. Requests and their lists may be reused at once, and the memory that they
 * name when they complete.
 */

/** Posts sends, writes, reads, atomics and waits to a queue pair that is in RTS or ERR. */
DOCA_EXPERIMENTAL int doca_verbs_bridge_post_send(struct doca_verbs_qp* qp, struct ibv_send_wr* wr,
                                                  struct ibv_send_wr** bad_wr);
/** Posts receives to a queue pair that has left RST, and has a receive queue of its own. */
DOCA_EXPERIMENTAL int doca_verbs_bridge_post_recv(struct doca_verbs_qp* qp, struct ibv_recv_wr* wr,
                                                  struct ibv_recv_wr** bad_wr);
/** Posts receives to a shared receive queue, which kernels cannot use from then on. */
DOCA_EXPERIMENTAL int doca_verbs_bridge_post_srq_recv(struct doca_verbs_srq* srq,
                                                      struct ibv_recv_wr* wr,
                                                      struct ibv_recv_wr** bad_wr);

/**
 * Takes up to `num_entries` completions, and says how many; negative on failure. It never waits.
 */
DOCA_EXPERIMENTAL int doca_verbs_bridge_poll_cq(struct doca_verbs_cq* cq, int num_entries,
                                                struct ibv_wc* wc);
/** How many entries have been polled from the queue, modulo 2^32. */
DOCA_EXPERIMENTAL uint32_t doca_verbs_bridge_get_current_cq_ci(struct doca_verbs_cq* cq);
/**
 * Makes `wr` a wait, and leaves its `wr_id`, `next` and `send_flags` alone. Once posted, it holds
 * back the queue pair's later requests until `cq` has had `pi` entries in all, polled or not. It
 * completes with the opcode IBV_WC_DRIVER1. Keep `cq` until then. Returns 0, or EINVAL.
 */
DOCA_EXPERIMENTAL int doca_verbs_bridge_set_wait_cq_pi_wr(struct doca_verbs_cq* cq, uint32_t pi,
                                                          struct ibv_send_wr* wr);

SOFTDPU_END_C

#endif
