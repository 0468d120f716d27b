/* SPDX-License-Identifier: Apache-2.0 */
/* silent_host [NQN]: opens an admin queue. With an NQN it sends a Connect that asks for no
 * keep-alive. Then it sends nothing more. */

#include <unistd.h>

#include "nvmf.h"

static void send_connect(struct rdma_cm_id* id, const char* nqn) {
  static struct {
    struct nvmf_connect_data data;
    struct response response;
  } memory = {.data = {.cntlid = 0xffff, .hostnqn = "nqn.2025-01.com.example:silent"}};
  snprintf(memory.data.subsysnqn, sizeof memory.data.subsysnqn, "%s", nqn);
  struct ibv_mr* region = share(id, &memory, sizeof memory);
  struct command connect = {.opcode = nvme_admin_fabrics,
                            .flags = KEYED_SGL,
                            .nsid = nvme_fabrics_type_connect,
                            .address = (uintptr_t)&memory.data,
                            .length = sizeof memory.data,
                            .key = region->rkey,
                            .sgl_type = KEYED_SGL,
                            .cdw11 = 31};
  struct ibv_wc received;
  REQUIRE(rdma_post_recv(id, NULL, &memory.response, sizeof memory.response, region) == 0);
  REQUIRE(rdma_post_send(id, NULL, &connect, sizeof connect, NULL, IBV_SEND_INLINE) == 0);
  REQUIRE(rdma_get_recv_comp(id, &received) == 1 && received.status == IBV_WC_SUCCESS);
  REQUIRE(memory.response.status == NVME_SC_SUCCESS);
}

int main(int argc, char** argv) {
  struct rdma_cm_id* id = make_endpoint(0);
  const uint16_t admin_queue[16] = {0, 0, 32, 31}; /* the format, its id, and its two sizes */
  REQUIRE(rdma_connect(id, &(struct rdma_conn_param){.private_data = admin_queue,
                                                     .private_data_len = sizeof admin_queue,
                                                     .responder_resources = 1,
                                                     .rnr_retry_count = 7}) == 0);
  if (argc == 2) send_connect(id, argv[1]);
  puts("silent");
  fflush(stdout);
  for (;;) pause();
}
