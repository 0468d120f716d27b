/* SPDX-License-Identifier: Apache-2.0 */
/* NVMe over RDMA on plain verbs, for programs that play the other party. */
#pragma once

#include <nvme/types.h>
#include <rdma/rdma_verbs.h>
#include <stdlib.h>
#include <string.h>

#include "verbs.h"

enum { DEPTH = 128, KEYED_SGL = 0x40 };

struct command {
  uint8_t opcode, flags;
  uint16_t id;
  uint32_t nsid; /* in a Fabrics command, its type */
  uint64_t unused[2];
  uint64_t address;
  uint64_t length : 24, key : 32, sgl_type : 8;
  uint32_t cdw10, cdw11, cdw12, more[3];
};

struct response {
  uint64_t result;
  uint16_t head, queue, id, phase : 1, status : 15;
};

/* Gives a listener or a caller, for 127.0.0.1:4420. */
static inline struct rdma_cm_id* make_endpoint(int flags) {
  struct rdma_addrinfo hints = {.ai_flags = flags, .ai_port_space = RDMA_PS_TCP}, *address;
  struct ibv_qp_init_attr shape = {.cap = {DEPTH, DEPTH, 1, 1, sizeof(struct command)},
                                   .sq_sig_all = 1};
  struct rdma_cm_id* id;
  REQUIRE(rdma_getaddrinfo("127.0.0.1", "4420", &hints, &address) == 0);
  REQUIRE(rdma_create_ep(&id, address, NULL, &shape) == 0);
  return id;
}

/* All of it is open to the peer. */
static inline struct ibv_mr* share(struct rdma_cm_id* id, void* memory, size_t size) {
  struct ibv_mr* region =
      ibv_reg_mr(id->pd, memory, size,
                 IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE);
  REQUIRE(region);
  return region;
}
