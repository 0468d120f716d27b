/* SPDX-License-Identifier: Apache-2.0 */
/* sorter INTERFACE STATE ENTRIES: has one Flow pipe, whose Nth entry matches 10.0.0.N, and a
 * receive queue that it never reads. ports.py names what each entry does. */

#include <arpa/inet.h>
#include <unistd.h>

#include <doca_flow.h>
#include <softdpu/port.h>

#include "common.h"

enum { QUEUE_DEPTH = 4, LONGEST_QUEUED = 128 };

static enum doca_flow_port_operation_state state_named(const char* name) {
  if (strcmp(name, "ready-to-swap") == 0)
    return DOCA_FLOW_PORT_OPERATION_STATE_ACTIVE_READY_TO_SWAP;
  if (strcmp(name, "standby") == 0) return DOCA_FLOW_PORT_OPERATION_STATE_STANDBY;
  if (strcmp(name, "unconnected") == 0) return DOCA_FLOW_PORT_OPERATION_STATE_UNCONNECTED;
  return DOCA_FLOW_PORT_OPERATION_STATE_ACTIVE;
}

static struct doca_flow_port* start_port(struct doca_dev* device, const char* state) {
  struct doca_flow_cfg* flow;
  struct doca_flow_port_cfg* wanted;
  struct doca_flow_port* port;
  CHECK(doca_flow_cfg_create(&flow));
  CHECK(doca_flow_cfg_set_mode_args(flow, "vnf,hws"));
  CHECK(doca_flow_cfg_set_pipe_queues(flow, 2));
  CHECK(doca_flow_init(flow));
  CHECK(doca_flow_port_cfg_create(&wanted));
  CHECK(doca_flow_port_cfg_set_dev(wanted, device));
  CHECK(doca_flow_port_cfg_set_port_id(wanted, 0));
  CHECK(doca_flow_port_cfg_set_operation_state(wanted, state_named(state)));
  CHECK(doca_flow_port_start(wanted, &port));
  return port;
}

static struct doca_flow_fwd to_queue(uint16_t* id) {
  return (struct doca_flow_fwd){.type = DOCA_FLOW_FWD_RSS,
                                .rss_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED,
                                .rss = {.queues_array = id, .nr_queues = 1}};
}

static void make_pipe(struct doca_flow_port* port, uint32_t entries) {
  struct doca_flow_target* kernel;
  CHECK(doca_flow_get_target(DOCA_FLOW_TARGET_KERNEL, &kernel));
  uint16_t present = 0, absent = 1;
  const struct doca_flow_fwd fates[] = {to_queue(&present),
                                        {.type = DOCA_FLOW_FWD_PORT, .port_id = 0},
                                        {.type = DOCA_FLOW_FWD_TARGET, .target = kernel},
                                        to_queue(&absent)};
  const struct doca_flow_fwd drop = {.type = DOCA_FLOW_FWD_DROP};
  const struct doca_flow_fwd by_entry = {.type = DOCA_FLOW_FWD_CHANGEABLE};

  struct doca_flow_match match = {
      .outer = {.l3_type = DOCA_FLOW_L3_TYPE_IP4, .ip4 = {.dst_ip = UINT32_MAX}}};
  struct doca_flow_pipe_cfg* wanted;
  struct doca_flow_pipe* pipe;
  CHECK(doca_flow_pipe_cfg_create(&wanted, port));
  CHECK(doca_flow_pipe_cfg_set_name(wanted, "SORT"));
  CHECK(doca_flow_pipe_cfg_set_is_root(wanted, true));
  CHECK(doca_flow_pipe_cfg_set_match(wanted, &match, NULL));
  CHECK(doca_flow_pipe_create(wanted, &by_entry, NULL, &pipe));
  for (uint32_t i = 0; i < entries; ++i) {
    match.outer.ip4.dst_ip = htonl(0x0a000001 + i);
    CHECK(doca_flow_pipe_basic_add_entry(0, pipe, &match, 0, NULL, NULL,
                                         i < sizeof fates / sizeof *fates ? &fates[i] : &drop,
                                         DOCA_FLOW_ENTRY_FLAGS_NO_WAIT, NULL, NULL));
    CHECK(doca_flow_entries_process(port, 0, 10000, 1));
  }
}

int main(int argc, char** argv) {
  if (argc != 4) return EXIT_FAILURE;
  struct doca_dev* device = device_with(argv[1]);
  struct softdpu_port* port;
  struct softdpu_port_queue* queue;
  CHECK(softdpu_port_open(device, NULL, &port));
  CHECK(softdpu_port_queue_create(port, 0, QUEUE_DEPTH, LONGEST_QUEUED, &queue));
  make_pipe(start_port(device, argv[2]), atoi(argv[3]));
  puts("sorting");
  fflush(stdout);
  for (;;) pause();
}
