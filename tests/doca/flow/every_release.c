/* SPDX-License-Identifier: Apache-2.0 */
/* A Flow program with the conditionals that a user's compatibility header has. It prints what each
 * release does with some frames: see releases_test.cpp. */

#include <doca_dev.h>
#include <doca_flow_ct.h>
#include <doca_version.h>
#include <softdpu/port.h>
#include <string.h>

#define MUST(call) ((call) == DOCA_SUCCESS ? (void)0 : (printf("failed: %s\n", #call), exit(1)))

#if DOCA_VERSION_MINOR < 3
#define doca_flow_pipe_basic_add_entry doca_flow_pipe_add_entry
#define doca_flow_pipe_basic_update_entry doca_flow_pipe_update_entry
#define DOCA_FLOW_ENTRY_FLAGS_WAIT_FOR_BATCH DOCA_FLOW_WAIT_FOR_BATCH
#endif

#if DOCA_VERSION_MINOR < 2
#define WITH_TEMPLATE(index, actions) ((actions).action_idx = (index), &(actions))
#else
#define WITH_TEMPLATE(index, actions) (index), &(actions)
#endif

static struct doca_flow_port* port;
static struct softdpu_port *near_end, *far_end;
static struct softdpu_port_queue* queues[2];

static void start(void) {
  struct doca_devinfo** devices;
  struct doca_devinfo_rep** representors;
  struct doca_dev *manager, *device;
  struct doca_dev_rep* representor = NULL;
  uint32_t count;
  MUST(doca_devinfo_create_list(&devices, &count));
  MUST(doca_dev_open(devices[0], &manager));
  MUST(doca_dev_open(devices[2], &device));
  MUST(doca_devinfo_rep_create_list(manager, DOCA_DEVINFO_REP_FILTER_NET, &representors, &count));
  while (count-- > 0) {
    char name[DOCA_DEVINFO_IFACE_NAME_SIZE];
    MUST(doca_devinfo_rep_get_iface_name(representors[count], name, sizeof name));
    if (strcmp(name, "pf0sf2") == 0) MUST(doca_dev_rep_open(representors[count], &representor));
  }
  MUST(softdpu_port_open(NULL, representor, &far_end));
  MUST(softdpu_port_open(device, NULL, &near_end));
  MUST(softdpu_port_set_dpdk_id(near_end, 0));
  for (uint16_t id = 0; id < 2; ++id)
    MUST(softdpu_port_queue_create(near_end, id, 64, 64, &queues[id]));

  struct doca_flow_cfg* cfg;
  uint16_t second_queue = 1;
  MUST(doca_flow_cfg_create(&cfg));
  MUST(doca_flow_cfg_set_pipe_queues(cfg, 1));
  MUST(doca_flow_cfg_set_mode_args(cfg, "vnf"));
  MUST(doca_flow_cfg_set_default_rss(
      cfg, &(struct doca_flow_resource_rss_cfg){.queues_array = &second_queue, .nr_queues = 1}));
  for (int type = 0; type <= DOCA_FLOW_SHARED_RESOURCE_IPSEC_SA; ++type)
    MUST(doca_flow_cfg_set_nr_shared_resource(cfg, 2, (enum doca_flow_shared_resource_type)type));
  MUST(doca_flow_init(cfg));

  struct doca_flow_ct_cfg* ct_cfg;
  MUST(doca_flow_ct_cfg_create(&ct_cfg));
  MUST(doca_flow_ct_cfg_set_direction(ct_cfg, false, false, NULL, NULL));
  MUST(doca_flow_ct_init(ct_cfg));

  struct doca_flow_port_cfg* port_cfg;
  MUST(doca_flow_port_cfg_create(&port_cfg));
  MUST(doca_flow_port_cfg_set_port_id(port_cfg, 0));
  MUST(doca_flow_port_cfg_set_dev(port_cfg, NULL));
  MUST(doca_flow_port_start(port_cfg, &port));
}

static struct doca_flow_fwd to_queue(uint16_t* number) {
  return (struct doca_flow_fwd){.type = DOCA_FLOW_FWD_RSS,
                                .rss = {.queues_array = number, .nr_queues = 1}};
}

/* Its two templates set `pkt_meta` to 10 and to 20. */
static struct doca_flow_pipe* make_pipe(enum doca_flow_pipe_type type,
                                        const struct doca_flow_monitor* monitor) {
  struct doca_flow_actions first = {.meta.pkt_meta = DOCA_HTOBE32(10)},
                           second = {.meta.pkt_meta = DOCA_HTOBE32(20)};
  struct doca_flow_pipe_cfg* cfg;
  struct doca_flow_pipe* pipe;
  uint16_t first_queue = 0;
  const struct doca_flow_fwd fwd = to_queue(&first_queue);
  MUST(doca_flow_pipe_cfg_create(&cfg, port));
  MUST(doca_flow_pipe_cfg_set_type(cfg, type));
  MUST(doca_flow_pipe_cfg_set_is_root(cfg, type == DOCA_FLOW_PIPE_CONTROL));
  MUST(doca_flow_pipe_cfg_set_nr_entries(cfg, type == DOCA_FLOW_PIPE_HASH ? 1 : 16));
  if (type == DOCA_FLOW_PIPE_LPM)
    MUST(doca_flow_pipe_cfg_set_match(
        cfg,
        &(struct doca_flow_match){
            .outer = {.l3_type = DOCA_FLOW_L3_TYPE_IP4, .ip4.dst_ip = UINT32_MAX}},
        NULL));
  MUST(doca_flow_pipe_cfg_set_actions(cfg, (struct doca_flow_actions*[]){&first, &second}, NULL,
                                      NULL, 2));
  MUST(doca_flow_pipe_cfg_set_monitor(cfg, monitor));
  MUST(doca_flow_pipe_create(cfg, type == DOCA_FLOW_PIPE_CONTROL ? NULL : &fwd, NULL, &pipe));
  return pipe;
}

/* Frames of this Ethernet type go by `fwd`. */
static void route(struct doca_flow_pipe* root, uint8_t type, uint32_t priority,
                  struct doca_flow_fwd fwd) {
  const struct doca_flow_match match = {.outer.eth.type = DOCA_HTOBE16(0x8800 + type)};
#if DOCA_VERSION_MINOR < 3
  MUST(doca_flow_pipe_control_add_entry(0, priority, root, &match, NULL, NULL, NULL, NULL, NULL,
                                        NULL, &fwd, NULL, NULL));
#else
  MUST(doca_flow_pipe_control_add_entry(0, root, &match, NULL, NULL, NULL, NULL, NULL, NULL,
                                        priority, &fwd, NULL, NULL));
#endif
}

static void route_to_pipe(struct doca_flow_pipe* root, uint8_t type, struct doca_flow_pipe* pipe) {
  route(root, type, 2, (struct doca_flow_fwd){.type = DOCA_FLOW_FWD_DROP});
  route(root, type, 1, (struct doca_flow_fwd){.type = DOCA_FLOW_FWD_PIPE, .next_pipe = pipe});
}

/* Prints the queue and metadata of each frame that comes of one. A frame of type 0 marks the end.
 */
static void show(const char* title, uint8_t type) {
  const uint8_t bytes[2][60] = {{[12] = 0x88, type}, {[12] = 0x88, 0}};
  struct softdpu_frame frames[2] = {{.data = bytes[0], .length = 60},
                                    {.data = bytes[1], .length = 60}};
  for (uint32_t sent = 0; sent < 2;) sent += softdpu_port_send(far_end, &frames[sent], 2 - sent);
  printf("%s:", title);
  for (bool is_over = false; !is_over;) {
    if (softdpu_port_queue_receive(queues[0], frames, 1) == 0) continue;
    is_over = ((const uint8_t*)frames[0].data)[13] == 0;
    if (!is_over) printf(" 0/%u", frames[0].metadata);
  }
  while (softdpu_port_queue_receive(queues[1], frames, 1) != 0) printf(" 1/%u", frames[0].metadata);
  printf("\n");
}

int main(void) {
  printf("%s %s\n", doca_version(), doca_version_runtime());
  start();
  struct doca_flow_pipe* const root = make_pipe(DOCA_FLOW_PIPE_CONTROL, NULL);
  uint16_t numbers[] = {0, 1};
  route(root, 0, 0, to_queue(&numbers[0]));
  struct doca_flow_actions actions = {0};
  struct doca_flow_pipe_entry* entry;
  const struct doca_flow_match any = {0};

  struct doca_flow_pipe* pipe = make_pipe(DOCA_FLOW_PIPE_BASIC, NULL);
  route_to_pipe(root, 1, pipe);
  MUST(doca_flow_pipe_basic_add_entry(0, pipe, NULL, WITH_TEMPLATE(1, actions), NULL, NULL,
                                      DOCA_FLOW_ENTRY_FLAGS_WAIT_FOR_BATCH, NULL, &entry));
  show("waiting", 1);
  MUST(doca_flow_entries_process(port, 0, 0, 0));
  show("basic", 1);
  MUST(doca_flow_pipe_basic_update_entry(0, pipe, WITH_TEMPLATE(0, actions), NULL, NULL, 0, entry));
  show("updated", 1);

  route_to_pipe(root, 2, pipe = make_pipe(DOCA_FLOW_PIPE_LPM, NULL));
  MUST(doca_flow_pipe_lpm_add_entry(0, pipe, &any, &any, WITH_TEMPLATE(1, actions), NULL, NULL, 0,
                                    NULL, NULL));
  show("LPM", 2);

  route_to_pipe(root, 3, pipe = make_pipe(DOCA_FLOW_PIPE_HASH, NULL));
  MUST(doca_flow_pipe_hash_add_entry(0, pipe, 0, WITH_TEMPLATE(1, actions), NULL, NULL, 0, NULL,
                                     NULL));
  show("hash", 3);

  route_to_pipe(root, 4, pipe = make_pipe(DOCA_FLOW_PIPE_ACL, NULL));
#if DOCA_VERSION_MINOR < 2
  MUST(doca_flow_pipe_acl_add_entry(0, pipe, &any, &any, 1, NULL, 0, NULL, NULL));
#else
  MUST(doca_flow_pipe_acl_add_entry(0, pipe, &any, &any, 0, NULL, 1, NULL, 0, NULL, NULL));
#endif
  show("ACL", 4);

  pipe = make_pipe(DOCA_FLOW_PIPE_CT, NULL);
  if (DOCA_VERSION_MINOR < 3) pipe = NULL;
  struct doca_flow_ct_match tuple = {.ipv4.next_proto = 17}, read = {0};
  struct doca_flow_ct_actions marking = {.resource_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED};
  MUST(doca_flow_ct_entry_prepare(1, pipe, DOCA_FLOW_CT_ENTRY_FLAGS_ALLOC_ON_MISS, &tuple, 0, NULL,
                                  0, &entry, NULL));
  MUST(doca_flow_ct_add_entry(1, pipe, DOCA_FLOW_CT_ENTRY_FLAGS_DIR_ORIGIN, &tuple, NULL, &marking,
                              NULL, 0, 0, 0, NULL, entry));
#if DOCA_VERSION_MINOR < 2
  MUST(doca_flow_ct_get_entry(1, pipe, 0, entry, &read, NULL, NULL));
#else
  MUST(doca_flow_ct_get_entry(1, pipe, 0, entry, &read, NULL, NULL, NULL, NULL));
#endif
  printf("CT: %d, in %d bytes\n", read.ipv4.next_proto, (int)sizeof marking);

  uint32_t key[4] = {1};
  struct doca_flow_shared_resource_cfg resource = {
      .ipsec_sa_cfg = {.key_cfg.key = key, .sn_initial = 5}};
  struct doca_flow_resource_query query;
  MUST(doca_flow_shared_resource_set_cfg(DOCA_FLOW_SHARED_RESOURCE_IPSEC_SA, 1, &resource));
  MUST(doca_flow_crypto_ipsec_update_sn(1, 6));
  MUST(doca_flow_shared_resources_query(DOCA_FLOW_SHARED_RESOURCE_IPSEC_SA, (uint32_t[]){1}, &query,
                                        1));
  printf("SA: %d\n", (int)query.ipsec_sa.current_sn);

#if DOCA_VERSION_MINOR < 2
  struct doca_flow_mirror_target target = {.fwd = to_queue(&numbers[1])};
  resource.mirror_cfg = (struct doca_flow_resource_mirror_cfg){.nr_targets = 1, .target = &target};
  MUST(doca_flow_shared_resource_set_cfg(DOCA_FLOW_SHARED_RESOURCE_MIRROR, 1, &resource));
  route_to_pipe(
      root, 5,
      pipe = make_pipe(DOCA_FLOW_PIPE_BASIC, &(struct doca_flow_monitor){.shared_mirror_id = 1}));
  MUST(doca_flow_pipe_add_entry(0, pipe, NULL, NULL, NULL, NULL, 0, NULL, NULL));
  show("mirror", 5);
#endif
  MUST(doca_flow_entries_process(port, 0, 0, 0));
  doca_flow_destroy();
  return 0;
}
