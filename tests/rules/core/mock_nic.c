/* A libibverbs.so.1 that stands in for a machine with RDMA devices. It carries no traffic.
 * Device 0 works, device 1 has no atomics, and the user may not open device 2, unless
 * MOCK_NIC_NONE_FORBIDDEN is set. No range over 1 MiB can be locked. While MOCK_NIC_UNLOADED is
 * set, the driver is gone. Only GID 1 has a route to other hosts. */

#include <errno.h>
#include <infiniband/verbs.h>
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

static int poll_nothing(struct ibv_cq* cq, int count, struct ibv_wc* completions) {
  (void)cq, (void)count, (void)completions;
  return 0;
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
      .device = device, .ops.poll_cq = poll_nothing, .abi_compat = __VERBS_ABI_IS_EXTENDED};
  return &whole->context;
}

int ibv_close_device(struct ibv_context* context) {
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
  *limits = (struct ibv_device_attr){
      .max_cqe = 4096, .max_qp_wr = 1024, .max_srq_wr = 1024, .max_sge = 16, .max_srq_sge = 16};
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
  (void)size, (void)user, (void)channel, (void)vector;
  struct ibv_cq* cq = calloc(1, sizeof *cq);
  if (cq) cq->context = context;
  return cq;
}

struct ibv_srq* ibv_create_srq(struct ibv_pd* pd, struct ibv_srq_init_attr* wanted) {
  (void)pd, (void)wanted;
  return calloc(1, sizeof(struct ibv_srq));
}

struct ibv_qp* ibv_create_qp(struct ibv_pd* pd, struct ibv_qp_init_attr* wanted) {
  (void)pd, (void)wanted;
  struct ibv_qp* qp = calloc(1, sizeof *qp);
  if (qp) qp->qp_num = 17;
  return qp;
}

int ibv_modify_qp(struct ibv_qp* qp, struct ibv_qp_attr* wanted, int mask) {
  (void)qp;
  return (mask & IBV_QP_AV) && wanted->ah_attr.grh.sgid_index != 1 ? ENETUNREACH : 0;
}

#define DESTROYED_BY_FREE(type)                       \
  int ibv_destroy_##type(struct ibv_##type* object) { \
    free(object);                                     \
    return 0;                                         \
  }

// clang-format off
DESTROYED_BY_FREE(cq) DESTROYED_BY_FREE(srq) DESTROYED_BY_FREE(qp)
// clang-format on

/* softdpu looks these up when it loads the library, but no case gets as far as calling one. */
#define NEVER_CALLED(name)                       \
  void never_##name(void) __asm__("ibv_" #name); \
  void never_##name(void) { abort(); }

    // clang-format off
NEVER_CALLED(get_device_guid)
NEVER_CALLED(query_pkey) NEVER_CALLED(get_async_event) NEVER_CALLED(ack_async_event)
NEVER_CALLED(resize_cq) NEVER_CALLED(get_cq_event)
NEVER_CALLED(ack_cq_events) NEVER_CALLED(modify_srq)
NEVER_CALLED(query_srq)
NEVER_CALLED(query_qp) NEVER_CALLED(qp_to_qp_ex) NEVER_CALLED(rereg_mr)
NEVER_CALLED(create_ah) NEVER_CALLED(destroy_ah)
    // clang-format on
