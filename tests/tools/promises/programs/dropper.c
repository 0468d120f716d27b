/* SPDX-License-Identifier: Apache-2.0 */
/* dropper REASON: starts p0 with pipes that drop frames for that reason of `softdpu wire list`.
 * Those that they do not drop go back out. */

#include <doca_ctx.h>
#include <doca_eth_rxq.h>
#include <doca_eth_rxq_cpu_data_path.h>
#include <doca_pe.h>

#include "flow.h"

static const struct doca_flow_fwd back_out = {.type = DOCA_FLOW_FWD_PORT, .port_id = 0};
static struct doca_dev* device;
static struct doca_flow_port* port;

static struct doca_flow_fwd to_pipe(struct doca_flow_pipe* pipe) {
  return (struct doca_flow_fwd){.type = DOCA_FLOW_FWD_PIPE, .next_pipe = pipe};
}

static void no_root_pipe(void) {}

static void no_forward(void) { treat_all(port, (struct treatment){0}); }

static void pipe_destroyed(void) {
  struct doca_flow_pipe* next =
      make_empty_pipe(port, false, (struct treatment){.forward = back_out});
  treat_all(port, (struct treatment){.forward = to_pipe(next)});
  doca_flow_pipe_destroy(next);
}

static void loop(void) {
  struct doca_flow_pipe* next =
      make_empty_pipe(port, false, (struct treatment){.forward.type = DOCA_FLOW_FWD_CHANGEABLE});
  const struct doca_flow_fwd again = to_pipe(next);
  match_all(port, next, &again);
  treat_all(port, (struct treatment){.forward = again});
}

/* Passes 3 frames, and never refills. */
static void meter(void) {
  const struct doca_flow_monitor monitor = {
      .meter_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED,
      .non_shared_meter = {.limit_type = DOCA_FLOW_METER_LIMIT_TYPE_PACKETS, .cbs = 3}};
  treat_all(port, (struct treatment){.monitor = monitor, .forward = back_out});
}

static void no_such_port(void) {
  struct doca_flow_port* other =
      start_port(1, device_with("p1"), NULL, DOCA_FLOW_PORT_OPERATION_STATE_ACTIVE);
  CHECK(doca_flow_port_pair(port, other));
  treat_all(port, (struct treatment){.forward = {.type = DOCA_FLOW_FWD_PORT, .port_id = 1}});
  CHECK(doca_flow_port_stop(other));
}

static void not_tunnelled(void) {
  const struct doca_flow_actions decap = {.decap_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED,
                                          .decap_cfg.is_l2 = true};
  treat_all(port, (struct treatment){.actions = decap, .forward = back_out});
}

/* The SA has 2 numbers left. */
static void sequence_exhausted(void) {
  uint32_t key[4] = {1, 2, 3, 4};
  struct doca_flow_shared_resource_cfg sa = {
      .ipsec_sa_cfg = {.key_cfg = {DOCA_FLOW_CRYPTO_KEY_128, key},
                       .icv_len = DOCA_FLOW_CRYPTO_ICV_LENGTH_16,
                       .sn_initial = UINT32_MAX - 1}};
  CHECK(doca_flow_shared_resource_set_cfg(DOCA_FLOW_SHARED_RESOURCE_IPSEC_SA, 0, &sa));
  const struct doca_flow_actions encrypt = {
      .has_crypto_encap = true,
      .crypto_encap = {.action_type = DOCA_FLOW_CRYPTO_REFORMAT_ENCAP,
                       .net_type = DOCA_FLOW_CRYPTO_HEADER_ESP_OVER_IPV4,
                       .icv_size = 16,
                       .data_size = 16,
                       .encap_data = {0, 0, 0x10, 0}},
      .crypto = {.action_type = DOCA_FLOW_CRYPTO_ACTION_ENCRYPT,
                 .resource_type = DOCA_FLOW_CRYPTO_RESOURCE_IPSEC_SA,
                 .ipsec_sa.sn_en = true}};
  treat_all(port, (struct treatment){.actions = encrypt, .forward = back_out});
}

static void on_frame(struct doca_eth_rxq_task_recv* task, union doca_data own,
                     union doca_data shared) {
  (void)task, (void)own, (void)shared;
  abort(); /* no task is submitted */
}

static void no_buffer(void) {
  struct doca_pe* engine;
  struct doca_eth_rxq* queue;
  uint16_t id = 0;
  CHECK(doca_pe_create(&engine));
  CHECK(doca_eth_rxq_create(device, 16, 1600, &queue));
  CHECK(doca_eth_rxq_set_type(queue, DOCA_ETH_RXQ_TYPE_REGULAR));
  CHECK(doca_eth_rxq_task_recv_set_conf(queue, on_frame, on_frame, 16));
  CHECK(doca_pe_connect_ctx(engine, doca_eth_rxq_as_doca_ctx(queue)));
  CHECK(doca_ctx_start(doca_eth_rxq_as_doca_ctx(queue)));
  CHECK(doca_eth_rxq_apply_queue_id(queue, id));
  treat_all(port, (struct treatment){.forward = to_queue(&id)});
}

static const struct {
  const char* name;
  void (*set_up)(void);
} reasons[] = {
    {"no-root-pipe", no_root_pipe},
    {"no-forward", no_forward},
    {"pipe-destroyed", pipe_destroyed},
    {"loop", loop},
    {"meter", meter},
    {"no-such-port", no_such_port},
    {"not-tunnelled", not_tunnelled},
    {"sequence-exhausted", sequence_exhausted},
    {"no-buffer", no_buffer},
};

int main(int argc, char** argv) {
  for (size_t i = 0; argc == 2 && i < sizeof reasons / sizeof *reasons; ++i) {
    if (strcmp(argv[1], reasons[i].name) != 0) continue;
    device = device_with("p0");
    start_flow("vnf,hws");
    port = start_port(0, device, NULL, DOCA_FLOW_PORT_OPERATION_STATE_ACTIVE);
    reasons[i].set_up();
    rest("dropping");
  }
  return EXIT_FAILURE;
}
