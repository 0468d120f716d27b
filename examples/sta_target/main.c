/* SPDX-License-Identifier: Apache-2.0 */
/* An NVMe-oF/RDMA target on DOCA STA, which serves one file.
 *
 *   softdpu run --side dpu --verbs -- ./sta_target nqn.2025-01.com.example:disk disk.img
 *   softdpu nvmf identify
 *
 * This file listens, and runs the loop. offload.c sets STA up, io_queue.c hands it the I/O
 * connections, and admin_queue.c and controller.c are what STA leaves to a program.
 */
#include <doca_sta_io_qp.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <softdpu/nvme.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "target.h"

struct target target;

void close_io_queues(const struct controller* owner) {
  for (struct queue* queue = target.queues; queue; queue = queue->next) {
    if (queue->owner == owner) queue_close(queue);
  }
}

void queue_close(struct queue* queue) {
  if (queue->closing) return;
  queue->closing = true;
  queue->owner = NULL;
  if (queue->id == 0) {
    close_io_queues(&queue->controller);
    queue->closed = true;
  } else {
    io_queue_disconnect(queue);
  }
}

static void free_closed_queues(void) {
  for (struct queue** link = &target.queues; *link;) {
    struct queue* queue = *link;
    if (!queue->closed) {
      link = &queue->next;
      continue;
    }
    *link = queue->next;
    if (queue->id == 0) {
      admin_queue_destroy(queue);
    } else {
      CHECK(doca_sta_io_qp_destroy(target.io, queue->qp));
    }
    free(queue);
  }
}

/* Counts the timer's wake-ups, not the clock's seconds, so a pause in a debugger drops nobody. */
static void drop_silent_hosts(int timer) {
  uint64_t expirations;
  if (read(timer, &expirations, sizeof expirations) < 0) return;
  for (struct queue* queue = target.queues; queue; queue = queue->next) {
    if (queue->closing || queue->patience == 0 || queue->silence++ <= queue->patience) continue;
    warnx("dropped a host that has gone silent");
    queue_close(queue);
  }
}

/* Reads a connection request. Returns 0, or the RDMA transport's code for what is wrong with it. */
static uint16_t parse_request(const struct rdma_conn_param* param, struct queue_request* request) {
  enum { BAD_LENGTH = 1, BAD_FORMAT, BAD_QUEUE_ID, BAD_QUEUE_SIZE, BAD_READ_DEPTH = 7 };
  if (param->private_data_len < sizeof *request) return BAD_LENGTH;
  memcpy(request, param->private_data, sizeof *request);
  if (request->format != 0) return BAD_FORMAT;
  if (request->id > IO_QUEUES) return BAD_QUEUE_ID;
  if (request->last_entry >= (request->id ? target.io_depth : ADMIN_DEPTH)) return BAD_QUEUE_SIZE;
  return param->initiator_depth == 0 ? BAD_READ_DEPTH : 0;
}

static void take_request(struct rdma_cm_event* event) {
  struct rdma_cm_id* id = event->id;
  struct queue_request request;
  const uint16_t rejection[2] = {0, parse_request(&event->param.conn, &request)};
  rdma_ack_cm_event(event); /* before the id can be destroyed, which would wait for this */
  if (rejection[1] != 0) {
    warnx("refused a connection with status %u", rejection[1]);
    rdma_reject(id, rejection, sizeof rejection);
    rdma_destroy_id(id);
    return;
  }

  struct queue* queue = id->context = malloc(sizeof *queue);
  if (!queue) err(1, "cannot allocate a queue");
  *queue = (struct queue){.next = target.queues,
                          .id = request.id,
                          .last_entry = request.last_entry,
                          .patience = CONNECT_SECONDS};
  const struct queue_reply reply = {.receive_size = request.last_entry + 1};
  if ((request.id == 0 ? admin_queue_accept : io_queue_accept)(queue, id, &reply)) {
    target.queues = queue;
  } else {
    warnx("cannot accept a connection");
    free(queue);
  }
}

/* The ids that STA owns stay on our channel, and keep their context. */
static void handle_connection_events(struct rdma_event_channel* channel) {
  for (struct rdma_cm_event* event; rdma_get_cm_event(channel, &event) == 0;) {
    if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
      take_request(event);
      continue;
    }
    struct queue* queue = event->id->context;
    if (!queue) errx(1, "the RDMA device or its address has gone");
    if (event->event != RDMA_CM_EVENT_ESTABLISHED) {
      queue_close(queue);
    } else if (queue->id != 0 && !queue->closing) {
      CHECK(doca_sta_io_qp_connect_established(target.io, queue->qp));
    }
    rdma_ack_cm_event(event);
  }
}

static void serve(struct rdma_event_channel* channel, int signals) {
  const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  const struct itimerspec each_second = {{.tv_sec = 1}, {.tv_sec = 1}};
  if (timer < 0 || timerfd_settime(timer, 0, &each_second, NULL) != 0) err(1, "cannot set a timer");
  doca_notification_handle_t engine;
  CHECK(doca_pe_get_notification_handle(target.pe, &engine));

  enum { SIGNALS, TIMER, CONNECTIONS, ADMIN, ENGINE, WATCHED };
  struct pollfd watched[WATCHED] = {{signals, POLLIN, 0},
                                    {timer, POLLIN, 0},
                                    {channel->fd, POLLIN, 0},
                                    {target.completions->fd, POLLIN, 0},
                                    {engine, POLLIN, 0}};
  while (!watched[SIGNALS].revents) {
    CHECK(doca_pe_request_notification(target.pe));
    if (poll(watched, WATCHED, -1) < 0 && errno != EINTR) err(1, "cannot wait for hosts");
    if (watched[CONNECTIONS].revents) handle_connection_events(channel);
    if (watched[ADMIN].revents) admin_queue_serve();
    if (watched[TIMER].revents) drop_silent_hosts(timer);
    /* A bounded turn, so that one host's commands do not keep the others waiting. */
    for (int turn = 0; turn < 256 && doca_pe_progress(target.pe);) ++turn;
    free_closed_queues();
  }
  close(timer);
}

static struct rdma_cm_id* bind_listener(struct rdma_event_channel* channel) {
  char* end;
  const long port = strtol(target.port, &end, 10);
  if (*end || port < 1 || port > UINT16_MAX) errx(2, "'%s' is not a port", target.port);
  const struct addrinfo hints = {.ai_flags = AI_NUMERICHOST};
  struct addrinfo* found;
  if (getaddrinfo(target.address, target.port, &hints, &found) != 0) {
    errx(2, "'%s' is not a numeric address", target.address);
  }
  struct rdma_cm_id* listener;
  if (rdma_create_id(channel, &listener, NULL, RDMA_PS_TCP) != 0 ||
      rdma_bind_addr(listener, found->ai_addr) != 0) {
    err(1, "cannot listen on %s port %s", target.address, target.port);
  }
  freeaddrinfo(found);
  if (!listener->verbs) errx(1, "%s is not the address of one RDMA device", target.address);
  return listener;
}

/* Hosts check these when they reconnect, so they depend on nothing but the NQN and the file. */
static void derive_uuids(const char* path) {
  char* full_path = realpath(path, NULL);
  if (!full_path) err(1, "%s", path);
  uuid_generate_sha1(target.subsystem_uuid, *uuid_get_template("url"), target.nqn,
                     strlen(target.nqn));
  uuid_generate_sha1(target.namespace_uuid, target.subsystem_uuid, full_path, strlen(full_path));
  free(full_path);
}

int main(int argc, char** argv) {
  if (argc < 3 || argc > 5) errx(2, "usage: sta_target NQN FILE [ADDRESS [PORT]]");
  target.nqn = argv[1];
  target.address = argc > 3 ? argv[3] : "127.0.0.1";
  target.port = argc > 4 ? argv[4] : "4420";
  if (strncmp(target.nqn, "nqn.", 4) != 0 || strlen(target.nqn) > NVMF_NQN_SIZE) {
    errx(2, "'%s' is not an NQN, such as nqn.2025-01.com.example:disk", target.nqn);
  }
  derive_uuids(argv[2]);

  /* These two come before any thread starts, so that all inherit them. The second, where it is
   * permitted, keeps a host on this machine from deadlocking with us when memory is short. */
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGINT);
  sigaddset(&stop, SIGTERM);
  sigprocmask(SIG_BLOCK, &stop, NULL);
  prctl(PR_SET_IO_FLUSHER, 1L, 0L, 0L, 0L);
  const int signals = signalfd(-1, &stop, 0);
  if (signals < 0) err(1, "cannot watch for signals");

  struct rdma_event_channel* channel = rdma_create_event_channel();
  if (!channel) err(1, "cannot open the RDMA connection manager");
  struct rdma_cm_id* listener = bind_listener(channel);
  offload_start(argv[2], ibv_get_device_name(listener->verbs->device));
  target.pd = ibv_alloc_pd(listener->verbs);
  target.completions = ibv_create_comp_channel(listener->verbs);
  if (!target.pd || !target.completions || fcntl(channel->fd, F_SETFL, O_NONBLOCK) != 0 ||
      fcntl(target.completions->fd, F_SETFL, O_NONBLOCK) != 0 || rdma_listen(listener, 128) != 0) {
    err(1, "cannot listen on %s port %s", target.address, target.port);
  }
  printf("%s is listening on %s port %s\n", target.nqn, target.address, target.port);
  fflush(stdout);

  serve(channel, signals);

  rdma_destroy_id(listener);
  for (struct queue* queue = target.queues; queue; queue = queue->next) queue_close(queue);
  for (free_closed_queues(); target.queues; free_closed_queues()) doca_pe_progress(target.pe);
  const uint16_t flushed = softdpu_nvme_flush(target.drive, NSID);
  offload_print_counters();
  offload_stop();
  ibv_destroy_comp_channel(target.completions);
  ibv_dealloc_pd(target.pd);
  rdma_destroy_event_channel(channel);
  if (flushed != 0) errx(1, "cannot flush %s: NVMe status %#x", argv[2], flushed);
  return 0;
}
