/* SPDX-License-Identifier: Apache-2.0 */
/* DOCA Verbs from DPA code: posting to queue pairs, shared receive queues and Ethernet queues. */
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

/** The local memory. The list is read when the request is posted, not now. */
static inline void doca_dpa_dev_verbs_send_wr_set_sg_list(
    struct doca_dpa_dev_verbs_send_wr* send_wr, struct doca_dpa_dev_verbs_sge* sg_list) {
  send_wr->sg_list = sg_list;
}
/** The list that was set. */
static inline struct doca_dpa_dev_verbs_sge* doca_dpa_dev_verbs_send_wr_get_sg_list(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->sg_list;
}
/** Where in the peer's memory a write or a read begins. */
static inline void doca_dpa_dev_verbs_send_wr_set_rdma_remote_addr(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint64_t rdma_remote_addr) {
  send_wr->rdma_remote_addr = rdma_remote_addr;
}
/** The remote address of a write or a read. */
static inline uint64_t doca_dpa_dev_verbs_send_wr_get_rdma_remote_addr(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->rdma_remote_addr;
}
/** The peer's word that an atomic adds to. It must be aligned to 8 bytes. */
static inline void doca_dpa_dev_verbs_send_wr_set_atomic_remote_addr(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint64_t atomic_remote_addr) {
  send_wr->atomic_remote_addr = atomic_remote_addr;
}
/** The remote address of an atomic. */
static inline uint64_t doca_dpa_dev_verbs_send_wr_get_atomic_remote_addr(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->atomic_remote_addr;
}
/** What an atomic adds. The word's old value goes to the list, which must have 8 bytes. */
static inline void doca_dpa_dev_verbs_send_wr_set_atomic_compare_add(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint64_t atomic_compare_add) {
  send_wr->atomic_compare_add = atomic_compare_add;
}
/** What an atomic adds. */
static inline uint64_t doca_dpa_dev_verbs_send_wr_get_atomic_compare_add(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->atomic_compare_add;
}
/** The length of the list, up to the queue's limit. */
static inline void doca_dpa_dev_verbs_send_wr_set_sg_num_sge(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint32_t sg_num_sge) {
  send_wr->sg_num_sge = sg_num_sge;
}
/** The length of the list. */
static inline uint32_t doca_dpa_dev_verbs_send_wr_get_sg_num_sge(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->sg_num_sge;
}
/** What the request does. An Ethernet queue takes only SEND. */
static inline void doca_dpa_dev_verbs_send_wr_set_opcode(
    struct doca_dpa_dev_verbs_send_wr* send_wr, enum doca_dpa_dev_verbs_send_wr_opcode opcode) {
  send_wr->opcode = opcode;
}
/** What the request does. */
static inline enum doca_dpa_dev_verbs_send_wr_opcode doca_dpa_dev_verbs_send_wr_get_opcode(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->opcode;
}
/** A set of DOCA_DPA_DEV_VERBS_SEND_WR_FLAGS_* bits. */
static inline void doca_dpa_dev_verbs_send_wr_set_send_flags(
    struct doca_dpa_dev_verbs_send_wr* send_wr, unsigned int send_flags) {
  send_wr->send_flags = send_flags;
}
/** The flags that were set. */
static inline unsigned int doca_dpa_dev_verbs_send_wr_get_send_flags(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->send_flags;
}
/** Whether the request waits for earlier reads and atomics. */
static inline void doca_dpa_dev_verbs_send_wr_set_fence_mode(
    struct doca_dpa_dev_verbs_send_wr* send_wr, enum doca_dpa_dev_verbs_send_wr_fm fence_mode) {
  send_wr->fence_mode = fence_mode;
}
/** The fence that was set. */
static inline enum doca_dpa_dev_verbs_send_wr_fm doca_dpa_dev_verbs_send_wr_get_fence_mode(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->fence_mode;
}
/** The peer's key for a write or a read: a region's rkey, or an mmap's DPA handle. */
static inline void doca_dpa_dev_verbs_send_wr_set_rdma_rkey(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint32_t rdma_rkey) {
  send_wr->rdma_rkey = rdma_rkey;
}
/** The remote key of a write or a read. */
static inline uint32_t doca_dpa_dev_verbs_send_wr_get_rdma_rkey(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->rdma_rkey;
}
/** The peer's key for an atomic: a region's rkey, or an mmap's DPA handle. */
static inline void doca_dpa_dev_verbs_send_wr_set_atomic_rkey(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint32_t atomic_rkey) {
  send_wr->atomic_rkey = atomic_rkey;
}
/** The remote key of an atomic. */
static inline uint32_t doca_dpa_dev_verbs_send_wr_get_atomic_rkey(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->atomic_rkey;
}
/** The value that a WITH_IMM request gives the peer's receive. Its bytes are not swapped. */
static inline void doca_dpa_dev_verbs_send_wr_set_imm_data(
    struct doca_dpa_dev_verbs_send_wr* send_wr, uint32_t imm_data) {
  send_wr->imm_data = imm_data;
}
/** The immediate data that was set. */
static inline uint32_t doca_dpa_dev_verbs_send_wr_get_imm_data(
    const struct doca_dpa_dev_verbs_send_wr* send_wr) {
  return send_wr->imm_data;
}

/** The room for one message or frame. The list is read when the request is posted, not now. */
static inline void doca_dpa_dev_verbs_recv_wr_set_sg_list(
    struct doca_dpa_dev_verbs_recv_wr* recv_wr, struct doca_dpa_dev_verbs_sge* sg_list) {
  recv_wr->sg_list = sg_list;
}
/** The list that was set. */
static inline struct doca_dpa_dev_verbs_sge* doca_dpa_dev_verbs_recv_wr_get_sg_list(
    const struct doca_dpa_dev_verbs_recv_wr* recv_wr) {
  return recv_wr->sg_list;
}
/** The length of the list, up to the queue's limit. */
static inline void doca_dpa_dev_verbs_recv_wr_set_sg_num_sge(
    struct doca_dpa_dev_verbs_recv_wr* recv_wr, uint32_t sg_num_sge) {
  recv_wr->sg_num_sge = sg_num_sge;
}
/** The length of the list. */
static inline uint32_t doca_dpa_dev_verbs_recv_wr_get_sg_num_sge(
    const struct doca_dpa_dev_verbs_recv_wr* recv_wr) {
  return recv_wr->sg_num_sge;
}

/*
 * A post only queues a copy of its request. It returns the request's place in the queue, counting
 * from 0 and modulo 2^16, which doca_dpa_dev_completion_element_get_wqe_counter() later reports. A
 * commit starts all that has been posted.
 *
 * A dead handle, a full queue, an unknown opcode or too long a list ends the kernel, and is fatal
 * for its context. A bad key or address brings an error completion, and fails the queue.
 */

/** Queues a request on the send queue. If it succeeds, it completes only if it is SIGNALED. */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_qp_post_send_wr(
    doca_dpa_dev_verbs_qp_t qp, struct doca_dpa_dev_verbs_send_wr* send_wr);
/** Starts the queued send requests. The queue pair must be in RTS or ERR. */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_qp_commit_send(doca_dpa_dev_verbs_qp_t qp);
/** The same. On a card it leaves out a memory fence. */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_qp_lw_commit_send(doca_dpa_dev_verbs_qp_t qp);
/** Queues a receive on a queue pair that has a receive queue of its own. */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_qp_post_recv_wr(
    doca_dpa_dev_verbs_qp_t qp, struct doca_dpa_dev_verbs_recv_wr* recv_wr);
/** Offers the queued receives to the peer. The queue pair must have left RST. */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_qp_commit_recv(doca_dpa_dev_verbs_qp_t qp);
/** The same. On a card it leaves out a memory fence. */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_qp_lw_commit_recv(doca_dpa_dev_verbs_qp_t qp);
/** The queue pair's number, as its completions have it. */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_qp_get_qpn(doca_dpa_dev_verbs_qp_t qp);
/** The queue pair's `user_index`, which is the user data of its completions. */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_qp_get_user_index(doca_dpa_dev_verbs_qp_t qp);

/** Queues a receive for any of the queue's queue pairs. `srq_type` makes no difference here. */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_srq_post_recv_wr(
    doca_dpa_dev_verbs_srq_t srq, enum doca_dpa_dev_verbs_srq_type srq_type,
    struct doca_dpa_dev_verbs_recv_wr* recv_wr);
/** Offers the queued receives to the peers. */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_srq_commit_recv(doca_dpa_dev_verbs_srq_t srq);
/** The same. On a card it leaves out a memory fence. */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_srq_lw_commit_recv(doca_dpa_dev_verbs_srq_t srq);

/** Queues one frame, which is the bytes of the request's list. */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_eth_sq_post_send_wr(
    doca_dpa_dev_verbs_eth_sq_t sq, struct doca_dpa_dev_verbs_send_wr* send_wr);
/**
 * Sends the queued frames through the egress pipes. It waits while a reader of the wire is full.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_eth_sq_commit_send(doca_dpa_dev_verbs_eth_sq_t sq);
/** The same. On a card it leaves out a memory fence. */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_eth_sq_lw_commit_send(doca_dpa_dev_verbs_eth_sq_t sq);
/** Queues room for one frame. A frame that is longer than the room fails the queue. */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_eth_rq_post_recv_wr(
    doca_dpa_dev_verbs_eth_rq_t rq, struct doca_dpa_dev_verbs_recv_wr* recv_wr);
/** Offers the queued receives to the port. */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_eth_rq_commit_recv(doca_dpa_dev_verbs_eth_rq_t rq);
/** The same. On a card it leaves out a memory fence. */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_eth_rq_lw_commit_recv(doca_dpa_dev_verbs_eth_rq_t rq);

/** Refused, as softdpu has no mlx5 WQEs: it ends the kernel with the rule hardware.not-modelled. */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_qp_post_send_raw_wqe(doca_dpa_dev_verbs_qp_t qp,
                                                                   void* wqe);
/** Refused, as softdpu has no mlx5 WQEs: it ends the kernel with the rule hardware.not-modelled. */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_qp_post_recv_raw_wqe(doca_dpa_dev_verbs_qp_t qp,
                                                                   void* wqe, uint64_t size);
/**
 * Refused, as softdpu has no ring of old WQEs: it ends the kernel with the rule hardware.not-
 * modelled.
 */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_qp_post_recv_raw_ack(doca_dpa_dev_verbs_qp_t qp,
                                                                   uint64_t num_wr);
/** Refused, as softdpu has no mlx5 WQEs: it ends the kernel with the rule hardware.not-modelled. */
DOCA_EXPERIMENTAL uint32_t doca_dpa_dev_verbs_srq_post_recv_raw_wqe(
    doca_dpa_dev_verbs_srq_t srq, enum doca_dpa_dev_verbs_srq_type srq_type, void* wqe,
    uint64_t size);
/**
 * Refused, as softdpu has no work rings: it ends the kernel with the rule hardware.not-modelled.
 */
DOCA_EXPERIMENTAL void doca_dpa_dev_verbs_qp_get_wq(doca_dpa_dev_verbs_qp_t qp, uintptr_t* sq_buf,
                                                    uint32_t* sq_num_entries, uintptr_t* rq_buf,
                                                    uint32_t* rq_num_entries,
                                                    uint32_t* rwqe_size_bytes);
/**
 * Refused, as softdpu has no doorbell record: it ends the kernel with the rule hardware.not-
 * modelled.
 */
DOCA_EXPERIMENTAL uint32_t* doca_dpa_dev_verbs_qp_get_dbr_addr(doca_dpa_dev_verbs_qp_t qp);

SOFTDPU_END_C

#endif
