/* SPDX-License-Identifier: Apache-2.0 */
/* A rank's side of UROM: a service, a worker of its own, and the domain of all ranks' workers. */
#ifndef UROM_ALLREDUCE_OFFLOAD_H_
#define UROM_ALLREDUCE_OFFLOAD_H_

#include <doca_pe.h>
#include <doca_urom.h>

#include "shared.h"
#include "transport.h"

/* Memory that workers may read and write. */
struct exposed {
  void* start;
  size_t size;
  ucp_mem_h mapping;
};

struct offload {
  struct transport transport;
  struct exposed input, output;
  struct allreduce_command command;
  struct doca_dev* device;
  struct doca_pe* engine;
  struct doca_urom_service* service;
  struct doca_urom_worker* worker;
  struct doca_urom_domain* domain;
  uint64_t plugin;
};

/* Each is collective over MPI_COMM_WORLD, and ends the job if it fails. */
void offload_open(struct offload* offload, int64_t* input, int64_t* output, size_t count);
struct allreduce_response offload_allreduce(struct offload* offload);
void offload_close(struct offload* offload);

_Noreturn void give_up(const char* what, const char* why);

#endif
