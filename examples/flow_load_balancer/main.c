/* SPDX-License-Identifier: Apache-2.0 */
/* Spreads the clients of one address over two servers, with DOCA Flow. Clients are on p0, and
 * servers on p1. Once the pipes are made the program only sleeps: the card does the work.
 *
 *   p0 -> SERVICE -> CHOOSE (sets the destination) -> p1      and a miss: PASS -> p1
 *   p1 -> REPLIES (sets the source) -> p0                     and a miss: PASS -> p0
 */

#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <doca_dev.h>
#include <doca_flow.h>

enum { CLIENT_PORT, SERVER_PORT, PORT_COUNT };
enum { SERVER_COUNT = 2 };

static const char* const interfaces[PORT_COUNT] = {"p0", "p1"};
static const char* const service = "10.0.0.100";
static const char* const servers[SERVER_COUNT] = {"10.0.0.11", "10.0.0.12"};

#define CHECK(call) check(call, #call)

static void check(doca_error_t result, const char* call) {
  if (result == DOCA_SUCCESS) return;
  fprintf(stderr, "%s: %s\n", call, doca_error_get_descr(result));
  exit(EXIT_FAILURE);
}

static void on_entry(struct doca_flow_pipe_entry* entry, uint16_t queue,
                     enum doca_flow_entry_status status, enum doca_flow_entry_op op,
                     void* context) {
  (void)entry, (void)queue, (void)op, (void)context;
  check(status == DOCA_FLOW_ENTRY_STATUS_SUCCESS ? DOCA_SUCCESS : DOCA_ERROR_BAD_STATE, "an entry");
}

static struct doca_dev* open_device(const char* interface) {
  struct doca_devinfo** list;
  uint32_t count;
  struct doca_dev* device = NULL;
  CHECK(doca_devinfo_create_list(&list, &count));
  for (uint32_t i = 0; i < count && !device; ++i) {
    char name[DOCA_DEVINFO_IFACE_NAME_SIZE];
    CHECK(doca_devinfo_get_iface_name(list[i], name, sizeof name));
    if (strcmp(name, interface) == 0) CHECK(doca_dev_open(list[i], &device));
  }
  CHECK(doca_devinfo_destroy_list(list));
  check(device ? DOCA_SUCCESS : DOCA_ERROR_NOT_FOUND, "finding the uplinks, which need --side dpu");
  return device;
}

static void start_flow(void) {
  struct doca_flow_cfg* cfg;
  CHECK(doca_flow_cfg_create(&cfg));
  CHECK(doca_flow_cfg_set_pipe_queues(cfg, 1));
  CHECK(doca_flow_cfg_set_mode_args(cfg, "vnf,hws"));
  CHECK(doca_flow_cfg_set_nr_counters(cfg, SERVER_COUNT));
  CHECK(doca_flow_cfg_set_cb_entry_process(cfg, on_entry));
  CHECK(doca_flow_init(cfg));
  CHECK(doca_flow_cfg_destroy(cfg));
}

static struct doca_flow_port* start_port(uint16_t id, struct doca_dev* device) {
  struct doca_flow_port_cfg* cfg;
  struct doca_flow_port* port;
  CHECK(doca_flow_port_cfg_create(&cfg));
  CHECK(doca_flow_port_cfg_set_port_id(cfg, id));
  CHECK(doca_flow_port_cfg_set_dev(cfg, device));
  CHECK(doca_flow_port_cfg_set_actions_mem_size(cfg, 4096));
  CHECK(doca_flow_port_start(cfg, &port));
  CHECK(doca_flow_port_cfg_destroy(cfg));
  return port;
}

static struct doca_flow_pipe_cfg* begin_pipe(struct doca_flow_port* port, const char* name,
                                             bool is_root) {
  struct doca_flow_pipe_cfg* cfg;
  CHECK(doca_flow_pipe_cfg_create(&cfg, port));
  CHECK(doca_flow_pipe_cfg_set_name(cfg, name));
  CHECK(doca_flow_pipe_cfg_set_is_root(cfg, is_root));
  CHECK(doca_flow_pipe_cfg_set_nr_entries(cfg, SERVER_COUNT));
  return cfg;
}

static struct doca_flow_pipe* end_pipe(struct doca_flow_pipe_cfg* cfg, struct doca_flow_fwd hit,
                                       struct doca_flow_pipe* on_miss) {
  const struct doca_flow_fwd miss = {.type = on_miss ? DOCA_FLOW_FWD_PIPE : DOCA_FLOW_FWD_DROP,
                                     .next_pipe = on_miss};
  struct doca_flow_pipe* pipe;
  CHECK(doca_flow_pipe_create(cfg, &hit, &miss, &pipe));
  CHECK(doca_flow_pipe_cfg_destroy(cfg));
  return pipe;
}

static struct doca_flow_fwd to_port(uint16_t id) {
  return (struct doca_flow_fwd){.type = DOCA_FLOW_FWD_PORT, .port_id = id};
}

static struct doca_flow_header_format addresses(doca_be32_t source, doca_be32_t destination) {
  return (struct doca_flow_header_format){.l3_type = DOCA_FLOW_L3_TYPE_IP4,
                                          .ip4 = {.src_ip = source, .dst_ip = destination}};
}

/* A pipe matches nothing until it has an entry, even if it leaves nothing to its entries. */
static void add_entry(struct doca_flow_pipe* pipe, const struct doca_flow_match* match) {
  CHECK(doca_flow_pipe_basic_add_entry(0, pipe, match, 0, NULL, NULL, NULL,
                                       DOCA_FLOW_ENTRY_FLAGS_WAIT_FOR_BATCH, NULL, NULL));
}

/* For all other frames, such as ARP. */
static struct doca_flow_pipe* make_pass_pipe(struct doca_flow_port* port, uint16_t other) {
  struct doca_flow_pipe* pipe = end_pipe(begin_pipe(port, "PASS", false), to_port(other), NULL);
  add_entry(pipe, NULL);
  return pipe;
}

static void steer_clients(struct doca_flow_port* port,
                          struct doca_flow_pipe_entry* chosen[SERVER_COUNT]) {
  /* All ones leaves a field to each entry. In a hash pipe's mask, it picks what is hashed. */
  const struct doca_flow_match by_client = {.outer = addresses(UINT32_MAX, 0)};
  struct doca_flow_actions set_server = {.outer = addresses(0, UINT32_MAX)};
  const struct doca_flow_monitor counted = {.counter_type = DOCA_FLOW_RESOURCE_TYPE_NON_SHARED};
  struct doca_flow_pipe_cfg* cfg = begin_pipe(port, "CHOOSE", false);
  CHECK(doca_flow_pipe_cfg_set_type(cfg, DOCA_FLOW_PIPE_HASH));
  CHECK(doca_flow_pipe_cfg_set_match(cfg, NULL, &by_client));
  CHECK(doca_flow_pipe_cfg_set_actions(cfg, (struct doca_flow_actions*[]){&set_server}, NULL, NULL,
                                       1));
  CHECK(doca_flow_pipe_cfg_set_monitor(cfg, &counted));
  struct doca_flow_pipe* choose = end_pipe(cfg, to_port(SERVER_PORT), NULL);
  for (uint32_t i = 0; i < SERVER_COUNT; ++i) {
    set_server.outer.ip4.dst_ip = inet_addr(servers[i]);
    CHECK(doca_flow_pipe_hash_add_entry(0, choose, i, 0, &set_server, NULL, NULL,
                                        DOCA_FLOW_ENTRY_FLAGS_WAIT_FOR_BATCH, NULL, &chosen[i]));
  }

  const struct doca_flow_match for_service = {.outer = addresses(0, inet_addr(service))};
  cfg = begin_pipe(port, "SERVICE", true);
  CHECK(doca_flow_pipe_cfg_set_match(cfg, &for_service, NULL));
  add_entry(end_pipe(cfg, (struct doca_flow_fwd){.type = DOCA_FLOW_FWD_PIPE, .next_pipe = choose},
                     make_pass_pipe(port, SERVER_PORT)),
            NULL);
  CHECK(doca_flow_entries_process(port, 0, 10000, SERVER_COUNT + 2));
}

static void steer_servers(struct doca_flow_port* port) {
  struct doca_flow_match from_server = {.outer = addresses(UINT32_MAX, 0)};
  struct doca_flow_actions set_service = {.outer = addresses(inet_addr(service), 0)};
  struct doca_flow_pipe_cfg* cfg = begin_pipe(port, "REPLIES", true);
  CHECK(doca_flow_pipe_cfg_set_match(cfg, &from_server, NULL));
  CHECK(doca_flow_pipe_cfg_set_actions(cfg, (struct doca_flow_actions*[]){&set_service}, NULL, NULL,
                                       1));
  struct doca_flow_pipe* replies =
      end_pipe(cfg, to_port(CLIENT_PORT), make_pass_pipe(port, CLIENT_PORT));
  for (uint32_t i = 0; i < SERVER_COUNT; ++i) {
    from_server.outer.ip4.src_ip = inet_addr(servers[i]);
    add_entry(replies, &from_server);
  }
  CHECK(doca_flow_entries_process(port, 0, 10000, SERVER_COUNT + 1));
}

int main(void) {
  sigset_t endings;
  sigemptyset(&endings);
  sigaddset(&endings, SIGINT);
  sigaddset(&endings, SIGTERM);
  sigprocmask(SIG_BLOCK, &endings, NULL);

  struct doca_dev* devices[PORT_COUNT];
  struct doca_flow_port* ports[PORT_COUNT];
  struct doca_flow_pipe_entry* chosen[SERVER_COUNT];
  start_flow();
  for (int id = 0; id < PORT_COUNT; ++id) {
    devices[id] = open_device(interfaces[id]);
    ports[id] = start_port(id, devices[id]);
  }
  CHECK(doca_flow_port_pair(ports[CLIENT_PORT], ports[SERVER_PORT]));
  CHECK(doca_flow_port_pair(ports[SERVER_PORT], ports[CLIENT_PORT]));
  steer_servers(ports[SERVER_PORT]);
  steer_clients(ports[CLIENT_PORT], chosen);

  int ending;
  sigwait(&endings, &ending);

  for (int i = 0; i < SERVER_COUNT; ++i) {
    struct doca_flow_resource_query query;
    CHECK(doca_flow_resource_query_entry(chosen[i], &query));
    printf("%s got %llu frames\n", servers[i], (unsigned long long)query.counter.total_pkts);
  }
  for (int id = PORT_COUNT - 1; id >= 0; --id) CHECK(doca_flow_port_stop(ports[id]));
  doca_flow_destroy();
  for (int id = 0; id < PORT_COUNT; ++id) CHECK(doca_dev_close(devices[id]));
  return EXIT_SUCCESS;
}
