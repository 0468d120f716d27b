/* SPDX-License-Identifier: Apache-2.0 */
/* A switch of p0 and its representors, which gives every frame to the kernel. */

#include "flow.h"

int main(void) {
  const enum doca_flow_port_operation_state active = DOCA_FLOW_PORT_OPERATION_STATE_ACTIVE;
  struct doca_dev* device = device_with("p0");
  struct doca_devinfo_rep** all;
  uint32_t count;
  start_flow("switch,hws");
  struct doca_flow_port* uplink = start_port(0, device, NULL, active);
  CHECK(doca_devinfo_rep_create_list(device, DOCA_DEVINFO_REP_FILTER_NET, &all, &count));
  for (uint32_t i = 0; i < count; ++i) {
    struct doca_dev_rep* representor;
    CHECK(doca_dev_rep_open(all[i], &representor));
    start_port(1 + i, NULL, representor, active);
  }
  treat_all(doca_flow_port_switch_get(uplink), (struct treatment){.forward = to_kernel()});
  rest("switching");
}
