/* SPDX-License-Identifier: Apache-2.0 */
#include "reduction.h"

#include <doca_log.h>
#include <stdbool.h>

DOCA_LOG_REGISTER(ALLREDUCE::REDUCTION);

enum message { GREETING, FAREWELL };

/* A member of the domain: a rank and its worker. */
struct member {
  ucp_ep_h to_worker, to_rank;
  struct rank_buffers buffers;
  ucp_rkey_h input_key, output_key;
};

struct reduction {
  struct urom_worker_ctx* ctx;
  ucp_worker_h worker;
  struct allreduce_command command;
  struct allreduce_response slice;
  int64_t* slices; /* one from each rank; the first becomes the sum */
  size_t next_step;
  size_t pending; /* UCX requests of the present step */
  doca_error_t status;
  struct member members[];
};

static bool doca_worked(struct reduction* it, doca_error_t status, const char* what) {
  if (status == DOCA_SUCCESS) return true;
  DOCA_LOG_ERR("%s failed: %s", what, doca_error_get_name(status));
  it->status = status;
  return false;
}

static bool ucx_worked(struct reduction* it, ucs_status_t status) {
  if (status == UCS_OK) return true;
  DOCA_LOG_ERR("UCX failed: %s", ucs_status_string(status));
  it->status = DOCA_ERROR_DRIVER;
  return false;
}

static void on_done(void* request, ucs_status_t status, void* reduction) {
  struct reduction* it = reduction;
  --it->pending;
  ucx_worked(it, status);
  ucp_request_free(request);
}

static void on_received(void* request, ucs_status_t status, const ucp_tag_recv_info_t* info,
                        void* reduction) {
  (void)info;
  on_done(request, status, reduction);
}

static ucp_request_param_t counted(struct reduction* it) {
  return (ucp_request_param_t){
      .op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA,
      .cb.send = on_done,
      .user_data = it};
}

/* Takes what a UCX call returned: a request, NULL if it is done already, or an error. */
static void await(struct reduction* it, ucs_status_ptr_t request) {
  if (UCS_PTR_IS_PTR(request)) {
    ++it->pending;
  } else {
    ucx_worked(it, UCS_PTR_STATUS(request));
  }
}

static bool connect_to(struct reduction* it, const void* address, ucp_ep_h* endpoint) {
  const ucp_ep_params_t params = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS,
                                  .address = address};
  return ucx_worked(it, ucp_ep_create(it->worker, &params, endpoint));
}

/* Sends our rank's buffers to another worker, and takes its rank's. */
static void swap_messages(struct reduction* it, uint64_t rank, enum message message) {
  struct member* member = &it->members[rank];
  const uint64_t kind = (uint64_t)message << 32;
  ucp_request_param_t params = counted(it);
  await(it, ucp_tag_send_nbx(member->to_worker, &it->command.buffers, sizeof member->buffers,
                             kind | it->command.rank, &params));
  params.cb.recv = on_received;
  await(it, ucp_tag_recv_nbx(it->worker, &member->buffers, sizeof member->buffers, kind | rank,
                             UINT64_MAX, &params));
}

/* Finds the buffer that holds `address`, the rank that owns it, and its key. */
static bool reach(struct reduction* it, uint64_t rank, uint64_t address, ucp_rkey_h* key) {
  ucp_ep_h* to_rank = &it->members[rank].to_rank;
  int segment = 0;
  void *handle = NULL, *packed_key = NULL;
  size_t length = 0;
  return doca_worked(it, doca_urom_worker_domain_seg_lookup(it->ctx, rank, address, &segment),
                     "The segment lookup") &&
         doca_worked(it,
                     doca_urom_worker_domain_memh_lookup(it->ctx, rank, segment, &length, &handle),
                     "The handle lookup") &&
         doca_worked(
             it, doca_urom_worker_domain_mkey_lookup(it->ctx, rank, segment, &length, &packed_key),
             "The key lookup") &&
         (*to_rank || connect_to(it, handle, to_rank)) &&
         ucx_worked(it, ucp_ep_rkey_unpack(*to_rank, packed_key, key));
}

/* The steps. Each runs once for every rank, after the requests of the step before have ended. */

/* A greeting also says that the sender's input is ready. */
static void greet(struct reduction* it, uint64_t rank) {
  void* address = NULL;
  if (doca_worked(it, doca_urom_worker_domain_addr_lookup(it->ctx, rank, &address),
                  "The address lookup") &&
      connect_to(it, address, &it->members[rank].to_worker)) {
    swap_messages(it, rank, GREETING);
  }
}

static void fetch(struct reduction* it, uint64_t rank) {
  struct member* member = &it->members[rank];
  if (!reach(it, rank, member->buffers.input, &member->input_key) ||
      !reach(it, rank, member->buffers.output, &member->output_key)) {
    return;
  }
  const ucp_request_param_t params = counted(it);
  await(it, ucp_get_nbx(member->to_rank, it->slices + rank * it->slice.count,
                        it->slice.count * sizeof(int64_t),
                        member->buffers.input + it->slice.first * sizeof(int64_t),
                        member->input_key, &params));
}

static void add(struct reduction* it, uint64_t rank) {
  if (rank == 0) return;
  const int64_t* addend = it->slices + rank * it->slice.count;
  for (uint64_t i = 0; i < it->slice.count; ++i) it->slices[i] += addend[i];
}

static void write_back(struct reduction* it, uint64_t rank) {
  const struct member* member = &it->members[rank];
  const ucp_request_param_t params = counted(it);
  await(it, ucp_put_nbx(member->to_rank, it->slices, it->slice.count * sizeof(int64_t),
                        member->buffers.output + it->slice.first * sizeof(int64_t),
                        member->output_key, &params));
  await(it, ucp_ep_flush_nbx(member->to_rank, &params));
}

static void leave_rank(struct reduction* it, uint64_t rank) {
  const struct member* member = &it->members[rank];
  const ucp_request_param_t params = counted(it);
  ucp_rkey_destroy(member->input_key);
  ucp_rkey_destroy(member->output_key);
  await(it, ucp_ep_close_nbx(member->to_rank, &params));
}

/* A farewell says that the sender's slice is in every output. */
static void bid_farewell(struct reduction* it, uint64_t rank) { swap_messages(it, rank, FAREWELL); }

static void leave_worker(struct reduction* it, uint64_t rank) {
  const ucp_request_param_t params = counted(it);
  await(it, ucp_ep_close_nbx(it->members[rank].to_worker, &params));
}

doca_error_t reduction_advance(struct reduction* it) {
  static void (*const steps[])(struct reduction*, uint64_t) = {
      greet, fetch, add, write_back, leave_rank, bid_farewell, leave_worker};
  while (it->status == DOCA_SUCCESS && it->pending == 0) {
    if (it->next_step == sizeof steps / sizeof *steps) return DOCA_SUCCESS;
    for (uint64_t rank = 0; rank < it->command.ranks && it->status == DOCA_SUCCESS; ++rank) {
      steps[it->next_step](it, rank);
    }
    ++it->next_step;
  }
  return it->status == DOCA_SUCCESS ? DOCA_ERROR_IN_PROGRESS : it->status;
}

struct reduction* reduction_create(struct urom_worker_ctx* ctx, ucp_worker_h worker,
                                   const struct allreduce_command* command) {
  const uint64_t first = command->count * command->rank / command->ranks;
  const uint64_t count = command->count * (command->rank + 1) / command->ranks - first;
  struct reduction* it = calloc(1, sizeof *it + command->ranks * sizeof *it->members);
  int64_t* slices = calloc(count * command->ranks + 1, sizeof *slices);
  if (!it || !slices) {
    free(it);
    free(slices);
    return NULL;
  }
  it->ctx = ctx;
  it->worker = worker;
  it->command = *command;
  it->slice = (struct allreduce_response){first, count};
  it->slices = slices;
  return it;
}

void reduction_destroy(struct reduction* it) {
  if (it) free(it->slices);
  free(it);
}

struct allreduce_response reduction_slice(const struct reduction* it) {
  return it->slice;
}
