/* SPDX-License-Identifier: Apache-2.0 */
/* What the parts of the target share. One thread runs them all; STA's engine has its own.
 * NVMe is little-endian, and so is every machine that DOCA runs on, so no bytes are swapped. */
#ifndef STA_TARGET_TARGET_H_
#define STA_TARGET_TARGET_H_

#include <doca_dev.h>
#include <doca_pe.h>
#include <doca_sta_handle.h>
#include <err.h>
#include <nvme/types.h>
#include <rdma/rdma_cma.h>
#include <uuid/uuid.h>

enum {
  NSID = 1, /* of the only namespace */
  ADMIN_DEPTH = 32,
  IO_QUEUES = 64, /* for each host */
  PAGE = 4096,    /* the most data in an admin command */
  CONNECT_SECONDS = 30,
};

struct command {
  uint8_t opcode, flags;
  uint16_t id;
  uint32_t nsid; /* in a Fabrics command, the low byte is its type */
  uint64_t unused[2];
  uint64_t sgl_address;
  uint64_t sgl_length : 24, sgl_key : 32, sgl_type : 8;
  uint32_t cdw10, cdw11, cdw12, cdw13, cdw14, cdw15;
};

struct completion {
  uint64_t result;
  uint16_t sq_head, sq_id, id, status;
};

/* The private data of a connection request, and of its acceptance. */
struct queue_request {
  uint16_t format, id, receive_size, last_entry;
};
struct queue_reply {
  uint16_t format, receive_size, reserved[14];
};

/* How a command went. */
struct reply {
  uint16_t status;
  uint64_t result;
  uint32_t length; /* of the data for the host */
};

/* A host's session. It begins with the Connect on an admin queue, and ends with that queue. */
struct controller {
  uint16_t id; /* 0 before Connect */
  bool is_discovery;
  char host_nqn[NVME_NQN_LENGTH];
  uint32_t configuration, status; /* the properties CC and CSTS */
  uint32_t keep_alive_ms, event_mask;
};

/* One RDMA connection. Closing only marks it; the main loop frees it, outside any callback. */
struct queue {
  struct queue* next;
  uint16_t id; /* 0 for an admin queue */
  uint16_t last_entry;
  uint32_t patience, silence; /* in seconds; a patience of 0 has no end */
  bool closing, closed;

  /* An admin queue's. */
  struct controller controller;
  struct admin_endpoint* endpoint;

  /* An I/O queue's. */
  const struct controller* owner; /* from Connect until it closes */
  struct doca_sta_qp_handle* qp;
  struct passed_up {
    struct command command;
    const void* data;
    union doca_data token;
  } fetching; /* a Connect whose data is on its way, if `data` is set */
};

struct target {
  const char *nqn, *address, *port;
  uuid_t subsystem_uuid, namespace_uuid;
  uint64_t blocks;
  uint32_t block_size, io_depth, max_transfer, capsule_size;

  struct queue* queues;
  struct ibv_pd* pd;                    /* for the admin queues */
  struct ibv_comp_channel* completions; /* likewise */

  struct softdpu_nvme* drive;
  struct doca_dev* dev;
  struct doca_pe* pe;
  struct doca_sta* sta;
  struct doca_sta_io* io;
  struct doca_sta_subs_handle* subsystem;
};
extern struct target target;

#define CHECK(call)                                                                       \
  do {                                                                                    \
    const doca_error_t result_ = (call);                                                  \
    if (result_ != DOCA_SUCCESS) errx(1, "%s: %s", #call, doca_error_get_descr(result_)); \
  } while (0)

/* main.c */
void queue_close(struct queue* queue);
void close_io_queues(const struct controller* owner);

/* offload.c */
void offload_start(const char* path, const char* device_name);
void offload_print_counters(void);
void offload_stop(void);

/* io_queue.c and admin_queue.c. Each accept takes the id, even if it fails. */
void io_queue_register_callbacks(void);
bool io_queue_accept(struct queue* queue, struct rdma_cm_id* id, const struct queue_reply* reply);
void io_queue_disconnect(struct queue* queue);
bool admin_queue_accept(struct queue* queue, struct rdma_cm_id* id,
                        const struct queue_reply* reply);
void admin_queue_serve(void);
void admin_queue_destroy(struct queue* queue);

/* controller.c */
bool is_connect(const struct command* command);
struct reply connect_queue(struct queue* queue, const struct command* command,
                           const struct nvmf_connect_data* data);
/* `page` is zeroed, and takes the data for the host. */
struct reply run_admin_command(struct queue* queue, const struct command* command, void* page);
struct completion completion_of(const struct queue* queue, const struct command* command,
                                struct reply reply);

#endif
