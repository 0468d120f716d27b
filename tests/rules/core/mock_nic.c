/* A libibverbs.so.1 that stands in for a machine with RDMA devices. It carries no traffic.
 * Device 0 works, device 1 has no atomics, and the user may not open device 2. No range over 1 MiB
 * can be locked. While MOCK_NIC_UNLOADED is set, the driver is gone. */

#include <errno.h>
#include <infiniband/verbs.h>
#include <stdlib.h>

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

struct ibv_context* ibv_open_device(struct ibv_device* device) {
  if (device == &devices[forbidden]) return fail_with(EACCES);
  struct ibv_context* context = calloc(1, sizeof *context);
  if (context) context->device = device;
  return context;
}

int ibv_close_device(struct ibv_context* context) {
  free(context);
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

/* softdpu looks these up when it loads the library, but no case gets as far as calling one. */
#define NEVER_CALLED(name)                       \
  void never_##name(void) __asm__("ibv_" #name); \
  void never_##name(void) { abort(); }

// clang-format off
NEVER_CALLED(get_device_guid) NEVER_CALLED(query_device) NEVER_CALLED(query_gid)
NEVER_CALLED(query_pkey) NEVER_CALLED(get_async_event) NEVER_CALLED(ack_async_event)
NEVER_CALLED(create_comp_channel) NEVER_CALLED(destroy_comp_channel) NEVER_CALLED(create_cq)
NEVER_CALLED(resize_cq) NEVER_CALLED(destroy_cq) NEVER_CALLED(get_cq_event)
NEVER_CALLED(ack_cq_events) NEVER_CALLED(create_srq) NEVER_CALLED(modify_srq)
NEVER_CALLED(query_srq) NEVER_CALLED(destroy_srq) NEVER_CALLED(create_qp) NEVER_CALLED(modify_qp)
NEVER_CALLED(query_qp) NEVER_CALLED(destroy_qp) NEVER_CALLED(qp_to_qp_ex) NEVER_CALLED(rereg_mr)
NEVER_CALLED(create_ah) NEVER_CALLED(destroy_ah)
    // clang-format on
