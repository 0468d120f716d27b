/* SPDX-License-Identifier: Apache-2.0 */
/* A libibverbs.so.1 that stands in for a machine with RDMA devices. It carries no traffic.
 * Device 0 works, device 1 has no atomics, and the user may not open device 2, unless
 * MOCK_NIC_NONE_FORBIDDEN is set. No range over 1 MiB can be locked. While MOCK_NIC_UNLOADED is
 * set, the driver is gone. Only GID 1 has a route to other hosts.
 *
 * As on a ConnectX, the deepest send queue cannot be made, a queue pair's flush takes a while, and
 * one on a shared receive queue must not be destroyed before its last event. One device, and one
 * queue pair, may be in use at a time. */

#include <errno.h>
#include <infiniband/verbs.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { working, without_atomics, forbidden, device_count };
enum { lock_limit = 1 << 20 };

static struct ibv_device devices[device_count] = {
    {.name = "mock_0"}, {.name = "mock_1"}, {.name = "mock_2"}};
static struct ibv_device* device_list[device_count + 1] = {&devices[0], &devices[1], &devices[2]};

static void* fail_with(int error) {
  errno = error;
  return NULL;
}

struct ibv_device**(ibv_get_device_list)(int* count) {
  if (getenv("MOCK_NIC_UNLOADED")) return fail_with(ENOSYS);
  if (count) *count = device_count;
  return device_list;
}

void ibv_free_device_list(struct ibv_device** list) { (void)list; }

const char* ibv_get_device_name(struct ibv_device* device) { return device->name; }

enum { deepest_queue = 256, polls_for_a_flush = 20 };

/* `lock` guards these, since softdpu reads events on a thread of its own. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ibv_context* opened;
static struct ibv_cq* newest_cq;
static struct ibv_qp* flushing;
static struct ibv_async_event pending;
static uint64_t posted[deepest_queue];
static int posted_count, flushed_count, flush_polls, last_event_was_read, has_failed, polls_fail;

static void raise_event(struct ibv_async_event event) {
  pending = event;
  eventfd_write(opened->async_fd, 1);
}

/* For the tests. `type` is an asynchronous event, or -1 to make polls fail. */
void mock_nic_fail(int type) {
  pthread_mutex_lock(&lock);
  has_failed = 1;
  if (type < 0) {
    polls_fail = 1;
  } else {
    raise_event((struct ibv_async_event){.element.cq = newest_cq, .event_type = type});
  }
  pthread_mutex_unlock(&lock);
}

int ibv_get_async_event(struct ibv_context* context, struct ibv_async_event* event) {
  eventfd_t count = 0;
  if (eventfd_read(context->async_fd, &count) != 0) return -1;
  pthread_mutex_lock(&lock);
  *event = pending;
  last_event_was_read |= event->event_type == IBV_EVENT_QP_LAST_WQE_REACHED;
  pthread_mutex_unlock(&lock);
  return 0;
}

void ibv_ack_async_event(struct ibv_async_event* event) { (void)event; }

static int post_send(struct ibv_qp* qp, struct ibv_send_wr* request, struct ibv_send_wr** bad) {
  (void)qp, (void)bad;
  pthread_mutex_lock(&lock);
  for (; request; request = request->next) posted[posted_count++ % deepest_queue] = request->wr_id;
  pthread_mutex_unlock(&lock);
  return 0;
}

static int poll_cq(struct ibv_cq* cq, int count, struct ibv_wc* completions) {
  (void)cq, (void)count;
  pthread_mutex_lock(&lock);
  int found = -polls_fail;
  if (!found && flushing && ++flush_polls >= polls_for_a_flush) {
    found = flushed_count < posted_count;
    if (found) {
      *completions = (struct ibv_wc){.wr_id = posted[flushed_count++ % deepest_queue],
                                     .status = IBV_WC_WR_FLUSH_ERR,
                                     .qp_num = flushing->qp_num};
    } else {
      raise_event((struct ibv_async_event){.element.qp = flushing,
                                           .event_type = IBV_EVENT_QP_LAST_WQE_REACHED});
      flushing = NULL;
    }
  }
  pthread_mutex_unlock(&lock);
  return found;
}

static int notify_of_nothing(struct ibv_cq* cq, int solicited_only) {
  (void)cq, (void)solicited_only;
  return 0;
}

int ibv_get_cq_event(struct ibv_comp_channel* channel, struct ibv_cq** cq, void** user) {
  (void)channel, (void)cq, (void)user;
  errno = EAGAIN;
  return -1;
}

static int query_port(struct ibv_context* context, uint8_t port, struct ibv_port_attr* attributes,
                      size_t size) {
  (void)context, (void)port, (void)size;
  *attributes = (struct ibv_port_attr){.active_mtu = IBV_MTU_4096,
                                       .gid_tbl_len = 2,
                                       .max_msg_sz = 1 << 30,
                                       .link_layer = IBV_LINK_LAYER_ETHERNET};
  return 0;
}

struct ibv_context* ibv_open_device(struct ibv_device* device) {
  if (device == &devices[forbidden] && !getenv("MOCK_NIC_NONE_FORBIDDEN")) return fail_with(EACCES);
  struct verbs_context* whole = malloc(sizeof *whole);
  if (!whole) return NULL;
  *whole = (struct verbs_context){.query_port = query_port, .sz = sizeof *whole};
  whole->context = (struct ibv_context){
      .device = device,
      .ops = {.poll_cq = poll_cq, .req_notify_cq = notify_of_nothing, .post_send = post_send},
      .async_fd = eventfd(0, 0),
      .abi_compat = __VERBS_ABI_IS_EXTENDED};
  return opened = &whole->context;
}

int ibv_close_device(struct ibv_context* context) {
  close(context->async_fd);
  free(verbs_get_ctx(context));
  return 0;
}

struct ibv_pd* ibv_alloc_pd(struct ibv_context* context) {
  struct ibv_pd* pd = calloc(1, sizeof *pd);
  if (pd) pd->context = context;
  return pd;
}

int ibv_dealloc_pd(struct ibv_pd* pd) {
  free(pd);
  return 0;
}

struct ibv_mr* ibv_reg_mr_iova2(struct ibv_pd* pd, void* addr, size_t length, uint64_t iova,
                                unsigned int access) {
  (void)iova;
  if (length > lock_limit) return fail_with(ENOMEM);
  if ((access & IBV_ACCESS_REMOTE_ATOMIC) && pd->context->device == &devices[without_atomics]) {
    return fail_with(EOPNOTSUPP);
  }
  struct ibv_mr* region = malloc(sizeof *region);
  if (region) *region = (struct ibv_mr){.pd = pd, .addr = addr, .length = length};
  return region;
}

int ibv_dereg_mr(struct ibv_mr* mr) {
  free(mr);
  return 0;
}

int ibv_query_device(struct ibv_context* context, struct ibv_device_attr* limits) {
  (void)context;
  *limits = (struct ibv_device_attr){.vendor_id = 0x2c9,
                                     .max_cqe = 4096,
                                     .max_qp_wr = 1024,
                                     .max_srq_wr = 1024,
                                     .max_sge = 16,
                                     .max_srq_sge = 16};
  return 0;
}

int ibv_query_gid(struct ibv_context* context, uint8_t port, int index, union ibv_gid* gid) {
  (void)context, (void)port;
  *gid = (union ibv_gid){.raw = {0xfe, 0x80, [15] = (uint8_t)(index + 1)}};
  return 0;
}

struct ibv_comp_channel* ibv_create_comp_channel(struct ibv_context* context) {
  struct ibv_comp_channel* channel = malloc(sizeof *channel);
  if (channel) *channel = (struct ibv_comp_channel){.context = context, .fd = eventfd(0, 0)};
  return channel;
}

int ibv_destroy_comp_channel(struct ibv_comp_channel* channel) {
  close(channel->fd);
  free(channel);
  return 0;
}

struct ibv_cq* ibv_create_cq(struct ibv_context* context, int size, void* user,
                             struct ibv_comp_channel* channel, int vector) {
  (void)size, (void)channel, (void)vector;
  struct ibv_cq* cq = calloc(1, sizeof *cq);
  if (cq) *cq = (struct ibv_cq){.context = context, .cq_context = user};
  return newest_cq = cq;
}

struct ibv_srq* ibv_create_srq(struct ibv_pd* pd, struct ibv_srq_init_attr* wanted) {
  (void)pd, (void)wanted;
  return calloc(1, sizeof(struct ibv_srq));
}

struct ibv_qp* ibv_create_qp(struct ibv_pd* pd, struct ibv_qp_init_attr* wanted) {
  if (wanted->cap.max_send_wr > deepest_queue) return fail_with(EINVAL);
  struct ibv_qp* qp = calloc(1, sizeof *qp);
  if (qp) *qp = (struct ibv_qp){.context = pd->context, .send_cq = wanted->send_cq, .qp_num = 17};
  return qp;
}

int ibv_modify_qp(struct ibv_qp* qp, struct ibv_qp_attr* wanted, int mask) {
  if ((mask & IBV_QP_AV) && wanted->ah_attr.grh.sgid_index != 1) return ENETUNREACH;
  pthread_mutex_lock(&lock);
  if (wanted->qp_state == IBV_QPS_ERR && qp->state == IBV_QPS_RTS) flushing = qp;
  if (wanted->qp_state != IBV_QPS_ERR) qp->state = wanted->qp_state;
  pthread_mutex_unlock(&lock);
  return 0;
}

int ibv_destroy_qp(struct ibv_qp* qp) {
  pthread_mutex_lock(&lock);
  if (qp->state == IBV_QPS_RTS && !last_event_was_read && !has_failed) abort();
  flushing = NULL;
  pthread_mutex_unlock(&lock);
  free(qp);
  return 0;
}

#define DESTROYED_BY_FREE(type)                       \
  int ibv_destroy_##type(struct ibv_##type* object) { \
    free(object);                                     \
    return 0;                                         \
  }

// clang-format off
DESTROYED_BY_FREE(cq) DESTROYED_BY_FREE(srq)
// clang-format on

/* softdpu looks these up when it loads the library, but no case gets as far as calling one. */
#define NEVER_CALLED(name)                       \
  void never_##name(void) __asm__("ibv_" #name); \
  void never_##name(void) { abort(); }

    // clang-format off
NEVER_CALLED(get_device_guid)
NEVER_CALLED(query_pkey) NEVER_CALLED(resize_cq)
NEVER_CALLED(ack_cq_events) NEVER_CALLED(modify_srq)
NEVER_CALLED(query_srq)
NEVER_CALLED(query_qp) NEVER_CALLED(qp_to_qp_ex) NEVER_CALLED(rereg_mr)
NEVER_CALLED(create_ah) NEVER_CALLED(destroy_ah) NEVER_CALLED(init_ah_from_wc)
NEVER_CALLED(attach_mcast) NEVER_CALLED(detach_mcast)
    // clang-format on
