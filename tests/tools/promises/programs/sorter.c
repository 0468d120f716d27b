/* SPDX-License-Identifier: Apache-2.0 */
/* sorter INTERFACE STATE ENTRIES: has one Flow pipe, whose Nth entry matches 10.0.0.N, and a
 * receive queue that it never reads. ports.py names what each entry does. */

#include <arpa/inet.h>

#include <softdpu/port.h>

#include "flow.h"

enum { QUEUE_DEPTH = 4, LONGEST_QUEUED = 128 };

static enum doca_flow_port_operation_state state_named(const char* name) {
  if (strcmp(name, "ready-to-swap") == 0)
    return DOCA_FLOW_PORT_OPERATION_STATE_ACTIVE_READY_TO_SWAP;
  if (strcmp(name, "standby") == 0) return DOCA_FLOW_PORT_OPERATION_STATE_STANDBY;
  if (strcmp(name, "unconnected") == 0) return DOCA_FLOW_PORT_OPERATION_STATE_UNCONNECTED;
  return DOCA_FLOW_PORT_OPERATION_STATE_ACTIVE;
}

static void make_pipe(struct doca_flow_port* port, uint32_t entries) {
  uint16_t present = 0, absent = 1;
  const struct doca_flow_fwd fates[] = {to_queue(&present),
                                        {.type = DOCA_FLOW_FWD_PORT, .port_id = 0},
                                        to_kernel(),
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
  start_flow("vnf,hws");
  make_pipe(start_port(0, device, NULL, state_named(argv[2])), atoi(argv[3]));
  rest("sorting");
}
