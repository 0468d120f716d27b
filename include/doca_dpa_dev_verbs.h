/* SPDX-License-Identifier: Apache-2.0 */
/** @file
 * DOCA Verbs from DPA code: posting to queue pairs, shared receive queues and Ethernet queues.
 *
 * A post only queues a copy of its request, and a commit starts all that have been posted. A dead
 * handle, a full queue, an unknown opcode or too many SGEs ends the kernel and faults its DPA
 * context. A bad key or address gives an error completion, and fails the queue.
 */
#ifndef DOCA_DPA_DEV_VERBS_H_
#define DOCA_DPA_DEV_VERBS_H_

#include <doca_dpa_dev.h>

SOFTDPU_BEGIN_C

/** An SGE with this key ends its list early. */
#define DOCA_DPA_DEV_VERBS_SGE_TERMINATING_LKEY 0x100

/** What a send request does. */
enum doca_dpa_dev_verbs_send_wr_opcode {
  DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_WRITE = 0x8,
  DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_WRITE_WITH_IMM = 0x9,
  DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_SEND = 0xa,
  DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_SEND_WITH_IMM = 0xb,
  DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_READ = 0x10,
  DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_ATOMIC_FETCH_ADD = 0x12,
};

/** SIGNALED asks for a completion, and SOLICITED for an event at the peer. */
enum doca_dpa_dev_verbs_send_wr_flags {
  DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SIGNALED = 1 << 0,
  DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SOLICITED = 1 << 1,
};

/** With any but the first two, a request waits for the reads and atomics before it. */
enum doca_dpa_dev_verbs_send_wr_fm {
  DOCA_DPA_DEV_VERBS_SEND_WR_FM_NO_FENCE = 0,
  DOCA_DPA_DEV_VERBS_SEND_WR_FM_INITIATOR_SMALL_FENCE = 1,
  DOCA_DPA_DEV_VERBS_SEND_WR_FM_FENCE = 2,
  DOCA_DPA_DEV_VERBS_SEND_WR_FM_STRONG_ORDERING_FENCE = 3,
  DOCA_DPA_DEV_VERBS_SEND_WR_FM_FENCE_AND_INITIATOR_SMALL_FENCE = 4,
};

/** As enum doca_verbs_srq_type. */
enum doca_dpa_dev_verbs_srq_type {
  DOCA_DPA_DEV_VERBS_SRQ_TYPE_LINKED_LIST = 0,
  DOCA_DPA_DEV_VERBS_SRQ_TYPE_CONTIGUOUS = 1,
};

/** A range of local memory. Its key is an mmap's DPA handle, or a region's lkey. */
struct doca_dpa_dev_verbs_sge {
  uint64_t addr;
  uint32_t length;
  uint32_t lkey;
};

/** A send request. Its members are softdpu's own: use the functions below. */
struct doca_dpa_dev_verbs_send_wr {
  struct doca_dpa_dev_verbs_sge* sg_list;
  uint64_t rdma_remote_addr;
  uint64_t atomic_remote_addr;
  uint64_t atomic_compare_add;
  uint32_t sg_num_sge;
  enum doca_dpa_dev_verbs_send_wr_opcode opcode;
  unsigned int send_flags;
  enum doca_dpa_dev_verbs_send_wr_fm fence_mode;
  uint32_t rdma_rkey;
  uint32_t atomic_rkey;
  uint32_t imm_data;
};

/** A receive request. Its members are softdpu's own too. */
struct doca_dpa_dev_verbs_recv_wr {
  struct doca_dpa_dev_verbs_sge* sg_list;
  uint32_t sg_num_sge;
};

/* A request starts undefined. Set its list and, for a send, all that its opcode needs. */

/**
 * Sets the SGE list that describes the send request's local memory. The list stays the caller's,
 * and is read when the request is posted.
 */
static inline void doca_dpa_dev_verbs_send_wr_set_sg_list(
    struct doca_dpa_dev_verbs_send_wr* send_wr, struct doca_dpa_dev_verbs_sge* sg_list) {
  send_wr->sg_list = sg_list;
}
/** Returns the send request's SGE list. */
static inline struct doca_dpa_dev_verbs_sge* doca_dpa_dev_verbs_send_wr_get_sg_list(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->sg_list;
}
/** Sets the address in the peer's memory at which an RDMA write or read begins. */
static inline void doca_dpa_dev_verbs_send_wr_set_rdma_remote_addr(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint64_t rdma_remote_addr) {
  send_wr->rdma_remote_addr = rdma_remote_addr;
}
/** Returns the remote address of an RDMA write or read. */
static inline uint64_t doca_dpa_dev_verbs_send_wr_get_rdma_remote_addr(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->rdma_remote_addr;
}
/** Sets the address of the peer's word that an atomic adds to. It must be aligned to 8 bytes. */
static inline void doca_dpa_dev_verbs_send_wr_set_atomic_remote_addr(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint64_t atomic_remote_addr) {
  send_wr->atomic_remote_addr = atomic_remote_addr;
}
/** Returns the remote address of an atomic. */
static inline uint64_t doca_dpa_dev_verbs_send_wr_get_atomic_remote_addr(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->atomic_remote_addr;
}
/**
 * Sets the value that a fetch-and-add adds. The word's old value is written to the request's SGE
 * list, which must describe 8 bytes.
 */
static inline void doca_dpa_dev_verbs_send_wr_set_atomic_compare_add(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint64_t atomic_compare_add) {
  send_wr->atomic_compare_add = atomic_compare_add;
}
/** Returns the value that a fetch-and-add adds. */
static inline uint64_t doca_dpa_dev_verbs_send_wr_get_atomic_compare_add(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->atomic_compare_add;
}
/** Sets the number of SGEs in the send request's list, up to the queue's limit. */
static inline void doca_dpa_dev_verbs_send_wr_set_sg_num_sge(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint32_t sg_num_sge) {
  send_wr->sg_num_sge = sg_num_sge;
}
/** Returns the number of SGEs in the send request's list. */
static inline uint32_t doca_dpa_dev_verbs_send_wr_get_sg_num_sge(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->sg_num_sge;
}
/**
 * Sets the operation that the send request performs. An Ethernet queue takes only
 * DOCA_DPA_DEV_VERBS_SEND_WR_OPCODE_SEND.
 */
static inline void doca_dpa_dev_verbs_send_wr_set_opcode(
    struct doca_dpa_dev_verbs_send_wr* send_wr, enum doca_dpa_dev_verbs_send_wr_opcode opcode) {
  send_wr->opcode = opcode;
}
/** Returns the operation that the send request performs. */
static inline enum doca_dpa_dev_verbs_send_wr_opcode doca_dpa_dev_verbs_send_wr_get_opcode(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->opcode;
}
/**
 * Sets the send request's doca_dpa_dev_verbs_send_wr_flags bits. A request that succeeds has a
 * completion only with DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SIGNALED.
 */
static inline void doca_dpa_dev_verbs_send_wr_set_send_flags(
    struct doca_dpa_dev_verbs_send_wr* send_wr, unsigned int send_flags) {
  send_wr->send_flags = send_flags;
}
/** Returns the send request's flags. */
static inline unsigned int doca_dpa_dev_verbs_send_wr_get_send_flags(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->send_flags;
}
/**
 * Sets the send request's fence. With DOCA_DPA_DEV_VERBS_SEND_WR_FM_FENCE or a higher value, the
 * request waits for the reads and atomics that were posted before it.
 */
static inline void doca_dpa_dev_verbs_send_wr_set_fence_mode(
    struct doca_dpa_dev_verbs_send_wr* send_wr, enum doca_dpa_dev_verbs_send_wr_fm fence_mode) {
  send_wr->fence_mode = fence_mode;
}
/** Returns the send request's fence. */
static inline enum doca_dpa_dev_verbs_send_wr_fm doca_dpa_dev_verbs_send_wr_get_fence_mode(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->fence_mode;
}
/**
 * Sets the remote key of an RDMA write or read: a memory region's rkey, or an mmap's DPA handle.
 */
static inline void doca_dpa_dev_verbs_send_wr_set_rdma_rkey(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint32_t rdma_rkey) {
  send_wr->rdma_rkey = rdma_rkey;
}
/** Returns the remote key of an RDMA write or read. */
static inline uint32_t doca_dpa_dev_verbs_send_wr_get_rdma_rkey(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->rdma_rkey;
}
/** Sets the remote key of an atomic: a memory region's rkey, or an mmap's DPA handle. */
static inline void doca_dpa_dev_verbs_send_wr_set_atomic_rkey(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint32_t atomic_rkey) {
  send_wr->atomic_rkey = atomic_rkey;
}
/** Returns the remote key of an atomic. */
static inline uint32_t doca_dpa_dev_verbs_send_wr_get_atomic_rkey(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->atomic_rkey;
}
/**
 * Sets the value that a send or write with immediate gives to the peer's receive. Its bytes are not
 * swapped.
 */
static inline void doca_dpa_dev_verbs_send_wr_set_imm_data(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint32_t imm_data) {
  send_wr->imm_data = imm_data;
}
/** Returns the send request's immediate value. */
static inline uint32_t doca_dpa_dev_verbs_send_wr_get_imm_data(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->imm_data;
}

/**
 * Sets the SGE list that describes the room for one message or frame. The list stays the caller's,
 * and is read when the request is posted.
 */
static inline void doca_dpa_dev_verbs_recv_wr_set_sg_list(
    struct doca_dpa_dev_verbs_recv_wr* recv_wr, struct doca_dpa_dev_verbs_sge* sg_list) {
  recv_wr->sg_list = sg_list;
}
/** Returns the receive request's SGE list. */
static inline struct doca_dpa_dev_verbs_sge* doca_dpa_dev_verbs_recv_wr_get_sg_list(
    const struct doca_dpa_dev_verbs_recv_wr* recv_wr) {
  return recv_wr->sg_list;
}
/** Sets the number of SGEs in the receive request's list, up to the queue's limit. */
static inline void doca_dpa_dev_verbs_recv_wr_set_sg_num_sge(
    struct doca_dpa_dev_verbs_recv_wr* recv_wr, uint32_t sg_num_sge) {
  recv_wr->sg_num_sge = sg_num_sge;
}
/** Returns the number of SGEs in the receive request's list. */
static inline uint32_t doca_dpa_dev_verbs_recv_wr_get_sg_num_sge(
    const struct doca_dpa_dev_verbs_recv_wr* recv_wr) {
  return recv_wr->sg_num_sge;
}

/**
 * Queues a request on the send queue, for doca_dpa_dev_verbs_qp_commit_send() to start. A request
 * that succeeds has a completion only with DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SIGNALED. The request
 * and its SGE list are copied. Returns the request's position in the queue, from 0 and modulo 2^16,
 * which doca_dpa_dev_completion_element_get_wqe_counter() later reports. A full queue or too many
 * SGEs is a fault.
 */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_qp_post_send_wr(
    doca_dpa_dev_verbs_qp_t qp, struct doca_dpa_dev_verbs_send_wr* send_wr);
/**
 * Starts the send requests that have been posted. The queue pair must be in RTS or ERR. If earlier
 * requests leave too little room, the call waits up to a second for them, and then faults.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_qp_commit_send(doca_dpa_dev_verbs_qp_t qp);
/**
 * Starts the send requests that have been posted. On a card this form leaves out a memory fence; in
 * softdpu it is identical to doca_dpa_dev_verbs_qp_commit_send().
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_qp_lw_commit_send(doca_dpa_dev_verbs_qp_t qp);
/**
 * Queues a receive on a queue pair that has its own receive queue, for
 * doca_dpa_dev_verbs_qp_commit_recv() to make available. The request and its SGE list are copied.
 * Returns the request's position in the queue, from 0 and modulo 2^16, which
 * doca_dpa_dev_completion_element_get_wqe_counter() later reports. A full queue or too many SGEs is
 * a fault.
 */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_qp_post_recv_wr(
    doca_dpa_dev_verbs_qp_t qp, struct doca_dpa_dev_verbs_recv_wr* recv_wr);
/**
 * Makes the posted receives available to the peer. The queue pair must have left RST. If earlier
 * requests leave too little room, the call waits up to a second for them, and then faults.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_qp_commit_recv(doca_dpa_dev_verbs_qp_t qp);
/**
 * Makes the posted receives available to the peer. On a card this form leaves out a memory fence;
 * in softdpu it is identical to doca_dpa_dev_verbs_qp_commit_recv().
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_qp_lw_commit_recv(doca_dpa_dev_verbs_qp_t qp);
/** Returns the queue pair's number, which its completions carry. */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_qp_get_qpn(doca_dpa_dev_verbs_qp_t qp);
/** Returns the queue pair's `user_index`, which is the user data of its completions. */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_qp_get_user_index(doca_dpa_dev_verbs_qp_t qp);

/**
 * Queues a receive on a shared receive queue, for doca_dpa_dev_verbs_srq_commit_recv() to make
 * available. `srq_type` makes no difference in softdpu. The request and its SGE list are copied.
 * Returns the request's position in the queue, from 0 and modulo 2^16, which
 * doca_dpa_dev_completion_element_get_wqe_counter() later reports. A full queue or too many SGEs is
 * a fault.
 */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_srq_post_recv_wr(
    doca_dpa_dev_verbs_srq_t srq, enum doca_dpa_dev_verbs_srq_type srq_type,
    struct doca_dpa_dev_verbs_recv_wr* recv_wr);
/**
 * Makes the posted receives available to the queue pairs that share the queue. Having more
 * unfinished receives than the queue holds is a fault.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_srq_commit_recv(doca_dpa_dev_verbs_srq_t srq);
/**
 * Makes the posted receives available to the queue pairs that share the queue. On a card this form
 * leaves out a memory fence; in softdpu it is identical to doca_dpa_dev_verbs_srq_commit_recv().
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_srq_lw_commit_recv(doca_dpa_dev_verbs_srq_t srq);

/**
 * Queues one frame, made of the bytes of the request's SGE list, for
 * doca_dpa_dev_verbs_eth_sq_commit_send() to send. A request that succeeds has a completion only
 * with DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_SIGNALED. The request and its SGE list are copied. Returns
 * the request's position in the queue, from 0 and modulo 2^16, which
 * doca_dpa_dev_completion_element_get_wqe_counter() later reports. A full queue or too many SGEs is
 * a fault.
 */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_eth_sq_post_send_wr(
    doca_dpa_dev_verbs_eth_sq_t sq, struct doca_dpa_dev_verbs_send_wr* send_wr);
/**
 * Sends the posted frames through the port's egress pipes. The call waits while a reader of the
 * wire is full. A frame with a bad length, key or opcode gives an error completion, and the queue
 * then flushes every later request.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_eth_sq_commit_send(doca_dpa_dev_verbs_eth_sq_t sq);
/**
 * Sends the posted frames. On a card this form leaves out a memory fence; in softdpu it is
 * identical to doca_dpa_dev_verbs_eth_sq_commit_send().
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_eth_sq_lw_commit_send(doca_dpa_dev_verbs_eth_sq_t sq);
/**
 * Queues room for one frame, for doca_dpa_dev_verbs_eth_rq_commit_recv() to make available. A frame
 * that is longer than the room fails the queue. The request and its SGE list are copied. Returns
 * the request's position in the queue, from 0 and modulo 2^16, which
 * doca_dpa_dev_completion_element_get_wqe_counter() later reports. A full queue or too many SGEs is
 * a fault.
 */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_eth_rq_post_recv_wr(
    doca_dpa_dev_verbs_eth_rq_t rq, struct doca_dpa_dev_verbs_recv_wr* recv_wr);
/**
 * Makes the posted receives available to the port. A frame is written to its receive when the
 * completion context is read, or activates its thread.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_eth_rq_commit_recv(doca_dpa_dev_verbs_eth_rq_t rq);
/**
 * Makes the posted receives available to the port. On a card this form leaves out a memory fence;
 * in softdpu it is identical to doca_dpa_dev_verbs_eth_rq_commit_recv().
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_eth_rq_lw_commit_recv(doca_dpa_dev_verbs_eth_rq_t rq);

/**
 * Posting a raw send WQE is not supported, as softdpu has no mlx5 WQEs. The call faults the kernel
 * with the rule `hardware.not-modelled`. Use doca_dpa_dev_verbs_qp_post_send_wr().
 */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_qp_post_send_raw_wqe(doca_dpa_dev_verbs_qp_t qp,
                                                                   void* wqe);
/**
 * Posting a raw receive WQE is not supported, as softdpu has no mlx5 WQEs. The call faults the
 * kernel with the rule `hardware.not-modelled`. Use doca_dpa_dev_verbs_qp_post_recv_wr().
 */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_qp_post_recv_raw_wqe(doca_dpa_dev_verbs_qp_t qp,
                                                                   void* wqe, uint64_t size);
/**
 * Reposting old receive WQEs is not supported, as softdpu keeps no ring of them. The call faults
 * the kernel with the rule `hardware.not-modelled`. Use doca_dpa_dev_verbs_qp_post_recv_wr().
 */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_qp_post_recv_raw_ack(doca_dpa_dev_verbs_qp_t qp,
                                                                   uint64_t num_wr);
/**
 * Posting a raw receive WQE is not supported, as softdpu has no mlx5 WQEs. The call faults the
 * kernel with the rule `hardware.not-modelled`. Use doca_dpa_dev_verbs_srq_post_recv_wr().
 */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_srq_post_recv_raw_wqe(
    doca_dpa_dev_verbs_srq_t srq, enum doca_dpa_dev_verbs_srq_type srq_type, void* wqe,
    uint64_t size);
/**
 * Getting a queue pair's work rings is not supported, as softdpu has none. The call faults the
 * kernel with the rule `hardware.not-modelled`.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_qp_get_wq(doca_dpa_dev_verbs_qp_t qp, uintptr_t* sq_buf,
                                                    uint32_t* sq_num_entries, uintptr_t* rq_buf,
                                                    uint32_t* rq_num_entries,
                                                    uint32_t* rwqe_size_bytes);
/**
 * Getting a queue pair's doorbell record is not supported, as softdpu has none. The call faults the
 * kernel with the rule `hardware.not-modelled`.
 */
DOCA_EXPERIMENTAL uint32_t* doca_dpa_dev_verbs_qp_get_dbr_addr(doca_dpa_dev_verbs_qp_t qp);

SOFTDPU_END_C

#endif
