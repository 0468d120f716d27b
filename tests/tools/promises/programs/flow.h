/* SPDX-License-Identifier: Apache-2.0 */
#pragma once

#include <doca_flow.h>

#include "common.h"

static inline void start_flow(const char* mode) {
  struct doca_flow_cfg* flow;
  CHECK(doca_flow_cfg_create(&flow));
  CHECK(doca_flow_cfg_set_mode_args(flow, mode));
  CHECK(doca_flow_cfg_set_pipe_queues(flow, 2));
  CHECK(doca_flow_cfg_set_nr_meters(flow, 1));
  CHECK(doca_flow_cfg_set_nr_shared_resource(flow, 1, DOCA_FLOW_SHARED_RESOURCE_IPSEC_SA));
  CHECK(doca_flow_init(flow));
}

/* Takes a device or a representor. */
static inline struct doca_flow_port* start_port(uint16_t id, struct doca_dev* device,
                                                struct doca_dev_rep* representor,
                                                enum doca_flow_port_operation_state state) {
  struct doca_flow_port_cfg* wanted;
  struct doca_flow_port* port;
  CHECK(doca_flow_port_cfg_create(&wanted));
  if (device) CHECK(doca_flow_port_cfg_set_dev(wanted, device));
  if (representor) CHECK(doca_flow_port_cfg_set_dev_rep(wanted, representor));
  CHECK(doca_flow_port_cfg_set_port_id(wanted, id));
  CHECK(doca_flow_port_cfg_set_operation_state(wanted, state));
  CHECK(doca_flow_port_start(wanted, &port));
  return port;
}

static inline struct doca_flow_fwd to_queue(uint16_t* id) {
  return (struct doca_flow_fwd){.type = DOCA_FLOW_FWD_RSS,
                                .rss_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED,
                                .rss = {.queues_array = id, .nr_queues = 1}};
}

static inline struct doca_flow_fwd to_kernel(void) {
  struct doca_flow_fwd forward = {.type = DOCA_FLOW_FWD_TARGET};
  CHECK(doca_flow_get_target(DOCA_FLOW_TARGET_KERNEL, &forward.target));
  return forward;
}

/* What an entry that matches every frame does. */
struct treatment {
  struct doca_flow_monitor monitor;
  struct doca_flow_actions actions;
  struct doca_flow_fwd forward;
};

static inline struct doca_flow_pipe* make_empty_pipe(struct doca_flow_port* port, bool is_root,
                                                     struct treatment treatment) {
  struct doca_flow_pipe_cfg* wanted;
  struct doca_flow_pipe* pipe;
  struct doca_flow_actions* templates[] = {&treatment.actions};
  CHECK(doca_flow_pipe_cfg_create(&wanted, port));
  CHECK(doca_flow_pipe_cfg_set_is_root(wanted, is_root));
  CHECK(doca_flow_pipe_cfg_set_match(wanted, &(struct doca_flow_match){0}, NULL));
  CHECK(doca_flow_pipe_cfg_set_monitor(wanted, &treatment.monitor));
  CHECK(doca_flow_pipe_cfg_set_actions(wanted, templates, NULL, NULL, 1));
  CHECK(doca_flow_pipe_create(wanted, &treatment.forward, NULL, &pipe));
  return pipe;
}

static inline void match_all(struct doca_flow_port* port, struct doca_flow_pipe* pipe,
                             const struct doca_flow_fwd* forward) {
  CHECK(doca_flow_pipe_basic_add_entry(0, pipe, &(struct doca_flow_match){0}, 0, NULL, NULL,
                                       forward, DOCA_FLOW_ENTRY_FLAGS_NO_WAIT, NULL, NULL));
  CHECK(doca_flow_entries_process(port, 0, 10000, 1));
}

static inline void treat_all(struct doca_flow_port* port, struct treatment treatment) {
  match_all(port, make_empty_pipe(port, true, treatment), NULL);
}
