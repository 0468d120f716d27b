/* SPDX-License-Identifier: Apache-2.0 */
/* connections COUNT OWN PEER: makes COUNT RC queue pairs, and describes them in the file OWN. At
 * the first line of its input, it connects them to those in the file PEER. At the second, it
 * exchanges a message on each. */

#include <stdlib.h>
#include <unistd.h>

#include "verbs.h"

enum { MOST = 16383 };

static struct description {
  union ibv_gid gid;
  uint32_t numbers[MOST];
} own, peer;
static struct ibv_qp* pairs[MOST];
static uint32_t inbox[MOST];
static struct ibv_cq* completions;

static void make_pairs(int count) {
  struct ibv_device** devices = ibv_get_device_list(NULL);
  REQUIRE(devices && *devices);
  struct ibv_context* device = ibv_open_device(*devices);
  REQUIRE(device && ibv_query_gid(device, 1, 1, &own.gid) == 0);
  struct ibv_pd* domain = ibv_alloc_pd(device);
  struct ibv_mr* region = ibv_reg_mr(domain, inbox, sizeof inbox, IBV_ACCESS_LOCAL_WRITE);
  completions = ibv_create_cq(device, 2 * MOST, NULL, NULL, 0);
  REQUIRE(region && completions);
  for (int i = 0; i < count; ++i) {
    struct ibv_qp_init_attr shape = {.send_cq = completions,
                                     .recv_cq = completions,
                                     .cap = {1, 1, 1, 1, sizeof *inbox},
                                     .qp_type = IBV_QPT_RC};
    REQUIRE((pairs[i] = ibv_create_qp(domain, &shape)));
    own.numbers[i] = pairs[i]->qp_num;
    struct ibv_qp_attr state = {.qp_state = IBV_QPS_INIT, .port_num = 1};
    REQUIRE(ibv_modify_qp(pairs[i], &state,
                          IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS) ==
            0);
    struct ibv_sge room = {(uintptr_t)&inbox[i], sizeof *inbox, region->lkey};
    struct ibv_recv_wr receive = {.wr_id = i, .sg_list = &room, .num_sge = 1}, *refused;
    REQUIRE(ibv_post_recv(pairs[i], &receive, &refused) == 0);
  }
}

static void connect_pair(int i) {
  struct ibv_qp_attr state = {
      .qp_state = IBV_QPS_RTR,
      .path_mtu = IBV_MTU_1024,
      .dest_qp_num = peer.numbers[i],
      .ah_attr = {.grh = {.dgid = peer.gid, .sgid_index = 1, .hop_limit = 1},
                  .is_global = 1,
                  .port_num = 1},
      .timeout = 14,
      .retry_cnt = 7,
      .rnr_retry = 7};
  REQUIRE(ibv_modify_qp(pairs[i], &state,
                        IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
                            IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER) == 0);
  state.qp_state = IBV_QPS_RTS;
  REQUIRE(ibv_modify_qp(pairs[i], &state,
                        IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                            IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC) == 0);
}

static void send_number(int i) {
  struct ibv_sge number = {(uintptr_t)&own.numbers[i], sizeof *inbox, 0};
  struct ibv_send_wr send = {.sg_list = &number,
                             .num_sge = 1,
                             .opcode = IBV_WR_SEND,
                             .send_flags = IBV_SEND_INLINE | IBV_SEND_SIGNALED},
                     *refused;
  REQUIRE(ibv_post_send(pairs[i], &send, &refused) == 0);
}

/* Gives how many messages were received. */
static int await_completions(int count) {
  int received = 0;
  while (count != 0) {
    struct ibv_wc done;
    if (ibv_poll_cq(completions, 1, &done) != 1) {
      usleep(20000);
      continue;
    }
    --count;
    if (done.status != IBV_WC_SUCCESS || done.opcode != IBV_WC_RECV) continue;
    REQUIRE(inbox[done.wr_id] == peer.numbers[done.wr_id]);
    ++received;
  }
  return received;
}

int main(int argc, char** argv) {
  REQUIRE(argc == 4);
  setlinebuf(stdout);
  const int count = atoi(argv[1]);
  make_pairs(count);
  FILE* file = fopen(argv[2], "w");
  REQUIRE(file && fwrite(&own, sizeof own, 1, file) == 1 && fclose(file) == 0);
  puts("made");

  char line[8];
  REQUIRE(fgets(line, sizeof line, stdin));
  REQUIRE((file = fopen(argv[3], "r")) && fread(&peer, sizeof peer, 1, file) == 1);
  for (int i = 0; i < count; ++i) connect_pair(i);
  puts("connected");

  REQUIRE(fgets(line, sizeof line, stdin));
  for (int i = 0; i < count; ++i) send_number(i);
  printf("%d received\n", await_completions(2 * count));
  pause();
}
