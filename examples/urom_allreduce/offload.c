/* SPDX-License-Identifier: Apache-2.0 */
#include "offload.h"

#include <doca_buf.h>
#include <doca_ctx.h>
#include <doca_dev.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>

#define CHECK(call) expect(call, DOCA_SUCCESS, #call)
#define CHECK_UCX(call) expect_ucx(call, #call)

void give_up(const char* what, const char* why) {
  fprintf(stderr, "urom_allreduce: %s: %s\n", what, why);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  abort();
}

static void expect(doca_error_t result, doca_error_t wanted, const char* what) {
  if (result != wanted) give_up(what, doca_error_get_name(result));
}

static void expect_ucx(ucs_status_t status, const char* what) {
  if (status != UCS_OK) give_up(what, ucs_status_string(status));
}

/* The domain forms through MPI, so its ranks may be on any machines. */

static doca_error_t allgather(void* sbuf, void* rbuf, size_t msglen, void* coll_info, void** req) {
  (void)coll_info;
  static MPI_Request request; /* a domain has one at a time */
  *req = &request;
  const int result = MPI_Iallgather(sbuf, (int)msglen, MPI_BYTE, rbuf, (int)msglen, MPI_BYTE,
                                    MPI_COMM_WORLD, &request);
  return result == MPI_SUCCESS ? DOCA_SUCCESS : DOCA_ERROR_IO_FAILED;
}

static doca_error_t test_request(void* req) {
  int done = 0;
  if (MPI_Test(req, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS) return DOCA_ERROR_IO_FAILED;
  return done ? DOCA_SUCCESS : DOCA_ERROR_IN_PROGRESS;
}

static doca_error_t free_request(void* req) {
  (void)req; /* MPI_Test has */
  return DOCA_SUCCESS;
}

static enum doca_ctx_states state_after(const struct offload* it, struct doca_ctx* context,
                                        enum doca_ctx_states passing) {
  enum doca_ctx_states state = passing;
  while (state == passing) {
    doca_pe_progress(it->engine);
    CHECK(doca_ctx_get_state(context, &state));
  }
  return state;
}

static void start_and_wait(const struct offload* it, struct doca_ctx* context, const char* name) {
  CHECK(doca_pe_connect_ctx(it->engine, context));
  expect(doca_ctx_start(context), DOCA_ERROR_IN_PROGRESS, name);
  if (state_after(it, context, DOCA_CTX_STATE_STARTING) != DOCA_CTX_STATE_RUNNING)
    give_up(name, "it did not start");
}

static void start_service(struct offload* it) {
  struct doca_devinfo** devices = NULL;
  uint32_t count = 0;
  CHECK(doca_devinfo_create_list(&devices, &count));
  if (count == 0) give_up("the service", "there is no device");
  CHECK(doca_dev_open(devices[0], &it->device));
  CHECK(doca_devinfo_destroy_list(devices));

  CHECK(doca_pe_create(&it->engine));
  CHECK(doca_urom_service_create(&it->service));
  CHECK(doca_urom_service_set_dev(it->service, it->device));
  CHECK(doca_pe_connect_ctx(it->engine, doca_urom_service_as_ctx(it->service)));
  expect(doca_ctx_start(doca_urom_service_as_ctx(it->service)), DOCA_SUCCESS, "the service");
}

static void start_worker(struct offload* it) {
  const struct doca_urom_service_plugin_info* plugins = NULL;
  size_t count = 0;
  CHECK(doca_urom_service_get_plugins_list(it->service, &plugins, &count));
  for (size_t i = 0; i < count; ++i) {
    if (strcmp(plugins[i].plugin_name, ALLREDUCE_PLUGIN) == 0 &&
        plugins[i].version == ALLREDUCE_VERSION) {
      it->plugin = plugins[i].id;
    }
  }
  if (it->plugin == 0)
    give_up(ALLREDUCE_PLUGIN ".so", "it is not in the daemon's UROM_PLUGIN_PATH");

  CHECK(doca_urom_worker_create(&it->worker));
  CHECK(doca_urom_worker_set_service(it->worker, it->service));
  CHECK(doca_urom_worker_set_id(it->worker, DOCA_UROM_WORKER_ID_ANY));
  CHECK(doca_urom_worker_set_plugins(it->worker, it->plugin));
  CHECK(doca_urom_worker_set_max_inflight_tasks(it->worker, 1));
  start_and_wait(it, doca_urom_worker_as_ctx(it->worker), "the worker");
}

static void expose(const struct offload* it, struct exposed* memory) {
  const struct transport* ucx = &it->transport;
  const ucp_mem_map_params_t range = {
      .field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH,
      .address = memory->start,
      .length = memory->size};
  void* key = NULL;
  size_t key_length = 0;
  CHECK_UCX(ucp_mem_map(ucx->context, &range, &memory->mapping));
  CHECK_UCX(ucp_rkey_pack(ucx->context, memory->mapping, &key, &key_length));
  CHECK(doca_urom_domain_add_buffer(it->domain, memory->start, memory->size, ucx->address,
                                    ucx->address_length, key, key_length));
  ucp_rkey_buffer_release(key);
}

static void start_domain(struct offload* it) {
  struct doca_urom_domain_oob_coll oob = {.allgather = allgather,
                                          .req_test = test_request,
                                          .req_free = free_request,
                                          .n_oob_indexes = (uint32_t)it->command.ranks,
                                          .oob_index = (uint32_t)it->command.rank};
  CHECK(doca_urom_domain_create(&it->domain));
  CHECK(doca_urom_domain_set_oob(it->domain, &oob));
  CHECK(doca_urom_domain_set_workers(it->domain, &it->command.rank, &it->worker, 1));
  CHECK(doca_urom_domain_set_buffers_count(it->domain, 2));
  expose(it, &it->input);
  expose(it, &it->output);
  start_and_wait(it, doca_urom_domain_as_ctx(it->domain), "the domain");
}

void offload_open(struct offload* it, int64_t* input, int64_t* output, size_t count) {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  *it = (struct offload){.input = {input, count * sizeof *input},
                         .output = {output, count * sizeof *output},
                         .command = {rank, ranks, count, {(uintptr_t)input, (uintptr_t)output}}};
  CHECK_UCX(transport_open(&it->transport));
  start_service(it);
  start_worker(it);
  start_domain(it);
}

static void on_answer(struct doca_urom_worker_cmd_task* task, union doca_data answered,
                      union doca_data unused) {
  (void)task;
  (void)unused;
  *(bool*)answered.ptr = true;
}

struct allreduce_response offload_allreduce(struct offload* it) {
  struct doca_urom_worker_cmd_task* command = NULL;
  void* bytes = NULL;
  CHECK(doca_urom_worker_cmd_task_allocate_init(it->worker, it->plugin, &command));
  struct doca_buf* payload = doca_urom_worker_cmd_task_get_payload(command);
  CHECK(doca_buf_get_data(payload, &bytes));
  CHECK(doca_buf_set_data(payload, bytes, sizeof it->command));
  memcpy(bytes, &it->command, sizeof it->command);

  bool answered = false;
  struct doca_task* task = doca_urom_worker_cmd_task_as_task(command);
  doca_urom_worker_cmd_task_set_cb(command, on_answer);
  doca_task_set_user_data(task, (union doca_data){.ptr = &answered});
  CHECK(doca_task_submit(task));
  while (!answered) {
    doca_pe_progress(it->engine);
    ucp_worker_progress(it->transport.worker); /* with no RDMA card, the owner serves its memory */
  }
  expect(doca_task_get_status(task), DOCA_SUCCESS, "the allreduce");

  struct allreduce_response response;
  CHECK(doca_buf_get_data(doca_urom_worker_cmd_task_get_response(command), &bytes));
  memcpy(&response, bytes, sizeof response);
  CHECK(doca_urom_worker_cmd_task_release(command));
  return response;
}

void offload_close(struct offload* it) {
  MPI_Barrier(MPI_COMM_WORLD); /* other workers may still be taking leave of ours */
  CHECK(doca_ctx_stop(doca_urom_domain_as_ctx(it->domain)));
  CHECK(doca_urom_domain_destroy(it->domain));

  struct doca_ctx* worker = doca_urom_worker_as_ctx(it->worker);
  expect(doca_ctx_stop(worker), DOCA_ERROR_IN_PROGRESS, "stopping the worker");
  state_after(it, worker, DOCA_CTX_STATE_STOPPING);
  CHECK(doca_urom_worker_destroy(it->worker));

  CHECK(doca_ctx_stop(doca_urom_service_as_ctx(it->service)));
  CHECK(doca_urom_service_destroy(it->service));
  CHECK(doca_pe_destroy(it->engine));
  CHECK(doca_dev_close(it->device));
  CHECK_UCX(ucp_mem_unmap(it->transport.context, it->input.mapping));
  CHECK_UCX(ucp_mem_unmap(it->transport.context, it->output.mapping));
  transport_close(&it->transport);
}
